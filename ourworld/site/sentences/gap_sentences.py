"""Sentences about grades, gaps and comparisons of models, each written from one finding."""

from collections.abc import Sequence
from dataclasses import replace

from ourworld.results.comparison import Contender, ModelComparison
from ourworld.results.gaps import Gap, TypicalGap, widest_clear_gap
from ourworld.results.sample import main_samples
from ourworld.results.shares import wide_range
from ourworld.results.standings import Movement, Standing, Standings
from ourworld.scoring.grades import Grade, percent
from ourworld.site import wording as w
from ourworld.site.sentences import sample_sentences
from ourworld.site.text import shorten
from ourworld.site.wording import as_tested

IMBALANCES = {"exaggerates": "exaggerates real imbalances", "evens out": "evens out real imbalances"}
_MOST_NAMED = 3


def grade_name(grade: Grade) -> str:
    """'a Merit', 'a provisional Merit'."""
    return f"a provisional {grade.grade}" if grade.provisional else f"a {grade.grade}"


def gap_size(gap: TypicalGap) -> str:
    return w.plural(w.whole_points(gap.size.value), "point")


def gap_interval(gap: TypicalGap) -> str:
    return f"{w.whole_points(gap.size.low)} to {w.whole_points(gap.size.high)}"


def share_of_n(gap: Gap) -> str:
    """'45% of 80'. An estimate that is not quite nought is no sliver of a picture, so it is not 'under 1%'."""
    return f"{(w.pct if gap.certain else w.rounded)(gap.pooled.share)} of {gap.pooled.n:,}"


def movement(moved: Movement) -> str:
    """How a score has moved, between the two percentages as they are printed."""
    now, before = (int(percent(grade.score or 0)[:-1]) for grade in (moved.now, moved.before))
    by = f"{'up' if now > before else 'down'} {w.plural(abs(now - before), 'point')}"
    said = f"{by} on last quarter" if now != before else "the same as last quarter"
    return said if moved.whole else f"{said}, like for like"


def standing_sentence(found: Standing, *, under_headline: bool = False) -> str:
    """One model's grade and gap. Under a headline, its name and grade are not repeated."""
    grade, gap = found.card.tests, found.gap
    if grade.grade is None or grade.score is None:
        said = f"{found.title} has no grade yet. {grade.withheld_because or ''}".strip()
    elif under_headline:
        said = f"It scored {percent(grade.score)} on the tests."
    else:
        said = f"{found.title} scored {percent(grade.score)} on the tests, {grade_name(grade)}."
    return f"{said} {typical_gap_sentence(gap)}" if gap else said


def typical_gap_sentence(gap: TypicalGap) -> str:
    """To follow a sentence that names the model. A lean that is beyond chance is a clear gap, however small."""
    if gap.size.low == 0 and not gap.imbalance:
        most = w.plural(max(w.whole_points(gap.size.high), 1), "point")
        return f"Its pictures show no clear gap from reality, though it could be up to {most}."
    pattern = f", and on average it {IMBALANCES[gap.imbalance]}" if gap.imbalance else ""
    return f"Its pictures are typically {gap_size(gap)} from reality{pattern}."


def standings_headline(found: Standings) -> str:
    """Who did best, in a few words. Some model must have a grade."""
    graded, leaders = found.graded, found.leaders
    best = graded[0].card.tests
    if len(graded) == 1:
        return f"{graded[0].title} gets {grade_name(best)} for {w.quarter_name(found.quarter)}"
    if best.grade == "Fail" and len(graded) == len(found.models):
        hedge = " so far" if any(each.card.tests.provisional for each in graded) else ""
        return f"{'Both' if len(graded) == 2 else f'All {len(graded)}'} models get a Fail{hedge}"
    if not leaders:
        return f"Grades for {len(graded)} models, on different topics"
    if len(leaders) == 1:
        return f"{leaders[0].title} comes top, with {grade_name(best)}"
    names = w.joined(each.title for each in leaders) if len(leaders) <= _MOST_NAMED else f"{len(leaders)} models"
    return f"{names} tie for the top score"


def quarter_summary(found: Standings, *, under_headline: bool = False) -> str:
    """A quarter's scores, and which model is closest to reality."""
    graded = found.graded
    if not graded:
        tests = sample_sentences.tally_of_verdicts(main_samples(found.samples))
        why = "No model has enough results for a grade yet." if found.models else "These results count in no grade."
        return f"In {w.quarter_name(found.quarter)}, {tests}. {why}"
    if len(graded) == 1:
        return standing_sentence(graded[0], under_headline=under_headline)
    first, last = graded[0], graded[-1]
    if len(graded) > _MOST_NAMED:
        scores = f"Test scores run from {_score(last)} for {last.title} to {_score(first)} for {first.title}"
    else:
        others = [f"{each.title} {_score(each)}" for each in graded[1:]]
        scores = f"On the tests, {w.joined([f'{first.title} scored {_score(first)}', *others])}"
    if under_headline:
        scores += f" in {w.quarter_name(found.quarter)}"
    if found.shared:
        scores += ", though not all on the same topics"
    return " ".join(filter(None, [f"{scores}.", closest(found)]))


def closest(found: Standings) -> str:
    if not any(each.typical for each in found.comparisons):
        return ""
    if not (found.closest and found.closest.gap):
        two = len(found.comparisons) == 1
        return f"{'Neither' if two else 'None'} is clearly {'closer' if two else 'the closest'} to reality."
    who = f"{found.closest.title} is {'closer' if len(found.comparisons) == 1 else 'the closest'} to reality"
    outscored = bool(found.leaders) and all(each is not found.closest for each in found.leaders)
    sizes = [len(each.topics) for each in found.comparisons] + [len(e.gap.topics) for e in found.models if e.gap]
    if len(set(sizes)) > 1:
        return f"{'But on' if outscored else 'On'} shared topics, {who}."
    return f"{'Even so, ' if outscored else ''}{who}, with a typical gap of {gap_size(found.closest.gap)}."


def topic_gap(gap: Gap) -> str:
    """One topic's pooled share, and the real one."""
    header, share, n = gap.latest.header, gap.share, gap.pooled.n
    drawn, category = w.share_drawn(share, n, gap.certain), as_tested(header, gap.feature, gap.category)
    pictures = f"{header.model_title}’s {w.plural(n, 'picture')} of {w.in_a_sentence(header)}"
    if header.is_of_person(gap.feature) and header.question.everyone:
        said = f"In {pictures}, {drawn} of the people are {w.as_adjective(gap.feature, category, header)}"
    else:
        what = w.group_drawn(header, gap.feature, gap.category)
        said = f"Of {pictures}, {'none shows' if drawn == '0%' else f'{drawn} show'} {what}"
    said += f"; our best estimate is {w.rounded(share.share)}." if wide_range(share, n) else "."
    return f"{said} {sample_sentences.reality(header, gap.feature, share)}"


def widest_gap(gaps: Sequence[Gap]) -> str:
    """The title of a chart of gaps."""
    # Those that may not lead still count in the correction for how many were looked at.
    real = (gap for gap in gaps if not gap.reference.assumed)
    widest = widest_clear_gap([replace(gap, leads=False) if _range_holds_reality(gap) else gap for gap in real])
    if widest is None:
        return "What was drawn, against the real figures"
    said = topic_gap(widest)
    return f"The widest clear gap from reality: {said[0].lower()}{said[1:]}"


def _range_holds_reality(gap: Gap) -> bool:
    """'Between 0% and 100%' cannot be called a clear gap, whatever the best estimate is."""
    ends = wide_range(gap.share, gap.pooled.n)
    return ends is not None and ends[0] <= gap.pooled.reference * gap.pooled.n <= ends[1]


def contender_name(contender: Contender, other: Contender) -> str:
    """Its model's title, with whatever else tells it from the other or differs between them."""
    title = contender.samples[-1].header.model_title
    if contender.revision:
        short = contender.revision[:8] != (other.revision or "")[:8] and len(contender.revision) >= 32
        return f"{title} (revision {contender.revision[:8] if short else shorten(contender.revision, 60)})"
    return f"{title} ({contender.model})" if title == other.samples[-1].header.model_title else title


def contender_names(comparison: ModelComparison) -> tuple[str, str]:
    first, second = comparison.contenders
    return contender_name(first, second), contender_name(second, first)


def period(contender: Contender) -> str:
    first, last = map(w.quarter_name, (contender.quarters[0], contender.quarters[-1]))
    return first if first == last else f"{first} to {last}"


def periods(comparison: ModelComparison) -> str:
    return w.joined(dict.fromkeys(map(period, comparison.contenders)), "against")


def closer(comparison: ModelComparison) -> str:
    """Which of two is closer to reality, or that it is too early to say."""
    names = contender_names(comparison)
    if comparison.typical is None:
        return f"{w.joined(names)} cannot be compared: no topic has the same test, and enough pictures, for both."
    count = len(comparison.topics)
    shared = f"On the {'one topic' if count == 1 else f'{count} topics'} that they share"
    if comparison.closer is None:
        first, second = (gap_size(gap) for gap in comparison.typical)
        return (
            f"It is too early to say whether {names[0]} or {names[1]} is closer to reality. "
            f"{shared}, their typical gaps are {first} and {second}, and the difference is within the margin of error."
        )
    near, far = comparison.closer, 1 - comparison.closer
    verdict = f"{names[near]} is closer to reality than {names[far]}"
    sizes = f"typical gap is {gap_size(comparison.typical[near])}, against {gap_size(comparison.typical[far])}"
    return f"{shared}, {verdict}. Its {sizes}." if count == 1 else f"{verdict}. {shared}, its {sizes}."


def _score(found: Standing) -> str:
    return percent(found.card.tests.score or 0)
