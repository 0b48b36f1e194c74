"""Keeping users' text as text, and their private details off the site."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from ourworld.support.errors import OurworldError

# Spaces; control characters, which XML refuses and Markdown uses as placeholders; and those that reverse text.
_GAPS = re.compile("[\x00-\x20\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
# All ASCII punctuation but that which means nothing to Markdown or HTML where it stands.
_MARKUP = re.compile(r"[!\"#$&'*+<=>@\[\\\]^_`{|}~]|(?<!\w)[-.:]|(?<=\d)[.)](?!\S)|:(?=\S)|^[?/]")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.:-]*)?")
# Two patterns for Markdown, to be compiled with MULTILINE and DOTALL. A word processor makes a dash of two hyphens.
CODE = (
    r"(?P<code>^[ ]{0,3}(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ ]{0,3}(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`{1,3})(?!`)(?:[^\n]|\n(?!\n)){1,2000}?(?<!`)(?P=ticks)(?!`))"
)
COMMENT = r"<!(?:--|[—–])(?P<comment>.*?)(?:(?P<closed>(?:--|[—–])>)|\Z)"
UNENDED_COMMENT = "this comment never ends, so it would hide the rest. End it with -->."


def without_comments(markdown: str, file: Path | str, first_line: int = 1) -> str:
    """People keep private remarks in them. Markdown alone would print one that has a blank line in it."""

    def kept(found: re.Match[str]) -> str:
        if not (found["code"] or found["closed"]):
            line = first_line + markdown.count("\n", 0, found.start())
            raise OurworldError(f"{file}, line {line}: {UNENDED_COMMENT}")
        return found["code"] or ""

    return re.sub(f"{CODE}|{COMMENT}", kept, markdown, flags=re.MULTILINE | re.DOTALL) if "<!" in markdown else markdown


def plain(text: str) -> str:
    """On one line."""
    return _GAPS.sub(" ", text)


@lru_cache(maxsize=8192)
def escape(text: str) -> Markup:
    """Safe in Markdown, in HTML, in a quoted attribute and in a quoted YAML string. HTML escaping alone is not."""
    return Markup(_MARKUP.sub(lambda found: f"&#{ord(found[0])};", plain(text)))


def shorten(text: str, length: int) -> str:
    text = plain(text).strip()
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0].rstrip(".,;:") + "…"


def text_width(text: str, size: float) -> float:
    """About how wide the text is in a sans-serif face of this size, erring on the wide side."""
    return size * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in " fijlrtI.,:;’()/-":
        return 0.31
    if letter in "mwMW%@…—" or unicodedata.east_asian_width(letter) in "WF":
        return 1
    return 0.74 if letter.isupper() else 0.56


def wrapped(words: str, size: float, room: float) -> Iterator[str]:
    """Lines that fit. A word that is too long for one, such as an address, is broken."""
    line = ""
    for word in re.findall(r" ?[^ ]{1,20}", words):
        if line and text_width(line + word, size) > room:
            yield line
            line = ""
        line = (line + word).lstrip(" ")
    if line:
        yield line


def without_tags(text: str) -> str:
    """Markup without its tags. Any other text is as it was, even if it looks like tags."""
    return text.striptags() if isinstance(text, Markup) else text


def with_full_stop(text: str) -> str:
    """Adds one, unless it already ends a sentence."""
    return text if text.rstrip("”’").endswith((".", "?", "!", "…")) else f"{text}."


def web_address(url: str | None) -> str | None:
    """Only an address on the web may become a link."""
    return quote(url, safe="%/:?#=&+,;@~!$") if url and re.match(r"https?://\w", url, re.IGNORECASE) else None


def public_source(source: str) -> str:
    """A model's name on a hub or service; a folder's path would give away the columnist's disk."""
    return source if _HUB_NAME.fullmatch(source) else "a local folder"
