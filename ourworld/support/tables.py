"""The one reader for tables that users bring: CSV, TSV, XLS, XLSX or ODS, as people really save them."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rapidfuzz import fuzz

from ourworld.support.csvout import STARTS_A_FORMULA
from ourworld.support.errors import OurworldError
from ourworld.support.files import decode_text, read_bytes
from ourworld.support.values import name_key

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_LINES = 300_000
MAX_CELLS = 3_000_000
MAX_TITLE_ROWS = 50

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_GZIP_SIGNATURE = b"\x1f\x8b"  # as Eurostat and ILOSTAT serve their downloads
_SEPARATORS = ",;\t|"
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')
_IN_A_ROW = re.compile(r"[,;](?! )|[\t|]")  # in prose, a space follows
_INVISIBLE = re.compile("[\ufeff\u200b]")


@dataclass(frozen=True)
class Sheet:
    """A grid of stripped text, without its blank rows."""

    name: str  # empty for a text file
    prefix: str
    rows: list[list[str]]
    numbers: list[int]  # each row's line or row number in the file
    fault: str | None = None  # why the rows stop short of the file's end

    def place(self, index: int) -> str:
        return f"{self.prefix} {self.numbers[index]}"

    def spills(self, index: int, width: int) -> bool:
        """Whether a stray separator has pushed a row's cells along, which can happen only in a text file."""
        return not self.name and any(self.rows[index][width:])

    def check_whole(self) -> None:
        if self.fault:
            raise OurworldError(self.fault)


@dataclass(frozen=True)
class Row:
    place: str  # "file, line 7", to start a message with
    cells: dict[str, str]  # the columns that were asked for; '' when blank or absent
    extra: dict[str, str]  # all other columns, by their headings

    def __getitem__(self, column: str) -> str:
        return self.cells[column]


def read_sheets(path: Path) -> list[Sheet]:
    """A workbook's sheets, or a text file split by each separator that it might use.

    Titles and decimal commas defeat guessing the separator, so callers take the sheet that has their header.
    """
    data = read_bytes(path, MAX_BYTES)
    if data.startswith(_GZIP_SIGNATURE):
        data = _gunzipped(path, data)
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _workbook_sheets(path, data)
    text = _INVISIBLE.sub("", decode_text(data, path)).rstrip("\x1a")
    lines = io.StringIO(text, newline=None).readlines()
    if len(lines) > MAX_LINES:
        raise OurworldError(f"{path}: has over {MAX_LINES:,} lines, which is the limit. Save just the rows you need.")
    top = "".join(lines[: 2 * MAX_TITLE_ROWS])
    separators = [separator for separator in _SEPARATORS if separator in top] or [","]
    _check_cells(path, len(lines) + max(map(text.count, separators)))
    return [_text_sheet(path, lines, separator) for separator in separators]


def find_headers(sheets: Sequence[Sheet], fits: Callable[[list[str]], object]) -> list[tuple[Sheet, int]]:
    """Each sheet that has a fitting row near its top, with the first such row's index.

    A text file gives one at most: as split by the separator that makes the widest header.
    """
    found = [
        (sheet, top)
        for sheet in sheets
        for top in islice((index for index, row in enumerate(sheet.rows[:MAX_TITLE_ROWS]) if fits(row)), 1)
    ]
    if found and not found[0][0].name:
        return [max(found, key=lambda header: (len(header[0].rows[header[1]]), -header[1], not header[0].fault))]
    return found


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the header that names the required columns, from every sheet that has one."""
    return table_rows(path, read_sheets(path), required, optional)


def table_rows(
    path: Path,
    sheets: Sequence[Sheet],
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
) -> list[Row]:
    """As read_table, for sheets already read. Aliases are other headings for the columns."""
    columns = [*required, *optional]
    known = {name_key(name): name for name in columns}
    known |= {name_key(alias): name for alias, name in (aliases or {}).items()}

    def missing(row: list[str]) -> list[str]:
        found = {known.get(name_key(cell)) for cell in row}
        return [name for name in required if name not in found]

    if headers := find_headers(sheets, lambda row: not missing(row)):
        return [row for sheet, top in headers for row in _rows_below_header(sheet, top, known, columns)]
    wanted = f"Its header needs the columns {', '.join(required)}."
    if not any(sheet.rows for sheet in sheets):
        for sheet in sheets:
            sheet.check_whole()
        raise OurworldError(f"{path}: is empty. {wanted}")
    tops = ((sheet.place(at), missing(row)) for sheet in sheets for at, row in enumerate(sheet.rows[:MAX_TITLE_ROWS]))
    place, absent = min(tops, key=lambda top: len(top[1]))
    if len(absent) == len(required):
        raise OurworldError(f"{path}: has no header in its first {MAX_TITLE_ROWS} rows. {wanted}")
    raise OurworldError(f"{place}: has no column {' or '.join(map(repr, absent))}. {wanted}")


def _rows_below_header(sheet: Sheet, top: int, known: dict[str, str], columns: list[str]) -> Iterator[Row]:
    sheet.check_whole()
    header = sheet.rows[top]
    names = [known.get(name_key(cell)) for cell in header]
    _check_header(sheet.place(top), header, names, columns)
    first = next(position for position, cell in enumerate(header) if cell)
    width = max(position for position, cell in enumerate(header) if cell) + 1
    for index in range(top + 1, len(sheet.rows)):
        cells = sheet.rows[index]
        if not any(cells[1:]) and len(_IN_A_ROW.findall(cells[0])) >= width - 1 > 0:
            raise OurworldError(
                f"{sheet.place(index)}: has a whole row in one cell. Separate its values as the header's are."
            )
        if cells == header or _is_an_aside(cells[first:]):
            continue
        if sheet.spills(index, width):
            raise OurworldError(
                f"{sheet.place(index)}: has more cells than the header has columns. "
                'Name every column, and put quotes round any value with a comma in it, such as "0,58".'
            )
        row = Row(sheet.place(index), dict.fromkeys(columns, ""), {})
        for heading, name, cell in zip(header, names, [*cells, *[""] * (len(header) - len(cells))], strict=False):
            if name:
                row.cells[name] = cell
            elif heading:
                row.extra[heading] = cell
        yield row


def _is_an_aside(cells: list[str]) -> bool:
    """Whether the row is a footnote, a comment or a row of totals."""
    if not any(cells[1:]):
        return True
    return cells[0].startswith("# ") or (name_key(cells[0]) in ("total", "grandtotal") and not cells[1])


def _check_header(place: str, header: list[str], names: list[str | None], columns: list[str]) -> None:
    for column in columns:
        if names.count(column) > 1:
            raise OurworldError(f"{place}: has the column '{column}' twice. Remove one.")
        if column in names:
            continue
        for heading, name in zip(header, names, strict=True):
            if not name and fuzz.ratio(name_key(heading), name_key(column)) >= 75:
                raise OurworldError(
                    f"{place}: '{heading}' is not a column. Did you mean '{column}'? "
                    "If not, remove it or give it a quite different name."
                )


def _gunzipped(path: Path, data: bytes) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise OurworldError(f"{path}: cannot be unpacked ({error}). Download it again.") from None
    if len(unpacked) > MAX_BYTES:
        raise OurworldError(f"{path}: unpacks to over the limit of {MAX_BYTES:,} bytes. Download fewer rows.")
    return unpacked


def _text_sheet(path: Path, lines: list[str], separator: str) -> Sheet:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, numbers, done = [], [], 0
    try:
        for cells in reader:
            quotes = sum(line.count('"') for line in lines[done : reader.line_num])
            if quotes % 2 and any("\n" in cell for cell in cells):
                raise csv.Error("a quotation mark is never closed")
            row = [_cell_text(cell) for cell in cells]
            if any(row):
                rows.append(row)
                numbers.append(done + 1)
            done = reader.line_num
    except csv.Error as error:
        fault = f"{path}, line {done + 1}: cannot be read ({error}). Check the quotation marks there."
        return Sheet("", f"{path}, line", rows, numbers, fault)
    return Sheet("", f"{path}, line", rows, numbers)


def _workbook_sheets(path: Path, data: bytes) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets, cells = [], 0
    try:
        if data.startswith(b"PK"):
            _check_package(path, zipfile.ZipFile(io.BytesIO(data)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            grid = workbook.get_sheet_by_name(name, load_merged_cells=False)
            cells += grid.height * grid.width
            _check_cells(path, cells)
            start = grid.start[0] + 1 if grid.start else 1
            rows = {number: [_cell_text(cell) for cell in row] for number, row in enumerate(grid.to_python(), start)}
            numbers = [number for number, row in rows.items() if any(row)]
            sheets.append(Sheet(name, f"{path}, sheet '{name}', row", [rows[number] for number in numbers], numbers))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise OurworldError(
            f"{path}: cannot be opened as a spreadsheet ({error}). Download or save it again, without a password."
        ) from None
    return sheets


def _check_package(path: Path, package: zipfile.ZipFile) -> None:
    """Refuses a zip that is no workbook, unpacks to a huge size, or has a stray cell that makes a huge grid."""
    if not any(name.endswith((".xml", ".bin")) for name in package.namelist()):
        raise OurworldError(f"{path}: is a zip of files. Unpack it, and give the table that you need.")
    unpacked = sum(part.file_size for part in package.infolist())
    if unpacked > MAX_UNPACKED_BYTES:
        raise OurworldError(
            f"{path}: unpacks to {unpacked:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}. "
            "Save just the sheet that you need."
        )
    for name in package.namelist():
        if name.startswith("xl/worksheets/") and (filled := _FILLED_CELL.findall(package.read(name))):
            letters = max({column for column, _ in filled}, key=lambda column: (len(column), column))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
            _check_cells(path, width * int(filled[-1][1]))


def _check_cells(path: Path, cells: int) -> None:
    if cells > MAX_CELLS:
        raise OurworldError(
            f"{path}: spans over {MAX_CELLS:,} cells, which is the limit. Save just the rows and columns that you need."
        )


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        guarded = cell.startswith("'") and cell[1:].lstrip(" ").startswith(STARTS_A_FORMULA)
        return (cell[1:] if guarded else cell).strip()
    if isinstance(cell, float):
        text = f"{cell:.15g}"
        # A fourth decimal stops 1.234 from being read as a thousand and more.
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
    return str(cell).lower()
