"""A figure as a captioned image. It is laid out once, as SVG, from its own HTML.

A page carries each figure's layout, with a slot for the chart and links to the pictures, and the reader's browser
rasterises it on request (assets/3-png.js). `png` rasterises the same layout with no browser.
"""

import base64
import html
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from markupsafe import Markup
from PIL import Image

from ourworld.site.figures import svg
from ourworld.site.figures.table_images import LIGHTS, Element, element_text, table_svg
from ourworld.site.text import escape, shorten, text_width, wrapped
from ourworld.support.images import open_image

_NARROW, _WIDE, _MARGIN, _SCALE = 520, 900, 24, 2
_WASH = "#f4f6f9"
_NOT_DRAWN = {"ow-more", "ow-picker", "ow-save", "ow-on-page", "ow-when-picked"}
# By the class of a key's swatch. Each is drawn in a box 18 wide, centred on y = 0.
_SWATCHES = {
    **LIGHTS,
    "ow-hollow": f"<circle cx='9' r='4.5' fill='none' stroke='{svg.DRAWN}' stroke-width='2'/>",
    "ow-dot": f"<circle cx='9' r='5.5' fill='{svg.DRAWN}'/>",
    "ow-whisker": f"<path d='M0 0h18' stroke='{svg.DRAWN}' stroke-width='2'/>",
    "ow-real": f"<path d='M9-7v14' stroke='{svg.REAL}' stroke-width='3'/>",
    "ow-passing": f"<path d='M0 0h18' stroke='{svg.PASSING}' stroke-width='12'/>",
    "ow-band": f"<path d='M0 0h18' stroke='{svg.DRAWN}' opacity='.2' stroke-width='12'/>",
    "ow-weekly": f"<path d='M0 0h18' stroke='{svg.MUTED}'/>",
    "ow-average-line": f"<path d='M0 0h18' stroke='{svg.MUTED}' stroke-width='3'/>",
}


def layout_attribute(figure: str, credit: str) -> Markup:
    """The layout of a figure's HTML, as an attribute's value. A body with a table is left for the browser to fill."""
    root = _parsed(figure, narrow=False)
    layout = _layout(root, credit, as_on_page=any(kind in ("table", "other") for kind, _ in _blocks(root)))
    return Markup(html.escape(layout, quote=False))


def png(figure: str, folder: Path, credit: str, *, narrow: bool = False) -> bytes:
    """The charts, pictures and tables in the HTML of one `ui.figure`, with its title, subtitle, key and source.

    Its pictures are read from the sheets that it links to, from `folder`: that of its page, under docs/. So it shows
    nothing that the site does not. A `narrow` one can be read on a phone.
    """
    import vl_convert
    from lxml import etree

    root = _parsed(figure, narrow=narrow)
    blocks = list(_blocks(root))
    layout = etree.fromstring(_layout(root, credit, as_on_page=False, narrow=narrow))
    charts = (block for kind, block in blocks if kind == "chart")
    for slot, chart in zip(layout.iterfind(".//*[@class='chart']"), charts, strict=True):
        for hidden in chart.find_class("ow-when-picked"):
            hidden.drop_tree()
        slot.extend(chart)
    _cut_sheets(layout, folder)
    for image in layout.iterfind(".//{*}image[@class='whole']"):
        image.set("href", _data_address(open_image(folder / image.get("href"))))
    source = etree.tostring(layout, encoding="unicode")
    for colour, name in svg.VARIABLES.items():
        source = source.replace(f'"var(--{name})"', f'"{colour}"')
    return bytes(vl_convert.svg_to_png(source, scale=_SCALE))


def file_name(about: str, title: str) -> str:
    """For a download: '2027-w01-nurses-sd-turbo.png'. `about` may be the path of the figure's page."""
    words = re.findall(r"[^\W_]+", f"{re.sub(r'^results/([^/]+/(?=.))?', '', about)} {title}".lower())
    return f"{shorten(' '.join(words), 90).rstrip('…').replace(' ', '-') or 'figure'}.png"


def _parsed(figure: str, *, narrow: bool) -> Element:
    from lxml import html as lxml_html

    root = lxml_html.fragment_fromstring(figure, create_parent=True)
    for element in root.xpath(".//*[@class][not(ancestor::svg)]"):
        if (_NOT_DRAWN | {"ow-wide" if narrow else "ow-narrow"}).intersection(element.classes):
            element.drop_tree()
    return root


def _blocks(parent: Element) -> Iterator[tuple[str, Element]]:
    """What lies between a figure's caption and its source, each with its kind."""
    for element in parent.iterchildren("*"):
        if element.tag == "figcaption" or "ow-source" in element.classes:
            continue
        if "ow-chart" in element.classes:
            yield "chart", element
        elif "ow-grid" in element.classes:
            yield "grid", element
        elif element.tag == "table":
            yield "table", element
        elif element.tag == "img" and element.get("width") and element.get("height"):
            yield "picture", element
        elif "ow-key" in element.classes and all(map(_swatch, element.iter("i"))):
            yield "key", element
        elif element.tag == "p" and element.find(".//i") is None:
            yield "text", element
        elif element.tag in ("div", "figure") and not (element.text or "").strip():
            yield from _blocks(element)
        else:
            yield "other", element


def _layout(root: Element, credit: str, *, as_on_page: bool, narrow: bool = False) -> str:
    blocks = list(_blocks(root))
    narrow = narrow or any(kind == "chart" and _view_box(block)[2] < _NARROW for kind, block in blocks)
    page = _Page(_NARROW if narrow and not as_on_page else _WIDE)
    for element in root.xpath(".//figcaption/*"):
        if element.tag == "strong":
            page.text(element_text(element), 21, svg.INK, bold=True)
        else:
            page.text(element_text(element), 14, svg.MUTED)
    page.top += 10
    if as_on_page:
        page.parts.append(f"<svg class='body' x='{_MARGIN}' y='{page.top:g}' width='{page.room}' height='0'/>")
    for kind, block in [] if as_on_page else blocks:
        page.add(kind, block)
    page.parts.append("<g class='foot'>")
    for element in root.find_class("ow-source"):
        page.text(element_text(element), 12, svg.MUTED)
    page.text(credit, 12, svg.INK, bold=True)
    return (
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{page.width}' height='{round(page.top) + _MARGIN}' "
        "font-family='Liberation Sans,Arial,Helvetica,sans-serif'>"
        f"<rect width='100%' height='100%' fill='#fff'/>{''.join(page.parts)}</g></svg>"
    )


@dataclass
class _Page:
    """Blocks of SVG, each placed under the last."""

    width: int
    top: float = _MARGIN
    parts: list[str] = field(default_factory=list)
    sheets: dict[str, str] = field(default_factory=dict)  # address -> id

    @property
    def room(self) -> int:
        return self.width - 2 * _MARGIN

    def add(self, kind: str, block: Element) -> None:
        """Each kind of block but "other" has a method of its name."""
        if kind == "text":
            self.text(element_text(block), 14, svg.INK, bold="ow-group" in block.classes)
        elif kind != "other":
            getattr(self, kind)(block)
            self.top += 10

    def text(self, words: str, size: int, colour: str, *, bold: bool = False) -> None:
        weight = " font-weight='bold'" if bold else ""
        for line in wrapped(words, size * (1.08 if bold else 1), self.room):
            place = f"x='{_MARGIN}' y='{round(self.top + size)}'"
            self.parts.append(f"<text {place} font-size='{size}' fill='{colour}'{weight}>{escape(line)}</text>")
            self.top += round(size * 1.35)
        self.top += 3

    def chart(self, chart: Element) -> None:
        box = _view_box(chart)
        height = round(self.room * box[3] / box[2])
        place = f"x='{_MARGIN}' y='{self.top:g}' width='{self.room}' height='{height}'"
        view = " ".join(f"{number:g}" for number in box)
        self.parts.append(f"<svg class='chart' {place} viewBox='{view}' overflow='visible'/>")
        self.top += height

    def picture(self, image: Element) -> None:
        width = min(int(image.get("width")), self.room)
        height = round(width * int(image.get("height")) / int(image.get("width")))
        place = f"x='{_MARGIN}' y='{self.top:g}' width='{width}' height='{height}'"
        self.parts.append(f"<image class='whole' {place} href='{escape(image.get('src'))}'/>")
        self.top += height

    def table(self, table: Element) -> None:
        drawing, height = table_svg(table, self.room)
        self.parts.append(f"<g transform='translate({_MARGIN} {self.top:g})'>{drawing}</g>")
        self.top += height

    def key(self, key: Element) -> None:
        if key.find(".//i") is None:
            self.text(element_text(key), 12, svg.MUTED)
            self.top -= 10
            return
        left = float(_MARGIN)
        for entry in key.iterchildren("span"):
            words, swatches = element_text(entry), list(map(_swatch, entry.iter("i")))
            swatch = "".join(
                f"<g transform='translate({20 * at})'>{each}</g>" if at else each for at, each in enumerate(swatches)
            )
            indent = 20 * len(swatches) + 4 if swatches else 0
            width = indent + text_width(words, 12)
            if left > _MARGIN and left + width > self.width - _MARGIN:
                left, self.top = _MARGIN, self.top + 18
            label = f"<text x='{indent}' y='4' font-size='12' fill='{svg.MUTED}'>{escape(words)}</text>"
            self.parts.append(f"<g transform='translate({left:.0f} {self.top + 8:g})'>{swatch}{label}</g>")
            left += width + 14
        self.top += 16

    def grid(self, grid: Element) -> None:
        """Tiles that are neighbours on the sheet are cut from it in one piece, which keeps the layout short."""
        tiles, style = list(grid), _style(grid)
        across = 10 if "ow-sorted" in grid.classes else 8 if len(tiles) > 20 else 5
        across = across if self.width > _NARROW else 8 if "ow-sorted" in grid.classes else 5
        width = self.room // across
        height = round(width / style["shape"])
        cuts, gaps, numbers, labels = [], [], [], []

        def offset(at: int) -> tuple[int, float, float] | None:
            image = tiles[at].find("img")
            return None if image is None else (at // across, _style(image)["x"] - at, _style(image)["y"])

        for run, group in groupby(range(len(tiles)), offset):
            places = list(group)
            for at in places:
                x, y = at % across * width, at // across * height
                number = tiles[at].get("data-n")
                labels.append(f"M{x} {y}h{7 * len(number) + 7}v16H{x}")
                numbers.append(f"<text x='{x + 4}' y='{y + 13}'>{escape(number)}</text>")
                if run is None:
                    gaps.append(
                        f"<rect x='{x}' y='{y}' width='{width}' height='{height}' fill='{_WASH}'/>"
                        f"<text x='{x + width // 2}' y='{y + height // 2 + 4}' text-anchor='middle' "
                        f"fill='{svg.MUTED}'>{escape(element_text(tiles[at]))}</text>"
                    )
            if run is not None:
                sheet = self._sheet(grid.get("data-sharp") or tiles[places[0]].find("img").get("src"), style)
                cuts.append(
                    f"<svg x='{places[0] % across * width}' y='{run[0] * height}' width='{len(places) * width}' "
                    f"height='{height}' viewBox='{run[1] + places[0]:g} {run[2]:g} {len(places)} 1' "
                    f"preserveAspectRatio='none'><use href='#{sheet}'/></svg>"
                )
        rows = -(-len(tiles) // across)
        gutters = [f"M{at * width} 0v{rows * height}" for at in range(1, across)]
        gutters += [f"M0 {at * height}h{across * width}" for at in range(1, rows)]
        self.parts.append(
            f"<g transform='translate({_MARGIN} {self.top:g})' font-size='12'>{''.join(cuts + gaps)}"
            f"<path d='{''.join(labels)}' opacity='.67'/><g fill='#fff'>{''.join(numbers)}</g>"
            f"<path d='{''.join(gutters)}' stroke='#fff' stroke-width='2'/></g>"
        )
        self.top += rows * height

    def _sheet(self, address: str, style: dict[str, float]) -> str:
        """The id of a contact sheet, on which each tile is one unit square."""
        if address not in self.sheets:
            self.sheets[address] = f"sheet{len(self.sheets)}"
            self.parts.append(
                f"<defs><image id='{self.sheets[address]}' href='{escape(address)}' width='{style['columns']:g}' "
                f"height='{style['rows']:g}' preserveAspectRatio='none'/></defs>"
            )
        return self.sheets[address]


def _swatch(element: Element) -> str:
    return next((drawing for name, drawing in _SWATCHES.items() if name in element.classes), "")


def _style(element: Element) -> dict[str, float]:
    return {name: float(value) for name, value in re.findall(r"--(\w+):([\d.]+)", element.get("style"))}


def _view_box(chart: Element) -> list[float]:
    return [float(number) for number in chart.get("viewbox").split()]  # an HTML parser lowers the name's case


def _cut_sheets(layout: Element, folder: Path) -> None:
    """Gives each piece of a grid its own pixels. The rasteriser would decode and scale a whole sheet for each."""
    for sheet in layout.findall(".//{*}defs/{*}image"):
        image = open_image(folder / sheet.get("href"))
        across, down = image.width / float(sheet.get("width")), image.height / float(sheet.get("height"))
        for use in layout.findall(f".//{{*}}use[@href='#{sheet.get('id')}']"):
            piece = use.getparent()
            x, y, width, height = map(float, piece.attrib.pop("viewBox").split())
            box = (round(x * across), round(y * down), round((x + width) * across), round((y + height) * down))
            piece.remove(use)
            piece.tag = sheet.tag
            piece.set("href", _data_address(image.crop(box)))
        sheet.getparent().remove(sheet)


def _data_address(image: Image.Image) -> str:
    data = io.BytesIO()
    image.save(data, "JPEG", quality=92)
    return f"data:image/jpeg;base64,{base64.b64encode(data.getvalue()).decode()}"
