"""Reading the files in articles/. They are only ever read."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date as Date  # the front matter has a key named date
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from ourworld.domain.weeks import parse_week
from ourworld.site import paths
from ourworld.site.articles.syntax import Call, Piece, ToDo, pieces_of
from ourworld.site.notes import read_prose
from ourworld.site.outputs import key_of
from ourworld.site.text import without_comments
from ourworld.support.errors import OurworldError
from ourworld.support.schema import Schema
from ourworld.support.yamlfile import parse_yaml

FOLDER = "articles"
_FRONT_MATTER = re.compile(r"(\s*(?:-{3,}|[—–]-?)[ \t]*\n)(.*?)^(?:-{3,}|\.{3}|[—–]-?)[ \t]*\n", re.DOTALL | re.M)
_SAYS_DRAFT = re.compile(r"^\s*draft\s*:\s*\W?(true|yes|on)\b", re.IGNORECASE | re.MULTILINE)
_LINE = re.compile(r"^(\w+)[ \t]*:[ \t]*(.*?)[ \t]*$", re.MULTILINE)
_OTHER_NAMES = {"author": "byline", "by": "byline", "description": "summary", "standfirst": "summary"}
_PROSE_KEYS = ("title", "byline", "summary")
_MISREAD_BY_YAML = re.compile(r": |:$| #|^[^\w>|]")
_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%A %d %B %Y", "%A %B %d %Y")


def week_from(text: str) -> str:
    """Takes the dashes that a word processor puts for a hyphen."""
    return parse_week(re.sub("[‐‑–—−]", "-", text))


def _date(text: Any) -> Date:
    bare = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[T ]\d\d?:\d\d.*|[,.]", "", re.sub("[‐‑–—−]", "-", str(text)))
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(bare, form).date()
    raise ValueError(f"'{str(text)[:40]}' is not a date that reads only one way. Write 2027-01-04 or 4 January 2027.")


class FrontMatter(Schema):
    title: str = Field(min_length=1, max_length=300)
    date: Annotated[Date, BeforeValidator(_date)]
    byline: str | None = Field(default=None, max_length=300)
    summary: str | None = Field(default=None, max_length=1000)
    week: Annotated[str | None, BeforeValidator(lambda text: week_from(str(text)))] = None
    draft: bool = False

    @model_validator(mode="after")
    def _refuse_calls(self) -> "FrontMatter":
        if any("{{" in (text or "") for text in (self.title, self.byline, self.summary)):
            raise ValueError("calls work only below the front matter. With no summary, the first paragraph is used.")
        return self


@dataclass(frozen=True)
class Article:
    file: Path
    about: FrontMatter
    pieces: list[Piece]

    @property
    def name(self) -> str:
        return self.file.stem

    @property
    def page(self) -> str:
        return paths.article(self.name)

    @property
    def calls(self) -> list[Call]:
        return [piece for piece in self.pieces if isinstance(piece, Call)]

    @property
    def to_dos(self) -> list[ToDo]:
        return [piece for piece in self.pieces if isinstance(piece, ToDo)]

    @property
    def edition(self) -> str:
        """Its name in the record of publications. A new week or date makes a new edition."""
        return f"{self.page} {self.about.date} {self.about.week}"

    @property
    def wording(self) -> str:
        """Another name in that record, which changes with any edit that a reader would see."""
        shown = [each for each in self.pieces if not isinstance(each, ToDo)]
        return f"{self.page} {key_of((self.about.model_dump_json(), shown))}"


def find_articles(root: Path) -> list[Path]:
    """Editors' lock files, whose names start with a dot, a # or a ~, are passed over."""
    files = sorted((root / FOLDER).glob("[!.#~]*"))
    return [file for file in files if file.suffix.lower() in (".md", ".markdown") and file.is_file()]


def says_draft(file: Path) -> bool:
    """For a file that may have faults: those of a draft must not stop the site from going out."""
    try:
        text = read_prose(file)
    except OurworldError:
        return False
    found = _FRONT_MATTER.match(text)
    return bool(_SAYS_DRAFT.search(found[2] if found else text))


def read_article(file: Path) -> Article:
    text = read_prose(file)
    found = _FRONT_MATTER.match(text)
    if found is None:
        raise OurworldError(
            f"{file}, line 1: an article starts with a line of ---, then lines such as 'title: Who is a nurse?' and "
            "'date: 2027-01-04', then --- again."
        )
    # The blank lines keep the numbers in YAML's errors true.
    lines = without_comments("\n" * found[1].count("\n") + found[2].replace("\N{NO-BREAK SPACE}", " "), file)
    about = parse_yaml(_LINE.sub(_as_yaml, lines), FrontMatter, file)
    return Article(file, about, pieces_of(text[found.end() :], file, found[0].count("\n") + 1))


def _as_yaml(line: re.Match[str]) -> str:
    """A line as people type it: 'Title: Nurses: who is drawn?', 'Author:Me', 'draft: “yes”'."""
    key, value = _OTHER_NAMES.get(line[1].lower(), line[1].lower()), line[2]
    if key not in _PROSE_KEYS:
        # A key left blank takes its default, but 'draft:' must not publish.
        return f"{key}: {value.strip('“”‘’') or ('blank' if key == 'draft' else '')}"
    if re.fullmatch(r"\[[^][]*\]", value) and key == "byline":
        value = ", ".join(name.strip(" \"'") for name in value[1:-1].split(","))
    if re.fullmatch(r"“[^“”]*”", value):
        value = value[1:-1]
    is_quoted = re.fullmatch(r""""([^"\\]|\\.)*"|'([^']|'')*'""", value)
    if _MISREAD_BY_YAML.search(value) and not is_quoted:
        value = json.dumps(value, ensure_ascii=False)
    return f"{key}: {value}"
