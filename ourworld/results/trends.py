"""Findings over time: each model's weekly share of a feature, the steps in it, and every change to the method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from more_itertools import map_reduce, split_before

from ourworld.domain.scores import Share, pooled_share
from ourworld.results.sample import Sample, main_samples
from ourworld.results.shares import followed_share, share_of
from ourworld.scoring.trends import find_shifts, levels_differ

# What can be new in a week. "tally", "added" and "generated" are a new kind of sample, and "coded" follows a tally.
TrendMark = Literal[
    "revision",
    "settings",
    "prompt",
    "reference",
    "grouping",
    "coder",
    "question",
    "tally",
    "coded",
    "added",
    "generated",
]
# After one of these the share measures something else, so a step across it cannot be put down to the model.
BREAKS: tuple[TrendMark, ...] = ("prompt", "grouping", "coder", "question", "tally", "coded")


@dataclass(frozen=True)
class Point:
    """One week's share."""

    sample: Sample
    share: Share
    n: int

    @property
    def week(self) -> str:
        return self.sample.key.week


@dataclass(frozen=True)
class Level:
    """Weeks in a row that were measured alike and differ by no more than chance."""

    points: list[Point]

    @cached_property
    def share(self) -> Share:
        return pooled_share([point.share for point in self.points], [point.n for point in self.points])


@dataclass(frozen=True)
class Step:
    """The change from one level to the next."""

    began: str
    noticed: str
    before: float
    after: float
    new_revision: bool = False  # the model was replaced between the two levels
    across: tuple[TrendMark, ...] = ()  # the changes of method between them. With any, the step cannot be attributed
    beyond_chance: bool = True


@dataclass(frozen=True)
class Series:
    """One model's share of one category, week by week. There is a step between each level and the next."""

    feature: str
    category: str
    points: list[Point]
    marks: dict[str, list[TrendMark]]  # by week
    levels: list[Level]
    steps: list[Step]

    @property
    def latest(self) -> Sample:
        return self.points[-1].sample

    @property
    def changes(self) -> list[Step]:
        """The steps that are beyond chance, whether or not they can be attributed."""
        return [step for step in self.steps if step.beyond_chance]


@dataclass(frozen=True)
class Trend:
    """The models' series of one category, which can share a chart."""

    series: list[Series]

    @property
    def feature(self) -> str:
        return self.series[0].feature

    @property
    def category(self) -> str:
        return self.series[0].category

    @property
    def latest(self) -> Sample:
        return max((series.latest for series in self.series), key=lambda sample: sample.key.week)

    @cached_property
    def weeks(self) -> list[str]:
        return sorted({point.week for series in self.series for point in series.points})


def trends_of(samples: Sequence[Sample], feature: str) -> list[Trend]:
    """A feature's trends in one topic's main samples. There is one trend, unless the models' categories differ."""
    by_model = map_reduce(sorted(main_samples(samples), key=lambda each: each.key), lambda each: each.key.model)
    found = (series for _, own in sorted(by_model.items()) if (series := series_of(own, feature)))
    by_category = map_reduce(found, lambda series: series.category)
    return sorted(map(Trend, by_category.values()), key=lambda trend: trend.weeks[-1], reverse=True)


def series_of(samples: Sequence[Sample], feature: str) -> Series | None:
    """A feature's series in one model's samples of one topic and variant, which come oldest first."""
    latest = next((share for sample in reversed(samples) if (share := followed_share(sample, feature))), None)
    if latest is None:
        return None
    points = [
        Point(sample, share, score.n)
        for sample in samples
        if (score := sample.scores.features.get(feature)) and (share := share_of(score, latest.category))
    ]
    marks = dict(_marks(points, feature))
    levels: list[Level] = []
    steps = []
    for run in split_before(points, lambda point: any(mark in BREAKS for mark in marks.get(point.week, ()))):
        shifts = find_shifts([point.share for point in run])
        found = [Level(run[start:end]) for start, end in pairwise([0, *(shift.began for shift in shifts), len(run)])]
        if levels:
            before, after, week = levels[-1].share, found[0].share, run[0].week
            across = tuple(mark for mark in marks[week] if mark in BREAKS)
            revised = "revision" in marks[week]
            steps.append(Step(week, week, before.share, after.share, revised, across, levels_differ(before, after)))
        for shift, (earlier, later) in zip(shifts, pairwise(found), strict=True):
            # The week in which a shift began is itself an estimate, so look one week further back.
            around = run[shift.began - 1 : shift.noticed + 1]
            revised = any("revision" in marks.get(point.week, ()) for point in around)
            began, noticed = run[shift.began].week, run[shift.noticed].week
            steps.append(Step(began, noticed, earlier.share.share, later.share.share, revised))
        levels += found
    return Series(feature, latest.category, points, marks, levels, steps)


def _marks(points: Sequence[Point], feature: str) -> Iterator[tuple[str, list[TrendMark]]]:
    """Each week in which something was new. Only what is known on both sides can be said to have changed."""
    known = _method(points[0], feature)
    for earlier, later in pairwise(points):
        was, kind = earlier.sample.header.kind, later.sample.header.kind
        new: list[TrendMark] = []
        if kind != was:
            new.append("coded" if was == "tally" else kind)
            # Pictures from elsewhere name their model in their own way.
            known = {name: value for name, value in known.items() if name not in ("revision", "settings")}
        method = _method(later, feature)
        new += [name for name, value in method.items() if known.get(name, value) != value]
        known |= method
        if new:
            yield later.week, new


def _method(point: Point, feature: str) -> dict[TrendMark, object]:
    """What is known of how a week's share came about."""
    header, category = point.sample.header, point.share.category
    reference, question = header.rules.references.get(feature), header.question
    method: dict[TrendMark, object] = {"reference": reference.shares if reference else {}}
    if header.prompt:
        method["prompt"] = header.prompt
    if header.kind == "tally":
        return method
    if header.made_by and (header.kind == "generated" or header.revision):
        method["revision"] = (header.made_by[0].source, header.revision)
    own = question.features.get(feature)
    return method | {
        "settings": header.drawn_with,
        "grouping": reference.members.get(category, [category]) if reference else [category],
        "coder": point.sample.summary.coder,
        "question": (question.subject, question.everyone, own and own.model_dump(exclude={"title"})),
    }
