"""From a page's HTML to the plain markup that mail programs and newsletter editors keep."""

import re
from html import escape
from urllib.parse import urljoin, urlsplit

from lxml import html
from lxml.html import builder as tags

from ourworld.site.figures import svg
from ourworld.site.figures.table_images import Element

WIDTH = 560
# Gmail clips a message over 102 KB. The rest is for its encoding, and what a mailing service adds.
MOST_BYTES = 85_000

_DROPPED = ("script", "style", "svg", "form", "details", "iframe", "object", "embed", "video", "audio", "template")
_KEPT = {
    *("h1", "h2", "h3", "h4", "p", "a", "img", "ul", "ol", "li", "blockquote", "pre", "code", "hr", "br"),
    *("b", "strong", "i", "em", "sup", "sub", "del", "table", "thead", "tbody", "tr", "th", "td", "small"),
}
_ATTRIBUTES = {"href", "src", "alt", "width", "colspan", "rowspan", "start", "class"}
_SANS, _SERIF = "Arial,Helvetica,sans-serif", "Georgia,serif"
_CELL = "padding:5px 4px;border-bottom:1px solid #dde2e9;text-align:left"
_STYLES = {
    "h1": f"font:bold 30px/1.15 {_SERIF};margin:0 0 12px",
    "h2": f"font:bold 23px/1.2 {_SERIF};margin:32px 0 10px",
    "h3": f"font:bold 19px/1.2 {_SERIF};margin:24px 0 8px",
    "a": "color:#17559b",
    "img": "display:block;max-width:100%;height:auto;border:0",
    "table": f"width:100%;border-collapse:collapse;font:13px/1.3 {_SANS}",
    "th": _CELL,
    "td": _CELL,
    "blockquote": "margin:16px 0;padding-left:14px;border-left:3px solid #f2c14e",
    "pre": "white-space:pre-wrap",
    "ow-caption": f"font:14px/1.4 {_SANS};margin:26px 0 6px;padding-top:6px;border-top:2px solid {svg.INK}",
    "ow-corrected": f"font:13px/1.4 {_SANS};padding:8px;background:#fdf4da",
    "ow-aside": f"font:13px/1.4 {_SANS};color:{svg.MUTED};margin:12px 0",
    "ow-pass": "color:#146c3a",
    "ow-fail": "color:#b3261e",
}


def simplify(content: Element, page: str | None) -> None:
    """Leaves only paragraphs, lists, tables, links and pictures. With no `page` address, links into the site go."""
    for element in [*content.iter(*_DROPPED), *content.find_class("footnote-backref")]:
        element.drop_tree()
    for verdict in content.find_class("ow-verdict"):
        verdict.tag = "b"
    for link in list(content.iter("a")):
        if address := _whole_address(link.get("href", ""), page):
            link.set("href", address)
        elif "ow-onward" in link.classes:
            link.drop_tree()
        else:
            link.drop_tag()
    for label in content.xpath(".//p[@class='ow-caption'][a]/span"):
        label.tail = " · "
    for element in list(content.iterdescendants("*")):
        if element.tag not in _KEPT:
            element.drop_tag()
        for name in set(element.attrib) - _ATTRIBUTES:
            del element.attrib[name]


def email_html(content: Element, title: str, page: str | None) -> tuple[str, bool]:
    """The whole message, and whether it had to stop early to stay within MOST_BYTES."""
    for element in content.iterdescendants("*"):
        if style := ";".join(_STYLES[name] for name in (element.tag, *element.classes) if name in _STYLES):
            element.set("style", style)
        element.attrib.pop("class", None)
    blocks = [escape(content.text or ""), *(html.tostring(block, encoding="ascii").decode() for block in content)]
    kept, room = [], MOST_BYTES - 3000
    for block in blocks:
        if (room := room - len(block)) < 0:
            rest = tags.A("Read the rest on the site.", href=page) if page else "The rest is on the site."
            kept.append(html.tostring(tags.P(tags.B(rest)), encoding="ascii").decode())
            break
        kept.append(block)
    body = re.sub(r"\n\s*\n", "\n", "".join(kept))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width,initial-scale=1"><title>{escape(title)}</title></head>\n'
        '<body style="margin:0;padding:16px;background:#fff">\n'
        f'<div style="max-width:{WIDTH}px;margin:0 auto;font:17px/1.55 {_SERIF};color:{svg.INK}">{body}</div>\n'
        "</body></html>\n"
    ), room < 0


def as_markdown(content: Element) -> str:
    from markdownify import markdownify

    text = markdownify(html.tostring(content, encoding="unicode"), heading_style="ATX", escape_misc=True)
    return re.sub(r"\n\s*\n", "\n\n", text).strip() + "\n"


def _whole_address(link: str, page: str | None) -> str | None:
    try:
        address = urljoin(page or "", link)
        return address if urlsplit(address).scheme in ("http", "https", "mailto") and link[:1] != "#" else None
    except ValueError:
        return None
