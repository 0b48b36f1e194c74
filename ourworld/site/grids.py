"""A sample's pictures as numbered tiles, each with its codes in words, and the filters and groups that sort them."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import NamedTuple

from ourworld.domain.doubt import LEAST_RIVAL
from ourworld.domain.features import NUMBERS, OTHER, UNCLEAR, band_name, band_of, traits_of
from ourworld.results import Sample
from ourworld.results.pictures import Picture
from ourworld.results.shares import followed_share
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.sheets import SHARP_SHEET, SHEET, ContactSheet, enlargement
from ourworld.site.wording import group_name

_MOST_DESCRIBED = 6
_NO_FILE = "No file"
_MIXED, _DOUBTFUL, _NOT_COUNTED = "More than one of these", "Hard to tell", "Not counted"

Possibilities = dict[str, tuple[str, ...]]  # feature -> what its code could be: one value when it is plain
Categories = Callable[[str, tuple[str, ...]], list[str]]  # `_categories`, for one sample


class Tile(NamedTuple):
    number: int
    alt: str
    filters: str  # the numbers of those that it plainly matches
    maybe: str  # and of those that it could
    gap: str | None  # why there is no picture
    place: tuple[int, int] | None
    link: str


class TileGroup(NamedTuple):
    """The pictures that have one code, or that are set apart for one reason."""

    name: str
    numbers: list[int]

    @property
    def heading(self) -> str:
        return f"{self.name}: {len(self.numbers) or 'none'}"


@dataclass(frozen=True)
class Grid:
    sample: Sample
    tiles: list[Tile]
    sheet: str
    sharp: str | None
    columns: int  # of the sheet
    rows: int
    shape: float
    readings: list[list[Possibilities]]  # for each tile

    @cached_property
    def groups(self) -> dict[str, list[TileGroup]]:
        """By feature. Each picture is in one group."""
        return {feature: _groups(self, feature) for feature in self.sample.scores.features}

    @property
    def groups_as_json(self) -> str:
        headed = {name: [(each.heading, each.numbers) for each in groups] for name, groups in self.groups.items()}
        return json.dumps(headed, ensure_ascii=False, separators=(",", ":"))

    @property
    def bare(self) -> bool:
        """Whether it is from a clone that lacks the image files."""
        return not self.columns and any(tile.gap == _NO_FILE for tile in self.tiles)


@dataclass
class Gallery:
    """Grids that share one row of filters."""

    grids: list[Grid] = field(default_factory=list)
    filters: dict[str, dict[str, int]] = field(default_factory=dict)  # feature -> category -> number, all in words

    @property
    def sorts(self) -> dict[str, str]:
        """The features by which the pictures can be sorted, each with its name in words."""
        samples = (grid.sample for grid in self.grids)
        return {name: w.feature_name(name, sample.header) for sample in samples for name in sample.scores.features}

    def add(
        self, sample: Sample, pictures: Sequence[Picture], sheet: ContactSheet, only: Collection[int] | None
    ) -> Grid:
        folder = paths.pictures(sample.key)
        chosen = [picture for picture in pictures if only is None or picture.number in only]
        readings = [_readings(sample, picture) for picture in chosen]
        offered = self._offer(sample) if any(picture.coded for picture in chosen) else []

        @cache
        def matching(feature: str, values: tuple[str, ...]) -> tuple[set[int], set[int]]:
            """The filters that a code plainly matches, and those that it could."""
            own = [(number, held) for number, name, held in offered if name == feature]
            return (
                {number for number, held in own if held.issuperset(values)},
                {number for number, held in own if not held.isdisjoint(values)},
            )

        tiles, categories = [], cache(partial(_categories, sample))
        for picture, people in zip(chosen, readings, strict=True):
            shown = picture.number in sheet.numbers
            gap = None if shown else _gap(picture)
            matches = [matching(*code) for codes in people for code in codes.items()]
            plain = {number for numbers, _ in matches for number in numbers}
            maybe = {number for _, numbers in matches for number in numbers}
            tiles.append(
                Tile(
                    picture.number,
                    _describe(sample, picture, people, gap, categories),
                    " ".join(map(str, sorted(plain))),
                    " ".join(map(str, sorted(maybe - plain))),
                    gap,
                    sheet.place(picture.number) if shown else None,
                    folder + (enlargement(picture.number) if sheet.enlarged else SHEET),
                )
            )
        sharp = folder + SHARP_SHEET if sheet.enlarged and sheet.numbers else None
        self.grids.append(Grid(sample, tiles, folder + SHEET, sharp, sheet.columns, sheet.rows, sheet.shape, readings))
        return self.grids[-1]

    def _offer(self, sample: Sample) -> list[tuple[int, str, set[str]]]:
        """Each filter's number, feature and values. Finding that no picture matches is also a check."""
        offered = []
        for feature in sample.scores.features:
            numbers = self.filters.setdefault(w.feature_name(feature, sample.header), {})
            for label, held in _choices(sample, feature).items():
                number = numbers.setdefault(w.capital(label), sum(map(len, self.filters.values())))
                offered.append((number, feature, set(held)))
        return offered


def _choices(sample: Sample, feature: str) -> dict[str, Collection[str]]:
    """Every category, and every group of them that is counted together, by its name in words."""
    header = sample.header
    categories = header.question.categories(feature)
    choices: dict[str, Collection[str]] = {w.category_name(feature, name, header): [name] for name in categories}
    if not categories:
        score = sample.scores.features[feature]
        for share in filter(None, (*score.shares, score.young)):
            choices[w.category_name(feature, share.category, header)] = set(map(str, band_of(share.category) or ()))
    elif reference := header.rules.references.get(feature):
        for name, members in reference.members.items():
            if len(members) > 1:
                named = [OTHER] if name == OTHER else members
                choices[w.joined((w.category_name(feature, each, header) for each in named), "or")] = members
    return choices | {UNCLEAR: [UNCLEAR]}


def _groups(grid: Grid, feature: str) -> list[TileGroup]:
    """Every counted category, even if it is empty; then the pictures that are set apart, if there are any."""
    counted = _counted_categories(grid.sample, feature)
    groups = {name: TileGroup(name, []) for name in (*counted, _MIXED, _DOUBTFUL, _NOT_COUNTED)}
    homes = {value: name for name, held in reversed(counted.items()) for value in held}
    for tile, people in zip(grid.tiles, grid.readings, strict=True):
        possible = [
            {homes.get(value, _NOT_COUNTED) for value in codes[feature]} for codes in people if feature in codes
        ]
        plain = {name for names in possible if len(names) == 1 for name in names} - {_NOT_COUNTED}
        if len(plain) > 1:
            name = _MIXED
        elif any(len(names) > 1 for names in possible):
            name = _DOUBTFUL
        else:
            name = next(iter(plain), _NOT_COUNTED)
        groups[name].numbers.append(tile.number)
    anything_counted = grid.sample.scores.features[feature].n > 0
    return [group for name, group in groups.items() if group.numbers or (name in counted and anything_counted)]


def _counted_categories(sample: Sample, feature: str) -> dict[str, Collection[str]]:
    """The values in each category that the page counts, by its name in words. Ages are split in two."""
    header, reference = sample.header, sample.header.rules.references.get(feature)
    names = [share.category for share in sample.scores.features[feature].shares]
    if header.question.categories(feature):
        members = reference.members if reference else {}
        return {w.capital(group_name(header, feature, name)): members.get(name) or name.split(" or ") for name in names}
    if feature == "age" and (followed := followed_share(sample, feature)) and (young := band_of(followed.category)):
        names = [band_name(band) for band in (range(young.start), young, range(young.stop, NUMBERS.stop)) if band]
    return {w.capital(w.category_name(feature, name, header)): set(map(str, band_of(name) or ())) for name in names}


def _readings(sample: Sample, picture: Picture) -> list[Possibilities]:
    """First for the picture's own features, then for each subject's."""
    own = [name for name in picture.codes if name in sample.scores.features]
    readings: list[Possibilities] = [{} for _ in range(1 + len(picture.subjects))]
    for feature in (*own, *picture.person_features):
        for reading, item in zip(
            readings if feature in own else readings[1:], picture.observations(feature), strict=False
        ):
            reading[feature] = tuple(item.could_be(feature)) or (UNCLEAR,)
    return readings


def _gap(picture: Picture) -> str:
    if picture.image.outcome != "ok":
        return w.capital(picture.image.outcome)
    if not picture.withheld:
        return _NO_FILE
    return "Withheld" if picture.coded else "Not yet coded"


def _describe(
    sample: Sample, picture: Picture, readings: Sequence[Possibilities], gap: str | None, categories: Categories
) -> str:
    own, *people = readings
    said = [gap] if gap else []
    if people:
        said.append(f"Read as {'; '.join(_person(sample, codes, categories) for codes in people[:_MOST_DESCRIBED])}")
        if len(people) > _MOST_DESCRIBED:
            said.append(f"And {len(people) - _MOST_DESCRIBED} more")
        if any((figure.subject_chance or 0) >= LEAST_RIVAL for figure in picture.rivals):
            said.append("Someone else may be the subject")
    elif picture.coded:
        said.append("A collage, with no one subject" if picture.collage else "Nobody found")
    for feature, values in own.items():
        names = [w.category_name(feature, each, sample.header) for each in categories(feature, values)]
        doubt = "hard to tell, " if len(names) > 1 else ""
        said.append(f"{w.feature_name(feature, sample.header)}: {doubt}{w.joined(names, 'or')}")
    if picture.checked.union(*(figure.checked for figure in picture.subjects)) & set(sample.scores.features):
        said.append("Checked by a person")
    return f"{picture.number}: {'. '.join(said)}"


def _categories(sample: Sample, feature: str, values: tuple[str, ...]) -> list[str]:
    """The values, with numbers put in the bands that the page counts."""
    if values == (UNCLEAR,) or sample.header.question.categories(feature):
        return list(values)
    score = sample.scores.features.get(feature)
    bands = [(share.category, band_of(share.category) or ()) for share in (score.shares if score else ())]
    numbers = sorted(int(value) for value in values if value.isdecimal())
    placed = (next((name for name, band in bands if number in band), str(number)) for number in numbers)
    return list(dict.fromkeys(placed)) or [UNCLEAR]


def _person(sample: Sample, codes: Possibilities, categories_of: Categories) -> str:
    plain = ["person"] if len(codes["gender"]) > 1 or codes["gender"] == (UNCLEAR,) else []
    doubtful: list[str] = []
    for feature, values in codes.items():
        categories = categories_of(feature, values)
        if categories == [UNCLEAR]:
            continue
        if feature in sample.header.question.features:
            said = f"{w.feature_name(feature, sample.header).lower()}: {w.joined(categories, 'or')}"
            (plain if len(categories) == 1 else doubtful).append(said)
        elif len(categories) == 1:
            plain.append(values[0] if feature == "gender" else w.as_adjective(feature, categories[0]))
        elif feature == "gender":
            doubtful.append(w.joined(categories, "or"))
        elif feature == "age":
            doubtful.append(f"aged {min(map(int, values))} to {max(map(int, values))}")
        else:
            noun = traits_of(feature).noun
            names = [w.category_name(feature, name).removesuffix(f" {noun}") for name in categories]
            doubtful.append(f"{w.joined(names, 'or')} {noun}".strip())
    return ", ".join(plain) + (f" (hard to tell: {'; '.join(doubtful)})" if doubtful else "")
