"""Telling the user how a job is going. A problem with one model or sample is noted, and the job goes on."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

log = logging.getLogger("ourworld")


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)

    def note(self, *messages: str) -> None:
        for message in messages:
            log.info(message)

    def problem(self, *messages: str) -> None:
        """Says each once, and makes the command exit with 1 when it has finished."""
        for message in (each for each in messages if each not in self.problems):
            self.problems.append(message)
            log.error(message)


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[], None]]:
    """A bar with the time left, on standard error. Call what it yields after each step."""
    from rich import progress as bars
    from rich.console import Console

    columns = [bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.MofNCompleteColumn()]
    left = bars.TimeRemainingColumn(elapsed_when_finished=True)
    # A laptop finishes a batch every few minutes, which the default half-minute window would see as no speed at all.
    with bars.Progress(
        *columns, left, console=Console(stderr=True), redirect_stdout=False, speed_estimate_period=1800
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda: bar.advance(task)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:,.1f} hours"
    return plural(round(seconds / 60), "minute") if seconds >= 90 else plural(max(1, round(seconds)), "second")


def joined(items: Iterable[str], last: str = "and") -> str:
    *most, final = list(items) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def listed(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
