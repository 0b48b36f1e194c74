"""Charts of a share over the weeks, with the models together."""

import math
import textwrap
from calendar import timegm
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from ourworld.domain.weeks import monday_of
from ourworld.results import Sample
from ourworld.results.trends import Series, Trend, trends_of
from ourworld.site import wording as w
from ourworld.site.figures import charts, svg
from ourworld.site.sentences.trend_sentences import mark_label, measured, step_label, trend_title
from ourworld.site.text import plain, shorten, text_width
from ourworld.support.errors import OurworldError

if TYPE_CHECKING:
    from altair import LayerChart, VConcatChart

Row = dict[str, Any]

_NARROW, _WIDE = 226, 760
_ROOM_FOR_A_DOT, _ROOM_FOR_A_DATE, _ROOM_FOR_A_NAME = 9, 64, 140
_WEEK = 7 * 86_400_000  # milliseconds
_LINE, _NOTE_SIZE, _MOST_LANES = 13, 11, 5


def notebook_chart(samples: Sequence[Sample], feature: str) -> "LayerChart | VConcatChart":
    """An altair chart of one topic's samples, in its main wording, with every model and the real share.

    It is a trend, or for a single week each model's share with its 95% interval.
    """
    import altair as alt

    trends = trends_of(samples, feature)
    if not trends:
        known = sorted({name for sample in samples for name in sample.scores.features if trends_of([sample], name)})
        raise OurworldError(
            f"There are no results for '{feature}' to chart. There are for: {', '.join(known) or 'none'}."
        )
    drawn = [_titled(trend) for trend in trends]
    return drawn[0] if len(drawn) == 1 else alt.vconcat(*drawn).resolve_scale(color="independent")


def trend_svg(trend: Trend, models: Sequence[str], label: str) -> Markup:
    """For a page. A model's place in `models` gives its colour.

    It is drawn twice, since text that is scaled down to fit a phone cannot be read.
    """
    narrow, wide = (_plot(trend, models, width).svg(label) for width in (_NARROW, _WIDE))
    return Markup('<div class="ow-narrow">{}</div><div class="ow-wide">{}</div>').format(narrow, wide)


def _titled(trend: Trend) -> "LayerChart":
    import altair as alt

    header, share = trend.latest.header, measured(trend.series[0])
    reference = header.rules.references.get(trend.feature)
    source = [f"{w.capital(w.reference_name(reference))}: {w.citation(reference)}"] if reference else []
    if len(trend.weeks) > 1:
        chart = _plot(trend, [series.latest.key.model for series in trend.series], _WIDE).chart()
        title, about = (
            trend_title(trend),
            f"{header.title}: each week, its 95% interval and the average between changes",
        )
    else:
        groups: dict[str, list[charts.Estimate]] = {}
        for point in (series.points[0] for series in trend.series):
            own = point.sample.header
            heading = charts.share_heading(share, point.share, own.rules.references.get(trend.feature))
            groups.setdefault(heading, []).append(charts.share_row(own.model_title, point.share, point.n))
        chart = charts.estimates_plot(groups).chart()
        title, about = header.title, f"Week of {w.week_name(header.week)}, with 95% intervals"
    chart.title = alt.Title(title, subtitle=[about, *source], anchor="start")
    return chart


def _plot(trend: Trend, models: Sequence[str], width: int) -> svg.Plot:
    rows = {
        (series.latest.key.model, row["week"]): row | {"colour": models.index(series.latest.key.model)}
        for series in trend.series
        for row in _rows(series)
    }
    first, last = trend.weeks[0], trend.weeks[-1]
    weeks = {week: [row for row in rows.values() if row["week"] == week] for week in trend.weeks}
    _add_references_and_hovers(weeks)
    _add_end_labels(trend, rows, weeks[last][0], width)
    _add_notes(trend, rows, weeks, width)
    return svg.Plot(list(rows.values()), _layers, (first, last, len(trend.series) > 1, width))


def _rows(series: Series) -> Iterator[Row]:
    """A row for each week. A missed week or a change of method starts a new `run`, and so breaks the line."""
    breaks = {step.began for step in series.steps if step.across}
    run, previous = 0, _milliseconds(series.points[0].week)
    for number, level in enumerate(series.levels):
        for point in level.points:
            monday = _milliseconds(point.week)
            run += monday - previous > _WEEK or point.week in breaks
            previous = monday
            yield point.share.model_dump(include={"category", "share", "low", "high", "reference"}) | {
                "model": series.latest.header.model_title,
                "week": point.week,
                "n": point.n,
                "average": level.share.share if len(level.points) > 1 else None,
                "monday": monday,
                "run": run,
                "level": number,
                "labels": [],
                "notes": [],
            }


def _add_references_and_hovers(weeks: dict[str, list[Row]]) -> None:
    """To the first row of each week, so that they are drawn once."""
    run, previous = 0, None
    for week, rows in weeks.items():
        run += rows[0]["reference"] != previous
        previous = rows[0]["reference"]
        shares = (
            f"{row['model']} {w.rounded(row['share'])} ({w.rounded(row['low'])} to {w.rounded(row['high'])})"
            for row in rows
        )
        rows[0] |= {"reference_run": run, "hover": f"{w.week_name(week)}: {'; '.join(shares)}"}


def _add_end_labels(trend: Trend, rows: dict[tuple[str, str], Row], last: Row, width: int) -> None:
    """Names each line at its end, moving the names apart where they would collide."""
    labels = []
    for series in trend.series:
        row, level = rows[series.latest.key.model, series.points[-1].week], series.levels[-1].share.share
        lines = charts.label_lines(row["model"], 13 if width == _NARROW else 22)
        labels.append((level, {"lines": lines, "colour": row["colour"]}, row))
    if last["reference"] is not None:
        reference = trend.latest.header.rules.references.get(trend.feature)
        name = f"{w.capital(w.reference_name(reference))} {w.pct(last['reference'])}"
        labels.append((last["reference"], {"lines": textwrap.wrap(name, 14), "colour": None}, last))
    # A model that was dropped long before is named where its line stops, clear of the others.
    near = (last["monday"] - _milliseconds(trend.weeks[0])) * _ROOM_FOR_A_NAME / width
    columns: list[list[tuple[float, Row, Row]]] = []
    for each in sorted(labels, key=lambda each: each[2]["monday"]):
        if not columns or each[2]["monday"] - columns[-1][-1][2]["monday"] > near:
            columns.append([])
        columns[-1].append(each)
    for column in columns:
        column.sort(key=lambda each: -each[0])
        heights = [len(label["lines"]) * _LINE + 2 for _, label, _ in column]
        tops = spread([(1 - level) * _height(width) for level, _, _ in column], heights, _height(width) + _LINE / 2)
        for top, (_, label, row) in zip(tops, column, strict=True):
            row["labels"].append(label | {"top": top})


def spread(middles: Sequence[float], heights: Sequence[float], bottom: float) -> list[float]:
    """The tops of boxes, in order, each near its middle, none overlapping and none below `bottom`."""
    tops: list[float] = []
    floor = -math.inf
    for middle, height in zip(middles, heights, strict=True):
        tops.append(max(middle - height / 2, floor))
        floor = tops[-1] + height
    for at in reversed(range(len(tops))):
        bottom = tops[at] = min(tops[at], bottom - heights[at])
    return tops


def _notes(trend: Trend, rows: dict[tuple[str, str], Row], weeks: dict[str, list[Row]]) -> Iterator[tuple[Row, Row]]:
    """Each annotation with its row: the steps first, then what was new; the latest first."""
    steps = [(step, series) for series in trend.series for step in series.changes]
    for step, series in sorted(steps, key=lambda each: each[0].began, reverse=True):
        row = rows[series.latest.key.model, step.began]
        name = f"{shorten(row['model'], 22)}: " if len(trend.series) > 1 else ""
        yield row, {"text": name + step_label(step), "colour": row["colour"]}
    for week in reversed(weeks):
        present = [series for series in trend.series if (series.latest.key.model, week) in rows]
        for mark in dict.fromkeys(mark for series in present for mark in series.marks.get(week, ())):
            marked = [series for series in present if mark in series.marks.get(week, ())]
            if len(marked) == len(present) and (len(marked) > 1 or len(trend.series) == 1):
                yield weeks[week][0], {"text": w.capital(mark_label(mark)), "colour": None}
                continue
            for row in (rows[series.latest.key.model, week] for series in marked):
                yield row, {"text": f"{shorten(row['model'], 22)}: {mark_label(mark)}", "colour": row["colour"]}


def _add_notes(trend: Trend, rows: dict[tuple[str, str], Row], weeks: dict[str, list[Row]], width: int) -> None:
    """Puts annotations in lanes above the chart. One that finds no room keeps its dotted line, and is in the table."""
    first, last = _milliseconds(trend.weeks[0]), _milliseconds(trend.weeks[-1])
    lanes: list[list[tuple[float, float]]] = [[] for _ in range(_MOST_LANES)]
    for row, note in _notes(trend, rows, weeks):
        size = text_width(note["text"], _NOTE_SIZE)
        at = (row["monday"] - first) / (last - first + _WEEK) * width
        left = max(min(at - size / 2, width + 70 - size), -30)
        free = (lane for lane in lanes if all(left > end + 12 or left + size < start - 12 for start, end in lane))
        lane = next(free, None)
        if lane is None:
            row["notes"].append(note | {"text": "", "left": left, "lane": 0})
        else:
            lane.append((left, left + size))
            row["notes"].append(note | {"text": plain(note["text"]), "left": left, "lane": lanes.index(lane)})


def _height(width: int) -> int:
    return 170 if width == _NARROW else 200


def _milliseconds(week: str) -> int:
    """The week's Monday as a time on a chart, which unlike a date means the same in every time zone."""
    return timegm(monday_of(week).timetuple()) * 1000


def _ticks(mondays: range, width: int) -> dict[str, Any]:
    """Mondays, months or years, far enough apart for their labels."""
    weeks_apart = _ROOM_FOR_A_DATE * len(mondays) / width
    if len(mondays) <= 16:
        return {"format": "%-d %b", "values": list(mondays[:: math.ceil(weeks_apart)])}
    if months := [step for step in (1, 2, 3, 4, 6) if step * 4.3 >= weeks_apart]:
        return {"format": "%b %Y", "tickCount": {"interval": "month", "step": months[0]}}
    return {"format": "%Y", "tickCount": {"interval": "year", "step": math.ceil(weeks_apart / 52)}}


def _layers(first: str, last: str, several: bool, width: int) -> Any:
    import altair as alt

    mondays = range(_milliseconds(first), _milliseconds(last) + 1, _WEEK)
    dates = alt.Axis(title=None, grid=False, labelOverlap=False, labelFlush=False, **_ticks(mondays, width))
    domain = [mondays[0] - _WEEK // 2, mondays[-1] + _WEEK // 2]
    palette = alt.Scale(domain=list(range(len(svg.SERIES))), range=list(svg.SERIES))

    def x(field: str = "monday") -> Any:
        return alt.X(f"{field}:T", scale=alt.Scale(type="utc", domain=domain), axis=dates)

    def y(field: str = "share") -> Any:
        return alt.Y(f"{field}:Q", scale=alt.Scale(domain=[0, 1]), axis=svg.PERCENT_AXIS, title=None)

    def colour(field: str, otherwise: str) -> Any:
        own = alt.Color(f"{field}:N", scale=palette, legend=None)
        return alt.when(f"isValid(datum.{field})").then(own).otherwise(alt.value(otherwise))

    rows = alt.Chart()
    drawn = rows.encode(x=x(), y=y(), color=alt.Color("colour:N", scale=palette, legend=None))
    interval = drawn.encode(y=y("low"), y2="high:Q")
    lone = "datum.weeks_in_run == 1"
    roomy = width / len(mondays) >= _ROOM_FOR_A_DOT
    spans: dict[str, Any] = {"start": "min(start)", "end": "max(end)"}
    notes = rows.transform_flatten(["notes"]).transform_calculate(tint="datum.notes.colour", text="datum.notes.text")
    labels = rows.transform_flatten(["labels"]).transform_calculate(
        tint="datum.labels.colour", text="datum.labels.lines"
    )
    lane = f"-8 - {_LINE + 1} * datum.notes.lane"
    bands = [
        interval.mark_area(opacity=0.16, aria=False).encode(detail="run:N"),
        interval.transform_filter(lone).mark_rule(opacity=0.16, strokeWidth=6, aria=False),
    ]
    layers = [
        # Several models' intervals would hide each other, so a page shows only that of the model picked.
        *(band.properties(name=f"{svg.WHEN_PICKED}_{at}") if several else band for at, band in enumerate(bands)),
        notes.mark_rule(strokeDash=[2, 3], y=-3, y2="height", aria=False).encode(
            x=x("start"), color=colour("tint", svg.MUTED)
        ),
        drawn.mark_line(strokeWidth=1.2, opacity=0.6, strokeJoin="round", aria=False).encode(detail="run:N"),
        (drawn if roomy else drawn.transform_filter(lone)).mark_circle(size=20, opacity=1, aria=False),
        drawn.transform_aggregate(groupby=["colour", "level", "average"], **spans)
        .mark_rule(strokeWidth=3, aria=False)
        .encode(x=x("start"), x2="end:T", y=y("average")),
        rows.transform_filter("isValid(datum.reference_run)")
        .transform_aggregate(groupby=["reference_run", "reference"], **spans)
        .mark_rule(color=svg.REAL, strokeWidth=2, strokeDash=[6, 3], aria=False)
        .encode(x=x("start"), x2="end:T", y=y("reference")),
        labels.mark_text(align="left", baseline="top", fontWeight="bold", lineHeight=_LINE, dx=6, aria=False).encode(
            x=x("end"), y=alt.value(alt.ExprRef("datum.labels.top")), text="text:N", color=colour("tint", svg.REAL)
        ),
        notes.mark_text(align="left", baseline="bottom", fontSize=_NOTE_SIZE, aria=False).encode(
            x=alt.value(alt.ExprRef("datum.notes.left")),
            y=alt.value(alt.ExprRef(lane)),
            text="text:N",
            color=colour("tint", svg.MUTED),
        ),
    ]
    if roomy or width > _NARROW:
        hover = rows.transform_filter("datum.hover").mark_rect(color="transparent")
        layers.append(hover.encode(x=x("start"), x2="end:T", description="hover:N", tooltip="hover:N"))
    return (
        alt.layer(*layers)
        .transform_calculate(start=f"datum.monday - {_WEEK // 2}", end=f"datum.monday + {_WEEK // 2}")
        .transform_joinaggregate(weeks_in_run="count()", groupby=["colour", "run"])
        .properties(width=width, height=_height(width))
    )
