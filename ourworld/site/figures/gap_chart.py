"""One chart of drawn against real: a row for each topic, and in it a lane for each model."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ourworld.domain.features import PERSON_FEATURES
from ourworld.results.gaps import Gap
from ourworld.site import wording as w
from ourworld.site.figures import svg
from ourworld.site.sentences.gap_sentences import share_of_n
from ourworld.site.text import plain
from ourworld.site.wording import group_drawn

_SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down")  # so that nothing rests on colour
_LANE, _LINE, _LETTER = 9, 13, 6.3


class _Layout(NamedTuple):
    labels: int
    plot: int
    figures: int
    legend_columns: int


_NARROW, _WIDE = _Layout(104, 196, 40, 2), _Layout(230, 570, 50, 4)


class Lane(NamedTuple):
    """One model, or one revision."""

    name: str
    gaps: Sequence[Gap]


class TopicRow(NamedTuple):
    measure: str
    label: str
    gaps: dict[int, Gap]  # by lane

    @property
    def first(self) -> Gap:
        return next(iter(self.gaps.values()))


@dataclass(frozen=True)
class GapChart:
    lanes: Sequence[Lane]

    @cached_property
    def gaps(self) -> list[Gap]:
        return [gap for lane in self.lanes for gap in lane.gaps]

    @cached_property
    def places(self) -> list[str]:
        """Where the real figures are for."""
        return list(dict.fromkeys(w.region_name(gap.reference) for gap in self.gaps if not _is_own_figure(gap)))

    @cached_property
    def rows(self) -> list[TopicRow]:
        """Topics that count the same thing stand together, by rising real share. The largest such group is first."""
        alike: dict[str, dict[int, Gap]] = {}
        for at, lane in enumerate(self.lanes):
            for gap in lane.gaps:
                alike.setdefault(repr((gap.latest.key.topic, gap.meaning, gap.pooled.reference)), {})[at] = gap
        rows = [TopicRow(measure(next(iter(gaps.values()))), self._label(gaps), gaps) for gaps in alike.values()]
        measures = [row.measure for row in rows]
        return sorted(rows, key=lambda row: (-measures.count(row.measure), row.measure, row.first.pooled.reference))

    def plot(self, *, wide: bool = True) -> svg.Plot:
        layout = _WIDE if wide else _NARROW
        data: list[svg.Row] = []
        place, most_lines = 0, 1
        for at, row in enumerate(self.rows):
            if at == 0 or row.measure != self.rows[at - 1].measure:
                data.append({"row": place, "heading": row.measure})
                place += 1
            lines = textwrap.wrap(plain(row.label), int(layout.labels / _LETTER), max_lines=3, placeholder="…")
            real = row.first.pooled.reference
            data.append({"row": place, "lines": lines, "reference": real, "printed": w.pct(real)})
            data += [self._dot(place, lane, gap) for lane, gap in row.gaps.items()]
            place, most_lines = place + 1, max(most_lines, len(lines))
        step = max(_LANE * len(self.lanes) + 11, _LINE * most_lines + 4, 24)
        return svg.Plot(data, _layers, (layout, len(self.lanes), step))

    def _label(self, gaps: dict[int, Gap]) -> str:
        gap = next(iter(gaps.values()))
        notes = [w.reference_name(gap.reference)] if _is_own_figure(gap) else []
        if not notes and len(self.places) > 1 and gap.reference.region:
            notes.append(gap.reference.region)
        if any(each.graded for each in self.gaps) and not any(each.graded for each in gaps.values()):
            notes.append("not graded")
        return f"{gap.latest.header.title} ({', '.join(notes)})" if notes else gap.latest.header.title

    def _dot(self, place: int, lane: int, gap: Gap) -> svg.Row:
        share, low, high = gap.pooled.estimate
        drawn = f"{share_of_n(gap)} (95% interval {w.interval(gap.share)})"
        real = f"{w.reference_name(gap.reference)} {w.pct(gap.pooled.reference)}"
        return {
            "row": place,
            "lane": lane,
            "topic": gap.latest.key.topic,
            "model": self.lanes[lane].name,
            "share": share,
            "low": low,
            "high": high,
            "reference": gap.pooled.reference,
            "hover": f"{gap.latest.header.title}, {self.lanes[lane].name}: {drawn}; {real}",
        }


def chart_of_models(gaps: Sequence[Gap]) -> GapChart:
    """A lane for each model. A study's ungraded topics would crowd out the column's own, so appear only alone."""
    graded = {gap.latest.key.topic for gap in gaps if gap.graded}
    shown = [gap for gap in gaps if gap.latest.key.topic in graded] or gaps
    models = sorted({gap.latest.key.model for gap in shown})
    own = [[gap for gap in shown if gap.latest.key.model == model] for model in models]
    titles = [each[0].latest.header.model_title for each in own]
    names = [
        title if titles.count(title) == 1 else f"{title} ({model})" for title, model in zip(titles, models, strict=True)
    ]
    return GapChart(list(map(Lane, names, own)))


def measure(gap: Gap) -> str:
    """What a share is of, as a heading: 'Women', 'Travel: car'."""
    header = gap.latest.header
    if gap.feature not in PERSON_FEATURES:
        return f"{w.feature_name(gap.feature, header)}: {w.category_name(gap.feature, gap.category, header)}"
    return w.capital(group_drawn(header, gap.feature, gap.category))


def _is_own_figure(gap: Gap) -> bool:
    return gap.reference.assumed or bool(gap.reference.ceiling)


def _layers(layout: _Layout, lanes: int, step: int) -> Any:
    import altair as alt

    def x(field: str) -> Any:
        axis = alt.Axis(orient="top", title=None, gridOpacity=0.6, **svg.PERCENT_AXIS)
        return alt.X(f"{field}:Q", scale=alt.Scale(domain=[0, 1], padding=7), axis=axis)

    width = layout.labels + layout.plot + layout.figures
    legend = alt.Legend(
        title=None,
        orient="none",
        legendX=-layout.labels,
        legendY=-28 - 16 * math.ceil(lanes / layout.legend_columns),
        direction="horizontal",
        columns=layout.legend_columns,
        labelLimit=width / layout.legend_columns - 30,
        labelColor=svg.INK,
        labelFont="Liberation Sans",
        labelFontSize=12,
        aria=False,
    )
    by_model: Any = {"shorthand": "model:N", "sort": {"field": "lane", "op": "min"}}

    rows = alt.Chart().encode(y=alt.Y("row:O", axis=None, scale=alt.Scale(type="band", padding=0)))
    headings, topics = (rows.transform_filter(f"isValid(datum.{field})") for field in ("heading", "lines"))
    offsets = [step / 2 + _LANE * (at - (lanes - 1) / 2) for at in range(lanes)]
    dots = rows.transform_filter("isValid(datum.lane)").encode(
        yOffset=alt.YOffset("lane:Q", scale=alt.Scale(domain=[0, max(lanes - 1, 1)], range=[offsets[0], offsets[-1]])),
    )
    colours = alt.Scale(range=list(svg.SERIES))
    lines = dots.encode(stroke=alt.Stroke(**by_model, scale=colours, legend=None))
    left, right = alt.value(-layout.labels), alt.value(layout.plot + layout.figures)
    centred = alt.ExprRef(f"(1 - length(datum.lines)) * {_LINE / 2}")
    return (
        alt.layer(
            topics.mark_rule(color=svg.RULE, yOffset=step / 2, aria=False).encode(x=left, x2=right),
            headings.mark_text(align="left", fontWeight="bold", limit=width, dy=step / 2 - 11, aria=False).encode(
                x=left, text="heading:N"
            ),
            topics.mark_text(align="left", limit=layout.labels - 2, lineHeight=_LINE, dy=centred, aria=False).encode(
                x=left, text="lines:N"
            ),
            topics.mark_text(align="right", color=svg.REAL, fontWeight="bold", aria=False).encode(
                x=right, text="printed:N"
            ),
            lines.mark_rule(strokeWidth=7, opacity=0.22, aria=False).encode(x=x("low"), x2="high:Q"),
            lines.mark_rule(strokeWidth=1.2, aria=False).encode(x=x("reference"), x2="share:Q"),
            topics.mark_tick(color=svg.REAL, thickness=2.5, size=step - 7, opacity=1, aria=False).encode(
                x=x("reference")
            ),
            dots.mark_point(filled=True, size=75, opacity=1).encode(
                x=x("share"),
                color=alt.Color(**by_model, scale=colours, legend=legend),
                shape=alt.Shape(**by_model, scale=alt.Scale(range=list(_SHAPES)), legend=legend),
                description="hover:N",
                tooltip="hover:N",
            ),
        )
        .resolve_scale(stroke="independent", color="independent", shape="independent")
        .properties(width=layout.plot, height={"step": step, "for": "position"})
    )
