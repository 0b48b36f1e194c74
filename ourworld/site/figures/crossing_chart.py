"""Crossings as charts: two groups' figures joined by a line, or the share of someone who is missing."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from ourworld.results.crossings import Absence, Crossing
from ourworld.site import wording as w
from ourworld.site.figures import charts, svg
from ourworld.site.sentences.crossing_sentences import (
    crossed_measure,
    fewest_to_most,
    group_names,
    group_searched,
    printed,
    signed_difference,
    title,
)

_LEAST_CHARTED = 5  # pictures of each group, for a topic to have its own row
_WIDTH, _LABELS, _FIGURES, _LINE = 170, 104, 68, 13
_COLOURS = (svg.DRAWN, svg.MUTED)


def chart(findings: Sequence[Crossing | Absence]) -> Markup:
    first = findings[0]
    if isinstance(first, Absence):
        return charts.shares_chart(title(findings), {crossed_measure(first): _absence_rows(first)})
    return plot([each for each in findings if isinstance(each, Crossing)]).svg(title(findings))


def plot(crossings: Sequence[Crossing]) -> svg.Plot:
    """A row for each model with both groups' figures. Under a single model stand its topics, which have no verdict."""
    first = crossings[0]
    lines = [
        (
            each.header.model_title,
            [(group.estimate.value, group.n) for group in each.groups.values()],
            signed_difference(each) if each.found else "not clear",
        )
        for each in crossings
    ]
    if len(crossings) == 1 and first.topics > 1:
        topics = sorted(first.by_topic, key=lambda each: each.values[0] - each.values[1])
        shown = [each for each in topics if min(each.sizes) >= _LEAST_CHARTED]
        lines = [("All topics", *lines[0][1:])]
        lines += [(each.title, list(zip(each.values, each.sizes, strict=True)), "") for each in shown]
    names = [w.capital(name) for name in group_names(first)]
    rows = [
        {
            "row": at,
            "lines": charts.label_lines(label, 17),
            "group": name,
            "side": side,
            "value": value,
            "other": figures[1 - side][0],
            "on_left": (value, side) < (figures[1 - side][0], 1 - side),
            "printed": printed(first, value),
            "result": result,
            "hover": f"{label}, {name.lower()}: {printed(first, value)}, from {w.plural(n, 'picture')}",
        }
        for at, (label, figures, result) in enumerate(lines)
        for side, (name, (value, n)) in enumerate(zip(names, figures, strict=True))
    ]
    most_lines = max(len(charts.label_lines(label, 17)) for label, _, _ in lines)
    return svg.Plot(rows, _layers, (bool(first.category), most_lines))


def _absence_rows(finding: Absence) -> list[charts.Estimate]:
    label = w.capital(group_searched(finding))
    rows = [charts.Estimate(label, 0, 0, finding.bound, "none", f"{label}: 0 of {finding.n:,}")]
    for group, each in finding.others.items():
        if each.in_group:
            label, (share, low, high) = w.capital(w.as_people(finding.by, group)), finding.share_in(group)
            printed = w.rounded(share) + ("" if each.least == each.most else "+")
            hover = f"{label}: {fewest_to_most(each.least, each.most)} of {each.in_group:,}"
            rows.append(charts.Estimate(label, share, low, high, printed, hover))
    return rows


def _layers(shares: bool, most_lines: int) -> Any:
    import altair as alt

    # Fitted to the ages alone, the scale would make a gap of one year fill the chart.
    domain: Any = [0, 1] if shares else alt.DomainUnionWith(unionWith=[25, 50])
    scale = alt.Scale(domain=domain, zero=False, nice=False, padding=30 if shares else 20)
    axis = alt.Axis(
        title=None,
        **(svg.PERCENT_AXIS | {"values": [0, 0.5, 1]} if shares else {"tickCount": 4, "tickMinStep": 1, "format": "d"}),
    )
    legend = alt.Legend(
        title=None,
        orient="none",
        legendX=-_LABELS,
        legendY=-20,
        direction="horizontal",
        labelColor=svg.INK,
        labelFont="Liberation Sans",
        labelFontSize=12,
        labelLimit=190,
        aria=False,
    )
    by_group: Any = {"shorthand": "group:N", "sort": {"field": "side", "op": "min"}}
    rows = alt.Chart().encode(y=alt.Y("row:O", axis=None))
    dots = rows.encode(x=alt.X("value:Q", scale=scale, axis=axis))
    once = rows.transform_filter("datum.side == 0")
    centred = alt.ExprRef(f"(1 - length(datum.lines)) * {_LINE / 2}")
    align, outward = alt.ExprRef("datum.on_left ? 'right' : 'left'"), alt.ExprRef("datum.on_left ? -8 : 8")
    return alt.layer(
        dots.transform_filter("datum.side == 0").mark_rule(color=svg.MUTED, aria=False).encode(x2="other:Q"),
        dots.mark_point(filled=True, size=80, opacity=1).encode(
            color=alt.Color(**by_group, scale=alt.Scale(range=list(_COLOURS)), legend=legend),
            shape=alt.Shape(**by_group, scale=alt.Scale(range=["circle", "diamond"]), legend=legend),
            description="hover:N",
            tooltip="hover:N",
        ),
        dots.mark_text(fontSize=11, align=align, dx=outward, aria=False).encode(text="printed:N"),
        once.mark_text(align="left", limit=_LABELS - 4, lineHeight=_LINE, dy=centred, aria=False).encode(
            x=alt.value(-_LABELS), text="lines:N"
        ),
        once.mark_text(align="right", fontWeight="bold", aria=False).encode(
            x=alt.value(_WIDTH + _FIGURES), text="result:N"
        ),
    ).properties(width=_WIDTH, height=alt.Step(max(22, most_lines * _LINE + 4)))
