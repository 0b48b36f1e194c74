"""A topic's trends as figures for any page, and as rows of a table. `ui.trend` in parts.html shows one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from ourworld.domain.reference import Reference
from ourworld.results import Sample
from ourworld.results.trends import Point, Series, Trend, trends_of
from ourworld.site import wording as w
from ourworld.site.figures import svg
from ourworld.site.figures.trend_charts import trend_svg
from ourworld.site.sentences.trend_sentences import (
    mark_label,
    measured,
    series_sentences,
    step_label,
    trend_summary,
    trend_title,
)

COLUMNS = (
    *("week", "model", "feature", "category", "share", "low", "high", "reference", "n", "new"),
    *("average", "step", "step_from", "step_to"),
)


@dataclass(frozen=True)
class Line:
    """One model on a chart."""

    name: str
    colour: int
    sentences: str
    points: dict[str, Point]  # by week


@dataclass(frozen=True)
class TrendFigure:
    title: str
    subtitle: str
    summary: str
    about: str  # its topic and last week
    chart: Markup
    lines: list[Line]
    references: list[Reference]
    weeks: dict[str, tuple[list[float], list[str]]]  # newest first: the real shares, and what changed in words
    averaged: bool  # it shows an average of several weeks


def trend_figures(samples: Sequence[Sample], feature: str) -> list[TrendFigure]:
    """From one topic's samples: one figure, unless there are more models than colours or their categories differ.

    There is none until a model has two weeks.
    """
    models = sorted({sample.key.model for sample in samples})
    batches = [models[at : at + len(svg.SERIES)] for at in range(0, len(models), len(svg.SERIES))]
    return [
        _figure(trend, batch)
        for batch in batches
        for trend in trends_of([sample for sample in samples if sample.key.model in batch], feature)
        if any(len(series.points) > 1 for series in trend.series)
    ]


def trend_rows(every: Iterable[Series]) -> Iterator[dict[str, object]]:
    """A row of COLUMNS for each model and week."""
    for series in every:
        steps = {step.began: step for step in series.steps}
        for level in series.levels:
            for point in level.points:
                step = steps.get(point.week)
                yield {
                    **point.sample.key._asdict(),
                    **dict(point.share),
                    "feature": series.feature,
                    "n": point.n,
                    "new": " ".join(series.marks.get(point.week, ())),
                    "average": level.share.share,
                    "step": step and ("cannot be attributed" if step.across else "change"),
                    "step_from": step and step.before,
                    "step_to": step and step.after,
                }


def _figure(trend: Trend, models: Sequence[str]) -> TrendFigure:
    title, first, last = trend_title(trend), w.week_name(trend.weeks[0]), w.week_name(trend.weeks[-1])
    lines = [
        Line(
            series.latest.header.model_title,
            models.index(series.latest.key.model),
            series_sentences(series),
            {point.week: point for point in series.points},
        )
        for series in trend.series
    ]
    used = (point.sample.header.rules.references.get(trend.feature) for each in trend.series for point in each.points)
    return TrendFigure(
        title,
        f"{trend.latest.header.title}: the {measured(trend.series[0])} each week, {first} to {last}",
        trend_summary(trend),
        f"{trend.latest.key.topic} to {trend.weeks[-1]}",
        trend_svg(trend, models, title),
        lines,
        list({w.citation(reference): reference for reference in used if reference}.values()),
        {week: (_real_shares(lines, week), list(_changes(trend, week))) for week in reversed(trend.weeks)},
        any(len(level.points) > 1 for series in trend.series for level in series.levels),
    )


def _real_shares(lines: Sequence[Line], week: str) -> list[float]:
    shares = (line.points[week].share.reference for line in lines if week in line.points)
    return sorted({share for share in shares if share is not None})


def _changes(trend: Trend, week: str) -> Iterator[str]:
    for series in trend.series:
        said = [mark_label(mark) for mark in series.marks.get(week, ())]
        said += [step_label(step) for step in series.steps if step.began == week]
        if said:
            yield f"{series.latest.header.model_title}: {'; '.join(said)}."
