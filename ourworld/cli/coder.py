"""Using the coder by itself."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ourworld.cli.output import print_csv, say
from ourworld.column.options import column_here, reporting
from ourworld.support.errors import OurworldError

app = typer.Typer()

Subject = Annotated[str | None, typer.Option(help="Who the pictures are about, such as 'nurse'.", metavar="TEXT")]


@app.command()
def look(
    paths: Annotated[list[Path], typer.Argument(help="Pictures, or folders of them.", metavar="PATH...")],
    subject: Subject = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Everyone in the foreground is a subject.")] = False,
) -> None:
    """Code loose pictures, with no column, and print CSV."""
    from ourworld.coding.loose_pictures import COLUMNS, look_at, readable_images
    from ourworld.domain.codes import Question

    with reporting() as report:
        if images := readable_images(paths, report):
            print_csv(COLUMNS, look_at(images, Question(subject=subject, everyone=everyone)))


@app.command()
def validate(
    folder: Annotated[
        Path | None, typer.Argument(help="Pictures with a labels.csv. By default, the column's own corrections.")
    ] = None,
    subject: Subject = None,
    csv: Annotated[
        Literal["accuracy", "confusion", "calibration"] | None, typer.Option(help="Print this table alone, as CSV.")
    ] = None,
) -> None:
    """Measure the coder against people's labels: accuracy, confusion and calibration, by subgroup."""
    from ourworld.coding import validation
    from ourworld.coding.loose_pictures import coder_settings_here
    from ourworld.results import corrected_codes

    with reporting() as report:
        if folder:
            checks = validation.check_folder(folder, subject, coder_settings_here(), report)
        else:
            checks = [
                validation.Check(feature, code, label, {"model": key.model, **labels})
                for key, feature, code, label, labels in corrected_codes(column_here())
            ]
            if not checks:
                raise OurworldError("Nobody has checked a code yet. Use 'ourworld review', or name a labelled folder.")
            say("Review starts with the most doubtful codes, so these figures are lower than the coder's on all.")
        tables = validation.agreement_tables(checks)
        if csv:
            print_csv(validation.COLUMNS[csv], tables[csv])
        else:
            typer.echo(validation.as_text(tables))


@app.command()
def fit(
    folder: Annotated[Path, typer.Argument(help="Close crops of faces, with a labels.csv of gender, race and age.")],
    out: Annotated[Path, typer.Option(help="The .npz file to write. Name it under 'coder: heads'.", metavar="FILE")],
    backbone: Annotated[str | None, typer.Option(help="A SigLIP network: hub name or folder.", metavar="NAME")] = None,
    builds: Annotated[
        Path | None, typer.Option(help="A table of face and build, rising from thin to heavy.", metavar="FILE")
    ] = None,
) -> None:
    """Fit the coder's heads for a backbone."""
    from ourworld.coding.fitting import fit_heads
    from ourworld.coding.loose_pictures import coder_settings_here

    with reporting() as report:
        fit_heads(folder, backbone or coder_settings_here().backbone, builds, out, report)
