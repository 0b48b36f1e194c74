"""Census tables with one header row: ONS custom data sets, and Nomis's bulk files and API downloads."""

import re
from collections.abc import Sequence
from pathlib import Path

from ourworld.references.figures import FROM_THE_FILE, Figures, Source
from ourworld.references.readers.cells import rows_under, year_in
from ourworld.references.readers.crosstab import SURVEY_ROUNDING, Crosstab, feature_with
from ourworld.support.errors import OurworldError, faults_at
from ourworld.support.tables import MAX_TITLE_ROWS, Sheet, find_headers
from ourworld.support.values import name_key, tidy

ONS = "Office for National Statistics"
FROM_NOMIS = Source(publisher=ONS, publication="Nomis", url="https://www.nomisweb.co.uk/", basis=FROM_THE_FILE)
_RESIDENTS = "Usual residents"
# A heading for an occupation, an industry or a kind of job.
_OF_WORKERS = re.compile(r"(c\d*)?(soc|sic|occ|ind(?!ic)|etype|ftpt|jtype)")
_API_COLUMNS = {"obsvalue", "datename", "geographyname"}


def read(path: Path, sheets: Sequence[Sheet]) -> list[Figures]:
    for sheet, top in find_headers(sheets, _layout):
        layout, keys = _layout(sheet.rows[top]), [name_key(cell) for cell in sheet.rows[top]]
        if layout == "custom":
            return _custom_data_set(path, sheets, sheet, top, keys).figures()
        needed = ("GEOGRAPHY_NAME", "OBS_VALUE") if layout == "api" else ("geography",)
        if absent := [f"'{name}'" for name in needed if name_key(name) not in keys]:
            raise OurworldError(
                f"{sheet.place(top)}: looks like a Nomis download, but has no column {' or '.join(absent)}. "
                "Download it again with that column."
            )
        return (_api_download if layout == "api" else _bulk_file)(path, sheet, top, keys).figures()
    return []


def _layout(header: list[str]) -> str | None:
    keys = {name_key(cell) for cell in header}
    if "observation" in keys and any(f"{key}code" in keys for key in keys):
        return "custom"
    if sum(key.endswith("name") or key == "obsvalue" for key in keys) > 1 and keys & _API_COLUMNS:
        return "api"
    return "bulk" if keys & {"geography", "geographycode"} and any(":" in cell for cell in header) else None


def _custom_data_set(path: Path, sheets: Sequence[Sheet], sheet: Sheet, top: int, keys: list[str]) -> Crosstab:
    """A code and a label for the area and for each variable, then the count. Only Census 2021 has this form."""
    labelled = [at for at, key in enumerate(keys) if key and f"{key}code" in keys]
    area = next((at for at in labelled if "categor" not in keys[at]), labelled[0])
    variables = [at for at in labelled if at != area]
    links = [row[1] for other in sheets for row in other.rows[:MAX_TITLE_ROWS] if row[0].endswith(" URL") and row[1:]]
    url = links[0] if links else "https://www.ons.gov.uk/census"
    source = Source(publisher=ONS, publication="Census 2021", url=url, basis=FROM_THE_FILE)
    table = Crosstab(path, [sheet.rows[top][at] for at in variables], _RESIDENTS, source)
    value = keys.index("observation")
    for place, row in rows_under(sheet, top):
        with faults_at(place):
            table.count(row[area], "2021", tuple(row[at] for at in variables), row[value])
    return table


def _api_download(path: Path, sheet: Sheet, top: int, keys: list[str]) -> Crosstab:
    """A column NAME for each dimension, such as C_SEX_NAME, and the count in OBS_VALUE."""
    frame = ("datename", "geographyname", "measurename", "measuresname", "obsstatusname", "obsconfname")
    variables = [at for at, key in enumerate(keys) if key.endswith("name") and key not in frame]
    at_work = any(_OF_WORKERS.match(keys[at]) for at in variables)
    table = Crosstab(path, [], "People in employment" if at_work else _RESIDENTS, FROM_NOMIS)
    table.rounded_to = SURVEY_ROUNDING if at_work else 1
    for place, row in rows_under(sheet, top):
        cells = dict(zip(keys, row, strict=False))
        if all(tidy(cells.get(key, "value")) in ("value", "count") for key in ("measurename", "measuresname")):
            with faults_at(place):
                year = year_in(cells.get("datename") or cells.get("date", ""))
                labels = tuple(row[at] for at in variables)
                reliable = "unreliable" not in tidy(cells.get("obsstatusname", ""))
                table.count(cells["geographyname"], year, labels, cells["obsvalue"], reliable=reliable)
    if not table.areas:
        raise OurworldError(f"{sheet.place(top)}: has no counts under it. Download it from Nomis with numbers.")
    for position, at in enumerate(variables):
        labels_used = {labels[position] for counts in table.areas.values() for labels in counts}
        table.variables.append(feature_with(labels_used) or sheet.rows[top][at])
    return table


def _bulk_file(path: Path, sheet: Sheet, top: int, keys: list[str]) -> Crosstab:
    """A row for each area, under headings such as 'Sex: Female; Age: Aged 5 years; measures: Value'."""
    columns = {}
    for at, heading in enumerate(sheet.rows[top]):
        pairs = (part.partition(":") for part in re.split(r"; (?=[^;:]+:)", heading))
        parts = {tidy(variable): label.strip() for variable, _, label in pairs}
        if ":" in heading and tidy(parts.pop("measures", "value")) == "value":
            columns[at] = parts
    variables = list(dict.fromkeys(variable for parts in columns.values() for variable in parts))
    labels = {at: tuple(parts.get(variable, "Total") for variable in variables) for at, parts in columns.items()}
    totals = re.findall(r": All ([a-z][^;]*)", ";".join(sheet.rows[top]))
    everyone = next((total for total in totals if total.startswith(("usual", "households"))), _RESIDENTS)
    table = Crosstab(path, variables, everyone.capitalize(), FROM_NOMIS)
    for place, row in rows_under(sheet, top):
        area, year = row[keys.index("geography")], year_in(row[keys.index("date")]) if "date" in keys else ""
        with faults_at(place):
            for at, label in labels.items():
                table.count(area, year, label, row[at])
    return table
