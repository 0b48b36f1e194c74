"""Commands that make and show the site."""

import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from ourworld.cli.output import say
from ourworld.column.options import column_here

if TYPE_CHECKING:
    from ourworld.results import Results
    from ourworld.site import Built

app = typer.Typer()


@app.command()
def build() -> None:
    """Render the archive as pages, and build them into site/."""
    from ourworld.site.articles.status import faults_of_drafts

    results, built = _build_and_say()
    say(*(faults := faults_of_drafts(results)))
    raise typer.Exit(1 if results.faults or built.problems or faults else 0)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    browser: Annotated[bool, typer.Option(help="Open the latest draft, when run from a terminal.")] = True,
) -> None:
    """Build the site and preview it on this machine, with your drafts. Pages reload as you save."""
    from ourworld.site import paths
    from ourworld.site.live import LiveSite
    from ourworld.site.serve import open_server

    column = column_here()
    with TemporaryDirectory() as folder:
        live = LiveSite(Path(folder), column, _build_and_say, say)
        with open_server(column.root / "site", port, live) as server, suppress(KeyboardInterrupt):
            live.warm_up()
            address = f"http://127.0.0.1:{server.server_port}/"
            typer.echo(address)
            drafts = [address + paths.article(file.stem) for file in live.unseen_by_readers()]
            for draft in drafts:
                say(f"Not on the site: {draft}")
            say("Open that address. Pages reload as you save, and after 'ourworld build'. Ctrl-C stops.")
            threading.Thread(target=server.serve_forever, daemon=True).start()
            if drafts and browser and sys.stdout.isatty():
                typer.launch(drafts[0])
            try:
                live.keep_building()
            finally:
                server.shutdown()


def _build_and_say() -> tuple["Results", "Built"]:
    from ourworld.results import load_results
    from ourworld.studies import build_with_studies

    column = column_here()
    # Were the archive read before a wait for another build, this one could bring back what that one had withheld.
    with column.site_lock:
        results = load_results(column)
        built = build_with_studies(results)
    say(*results.faults, *built.warnings, *built.problems)
    say(f"{built.folder}/ is up to date: {built.size / 1e6:,.1f} MB; pages rewritten: {built.pages_written:,}.")
    return results, built
