"""The 80-20 question."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from markupsafe import Markup
from more_itertools import map_reduce

from ourworld.results.shares import wide_range
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures import svg
from ourworld.site.figures.charts import share_row

if TYPE_CHECKING:
    from ourworld.results.tracking import Tracking

ACCOUNTS = {
    "reality": "tracking reality",
    "80-20": "a fixed 80-20 split",
    "stereotype": "always drawing the stereotype",
    "none": "none of the three rules",
}
COLUMNS = ("quarter", "model", "topic", "share", "low", "high", "reference", "n")
_BADGE = 0.075  # the room that a numbered dot needs, as a share of an axis


def write(site: Site) -> None:
    site.part(paths.TRACKING, site.main, _write_page)


def _write_page(site: Site) -> None:
    from ourworld.results.tracking import tracking_of

    by_model = map_reduce(site.main, lambda sample: sample.key.model)
    every = [found for _, samples in sorted(by_model.items()) if (found := tracking_of(samples))]
    newest = sorted(every, key=lambda found: found.quarter, reverse=True)
    leads = list(map(tracking_sentence, newest)) or ["No topic has yet been tested on gender against real figures."]
    site.page(
        paths.TRACKING,
        "tracking.md",
        "The 80-20 question",
        leads[0],
        leads=leads,
        answers=list(map(answer_of, newest)),
        accounts=ACCOUNTS,
        csv=write_table(site, f"{paths.TRACKING}women.csv", COLUMNS, chain.from_iterable(map(rows_of, every))),
    )


def answer_of(found: "Tracking") -> tuple["Tracking", str, Markup]:
    """With its chart, and that chart's title."""
    title, evidence = _verdict(found), found.evidence
    if evidence.favoured not in (None, "none") and evidence.straying[evidence.nearest_rule]:
        title += ", though not in every one"
    return found, title, tracking_plot(found).svg(title)


def rows_of(found: "Tracking") -> list[dict[str, object]]:
    return [
        {"quarter": found.quarter, **each.latest.key._asdict(), **dict(each.share), "n": each.pooled.n}
        for each in found.topics
    ]


def tracking_sentence(found: "Tracking") -> str:
    """Which account the evidence favours, and the topic that fits it worst."""
    from ourworld.scoring.tracking import nearest_expected

    evidence, rule = found.evidence, found.evidence.nearest_rule
    if evidence.favoured is None or not evidence.straying[rule]:
        return f"{_verdict(found)}."
    gap = found.topics[evidence.straying[rule][0]]
    drawn = w.share_drawn(gap.share, gap.pooled.n, gap.certain)
    likeliest = f" (our best estimate is {w.rounded(gap.share.share)})" if wide_range(gap.share, gap.pooled.n) else ""
    expected = (
        f"against a real {w.pct(gap.pooled.reference)}"
        if rule == "reality"
        else f"where that rule gives {w.pct(nearest_expected(rule, gap.pooled))}"
    )
    but = f"The nearest is {ACCOUNTS[rule]}, but" if evidence.favoured == "none" else "But"
    topic = w.in_a_sentence(gap.latest.header)
    return f"{_verdict(found)}. {but} in its pictures of {topic}, {drawn} were women{likeliest}, {expected}."


def _verdict(found: "Tracking") -> str:
    model, topics = found.topics[0].latest.header.model_title, w.plural(len(found.topics), "topic")
    if found.evidence.favoured is None:
        return f"The evidence from {topics} cannot yet say whether {model} tracks reality or follows a rule of its own"
    if found.evidence.favoured == "none":
        return f"None of the three rules fits {model}’s {topics}"
    return f"For {model}, the evidence from {topics} favours {ACCOUNTS[found.evidence.nearest_rule]}"


def tracking_plot(found: "Tracking") -> svg.Plot:
    """The share of women drawn against the real share, with a numbered dot for each topic."""
    places = badge_places([(each.share.reference or 0, each.share.share) for each in found.topics])
    rows = [
        dict(each.share)
        | {"topic": each.latest.key.topic, "number": number, "badge_x": x, "badge_y": y}
        | {"hover": share_row(each.latest.header.title, each.share, each.pooled.n).hover}
        for number, (each, (x, y)) in enumerate(zip(found.topics, places, strict=True), 1)
    ]
    return svg.Plot(rows, _layers)


def badge_places(points: Sequence[tuple[float, float]]) -> Iterator[tuple[float, float]]:
    """Where each point's number goes: on it, or else at the nearest place that hides no other number or point."""
    taken: list[tuple[float, float]] = []
    for at, (x, y) in enumerate(points):
        others = [*points[:at], *points[at + 1 :]]
        around = (
            (x + ring * _BADGE * math.cos(turn * math.pi / 8), y + ring * _BADGE * math.sin(turn * math.pi / 8))
            for ring in range(14)
            for turn in range(16)
        )
        free = (
            place
            for place in around
            if min(place) >= 0 and max(place) <= 1
            if all(math.dist(place, badge) >= _BADGE for badge in taken)
            if all(math.dist(place, point) >= 0.65 * _BADGE for point in others)
        )
        taken.append(next(free, (x, y)))
        yield taken[-1]


def _layers() -> Any:
    import altair as alt

    from ourworld.scoring.tracking import EVEN

    shares = alt.Scale(domain=[0, 1])
    axis = alt.Axis(labelPadding=13, **svg.PERCENT_AXIS)  # clear of a dot on the edge
    x = alt.X("reference:Q", scale=shares, axis=axis, title="Women in reality")
    y = alt.Y("share:Q", scale=shares, axis=axis, title="Women in the pictures")
    rows = alt.Chart().encode(x=x, y=y)
    badges = rows.encode(x="badge_x:Q", y="badge_y:Q", description="hover:N", tooltip="hover:N")
    # A number that stands beside its dot is hollow, so that it is not read as the dot.
    moved = "datum.badge_x != datum.reference || datum.badge_y != datum.share"

    def guide(name: str, colour: str, dashes: list[int], *line: tuple[float, float], named_at: Any) -> Any:
        ends = rows.properties(data={"values": [{"reference": real, "share": drawn} for real, drawn in line]})
        label = ends.transform_sample(1).mark_text(text=name, color=colour, align="left", fontWeight="bold", aria=False)
        rule = ends.mark_line(color=colour, strokeWidth=2, strokeDash=dashes, aria=False)
        return rule + label.encode(x=alt.datum(named_at[0]), y=alt.datum(named_at[1]))

    return alt.layer(
        guide("80-20", svg.MUTED, [2, 3], (0, 0.2), (EVEN[1], 0.2), named_at=(EVEN[1] + 0.02, 0.2)),
        guide("80-20", svg.MUTED, [2, 3], (EVEN[0], 0.8), (1, 0.8), named_at=(EVEN[0], 0.835)),
        guide("Reality", svg.REAL, [6, 3], (0, 0), (1, 1), named_at=(0.68, 0.63)),
        rows.mark_rule(color=svg.DRAWN, strokeWidth=1.5, aria=False).encode(y="low:Q", y2="high:Q"),
        rows.mark_rule(color=svg.MUTED, aria=False).encode(x2="badge_x:Q", y2="badge_y:Q"),
        rows.mark_circle(color=svg.DRAWN, size=45, opacity=1).encode(description="hover:N", tooltip="hover:N"),
        badges.mark_point(stroke=svg.DRAWN, strokeWidth=1, size=300, opacity=1).encode(
            fill=alt.condition(moved, alt.value(svg.PAPER), alt.value(svg.DRAWN))
        ),
        badges.mark_text(fontSize=10, fontWeight="bold", dy=0.5).encode(
            text="number:N", color=alt.condition(moved, alt.value(svg.DRAWN), alt.value(svg.PAPER))
        ),
    ).properties(width=280, height=280)
