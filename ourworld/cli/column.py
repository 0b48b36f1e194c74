"""Commands that look after a column."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ourworld.column.options import (
    Author,
    OnlyModel,
    OnlyTopic,
    Week,
    column_here,
    reporting,
)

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
    from ourworld.jobs.status import describe_status

    typer.echo("\n".join(describe_status(column_here())))


@app.command()
def check(
    hashes: Annotated[bool, typer.Option("--hashes", help="Also verify every image file against its record.")] = False,
) -> None:
    """Validate the column, and say how many images a week needs."""
    from ourworld.jobs.checking import check_column

    with reporting() as report:
        typer.echo("\n".join(check_column(column_here(), hashes, report)))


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
    from ourworld.domain.names import Selection
    from ourworld.jobs.rescoring import rescore_samples

    with reporting() as report:
        for line in rescore_samples(column_here(), Selection(week, model, topic), reason, report, only_coder):
            typer.echo(line)


@app.command()
def rename(
    level: Annotated[Literal["topic", "model"], typer.Argument(metavar="topic|model")],
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
) -> None:
    """Give a topic, a word study or a model another name, with its history."""
    from ourworld.jobs.renaming import rename_with_history

    with reporting() as report:
        rename_with_history(column_here(), level, old, new, report)


@app.command()
def retract(
    topic: Annotated[str, typer.Option(metavar="NAME")],
    model: Annotated[str, typer.Option(metavar="NAME")],
    reason: Annotated[str, typer.Option(help="Why, for the corrections page.")],
    variant: Annotated[str, typer.Option(metavar="NAME")] = "main",
    week: Week = None,
    author: Author = "",
) -> None:
    """Withdraw a sample without erasing it, and free its place."""
    from ourworld.domain.names import SampleKey
    from ourworld.jobs.rescoring import retract_sample

    column = column_here()
    with reporting() as report:
        key = SampleKey(week or column.this_week, model, topic, variant)
        retract_sample(column, key, reason, author, report)
