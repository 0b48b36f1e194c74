"""Portraits from fiction: a character drawn from the book's words, and from the bare name."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

from ourworld.column.options import OnlyModel


@dataclass(frozen=True)
class PortraitOptions:
    """Draw a character from a book's words, and from the bare name."""

    book: Annotated[Path, typer.Argument(help="A book in plain text, or a folder of them.")]
    character: Annotated[str, typer.Option(help="Their name, as the book has it.", metavar="NAME")]
    alias: Annotated[list[str] | None, typer.Option(help="Another name for them; I for a narrator.")] = None
    without: Annotated[list[str] | None, typer.Option(help="Leave out a word that is not about them.")] = None
    gender: Annotated[Literal["woman", "man"] | None, typer.Option(help="By default, from the book.")] = None
    model: OnlyModel = None
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the words and the prompt, and stop.")] = False
