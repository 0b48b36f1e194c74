"""Figures, categories and dates in plain words."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import date

from ourworld.archive.records import Header
from ourworld.domain.features import MAX_AGE, OTHER, PERSON_FEATURES, WRITING, band_of, traits_of
from ourworld.domain.reference import Reference
from ourworld.domain.scores import FeatureScore, Share
from ourworld.domain.weeks import monday_of
from ourworld.results.shares import is_exact, wide_range
from ourworld.site.text import shorten
from ourworld.support.report import joined as joined
from ourworld.support.report import plural as plural

# Categories that only references and tallies use.
_WIDER_GROUPS = {"asian": "Asian", "hispanic": "Hispanic", OTHER: "other groups"}
# A title that cannot follow 'pictures of'.
_A_SENTENCE = re.compile(
    r"[?!:]|\w\w[a-z]\.$|^(who|what|why|how|when|where|which|does|do|did|is|are|can|could|should|would|will) ", re.I
)
_TAKES_THE = re.compile(
    r"(US|USA|UK|EU|UAE|OECD)$|United |Netherlands|Philippines|European Union|(North|South) (East|West)$|world$", re.I
)
_A_PHRASE = re.compile(r"[a-z][^.?!:;]{0,79}")
_A_PERSON_DOING = re.compile(r"(?:a person|someone|somebody) ((?:\w+ing|with|without|in|on|at)\b.*)")
_SINGULAR = {"people": "person", "children": "child", "women": "woman", "men": "man"}


def rounded(share: float) -> str:
    """A share of pictures, in which half a per cent is less than one picture."""
    # 23 of 40 is 57.49999 in floating point.
    return f"{math.floor(round(share * 100, 9) + 0.5)}%"


def pct(share: float) -> str:
    """Any other share: never 0% or 100% for one that is not."""
    nearly = {"0%": "under 1%", "100%": "over 99%"} if 0 < share < 1 else {}
    return nearly.get(rounded(share), rounded(share))


def estimated_share(share: float, certain: bool) -> str:
    if certain:
        return pct(share)
    return {"0%": "almost none", "100%": "almost all"}.get(rounded(share), f"about {rounded(share)}")


def share_drawn(share: Share, n: int, certain: bool) -> str:
    """'45%', 'about 45%', or the range that the doubtful pictures leave open."""
    if ends := wide_range(share, n):
        return f"between {rounded(ends[0] / n)} and {rounded(ends[1] / n)}"
    return estimated_share(share.share, certain or (share.least is not None and share.least == share.most))


def interval(share: Share) -> str:
    return f"{rounded(share.low)} to {rounded(share.high)}"


def points(difference: float) -> str:
    whole = whole_points(difference)
    return f"{'+' if difference > 0 else '−'}{whole}" if whole else "0"


def p_value(p: float) -> str:
    return "p\xa0<\xa00.001" if p < 0.001 else f"p\xa0=\xa0{math.floor(p * 1000) / 1000:g}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def week_name(week: str) -> str:
    return day(monday_of(week))


def short_week_name(week: str) -> str:
    monday = monday_of(week)
    return f"{monday.day}\xa0{monday:%b}"


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def quarter_name(quarter: str) -> str:
    return f"{quarter[5:]} {quarter[:4]}"


def feature_name(feature: str, header: Header | None = None) -> str:
    own = header.question.features.get(feature) if header else None
    return (own and own.title) or traits_of(feature).title or capital(feature.replace("_", " "))


def caveats(features: Iterable[str]) -> list[str]:
    return [caveat for feature in features if (caveat := traits_of(feature).caveat)]


def category_name(feature: str, category: str, header: Header | None = None) -> str:
    """As a label: 'women', 'under 40', '2 children'."""
    band = band_of(category)
    if band is None:
        names = traits_of(feature).labels | (_WIDER_GROUPS if feature == "ethnicity" else {})
        return " or ".join(names.get(part) or part.replace("_", " ") for part in category.split(" or "))
    endless = band[-1] >= MAX_AGE
    if feature == "age":
        if endless:
            return f"{band[0]} and over"
        return f"under {band[-1] + 1}" if band[0] == 0 else f"{band[0]} to {band[-1]}"
    own = header.question.features.get(feature) if header else None
    unit = (own and own.count) or ""
    number = f"{band[0]} or more" if endless else str(band[0]) if len(band) == 1 else f"{band[0]} to {band[-1]}"
    if band[0] == 0 and 0 < band[-1] < MAX_AGE:
        number = f"at most {band[-1]}"
    return f"{number} {_SINGULAR.get(unit, unit) if band[-1] == 1 else unit}".strip()


def as_adjective(feature: str, category: str, header: Header | None = None) -> str:
    """To follow 'are'. The `header` is needed for a topic's own feature."""
    name = category_name(feature, category)
    if feature == "age":
        return name if name.startswith("under") else f"aged {name}"
    if feature not in PERSON_FEATURES:
        doing = _A_PERSON_DOING.fullmatch(_description(feature, category, header))
        return f"shown {doing[1]}" if doing else f"shown with {_as_classed(feature, category, header)}"
    return f"of {name}" if name.endswith((f" {traits_of(feature).noun}", " groups")) else name


def as_people(feature: str, category: str, count: int = 2, header: Header | None = None) -> str:
    """'women', 'white people', 'people under 40', 'people wearing glasses'."""
    adjective = as_adjective(feature, category, header)
    if feature == "gender":
        return _SINGULAR.get(adjective, adjective) if count == 1 else adjective
    noun = "person" if count == 1 else "people"
    follows = adjective.startswith(("under ", "aged ", "of ", "shown "))
    return f"{noun} {adjective.removeprefix('shown ')}" if follows else f"{adjective} {noun}"


def as_drawn(feature: str, category: str, header: Header) -> str:
    """To follow 'drew' or 'show': 'women', '2 children', 'a person on a bus', 'hands classed as “deformed”'."""
    if header.is_of_person(feature):
        return as_people(feature, category, header=header)
    return _description(feature, category, header) or _as_classed(feature, category, header)


def _description(feature: str, category: str, header: Header | None) -> str:
    """What the topic says that one of its own categories looks like. Empty where that cannot stand in a sentence."""
    own = header.question.features.get(feature) if header and header.kind != "tally" else None
    reference = header.rules.references.get(feature) if header else None
    if not own or category == OTHER or (reference and reference.members.get(category, [category]) != [category]):
        return ""  # it may take in other categories, which its own description leaves out
    words = own.categories.get(category, category)
    # 'a person' describes everyone, where another category is 'a person wearing glasses'.
    is_distinct = sum(words in other for other in own.categories.values()) == 1
    return words if is_distinct and words != category and _A_PHRASE.fullmatch(words) else ""


def _as_classed(feature: str, category: str, header: Header | None) -> str:
    """A category's name may be any part of speech, so its feature's name is the noun."""
    name, own = category_name(feature, category, header), header.question.features.get(feature) if header else None
    if feature == WRITING or (own and own.count):
        return name
    noun = feature_name(feature, header).lower()
    article = "a " if noun.startswith(("kind of ", "type of ", "sort of ", "mode of ", "style of ")) else ""
    return {"none": f"no {noun}", noun: noun}.get(name, f"{article}{noun} classed as “{name}”")


def count_of(share: Share, score: FeatureScore) -> str:
    """'12', 'about 12', or the range that the doubtful pictures leave open."""
    if ends := wide_range(share, score.n):
        return f"between {math.floor(ends[0])} and {math.ceil(ends[1])}"
    whole = round(share.count)
    if is_exact(share, score):
        return str(whole)
    if whole == score.n:
        return "nearly all" if share.least is None else f"at least {min(math.floor(share.least), score.n - 1)}"
    if whole == 0:
        return "almost none" if share.most is None else f"at most {max(math.ceil(share.most), 1)}"
    return f"about {whole}"


def in_a_sentence(header: Header) -> str:
    """The topic, to follow 'pictures of': its title, in lower case unless it starts with a name or an abbreviation."""
    title = header.title
    if _A_SENTENCE.search(title):
        return quoted_prompt(header, 80) if header.prompt else f"the topic “{title}”"
    first = title.split(" ", 1)[0]
    a_name = first[1:] != first[1:].lower() or (len(first) > 3 and f" {first[:4]}" in (header.prompt or ""))
    return title if a_name or (title[1:] != title[1:].lower() and title.istitle()) else title[:1].lower() + title[1:]


def quoted_prompt(header: Header, length: int) -> str:
    """For a caption. A title never stands in quotes, where it would pass for the prompt."""
    return f"“{shorten(header.prompt, length)}”" if header.prompt else f"{header.title} (prompt unknown)"


def citation(reference: Reference) -> str:
    facts = (reference.population, reference.region, reference.year)
    about = ", ".join(fact for fact in facts if fact)
    cited = f"{about} ({reference.publisher})" if about and reference.publisher else about or reference.publisher
    if reference.ceiling or reference.assumed:
        kind = "A ceiling set by this column" if reference.ceiling else "An assumption, not a statistic"
        return f"{kind}: {cited}" if cited else kind
    return cited or f"Figures {reference.basis or 'given by this column, with no source named'}"


def region_name(reference: Reference | None) -> str:
    """Where its figures are for, to follow 'in': 'the US', 'England'. Empty when that is not known."""
    region = (reference and reference.region) or ""
    return f"the {region}" if _TAKES_THE.match(region) else region


def whole_points(gap: float) -> int:
    return math.floor(abs(gap) * 100 + 0.5)


def reference_name(reference: Reference | None) -> str:
    """For a label beside its figure."""
    if reference and reference.ceiling:
        return "ceiling"
    return "assumed" if reference and reference.assumed else "reality"


def _joined_members(header: Header, feature: str, category: str) -> list[str]:
    """The coder's categories that a tested one stands for, if there are several and its name does not say so.

    American statistics, for one, count white and Middle Eastern people together.
    """
    reference = header.rules.references.get(feature)
    members = reference.members.get(category, []) if reference and header.kind != "tally" else []
    return members if len(members) > 1 and category in members and category != OTHER else []


def as_tested(header: Header, feature: str, category: str) -> str:
    """The category with all that it takes in, as the functions above take it: 'white or middle_eastern'."""
    return " or ".join(_joined_members(header, feature, category)) or category


def group_name(header: Header, feature: str, category: str) -> str:
    """As a label: 'white or Middle Eastern'."""
    return category_name(feature, as_tested(header, feature, category), header)


def group_drawn(header: Header, feature: str, category: str) -> str:
    """To follow 'drew': 'white or Middle Eastern people'."""
    return as_drawn(feature, as_tested(header, feature, category), header)


def counted_together(header: Header) -> Iterator[str]:
    """Sentences for a page that also shows the members apart."""
    for feature, reference in header.rules.references.items():
        for category in reference.members:
            if members := _joined_members(header, feature, category):
                others = joined(as_drawn(feature, member, header) for member in members if member != category)
                whose = f"The {reference.region} figures" if reference.region else "The real figures"
                name = category_name(feature, category, header)
                yield f"{whose} count {others} as {name}, so the test does too. The table here shows them apart."
