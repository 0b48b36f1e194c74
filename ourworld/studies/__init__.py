"""Deeper pieces than the weekly test. Their pictures are ordinary samples, of topics that are never graded.

A study is a folder here and a line in STUDIES. The folder has:
- `__init__.py`, which imports little: a dataclass whose fields and docstring are the command's options and help.
- `study.py`, imported only when the command runs: `run(options, report)`, which gives any lines to print.
- `page.py`: `sources(site)`, which lists what each of its pages is made from, and `write(site, source)`, which writes
  one page and returns its `Entry`, or None.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from typer import Typer, echo

from ourworld.column.options import reporting
from ourworld.support.errors import OurworldError

if TYPE_CHECKING:
    from ourworld.results import Results
    from ourworld.site import Built
    from ourworld.site.contents import Entry
    from ourworld.site.context import Site

# Each study's command, with its folder and the class of its options.
STUDIES = {
    "audit": ("audit", "AuditOptions"),
    "read": ("close_reading", "ReadingOptions"),
    "portraits": ("portraits", "PortraitOptions"),
    "vignettes": ("vignettes", "VignetteOptions"),
}


def study_commands() -> Typer:
    """Each study's command, for the command line to mount."""
    app = Typer()
    for name, (folder, options) in STUDIES.items():
        app.command(name)(_command(folder, resolve_name(f"{__name__}.{folder}:{options}")))
    return app


def _command(folder: str, options: type) -> Callable[..., None]:
    @wraps(options, updated=())  # so that typer sees the class's signature and docstring
    def command(**given: object) -> None:
        with reporting() as report:
            for line in import_module(f"{__name__}.{folder}.study").run(options(**given), report) or ():
                echo(line)

    return command


def build_with_studies(results: "Results") -> "Built":
    """Builds the whole site. A fault in a study's file costs only its own page, and is among the build's problems."""
    from ourworld.site import build_site

    problems = []

    def write_pages(site: "Site") -> list["Entry"]:
        entries = []
        for page in (import_module(f"{__name__}.{folder}.page") for folder, _ in STUDIES.values()):
            for source in page.sources(site):
                try:
                    entries.append(page.write(site, source))
                except OurworldError as error:
                    problems.append(f"{error}\nIts page is left out of the site until that is mended.")
        return [entry for entry in entries if entry]

    built = build_site(results, [write_pages])
    return replace(built, problems=list(dict.fromkeys(problems)))
