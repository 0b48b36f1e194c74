"""The tables as CSV files."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ourworld.results import Results, Sample
from ourworld.results.rows import Row
from ourworld.results.tables import TABLES
from ourworld.site import paths
from ourworld.site.outputs import kept, program_version
from ourworld.site.text import public_source
from ourworld.support.csvout import write_csv

if TYPE_CHECKING:
    from ourworld.site.context import Site

_POOLED = ("grades", "gaps")  # a row pools a quarter
_BY_SAMPLE = ("tests", "shares", "lights", "samples")
WHOLE = (*_POOLED, *_BY_SAMPLE, "changes")
# Whole, these would outgrow what a host allows in one file.
BY_QUARTER = ("people", "breakdown", "codes", "images")
# A week is marked as published only after its site has gone out, and a file's name may tell of the columnist's disk.
_PRIVATE = ("published", "source_file")


def quarter_file(quarter: str, table: str) -> str:
    return f"{paths.DATA}{quarter}/{table}.csv"


def write_downloads(site: "Site") -> None:
    site.part(paths.DATA + "whole", site.results.samples, _write_whole)
    for quarter, samples in site.quarters.items():
        inputs = (program_version(), [sample.codes_fingerprint for sample in samples])
        site.outputs.part(paths.DATA + quarter, inputs, partial(_write_quarter, site, quarter))


def keep_rows(results: Results, sample: Sample) -> None:
    """Works out the sample's rows ahead of need, while its pictures are at hand."""
    _rows(results, BY_QUARTER, str(sample.key), [sample])


def write_table(site: "Site", file: str, columns: Sequence[str], rows: Iterable[Row]) -> str:
    """Returns `file`, for the link to it."""
    site.outputs.write(file, _as_csv(columns, rows))
    return file


def write_extract(site: "Site", folder: str, table: str, samples: Iterable[Sample]) -> str:
    """One of the usual tables, for just these samples."""
    rows = TABLES[table].rows(replace(site.results, samples=list(samples)))
    return write_table(site, f"{folder}{table}.csv", TABLES[table].columns, rows)


def _write_whole(site: "Site") -> None:
    for tables, groups in ((_POOLED, site.quarters), (_BY_SAMPLE, site.weeks)):
        for table, text in _joined(site, tables, groups).items():
            site.outputs.write(f"{paths.DATA}{table}.csv", text)
    write_extract(site, paths.DATA, "changes", site.results.samples)


def _write_quarter(site: "Site", quarter: str) -> None:
    singly = {str(sample.key): [sample] for sample in site.quarters[quarter]}
    for table, text in _joined(site, BY_QUARTER, singly).items():
        site.outputs.write(quarter_file(quarter, table), text)


def _joined(site: "Site", tables: Sequence[str], groups: Mapping[str, Sequence[Sample]]) -> dict[str, str]:
    """Each table as CSV. Its rows are kept by group, so that a change reads only the samples of its own group."""
    pieces = [_rows(site.results, tables, name, samples) for name, samples in groups.items()]
    return {table: _as_csv(TABLES[table].columns, []) + "".join(each[table] for each in pieces) for table in tables}


def _rows(results: Results, tables: Sequence[str], name: str, samples: Sequence[Sample]) -> dict[str, str]:
    """Each table's rows for these samples, as CSV with no heading. No table holds a title."""

    def rows_as_csv(table: str) -> str:
        rows = TABLES[table].rows(replace(results, samples=list(samples)))
        text = _as_csv(TABLES[table].columns, map(_public_sample, rows) if table == "samples" else rows)
        return text.partition("\n")[2]

    inputs, folder = [sample.codes_fingerprint for sample in samples], results.column.work_folder
    return kept(folder, f"{tables[0]}-{name}", inputs, lambda: {table: rows_as_csv(table) for table in tables})


def _public_sample(row: Row) -> Row:
    return row if row["kind"] == "tally" or not row["source"] else row | {"source": public_source(str(row["source"]))}


def _as_csv(columns: Sequence[str], rows: Iterable[Row]) -> str:
    text = io.StringIO()
    write_csv(text, [column for column in columns if column not in _PRIVATE], rows)
    return text.getvalue()
