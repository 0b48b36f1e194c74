"""CSV as every table is written: plain booleans, empty for missing, and no text that a spreadsheet would run."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TextIO

STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_as_cell(row.get(column)) for column in columns] for row in rows)


def _as_cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, str):
        # Before Python 3.13 the csv module leaves a lone carriage return unquoted, which would start a new row.
        text = value.replace("\r\n", "\n").replace("\r", "\n")
        return f"'{text}" if text.lstrip(" ").startswith(STARTS_A_FORMULA) else text
    return str(value)
