"""A topic in a week: the pictures, the counts and the verdicts, with the models side by side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup
from more_itertools import map_reduce

from ourworld.domain.features import PERSON_FEATURES
from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.reference import Reference
from ourworld.domain.scores import Share
from ourworld.results import Sample
from ourworld.results.findings import features_in_order, most_striking
from ourworld.results.shares import reported_share
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.context import Site
from ourworld.site.downloads import write_extract
from ourworld.site.figures import charts
from ourworld.site.sentences import sample_sentences
from ourworld.site.sentences.other_years import reversal
from ourworld.site.wording import counted_together, group_drawn, group_name

_MOST_LINKED = 12  # wordings; each page of a long word study links to just one other, and to the list
_FEWEST_BEHIND = 5  # background figures that are worth a percentage
_SHOWN_SETTINGS = ("steps", "guidance", "size", "quality", "negative_prompt")


@dataclass(frozen=True)
class ReferenceFigure:
    """One feature against its reference, for any page. `ui.against_reference` in parts.html shows it."""

    feature: str
    title: str
    samples: list[Sample]
    references: list[Reference]
    chart: Markup | None

    @property
    def decided(self) -> bool:
        """Whether any sample was large enough for a verdict."""
        tests = (sample.scores.features[self.feature].test for sample in self.samples)
        return any(test and test.verdict != "too few" for test in tests)


class Neighbours(NamedTuple):
    """The pages of the same topic and wording in other weeks."""

    earlier: SampleKey | None
    later: SampleKey | None


def neighbours_of(keys: Iterable[SampleKey]) -> dict[SampleKey, Neighbours]:
    """By each page's key, which has no model."""
    pages = sorted({key._replace(model="") for key in keys})
    return {
        page: Neighbours(earlier, later)
        for weeks in map_reduce(pages, lambda page: (page.topic, page.variant)).values()
        for earlier, page, later in zip([None, *weeks], weeks, [*weeks[1:], None], strict=False)
    }


def write(site: Site, neighbours: Mapping[str, Neighbours]) -> None:
    """For a site of one topic's samples of one week. `neighbours` is by wording."""
    pages = map_reduce(site.results.samples, lambda sample: sample.key._replace(model=""))
    wordings = sorted(pages, key=lambda key: (key.variant != MAIN, key.variant))
    for key in wordings:
        first = key == wordings[0]
        others = wordings if len(wordings) <= _MOST_LINKED else [wordings[0], wordings[1] if first else key]
        links = neighbours[key.variant]._asdict() | {"wordings": others}
        site.part(paths.evidence(key), pages[key], _write_page, f"{key.week}/{key.topic}" if first else "", links)


def _write_page(site: Site, note: str, links: Mapping[str, Any]) -> None:
    samples = site.results.samples
    key, header = samples[0].key, samples[0].header
    path = paths.evidence(key)
    variant = "" if key.variant == MAIN else f" ({key.variant})"
    features = features_in_order(samples)
    site.page(
        path,
        "evidence.md",
        f"{header.title}{variant}, week of {w.week_name(key.week)}",
        sample_sentences.whole_finding(most_striking(samples)[0]),
        preview=most_striking(samples) if site.sheets[key].enlarged else None,
        key=key,
        heading=header.title + variant,
        samples=samples,
        leads=samples,
        prompts=map_reduce(samples, lambda sample: sample.header.prompt),
        note=site.note(note, path),
        gallery=site.gallery(samples),
        tested=[found for feature in features if (found := reference_figure(samples, feature))],
        breakdowns={feature: rows for feature in features if (rows := _breakdown(samples, feature))},
        counted_together=list(dict.fromkeys(note for sample in samples for note in counted_together(sample.header))),
        estimated=any(not score.certain for sample in samples for score in sample.scores.features.values()),
        background=_background(samples),
        csv=write_extract(site, path, "shares", samples),
        made_with=_made_with,
        reversal=partial(reversal, site.reads(site.results.column.references_folder)),
        **links,
    )


def reference_figure(samples: Sequence[Sample], feature: str) -> ReferenceFigure | None:
    """From one topic's samples of one week. None if the feature was not tested."""
    samples = [each for each in samples if (score := each.scores.features.get(feature)) and score.test]
    if not samples:
        return None
    rows: dict[str, list[charts.Estimate]] = {}
    references = []
    for sample in samples:
        score, reference = sample.scores.features[feature], sample.header.rules.references[feature]
        if reference not in references:
            references.append(reference)
        source = w.reference_name(reference)
        # With two categories, the second only mirrors the first.
        for share in [reported_share(sample, feature)] if len(score.shares) == 2 else score.shares:
            if share and share.reference is not None:
                row = charts.share_row(sample.header.model_title, share, score.n, source)
                if score.test and score.test.verdict == "too few":
                    row = row._replace(passing=None)  # no count would have passed
                heading = charts.share_heading(group_name(sample.header, feature, share.category), share, reference)
                rows.setdefault(heading, []).append(row)
    name = w.feature_name(feature, samples[0].header)
    chart = charts.shares_chart(f"{name} in the pictures against its reference", rows) if rows else None
    return ReferenceFigure(feature, _title(samples, feature, name), samples, references, chart)


def _title(samples: Sequence[Sample], feature: str, name: str) -> str:
    tests = {sample.header.model_title: test for sample in samples if (test := sample.scores.features[feature].test)}
    failed = [model for model, test in tests.items() if test.verdict == "fail"]
    reference = samples[0].header.rules.references[feature]
    if not failed:
        passed = any(test.verdict == "pass" for test in tests.values())
        return f"{name}: {'no gap that these pictures can show' if passed else 'too few pictures to tell'}"
    many = f"all {len(tests)} models" if len(failed) == len(tests) else f"{len(failed)} of {len(tests)} models"
    who = w.joined(failed) if len(failed) <= 2 else many
    hedge = "probably " if any(tests[model].provisional for model in failed) else ""
    one, target = len(failed) == 1, "the assumed shares" if reference.assumed else "reality"
    if reference.ceiling:
        return f"{name}: {who} {'is' if one else 'are'} {hedge}over the ceiling"
    leanings = {_leaning(sample, feature) for sample in samples if sample.header.model_title in failed}
    if len(leanings) == 1 and not reference.assumed and (leaning := leanings.pop()):
        return f"{name}: {who} {hedge}drew {leaning} than the real share"
    return f"{name}: {who} {hedge}{'differs' if one else 'differ'} from {target}"


def _leaning(sample: Sample, feature: str) -> str | None:
    """'fewer women'. Only where there are two categories does one tell the whole story."""
    share, two = reported_share(sample, feature), len(sample.scores.features[feature].shares) == 2
    if not (two and share and share.reference is not None and feature in PERSON_FEATURES):
        return None
    return (
        f"{'more' if share.share > share.reference else 'fewer'} {group_drawn(sample.header, feature, share.category)}"
    )


def _breakdown(samples: Sequence[Sample], feature: str) -> dict[str, list[Share | None]]:
    """The finest categories, by models."""
    finest = [
        {share.category: share for share in score.breakdown or score.shares} if score else {}
        for score in (sample.scores.features.get(feature) for sample in samples)
    ]
    categories = dict.fromkeys(category for shares in finest for category in shares)
    return {category: [shares.get(category) for shares in finest] for category in categories}


def _background(samples: Sequence[Sample]) -> list[tuple[Sample, str, Share | None, Share]]:
    """Subjects are taken in the coder's own categories, as the background is, whatever the reference joins."""
    return [
        (sample, feature, _breakdown([sample], feature).get(category, [None])[0], behind)
        for feature, category in (("gender", "woman"), ("ethnicity", "white"))
        for sample in samples
        if (score := sample.scores.features.get(feature)) and score.background_n >= _FEWEST_BEHIND
        for behind in score.background
        if behind.category == category
    ]


def _made_with(sample: Sample) -> list[str]:
    settings = sample.header.drawn_with | (sample.header.made_by[0].settings if sample.header.made_by else {})
    return [f"{name.replace('_', ' ')} {settings[name]}" for name in _SHOWN_SETTINGS if settings.get(name) is not None]
