"""Makes the files that statistics come in, and uses what was imported from them."""

import csv
import io
from pathlib import Path

import openpyxl

from ourworld.domain.reference import ReferenceRequest
from ourworld.references import resolve


def as_csv(*rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def workbook(*sheets, stray=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if stray:
        sheet[stray] = "x"
    book.save(file)
    return file.getvalue()


def in_a_topic(reference, feature):
    return resolve(ReferenceRequest(id=reference), feature, {}, Path("references"))
