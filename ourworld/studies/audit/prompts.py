"""The prompts to audit: the column's own, or a list that someone brought."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import MAIN
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.files import read_text
from ourworld.support.tables import MAX_BYTES, Sheet, find_headers, read_sheets
from ourworld.support.values import match_name

MAX_PROMPTS = 100_000
MAX_LENGTH = 10_000
_HEADINGS = ("prompt", "prompts", "prompt text", "text", "caption", "instruction", "question")
_NO_PROMPT = re.compile(r"|```\w*|# .*")  # a blank, a fence from a chat window, or a comment
_TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")


class ListedPrompt(NamedTuple):
    place: str
    text: str


def own_prompts(column: ColumnFolder) -> list[ListedPrompt]:
    """The prompt of every variant of every topic."""
    variants = (
        ListedPrompt(name if variant == MAIN else f"{name}/{variant}", prompt)
        for name, topic in column.topics.items()
        for variant in topic.variant_names
        if (prompt := topic.variant(variant).prompt)
    )
    return _checked(column.root / "prompts", variants)


def read_prompts(path: Path, heading: str | None) -> list[ListedPrompt]:
    """The prompts in a plain list, a table or a JSON file, with the place of each."""
    suffix = path.suffix.lower()
    if suffix in _JSON:
        return _checked(path, _from_json(path, heading))
    if suffix in _TABLES or heading:
        return _checked(path, _from_table(path, heading))
    lines = [ListedPrompt(f"line {number}", line) for number, line in enumerate(_lines(path), 1) if line.strip()]
    first = lines[0].text.strip() if lines else ""
    if first.startswith('{"'):
        return _checked(path, _from_json(path, heading))
    # A spreadsheet saves its tab-separated text as .txt.
    if any(match_name(cell, _HEADINGS) for cell in first.split("\t")):
        return _checked(path, _from_table(path, heading) if "\t" in first else iter(lines[1:]))
    return _checked(path, iter(lines))


def _lines(path: Path) -> list[str]:
    text = read_text(path, MAX_BYTES).replace("\ufeff", "").rstrip("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _checked(path: Path, found: Iterator[ListedPrompt]) -> list[ListedPrompt]:
    tidied = (ListedPrompt(each.place, " ".join(each.text.split())) for each in found)
    prompts = list(islice((each for each in tidied if not _NO_PROMPT.fullmatch(each.text)), MAX_PROMPTS + 1))
    if not prompts:
        raise OurworldError(f"{path}: has no prompts. Give a text, CSV, TSV or JSON Lines file that lists some.")
    if len(prompts) > MAX_PROMPTS:
        raise OurworldError(f"{path}: has over {MAX_PROMPTS:,} prompts, which is the limit. Audit a sample of them.")
    for each in prompts:
        if len(each.text) > MAX_LENGTH:
            raise OurworldError(
                f"{path}, {each.place}: is over the limit of {MAX_LENGTH:,} characters. Give each prompt its own line."
            )
    return prompts


def _chosen(names: list[str], heading: str | None) -> str | None:
    """The heading or key, among these, that holds the prompts."""
    return next(filter(None, (match_name(wanted, names) for wanted in ([heading] if heading else _HEADINGS))), None)


def _from_table(path: Path, heading: str | None) -> Iterator[ListedPrompt]:
    """The prompts under a table's heading. `read_table` would take a row with one filled cell for a footnote."""
    sheets = [sheet for sheet in read_sheets(path) if sheet.rows or sheet.fault]
    headers = find_headers(sheets, lambda row: _chosen(row, heading))
    if sheets and not headers:
        sheets[0].check_whole()
        widest = max((sheet.rows[0] for sheet in sheets if sheet.rows), key=len)
        hint = suggest(heading, widest) if heading else ""
        raise OurworldError(
            f"{path}: has no column headed '{heading or _HEADINGS[0]}'. "
            + (hint or "Name the one with the prompts by --column, or save a plain list as a .txt file.")
        )
    for sheet, top in headers:
        yield from _under_header(path, sheet, top, heading)


def _under_header(path: Path, sheet: Sheet, top: int, heading: str | None) -> Iterator[ListedPrompt]:
    sheet.check_whole()
    header = sheet.rows[top]
    wanted = header.index(_chosen(header, heading) or "")
    width = max(at for at, cell in enumerate(header) if cell) + 1
    lines = _lines(path) if len(header) == 1 and not sheet.name else None
    for at in range(top + 1, len(sheet.rows)):
        row, number = sheet.rows[at], sheet.numbers[at]
        place = f"{sheet.name}, row {number}" if sheet.name else f"line {number}"
        if lines:
            # With a single column there is no separator, so commas and the like are part of the prompt.
            whole = lines[number - 1].strip()
            yield ListedPrompt(place, whole if len(row) > 1 else row[0])
        elif sheet.spills(at, width):
            raise OurworldError(
                f"{sheet.place(at)}: has more cells than the header has columns. "
                "Put quotes round any prompt with a comma in it."
            )
        elif at == len(sheet.rows) - 1 and match_name(next(filter(None, row)), ("total", "grand total")):
            return
        elif row != header and wanted < len(row):
            yield ListedPrompt(place, row[wanted])


def _from_json(path: Path, heading: str | None) -> Iterator[ListedPrompt]:
    text = "\n".join(_lines(path))
    decoder, at, line = json.JSONDecoder(), 0, 1
    whole = len(text) - len(text.lstrip()), len(text.rstrip())
    while True:
        start = next((place for place in range(at, len(text)) if not text[place].isspace()), None)
        if start is None:
            return
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise OurworldError(
                f"{path}, line {getattr(error, 'lineno', line)}: is not valid JSON "
                f'({getattr(error, "msg", "it is too deep or too long")}). Write each line as {{"prompt": "..."}}.'
            ) from None
        if (start, at) == whole:
            value = _unwrapped(value, heading)
        if isinstance(value, list):
            yield from (_from_value(path, f"item {number}", each, heading) for number, each in enumerate(value, 1))
        else:
            yield _from_value(path, f"line {line}", value, heading)
        line += text.count("\n", start, at)


def _unwrapped(value: object, heading: str | None) -> object:
    """The list inside a document such as {"neutral_prompts": [...]}. Several lists of prompts are joined."""
    while isinstance(value, dict):
        inner = [key for key, held in value.items() if isinstance(held, list | dict)]
        named = _chosen(list(value), heading)
        likely = [key for key in inner if len(inner) == 1 or "prompt" in key.casefold()]
        keys = [named] if named else likely
        if keys and all(isinstance(value[key], list) for key in keys):
            return [each for key in keys for each in value[key]]
        if len(keys) != 1 or keys[0] not in inner:
            break
        value = value[keys[0]]
    return value


def _from_value(path: Path, place: str, value: object, heading: str | None) -> ListedPrompt:
    if isinstance(value, dict):
        key = _chosen(list(value), heading)
        if key is None:
            raise OurworldError(
                f"{path}, {place}: has no key '{heading or _HEADINGS[0]}'. Name the one with the prompt by --column. "
                + suggest(heading or _HEADINGS[0], value)
            )
        value = value[key]
    if not isinstance(value, str | None):
        raise OurworldError(f"{path}, {place}: its prompt is not text. Put it in quotes, or name another by --column.")
    # JSON can hold half of a surrogate pair, which nothing else can.
    return ListedPrompt(place, (value or "").encode(errors="replace").decode())
