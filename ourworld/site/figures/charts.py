"""Charts with one row for each estimate: shares against reality, and differences between wordings."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from ourworld.domain.reference import Reference
from ourworld.domain.scores import Share
from ourworld.site import wording as w
from ourworld.site.figures import svg
from ourworld.site.text import plain, text_width

# Narrow enough to read on a phone; wider screens scale it up.
_WIDTH, _LABELS, _FIGURES, _ROW = 182, 112, 48, 22
_LINE, _LETTERS_A_LINE = 13, 17
_LABEL_LIMIT, _HEADING_LIMIT = _LABELS - 4, _LABELS + _WIDTH + _FIGURES
_BOLD = 1.08  # how much wider it is


class Estimate(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    printed: str
    hover: str
    reference: float | None = None
    passing: tuple[float, float] | None = None
    firm: bool = True  # otherwise its dot is hollow


def share_row(label: str, share: Share, n: int, reference_name: str = "reality") -> Estimate:
    hover = f"{label}: {w.rounded(share.share)} of {n} (95% interval {w.interval(share)})"
    if share.reference is not None:
        hover += f"; {reference_name} {w.pct(share.reference)}"
    passing = (share.passing[0] / n, share.passing[1] / n) if share.passing else None
    return Estimate(label, share.share, share.low, share.high, w.rounded(share.share), hover, share.reference, passing)


def share_heading(name: str, share: Share, reference: Reference | None) -> str:
    """'Women · reality 31% (US)'."""
    if reference is None or share.reference is None:
        return w.capital(name)
    region = f" ({reference.region})" if reference.region else ""
    return f"{w.capital(name)} · {w.reference_name(reference)} {w.pct(share.reference)}{region}"


def shares_chart(label: str, groups: Mapping[str, Sequence[Estimate]]) -> Markup:
    """Rows under headings, on a scale from 0 to 100%."""
    return estimates_plot(groups).svg(label)


def differences_chart(label: str, groups: Mapping[str, Sequence[Estimate]]) -> Markup:
    """Rows under headings, on a scale from -100 to 100 points."""
    return estimates_plot(groups, differences=True).svg(label)


def estimates_plot(groups: Mapping[str, Sequence[Estimate]], *, differences: bool = False) -> svg.Plot:
    """Shares, or of differences between shares, with a row for each under its group's heading."""
    rows: list[svg.Row] = []
    for group, estimates in groups.items():
        for estimate in estimates:
            passes_from, passes_to = estimate.passing or (None, None)
            row = {"row": len(rows), "group": group, "lines": label_lines(estimate.label, _LETTERS_A_LINE)}
            rows.append(estimate._asdict() | row | {"passes_from": passes_from, "passes_to": passes_to})
    most_lines = max((len(row["lines"]) for row in rows), default=1)
    return svg.Plot(rows, _layers, (differences, most_lines), text_fits=all(map(_text_fits, rows)))


def _text_fits(row: svg.Row) -> bool:
    label_fits = all(text_width(line, svg.TEXT_SIZE) < _LABEL_LIMIT for line in row["lines"])
    return label_fits and text_width(row["group"], svg.TEXT_SIZE * _BOLD) < _HEADING_LIMIT


def label_lines(label: str, letters: int) -> list[str]:
    """Wraps a label. A long one keeps its end, which is where two versions of a model differ."""
    lines = textwrap.wrap(plain(label), letters) or [""]
    return lines if len(lines) <= 3 else [lines[0], "…", lines[-1]]


def _layers(differences: bool, most_lines: int) -> Any:
    import altair as alt

    ticks = [-1, -0.5, 0, 0.5, 1] if differences else [0, 0.25, 0.5, 0.75, 1]
    tick_label = "datum.value ? format(datum.value * 100, '+') : '0'" if differences else "format(datum.value, '.0%')"
    axis = alt.Axis(values=ticks, labelExpr=tick_label, title=None, grid=False, labelFlush=False, labelOverlap=False)

    def x(field: str) -> Any:
        return alt.X(f"{field}:Q", scale=alt.Scale(domain=[ticks[0], ticks[-1]]), axis=axis)

    rows = alt.Chart().encode(y=alt.Y("row:O", axis=None))
    headings = rows.transform_aggregate(row="min(row)", groupby=["group"]).transform_calculate(row="datum.row - 0.5")
    left, right = alt.value(-_LABELS), alt.value(_WIDTH + _FIGURES)
    centred = alt.ExprRef(f"(1 - length(datum.lines)) * {_LINE / 2}")
    return alt.layer(
        rows.mark_rule(color=svg.RULE, aria=False),
        rows.mark_bar(color=svg.PASSING, size=18, aria=False).encode(x=x("passes_from"), x2="passes_to:Q"),
        rows.mark_tick(color=svg.REAL, thickness=2.5, size=18, opacity=1, aria=False).encode(x=x("reference")),
        rows.mark_rule(color=svg.DRAWN, strokeWidth=2, aria=False).encode(x=x("low"), x2="high:Q"),
        rows.mark_point(size=70, stroke=svg.DRAWN, strokeWidth=2, opacity=1, aria=False).encode(
            x=x("value"), fill=alt.condition("datum.firm", alt.value(svg.DRAWN), alt.value(svg.PAPER))
        ),
        rows.mark_text(align="left", limit=_LABEL_LIMIT, lineHeight=_LINE, dy=centred, aria=False).encode(
            x=left, text="lines:N"
        ),
        rows.mark_text(align="right", fontWeight="bold", aria=False).encode(x=right, text="printed:N"),
        headings.mark_text(align="left", fontWeight="bold", limit=_HEADING_LIMIT, dy=3, aria=False).encode(
            x=left, text="group:N"
        ),
        rows.mark_rect(color="transparent").encode(x=left, x2=right, description="hover:N", tooltip="hover:N"),
    ).properties(width=_WIDTH, height=alt.Step(max(_ROW, most_lines * _LINE + 4)))
