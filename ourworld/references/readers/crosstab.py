"""Counts broken down by one or more variables, turned into a set of figures for each population.

A whole is the publisher's total, or a sum over categories that are known to be all there are. It is never a sum over
whichever rows were downloaded.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ourworld.domain.features import CATEGORIES, NUMBERS, band_of, gaps_between
from ourworld.domain.spellings import standard_category, standard_feature
from ourworld.references.crosswalks import crosswalk_for
from ourworld.references.figures import TESTED, Figures, Source, shares_of, with_other_sex
from ourworld.references.readers.cells import count_in, is_total
from ourworld.support.errors import OurworldError, faults_at
from ourworld.support.values import single_spaced, tidy

MAX_AREAS = 1000
# Small counts are nudged to protect privacy, so parts need not add up to their total exactly.
_SLACK_SHARE, _SLACK_COUNT = 0.01, 20
SURVEY_ROUNDING = 100  # labour force surveys give counts to the nearest hundred people
_NOT_ASKED = "does not apply"
_UK_ETHNIC_GROUPS = {"white", "black", "asian", "mixed", "other"}
_NOT_A_COUNT = re.compile(r"^(average|mean|median)\b|^total (distance|area)|density|hectare|^%|^percent")
_CODE = re.compile(r"^(\d+)\.? (?:[:-] )?(?=[A-Z])")  # as in '22 : Health professionals'

Labels = tuple[str, ...]


class Count(NamedTuple):
    people: int | None  # None where the agency withheld it
    reliable: bool = True


class _Subpopulation(NamedTuple):
    """The people in some categories of one variable."""

    wording: str  # empty for everyone
    labels: Labels


@dataclass
class Crosstab:
    """Collects counts by area, year and one label for each variable, then works out their shares."""

    path: Path
    variables: list[str]
    population: str
    source: Source
    youngest: int = 0  # age bands that start later leave someone out
    rounded_to: int = 1
    strict: bool = True  # false leaves out the figures that do not add up, where true refuses the file
    areas: dict[tuple[str, str], dict[Labels, Count]] = field(default_factory=dict)
    _spellings: dict[str, str] = field(default_factory=dict)

    def count(self, area: str, year: str, labels: Labels, cell: str, *, reliable: bool = True) -> None:
        """Adds one cell of the table. Averages and percentages are passed over."""
        area, labels = self._spelling(area), tuple(map(self._spelling, labels))
        if not area or not all(labels):
            raise ValueError("has a blank area or category. Download the table again.")
        if any(map(_NOT_A_COUNT.search, map(tidy, labels))):
            return
        counts, count = self.areas.setdefault((area, year), {}), Count(count_in(cell), reliable)
        if len(self.areas) > MAX_AREAS:
            raise OurworldError(
                f"{self.path}: has over {MAX_AREAS:,} areas and years, which is the limit. "
                "Download it for fewer years, or for countries, regions or local authorities."
            )
        if counts.setdefault(labels, count) != count:
            raise ValueError(f"gives a second count for {', '.join((area, *labels))}. Remove one.")

    def _spelling(self, label: str) -> str:
        """As it was first written, whatever its capitals and spaces."""
        key = tidy(label).removesuffix(".")
        return self._spellings.get(key) or self._spellings.setdefault(key, single_spaced(label))

    def figures(self) -> list[Figures]:
        """A set of figures for each population and feature that the counts can give."""
        found = [entry for (area, year), counts in self.areas.items() for entry in self._of_area(area, year, counts)]
        if self.areas and self.strict and not found:
            with faults_at(str(self.path)):
                for labels in zip(*next(iter(self.areas.values())), strict=True):
                    _refuse_overlap(set(labels))
            raise OurworldError(
                f"{self.path}: its counts give no shares, since a total or some categories are missing or withheld. "
                "Download the table with every category and its Total."
            )
        return found

    def _of_area(self, area: str, year: str, counts: dict[Labels, Count]) -> Iterator[Figures]:
        features = [_variable_feature(variable) for variable in self.variables]
        useful = [at for at, name in enumerate(features) if crosswalk_for(name).features or name in TESTED]
        labels = [tuple(dict.fromkeys(key[at] for key in counts)) for at in range(len(features))]
        groups = [
            _groups(variable, given, self.youngest) for variable, given in zip(self.variables, labels, strict=True)
        ]
        for at in useful or range(len(features)):
            for chosen in _populations(groups[:at] + groups[at + 1 :]):
                keys = list(product(*(group.labels for group in chosen)))
                cells = {label: [counts.get((*key[:at], label, *key[at:])) for key in keys] for label in labels[at]}
                summed = {label: _sum(list(filter(None, found))) for label, found in cells.items() if all(found)}
                try:
                    shares, whole = self._shares(self.variables[at], summed)
                except ValueError as error:
                    if self.strict:
                        raise OurworldError(f"{self.path}: for {area}, {error}") from None
                    continue
                if shares:
                    title = ", ".join(filter(None, [self.population, *(group.wording for group in chosen)]))
                    yield Figures(
                        title=title,
                        region=area,
                        year=year,
                        feature=features[at],
                        shares=shares,
                        base=whole.people,
                        reliable=whole.reliable,
                        note="" if whole.reliable else "flagged by the publisher as unreliable",
                        source=self.source,
                    )

    def _shares(self, variable: str, counts: dict[str, Count]) -> tuple[dict[str, float], Count]:
        """One population's shares and its size. The shares are empty where its counts cannot give them."""
        feature = _variable_feature(variable)
        total = next((count for label, count in counts.items() if is_total(label)), Count(None))
        # Where fine bands are withheld or unreliable, broader ones may serve.
        sound = _partition(feature, tuple(name for name, count in counts.items() if count.people and count.reliable))
        parts = _partition(feature, tuple(counts))
        if feature == "age" and _span(sound) == _span(parts) and not all(all(counts[label]) for label in parts):
            parts = sound
        asked = {label: name for label, name in parts.items() if name != _NOT_ASKED}
        known, found = _sum([counts[label] for label in asked]), Counter[str]()
        for label, name in asked.items():
            if (people := counts[label].people) is not None:
                found[name] += people
        whole = Count(total.people or known.people, known.reliable and total.reliable)
        if feature == "gender" and len(found) == 1 and total.people:
            ((name, people),) = found.items()
            share = {name: round(min(people / total.people, 1), 6)}
            # A sex that was withheld stays absent. One that was not downloaded is the rest.
            return (share if len(asked) > 1 else with_other_sex(share)), whole
        if not known.people or len(found) < 2 or not (total.people or _is_complete(variable, parts, self.youngest)):
            return {}, whole
        slack = max(_SLACK_SHARE * (total.people or 0), _SLACK_COUNT, self.rounded_to * (len(asked) + 1) / 2)
        if total.people and abs(known.people - total.people) > slack:
            _refuse_overlap(counts)
            raise ValueError(
                f"the categories of '{variable}' add up to {known.people:,}, not the total of {total.people:,}. "
                "Download the table with every category, once each."
            )
        return shares_of(found), whole


def _sum(counts: list[Count]) -> Count:
    people = [count.people for count in counts if count.people is not None]
    return Count(sum(people) if len(people) == len(counts) else None, all(count.reliable for count in counts))


def _populations(variables: list[list[_Subpopulation]]) -> Iterator[list[_Subpopulation]]:
    """Everyone, and each group of each variable in turn. A variable that has no everyone is always narrowed."""
    widest = [[group for group in groups if not group.wording] or groups for groups in variables]
    yield from map(list, product(*widest))
    for at, groups in enumerate(variables):
        narrower = [group for group in groups if group not in widest[at]]
        yield from map(list, product(*widest[:at], narrower, *widest[at + 1 :]))


@lru_cache(maxsize=64)
def _groups(variable: str, labels: Labels, youngest: int) -> list[_Subpopulation]:
    """Everyone, if the labels can give that, and each category."""
    feature = _variable_feature(variable)
    parts = _partition(feature, labels)
    is_complete = _is_complete(variable, parts, youngest)
    everyone = tuple(filter(is_total, labels))[:1] or (tuple(parts) if is_complete else ())
    groups: defaultdict[str, Labels] = defaultdict(tuple, {"": everyone} if everyone else {})
    # The longest codes come first, so that a group with the name of one of its own parts is the one to keep its code.
    for label in sorted(labels, key=lambda label: -len(_code(label))):
        if is_total(label) or tidy(label) == _NOT_ASKED:
            continue
        if feature == "ethnicity" and is_complete and label in parts:
            groups[label.split(": ")[0]] += (label,)
        else:
            groups[label if _wording(label) in groups else _wording(label)] = (label,)
    return [_Subpopulation(*group) for group in groups.items()]


def _is_complete(variable: str, parts: dict[str, str], youngest: int) -> bool:
    """Whether the categories are known to hold everyone, without a total to check them against."""
    feature, names = _variable_feature(variable), set(parts.values())
    if feature == "gender":
        return names >= set(CATEGORIES[feature])
    if span := _span(parts):
        return span.start <= youngest and span.stop == NUMBERS.stop
    if stated := re.search(r"\((\d+) categories\)", variable, re.IGNORECASE):
        return len(parts) + (_NOT_ASKED not in names) >= int(stated[1])
    return names >= _UK_ETHNIC_GROUPS and not any(": " in label.removesuffix(": Total") for label in parts)


def _span(parts: dict[str, str]) -> range:
    """The numbers that bands cover between them. Empty if they leave a gap, or are not bands."""
    bands = {band for name in parts.values() if (band := band_of(name))}
    span = range(min((band.start for band in bands), default=0), max((band.stop for band in bands), default=0))
    return span if sum(map(len, bands)) == len(span) else range(0)


def _refuse_overlap(labels: Collection[str]) -> None:
    """Raises a ValueError that names two bands which overlap, unless one lies inside the other."""
    bands = {band for label in labels if (band := band_of(standard_category("age", label)))}
    gaps_between({band for band in bands if not any(set(band) < set(other) for other in bands)})


@lru_cache(maxsize=64)
def _variable_feature(variable: str) -> str:
    """The feature that a variable names: 'Age (B) (18 categories)' is age."""
    return standard_feature(re.sub(r"\([^()]*\)", "", tidy(variable)))


@lru_cache(maxsize=256)
def _partition(feature: str, labels: Labels) -> dict[str, str]:
    """The labels that count each person once, with the category that each adds to."""
    parts = [label for label in labels if not is_total(label)]
    headings, codes = {label.removesuffix(": Total") for label in parts}, set(map(_code, parts))
    categories = {}
    for label in parts:
        name, code = label.removesuffix(": Total"), _code(label)
        is_inside = any(name[: colon.start()] in headings for colon in re.finditer(": ", name))
        if not is_inside and codes.isdisjoint(code[:length] for length in range(1, len(code))):
            categories[label] = standard_category(feature, name.split(": ")[0] if feature == "ethnicity" else name)
    bands = {label: band for label, name in categories.items() if (band := band_of(name))}
    finest = _finest(bands)
    return {label: name for label, name in categories.items() if label in finest or label not in bands}


def _finest(bands: dict[str, range]) -> Labels:
    """The bands that cover the most numbers without overlapping, and of such sets the one with most bands."""
    best: dict[int, tuple[int, int, Labels]] = {0: (0, 0, ())}  # by where it ends: numbers covered, bands, labels
    for label, band in sorted(bands.items(), key=lambda item: item[1].stop):
        covered, size, labels = max(run for stop, run in best.items() if stop <= band.start)
        best[band.stop] = max(best.get(band.stop, best[0]), (covered + len(band), size + 1, (*labels, label)))
    return max(best.values())[2]


def _code(label: str) -> str:
    return found[1] if (found := _CODE.match(label)) else ""


@lru_cache(maxsize=4096)
def _wording(label: str) -> str:
    words = _CODE.sub("", label)
    return re.sub(r"(: Total| \(total\))$", "", words).replace("Aged ", "aged ")


def feature_with(labels: Collection[str]) -> str | None:
    """The feature whose categories these are, for a table that does not say."""
    parts = [label.split(": ")[0] for label in labels if not is_total(label)]
    if parts and all(standard_category("gender", label) in CATEGORIES["gender"] for label in parts):
        return "gender"
    if any(standard_category("ethnicity", label) == "white" for label in parts):
        return "ethnicity"
    if parts and all("age" in label.casefold() and band_of(standard_category("age", label)) for label in parts):
        return "age"
    return "travel" if any(crosswalk_for("travel").group_of(label) == "car" for label in parts) else None
