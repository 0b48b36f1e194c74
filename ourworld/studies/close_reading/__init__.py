"""One picture, read against the others from its prompt, after Eryk Salvaggio's 'How to Read an AI Image'."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from ourworld.column.options import Week


@dataclass(frozen=True)
class ReadingOptions:
    """Read one picture closely, against the others from its prompt."""

    topic: Annotated[str, typer.Argument(help="The topic whose pictures to read.")]
    model: Annotated[str | None, typer.Option(help="The sample's model.", metavar="NAME")] = None
    week: Week = None
    variant: Annotated[str | None, typer.Option(help="The sample's variant.", metavar="NAME")] = None
    name: Annotated[str | None, typer.Option(help="The reading's name. By default, the topic's.")] = None
    prompt: Annotated[str | None, typer.Option(help="Start a new, ungraded topic with this prompt.")] = None
    picture: Annotated[int | None, typer.Option(min=1, help="The picture of interest.", metavar="N")] = None
    phrase: Annotated[list[str] | None, typer.Option(help="Something to look for, such as 'a stethoscope'.")] = None
    training: Annotated[Path | None, typer.Option(help="Training pictures to compare with.", metavar="FOLDER")] = None
    pair: Annotated[
        tuple[str, str] | None, typer.Option(help="Two prompts whose refusals to compare.", metavar="PROMPT PROMPT")
    ] = None
    always: Annotated[list[str] | None, typer.Option(help="Retest that this is strong.", metavar="SIGNAL")] = None
    rarely: Annotated[list[str] | None, typer.Option(help="Retest that this is weak.", metavar="SIGNAL")] = None
    retest: Week = None
