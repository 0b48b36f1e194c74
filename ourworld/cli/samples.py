"""Commands that put things into the archive."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ourworld.column.options import Author, Week, column_here, reporting

app = typer.Typer()


@app.command()
def add(
    folder: Annotated[
        Path, typer.Argument(help="PNG, JPEG and WebP files from one prompt, or a tree of such folders.")
    ],
    topic: Annotated[str | None, typer.Option(help="A topic in prompts/.", metavar="NAME")] = None,
    model: Annotated[
        str | None, typer.Option(help="What made them. It need not be in ourworld.yml.", metavar="NAME")
    ] = None,
    variant: Annotated[
        str | None, typer.Option(help="One of the topic's variants, if not main.", metavar="NAME")
    ] = None,
    week: Week = None,
    layout: Annotated[
        str | None,
        typer.Option(
            help="What a tree's folders are named for, such as model/topic/variant, or a word study's subject/word.",
            metavar="LEVELS",
        ),
    ] = None,
    main: Annotated[str | None, typer.Option(help="The variant's folder that is main.", metavar="NAME")] = None,
    region: Annotated[
        str | None, typer.Option(help="Test a tree's new topics against this region, such as us.", metavar="NAME")
    ] = None,
    take_all: Annotated[bool, typer.Option("--all", help="Take every picture, not only a sample's first.")] = False,
    order: Annotated[Literal["name", "time"], typer.Option(help="Which files count as first.")] = "name",
    split: Annotated[bool, typer.Option("--split", help="Each file is a 2x2 sheet of four pictures.")] = False,
    prompt: Annotated[
        str | None,
        typer.Option(help="The prompt used, if not the topic's own. In a tree, {topic} is the folder's name."),
    ] = None,
    model_version: Annotated[str | None, typer.Option(help="The model's version, such as 7.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print what would happen, and change nothing.")] = False,
) -> None:
    """Archive images made elsewhere: a folder as a sample, or with --layout a tree of them."""
    from ourworld.domain.names import MAIN, SampleKey
    from ourworld.jobs.adding import add_folder, add_tree
    from ourworld.jobs.choosing import Delivery
    from ourworld.jobs.trees import parse_layout

    column = column_here()
    week = week or column.this_week
    delivery = Delivery(folder, order, split, prompt, model_version, take_all)
    if layout is not None:
        levels = parse_layout(layout, week, {"model": model, "topic": topic, "variant": variant}, main)
        lines = add_tree(column, levels, delivery, region, dry_run)
    elif topic is None or model is None:
        raise typer.BadParameter("give --topic and --model for one folder, or --layout for a tree of folders.")
    elif main is not None or region is not None:
        raise typer.BadParameter("--main and --region are for a tree of folders, so they need --layout.")
    else:
        key = SampleKey(week, model, topic, MAIN if variant is None else variant)
        lines = add_folder(column, key, delivery, dry_run)
    typer.echo("\n".join(lines), err=not dry_run)


@app.command()
def tally(file: Annotated[Path, typer.Argument(help="week,model,topic,variant,feature,category,count,source")]) -> None:
    """Archive published counts that have no images."""
    from ourworld.jobs.tallying import add_tallies

    with reporting() as report:
        add_tallies(column_here(), file, report)


@app.command()
def correct(
    file: Annotated[Path, typer.Argument(help="week,model,topic,variant,image,person,feature,value")],
    author: Author = "",
) -> None:
    """Record corrections to the coder's codes."""
    from ourworld.jobs.correcting import correct_from_file

    with reporting() as report:
        correct_from_file(column_here(), file, author, report)
