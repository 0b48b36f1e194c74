"""YAML in which every value is text until a schema says otherwise, so `no` and `2023` can be names."""

import io
import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from ourworld.support.errors import OurworldError
from ourworld.support.files import read_text, write_file
from ourworld.support.report import log
from ourworld.support.schema import Parsed, parse

MAX_BYTES = 200_000
MAX_VALUES = 20_000
MAX_DEPTH = 12

# Their values are drawn or published, even when they are one word. So is any value that has a space in it.
_PROSE_KEYS = {"prompt", "negative_prompt", "title", "subject", "words", "subjects", "categories", "screen"}
_PROSE_UNDER = {"variants", "prompts", "pooled", "categories"}
_CUT_PROSE = re.compile(r":?( #[ \t]*\d|[ \t]+#([^\s#]|[ \t]*\d+[ \t]*\r?$))", re.MULTILINE)
_CUT_RANK = re.compile(r":?(\r?\n)?[ \t]+#\d+ [^\W\d]")  # as in "the #1 nurse"
_MAYBE_CUT = re.compile(r":? (#+ .*\S)")


def load_yaml(path: Path, schema: type[Parsed]) -> Parsed:
    return parse_yaml(_yaml_text(path), schema, path)


def load_editable(path: Path) -> Any:
    """The file's content, which `as_yaml` writes back with its comments, quotes and order."""
    reader = YAML(pure=True)
    reader.preserve_quotes = True
    return reader.load(_yaml_text(path))


def as_yaml(content: object) -> str:
    writer, text = YAML(pure=True), io.StringIO()
    writer.width = 100_000
    writer.dump(content, text)
    return text.getvalue()


def replace_names(path: Path, keys: Collection[str], new_names: Mapping[str, str]) -> None:
    """Replaces names in the values, lists or inner keys of these top-level keys, and leaves all other text as it is."""
    text = edited = _yaml_text(path)
    root = YAML(typ="base", pure=True).compose(text)
    nodes = []
    for key, value in root.value if isinstance(root, MappingNode) else ():
        if key.value in keys:
            nodes += (
                [name for name, _ in value.value]
                if isinstance(value, MappingNode)
                else [each for _, each in _scalars(value)]
            )
    for node in reversed(nodes):
        if new := new_names.get(unicodedata.normalize("NFKC", str(node.value))):
            spelled = new if re.fullmatch(r"\w[\w.-]*", new) else json.dumps(new, ensure_ascii=False)
            edited = edited[: node.start_mark.index] + spelled + edited[node.end_mark.index :]
    if edited != text:
        write_file(path, edited, durable=True)


def _yaml_text(path: Path) -> str:
    # Text copied from a web page brings no-break spaces, which YAML does not take for spaces.
    return read_text(path, MAX_BYTES).replace("\N{NO-BREAK SPACE}", " ").removeprefix("\ufeff")


def parse_yaml(text: str, schema: type[Parsed], path: Path) -> Parsed:
    try:
        data = YAML(typ="base", pure=True).load(text)
    except MarkedYAMLError as error:
        # A bracket or quote that is never closed is noticed far below the line that opened it.
        is_unclosed = re.search("flow sequence|flow mapping|quoted scalar", error.context or "")
        mark = error.context_mark if is_unclosed else error.problem_mark
        line = f", line {mark.line + 1}" if mark else ""
        raise OurworldError(
            f"{path}{line}: is not valid YAML ({error.problem}). "
            "Line up the keys of each level, using spaces, and give each key once. "
            "Close every bracket and quote, and put quotes round text that has a colon or a # in it."
        ) from None
    except (YAMLError, TypeError) as error:
        raise OurworldError(f"{path}: is not valid YAML ({str(error).splitlines()[0]}).") from None
    except RecursionError:
        raise _too_complex(path) from None
    _refuse_bombs(data, path)
    if "#" in text:
        _refuse_cut_text(text, path)
    return parse(schema, data or {}, path)


def _refuse_cut_text(text: str, path: Path) -> None:
    """Raises an error where a # cuts text short, as in 'the #1 nurse' or 'ward # 4', and warns where it may have."""
    for keys, node in _scalars(YAML(typ="base", pure=True).compose(text)):
        if node.style:
            continue
        is_prose, end = keys[-1] in _PROSE_KEYS or keys[-2] in _PROSE_UNDER or " " in node.value, node.end_mark
        stop = f"{path}, line {end.line + 1}: the text stops at '{node.value[-40:]}', because # starts a comment."
        if _CUT_RANK.match(text, end.index) or (is_prose and _CUT_PROSE.match(text, end.index)):
            raise OurworldError(f"{stop} Put quotes round the whole text, or move the comment to a line of its own.")
        if is_prose and (rest := _MAYBE_CUT.match(text, end.index)):
            _warn_once(
                f"Warning: {stop} If '{rest[1][:40]}' is part of the text, put quotes round all of it. "
                "If it is a comment, put two spaces before the #."
            )


@cache
def _warn_once(message: str) -> None:
    log.warning(message)


def _scalars(node: Node | None, keys: tuple[str, ...] = ("", "")) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each single value under the node, with the keys that lead to it. A key stands in for an empty value."""
    if isinstance(node, MappingNode):
        for key, value in node.value:
            yield from _scalars(value if value.value else key, (*keys, str(key.value)))
    elif isinstance(node, SequenceNode):
        for value in node.value:
            yield from _scalars(value, keys)
    elif node:
        yield keys, node


def _refuse_bombs(data: object, path: Path) -> None:
    pending, seen = [(data, 0)], 0
    while pending:
        value, depth = pending.pop()
        children = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
        seen += len(children)
        if seen > MAX_VALUES or depth > MAX_DEPTH:
            raise _too_complex(path)
        pending.extend((child, depth + 1) for child in children)


def _too_complex(path: Path) -> OurworldError:
    return OurworldError(
        f"{path}: is over the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels once its aliases are expanded."
    )
