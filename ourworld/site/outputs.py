"""The generated files under docs/, made in parts. A part is made again only when what it read or wrote changes."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from ourworld.site import paths
from ourworld.support.files import write_file

if TYPE_CHECKING:
    from jinja2 import BytecodeCache

Facts = TypeVar("Facts")
Stamp = list[int]

# A file of this name and content marks a generated folder that stands among people's own, and keeps it out of git.
MARK, MARK_TEXT = ".gitignore", "# ourworld build writes this folder, and may delete it.\n*\n"


def key_of(inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode(errors="replace")).hexdigest()[:20]


def stamp(file: Path | str) -> Stamp | None:
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]


def files_under(folder: Path, *, follow_links: bool = False) -> Iterator[str]:
    """As paths from the folder, with forward slashes. A link to a folder that is not followed counts as a file."""
    start = len(str(folder)) + 1
    for parent, folders, names in os.walk(folder, followlinks=follow_links):
        if not follow_links:
            names += [name for name in folders if os.path.islink(f"{parent}/{name}")]  # noqa: PTH114
        prefix = parent[start:].replace(os.sep, "/")
        yield from (f"{prefix}/{name}" if prefix else name for name in names)


def stamp_all(path: Path) -> str:
    """Stands for a file, or for everything in a folder."""
    return key_of([stamp(path) if path.is_file() else None, *sorted((f, stamp(path / f)) for f in files_under(path))])


def is_generated(folder: Path) -> bool:
    return (folder / MARK).is_file() and (folder / MARK).read_bytes() == MARK_TEXT.encode()


@cache
def program_version() -> str:
    """Changes with any file of ourworld, since an upgrade may change any page."""
    package = Path(__file__).parents[1]
    return key_of(sorted((file, stamp(package / file)) for file in files_under(package) if "__pycache__" not in file))


def recall(file: Path) -> dict[str, Any]:
    """What an earlier build noted. Losing it costs only time."""
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def kept(folder: Path, name: str, inputs: object, work: Callable[[], Facts]) -> Facts:
    """Calls `work`, unless an earlier build did with the same inputs. It writes nothing, and returns plain JSON.

    Unlike a part's, its result has a file of its own, which is read only when it is asked for.
    """
    file, key = folder / "kept" / f"{paths.slug(name)}.json", key_of((name, program_version(), inputs))
    known = recall(file)
    if known.get("key") != key:
        write_file(file, written := json.dumps({"key": key, "facts": work()}))
        known = json.loads(written)
    facts: Facts = known["facts"]
    return facts


def template_cache(name: str) -> "BytecodeCache | None":
    """Keeps compiled templates in the temporary folder. None where that cannot be used, which costs only time."""
    from jinja2 import FileSystemBytecodeCache

    try:
        return FileSystemBytecodeCache(pattern=f"{name}-%s.cache")
    except (OSError, RuntimeError):
        return None


class Part(TypedDict):
    """What making one part came to."""

    key: str  # of its inputs; empty if it met a fault, so that it is made again in case that has been mended
    files: dict[str, Stamp | None]
    read: dict[str, str]  # the state of each source
    links: dict[str, str]
    inner: dict[str, str]  # the key of each part that was made inside it
    facts: Any


class Outputs:
    """The parts of one build, and those that earlier builds left."""

    def __init__(self, docs: Path, memory: Path | None, state_of: Callable[[str], str]) -> None:
        """`state_of` gives a text that changes whenever the named source does."""
        self.docs = docs
        self.pages_written = 0
        self.warnings: list[str] = []
        self.files: dict[str, Stamp | None] = {}
        # Each place on the site that the columnist's prose links to, and from which file.
        self.links: dict[str, str] = {}
        self._memory = memory
        self._known: dict[str, Part] = recall(memory) if memory else {}
        self._wanted: set[str] = set()
        self._checked: set[str] = set()  # parts whose files and sources were found as they had been left
        self._making = [_new_part()]
        self._state_of = cache(state_of)

    def part(self, name: str, inputs: object, make: Callable[[], Facts]) -> Facts:
        """Call `make`, unless what it last wrote still stands. What it returns is remembered, so must be plain JSON."""
        key = key_of(inputs)
        if not self._is_intact(name, key):
            self._making.append(part := _new_part())
            warned = len(self.warnings)
            try:
                part["facts"] = json.loads(json.dumps(make()))
            finally:
                self._making.pop()
            part["key"] = key if len(self.warnings) == warned else ""
            self._known[name] = part
        self._making[-1]["inner"][name] = self._known[name]["key"]
        for each, part in self.parts_of(name).items():
            self._wanted.add(each)
            self.files.update(part["files"])
            self.links.update(part["links"])
        remembered: Facts = self._known[name]["facts"]
        return remembered

    def stands(self, name: str, inputs: object) -> bool:
        """Whether the part was made from these inputs, and nothing that it read or wrote has changed since."""
        return self._is_intact(name, key_of(inputs))

    def _is_intact(self, name: str, key: str) -> bool:
        part = self._known.get(name)
        if part is None or part["key"] != key:
            return False
        if name not in self._checked and (
            all(self._state_of(source) == state for source, state in part["read"].items())
            and all(stamp(f"{self.docs}/{file}") == written for file, written in part["files"].items())
        ):
            self._checked.add(name)
        return name in self._checked and all(self._is_intact(*inner) for inner in part["inner"].items())

    def parts_of(self, name: str) -> dict[str, Part]:
        """The part as it was last made, with those inside it."""
        parts = {name: self._known[name]} if name in self._known else {}
        for inner in parts[name]["inner"] if parts else ():
            parts |= self.parts_of(inner)
        return parts

    def adopt(self, parts: dict[str, Part]) -> None:
        """Takes over parts that another process knew or made."""
        self._known |= parts
        self._checked -= parts.keys()

    def reads(self, source: str) -> None:
        """Notes that the part being made depends on a source."""
        self._making[-1]["read"][source] = self._state_of(source)

    def links_to(self, target: str, source: Path) -> None:
        """Notes a link in the columnist's prose, to be checked once the whole site is there."""
        self._making[-1]["links"][target] = str(source)

    def write(self, file: str, content: bytes | str) -> None:
        if write_file(self.docs / file, content) and file.endswith(".md"):
            self.pages_written += 1
        self._making[-1]["files"][file] = stamp(self.docs / file)

    def sweep(self) -> None:
        """Remove whatever no part of this build wrote."""
        self._known = {name: part for name, part in self._known.items() if name in self._wanted}
        folder = self.docs / paths.RESULTS
        for file in list(files_under(folder)):
            if paths.RESULTS + file not in self.files:
                remove(folder / file)

    def remember(self) -> None:
        if self._memory:
            write_file(self._memory, json.dumps(self._known))


def _new_part() -> Part:
    return Part(key="", files={}, read={}, links={}, inner={}, facts=None)


def remove(file: Path) -> None:
    """Deletes the file, and the folders that this leaves empty."""
    file.unlink()
    with suppress(OSError):
        os.removedirs(file.parent)
