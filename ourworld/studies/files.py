"""What a study worked out from a text, kept under notes/ so that any clone can build its page without the text."""

import json
from pathlib import Path

from pydantic import BaseModel

from ourworld.column.folder import ColumnFolder
from ourworld.support.errors import OurworldError
from ourworld.support.files import read_text, write_file
from ourworld.support.schema import Parsed, parse

MAX_BYTES = 5_000_000


def study_files(column: ColumnFolder, folder: str, pattern: str = "*.json") -> list[Path]:
    """The files in a study's folder under notes/, less hidden ones."""
    return sorted((column.root / "notes" / folder).glob(f"[!.]{pattern}"))


def study_path(column: ColumnFolder, folder: str, name: str) -> Path:
    return column.root / "notes" / folder / name


def save_study(file: Path, study: BaseModel) -> None:
    write_file(file, study.model_dump_json(indent=1) + "\n")


def load_study(file: Path, schema: type[Parsed]) -> Parsed:
    """Reads a study's JSON file. A fault in it is an error that names the file and the cause."""
    mend = "Restore it from git, or delete it and run its study again."
    try:
        return parse(schema, json.loads(read_text(file, MAX_BYTES)), file)
    except OurworldError as error:
        raise OurworldError(f"{error}\n{mend}") from None
    except (ValueError, RecursionError) as error:
        raise OurworldError(f"{file}: is damaged ({error}). {mend}") from None
