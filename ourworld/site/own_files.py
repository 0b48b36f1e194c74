"""People's own files in docs/. Only those that the site uses are published, without comments or metadata."""

import io
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from PIL import Image, ImageOps, UnidentifiedImageError

from ourworld.site.text import without_comments
from ourworld.support.files import write_file

_READ_BY_HOSTS = ("CNAME", "robots.txt", "favicon.ico", "_redirects", "_headers")
_PAGES = (".html", ".htm")
_IN_CSS = re.compile(r"""(?:url\(|@import\s+(?=["']))\s*["']?([^"')]+)""")
_TAG = rb"""<[a-z](?:=\s*"[^"]*"|=\s*'[^']*'|=(?!\s*["'])|[^<>=])*>"""
# A comment; or, in the first group, a script, a style or a tag, within which the same marks start none.
_IN_MARKUP = re.compile(rb"(<(script|style)\b.*?</\2|%b)|<!--.*?(?:-->|\Z)" % _TAG, re.DOTALL | re.IGNORECASE)
_METADATA = ("exif", "xmp", "comment", "photoshop")
_DRAWING = ("icc_profile", "transparency", "duration", "loop", "background")


class HideComments:
    """A MkDocs plugin that keeps the comments in people's own pages out of the site, its menu and its search."""

    def on_page_markdown(self, markdown: str, /, *, page: Any, **_: Any) -> str:
        file, first_line = page.file.abs_src_path, page.file.content_string.count("\n") - markdown.count("\n") + 1
        page.meta |= {key: without_comments(each, file) for key, each in page.meta.items() if isinstance(each, str)}
        return without_comments(markdown, file, first_line)

    def on_page_content(self, html: str, /, **_: Any) -> str:
        """For any that only looked as if it stood in code."""
        return _IN_MARKUP.sub(rb"\1", html.encode()).decode() if "<!--" in html else html


def link_target(link: str, file: str) -> str | None:
    """The file of the site that a link in another of its files leads to. None for one that leaves the site."""
    try:
        address = urlsplit(link)
    except ValueError:
        return None
    if address.scheme or address.netloc or not address.path:
        return None
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(file), unquote(address.path))).lstrip("/")


def keep_what_is_used(
    site: Path, copied: Collection[str], pages: Iterable[str], linked: Iterable[str], url: str
) -> None:
    """Of the `copied` files, keeps those that are `linked` or that the `pages` lead to. `url` is the site's address."""
    waiting = [*pages, *linked, *(file for file in copied if file in _READ_BY_HOSTS or file.endswith(_PAGES))]
    used, folder = set(waiting), urlsplit(url).path.lstrip("/")
    while waiting:
        file = waiting.pop()
        for link in _links_in(site / file):
            target = link_target(f"/{link.removeprefix(url)}" if url and link.startswith(url) else link, file) or ""
            target = target if target in copied else target.removeprefix(folder)
            if target in copied and target not in used:
                used.add(target)
                waiting.append(target)
    for file in copied:
        if file not in used:
            (site / file).unlink()
        elif file.lower().endswith((*_PAGES, ".svg")):
            write_file(site / file, _IN_MARKUP.sub(rb"\1", (site / file).read_bytes()))
        else:
            _drop_metadata(site / file)


def _links_in(file: Path) -> Iterator[str]:
    from lxml import html

    if file.suffix == ".css":
        yield from _IN_CSS.findall(file.read_text(encoding="utf-8", errors="replace"))
    elif file.suffix in _PAGES and file.is_file() and (text := file.read_bytes().strip()):
        page = html.document_fromstring(text, html.HTMLParser(encoding="utf-8"))
        yield from (link for _, _, link, _ in page.iterlinks())
        for value in page.xpath("//@srcset | //@poster | //meta/@content"):
            yield from (part.split()[0] for part in value.split(",") if part.strip())


def _drop_metadata(file: Path) -> None:
    try:
        with Image.open(file) as image:
            if not (image.getexif() or getattr(image, "text", None) or any(key in image.info for key in _METADATA)):
                return
            kind, moving = image.format, image.format != "MPO" and getattr(image, "is_animated", False)
            clean = image if moving else ImageOps.exif_transpose(image)
            clean.info = {key: value for key, value in image.info.items() if key in _DRAWING}
            saved = io.BytesIO()
            kept = {"icc_profile": clean.info.get("icc_profile"), "comment": b""}
            clean.save(saved, "JPEG" if kind == "MPO" else kind, quality=95, save_all=moving, **kept)
    except UnidentifiedImageError:
        return
    write_file(file, saved.getvalue())
