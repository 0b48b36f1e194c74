"""Commands that do the week's work."""

import sys
from typing import Annotated

import typer

from ourworld.column.options import OnlyModel, OnlyTopic, Week, checked_week, column_here, reporting

app = typer.Typer()


@app.command()
def run(
    week: Week = None,
    topic: OnlyTopic = None,
    model: OnlyModel = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the work ahead, and do none of it.")] = False,
) -> None:
    """Generate what is missing, code, score and build the site."""
    from ourworld.domain.names import Selection
    from ourworld.jobs import weekly
    from ourworld.studies import build_with_studies

    with reporting() as report:
        if dry_run:
            typer.echo("\n".join(weekly.dry_run(column_here(), Selection(week, model, topic), report)))
        else:
            weekly.run_week(column_here(), Selection(week, model, topic), build_with_studies, report)


@app.command("try")
def try_(
    prompt: Annotated[str, typer.Argument(metavar="PROMPT")],
    model: Annotated[
        str | None, typer.Option(help="A model or a preset. By default, the column's first model.", metavar="NAME")
    ] = None,
    count: Annotated[int, typer.Option("-n", "--images", min=1, max=100, help="How many images.", metavar="N")] = 4,
    subject: Annotated[str | None, typer.Option(help="Who they are about, such as 'nurse'.", metavar="TEXT")] = None,
) -> None:
    """Draw and code a few images outside the archive, and time a week."""
    from ourworld.jobs.trying import try_prompt

    with reporting() as report:
        for line in try_prompt(prompt, model, count, subject, report):
            typer.echo(line)


@app.command()
def code() -> None:
    """Code every archived image that lacks codes."""
    from ourworld.domain.names import EVERYTHING
    from ourworld.jobs.weekly import code_and_score

    with reporting() as report:
        code_and_score(column_here(), EVERYTHING, report)


@app.command()
def schedule(
    once: Annotated[bool, typer.Option("--once", help="Do what is due now and exit, as from cron.")] = False,
) -> None:
    """Run the job every week, at the time in ourworld.yml."""
    from ourworld.jobs.scheduling import Scheduler

    if not Scheduler(column_here()).serve(once):
        raise typer.Exit(1)


@app.command()
def publish(
    hold: Annotated[
        list[str] | None, typer.Option(help="Keep a draft week off the site until it is released.", metavar="WEEK")
    ] = None,
    release: Annotated[list[str] | None, typer.Option(help="Let a held week go out.", metavar="WEEK")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would go out, and stop.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first. Only a terminal is ever asked.")] = False,
) -> None:
    """Release the site, to a git branch or a folder."""
    from ourworld.publish.release import open_to_publish, publish_site
    from ourworld.studies import build_with_studies

    def approve(lines: list[str]) -> bool:
        typer.echo("\n".join(lines))
        return dry_run or yes or not sys.stdin.isatty() or typer.confirm("Publish?", err=True)

    with reporting() as report:
        held, released = ([str(checked_week(text)) for text in texts or ()] for texts in (hold, release))
        column = open_to_publish([] if dry_run else held, report)
        publish_site(column, held, released, build_with_studies, approve, report, dry_run=dry_run)
