"""Reading what people saved, and writing so that a crash leaves the old file or the new one."""

import os
import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

from ourworld.support.errors import OurworldError

# Of the files that ourworld serves. Python asks the Windows registry, which can call a script plain text.
MEDIA_TYPES = {
    ".css": "text/css",
    ".csv": "text/csv",
    ".html": "text/html",
    ".jpg": "image/jpeg",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
    ".xml": "application/xml",
}
# Any bytes decode as Windows-1252. Another alphabet then shows as a run of accents, and a Mac's as capitals in a word.
_GARBLED = re.compile(r"([^\x00-\x7f\xa0][À-ÿ]){2}|[a-z][À-ÖØ-ÞŠŽŸŒˆ˜ƒ]|[a-z][¹³¾¿‡‰][a-z]|[A-Z][ŠŽŸŒ][a-z]")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        size = path.stat().st_size
        if size > limit:
            raise OurworldError(f"{path}: at {size:,} bytes it is over the limit of {limit:,}. Is it the right file?")
        return path.read_bytes()
    except OSError as error:
        raise OurworldError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def read_text(path: Path, limit: int) -> str:
    return decode_text(read_bytes(path, limit), path)


def decode_text(data: bytes, path: Path) -> str:
    """The text in the file's bytes. Raises an error for an encoding that would come out garbled."""
    import charset_normalizer

    encodings = ["utf_8", "utf_16", "cp1252"]
    text = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=1).best()
    if text is None or "\0" in str(text)[:100] or (text.encoding == "cp1252" and _GARBLED.search(str(text))):
        raise OurworldError(f"{path}: is not text in UTF-8, UTF-16 or Western Windows encoding. Save it as UTF-8.")
    return str(text)


def packaged_toml(module_file: str, name: str) -> dict[str, Any]:
    """The content of a TOML file that ships beside a module."""
    return tomllib.loads(Path(module_file).with_name(name).read_text(encoding="utf-8"))


def write_file(path: Path, content: bytes | str, *, durable: bool = False, locked: bool = False) -> bool:
    """Replace the file in one step, unless it already holds this content. True when it changed.

    A `locked` file has one writer at a time, so the next can take over whatever a killed one left half written.
    """
    data = content.encode() if isinstance(content, str) else content
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{0 if locked else os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        # A failed write names no file, and a failed open names the hidden one.
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
    return True


def link_or_copy(source: Path | str, target: Path | str) -> None:
    """For a file that is only ever replaced whole, so that two names can share it."""
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    try:
        Path(target).hardlink_to(Path(source).resolve() if Path(source).is_symlink() else source)
    except OSError:
        shutil.copy2(source, target)


def cache_folder(purpose: str) -> Path:
    """A place for derived data that outlives a column and is safe to delete."""
    import platformdirs

    return Path(os.environ.get("OURWORLD_CACHE") or platformdirs.user_cache_dir("ourworld")) / purpose
