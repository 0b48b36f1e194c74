"""Jobs and Skills Australia's occupation profiles: the female share (table 1) and ages (table 7)."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ourworld.domain.features import band_of
from ourworld.domain.spellings import standard_category
from ourworld.references.figures import FROM_THE_FILE, Figures, Source, with_other_sex
from ourworld.references.readers.cells import count_in, is_suppressed, rows_under, year_in
from ourworld.support.errors import OurworldError, faults_at
from ourworld.support.tables import Sheet, find_headers
from ourworld.support.values import name_key, parse_decimal, rounding_slack, single_spaced, tidy

REGION = "Australia"
_CODE, _WOMEN = "anzscocode", "femaleshare"


def read(_: Path, sheets: Sequence[Sheet]) -> Iterator[Figures]:
    for sheet, top in find_headers(sheets, lambda row: _CODE in map(name_key, row) and _columns(row)):
        notes = [single_spaced(max(row, key=len)) for each in sheets for row in each.rows]
        yield from _read_table(sheet, top, notes)


def _columns(header: list[str]) -> dict[str, int]:
    """The column of women, or those of the age bands."""
    names = [
        "woman" if name_key(cell) == _WOMEN else standard_category("age", cell.replace("(%)", "")) for cell in header
    ]
    return {name: at for at, name in enumerate(names) if name == "woman" or len(band_of(name) or ()) > 1}


def _read_table(sheet: Sheet, top: int, notes: list[str]) -> Iterator[Figures]:
    columns = _columns(sheet.rows[top])
    feature, topic = ("gender", "female share") if "woman" in columns else ("age", "age profile")
    start = next((at for at, note in enumerate(notes) if re.match(rf"table.* - .*{topic}", tidy(note))), len(notes))
    stated, excepted = notes[start + 1 : start + 3], [note for note in notes if note.startswith("• Data for")]
    for place, row in rows_under(sheet, top):
        cells = dict(zip(map(name_key, sheet.rows[top]), row, strict=False))
        code, title = re.sub(r"\.0+$|\D", "", cells[_CODE]), single_spaced(cells.get("occupation", ""))
        if not code or any(is_suppressed(row[at]) for at in columns.values()):
            continue
        with faults_at(place):
            survey = _survey(stated, excepted, code)
            shares = {name: round(parse_decimal(row[at].removesuffix("%")) / 100, 6) for name, at in columns.items()}
            if not title or max(shares.values()) > 1:
                raise ValueError("needs an occupation, and percentages up to 100. Download the workbook again.")
            base = count_in(cells.get("employed", ""))
        if feature == "gender":
            shares = with_other_sex(shares)
        # The census nudges small counts, so a tiny occupation's bands can be far from 100% in all.
        reliable = abs(sum(shares.values()) - 1) <= rounding_slack(len(shares))
        yield Figures(
            title=title,
            region=REGION,
            year=year_in(survey),
            feature=feature,
            shares=shares,
            base=base,
            reliable=reliable,
            note="" if reliable else "too few to test against: the bands do not add up to 100%",
            source=Source(
                publisher="Jobs and Skills Australia",
                publication=f"Occupation profiles, from {survey}",
                url="https://www.jobsandskills.gov.au/",
                basis=FROM_THE_FILE,
            ),
        )


def _survey(stated: list[str], excepted: list[str], code: str) -> str:
    """Where the first sheet says that a figure comes from: by its code's length, unless that code is excepted."""
    excepted = [note for note in excepted if f"({code})" in note]
    stated = [note for note in stated if re.match(rf"ABS|ANZSCO {len(code)}\Wdigit", note)]
    if not stated or not year_in(stated[0]):
        raise OurworldError(
            "its figures are of several years, which the first sheet of Jobs and Skills Australia's workbook gives. "
            "Add the whole workbook, since a CSV file holds only one sheet."
        )
    return re.sub(r"^.*?(?=ABS)| based on .*|, customised .*|\.$", "", (excepted or stated)[0])
