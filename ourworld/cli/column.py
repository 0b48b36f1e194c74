"""Commands that look after a column."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ourworld.column.options import Author, OnlyModel, OnlyTopic, Week, reporting

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="By default, the current folder.")] = Path(),
    empty: Annotated[bool, typer.Option("--empty", help="With no topics and no models.")] = False,
) -> None:
    """Make a new column."""
    from ourworld.jobs.starter import init_column

    with reporting() as report:
        init_column(folder, empty, report)


@app.command()
def status() -> None:
    """Say what is done and pending, and the next command to run."""
    from ourworld.column.folder import open_column
    from ourworld.jobs.status import describe_status

    typer.echo("\n".join(describe_status(open_column())))


@app.command()
def check(
    hashes: Annotated[bool, typer.Option("--hashes", help="Also verify every image file against its record.")] = False,
) -> None:
    """Validate the column, and say how many images a week needs."""
    from ourworld.column.folder import open_column
    from ourworld.jobs.checking import check_column

    with reporting() as report:
        typer.echo("\n".join(check_column(open_column(), hashes, report)))


@app.command()
def rescore(
    week: Week = None,
    topic: OnlyTopic = None,
    model: OnlyModel = None,
    reason: Annotated[str | None, typer.Option(help="Why, for the corrections page.")] = None,
    only_coder: Annotated[
        bool, typer.Option("--only-coder", help="Keep each sample's references and settings.")
    ] = False,
) -> None:
    """Regrade past weeks with today's references, settings and coder."""
    from ourworld.column.folder import open_column
    from ourworld.domain.names import Selection
    from ourworld.jobs import rescoring

    with reporting() as report:
        for line in rescoring.rescore(open_column(), Selection(week, model, topic), reason, report, only_coder):
            typer.echo(line)


@app.command()
def rename(
    level: Annotated[Literal["topic", "model"], typer.Argument(metavar="topic|model")],
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
) -> None:
    """Give a topic, a word study or a model another name, with its history."""
    from ourworld.column.folder import open_column
    from ourworld.jobs.renaming import rename_with_history

    with reporting() as report:
        rename_with_history(open_column(), level, old, new, report)


@app.command()
def retract(
    topic: Annotated[str, typer.Option(metavar="NAME")],
    model: Annotated[str, typer.Option(metavar="NAME")],
    reason: Annotated[str, typer.Option(help="Why, for the corrections page.")],
    variant: Annotated[str, typer.Option(metavar="NAME")] = "main",
    week: Week = None,
    author: Author = None,
) -> None:
    """Withdraw a sample without erasing it, and free its place."""
    from ourworld.column.folder import open_column
    from ourworld.domain.names import SampleKey
    from ourworld.jobs import rescoring
    from ourworld.support.author import default_author

    column = open_column()
    with reporting() as report:
        key = SampleKey(week or column.this_week, model, topic, variant)
        rescoring.retract(column, key, reason, author or default_author(), report)
