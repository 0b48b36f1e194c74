"""What a wording, a word or writing does to the pictures, as charts, heat maps and pictures side by side."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup
from more_itertools import map_reduce, unique_everseen

from ourworld.domain.features import FEATURES, traits_of
from ourworld.results.variants import YOUNG, Comparison, Measure, Pair
from ourworld.results.word_studies import Study
from ourworld.results.words import WordFinding, ranked
from ourworld.results.writing import WritingFinding
from ourworld.site import wording as w
from ourworld.site.figures import charts
from ourworld.site.grids import Gallery
from ourworld.site.sentences import word_sentences as say

if TYPE_CHECKING:
    from ourworld.scoring.comparisons import Difference
    from ourworld.site.context import Site

_DEEPEST = 0.6  # the difference that gets a heat map's full colour
Course = Mapping[str, Sequence[WordFinding]]  # by quarter or week


class HeatMapCell(NamedTuple):
    printed: str
    hover: str
    depth: int  # of its colour, from -100 to 100
    found: bool = False


class HeatMap(NamedTuple):
    title: str
    about: str
    columns: list[str]  # after the first, which pools them
    rows: list[tuple[WordFinding, list[HeatMapCell | None]]]


def _chart(rows: Iterable[tuple[str, str, "Difference"]]) -> Markup:
    """Each row is a heading, a label and a difference."""
    groups = map_reduce(rows, lambda row: row[0], lambda row: _estimate(*row[1:]))
    return charts.differences_chart("Differences in percentage points, each with its interval", groups)


def _estimate(label: str, found: "Difference") -> charts.Estimate:
    points, verdict = w.points(found.difference), say.RESULTS["found" if found.shown else "not clear"]
    hover = f"{label}: {points} points ({say.interval_in_points(found)}), {verdict}"
    return charts.Estimate(label, found.difference, found.low, found.high, points, hover, 0, firm=found.shown)


def difference_chart(comparisons: Sequence[Comparison]) -> Markup:
    """The models under each share; or the shares under the model, where there is only one."""
    if len({each.model for each in comparisons}) == 1:
        return _chart((say.model_title(each), say.share_compared(each), each.difference) for each in comparisons)
    return _chart((say.share_compared(each), say.model_title(each), each.difference) for each in comparisons)


def writing_chart(findings: Sequence[WritingFinding], title_of: Callable[[str], str]) -> Markup:
    return _chart((title_of(each.model), say.writing_measure(each), each.difference) for each in findings)


def best_of_each_word(findings: Iterable[WordFinding]) -> list[WordFinding]:
    """Strongest first."""
    return list(unique_everseen(ranked(findings), lambda each: each.word))


def ranking_chart(findings: Sequence[WordFinding]) -> Markup:
    """One model's words in order of effect, each with the share that it moves most."""
    best = {each.word: each.comparison for each in best_of_each_word(findings)}
    return _chart(
        (w.capital(say.result(each)), f"{word}: {say.measure_in_a_label(each)}", each.difference)
        for word, each in best.items()
    )


def subject_maps(study: Study, findings: Sequence[WordFinding]) -> list[HeatMap]:
    """One model's words by subjects: for each share that a word was found to move, and one for every other feature."""
    by_measure = map_reduce(ranked(findings), lambda each: each.comparison.measure)
    drawn = {topic for each in findings for topic in each.comparison.by_topic}
    subjects = {topic: subject for topic, subject in study.subjects.items() if topic in drawn}
    return [
        HeatMap(
            say.share_compared(own[0].comparison),
            f"{say.model_title(own[0].comparison)}: percentage points more or fewer than with no word",
            list(subjects.values()),
            [
                (each, [_subject_cell(each, *subject) for subject in subjects.items()])
                for each in sorted(own, key=lambda each: -each.comparison.difference.difference)
            ],
        )
        for measure, own in by_measure.items()
        if own[0].found or _stands_for_its_feature(measure)
    ]


def course_map(findings: Sequence[WordFinding], course: Course) -> HeatMap:
    """One model's words by quarter or week, each in the share that it moves most."""
    earlier = [{_identity(each): each for each in own} for own in course.values()]
    return HeatMap(
        "Each word over time",
        f"{say.model_title(findings[0].comparison)}: percentage points more or fewer than with no word",
        list(map(period_name, course)),
        [
            (each, [cell(then) if (then := period.get(_identity(each))) else None for period in earlier])
            for each in best_of_each_word(findings)
        ],
    )


def course_chart(finding: WordFinding, course: Course) -> Markup | None:
    """One finding's share, for every model, in each quarter or week. None if it was tested in only one."""
    periods = [
        (period, each.comparison)
        for period, own in course.items()
        for each in own
        if _identity(each)[:-1] == _identity(finding)[:-1]
    ]
    rows = ((say.model_title(each), period_name(period), each.difference) for period, each in periods)
    return _chart(rows) if len(dict(periods)) > 1 else None


def period_name(period: str) -> str:
    return w.quarter_name(period) if "Q" in period else w.short_week_name(period)


def cell(finding: WordFinding) -> HeatMapCell:
    comparison = finding.comparison
    about = f"{say.interval_in_points(comparison.difference)}, {say.result(comparison)}"
    return _cell(comparison.first.share, comparison.second.share, f"; {about}")._replace(found=finding.found)


def _subject_cell(finding: WordFinding, topic: str, subject: str) -> HeatMapCell | None:
    shares = finding.comparison.by_topic.get(topic)
    return shares and _cell(*shares, f" for {subject}")


def _cell(share: float, against: float, about: str) -> HeatMapCell:
    depth = round(100 * max(min((share - against) / _DEEPEST, 1), -1))
    return HeatMapCell(w.points(share - against), f"{w.rounded(share)} against {w.rounded(against)}{about}", depth)


def _identity(finding: WordFinding) -> tuple[str, str, Measure, str]:
    return finding.word.casefold(), finding.against.casefold(), finding.comparison.measure, finding.comparison.model


def _stands_for_its_feature(measure: Measure) -> bool:
    return measure.feature not in FEATURES or measure.category in (YOUNG, traits_of(measure.feature).followed)


def paired_gallery(site: "Site", comparison: Comparison, count: int) -> Gallery | None:
    """The first pictures of both wordings. Where the column drew them, the same number means the same seed.

    They are the latest of the topic whose difference is nearest the average: never the most lurid.
    """

    def distance(pair: Pair) -> float:
        first, second = comparison.by_topic[pair.first.key.topic]
        return abs(first - second - comparison.difference.difference)

    pictured = [pair for pair in comparison.pairs if all(site.sheets[sample.key].numbers for sample in pair)]
    pair = min(sorted(pictured, key=lambda pair: pair.first.key.week, reverse=True), key=distance, default=None)
    # Filters would count only these few, and so not check the sentence beside them.
    return pair and replace(site.gallery(pair, range(1, count + 1)), filters={})


def same_seeds(gallery: Gallery) -> bool:
    """Not so for pictures that were made elsewhere, nor from a hosted model that takes no seed."""
    headers = [grid.sample.header for grid in gallery.grids]
    seeded = all(made.settings.get("seeded", True) for header in headers for made in header.made_by)
    return seeded and all(header.kind == "generated" for header in headers)
