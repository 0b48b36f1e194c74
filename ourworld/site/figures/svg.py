"""A chart as altair for a notebook, or as SVG for a page: small, in the page's colours, with values on hover."""

import json
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from ourworld.site.outputs import kept, key_of
from ourworld.site.text import escape, plain
from ourworld.support.files import cache_folder

if TYPE_CHECKING:
    from altair import LayerChart

Row = Mapping[str, Any]

# The light theme's colours. In a page each becomes its CSS variable, and so follows dark mode.
INK, MUTED, RULE, PAPER = "#1c2633", "#566273", "#dde2e9", "#ffffff"
DRAWN, REAL, PASSING = "#1d5fa8", "#b04e00", "#dcefe0"
# One for each model on a chart. None is near the colour of reality, and each can be read as text.
SERIES = ("#1d5fa9", "#087f5b", "#8e44ad", "#c2255c", "#6b7200", "#0b7285", "#5c4033", "#495057")
WHEN_PICKED = "when_picked"  # starts the name of a layer that a page shows only for the model that the reader picks
VARIABLES = {colour: f"series-{at}" for at, colour in enumerate(SERIES)} | {
    INK: "ink",
    MUTED: "muted",
    RULE: "rule",
    PAPER: "paper",
    DRAWN: "drawn",
    REAL: "real",
    PASSING: "passing",
}
PERCENT_AXIS: Any = {"values": [0, 0.25, 0.5, 0.75, 1], "format": ".0%", "labelFlush": False, "labelOverlap": False}
TEXT_SIZE = 12
_FONT = "Liberation Sans"
_STYLE = {
    "padding": 2,
    "view": {"stroke": None},
    "text": {"font": _FONT, "fontSize": TEXT_SIZE, "color": INK},
    "axis": {"labelFont": _FONT, "labelFontSize": 11, "labelColor": MUTED, "labelPadding": 6, "gridColor": RULE}
    | {"titleColor": MUTED, "titleFontWeight": "normal", "domain": False, "ticks": False},
}

_KEPT = re.compile("dy?|[xy][12]?|transform|fill.*|stroke.*|opacity|text-anchor|font-(size|weight|style)")
_LONG_NUMBER = re.compile(r"-?\d+\.\d\d+(e-\d+)?")
_DEFAULTS = {("opacity", "1"), ("stroke-width", "1"), ("text-anchor", "start"), ("transform", "translate(0,0)")}


class Plot(NamedTuple):
    """Tidy rows, and the function that makes the altair layers which show them."""

    rows: Sequence[Row]
    layers: Callable[..., "LayerChart"]
    options: tuple[Hashable, ...] = ()  # the arguments of `layers`
    text_fits: bool = False  # no text is cut short or reaches past the other marks, so none need be measured

    def chart(self) -> "LayerChart":
        """The altair chart, with its data."""
        chart: LayerChart = self.layers(*self.options).properties(data={"values": list(self.rows)})
        return chart

    def svg(self, label: str) -> Markup:
        """The same chart as an image named `label`. A mark's `description` shows on hover."""
        import vl_convert
        from lxml import etree

        spec = json.loads(_compiled(self.layers, self.options, self.text_fits))
        rows = [{key: plain(v) if isinstance(v, str) else v for key, v in row.items()} for row in self.rows]
        next(data for data in spec["data"] if data["name"] == "rows")["values"] = rows
        root = etree.fromstring(vl_convert.vega_to_svg(spec, allowed_base_urls=[]).encode())
        if self.text_fits:
            _restore_text(root)
        box, body = root.get("viewBox"), "".join(map(_element, root))
        return Markup(f'<svg class="ow-chart" viewBox="{box}" role="img" aria-label="{escape(label)}">{body}</svg>')


@cache
def _compiled(layers: Callable[..., "LayerChart"], options: tuple[Hashable, ...], text_fits: bool) -> str:
    """The layers in Vega, without their rows. They are far slower to make than to draw, so are kept between builds."""

    def compile_layers() -> str:
        import vl_convert

        chart = layers(*options)
        chart.data = {"name": "rows"}
        spec = vl_convert.vegalite_to_vega(chart.to_dict(validate=False) | {"config": _STYLE})
        if text_fits:
            _blank_text(spec)
        return json.dumps(spec)

    name = key_of((layers.__module__, layers.__qualname__, options, text_fits))
    try:
        return kept(cache_folder("charts"), name, [version("altair"), version("vl-convert-python")], compile_layers)
    except OSError:  # the cache cannot be written
        return compile_layers()


def _blank_text(spec: dict[str, Any]) -> None:
    """Moves each text's words to its description. Measuring them is four fifths of the time that a chart takes."""
    texts = [mark for mark in spec["marks"] if mark["type"] == "text"]
    for text in (*texts, *(axis["encode"]["labels"] for axis in spec["axes"])):
        encoding = text.get("encode", text)["update"]
        words = encoding["text"]["signal"]
        lines = f"(isArray({words}) ? ({words}) : [{words}])"
        encoding["aria"] = {"value": True}
        encoding["description"] = {"signal": f"join({lines}, '\\n')"}
        encoding["text"] = {"signal": f"split(pad('', length({lines}) - 1, ','), ',')"}


def _restore_text(root: Any) -> None:
    for text in root.iter("{*}text"):
        for node, line in zip(list(text) or [text], text.attrib.pop("aria-label", "").split("\n"), strict=True):
            node.text = line.strip()


def _element(node: Any) -> str:
    tag = node.tag.rpartition("}")[2]
    hidden = node.get("display") == "none" or node.get("opacity") == "0"
    if hidden or node.get("class") in ("background", "foreground") or tag not in ("g", "path", "line", "text", "tspan"):
        return ""
    attributes = {name: _LONG_NUMBER.sub(_rounded, value) for name, value in node.items() if _KEPT.fullmatch(name)}
    attributes |= {name: f"var(--{VARIABLES[value]})" for name, value in attributes.items() if value in VARIABLES}
    if WHEN_PICKED in node.get("class", ""):
        attributes["class"] = "ow-when-picked"
    inside = str(escape(node.text or "")) + "".join(map(_element, node))
    if tag != "g" and (hover := node.get("aria-label")):
        inside += f"<title>{escape(hover)}</title>"
    written = "".join(f' {name}="{value}"' for name, value in attributes.items() if (name, value) not in _DEFAULTS)
    if tag in ("g", "text") and not (inside and written):
        return inside
    return f"<{tag}{written}>{inside}</{tag}>"


def _rounded(number: re.Match[str]) -> str:
    return f"{round(float(number[0]), 1):g}"
