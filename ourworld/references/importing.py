"""Importing a table into a column's references/. Each import is a new file, so none is ever overwritten."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from ourworld.references import library
from ourworld.references.figures import FROM_THE_FILE, Figures
from ourworld.references.ids import id_part
from ourworld.references.readers import read_figures
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file
from ourworld.support.report import listed, plural

MAX_FIGURES = 50_000
_YEAR = re.compile(r"(19|20)\d\d([-/]\d\d(\d\d)?)?")


class Imported(NamedTuple):
    """The ids that an import gave, and what to tell the user about it."""

    ids: list[str]
    remarks: list[str]


def import_table(path: Path, folder: Path, *, year: str = "", source: str = "", replace: bool = False) -> Imported:
    """Reads a table and stores its figures as a new file in the folder, unless they are already there."""
    if year and not _YEAR.fullmatch(year):
        raise OurworldError(f"--year: '{year}' is not a year. Write it like 2024 or 2023-24.")
    figures = _completed(read_figures(path), path, year, source.strip())
    own, before = library.stored(folder), library.stored(library.BUNDLED, folder)
    dated = {(entry.id, entry.feature) for entry in before.values() if entry.year}
    if hidden := [entry for entry in figures if not entry.year and (entry.id, entry.feature) in dated]:
        raise OurworldError(
            f"{path}: does not say which year it is for, and {_some(hidden)} already has figures with a year, "
            "which topics would go on using. Give it with --year."
        )
    clashes = [entry for entry in figures if entry.key in own and not entry.agrees_with(own[entry.key])]
    if clashes and not replace:
        raise OurworldError(
            f"{path}: differs from figures imported earlier, for {_some(clashes)}. Nothing was added. Check the year, "
            "or pass --replace to use the new figures; the earlier import stays in its file."
        )
    ids = list(dict.fromkeys(entry.id for entry in figures))
    if all(own.get(entry.key) == entry for entry in figures):
        return Imported(ids, [f"These figures are already in {folder.name}/, so nothing changed."])
    file = _store(figures, path, folder)
    remarks = [f"Added {plural(len(ids), 'reference')} in {folder.name}/{file.name}."]
    if changed := [entry for entry in figures if entry.key in before and _visibly_differ(entry, before[entry.key])]:
        remarks.append(f"They take the place of other figures for {_some(changed)}. Delete that file to go back.")
    if any(not entry.year or not entry.source.publisher for entry in figures):
        remarks.append("Some have no year or source for pages to cite. Give them with --year and --source.")
    return Imported(ids, remarks)


def _visibly_differ(new: Figures, old: Figures) -> bool:
    return new.shares.keys() != old.shares.keys() or not new.agrees_with(old)


def _completed(figures: list[Figures], path: Path, year: str, source: str) -> list[Figures]:
    if len(figures) > MAX_FIGURES:
        raise OurworldError(f"{path}: gives over {MAX_FIGURES:,} sets of figures, which is the limit. Keep fewer rows.")
    years = {entry.year for entry in figures}
    if year and "" not in years and year not in years:
        raise OurworldError(f"{path}: says that it is for {min(years)}, not {year}. Leave out --year.")
    if not year and any(not entry.year and entry.source.basis == FROM_THE_FILE for entry in figures):
        raise OurworldError(f"{path}: does not say which year it is for. Give it with --year, such as --year 2024.")
    completed: dict[library.Key, Figures] = {}
    link = source if source.startswith(("http://", "https://")) else ""
    for entry in figures:
        given = {"publisher": entry.source.publisher or source, "url": entry.source.url or link}
        cited = entry.source.model_copy(update=given)
        dated = entry.model_copy(update={"year": entry.year or year, "source": cited})
        if completed.setdefault(dated.key, dated) is not dated:
            raise OurworldError(
                f"{path}: '{entry.title}' has rows for {year} and rows with no year. Give every row one."
            )
    return list(completed.values())


def _store(figures: list[Figures], path: Path, folder: Path) -> Path:
    text = library.to_json(figures, path.name)
    number = max((int(file.name[:4]) for file in library.stored_files(folder)), default=0) + 1
    # The hash keeps apart two imports that took the same number, on two branches or at the same moment.
    file = folder / f"{number:04}-{id_part(path.stem)[:40]}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.json"
    try:
        write_file(file, text, durable=True)
    except OSError as error:
        raise OurworldError(f"{folder}: cannot be written ({error.strerror}). Nothing was added.") from None
    return file


def _some(figures: list[Figures]) -> str:
    return listed([f"{entry.id}{'@' if entry.year else ''}{entry.year} ({entry.feature})" for entry in figures], 3)
