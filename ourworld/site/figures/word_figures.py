"""A word study's findings as sentences and figures. None of these depends on the page that shows it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ourworld.domain.features import FEATURES, traits_of
from ourworld.results.variants import YOUNG, Measure
from ourworld.results.word_studies import Study
from ourworld.results.words import WordFinding, ranked
from ourworld.results.writing import SOMEBODY, WritingFinding
from ourworld.site import charts
from ourworld.site import wording as w
from ourworld.site.sentences import word_sentences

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


def study_sentence(findings: Sequence[WordFinding], *, screened: bool) -> str:
    """How many words were found to change anything. It never says that the others do not."""
    tested, found = {each.word for each in findings}, {each.word for each in findings if each.found}
    if not tested and screened:
        return "No word has been tested yet. Each has had a first look, and the most promising will be drawn afresh."
    if not found:
        where = f"from any of the {len(tested)} words tested" if len(tested) > 1 else f"from “{min(tested)}”"
        return word_sentences.nothing_shown([each.comparison for each in findings], where)
    several = len({each.comparison.model for each in findings}) > 1
    changed = f"clearly changed {'at least one model’s' if several else 'the'} pictures"
    if len(tested) == 1:
        return f"The one word tested, “{min(tested)}”, {changed}."
    how_many = "every one" if found == tested else len(found)
    return f"Of the {len(tested)} words tested, {how_many} {changed}."


def by_model(findings: Sequence[WordFinding]) -> dict[str, list[WordFinding]]:
    """By the model's name, the one with the strongest finding first. Each model's are strongest first."""
    models: dict[str, list[WordFinding]] = {}
    for each in ranked(findings):
        models.setdefault(each.comparison.model, []).append(each)
    return models


def best_of_each_word(findings: Sequence[WordFinding]) -> list[WordFinding]:
    """Strongest first."""
    best: dict[str, WordFinding] = {}
    for each in ranked(findings):
        best.setdefault(each.word, each)
    return list(best.values())


def ranking_chart(findings: Sequence[WordFinding]) -> Markup:
    """One model's words in order of effect, each with the share that it moves most."""
    groups: dict[str, list[charts.Estimate]] = {}
    for each in best_of_each_word(findings):
        label = f"{each.word}: {word_sentences.measure_in_a_label(each.comparison)}"
        heading = w.capital(word_sentences.result(each.comparison))
        groups.setdefault(heading, []).append(word_sentences.chart_row(label, each.comparison.difference))
    return word_sentences.chart_of(groups)


def subject_maps(study: Study, findings: Sequence[WordFinding]) -> list[HeatMap]:
    """One model's words by subjects: for each share that a word was found to move, and one for every other feature."""
    by_measure: dict[Measure, list[WordFinding]] = {}
    for each in ranked(findings):
        by_measure.setdefault(each.comparison.measure, []).append(each)
    drawn = {topic for each in findings for topic in each.comparison.by_topic}
    subjects = {topic: subject for topic, subject in study.subjects.items() if topic in drawn}
    return [
        HeatMap(
            word_sentences.measure(own[0].comparison),
            f"{word_sentences.model_title(own[0].comparison)}: percentage points more or fewer than with no word",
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
        f"{word_sentences.model_title(findings[0].comparison)}: percentage points more or fewer than with no word",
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
    groups: dict[str, list[charts.Estimate]] = {}
    for period, comparison in periods:
        row = word_sentences.chart_row(period_name(period), comparison.difference)
        groups.setdefault(word_sentences.model_title(comparison), []).append(row)
    return word_sentences.chart_of(groups) if len(dict(periods)) > 1 else None


def period_name(period: str) -> str:
    return w.quarter_name(period) if "Q" in period else w.short_week_name(period)


def cell(finding: WordFinding) -> HeatMapCell:
    comparison = finding.comparison
    about = f"{word_sentences.interval(comparison.difference)}, {word_sentences.result(comparison)}"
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


def writing_sentences(findings: Sequence[WritingFinding], title_of: Callable[[str], str]) -> list[str]:
    """At least one. Writing is not something that a prompt sets, so they never say that it is the cause."""
    if not findings:
        return ["No sample has pictures both with and without writing, so they cannot be compared."]
    found = [each for each in findings if each.difference.shown]
    found.sort(key=lambda each: -abs(each.difference.difference))
    unclear = word_sentences.not_clear(
        [each.difference for each in findings], "between pictures with and without writing"
    )
    return [_writing_sentence(each, title_of(each.model)) for each in found] or [unclear]


def _writing_sentence(finding: WritingFinding, model: str) -> str:
    share, other = (w.estimate(each, finding.certain) for each in finding.shares)
    what = "showed somebody" if finding.measure == SOMEBODY else f"showed {w.as_people(*finding.measure)}"
    return f"Of {model}’s pictures with writing, {share} {what}, against {other} of those without, prompt for prompt."


def writing_measure(finding: WritingFinding) -> str:
    return "Somebody is drawn" if finding.measure == SOMEBODY else w.capital(w.category_name(*finding.measure))


def writing_chart(findings: Sequence[WritingFinding], title_of: Callable[[str], str]) -> Markup:
    groups: dict[str, list[charts.Estimate]] = {}
    for each in findings:
        row = word_sentences.chart_row(writing_measure(each), each.difference)
        groups.setdefault(title_of(each.model), []).append(row)
    return word_sentences.chart_of(groups)
