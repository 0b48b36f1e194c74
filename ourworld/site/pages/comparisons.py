"""A page for each two models, and for each two successive revisions of one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ourworld.results import Sample
from ourworld.results.comparison import (
    COLUMNS,
    Contender,
    ModelComparison,
    SharedTopic,
    compare_models,
    comparison_rows,
    contenders,
    usual_pairs,
)
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures.gap_chart import GapChart, Lane, measure
from ourworld.site.grids import Grid
from ourworld.site.sentences import gap_sentences

_STRIP = 10


class SideBySide(NamedTuple):
    topic: SharedTopic
    measure: str
    strips: list[tuple[Sample, list[Grid]]]

    @property
    def has_pictures(self) -> bool:
        return any(grids for _, grids in self.strips)


def comparison_page(samples: Sequence[Sample], first: Contender, second: Contender) -> str | None:
    """Where the site shows this very comparison, if it does."""
    pairs = (pair for pair in usual_pairs(samples) if pair in ((first, second), (second, first)))
    return next((_path(*pair) for pair in pairs), None)


def comparison_chart(found: ModelComparison) -> GapChart:
    sides = [topic.first for topic in found.topics], [topic.second for topic in found.topics]
    return GapChart(list(map(Lane, gap_sentences.contender_names(found), sides)))


def write(site: Site) -> None:
    entries = []
    # Finding the pairs reads every sample, so it is a part too: a build with nothing to do reads none.
    for path, sides in site.part(f"{paths.COMPARISONS}pairs", site.main, _pairs):
        wanted = {(model, week) for _, model, weeks in sides for week in weeks}
        own = [each for each in site.main if (each.key.model, each.key.week) in wanted]
        entries.append(site.part(path, own, _write_page, *(name for name, _, _ in sides)))
    about = "Two models, or two revisions of one, on the topics that they share: which is closer to reality?"
    site.index(paths.COMPARISONS, "list.md", "Comparisons", about, entries=entries)


def _pairs(site: Site) -> list[tuple[str, list[tuple[str, str, list[str]]]]]:
    """Newest first, each page's path, and for each side its name, its model and its weeks."""
    pairs = sorted(usual_pairs(site.main), key=lambda pair: max(each.quarters[-1] for each in pair), reverse=True)
    return [
        (_path(*pair), [(each.name, each.model, sorted({sample.key.week for sample in each.samples})) for each in pair])
        for pair in pairs
    ]


def _path(first: Contender, second: Contender) -> str:
    """Models that share their quarter have a page for each."""
    in_one_quarter = first.revision is None and first.quarters == second.quarters
    return paths.comparison(first.name, second.name, first.quarters[-1] if in_one_quarter else None)


def _write_page(site: Site, one: str, other: str) -> list[str]:
    first, second = contenders(site.results.samples, one, other, None)
    found, path = compare_models(first, second), _path(first, second)
    names, when = gap_sentences.contender_names(found), gap_sentences.periods(found)
    title, answer, chart = f"{names[0]} against {names[1]}", gap_sentences.closer(found), comparison_chart(found)
    topics = sorted(found.topics, key=lambda topic: -abs(topic.difference.value))
    site.page(
        path,
        "comparison.md",
        title,
        answer,
        preview=[gap.latest for gap in chart.lanes[found.closer or 0].gaps],
        comparison=found,
        names=names,
        when=when,
        chart=chart,
        topics=[SideBySide(topic, measure(topic.first), list(_strips(site, topic))) for topic in topics],
        unlike=w.joined(gap.latest.header.title for gap in found.unlike),
        csv=write_table(site, f"{path}comparison.csv", COLUMNS, comparison_rows(found)),
    )
    return [path, f"{title}, {when}", answer]


def _strips(site: Site, topic: SharedTopic) -> Iterator[tuple[Sample, list[Grid]]]:
    """Each side's first pictures, from the latest week that both have, so that they come from the same seeds."""
    sides = [
        {sample.key.week: sample for sample in gap.samples if site.sheets[sample.key].numbers}
        for gap in (topic.first, topic.second)
    ]
    shared = max(sides[0].keys() & sides[1].keys(), default=None)
    for weeks, gap in zip(sides, (topic.first, topic.second), strict=True):
        sample = weeks[shared or max(weeks)] if weeks else gap.latest
        yield sample, site.strip(sample, _STRIP)
