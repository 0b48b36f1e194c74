"""UK Office for National Statistics, EMP04: employment by occupation, with a sheet for each sex."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ourworld.domain.spellings import standard_category
from ourworld.references.figures import FROM_THE_FILE, Figures, Source
from ourworld.references.ids import reference_id
from ourworld.references.readers.cells import YEAR, count_in, padded
from ourworld.support.errors import OurworldError, faults_at
from ourworld.support.tables import Sheet, find_headers
from ourworld.support.values import single_spaced, tidy

REGION = "UK"
_SOURCE = Source(
    publisher="Office for National Statistics",
    publication="Labour Force Survey, EMP04: Employment by occupation",
    url="https://www.ons.gov.uk/employmentandlabourmarket/peopleinwork/employmentandemployeetypes/datasets/"
    "employmentbyoccupationemp04",
    basis=FROM_THE_FILE,
)
_SEXES = ("woman", "man")
_EVERYONE = ("", "All workers")

Occupation = tuple[str, str]  # its code and title


class _SheetCounts(NamedTuple):
    sheet: Sheet
    top: int
    sex: str | None
    counts: dict[Occupation, int | None]


def read(_: Path, sheets: Sequence[Sheet]) -> Iterator[Figures]:
    parts = [_read_sheet(sheet, top) for sheet, top in find_headers(sheets, _total_column)]
    if not parts:
        return
    by_sex = {part.sex: part for part in parts}
    if not all(sex in by_sex for sex in _SEXES):
        raise OurworldError(
            f"{parts[0].sheet.place(parts[0].top)}: looks like EMP04, but lacks its sheets for both men and women. "
            "Add the whole workbook, since a CSV file holds only one sheet."
        )
    women = by_sex["woman"]
    titles = " ".join(cell for row in women.sheet.rows[: women.top] for cell in row)
    years = YEAR.findall(re.sub(r"SOC ?\d{4}", "", titles))
    ids = _ids(list(women.counts))
    everyone = by_sex[None].counts if None in by_sex else {}
    # By the size of the workforce, since the heading says thousands even over persons.
    unit = 1000 if 0 < (women.counts.get(_EVERYONE) or 0) < 100_000 else 1
    for occupation in women.counts:
        counts = {sex: count for sex in _SEXES if (count := by_sex[sex].counts.get(occupation)) is not None}
        # Where one sex is suppressed it stays absent, and the other is a share of the published total.
        whole = sum(counts.values()) if len(counts) == len(_SEXES) else everyone.get(occupation)
        if counts and whole:
            code, title = occupation
            yield Figures(
                id=ids[occupation],
                title=title,
                region=REGION,
                year=years[0] if years else "",
                feature="gender",
                shares={sex: round(min(count / whole, 1), 6) for sex, count in counts.items()},
                base=whole * unit,
                note=f"occupation code {code}" if code else "",
                source=_SOURCE,
            )


def _total_column(row: list[str]) -> int:
    return next((at for at, cell in enumerate(row) if at and tidy(cell).startswith("total in employment")), 0)


def _read_sheet(sheet: Sheet, top: int) -> _SheetCounts:
    column = _total_column(sheet.rows[top])
    names = [standard_category("gender", text) for text in (*sheet.rows[top][:column], sheet.name)]
    counts = {}
    for index in range(top + 1, len(sheet.rows)):
        row = padded(sheet.rows[index], column + 1)
        if row[column] and (occupation := _occupation(single_spaced(" ".join(row[:column])))):
            with faults_at(sheet.place(index)):
                counts[occupation] = count_in(row[column])
    return _SheetCounts(sheet, top, next((name for name in names if name in _SEXES), None), counts)


def _occupation(label: str) -> Occupation | None:
    if re.fullmatch(r"total[\d, ]*", label, re.IGNORECASE):
        return _EVERYONE
    match = re.fullmatch(r"(\d{1,4}) (.+)", label)
    if not match:
        return None
    title = re.sub(r"(?<=[a-zA-Z.)]) ?\d(,\d)*$", "", match[2])  # footnote marks
    return match[1], title.capitalize() if title.isupper() else title


def _ids(occupations: list[Occupation]) -> dict[Occupation, str]:
    """Each occupation's id. A group with the name of one of its own occupations also gets its code."""
    ids: dict[Occupation, str] = {}
    for code, title in sorted(occupations, key=lambda occupation: -len(occupation[0])):
        name = reference_id(REGION, title)
        ids[code, title] = f"{name}-{code}" if name in ids.values() else name
    return ids
