"""The review command."""

import sys
import time
from contextlib import suppress
from typing import Annotated

import typer

from ourworld.cli.output import say
from ourworld.column.options import Author, OnlyModel, OnlyTopic, Week, column_here

app = typer.Typer()


@app.command()
def review(
    week: Week = None,
    topic: OnlyTopic = None,
    model: OnlyModel = None,
    author: Author = "",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes the last one used, or any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Check and correct the coder's codes, on a local page."""
    from ourworld.domain.names import Selection
    from ourworld.review.samples import ReviewSamples
    from ourworld.review.server import serving

    samples = ReviewSamples(column_here(), Selection(week, model, topic))
    say(*samples.faults)
    with serving(samples, author, port) as address, suppress(KeyboardInterrupt):
        typer.echo(address)
        say(f"Review at that address. Each correction is saved at once, under the name {author}. Ctrl-C stops.")
        if browser and sys.stdout.isatty():
            typer.launch(address)
        while True:
            time.sleep(3600)
    say("Stopped. 'ourworld build' puts your corrections on the site.")
