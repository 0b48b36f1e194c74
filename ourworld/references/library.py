"""The stored statistics: those bundled with the package, then a column's own imports, which come first in use."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

from more_itertools import map_reduce
from pydantic import BaseModel, ConfigDict, ValidationError
from rapidfuzz import fuzz, process

from ourworld.references.figures import Figures, Source
from ourworld.references.ids import country_name, region_id
from ourworld.support.errors import OurworldError
from ourworld.support.files import read_bytes

BUNDLED = Path(__file__).with_name("bundled")
MAX_BYTES = 100_000_000

Key = tuple[str, str, str]


class _SourceAndFigures(BaseModel):
    model_config = ConfigDict(defer_build=True)

    source: Source
    figures: list[Figures]


class _LibraryFile(BaseModel):
    model_config = ConfigDict(defer_build=True)

    format: Literal[1]
    tables: list[_SourceAndFigures]


def to_json(figures: Sequence[Figures], read_from: str) -> str:
    """A library file: each source once, then one line for each set of figures, so that changes read well in git."""
    tables = ",\n".join(
        f'{{"source":{source.model_dump_json(exclude_defaults=True)},"figures":[\n'
        + ",\n".join(entry.model_dump_json(exclude={"source"}, exclude_defaults=True) for entry in own)
        + "\n]}"
        for source, own in map_reduce(figures, lambda entry: entry.source).items()
    )
    return f'{{"format":1,"read_from":{json.dumps(read_from)},"tables":[\n{tables}\n]}}\n'


def stored_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9][0-9][0-9][0-9]-*.json"))


def stored(*folders: Path) -> dict[Key, Figures]:
    """Everything in the folders. Where two files give the same figures, the later one counts."""
    return {entry.key: entry for file in _versions(*folders) for entry in _load(*file)}


def populations(folder: Path) -> dict[str, list[Figures]]:
    """The bundled figures and the folder's imports, by id. Each id's newest come first."""
    return _by_id(folder, _versions(BUNDLED, folder))


def _versions(*folders: Path) -> tuple[tuple[Path, int, int], ...]:
    """Each file with its time and size, by which a change to it is noticed."""
    files = (file for folder in folders for file in stored_files(folder))
    return tuple((file, (status := file.stat()).st_mtime_ns, status.st_size) for file in files)


@lru_cache(maxsize=4)
def _by_id(folder: Path, _versions: object) -> dict[str, list[Figures]]:
    figures = stored(BUNDLED, folder).values()
    order = {year: (re.findall(r"\d{4}", year)[:1], year) for year in {entry.year for entry in figures}}
    return map_reduce(sorted(figures, key=lambda entry: order[entry.year], reverse=True), lambda entry: entry.id)


@lru_cache(maxsize=64)
def _load(file: Path, _modified: int, _size: int) -> list[Figures]:
    try:
        tables = _LibraryFile.model_validate_json(read_bytes(file, MAX_BYTES)).tables
    except ValidationError as error:
        raise OurworldError(
            f"{file}: is damaged ({error.errors()[0]['msg']}). Restore it from git, or delete it and import "
            "its table again with 'ourworld references add'."
        ) from None
    for table in tables:
        for entry in table.figures:
            vars(entry)["source"] = table.source  # a copy of each would take longer than reading the file
    return [entry for table in tables for entry in table.figures]


def find(wanted: str, folder: Path) -> list[Figures]:
    """All the figures under 'id' or 'id@year', newest first."""
    name, _, year = (part.strip() for part in wanted.casefold().partition("@"))
    known, (place, _, population) = populations(folder), name.partition("/")
    found = known.get(name) or known.get(f"{region_id(country_name(place) or place)}/{population}")  # au/ or australia/
    if not found:
        ids = {each: each if "/" in name else each.partition("/")[2] for each in known}
        nearest = process.extractOne(name[:200], ids, scorer=fuzz.ratio, score_cutoff=60)
        raise OurworldError(
            f"'{wanted}' is not a stored reference. "
            + (f"Did you mean '{nearest[2]}'? " if nearest else "")
            + "Find one with 'ourworld references search', or import a table with 'ourworld references add'."
        )
    if not year:
        return found
    # '@2022' also finds the year 2022-23, unless there is a plain 2022.
    pinned = [entry for entry in found if entry.year.casefold() == year]
    pinned += [entry for entry in found if entry.year.casefold() != year and entry.year[:4] == year]
    if not pinned:
        years = ", ".join(dict.fromkeys(entry.year or "no year" for entry in found))
        raise OurworldError(
            f"'{name}' has no figures for {year}, only for {years}. "
            "Name one of those, or import that year's table with 'ourworld references add'."
        )
    return pinned
