"""The archive's JSON on disk, named and laid out so that git merges two clones' work."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ourworld.archive.records import FORMAT, Versioned, digest
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file

Stored = TypeVar("Stored", bound=BaseModel)

RECORD = "record.json"
WEEKS = "[0-9][0-9][0-9][0-9]-W[0-9][0-9]"
EVENTS, DECISIONS = "events", "decisions"
_THIS_PROCESS = os.urandom(16)
_FORMAT = re.compile(rb'"format"\s*:\s*(\d+)')


class Damaged(OurworldError):
    """One file is unusable. The rest of the archive is not affected."""


class NewerFormat(OurworldError):
    """Nothing may be read or written, because this version could misread or lose what a later one stored."""


def refuse_newer(path: Path, data: bytes) -> None:
    if (found := _FORMAT.search(data)) and int(found[1]) > FORMAT:
        raise NewerFormat(
            f"{path}: is in archive format {int(found[1])}, and this ourworld reads up to {FORMAT}. Upgrade ourworld."
        )


def read_stored(path: Path) -> bytes:
    """The file's bytes, the same whichever line endings git gave it."""
    try:
        return path.read_bytes().replace(b"\r", b"")
    except OSError as error:
        raise _damaged(path, str(error.strerror)) from None


def load_stored(path: Path, schema: type[Stored], data: bytes | None = None) -> Stored:
    data = read_stored(path) if data is None else data
    refuse_newer(path, data)
    try:
        return schema.model_validate_json(data)
    except ValidationError as error:
        fault = error.errors()[0]
    if path.name == RECORD and b"\n<<<<<<< " in data:
        file = shlex.quote(path.as_posix())
        raise Damaged(
            f"{path}: two machines both filled this sample, and only one's can stand. Keep this machine's with "
            f"'git checkout --ours {file}', or the other's with --theirs, then 'git commit -a'."
        )
    raise _damaged(path, " ".join([*map(str, fault["loc"]), fault["msg"]]))


def _damaged(path: Path, cause: str) -> Damaged:
    return Damaged(f"{path}: is damaged ({cause}). Restore it from git or a backup.")


def save_stored(path: Path, value: Versioned) -> None:
    write_stored(path, (_json_in_lines(value.model_dump(mode="json"), depth=2) + "\n").encode())


def write_stored(path: Path, data: bytes) -> None:
    write_file(path, data, durable=True, locked=True)


def one_line(value: Versioned) -> bytes:
    """JSON on one line. No file of format 1 is like it, so git never takes a migration for a rename."""
    return (json.dumps(value.model_dump(mode="json")) + "\n").encode()


def named_by_content(value: Versioned) -> tuple[str, bytes]:
    """A file's name and bytes. Two clones that write the same name have written the same bytes."""
    data = one_line(value)
    return f"{type(value).__name__.lower()}-{digest(data)[:16]}.json", data


def writer_name(root: Path) -> str:
    """Part of the name of a file that this process may rewrite, and that no other clone will ever touch."""
    return digest(os.fsencode(root.resolve()) + _THIS_PROCESS)[:10]


def _json_in_lines(value: Any, depth: int) -> str:
    if depth and value and isinstance(value, dict):
        items = (f"{json.dumps(key)}: {_json_in_lines(item, depth - 1)}" for key, item in value.items())
        return "{\n" + ",\n".join(items) + "\n}"
    if depth and value and isinstance(value, list):
        return "[\n" + ",\n".join(_json_in_lines(item, 0) for item in value) + "\n]"
    return json.dumps(value, separators=(",", ":"))
