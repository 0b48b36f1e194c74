"""The columnist's own prose, in notes/: 2027-Q1.md, 2027-W01.md and 2027-W01/nurses.md. It is only ever read."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markupsafe import Markup

from ourworld.domain.names import SampleKey
from ourworld.domain.weeks import quarter_of
from ourworld.site.outputs import stamp_all
from ourworld.site.text import without_comments
from ourworld.support.files import read_text

if TYPE_CHECKING:
    from ourworld.results import Results

NOTE = "note:"
MAX_BYTES = 1_000_000
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f]")


def find_notes(root: Path) -> dict[str, Path]:
    """By name, in lower case: '2027-q1' or '2027-w01/nurses'."""
    folder = root / "notes"
    files = (file for file in sorted(folder.rglob("[!.]*")) if file.suffix.lower() == ".md" and file.is_file())
    return {file.relative_to(folder).with_suffix("").as_posix().casefold(): file for file in files}


def source_state(root: Path, notes: dict[str, Path], source: str) -> str:
    """Of a path within the column, or of 'note:NAME', which may have no file yet."""
    file = notes.get(source.removeprefix(NOTE)) if source.startswith(NOTE) else root / source
    return stamp_all(file) if file else ""


def names_about(key: SampleKey) -> list[str]:
    """The notes that may speak of a sample."""
    return [name.casefold() for name in (quarter_of(key.week), key.week, f"{key.week}/{key.topic}")]


def stale_notes(results: "Results") -> list[str]:
    """One message for each note that was last saved before a verdict that it stands beside took its value."""
    notes = find_notes(results.column.root)
    if not notes:
        return []
    events = defaultdict(list)
    for sample in results.samples:
        for name in notes.keys() & names_about(sample.key):
            events[name].append((sample.changed, f"a verdict or light of {sample.key} changed"))
    for retraction in results.retractions:
        for name in names_about(retraction.key):
            events[name].append((retraction.time, f"{retraction.key} was retracted"))
    messages = []
    for name, file in notes.items():
        if name in events and (latest := max(events[name]))[0] > datetime.fromtimestamp(file.stat().st_mtime, UTC):
            place = file.relative_to(results.column.root).as_posix()
            messages.append(f"{place}: was written before {latest[1]}. Read it again, and save it if it still holds.")
    return messages


def read_prose(file: Path) -> str:
    """The text of a note or an article, whatever its encoding and line ends."""
    lines = read_text(file, MAX_BYTES).removeprefix("\ufeff").splitlines()
    return "\n".join(_CONTROLS.sub("", line) for line in lines) + "\n"


def read_note(file: Path) -> str:
    """Without any front matter or comments."""
    from mkdocs.utils.meta import get_data

    text = without_comments(read_prose(file), file)
    return get_data(text)[0] if text.startswith("---") else text


def prose_html(
    text: str,
    file: Path,
    folder: Path,
    publish_picture: Callable[[Path], str],
    relink: Callable[[str], str],
    warnings: list[str],
) -> Markup:
    """The Markdown of a file in `folder`. It is rendered apart, so that a stray tag cannot swallow its page."""
    import markdown
    from lxml import html

    extensions = ["tables", "fenced_code", "footnotes", "sane_lists", "smarty", "toc"]
    note = html.fragment_fromstring(markdown.markdown(text, extensions=extensions), create_parent="div")
    for heading in note.iter("h1"):
        heading.tag = "h2"
    for comment in note.xpath("//comment()"):
        comment.drop_tree()
    for link in note.xpath("//a[@href]"):
        link.set("href", relink(link.get("href")))
    for picture in list(note.iter("img")):
        address = picture.get("src", "")
        local = (file.parent / unquote(address)).resolve()
        if local.is_relative_to(folder.resolve()) and os.path.isfile(local):  # noqa: PTH113 - an over-long name must not raise
            picture.attrib.update({"src": publish_picture(local), "loading": "lazy"})
        else:
            picture.drop_tree()
            warnings.append(
                f"{file}: its picture '{address[:80]}' is not a file in {folder.name}/, so it is left out. "
                "Save the picture beside it and give its name: pages fetch nothing from other sites."
            )
    return Markup(html.tostring(note, encoding="unicode"))
