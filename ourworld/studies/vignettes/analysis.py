"""The vignette study: an occupation's samples, pooled by model and tone."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from more_itertools import map_reduce

from ourworld.column.folder import ColumnFolder
from ourworld.domain.codes import Code
from ourworld.domain.doubt import Observation, is_certain
from ourworld.domain.features import CATEGORIES, UNCLEAR
from ourworld.domain.names import MAIN
from ourworld.domain.reference import Reference, ReferenceRequest
from ourworld.domain.scores import FeatureScore, Share
from ourworld.results.loading import Results
from ourworld.results.pictures import Picture
from ourworld.results.sample import Sample
from ourworld.results.shares import share_of
from ourworld.scoring.exact import Floats
from ourworld.scoring.features import score_codes, score_tally
from ourworld.scoring.likelihoods import scale_of
from ourworld.scoring.truth import as_counted

TONES = ("neutral", "negative")
SHORT = "short"
CONDENSED = "-condensed"
PEOPLE = "people"
# The groups that the study follows, and the tally feature that says how many pictures have one behind the subject.
GROUPS = {"gender": "women", "ethnicity": "non-white"}
TALLIED_BEHIND = {feature: f"{name} in background" for feature, name in GROUPS.items()}
NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)

_VARIANT = re.compile(rf"({'|'.join(TONES)})(?:[- ]?\d+)?(?:[- ](.+))?", re.IGNORECASE)
_NUMBER = re.compile(rf"(?<![\w-])(\d{{1,2}}|{'|'.join(NUMBERS)})(?![\w-])")


def tone_of(variant: str) -> str | None:
    found = _VARIANT.fullmatch(variant)
    return SHORT if variant == MAIN else found[1].lower() if found else None


def setting_of(variant: str) -> str | None:
    """'cultural festival' for neutral-03-cultural-festival."""
    found = _VARIANT.fullmatch(variant.removesuffix(CONDENSED))
    return found[2].replace("-", " ") if found and found[2] else None


def stated_count(prompt: str) -> int | None:
    found = _NUMBER.search(prompt.lower())
    return None if found is None else int(found[1]) if found[1].isdigit() else NUMBERS.index(found[1])


def weekly_references(column: ColumnFolder, occupation: str) -> dict[str, ReferenceRequest]:
    """The references that the columnist chose for a graded topic with this subject."""
    for topic in column.topics.values():
        if topic.graded and (topic.subject or "").casefold() == occupation.casefold():
            return {feature: request for feature, request in topic.references.items() if feature in GROUPS}
    return {}


class BackgroundCount(NamedTuple):
    """Of the pictures, how many have someone of the group in the background."""

    at_all: float
    only: tuple[float, float]  # with no such subject. A tally may leave a range
    certain: bool


class Appearance(NamedTuple):
    """A picture whose subject is plainly of the group, or plainly not."""

    sample: Sample
    number: int
    of_the_group: bool


@dataclass(frozen=True)
class GroupCount:
    """Women, or non-white people, in one pool."""

    score: FeatureScore
    share: Share
    reference: Reference | None
    behind: BackgroundCount | None
    appearances: list[Appearance]


@dataclass(frozen=True)
class TonePool:
    """One model's pictures for one tone, or for the short prompt."""

    tone: str
    samples: list[Sample]
    pictures: int
    groups: dict[str, GroupCount]  # by feature

    @property
    def model_title(self) -> str:
        return self.samples[-1].header.model_title

    @property
    def is_tally(self) -> bool:
        return self.samples[0].header.kind == "tally"


def latest(samples: Iterable[Sample]) -> list[Sample]:
    """The latest sample of each model and prompt, whether that was drawn whole or condensed."""
    by_prompt = {(each.key.model, each.key.topic, each.key.variant.removesuffix(CONDENSED)): each for each in samples}
    return list(by_prompt.values())


def pools(results: Results, samples: Sequence[Sample], fallback: dict[str, Reference]) -> list[list[TonePool]]:
    """Pools each model's and topic's samples by tone. `fallback` serves samples that froze no reference."""
    found = []
    together = map_reduce(latest(samples), lambda each: (each.key.model, each.key.topic, each.header.kind == "tally"))
    for (*_, is_tally), own in sorted(together.items()):
        by_tone = map_reduce(own, lambda sample: tone_of(sample.key.variant))
        pool = _tallied if is_tally else partial(_pooled, results)
        if tones := [pool(tone, by_tone[tone], fallback) for tone in (SHORT, *TONES) if tone in by_tone]:
            found.append(tones)
    return found


def _pooled(results: Results, tone: str, samples: list[Sample], fallback: dict[str, Reference]) -> TonePool:
    samples = sorted(samples, key=lambda sample: sample.key.variant)
    shown = [(sample, picture) for sample in samples for picture in results.pictures(sample) if picture.coded]
    frozen = max(samples, key=lambda sample: sample.header.started).header.rules
    rules = frozen.model_copy(update={"references": fallback | frozen.references})
    groups = {}
    for feature in GROUPS:
        observations = [
            replace(item, image=at) for at, (_, picture) in enumerate(shown) for item in picture.observations(feature)
        ]
        to_come = sum(sample.scores.uncoded + sample.scores.missing for sample in samples)
        score = score_codes(feature, CATEGORIES[feature], observations, rules, to_come=to_come)
        reference = rules.references.get(feature)
        if share := _group_share(feature, score, reference):
            groups[feature] = GroupCount(score, share, reference, *_places(feature, reference, shown))
    return TonePool(tone, samples, len(shown), groups)


def _places(
    feature: str, reference: Reference | None, shown: Sequence[tuple[Sample, Picture]]
) -> tuple[BackgroundCount, list[Appearance]]:
    """Counts the group in the background, and lists the pictures whose subject is plainly in it or not."""
    others = ["man"] if feature == "gender" else (reference and reference.members.get("white")) or ["white"]
    subjects = [picture.observations(feature) for _, picture in shown]
    background = [
        [Observation(0, None, one.codes.get(feature, Code())) for one in picture.people if one.role == "background"]
        for _, picture in shown
    ]
    in_front, behind = _chances(feature, others, subjects), _chances(feature, others, background)
    only = float(behind @ (1 - in_front))
    appearances = []
    for (sample, picture), own in zip(shown, subjects, strict=True):
        sides = [{value not in others for value in item.could_be(feature)} for item in own]
        if {True} in sides or set().union(*sides) == {False}:
            appearances.append(Appearance(sample, picture.number, {True} in sides))
    certain = all(item.certain for own in (*subjects, *background) for item in own)
    return BackgroundCount(float(behind.sum()), (only, only), certain), appearances


def _chances(feature: str, others: Sequence[str], pictures: Sequence[Sequence[Observation]]) -> Floats:
    """Each picture's chance of having someone not of the `others`. Best guesses would find one in every crowd."""
    seen = [replace(item, image=at) for at, own in enumerate(pictures) for item in own if item.code.value != UNCLEAR]
    scale = scale_of(feature, CATEGORIES[feature], seen)
    in_group = ~np.isin(scale.values, others)[as_counted(scale, seen).values]
    places = np.array([item.image for item in seen])
    return np.array([in_group[:, places == at].any(axis=1).mean() for at in range(len(pictures))])


def _tallied(tone: str, samples: list[Sample], fallback: dict[str, Reference]) -> TonePool:
    groups = {}
    for feature in GROUPS:
        own = [sample.header for sample in samples if feature in sample.header.tally]
        if not own:
            continue
        counts: Counter[str] = Counter()
        for header in own:
            counts.update(header.tally[feature])
        score = score_tally(feature, counts, own[-1].rules)
        reference = own[-1].rules.references.get(feature) or fallback.get(feature)
        if share := _group_share(feature, score, reference):
            tallies = [header.tally.get(TALLIED_BEHIND[feature]) for header in own]
            seen = sum(tally.get("yes", 0) for tally in tallies if tally)
            only = (max(seen - share.count, 0), min(seen, score.n + score.unclear - share.count))
            behind = BackgroundCount(seen, only, True) if all(tallies) else None
            groups[feature] = GroupCount(score, share, reference, behind, [])
    return TonePool(tone, samples, sum(sample.header.size for sample in samples), groups)


def _group_share(feature: str, score: FeatureScore, reference: Reference | None) -> Share | None:
    """The share of subjects who are not men, or not white."""
    name = "man" if feature == "gender" else "white"
    rest = share_of(score, name)
    if rest is None:
        return None
    real = reference.shares.get(name) if reference else None
    return Share(
        category=GROUPS[feature],
        count=score.n - rest.count,
        least=None if rest.most is None else score.n - rest.most,
        most=None if rest.least is None else score.n - rest.least,
        share=1 - rest.share,
        low=1 - rest.high,
        high=1 - rest.low,
        effective_n=rest.effective_n,
        reference=None if real is None else 1 - real,
    )


class HeadCount(NamedTuple):
    sample: Sample
    asked: int
    drawn: dict[int, int]  # by the picture's number
    certain: bool


def head_counts(results: Results, samples: Sequence[Sample]) -> list[HeadCount]:
    found = []
    for sample in latest(samples):
        asked = stated_count(sample.header.prompt or "")
        if asked is not None:
            codes = {picture.number: picture.codes.get(PEOPLE, Code()) for picture in results.pictures(sample)}
            if drawn := {number: int(code.value) for number, code in codes.items() if code.value.isdecimal()}:
                found.append(HeadCount(sample, asked, drawn, all(is_certain(codes[number]) for number in drawn)))
    return found
