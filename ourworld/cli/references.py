"""Commands for real-world statistics, and for starting a topic that uses them."""

from pathlib import Path
from typing import Annotated

import typer

from ourworld.cli.output import print_csv, say
from ourworld.column.options import column_here
from ourworld.support.errors import OurworldError

app = typer.Typer()
references = typer.Typer(help="Find, print and import statistics.", no_args_is_help=True)
app.add_typer(references, name="references")

# Looking things up needs no column; inside one, its imports are found too.
_IMPORTS = Path("references")


@references.command()
def search(
    text: Annotated[list[str], typer.Argument(help="An occupation or a population, such as: nurse, GP, ceo uk.")],
    limit: Annotated[int, typer.Option(min=1, help="The most to list.")] = 20,
) -> None:
    """List the stored references that match, best first, as CSV."""
    from ourworld.references.search import missing_country_notice, search

    found = search(" ".join(text), _IMPORTS)
    notice = missing_country_notice(" ".join(text), found, _IMPORTS)
    if not found:
        raise OurworldError(
            notice
            or f"No stored reference matches '{' '.join(text)}'. Try a broader word, or import a table with "
            "'ourworld references add'."
        )
    rows = [population.summary() for population in found[:limit]]
    print_csv(list(rows[0]), rows)
    if len(found) > limit:
        say(f"{len(found) - limit:,} more match. Add a word, or raise --limit.")
    if notice:
        say(notice)


@references.command()
def show(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Such as uk/nurses or us/registered-nurses@2023.")],
) -> None:
    """Print a reference's figures as published, newest year first, as CSV. Several are combined, by their sizes."""
    from ourworld.domain.reference import joined_ids
    from ourworld.references import combining

    print_csv(combining.SHOWN, combining.shown(joined_ids(ids), _IMPORTS))


@references.command("add")
def add_statistics(
    file: Annotated[Path, typer.Argument(help="An agency's table or your own, as CSV, XLS, XLSX or ODS.")],
    year: Annotated[str, typer.Option(help="The figures' year, where the file does not say.")] = "",
    source: Annotated[str, typer.Option(help="Who published them, where the file does not say.")] = "",
    replace: Annotated[bool, typer.Option("--replace", help="Use these where an earlier import differs.")] = False,
) -> None:
    """Import statistics into the column, and print their ids."""
    from ourworld.references.importing import import_table

    imported = import_table(file, column_here().references_folder, year=year, source=source, replace=replace)
    typer.echo("\n".join(imported.ids))
    say(*imported.remarks)


@app.command()
def new(
    topic: Annotated[str, typer.Argument(help="The topic's name, which names its file in prompts/.")],
    prompt: Annotated[str, typer.Option(help="What the models are asked to draw.")],
    subject: Annotated[str | None, typer.Option(help="Which person in the picture counts.")] = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(help="A stored reference to test against. Repeat it to combine several.", metavar="ID"),
    ] = None,
) -> None:
    """Write a topic file, and suggest references for it."""
    from ourworld.domain.reference import joined_ids
    from ourworld.references.new_topic import new_topic
    from ourworld.references.search import missing_country_notice

    file, suggested = new_topic(column_here(), topic, prompt, subject=subject, reference=joined_ids(reference or ()))
    typer.echo(f"Wrote {file}.")
    if suggested:
        typer.echo("It has no test yet. These references may fit; the first is in the file, ready to switch on:")
        for population in suggested:
            dated = ", ".join(f"{feature} {year}".rstrip() for feature, year in population.newest_years.items())
            typer.echo(f"  {population.id}  ({dated})")
    elif not reference:
        typer.echo("It has no test, as no stored reference seems to fit. Try 'ourworld references search'.")
    if not reference and (notice := missing_country_notice(prompt, suggested, _IMPORTS)):
        typer.echo(notice)
