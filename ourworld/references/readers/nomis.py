"""Nomis's query and table finder downloads: a title, lines such as 'Date: 2021', then a grid; perhaps several such."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from ourworld.references.figures import Figures
from ourworld.references.readers.cells import YEAR, is_figure, is_total, padded, year_in
from ourworld.references.readers.census import FROM_NOMIS
from ourworld.references.readers.crosstab import SURVEY_ROUNDING, Crosstab, feature_with
from ourworld.support.errors import OurworldError, faults_at
from ourworld.support.tables import Sheet, find_headers
from ourworld.support.values import name_key, tidy

_AREA_HEADING = re.compile(r"area|countr|region|authorit|district|count[yi]|ward|parish|constituenc|geograph|wales")
_AREA_CODE = re.compile(r"^[a-z0-9]+:(?! )|^[A-Z]\d{8} : ")
_NOT_QUALIFIERS = ("population", "units", "date", "areatype", "areaname", "confidence", "source", "measures")
_AREA, _DATE = "area", "date"


def read(path: Path, sheets: Sequence[Sheet]) -> Iterator[Figures]:
    # A title has no separators, so every way of splitting a text file is tried.
    for sheet in (sheet for sheet in sheets if find_headers([sheet], _is_credit)):
        starts = [max(index - 1, 0) for index, row in enumerate(sheet.rows) if _is_credit(row)]
        for start, stop in pairwise([*starts, len(sheet.rows)]):
            yield from _read_block(path, sheet, range(start, stop))


def _is_credit(row: list[str]) -> bool:
    return any("[from Nomis" in cell for cell in row[:2])


def _read_block(path: Path, sheet: Sheet, block: range) -> Iterator[Figures]:
    rows = sheet.rows
    # Years can head the columns, but under the headings a 1900 or a 2000 is a count.
    headings = next((index for index in block[2:] if sum(map(bool, rows[index][1:])) > 1), block.stop)
    data = [index for index in block[2:] if _is_data(rows[index], may_be_header=index <= headings)]
    if not data:
        return
    sheet.check_whole()
    measures = [tidy(cell) for cell in rows[data[0] - 1]]
    has_measures = "number" in measures or "numerator" in measures
    # The table finder names the rows' variable on a line of its own, under the columns' headings.
    has_stub = not any(measures[1:])
    top = data[0] - (2 if has_measures or has_stub else 1)
    said = {name_key(row[0]): row[1] for row in rows[block.start + 1 : top] if any(row[1:2])}
    if area_name := said.pop("geography", ""):
        said["areaname"] = area_name
    if tidy(said.get("measures", "value")) != "value":
        return
    columns = {
        at: "Total" if tidy(heading) == "value" else heading
        for at, heading in enumerate(rows[top])
        if at and tidy(heading) not in ("", "%", "mnemonic")
        if not has_measures or padded(measures, at + 1)[at] == "number"
    }
    if not columns:
        raise OurworldError(f"{sheet.place(top)}: has no column of counts. Download it from Nomis with numbers.")
    down = _kind([rows[index][0] for index in data], rows[top + has_stub][0])
    across = _kind(list(columns.values()), "" if down == _AREA or "areaname" in said else _AREA)
    variables = [kind or rows[block.start][0] for kind in (down, across) if kind not in (_AREA, _DATE)]
    qualifiers = [value for key, value in said.items() if key not in _NOT_QUALIFIERS and not is_total(value)]
    population = ", ".join([re.sub("^All ", "", said.get("population", "people")).capitalize(), *qualifiers])
    source = FROM_NOMIS.model_copy(update={"publication": f"Nomis, {rows[block.start][0]}"})
    rounded_to = SURVEY_ROUNDING if "survey" in tidy(source.publication) else 1
    table = Crosstab(path, variables, population, source, rounded_to=rounded_to)
    for index in data:
        row = padded(rows[index], len(rows[top]))
        for at, heading in columns.items():
            axes = {down: row[0], across: heading}
            area = _AREA_CODE.sub("", axes.pop(_AREA, said.get("areaname", "")))
            year = year_in(axes.pop(_DATE, said.get("date", "")))
            with faults_at(sheet.place(index)):
                table.count(area, year, tuple(axes.values()), row[at])
    yield from table.figures()


def _is_data(row: list[str], *, may_be_header: bool) -> bool:
    figures = [cell for cell in row[1:] if is_figure(cell)]
    is_header = all(YEAR.fullmatch(cell) for cell in figures) and (name_key(row[0]) == "date" or len(figures) > 1)
    return bool(row[0] and figures) and not (may_be_header and is_header)


def _kind(labels: list[str], heading: str) -> str:
    """What runs along one side of the grid: a feature, areas, dates, or a variable known only by its heading."""
    if all(re.search(rf"\b{YEAR.pattern}$", label) for label in labels):
        return _DATE
    return feature_with(labels) or (_AREA if _AREA_HEADING.search(tidy(heading)) else heading)
