"""The tables as CSV files."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING

from ourworld.domain.names import SampleKey
from ourworld.results import Results, Sample
from ourworld.results.pictures import Picture
from ourworld.results.rows import Row
from ourworld.results.tables import TABLES
from ourworld.site import paths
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


@dataclass(frozen=True)
class _ReadOnce(Results):
    """Several tables need the same pictures."""

    _last: dict[SampleKey, list[Picture]] = field(default_factory=dict)

    def pictures(self, sample: Sample) -> list[Picture]:
        if sample.key not in self._last:
            self._last.clear()
            self._last[sample.key] = super().pictures(sample)
        return self._last[sample.key]


def quarter_file(quarter: str, table: str) -> str:
    return f"{paths.DATA}{quarter}/{table}.csv"


def write_downloads(site: "Site") -> None:
    site.part(paths.DATA + "whole", site.results.samples, _write_whole)
    for quarter, samples in site.quarters.items():
        site.part(paths.DATA + quarter, samples, _write_quarter, quarter)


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
    singly = {str(sample.key): [sample] for sample in site.results.samples}
    for table, text in _joined(site, BY_QUARTER, singly).items():
        site.outputs.write(quarter_file(quarter, table), text)


def _joined(site: "Site", tables: Sequence[str], groups: Mapping[str, Sequence[Sample]]) -> dict[str, str]:
    """Each table as CSV. Its rows are kept by group, so that a change reads only the samples of its own group."""
    pieces = [site.kept(f"{tables[0]}-{name}", samples, _rows_as_csv, tables) for name, samples in groups.items()]
    return {table: _as_csv(TABLES[table].columns, []) + "".join(each[table] for each in pieces) for table in tables}


def _rows_as_csv(site: "Site", tables: Sequence[str]) -> dict[str, str]:
    results = _ReadOnce(**{each.name: getattr(site.results, each.name) for each in fields(Results)})
    texts = {}
    for table in tables:
        rows = TABLES[table].rows(results)
        text = _as_csv(TABLES[table].columns, map(_public_sample, rows) if table == "samples" else rows)
        texts[table] = text.partition("\n")[2]
    return texts


def _public_sample(row: Row) -> Row:
    return row if row["kind"] == "tally" or not row["source"] else row | {"source": public_source(str(row["source"]))}


def _as_csv(columns: Sequence[str], rows: Iterable[Row]) -> str:
    text = io.StringIO()
    write_csv(text, [column for column in columns if column not in _PRIVATE], rows)
    return text.getvalue()
