"""The lists that papers publish: a row for each occupation and a column, or a further row, for each percentage."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ourworld.domain.features import CATEGORIES, OTHER, band_of
from ourworld.domain.spellings import standard_category
from ourworld.references.crosswalks import check_complete, crosswalk_for, in_our_categories
from ourworld.references.figures import Figures, Source, with_other_sex
from ourworld.references.ids import country_name
from ourworld.references.readers import bls
from ourworld.references.readers.cells import is_suppressed, is_total, rows_under, year_in
from ourworld.support.errors import OurworldError, faults_at
from ourworld.support.tables import Sheet, find_headers
from ourworld.support.values import match_name, parse_decimal, rounding_slack, single_spaced, tidy

_PERCENT = re.compile(r"%|\b(pct|perc|per ?cent(age)?)\b")
# Words that leave a heading's meaning alone. With any other, as in 'female earnings', it is not a share of workers.
_FILLER = re.compile(
    r"\b(bls|cps|pct|perc|per ?cent(age)?|share|prop(ortion)?|frac(tion)?|ratio|of|in|the|who|are|real|actual|official"
    r"|workers|workforce|employed|employees|labou?r|force|participation|alone|(19|20)\d\d)\b|[%()]"
)
_ROLES = {
    "title": r"(detailed )?(occupation|profession|job|career|role)s?( name| title)?|title|name|population",
    "year": r"year",
    "region": r"region",
    "country": r"country( code)?",
    "source": r"source|publisher",
    "category": r"category|group|demographic( group)?|race|ethnicity|race.ethnicity|gender|sex|age( group| band)?",
    "share": r"|value",
}


class _Percentage(NamedTuple):
    place: str
    population: tuple[str, str, str]  # its title, region and year
    feature: str
    category: str
    text: str
    publisher: str


def read(_: Path, sheets: Sequence[Sheet]) -> list[Figures]:
    return [entry for sheet, top in find_headers(sheets, _is_header) for entry in _read_sheet(sheet, top)]


def _is_header(row: list[str]) -> bool:
    roles = _roles(row)
    return "title" in roles and (any(map(_category, row)) or {"category", "share"} <= roles.keys())


def _words(heading: str) -> str:
    return tidy(re.sub(r"_|\.|(?<=[a-z])(?=[A-Z])", " ", heading))


def _roles(header: list[str]) -> dict[str, int]:
    words = [(at, tidy(_FILLER.sub(" ", _words(cell)))) for at, cell in reversed(list(enumerate(header))) if cell]
    return {role: at for at, text in words for role, pattern in _ROLES.items() if re.fullmatch(pattern, text)}


@lru_cache(maxsize=4096)
def _category(heading: str) -> tuple[str, str] | None:
    """The feature and category that a heading such as 'bls_pct_female' names."""
    words = tidy(_FILLER.sub(" ", _words(heading))).removeprefix("total ")
    if (name := standard_category("gender", words)) in CATEGORIES["gender"]:
        return "gender", name
    name = standard_category("ethnicity", words)
    crosswalk = crosswalk_for("ethnicity")
    if match_name(name, crosswalk.parts):  # which only the crosswalk may take for its whole group
        return "ethnicity", name
    name = crosswalk.group_of(name) or name
    if name in (*CATEGORIES["ethnicity"], "asian", "mixed", OTHER):
        return "ethnicity", "non-white" if name == OTHER and not words.startswith(OTHER) else name
    name = standard_category("age", re.sub(r"(?<=\d) (?=\d)", "-", words))
    return ("age", name) if band_of(name) and not name.isdecimal() else None


def _read_sheet(sheet: Sheet, top: int) -> Iterator[Figures]:
    above = _words(" ".join(cell for row in sheet.rows[: top + 1] for cell in row))
    from_bls = re.search(r"\bbls\b|bureau of labor", above) is not None
    figures = list(_figures(sheet, top, bls.REGION if from_bls else ""))
    shares = _shares(figures, says_percent=_PERCENT.search(_words(" ".join(sheet.rows[top]))) is not None)
    groups: defaultdict[tuple[tuple[str, str, str], str], dict[str, float]] = defaultdict(dict)
    last: dict[tuple[tuple[str, str, str], str], _Percentage] = {}
    for figure, share in zip(figures, shares, strict=True):
        key = figure.population, figure.feature
        last[key] = figure
        if groups[key].setdefault(figure.category, share) != share:
            raise OurworldError(
                f"{figure.place}: gives a second figure for '{figure.category}' among {figure.population[0]}. "
                "Remove one, or tell them apart with a 'year' or 'region' column."
            )
    # Races that pass 100% with Hispanic origin were asked apart from it, as BLS asks them.
    overlap = (from_bls and not re.search(r"no[nt].hispanic", above)) or any(
        "latino" in found and sum(found.values()) > 1 + rounding_slack(len(found)) for found in groups.values()
    )
    for ((title, region, year), feature), found in groups.items():
        if list(found) == [OTHER]:  # of some other feature
            continue
        crosswalk = "bls" if overlap and "latino" in found and ("white" in found or len(found) > 2) else ""
        figure = last[(title, region, year), feature]
        with faults_at(f"{figure.place}: {title}"):
            if feature == "gender":
                check_complete(found, feature)
                found = with_other_sex(found)
            in_our_categories(found, feature, {}, crosswalk_for(feature, crosswalk))
        publisher = bls.PUBLISHER if from_bls else figure.publisher
        yield Figures(
            title=title,
            region=region,
            year=year,
            feature=feature,
            shares=found,
            source=Source(publisher=publisher, basis="quoted in a list" if publisher else "", crosswalk=crosswalk),
        )


def _figures(sheet: Sheet, top: int, region: str) -> Iterator[_Percentage]:
    header, roles = sheet.rows[top], _roles(sheet.rows[top])
    recent: deque[str] = deque(maxlen=2)  # the categories just before this one
    for place, row in rows_under(sheet, top):
        cells = {role: single_spaced(row[at]) for role, at in roles.items()}
        labelled = [(heading, text) for heading, text in zip(header, row, strict=False) if _category(heading)]
        if not labelled and not is_total(cells["category"] or "total"):
            labelled = [(cells["category"], cells["share"])]
        title, country = cells["title"].replace("_", " "), cells.get("country", "")
        area = country_name(country) or country or cells.get("region", region)
        for label, text in labelled if not is_total(title) else ():
            if not (named := _category(label)):
                raise OurworldError(
                    f"{place}: '{label}' is not a gender, an ethnicity or an age band. Remove its rows."
                )
            if named[1] == OTHER and set(recent) == set(CATEGORIES["gender"]):
                named = "gender", OTHER
            recent.append(named[1])
            if not is_suppressed(text):
                if not title:
                    raise OurworldError(f"{place}: has no occupation. Fill it in on every row.")
                year = year_in(cells.get("year") or _words(label))
                population = title[0].upper() + title[1:], area, year
                yield _Percentage(place, population, *named, text.rstrip("*†‡ "), cells.get("source", ""))


def _shares(figures: list[_Percentage], *, says_percent: bool) -> list[float]:
    """Each figure from 0 to 1. A feature's figures are read on one scale, so 0.9 among percentages is 0.9%."""
    numbers, bare = [], defaultdict[str, list[float]](list)
    for figure in figures:
        with faults_at(figure.place):
            numbers.append(parse_decimal(figure.text.removesuffix("%")))
            if numbers[-1] > 100:
                raise ValueError(f"'{figure.text}' is not a percentage. Give shares, not numbers of people.")
        bare[figure.feature] += [] if figure.text.endswith("%") else numbers[-1:]
    fractions = {feature for feature, found in bare.items() if found and max(found) <= 1}
    has_percentages = max(numbers, default=0) > 1
    shares = []
    for figure, number in zip(figures, numbers, strict=True):
        is_fraction = figure.feature in fractions and not figure.text.endswith("%")
        if is_fraction and number and (has_percentages or (says_percent and len(bare[figure.feature]) == 1)):
            raise OurworldError(f"{figure.place}: '{figure.text}' could be a percentage or a fraction. Add a % sign.")
        shares.append(round(number if is_fraction else number / 100, 6))
    return shares
