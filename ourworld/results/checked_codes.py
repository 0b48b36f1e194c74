"""The coder's codes beside the ones that people gave, for measuring the coder on a column's own pictures."""

from collections.abc import Iterator
from typing import NamedTuple

from ourworld.archive.records import Decisions
from ourworld.column.folder import ColumnFolder
from ourworld.domain.codes import Code
from ourworld.domain.names import SampleKey
from ourworld.results.loading import load_results
from ourworld.results.pictures import Picture, PicturedPerson, assemble


class CheckedCode(NamedTuple):
    key: SampleKey
    feature: str
    code: Code  # the coder's
    label: str  # the person's
    labels: dict[str, str]  # all that a person said of the same figure, for subgroups


def corrected_codes(column: ColumnFolder) -> Iterator[CheckedCode]:
    results = load_results(column)
    for sample in results.samples:
        if not sample.scores.corrected:
            continue
        record = results.archive.record(sample.key)
        as_read = assemble(record, results.archive.codes(record), Decisions())
        for before, after in zip(as_read, results.pictures(sample), strict=True):
            pairs: list[tuple[Picture | PicturedPerson, Picture | PicturedPerson]] = [(before, after)]
            for read, checked in [*pairs, *zip(before.people, after.people, strict=False)]:
                labels = {name: checked.codes[name].value for name in sorted(checked.checked) if name in read.codes}
                yield from (CheckedCode(sample.key, name, read.codes[name], labels[name], labels) for name in labels)
