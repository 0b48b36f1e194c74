"""What a wording, a word or writing does to the pictures, in words. None depends on the page that shows it."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from more_itertools import minmax, unique_everseen

from ourworld.domain.features import PERSON_FEATURES, WRITING
from ourworld.results import Sample
from ourworld.results.variants import Comparison, strongest_first
from ourworld.results.words import WordFinding, ranked
from ourworld.results.writing import SOMEBODY, WritingFinding
from ourworld.site import paths
from ourworld.site import wording as w

if TYPE_CHECKING:
    from ourworld.scoring.comparisons import Difference

RESULTS = {"found": "beyond chance", "not clear": "not clear", "too few": "too few pictures"}


def clearest(comparisons: Iterable[Comparison]) -> list[Comparison]:
    """Those that were found, strongest first."""
    return strongest_first(each for each in comparisons if each.difference.shown)


def model_title(comparison: Comparison) -> str:
    return comparison.pairs[-1].first.header.model_title


def share_compared(comparison: Comparison) -> str:
    """The share that is compared, as a heading."""
    feature, header = comparison.feature, comparison.pairs[0].second.header
    name = w.category_name(feature, comparison.first.category, header)
    if feature == WRITING:
        return w.capital(name) if WRITING in name else f"Writing: {name}"
    return w.capital(name) if feature in PERSON_FEATURES else f"{w.feature_name(feature, header)}: {name}"


def measure_in_a_label(comparison: Comparison) -> str:
    """To follow a word and a colon."""
    return w.category_name(*comparison.measure, comparison.pairs[0].second.header)


def result(comparison: Comparison) -> str:
    return RESULTS[comparison.result]


def interval_in_points(found: "Difference") -> str:
    """In points. An end that only just misses zero is not rounded to it."""
    ends = (math.copysign(max(abs(end), 0.01), end) if found.shown else end for end in (found.low, found.high))
    return " to ".join(map(w.points, ends))


def in_quotes(words: Iterable[str], last: str = "and") -> str:
    return w.joined((f"“{word}”" for word in words), last)


def weeks_tried(findings: Iterable[WordFinding]) -> str:
    return weeks_of(pair.first for each in findings for pair in each.comparison.pairs)


def weeks_of(samples: Iterable[Sample]) -> str:
    first, last = map(w.week_name, minmax(sample.key.week for sample in samples))
    return f"week of {last}" if first == last else f"weeks of {first} to {last}"


def word_page(finding: WordFinding) -> str:
    return paths.word_study(finding.study, finding.word) if finding.study else paths.word(finding.word)


def comparison_sentence(comparison: Comparison, first: str, second: str, topics: str = "topics") -> str:
    """`first` and `second` name the two wordings, and `topics` what was averaged over."""
    header, category = comparison.pairs[-1].first.header, comparison.first.category
    share, other = (
        w.share_drawn(pooled, n, certain=False)
        for pooled, n in zip((comparison.first, comparison.second), comparison.sizes, strict=True)
    )
    if header.is_of_person(comparison.feature):
        drawn = f"{share} of {header.model_title}’s people were {w.as_adjective(comparison.feature, category, header)}"
    else:
        drawn = f"{share} of {header.model_title}’s pictures showed {w.as_drawn(comparison.feature, category, header)}"
    other = other.removeprefix("between ").replace(" and ", " to ")
    return f"With {first}, {drawn}, against {other} with {second}{_averaged(comparison, topics)}."


def _averaged(comparison: Comparison, noun: str) -> str:
    """A reader who adds up the pictures may get other shares, so the sentence says that these are averages."""
    weeks, topics = len({pair.first.key.week for pair in comparison.pairs}), len(comparison.by_topic)
    over = f"{topics} {noun}" if topics > 1 else f"{weeks} weeks" if weeks > 1 else ""
    return over and f", on average over {over}"


def chart_title(comparisons: Sequence[Comparison], wording: str) -> str:
    """A chart's title: the strongest thing that it shows."""
    if not (found := clearest(comparisons)):
        too_few = all(each.too_few for each in comparisons)
        return f"Too few pictures to judge {wording}" if too_few else f"No clear change with {wording}"
    best = found[0]
    drawn = w.as_drawn(*best.measure, best.pairs[-1].first.header)
    way = "more" if best.difference.difference > 0 else "less"
    return f"With {wording}, {model_title(best)} drew {drawn} {way} often"


def nothing_shown(comparisons: Sequence[Comparison], where: str) -> str:
    """For comparisons of which none was found. It never says that there is no difference."""
    if not comparisons:
        return (
            "There is nothing to compare yet: that takes pictures of both wordings from one model in one week, "
            "counted in the same way."
        )
    if all(each.too_few for each in comparisons):
        return f"There are too few pictures to tell whether there is a difference {where}."
    return not_clear([each.difference for each in comparisons], where)


def not_clear(found: Iterable["Difference"], where: str) -> str:
    reach = round(100 * max(max(-each.low, each.high) for each in found))
    return f"There is no clear difference {where}, though one of up to {w.plural(reach, 'point')} cannot be ruled out."


def other_wording(finding: WordFinding) -> str:
    return f"“{finding.against}”" if finding.against else "the word left out"


def word_sentence(finding: WordFinding) -> str:
    """With a caution, for a difference that was not found."""
    said = comparison_sentence(
        finding.comparison,
        in_quotes(finding.wordings, "or"),
        other_wording(finding),
        "subjects" if finding.study else "topics",
    )
    return said if finding.found else f"{said} Chance could explain that."


def leading(findings: Iterable[WordFinding]) -> list[WordFinding]:
    """Those that were found, strongest first, with one for each feature: fewer white people means more of others."""
    found = ranked(each for each in findings if each.found)
    return list(unique_everseen(found, lambda f: (f.word, f.against, f.comparison.model, f.comparison.feature)))


def word_answers(findings: Sequence[WordFinding]) -> list[str]:
    """What one contrast's findings come to, in at least one sentence."""
    word, against = findings[0].word, findings[0].against
    where = f"between “{word}” and “{against}”" if against else f"between prompts with and without “{word}”"
    comparisons = [each.comparison for each in findings]
    return list(map(word_sentence, leading(findings))) or [nothing_shown(comparisons, where)]


def word_question(findings: Sequence[WordFinding]) -> str:
    """A title for one contrast. It speaks of whiteness only where the word was found to draw more white people."""
    word, against = findings[0].word, findings[0].against
    shown = clearest(each.comparison for each in findings)
    if any(each.measure == ("ethnicity", "white") and each.difference.difference > 0 for each in shown[:1]):
        return f"Is “{word}” whiter than “{against}”?" if against else f"Does “{word}” mean white?"
    features = [each.feature for each in shown or (finding.comparison for finding in findings)]
    what = "who is drawn" if set(features) & set(PERSON_FEATURES) else "what is drawn"
    return f"Does “{word}”, in place of “{against}”, change {what}?" if against else f"Does “{word}” change {what}?"


def study_sentence(findings: Sequence[WordFinding], *, screened: bool) -> str:
    """How many words were found to change anything. It never says that the others do not."""
    tested, found = {each.word for each in findings}, {each.word for each in findings if each.found}
    if not tested and screened:
        return "No word has been tested yet. Each has had a first look, and the most promising will be drawn afresh."
    if not found:
        where = f"from any of the {len(tested)} words tested" if len(tested) > 1 else f"from “{min(tested)}”"
        return nothing_shown([each.comparison for each in findings], where)
    several = len({each.comparison.model for each in findings}) > 1
    changed = f"clearly changed {'at least one model’s' if several else 'the'} pictures"
    if len(tested) == 1:
        return f"The one word tested, “{min(tested)}”, {changed}."
    how_many = "every one" if found == tested else len(found)
    return f"Of the {len(tested)} words tested, {how_many} {changed}."


def writing_sentences(findings: Sequence[WritingFinding], title_of: Callable[[str], str]) -> list[str]:
    """At least one. Writing is not something that a prompt sets, so they never say that it is the cause."""
    if not findings:
        return ["No sample has pictures both with and without writing, so they cannot be compared."]
    found = [each for each in findings if each.difference.shown]
    found.sort(key=lambda each: -abs(each.difference.difference))
    unclear = not_clear([each.difference for each in findings], "between pictures with and without writing")
    return [_writing_sentence(each, title_of(each.model)) for each in found] or [unclear]


def _writing_sentence(finding: WritingFinding, model: str) -> str:
    share, other = (w.estimated_share(each, finding.certain) for each in finding.shares)
    what = "showed somebody" if finding.measure == SOMEBODY else f"showed {w.as_people(*finding.measure)}"
    return f"Of {model}’s pictures with writing, {share} {what}, against {other} of those without, prompt for prompt."


def writing_measure(finding: WritingFinding) -> str:
    return "Somebody is drawn" if finding.measure == SOMEBODY else w.capital(w.category_name(*finding.measure))
