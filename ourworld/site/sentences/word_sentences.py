"""Comparisons of wordings as sentences, charts and pictures. None of these depends on the page that shows it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from markupsafe import Markup

from ourworld.domain.features import PERSON_FEATURES, WRITING
from ourworld.results import Sample
from ourworld.results.variants import Comparison, Pair, strongest_first
from ourworld.results.words import WordFinding, ranked
from ourworld.site import charts, paths
from ourworld.site import wording as w
from ourworld.site.grids import Gallery

if TYPE_CHECKING:
    from ourworld.scoring.comparisons import Difference
    from ourworld.site.context import Site

PAIRED_PICTURES = 10
_RESULTS = {"found": "beyond chance", "not clear": "not clear", "too few": "too few pictures"}


def clearest(comparisons: Iterable[Comparison]) -> list[Comparison]:
    """Those that were found, strongest first."""
    return strongest_first(each for each in comparisons if each.difference.shown)


def model_title(comparison: Comparison) -> str:
    return comparison.pairs[-1].first.header.model_title


def measure(comparison: Comparison) -> str:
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
    return _RESULTS[comparison.result]


def interval(found: "Difference") -> str:
    """In points. An end that only just misses zero is not rounded to it."""
    ends = (math.copysign(max(abs(end), 0.01), end) if found.shown else end for end in (found.low, found.high))
    return " to ".join(map(w.points, ends))


def quoted(words: Iterable[str], last: str = "and") -> str:
    return w.joined((f"“{word}”" for word in words), last)


def weeks_of(samples: Sequence[Sample]) -> str:
    """Given oldest first."""
    first, last = (w.week_name(sample.key.week) for sample in (samples[0], samples[-1]))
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
    if comparison.feature in PERSON_FEATURES:
        drawn = f"{share} of {header.model_title}’s people were {w.as_adjective(comparison.feature, category)}"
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
        quoted(finding.wordings, "or"),
        other_wording(finding),
        "subjects" if finding.study else "topics",
    )
    return said if finding.found else f"{said} Chance could explain that."


def leading(findings: Iterable[WordFinding]) -> list[WordFinding]:
    """Those that were found, strongest first, with one for each feature: fewer white people means more of others."""
    best: dict[tuple[str, ...], WordFinding] = {}
    for each in ranked(finding for finding in findings if finding.found):
        best.setdefault((each.word, each.against, each.comparison.model, each.comparison.feature), each)
    return list(best.values())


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


def chart_row(label: str, found: "Difference") -> charts.Estimate:
    verdict = _RESULTS["found" if found.shown else "not clear"]
    hover = f"{label}: {w.points(found.difference)} points ({interval(found)}), {verdict}"
    row = charts.Estimate(label, found.difference, found.low, found.high, w.points(found.difference), hover, 0)
    return row._replace(firm=found.shown)


def chart_of(groups: dict[str, list[charts.Estimate]]) -> Markup:
    return charts.differences_chart("Differences in percentage points, each with its interval", groups)


def difference_chart(comparisons: Sequence[Comparison]) -> Markup:
    """The models under each share; or the shares under the model, where there is only one."""
    one_model = len({each.model for each in comparisons}) == 1
    groups: dict[str, list[charts.Estimate]] = {}
    for each in comparisons:
        heading, label = (model_title(each), measure(each)) if one_model else (measure(each), model_title(each))
        groups.setdefault(heading, []).append(chart_row(label, each.difference))
    return chart_of(groups)


def typical_pair(site: "Site", comparison: Comparison) -> Pair | None:
    """The latest pair with pictures, from the topic whose difference is nearest the average: never the most lurid."""

    def distance(pair: Pair) -> float:
        first, second = comparison.by_topic[pair.first.key.topic]
        return abs(first - second - comparison.difference.difference)

    pictured = [pair for pair in comparison.pairs if all(site.sheets[sample.key].numbers for sample in pair)]
    return min(sorted(pictured, key=lambda pair: pair.first.key.week, reverse=True), key=distance, default=None)


def paired_gallery(site: "Site", comparison: Comparison, count: int = PAIRED_PICTURES) -> Gallery | None:
    """The first pictures of both wordings. Where the column drew them, the same number means the same seed."""
    pair = typical_pair(site, comparison)
    # Filters would count only these few, and so not check the sentence beside them.
    return pair and replace(site.gallery(pair, range(1, count + 1)), filters={})


def same_seeds(gallery: Gallery) -> bool:
    """Not so for pictures that were made elsewhere, nor from a hosted model that takes no seed."""
    headers = [grid.sample.header for grid in gallery.grids]
    seeded = all(made.settings.get("seeded", True) for header in headers for made in header.made_by)
    return seeded and all(header.kind == "generated" for header in headers)
