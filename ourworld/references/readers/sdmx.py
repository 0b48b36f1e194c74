"""Employment from ILOSTAT and Eurostat: SDMX-CSV 1 and 2 with codes, labels or both, and ILOSTAT's own CSV."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ourworld.domain.features import band_of
from ourworld.references.figures import FROM_THE_FILE, Figures, Source
from ourworld.references.ids import country_name
from ourworld.references.readers.cells import is_suppressed, padded, year_in
from ourworld.references.readers.crosstab import SURVEY_ROUNDING, Crosstab, Labels
from ourworld.references.readers.sdmx_codes import TOTAL, Cell, category_of, split_cell, variable_of
from ourworld.support.errors import OurworldError, faults_at
from ourworld.support.tables import Sheet, find_headers
from ourworld.support.values import name_key, parse_decimal, single_spaced, tidy

_ILOSTAT = Source(publisher="International Labour Organization", url="https://ilostat.ilo.org/data/")
_EUROSTAT = Source(publisher="Eurostat", url="https://ec.europa.eu/eurostat/web/lfs/database")
_SAME_AS = {
    **dict.fromkeys(("geo", "referencearea"), "refarea"),
    **dict.fromkeys(("obsflag", "observationstatus"), "obsstatus"),
    **dict.fromkeys(("unitmeasure", "unitofmeasure"), "unit"),
    "time": "timeperiod",
    "observationvalue": "obsvalue",
    "unitmultiplier": "unitmult",
}
_NAMES = ("dataflow", "structureid", "structurename", "measure", "indicator")
_UNPAIRED = ("dataflow", "structure", "action", "lastupdate", "serieskey", "obskey", "validfrom", "validto")
_NOT_VARIABLES = re.compile(
    "|".join([*_NAMES, *_UNPAIRED, "refarea|timeperiod|freq|obs|conf|unit|source|bestsource|note|decimals|.*bound"])
)
_EMPLOYMENT = re.compile(
    r"emp_[t2]emp|lfs[aq]_e(g|pg|isn)|lfst_r_lfe2e|lfsi_emp|(^|: ?)employ(ment|ed persons) (by|--)"
)
_PEOPLE = re.compile(r"|ths(_per)?|thousands?( persons)?|ps|per|nr|persons?|number")
_UNRELIABLE, _WITHHELD = re.compile(r"unreliable|low reliab"), re.compile(r"confidential|suppress|not for pub")
_BLANK = Cell("")

_Row = dict[str, Cell]


class _SurveyCount(NamedTuple):
    place: str
    labels: Labels
    people: str  # empty where withheld
    reliable: bool


def read(path: Path, sheets: Sequence[Sheet]) -> list[Figures]:
    if find_headers(sheets, lambda row: any(tidy(cell).endswith(("geo\\time", "geo\\time_period")) for cell in row)):
        raise OurworldError(f"{path}: is Eurostat's TSV, with a column for each year. Download it as SDMX-CSV.")
    return [entry for sheet, top in find_headers(sheets, _is_header) for entry in _read_sheet(path, sheet, top)]


def _is_header(row: list[str]) -> bool:
    keys = set(map(_key, row))
    return len(keys & {"obsvalue", "refarea", "timeperiod", "dataflow", "structureid"}) >= 3


def _key(heading: str) -> str:
    key = name_key(re.sub(r":.*|[._ ]label$", "", tidy(heading)))
    return _SAME_AS.get(key, key)


def _read_sheet(path: Path, sheet: Sheet, top: int) -> list[Figures]:
    columns = _columns(sheet.rows[top])
    needed = {"refarea": "REF_AREA or geo", "timeperiod": "TIME_PERIOD", "obsvalue": "OBS_VALUE"}
    if absent := [name for key, name in needed.items() if key not in columns]:
        raise OurworldError(
            f"{sheet.place(top)}: looks like SDMX-CSV, but has no column {absent[0]}. Download it again."
        )
    rows = _yearly_employment(path, dict(_rows(sheet, top, columns)))
    first = next(iter(rows.values()))
    headings = [key for key in columns if not _NOT_VARIABLES.match(key) and _is_variable(key, columns, rows)]
    headings.sort(key=lambda key: variable_of(key, first[key]) != "occupation")  # it leads each title
    variables = [variable_of(key, first[key]) for key in headings]
    is_eurostat = any(name_key(cell.partition(":")[0]) == "geo" for cell in sheet.rows[top])
    mark = _decimal_mark(path, [row["obsvalue"].code for row in rows.values()])
    surveys: defaultdict[tuple[str, str], dict[str, list[_SurveyCount]]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    seen: dict[tuple[Cell, ...], str] = {}
    for place, row in rows.items():
        with faults_at(place):
            people, reliable = _people(row, mark, in_thousands=not is_eurostat)
            series = tuple(row.get(key, _BLANK) for key in ("refarea", "timeperiod", "source", *headings))
            if seen.setdefault(series, people) != people:
                raise ValueError("gives a second figure for the same people and year. Remove one.")
            labels = tuple(category_of(name, row[key]) or "" for name, key in zip(variables, headings, strict=True))
        if all(labels):
            found = surveys[_area(row["refarea"]), year_in(row["timeperiod"].code)]
            survey = spellings.setdefault(name_key(name := row.get("source", _BLANK).label), name)
            found.setdefault(survey, []).append(_SurveyCount(place, labels, people, reliable))
    figures: list[Figures] = []
    for (area, year), found in surveys.items():
        # Two surveys' counts are never mixed. A labour force survey is the one made for this.
        survey = min(found, key=lambda name: not name.startswith("LFS"))
        name = "; ".join(filter(None, [_dataset(first), survey]))
        source = (_EUROSTAT if is_eurostat else _ILOSTAT).model_copy(
            update={"publication": name, "basis": FROM_THE_FILE}
        )
        table = Crosstab(path, variables, "", source, youngest=16, rounded_to=SURVEY_ROUNDING, strict=False)
        figures += _figures(table, area, year, found[survey])
    if not figures:
        raise OurworldError(
            f"{path}: gives no shares of sex or age, since totals or categories are missing or withheld. "
            "Download it with both sexes, or with age bands and their total."
        )
    return figures


def _columns(header: list[str]) -> dict[str, list[int]]:
    """Where each component is: its column of codes, then any column of labels."""
    keys, columns = [_key(cell) for cell in header], dict[str, list[int]]()
    awaits_label = ""
    for at, key in enumerate(keys):
        if awaits_label:
            columns[awaits_label].append(at)
            awaits_label = ""
        elif key:
            columns.setdefault(key, []).append(at)
            # With labels=name, each component is followed by its name, under a heading in any language.
            awaits_label = key if "structurename" in keys and not key.startswith(_UNPAIRED) else ""
    return columns


def _rows(sheet: Sheet, top: int, columns: dict[str, list[int]]) -> Iterator[tuple[str, _Row]]:
    sheet.check_whole()
    header = sheet.rows[top]
    for index in range(top + 1, len(sheet.rows)):
        cells = padded(sheet.rows[index], len(header))
        is_cut_short = len(header) / 2 < len(sheet.rows[index]) <= columns["obsvalue"][0]
        if is_cut_short or (not sheet.name and len(cells) > len(header)):
            raise OurworldError(f"{sheet.place(index)}: its cells do not match the header's. Download the file again.")
        row = {}
        for key, (at, *labels) in columns.items():
            cell = Cell(cells[at], cells[at]) if key in (*_NAMES, "source", "obsvalue") else split_cell(cells[at])
            row[key] = Cell(cell.code, cells[labels[0]]) if labels and cells[labels[0]] else cell
        is_deleted = row.get("action", _BLANK).code == "D"
        if cells != header and row["refarea"].code and row["timeperiod"].code and not is_deleted:
            yield sheet.place(index), row


def _yearly_employment(path: Path, rows: dict[str, _Row]) -> dict[str, _Row]:
    """The rows that count employed people over a year."""
    tests = {
        "has no figures under its header. Download it with a country and a year.": lambda row: True,
        "does not count employed people. Download a table such as ILOSTAT's EMP_TEMP_SEX_OC2_NB or Eurostat's "
        "lfsa_egai2d, and keep its first columns.": _is_employment,
        "has rates or percentages, not numbers of people. Download it in thousands of persons.": _is_people,
        "has no yearly figures. Download the annual ones.": _is_yearly,
    }
    for fault, fits in tests.items():
        if not (rows := {place: row for place, row in rows.items() if fits(row)}):
            raise OurworldError(f"{path}: {fault}")
    return rows


def _is_employment(row: _Row) -> bool:
    named = any(_EMPLOYMENT.search(tidy(text)) for key in _NAMES for text in row.get(key, ()))
    # Eurostat's headline table also has the labour force.
    return named and category_of("", row.get("indicem", Cell(TOTAL))) == TOTAL


def _is_people(row: _Row) -> bool:
    is_rate = any(re.search(r"_(rt|dt)\b|%", tidy(row[key].code)) for key in _NAMES if key in row)
    return not is_rate and _PEOPLE.fullmatch(tidy(row.get("unit", _BLANK).code)) is not None


def _is_yearly(row: _Row) -> bool:
    """Whether the row is for a year. With timeFormat=normalized that is given as a day, so the frequency tells."""
    if tidy(row.get("freq", _BLANK).code) in ("a", "annual") and year_in(row["timeperiod"].code):
        return re.search(r"(?i)\d-?[hmqsw]\d", row["timeperiod"].code) is None
    return re.fullmatch(r"[12][,.'’\s]?\d{3}([.,]0+|-A1)?", row["timeperiod"].code) is not None


def _is_variable(key: str, columns: dict[str, list[int]], rows: dict[str, _Row]) -> bool:
    """Whether the column says who is counted. An unknown one does if it is filled, on the country's side."""
    value = columns["obsvalue"]
    if variable_of(key, _BLANK) in ("sex", "age", "occupation"):
        return True
    return (columns[key] < value) == (columns["refarea"] < value) and all(row[key].code for row in rows.values())


def _decimal_mark(path: Path, texts: list[str]) -> str:
    """The decimal mark: a point, as served, unless a spreadsheet has saved the column with decimal commas."""
    commas = [text for text in texts if "," in text]
    if any(re.search(r",(\d{0,2}|\d{4,})$|\d{4},|^0,|[.\s].*,", text) for text in commas):
        return ","
    if commas and not any(re.search(r"\.|,.*,", text) for text in texts):
        raise OurworldError(f"{path}: the comma in '{commas[0]}' could mark decimals or thousands. Download it again.")
    return "."


def _people(row: _Row, mark: str, *, in_thousands: bool) -> tuple[str, bool]:
    """The number of people as text, empty if it is withheld, and whether it is reliable."""
    status, secrecy = (row.get(key, _BLANK) for key in ("obsstatus", "confstatus"))
    # Several flags may be run together, as in 'bdu', or listed, as in 'b;d;u'. Anything longer is a label.
    letters = flags if len(flags := name_key(status.code)) <= 5 and flags != "null" else ""
    words = tidy(f"{status.label} {secrecy.label}").replace("non-confidential", "")
    reliable = "u" not in letters and not _UNRELIABLE.search(words)
    is_withheld = set(letters) & set("cq") or tidy(secrecy.code) in ("c", "n", "d", "s") or _WITHHELD.search(words)
    if is_withheld or is_suppressed(text := row["obsvalue"].code):
        return "", reliable
    power, unit = tidy(row.get("unitmult", _BLANK).code)[:1], tidy(row.get("unit", _BLANK).code)
    by_unit = 3 if unit.startswith("th") or in_thousands else 0
    scale = 10 ** (int(power) if power.isdecimal() else {"t": 3, "m": 6, "u": 0}.get(power, by_unit))
    number = parse_decimal(re.sub(r"[\s'’,]" if mark == "." else r"[\s'’.]", "", text))
    return str(round(number * scale)), reliable


def _area(cell: Cell) -> str:
    return country_name(cell.code) or re.sub(r" \(until .*", "", single_spaced(cell.label))


def _dataset(row: _Row) -> str:
    text = " ".join(row[key].code for key in _NAMES if key in row)
    found = re.search(r"(?i)emp_[t2]emp_\w+|lfs\w+", text)
    return f"table {found[0].upper()}" if found else single_spaced(text)


def _figures(table: Crosstab, area: str, year: str, observations: list[_SurveyCount]) -> Iterator[Figures]:
    ages = [at for at, name in enumerate(table.variables) if name == "age"]
    everyone = _all_ages({each.labels[at] for each in observations for at in ages})
    counts: dict[Labels, _SurveyCount] = {}
    for each in observations:
        labels = tuple(TOTAL if label == everyone else label for label in each.labels)
        # ILOSTAT repeats a total, and a band, in each of its classifications.
        if labels not in counts or not counts[labels].people:
            counts[labels] = each
    for labels, each in counts.items():
        with faults_at(each.place):
            table.count(area, year, labels, each.people, reliable=each.reliable)
    occupations = tuple(f"{labels[0]}, " for labels in counts if table.variables[0] == "occupation")
    for entry in table.figures():
        if entry.feature in ("gender", "age"):
            is_named = f"{entry.title}, ".startswith(occupations)
            title = entry.title if is_named else f"All workers, {entry.title}".removesuffix(", ")
            is_narrowed = everyone and (entry.feature == "age" or "aged " not in title)
            note = "; ".join(filter(None, [f"people {everyone}" if is_narrowed else "", entry.note]))
            yield entry.model_copy(update={"title": title, "note": note})


def _all_ages(labels: set[str]) -> str:
    """The widest band that spans a working life, such as 15-74, which stands for the total where there is none."""
    bands = {label: band for label in sorted(labels) if (band := band_of(label.removeprefix("aged ")))}
    spanning = [label for label, band in bands.items() if band.start <= 20 and band.stop >= 65]
    return "" if TOTAL in labels else max(spanning, key=lambda label: len(bands[label]), default="")
