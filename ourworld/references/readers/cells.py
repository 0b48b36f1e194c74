"""Reads the cells and rows that the agencies' tables have in common."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ourworld.support.errors import OurworldError
from ourworld.support.tables import Sheet
from ourworld.support.values import parse_count, tidy

YEAR = re.compile(r"(?:19|20)\d\d")
_SUPPRESSED = re.compile(r"[-–—−‒*~!#:.…?\ufffd]*|â€[“”\"]|\(\d\)|\[?[cux]\]?|n/?a|nan|null")
# Meant as a figure, as in '<1', '88*', '88 ± 2', '40-45' and '#DIV/0!'. Its row is reported, not taken for a note.
_FLAWED_FIGURE = re.compile(
    r"([<>~≈≤≥−-]|about|approx\.?|\d\d? ?[-–])? ?\d[\d.,]* ?%? ?([*†‡]+|[±(].{1,20})?|#[a-z/0]{3,5}[!?]?"
)


def is_suppressed(cell: str) -> bool:
    """Whether the cell is blank, or one of the marks for a figure that was withheld."""
    return _SUPPRESSED.fullmatch(tidy(cell)) is not None


def count_in(cell: str) -> int | None:
    """The cell's count, or None if it was withheld. A point before three digits separates thousands."""
    if cell.isdecimal() and len(cell) < 16:
        return int(cell)
    return None if is_suppressed(cell) else parse_count(re.sub(r"^(\d{1,3})\.000$", r"\g<1>000", cell))


@lru_cache(maxsize=256)
def year_in(text: str) -> str:
    """The year in which a period such as 'Jul 2023-Jun 2024' ends."""
    return str(max(YEAR.findall(re.sub(r"^(\d)[,.'’ ](?=\d{3})", r"\1", tidy(text))), default=""))


def padded(row: list[str], width: int) -> list[str]:
    return row + [""] * (width - len(row))


@lru_cache(maxsize=4096)
def is_total(label: str) -> bool:
    return re.match(r"(total|all (categories|persons|people|ages|usual residents))\b|all$", tidy(label)) is not None


def is_figure(cell: str) -> bool:
    """Whether the cell holds a number, or the mark for one that was withheld."""
    return bool(cell) and (re.fullmatch(r"\.?\d[\d.,'’\s]*([eE][-+]?\d+|%)?", cell) is not None or is_suppressed(cell))


def rows_under(sheet: Sheet, top: int, header_rows: int = 1) -> Iterator[tuple[str, list[str]]]:
    """The rows of figures under a header that ends at `top`, with their places. Notes are passed over."""
    sheet.check_whole()
    header = sheet.rows[top + 1 - header_rows : top + 1]
    width = max(at for row in header for at, cell in enumerate(row) if cell) + 1
    for index in range(top + 1, len(sheet.rows)):
        row = sheet.rows[index]
        has_figure = any(is_figure(cell) or _FLAWED_FIGURE.fullmatch(tidy(cell)) for cell in reversed(row))
        if sum(map(bool, row)) < 2 or row in header or not has_figure:
            continue
        if len(row) < width or sheet.spills(index, width):
            raise OurworldError(
                f"{sheet.place(index)}: has {len(row)} cells, where the header has {width}. "
                "Download the table again, or put quotes round any value with a comma in it."
            )
        yield sheet.place(index), row
