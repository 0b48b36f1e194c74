"""The prompt-set audit: what a list of prompts repeats, how varied it is, and what it leaves out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer


@dataclass(frozen=True)
class AuditOptions:
    """Study a set of prompts: its words, variety, near-duplicates and gaps."""

    file: Annotated[Path | None, typer.Argument(help="Text, CSV, TSV or JSON Lines. By default, prompts/.")] = None
    column: Annotated[str | None, typer.Option(help="The heading or key of the prompts.", metavar="NAME")] = None
    taxonomy: Annotated[Path | None, typer.Option(help="Your own classes, in YAML.", metavar="FILE")] = None
    least: Annotated[float | None, typer.Option(min=0, max=1, help="The similarity that a class needs.")] = None
    near: Annotated[float, typer.Option(min=0, max=1, help="The greatest distance of a near-duplicate.")] = 0.1
    name: Annotated[str | None, typer.Option(help="The page's name. By default, the file's.")] = None
    csv: Annotated[bool, typer.Option("--csv", help="Print a row for each prompt, in place of the summary.")] = False
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the audit, and write no page.")] = False
