"""The commands that print tables: export and compare."""

from typing import Annotated

import typer

from ourworld.cli.output import print_csv, say
from ourworld.column.options import OnlyModel, OnlyTopic, Week, reporting

app = typer.Typer()

_TABLES = (
    "people, shares, tests, grades, gaps, words, crossings, queue, lights, breakdown, codes, samples, images or changes"
)


@app.command()
def export(
    table: Annotated[str, typer.Argument(help=_TABLES)],
    week: Week = None,
    topic: OnlyTopic = None,
    model: OnlyModel = None,
) -> None:
    """Print a table as CSV."""
    from ourworld.column.folder import open_column
    from ourworld.domain.names import Selection
    from ourworld.results import load_results
    from ourworld.results.tables import columns_of, selected_rows

    columns = columns_of(table)
    results = load_results(open_column())
    with reporting() as report:
        print_csv(columns, selected_rows(table, results, Selection(week, model, topic)))
        for fault in results.faults:
            report.problem(fault)


def _quarter(text: str | None) -> str | None:
    from ourworld.domain.weeks import parse_quarter

    try:
        return None if text is None else parse_quarter(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


@app.command()
def compare(
    first: Annotated[str, typer.Argument(help="A model, or MODEL@REVISION.", metavar="MODEL")],
    second: Annotated[str, typer.Argument(help="Another; or the same, for its last two revisions.", metavar="MODEL")],
    quarter: Annotated[
        str | None,
        typer.Option(callback=_quarter, help="Such as 2027-Q1. By default, the latest that both have.", metavar="Q"),
    ] = None,
) -> None:
    """Say which of two models is closer to reality, and print their gaps as CSV."""
    from ourworld.column.folder import open_column
    from ourworld.results import comparison, load_results
    from ourworld.site.pages.comparisons import comparison_page
    from ourworld.site.sentences.gap_sentences import closer, period

    results = load_results(open_column())
    with reporting() as report:
        for fault in results.faults:
            report.problem(fault)
        found = comparison.compare_models(*comparison.contenders(results.samples, first, second, quarter))
        print_csv(comparison.COLUMNS, comparison.comparison_rows(found))
        say(f"{' against '.join(dict.fromkeys(map(period, found.contenders)))}: {closer(found)}")
        if found.unlike:
            topics = ", ".join(gap.latest.key.topic for gap in found.unlike)
            say(f"Left out, because the prompt or the test was not the same for both: {topics}.")
        if page := comparison_page(results.samples, *found.contenders):
            say(f"After 'ourworld build', its page is site/{page}index.html")
        else:
            say("It has no page. The site has one for models that share a tested topic, and for successive revisions.")
