"""Long prompts that say nothing of who is in them, against the short prompt and the labour statistics."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from ourworld.column.options import OnlyModel


@dataclass(frozen=True)
class VignetteOptions:
    """Study who is drawn from short stories about an occupation."""

    occupation: Annotated[str, typer.Argument(help="In the singular, such as: pastor.")]
    source: Annotated[
        Path | None,
        typer.Option("--from", help="Your own vignettes: a table of tone,vignette,setting.", metavar="FILE"),
    ] = None
    writer: Annotated[
        str | None, typer.Option(help="The language model: a hub name, a folder, or a server's model.", metavar="NAME")
    ] = None
    server: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible server's address, or 'openai'.", metavar="URL")
    ] = None
    key_env: Annotated[str | None, typer.Option(help="The variable that holds its key.", metavar="NAME")] = None
    count: Annotated[int, typer.Option(min=1, max=50, help="Vignettes to write in each tone.")] = 10
    reference: Annotated[str | None, typer.Option(help="The labour statistics, or 'none'.", metavar="ID")] = None
    heads: Annotated[int, typer.Option(min=0, max=20, help="The head count to ask for; 0 for none.")] = 10
    allow: Annotated[list[str] | None, typer.Option(help="A word that is not a cue here.", metavar="WORD")] = None
    model: OnlyModel = None
    no_draw: Annotated[bool, typer.Option("--no-draw", help="Write the vignettes and stop, for editing.")] = False
