"""A figure's table as SVG, for an image that is made with no browser."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ourworld.site.figures import svg
from ourworld.site.text import escape, plain, text_width, wrapped

Element = Any  # of lxml

_GREEN, _RED, _RULE = "#146c3a", "#b3261e", "#dde2e9"
_TRIANGLE, _CIRCLE = "<path d='M9-7l7.5 13h-15z'", "<circle cx='9' r='6.5'"
# Each is drawn in a box 18 wide, centred on y = 0. Green is solid and red is hollow, so neither rests on colour.
LIGHTS = {
    "ow-green-triangle": f"{_TRIANGLE} fill='{_GREEN}'/>",
    "ow-green-circle": f"{_CIRCLE} fill='{_GREEN}'/>",
    "ow-red-triangle": f"{_TRIANGLE} fill='none' stroke='{_RED}' stroke-width='1.5'/>",
    "ow-red-circle": f"{_CIRCLE} fill='none' stroke='{_RED}' stroke-width='1.5'/>",
}
_COLOURS = {"ow-pass": _GREEN, "ow-high": _GREEN, "ow-fail": _RED, "ow-low": _RED}
_SIZE, _SMALL, _PADDING = 14, 11, 6


class _Run(NamedTuple):
    """A cell's words in one size; or its light, with a question mark if that is provisional."""

    words: str
    size: int
    colour: str
    bold: bool
    light: str = ""


def element_text(element: Element) -> str:
    return plain(element.text_content()).strip()


def table_svg(table: Element, width: int) -> tuple[str, float]:
    """Its drawing, from the origin, and its height. Columns share the width by how much they hold."""
    rows = [[list(_runs(cell)) for cell in row] for row in table.iter("tr")]
    columns = [[run for cell in column for run in cell] for column in zip(*rows, strict=True)]
    least = [_widest(runs, by_word=True) for runs in columns]
    wanted = [min(_widest(runs, by_word=False), width / 2) - own + 1 for runs, own in zip(columns, least, strict=True)]
    # Many models make the whole table smaller, since words cannot be narrower than they are.
    room = max(width, sum(least))
    widths = [
        own + (room - sum(least)) * max(more, 1) / sum(max(each, 1) for each in wanted)
        for own, more in zip(least, wanted, strict=True)
    ]
    parts, top = [], 0.0
    for row in rows:
        cells = [_cell(runs, sum(widths[:at]), top + _PADDING, widths[at] - _PADDING) for at, runs in enumerate(row)]
        top = max(bottom for _, bottom in cells) + _PADDING
        parts += [*(drawing for drawing, _ in cells), f"<path d='M0 {top:g}h{room:.0f}' stroke='{_RULE}'/>"]
    return f"<g transform='scale({width / room:.3f})'>{''.join(parts)}</g>", round(top * width / room)


def table_in_words(table: Element) -> Iterator[str]:
    """A line for each row, for a reader who cannot see the image."""

    def words(cell: Element) -> str:
        said = (f"{run.light.removeprefix('ow-').replace('-', ' ')}{run.words}" for run in _runs(cell))
        return ", ".join(filter(None, said))

    headings, *rows = ([words(cell) for cell in row] for row in table.iter("tr"))
    for first, *rest in rows:
        yield f"{first}: {'; '.join(f'{name} {cell}' for name, cell in zip(headings[1:], rest, strict=True))}"


def _runs(cell: Element) -> Iterator[_Run]:
    classes = [name for each in cell.iter("*") for name in each.classes]
    if "ow-light" in classes:
        light = next((name for name in classes if name in LIGHTS), "")
        yield _Run("?" if "ow-provisional" in classes else "" if light else "–", _SIZE, svg.INK, True, light)
    colour = next((_COLOURS[name] for name in classes if name in _COLOURS), None)
    is_heading = cell.getparent().getparent().tag == "thead"
    if words := plain("".join(cell.xpath(".//text()[not(ancestor::small)]"))).strip():
        bold = is_heading or bool(colour) or "ow-total" in cell.getparent().classes
        yield _Run(words, 12 if is_heading else _SIZE, colour or (svg.MUTED if is_heading else svg.INK), bold)
    for small in cell.iter("small"):
        yield _Run(element_text(small), _SMALL, svg.MUTED, False)


def _widest(runs: list[_Run], *, by_word: bool) -> float:
    pieces = ((piece, run) for run in runs for piece in (run.words.split(" ") if by_word else [run.words]))
    widths = (text_width(piece[:20] if by_word else piece, run.size * 1.08) for piece, run in pieces)
    return max([24, *widths]) + _PADDING + 1


def _cell(runs: list[_Run], left: float, top: float, width: float) -> tuple[str, float]:
    """Its drawing, and where it ends."""
    parts = []
    for run in runs:
        if run.light:
            parts.append(f"<g transform='translate({left:.0f} {top + 9:g})'>{LIGHTS[run.light]}</g>")
        style = f"font-size='{run.size}' fill='{run.colour}' font-weight='{'bold' if run.bold else 'normal'}'"
        for line in list(wrapped(run.words, run.size * 1.08, width)) or [""]:
            parts.append(
                f"<text x='{left + (18 if run.light else 0):.0f}' y='{top + run.size:g}' {style}>{escape(line)}</text>"
            )
            top += round(run.size * 1.3)
    return "".join(parts), top
