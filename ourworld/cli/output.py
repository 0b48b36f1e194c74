"""Standard output is for results; everything else goes to standard error."""

import logging
import sys
from collections.abc import Iterable, Mapping, Sequence

import typer

from ourworld.support.csvout import write_csv
from ourworld.support.report import log


def say(*messages: str) -> None:
    for message in messages:
        typer.echo(message, err=True)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar swaps the stream while it shows.
        print(record.getMessage(), file=sys.stderr)


_MESSAGES = _Messages()


def show_messages() -> None:
    log.addHandler(_MESSAGES)
    log.setLevel(logging.INFO)
    log.propagate = False


def print_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    write_csv(sys.stdout, columns, rows)
