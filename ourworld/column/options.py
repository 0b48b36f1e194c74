"""What several commands share. Each imports its work only when it runs, so that --help is quick."""

import getpass
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ourworld.column.folder import ColumnFolder
    from ourworld.support.report import Report


def column_here() -> "ColumnFolder":
    from ourworld.column.folder import open_column

    return open_column()


def _checked_with(parse: Callable[[str], str], text: str | None) -> str | None:
    try:
        return None if text is None else parse(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def checked_week(text: str | None) -> str | None:
    from ourworld.domain.weeks import parse_week

    return _checked_with(parse_week, text)


def checked_quarter(text: str | None) -> str | None:
    from ourworld.domain.weeks import parse_quarter

    return _checked_with(parse_quarter, text)


def _author(name: str) -> str:
    """Who is at the keyboard, unless a name is given."""
    if not name and shutil.which("git"):
        asked = subprocess.run(["git", "config", "user.name"], capture_output=True, encoding="utf-8", check=False)
        name = asked.stdout.strip()
    return name or getpass.getuser()


Week = Annotated[str | None, typer.Option(callback=checked_week, help="An ISO week, such as 2027-W01.", metavar="WEEK")]
OnlyTopic = Annotated[str | None, typer.Option(help="Only this topic.", metavar="NAME")]
OnlyModel = Annotated[str | None, typer.Option(help="Only this model.", metavar="NAME")]
Author = Annotated[
    str,
    typer.Option(callback=_author, show_default=False, help="Your name. By default, git's user.name.", metavar="NAME"),
]


@contextmanager
def reporting() -> Iterator["Report"]:
    """Exit with 1 if the work met any problem on its way."""
    from ourworld.support.report import Report, log, plural

    report = Report()
    yield report
    if report.problems:
        log.error(f"Finished with {plural(len(report.problems), 'problem')}, given above.")
        raise typer.Exit(1)
