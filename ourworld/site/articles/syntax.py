"""Finding the calls in an article's text. A call is a name and some words: nothing in one is ever run as code."""

import re
from dataclasses import dataclass
from pathlib import Path

from ourworld.site.text import CODE, COMMENT, UNENDED_COMMENT
from ourworld.support.errors import OurworldError

MOST_CALLS = 500
_LONGEST_CALL = 2000
_EXAMPLE = '{{ grid("nurses", model="sd-turbo") }}'
_CALL_OR_STRAY = rf"\{{\{{(?P<call>[^{{}}]{{0,{_LONGEST_CALL}}})\}}\}}|(?P<stray>\{{\{{|\{{%)"
_PIECE = re.compile(f"{CODE}|{COMMENT}|{_CALL_OR_STRAY}", re.MULTILINE | re.DOTALL)
_CALL = re.compile(r"(\w+)(?: ?\((.*)\))?")
# Word processors curl quotes, and not always the right way. One ends a value only where an argument could end.
_DOUBLE, _SINGLE = '["“”„«»]', "['‘’‚]"
_ARGUMENT = re.compile(
    r" ?(?:(?P<name>\w+) ?= ?)?"
    rf"(?:{_DOUBLE}(?P<double>.*?){_DOUBLE}|{_SINGLE}(?P<single>.*?){_SINGLE}|(?P<bare>\w[\w .+@–-]*?))"
    rf" ?(?:,? ?$|,(?= ?(?:\w+ ?=|{_DOUBLE}|{_SINGLE}|[\w.+@–-]+ ?(?:,|$))))"
)
_TO_DO = re.compile(r"\s*TODO\b:?", re.IGNORECASE)


@dataclass(frozen=True)
class Call:
    name: str
    values: tuple[str, ...]
    named: tuple[tuple[str, str], ...]
    line: int
    stands_alone: bool  # nothing else is on its line


@dataclass(frozen=True)
class ToDo:
    """A comment that marks a place for the columnist's own words."""

    text: str
    line: int


Piece = str | Call | ToDo


def pieces_of(text: str, file: Path, first_line: int) -> list[Piece]:
    """The Markdown, the calls and the marked places, in order. Other comments are dropped."""
    pieces: list[Piece] = []
    done, line, calls = 0, first_line, 0
    for found in _PIECE.finditer(text):
        if found["code"]:
            continue
        pieces.append(text[done : found.start()])
        line += text.count("\n", done, found.start())
        place = f"{file}, line {line}"
        if found["stray"]:
            raise OurworldError(
                f"{place}: '{found['stray']}' starts no call. A call looks like {_EXAMPLE}, and an article has no "
                "loops or conditions. To print the braces, put them between `backticks`."
            )
        if found["call"] is not None:
            if (calls := calls + 1) > MOST_CALLS:
                raise OurworldError(f"{place}: an article may have up to {MOST_CALLS} calls. Split it in two.")
            before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
            alone = not (before + text[found.end() :].partition("\n")[0]).strip()
            pieces.append(_call(found["call"], place, line, alone))
        elif not found["closed"]:
            raise OurworldError(f"{place}: {UNENDED_COMMENT}")
        elif marked := _TO_DO.match(found["comment"]):
            pieces.append(ToDo(found["comment"][marked.end() :].strip(), line))
        line += found[0].count("\n")
        done = found.end()
    return [*pieces, text[done:]]


def written(name: str, *values: str, **named: str | None) -> str:
    """A call as the columnist would type it. Arguments that are None are left out."""

    def quoted(value: str) -> str:
        return f"'{value}'" if '"' in value else f'"{value}"'

    arguments = [*map(quoted, values), *(f"{key}={quoted(value)}" for key, value in named.items() if value)]
    return f"{{{{ {name}({', '.join(arguments)}) }}}}"


def _call(text: str, place: str, line: int, stands_alone: bool) -> Call:
    # Some Markdown editors put a backslash before an underscore.
    text = " ".join(text.replace("\\_", "_").split())
    found = _CALL.fullmatch(text)
    values, named, at, rest = [], [], 0, (found[2] or "").strip() if found else ""
    while argument := _ARGUMENT.match(rest, at):
        value, at = (argument["double"] or argument["single"] or argument["bare"] or "").strip(), argument.end()
        if argument["name"]:
            named.append((argument["name"].lower(), value))
        else:
            values.append(value)
    if found is None or at < len(rest):
        raise OurworldError(
            f"{place}: '{text[:80]}' is not a call. Write a name, then any words in quotes, with commas between: "
            f"{_EXAMPLE}."
        )
    return Call(found[1].lower(), tuple(values), tuple(named), line, stands_alone)
