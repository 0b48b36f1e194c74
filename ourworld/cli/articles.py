"""Commands for the columnist's own pieces."""

from pathlib import Path
from typing import Annotated

import typer

from ourworld.cli.output import say
from ourworld.column.options import Week, checked_quarter, column_here, reporting
from ourworld.support.errors import raise_all

app = typer.Typer()


@app.command()
def draft(
    topic: Annotated[str | None, typer.Option(help="Write about this topic's latest week.", metavar="NAME")] = None,
    week: Week = None,
    quarter: Annotated[
        str | None, typer.Option(callback=checked_quarter, help="Write the review of a quarter, such as 2027-Q1.")
    ] = None,
) -> None:
    """Write a first draft in articles/, and print its path. No file is overwritten."""
    from ourworld.jobs.drafting import draft_quarter, draft_topic
    from ourworld.results import load_results

    if (topic is None) == (quarter is None) or (week and topic is None):
        raise typer.BadParameter("Give either --topic, perhaps with --week, or --quarter.")
    results = load_results(column_here())
    raise_all(results.faults, "No draft was written, since it might leave out results.")
    typer.echo(draft_quarter(results, quarter) if quarter else draft_topic(results, topic or "", week))
    say("Its TODO lines mark the places for your own words. 'ourworld serve' shows it, and reloads as you save.")


@app.command()
def newsletter(
    article: Annotated[str, typer.Argument(help="Its name, or its file in articles/.")],
    out: Annotated[Path, typer.Option(help="Where to write it.", metavar="FOLDER")],
    images_url: Annotated[
        str | None, typer.Option(help="The address at which you will put the PNG files.", metavar="URL")
    ] = None,
) -> None:
    """Write an article as e-mail HTML and as Markdown, with its figures as PNG files."""
    from ourworld.results import load_results
    from ourworld.site.articles.newsletter import write_newsletter
    from ourworld.studies import build_with_studies

    results = load_results(column_here())
    raise_all(results.faults, "Nothing was written, since the figures might be incomplete.")
    with reporting() as report:
        for file in write_newsletter(results, article, out, images_url, build_with_studies, report):
            typer.echo(file)
