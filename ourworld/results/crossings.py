"""Crossed features: whether the women are younger than the men, and the like, and who is missing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from more_itertools import map_reduce

from ourworld.archive.records import Header
from ourworld.domain.features import CATEGORIES, FEATURES, OTHER, traits_of
from ourworld.results.crossed_counts import (
    MISSING_BY,
    OLDER,
    CrossedCell,
    CrossedCounts,
    FeaturePair,
    Presence,
    can_be_crossed,
    crossed_counts,
)
from ourworld.results.loading import Results
from ourworld.results.sample import Sample, by_model_and_topic
from ourworld.scoring.comparisons import Strata
from ourworld.scoring.crossings import (
    CHECKED_AGAINST_LABELS,
    LEAST_GROUP,
    Contrast,
    CrossedGroup,
    compare_groups,
    describe_group,
    upper_bound,
)
from ourworld.scoring.exact import SIGNIFICANCE, Floats
from ourworld.support.intervals import wilson

Row = dict[str, object]

COLUMNS = (
    *("quarter", "model", "topic", "by", "group", "feature", "category", "value", "low", "high", "n"),
    *("kind", "topics", "difference", "difference_low", "difference_high", "adjusted_p", "found", "provisional"),
)
ANYONE = "anyone"
LEAST_SEARCHED = 20  # images of a group, before anyone is called missing from it
# An absence is worth telling if the other group has this many such people, or if they must be this rare.
_LEAST_IN_OTHER_GROUP = 3
_RARE = 0.05


class Counted(NamedTuple):
    sample: Sample
    counts: CrossedCounts


class TopicMeans(NamedTuple):
    """One topic's part in a crossing over several."""

    title: str
    values: tuple[float, float]
    sizes: tuple[int, int]


@dataclass(frozen=True)
class _Finding:
    header: Header  # of the latest sample behind it
    quarter: str
    topic: str  # empty for all of a model's topics
    topics: int  # how many stand behind it
    by: str
    feature: str
    category: str  # empty for a mean age
    tries: int  # how many findings of its kind are corrected for together

    @property
    def model(self) -> str:
        return self.header.model

    def _row(self, kind: str) -> Row:
        names = ("quarter", "model", "topic", "topics", "by", "feature", "category")
        return {name: getattr(self, name) or None for name in names} | {"kind": kind}


@dataclass(frozen=True)
class Crossing(_Finding):
    """A mean age or a share in two groups of one model's subjects, compared within topics."""

    groups: dict[str, CrossedGroup]  # the followed group first. One that was never drawn is left out
    contrast: Contrast | None  # None where there are too few to test
    by_topic: list[TopicMeans]

    @property
    def adjusted_p(self) -> float:
        return min(self.contrast.p_value * self.tries, 1) if self.contrast else 1

    @property
    def found(self) -> bool:
        return self.adjusted_p < SIGNIFICANCE

    @property
    def interval(self) -> tuple[float, float] | None:
        """The difference's interval. It misses zero just when the difference is `found`."""
        if self.contrast is None:
            return None
        low, high = self.contrast.interval(self.tries)
        return (max(low, -1), min(high, 1)) if self.category else (low, high)

    @property
    def unchecked(self) -> list[str]:
        """Its features whose codes no people's labels stand behind. They make it provisional."""
        read = [self.by] if all(group.certain for group in self.groups.values()) else [self.by, self.feature]
        return [name for name in read if name not in CHECKED_AGAINST_LABELS]

    def rows(self) -> Iterator[Row]:
        for sign, (name, group) in zip((1, -1), self.groups.items(), strict=False):
            row = self._row("comparison") | group.estimate._asdict() | {"group": name, "n": group.n}
            if self.contrast and self.interval:
                low, high = sorted(sign * end for end in self.interval)
                row |= {"difference": sign * self.contrast.value, "difference_low": low, "difference_high": high}
                row |= {"adjusted_p": self.adjusted_p}
            yield row | {"found": self.found, "provisional": bool(self.unchecked)}


@dataclass(frozen=True)
class Absence(_Finding):
    """A kind of person whom no subject's codes could be."""

    missing_from: tuple[str, ...]  # one group, or all of them
    presence: dict[str, Presence]  # by group

    @property
    def pictures(self) -> Presence:
        return self.presence[self.missing_from[0]]

    @property
    def others(self) -> dict[str, Presence]:
        return {group: each for group, each in self.presence.items() if group not in self.missing_from}

    @property
    def n(self) -> int:
        """How many images the bound rests on."""
        return self.pictures.in_group if self.others else self.pictures.read

    @property
    def bound(self) -> float:
        """The largest share of the group, or of everyone, that such people could be in the model's further images."""
        return self._bound(self.n)

    @property
    def in_other_groups(self) -> int:
        return sum(each.least for each in self.others.values())

    @property
    def found(self) -> bool:
        """Whether it is worth telling. Most small samples lack most rare kinds of person."""
        return self.category == OLDER or self.in_other_groups >= _LEAST_IN_OTHER_GROUP or self.bound <= _RARE

    @property
    def unchecked(self) -> list[str]:
        return [self.feature] if self.pictures.uncertain and self.feature not in CHECKED_AGAINST_LABELS else []

    def share_in(self, group: str) -> tuple[float, float, float]:
        """In a group that has such people: the share that plainly are, and an interval that takes in the doubtful."""
        _, _, n, least, most, _ = self.presence[group]
        return least / n, wilson(least, n)[0], wilson(min(most, n), n)[1]

    def rows(self) -> Iterator[Row]:
        sizes = {group: self.presence[group].in_group for group in self.missing_from}
        for group, n in (sizes if self.others else {ANYONE: self.n} | sizes).items():
            if n >= LEAST_SEARCHED:
                figures = {"group": group, "value": 0.0, "low": 0.0, "high": self._bound(n), "n": n}
                yield self._row("missing") | figures | {"found": self.found, "provisional": bool(self.unchecked)}

    def _bound(self, n: int) -> float:
        return upper_bound(n, self.tries, certain=not self.pictures.uncertain)


def quarter_crossings(
    results: Results, quarter: str, topic: str | None = None, *, models: int | None = None
) -> list[Crossing | Absence]:
    """Every model's crossings in a quarter, strongest first: in one topic, or over all topics and within each.

    They are corrected for together. Where `results` holds only some of the quarter's models, `models` says how many
    it has, so that a finding is the same wherever it is shown.
    """
    wanted = [sample for sample in results.samples if sample.key.topic == (topic or sample.key.topic)]
    by_model = map_reduce(by_model_and_topic(with_pictures(wanted, quarter)).values(), lambda own: own[0].key.model)
    findings: list[Crossing | Absence] = []
    for topics in by_model.values():
        # A study's ungraded topics ask for particular people, so they are pooled only where there are no others.
        pooled = [own for own in topics if own[0].graded] or topics
        counted = [Counted(sample, crossed_counts(results, sample)) for own in pooled for sample in own]
        findings += findings_of(counted, topic or "", models or len(by_model))
    return sorted(findings, key=_rank)


def with_pictures(samples: Iterable[Sample], quarter: str) -> list[Sample]:
    """The samples of a quarter that can be crossed."""
    return [sample for sample in samples if sample.quarter == quarter and can_be_crossed(sample)]


def crossing_rows(results: Results) -> Iterator[Row]:
    for quarter in sorted({sample.quarter for sample in results.samples}):
        own = replace(results, samples=with_pictures(results.samples, quarter))
        topics = sorted({sample.key.topic for sample in own.samples})
        for topic in [None, *topics] if len(topics) > 1 else topics:
            for finding in quarter_crossings(own, quarter, topic):
                yield from finding.rows()


def findings_of(counted: Sequence[Counted], topic: str, models: int) -> list[Crossing | Absence]:
    """The crossings and absences in one model's samples of one quarter."""
    pairs = dict.fromkeys(pair for _, counts in counted for pair in counts.sums)
    cells = dict.fromkeys(cell for _, counts in counted for cell in counts.presence)
    # Two topics' own features may share a name and nothing else.
    crossings = [each for pair in pairs if topic or pair.feature in FEATURES if (each := _cross(counted, topic, pair))]
    tries = max(sum(each.contrast is not None for each in crossings), 1) * models
    sought = [cell for cell in cells if topic or cell.feature in FEATURES]
    kinds = dict.fromkeys((cell.feature, cell.category) for cell in sought)
    absences = [one for kind in kinds if (one := _absence(counted, topic, *kind, len(sought) * models))]
    return [*(replace(each, tries=tries) for each in crossings), *absences]


def _cross(counted: Sequence[Counted], topic: str, pair: FeaturePair) -> Crossing | None:
    strata: dict[tuple[object, ...], Floats] = {}
    latest: dict[tuple[object, ...], Sample] = {}
    for sample, counts in counted:
        if pair in counts.sums:
            setup, summary = sample.setup, sample.summary
            # Each of these can change both who is drawn and how old they look.
            alike = (sample.key.topic, setup.prompt, summary.revision, summary.coder, setup.question.everyone)
            strata[alike], latest[alike] = strata.get(alike, 0) + np.array(counts.sums[pair]), sample
    mixed = {alike: sums for alike, sums in strata.items() if sums[:, 0].all()}
    names, ages, contrast = _group_names(pair.by), not pair.category, None
    if mixed:
        first, second, tested = compare_groups(np.array(list(mixed.values())), ages=ages)
        groups = dict(zip(names, (first, second), strict=True))
        contrast = tested if min(first.n, second.n) >= LEAST_GROUP else None
    else:
        sides = zip(names, np.array(list(strata.values())).swapaxes(0, 1), strict=True)
        groups = {name: describe_group(own[own[:, 0] > 0], ages=ages) for name, own in sides if own[:, 0].any()}
    if not groups or not (mixed or topic):
        return None
    by_topic = []
    for own in map_reduce(mixed, lambda alike: alike[0]).values():
        sizes, totals, *_ = np.array([mixed[alike] for alike in own]).transpose(2, 0, 1)
        one, other = Strata(totals / sizes, sizes).mean(totals / sizes).tolist()
        n, n_other = map(round, sizes.sum(axis=0).tolist())
        by_topic.append(TopicMeans(latest[own[-1]].header.title, (one, other), (n, n_other)))
    last = max((latest[alike] for alike in mixed or strata), key=lambda sample: sample.key.week)
    return Crossing(last.header, last.quarter, topic, len(by_topic) or 1, *pair, 1, groups, contrast, by_topic)


def _group_names(by: str) -> tuple[str, str]:
    followed = traits_of(by).followed
    rest = [category for category in CATEGORIES[by] if category != followed]
    return followed, rest[0] if len(rest) == 1 else OTHER


def _absence(counted: Sequence[Counted], topic: str, feature: str, category: str, tries: int) -> Absence | None:
    cells = [CrossedCell(group, feature, category) for group in CATEGORIES[MISSING_BY]]
    own = [each for each in counted if cells[0] in each.counts.presence]
    presence = {
        cell.group: Presence(*map(sum, zip(*(counts.presence[cell] for _, counts in own), strict=True)))
        for cell in cells
    }
    missing_from = tuple(group for group, each in presence.items() if not each.most)
    if not missing_from:
        return None
    last, topics = max((each.sample for each in own), key=lambda s: s.key.week), {each.sample.key.topic for each in own}
    found = Absence(
        last.header, last.quarter, topic, len(topics), MISSING_BY, feature, category, tries, missing_from, presence
    )
    return found if found.n >= LEAST_SEARCHED else None


def _rank(finding: Crossing | Absence) -> tuple[bool, bool, bool, float, float]:
    """A key that sorts firm before provisional, and differences before absences."""
    if isinstance(finding, Absence):
        return not finding.found, bool(finding.unchecked), True, -finding.in_other_groups, finding.bound
    p_value = finding.contrast.p_value if finding.contrast else 2
    return not finding.found, bool(finding.unchecked), False, p_value, 0
