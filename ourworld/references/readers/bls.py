"""US Bureau of Labor Statistics, Current Population Survey: table 11 (sex and race) and table 11b (age)."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ourworld.domain.features import band_of
from ourworld.domain.spellings import standard_category
from ourworld.references.figures import FROM_THE_FILE, Figures, Source, shares_of, with_other_sex
from ourworld.references.readers.cells import YEAR, count_in, is_figure, is_suppressed, rows_under
from ourworld.support.errors import OurworldError, faults_at
from ourworld.support.tables import Sheet, find_headers
from ourworld.support.values import parse_decimal, single_spaced, tidy

REGION = "US"
# The agency withholds percentages for fewer workers than this. Table 11b's counts for them are as unreliable.
MIN_THOUSANDS = 50

_TOTAL = "total"
_RACES = ("white", "black", "asian", "latino")
_HEADINGS = {
    "woman": r"\b(women|female)\b",
    "white": r"\bwhite\b",
    "black": r"\bblack\b",
    "asian": r"\basian\b",
    "latino": r"\b(hispanic|latino)\b",
    _TOTAL: r"^total|^employed\b",
}
_SHARED_HEADINGS = re.compile(
    rf"percent of total( employed)?|unnamed: \d+( level \d)?|.numbers in thousands.|{YEAR.pattern}"
)
_ONLY_IN_A_LIST = re.compile(
    r"^(bls )?(year|region|country|job( title)?|profession|career|role)$|\bno[nt].(hisp|white)"
)
PUBLISHER = "US Bureau of Labor Statistics"
_TABLE_11 = Source(
    publisher=PUBLISHER,
    publication="Current Population Survey, annual averages, table 11",
    url="https://www.bls.gov/cps/cpsaat11.htm",
    basis=FROM_THE_FILE,
    crosswalk="bls",
)
_TABLE_11B = Source(
    publisher=PUBLISHER,
    publication="Current Population Survey, annual averages, table 11b",
    url="https://www.bls.gov/cps/cpsaat11b.htm",
    basis=FROM_THE_FILE,
)


def read(_: Path, sheets: Sequence[Sheet]) -> list[Figures]:
    # The header is several rows deep, so it is found by the first row of figures.
    return [entry for sheet, start in find_headers(sheets, _is_data) if start for entry in _read_sheet(sheet, start)]


def _read_sheet(sheet: Sheet, start: int) -> Iterator[Figures]:
    header = sheet.rows[:start]
    label = next((at for at, cell in enumerate(sheet.rows[start]) if cell and not is_figure(cell)), None)
    columns = _columns(header, label)
    bands = [name for name in columns if band_of(name)]
    if not ({"woman", "latino"} <= set(columns) or {_TOTAL, "16-19"} <= set(columns)):
        return
    if _is_a_papers_list(header, columns):
        return
    if label is None or not _is_by_occupation(sheet, start, label):
        raise OurworldError(
            f"{sheet.place(start)}: looks like a BLS table, but its rows are not occupations. Use table 11 or 11b."
        )
    year = _year(sheet, header)
    rows = [(place, row) for place, row in rows_under(sheet, start - 1, start) if row[label]]
    # Saved with a percent format, a spreadsheet holds 0.874 for 87.4.
    scale = 1 if all(_is_fraction(row[columns.get("woman", label)]) for _, row in rows) else 100
    for place, row in rows:
        title = _title(row[label])
        cells = {name: row[at] for name, at in columns.items()}
        with faults_at(f"{place}: {title}"):
            thousands = count_in(cells.get(_TOTAL, ""))
            found = _by_age(cells, bands, thousands) if bands else _by_sex_and_race(cells, scale)
        reliable = not bands or (thousands or 0) >= MIN_THOUSANDS
        for feature, shares in found.items():
            yield Figures(
                title=title,
                region=REGION,
                year=year,
                feature=feature,
                shares=shares,
                base=thousands * 1000 if thousands else None,
                reliable=reliable,
                note="" if reliable else f"too few to test against: under {MIN_THOUSANDS},000 workers",
                source=_TABLE_11B if bands else _TABLE_11,
            )


def _is_a_papers_list(header: list[list[str]], columns: dict[str, int]) -> bool:
    """Whether the table has a heading that the agency never uses, or neither its totals nor its word 'Latino'."""
    headings = [tidy(cell.replace("_", " ")) for row in header for cell in row]
    if any(_ONLY_IN_A_LIST.search(heading) for heading in headings if len(heading) < 40):
        return True
    return _TOTAL not in columns and not any("latino" in heading for heading in headings)


def _is_data(row: list[str]) -> bool:
    """Whether the row has three figures or more. A row of bare column numbers, or of years, is still the header."""
    figures = [cell for cell in row if is_figure(cell) and not YEAR.fullmatch(cell.removesuffix(".0"))]
    return len(figures) >= 3 and figures != [str(number) for number in range(len(figures))]


def _is_fraction(cell: str) -> bool:
    return is_suppressed(cell) or re.fullmatch(r"0?[.,]\d+|[01]([.,]0+)?", cell) is not None


def _columns(header: list[list[str]], label: int | None) -> dict[str, int]:
    """Where each figure is. A column's lowest heading names it, unless its words were split over several rows."""
    headings: dict[int, list[str]] = {}
    for row in header:
        for at, cell in enumerate(row):
            heading = tidy(_SHARED_HEADINGS.sub(" ", tidy(cell.replace("_", " ")))).strip(" -|:/")
            if heading and at != label and len(heading) < 70:
                headings.setdefault(at, []).append(heading)
    columns: dict[str, int] = {}
    for at, parts in sorted(headings.items()):
        if name := _column_name(" ".join(dict.fromkeys(parts))) or _column_name(parts[-1]):
            columns.setdefault(name, at)
    return columns


def _column_name(heading: str) -> str | None:
    band = standard_category("age", heading)
    named = (name for name, pattern in _HEADINGS.items() if re.search(pattern, heading))
    return next(named, band if band_of(band) and not band.isdecimal() else None)


def _is_by_occupation(sheet: Sheet, start: int, label: int) -> bool:
    """Whether the rows are occupations. The agency's tables by industry have the same columns."""
    above = tidy(" ".join(cell for row in sheet.rows[:start] for cell in row))
    below = tidy(" ".join(row[label] for row in sheet.rows[start:] if row[label:]))
    return "industry" not in above and ("occupation" in above or "occupations" in below)


def _year(sheet: Sheet, header: list[list[str]]) -> str:
    cells = [cell for row in header for cell in row]
    alone = {cell[:4] for cell in cells if YEAR.fullmatch(cell.removesuffix(".0"))}
    years = alone or {
        year
        for cell in cells
        for year in re.findall(rf"(?i)(?:^|\b)({YEAR.pattern})[ _,]+(?:annual|total|percent)", cell)
    }
    if len(years) > 1:
        raise OurworldError(f"{sheet.place(0)}: has several years side by side. Use table 11 or 11b of one year.")
    return min(years, default="")


def _title(label: str) -> str:
    title = re.sub(r"\s*\(\d\)$|[ .…]{2,}$", "", single_spaced(label)).replace("’", "'")
    return "All workers" if re.match(r"total(, 16| employed|$)", title, re.IGNORECASE) else title


def _by_sex_and_race(cells: dict[str, str], scale: int) -> dict[str, dict[str, float]]:
    shares = {name: _share(cell, scale) for name, cell in cells.items() if name != _TOTAL and not is_suppressed(cell)}
    found = {}
    if "woman" in shares:
        found["gender"] = with_other_sex({"woman": shares["woman"]})
    # Older tables have no column for White.
    if "latino" in shares and ("white" in shares or {"black", "asian"} <= set(shares)):
        found["ethnicity"] = {race: shares[race] for race in _RACES if race in shares}
        races = sum(shares.get(race, 0) for race in ("white", "black", "asian"))
        if races > 1.005:
            raise ValueError(f"White, Black and Asian add up to {races:.1%}. Check them against the agency's table.")
    return found


def _share(text: str, scale: int) -> float:
    share = parse_decimal(text.removesuffix("%")) / scale
    if share > 1:
        raise ValueError(f"'{text}' is not a percentage. Check the figure against the agency's table.")
    return round(share, 6)


def _by_age(cells: dict[str, str], bands: list[str], thousands: int | None) -> dict[str, dict[str, float]]:
    counts = {band: count for band in bands if (count := count_in(cells[band])) is not None}
    if not thousands or not any(counts.values()):
        return {}
    total = sum(counts.values())
    if abs(total - thousands) > len(bands):
        if len(counts) < len(bands):
            return {}
        raise ValueError(f"the age bands add up to {total:,}, not the total of {thousands:,}. Check the figures.")
    return {"age": shares_of(counts)}
