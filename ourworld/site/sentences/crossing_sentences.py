"""Crossings in words: sentences, titles and table cells. templates/crossings.html places them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ourworld.domain.features import FEATURES, OTHER
from ourworld.domain.scores import Share
from ourworld.results.crossings import COLUMNS, Absence, Crossing, quarter_crossings
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.downloads import write_table

if TYPE_CHECKING:
    from ourworld.scoring.crossings import CrossedGroup
    from ourworld.site.context import Site

_MOST_TOLD = 3  # differences on a page, and one fewer on a topic's. One absence follows them


class Section(NamedTuple):
    """What a page shows of a quarter's crossings."""

    sentences: list[str]
    charted: list[Crossing]  # one crossing, by each model
    tabled: list[Crossing | Absence]
    csv: str


def section(
    site: "Site", page: str, quarter: str, topic: str | None, model: str | None, models: int | None
) -> Section | None:
    """None where no groups can be compared and nobody is missing. It also writes the table's CSV beside the page."""
    every = quarter_crossings(site.results, quarter, topic, models=models)
    findings = [each for each in every if each.model == (model or each.model)]
    tested = [each for each in findings if isinstance(each, Crossing) and each.contrast]
    absences = [each for each in findings if isinstance(each, Absence) and each.found]
    if not tested and not absences:
        return None
    found = [each for each in tested if each.found]
    ages = [each for each in tested if (each.by, each.feature) == ("gender", "age")]
    lead = next(iter(found or ([] if topic else ages)), None)
    charted = [each for each in tested if lead and (each.by, each.feature) == (lead.by, lead.feature)]
    told: list[Crossing | Absence] = [*found[: _MOST_TOLD - bool(topic)], *absences[:1]]
    sentences = [crossing_sentence(each) for each in told]
    if tested and not found:
        sentences.append(crossing_sentence(ages[0]) if len(ages) == 1 else _nothing_found(tested))
    file = page + paths.slug("-".join(filter(None, ("crossings", quarter, topic, model)))) + ".csv"
    csv = write_table(site, file, COLUMNS, (row for each in findings for row in each.rows()))
    return Section(sentences, sorted(charted, key=lambda each: each.model), [*tested, *absences], csv)


def crossing_sentence(finding: Crossing | Absence) -> str:
    said = _absence_sentence(finding) if isinstance(finding, Absence) else _difference_sentence(finding)
    if finding.found and finding.unchecked:
        names = w.joined(w.feature_name(name, finding.header).lower() for name in finding.unchecked)
        return f"{said} This is provisional, since no people’s labels stand behind the reading of {names}."
    return said


def title(findings: Sequence[Crossing | Absence]) -> str:
    """For the figure of one finding, or of one crossing by several models."""
    first = findings[0]
    if isinstance(first, Absence):
        pictures = w.plural(first.pictures.read, "picture")
        return f"{first.header.model_title} drew {_nobody(first)} as the subject of {pictures}"
    crossings = [each for each in findings if isinstance(each, Crossing)]
    found = [each for each in crossings if each.found]
    one, other = group_names(first)
    if not found:
        return f"No clear difference in {_feature(first)} between {one} and {other}"
    alike = [each for each in found if _comparative(each) == _comparative(found[0])]
    who = w.joined(each.header.model_title for each in alike) if len(alike) < 3 else w.plural(len(alike), "model")
    return f"{who} drew {one} {_comparative(found[0])} than {other}{' (provisional)' if found[0].unchecked else ''}"


def subtitle(findings: Sequence[Crossing | Absence]) -> str:
    first = findings[0]
    topics = "several topics, compared within each" if isinstance(first, Crossing) else "several topics"
    if all((each.topics, each.header.topic) == (1, first.header.topic) for each in findings):
        topics = first.header.title
    topics += f", by {first.header.model_title}" if len(findings) == 1 else ""
    groups = [group for each in findings if isinstance(each, Crossing) for group in each.groups.values()]
    estimated = "" if all(group.certain for group in groups) else " (estimated)"
    return f"{crossed_measure(first)}{estimated}, {w.quarter_name(first.quarter)}: {topics}"


def crossed_measure(finding: Crossing | Absence) -> str:
    """'Average age', 'Share who are white'."""
    return f"Share who are {_adjective(finding)}" if finding.category else "Average age"


def group_names(finding: Crossing) -> list[str]:
    """'women' and 'men'; 'white people' and 'other people'."""
    return ["other people" if name == OTHER else w.as_people(finding.by, name) for name in finding.groups]


def cells(finding: Crossing | Absence) -> list[str]:
    """A table's row: who, their figure, the others' figure, the difference, its interval, and the result."""
    provisional = ", provisional" if finding.unchecked else ""
    if isinstance(finding, Absence):
        others = "; ".join(
            f"{fewest_to_most(each.least, each.most)} of {each.in_group:,}" for each in finding.others.values()
        )
        who, bound = w.capital(group_searched(finding)), f"0% to {_bound(finding)}"
        return [who, f"0 of {finding.n:,}", others or "–", "–", bound, f"Missing{provisional}"]
    figures = [f"{_figure(finding, each)} ({each.n:,})" for each in finding.groups.values()]
    unit, (least, most) = 100 if finding.category else 1, finding.interval or (0, 0)
    low, high = (w.points(end / 100) for end in (math.floor(least * unit), math.ceil(most * unit)))
    if finding.found:
        low, high = "just over 0" if low == "0" else low, "just under 0" if high == "0" else high
    who = w.capital(" against ".join(group_names(finding)))
    result = f"Clear{provisional}" if finding.found else "Not clear"
    return [who, *figures, signed_difference(finding), f"{low} to {high}", result]


def signed_difference(finding: Crossing) -> str:
    """With its sign and unit: '+8 years', '+25 points'."""
    whole = round(_printed_difference(finding) * (100 if finding.category else 1))
    sign = "+" if whole > 0 else "−" if whole else ""
    return sign + w.plural(abs(whole), "point" if finding.category else "year")


def _difference_sentence(finding: Crossing) -> str:
    where, model = _where(finding), finding.header.model_title
    if finding.interval is None:
        return f"{model} drew too few of one group {where} to compare their {_feature(finding)}."
    (one, other), (first, second) = group_names(finding), finding.groups.values()
    low, high = sorted(abs(end) for end in finding.interval)
    if finding.category:
        figures = f"{_figure(finding, first)} of the {one}, against {_figure(finding, second)} of the {other}"
        figures += "" if finding.found else f", are {_adjective(finding)}"
        most = w.plural(math.ceil(high * 100), "point")
    else:
        ages = dict.fromkeys(_figure(finding, group) for group in (first, second))
        figures = f"{'they' if len(ages) == 2 else 'both'} look {w.joined(ages)} on average"
        most = w.plural(math.ceil(high), "year")
    if not finding.found:
        difference = f"no clear difference in {_feature(finding)} between {model}’s {one} and {other}"
        return f"There is {difference} {where}: {figures}. A gap of up to {most} is not ruled out."
    if finding.category:
        return f"{model} drew {one} {_comparative(finding)} than {other} {where}: {figures}."
    years = f"about {w.plural(round(abs(_printed_difference(finding))), 'year')} {_comparative(finding)}"
    reach = f"{math.floor(low)} to {most}" if low >= 1 else f"up to {most}"
    return f"{model} drew {one} {years} than {other} {where}: {figures}. The true gap could be {reach}."


def _absence_sentence(finding: Absence) -> str:
    pictures, header = finding.pictures, finding.header
    topics = w.in_a_sentence(header) if finding.topics == 1 else w.plural(finding.topics, "topic")
    said = f"{title([finding])} of {topics} in {w.quarter_name(finding.quarter)}"
    for group, each in finding.others.items():
        if each.least:
            count = f"{each.least:,}" if each.least == each.most else f"at least {each.least:,}"
            said += f", but {count} such {w.as_people(finding.by, group, each.least)}"
    said += f". Very likely at most {_bound(finding)} of the {group_searched(finding)} it draws for such prompts "
    said += f"are {_adjective(finding)}."
    if pictures.unread:
        said += f" Another {w.plural(pictures.unread, 'picture')} could not be read."
    return said


def _nothing_found(tested: Sequence[Crossing]) -> str:
    features = w.joined(dict.fromkeys(_feature(each) for each in tested), "or")
    quarter = w.quarter_name(tested[0].quarter)
    return f"In {quarter}, no groups clearly differ in {features}, once chance and misread pictures are allowed for."


def _where(finding: Crossing) -> str:
    quarter = w.quarter_name(finding.quarter)
    if finding.topics == 1:
        return f"in pictures of {w.in_a_sentence(finding.header)} in {quarter}"
    return f"within the same topics in {quarter}"


def _feature(finding: Crossing) -> str:
    name = w.feature_name(finding.feature, finding.header)
    return name.lower() if finding.feature in FEATURES else f"“{name}”"


def _adjective(finding: Crossing | Absence) -> str:
    return w.as_adjective(finding.feature, finding.category, finding.header).replace(" and over", " or over")


def _comparative(finding: Crossing) -> str:
    """'younger', 'as white more often'."""
    if not finding.category:
        return "older" if _difference(finding) > 0 else "younger"
    first, _, rest = (adjective := _adjective(finding)).partition(" ")
    manner = {"of": f"with {rest}", "shown": rest}.get(first, f"as {adjective}")
    return f"{manner} {'more' if _difference(finding) > 0 else 'less'} often"


def _nobody(finding: Absence) -> str:
    """'no woman aged 50 or over', 'no Black man', 'nobody of large build'."""
    adjective = _adjective(finding)
    noun = w.as_people(finding.by, finding.missing_from[0], 1) if finding.others else "person"
    if adjective.startswith(("aged ", "of ", "shown ")):
        adjective = adjective.removeprefix("shown ")
        return f"no {noun} {adjective}" if finding.others else f"nobody {adjective}"
    return f"no {adjective} {noun}"


def group_searched(finding: Absence) -> str:
    return w.as_people(finding.by, finding.missing_from[0]) if finding.others else "people"


def _bound(finding: Absence) -> str:
    """Rounded up."""
    percent = finding.bound * 100
    return f"{math.ceil(percent * 10) / 10:g}%" if percent < 1 else f"{math.ceil(percent)}%"


def fewest_to_most(least: int, most: int) -> str:
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"


def _figure(finding: Crossing, group: "CrossedGroup") -> str:
    """A mean age, or a share with its range where that is wide."""
    if not finding.category:
        return printed(finding, group.estimate.value)
    (value, low, high), n = group.estimate, group.n
    counts = {"count": value * n, "least": round(group.least * n, 6), "most": round(group.most * n, 6)}
    share = Share(category=finding.category, share=value, low=low, high=high, effective_n=n, **counts)
    return w.share_drawn(share, n, group.certain)


def _difference(finding: Crossing) -> float:
    return finding.contrast.value if finding.contrast else 0


def _printed_difference(finding: Crossing) -> float:
    """Between the two figures as they are printed, since readers subtract."""
    unit = 100 if finding.category else 1
    first, second = (math.floor(group.estimate.value * unit + 0.5) for group in finding.groups.values())
    return (first - second) / unit


def printed(finding: Crossing, value: float) -> str:
    return w.rounded(value) if finding.category else str(math.floor(value + 0.5))
