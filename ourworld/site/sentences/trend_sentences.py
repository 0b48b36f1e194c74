"""A trend's findings in words: for a chart's title, its annotations, its table and the sentences beside it."""

from collections.abc import Iterable
from datetime import timedelta

from more_itertools import map_reduce

from ourworld.domain.weeks import monday_of
from ourworld.results.trends import Series, Step, Trend, TrendMark
from ourworld.site import wording as w
from ourworld.site.sentences.sample_sentences import reality
from ourworld.site.wording import group_drawn

# As a label, and as a clause to follow 'when'.
_MARKS: dict[TrendMark, tuple[str, str]] = {
    "revision": ("new model revision", "the model was revised"),
    "settings": ("new model settings", "the model’s settings changed"),
    "prompt": ("new prompt", "the prompt changed"),
    "reference": ("new real figures", "the real figures changed"),
    "grouping": ("group redefined", "the group was redefined"),
    "coder": ("new coder", "a new coder began reading the pictures"),
    "question": ("new question for the coder", "the coder was asked a new question"),
    "tally": ("published counts from here", "published counts took the place of pictures"),
    "coded": ("pictures replace published counts", "pictures took the place of published counts"),
    "added": ("pictures made elsewhere", "the column began using pictures made elsewhere"),
    "generated": ("the column’s own pictures", "the column began making the pictures itself"),
}
_MOST_STEPS_TOLD, _MOST_MODELS_NAMED = 3, 2
_LATELY = timedelta(weeks=13)


def mark_label(mark: TrendMark) -> str:
    """'new coder'."""
    return _MARKS[mark][0]


def mark_clause(marks: Iterable[TrendMark]) -> str:
    """'the prompt changed and the model was revised'."""
    return w.joined(_MARKS[mark][1] for mark in marks)


def measured(series: Series) -> str:
    """'share of women'."""
    drawn = group_drawn(series.latest.header, series.feature, series.category)
    return (
        f"share of {drawn}" if series.latest.header.is_of_person(series.feature) else f"share of pictures with {drawn}"
    )


def step_label(step: Step) -> str:
    """'14% to 53%', for a chart or a table."""
    moved = f"{w.rounded(step.before)} to {w.rounded(step.after)}"
    return f"{moved}, cannot be attributed" if step.across else moved


def step_sentence(series: Series, step: Step, subject: str = "") -> str:
    """One step. `subject` takes the place of the model's and the share's names."""
    subject = subject or f"{series.latest.header.model_title}’s {measured(series)}"
    before, after, week = w.rounded(step.before), w.rounded(step.after), w.week_name(step.began)
    moved = f"{subject} {'rose' if step.after > step.before else 'fell'} from {before} to {after}"
    if not step.across:
        return f"{moved} around {week}{', when the model was revised' if step.new_revision else ''}."
    when = f"{week}, when {mark_clause(step.across)}"
    if step.beyond_chance:
        return f"{moved} in the week of {when}, so the step cannot be attributed to the model."
    return f"{subject} was {before} before the week of {when}, and {after} after. The two cannot be compared."


def series_sentences(series: Series) -> str:
    """A model's latest steps; or its level, if it has had no other."""
    if not series.steps:
        return _level_sentence(series)
    told = [step for step in series.steps if step.beyond_chance or step is series.steps[-1]][-_MOST_STEPS_TOLD:]
    said = [step_sentence(series, step, "It" if at else "") for at, step in enumerate(told)]
    if earlier := sum(step.began < told[0].began for step in series.changes):
        said.append(f"The table has {w.plural(earlier, 'earlier step')}.")
    return " ".join(said)


def trend_summary(trend: Trend) -> str:
    """Each model's latest level, against the real share."""
    levels = (
        f"{w.rounded(each.levels[-1].share.share)} for {each.latest.header.model_title}" for each in _recent(trend)
    )
    share = next(series.points[-1].share for series in trend.series if series.latest is trend.latest)
    real = reality(trend.latest.header, trend.feature, share)
    return f"The {measured(trend.series[0])} {_lately(trend)} {w.joined(levels)}. {real}".strip()


def trend_title(trend: Trend) -> str:
    """What the models did, taken together."""
    moves = {move: some for move, some in map_reduce(trend.series, _moves).items() if move}
    unattributed = [series for series in trend.series if any(step.across for step in series.changes)]
    share = f"The {measured(trend.series[0])}"
    if moves:
        moved = w.joined(f"{move} for {_names(some, trend)}" for move, some in moves.items())
        rest = f"; for {_names(unattributed, trend)} it shifted when the method changed" if unattributed else ""
        return f"{share} {moved}{rest}"
    if unattributed:
        return f"{share} shifted for {_names(unattributed, trend)}, but the method changed at the same time"
    if all(not series.steps for series in trend.series) and any(len(series.points) > 1 for series in trend.series):
        return f"{share} has not changed beyond chance"
    levels = [series.levels[-1].share.share for series in _recent(trend)]
    lowest, highest = w.rounded(min(levels)), w.rounded(max(levels))
    if lowest == highest:
        return f"{share} {_lately(trend)} {lowest}"
    return f"{share} {_lately(trend)} between {lowest} and {highest}, depending on the model"


def _moves(series: Series) -> str:
    """'rose', 'rose and fell', or nothing."""
    ways = ("rose" if step.after > step.before else "fell" for step in series.changes if not step.across)
    return w.joined(dict.fromkeys(ways))


def _lately(trend: Trend) -> str:
    averaged = any(len(series.levels[-1].points) > 1 for series in _recent(trend))
    return "has lately averaged" if averaged else "was last measured at"


def _recent(trend: Trend) -> list[Series]:
    """Without the models that have been dropped."""
    last = monday_of(trend.weeks[-1])
    return [series for series in trend.series if last - monday_of(series.latest.key.week) <= _LATELY]


def _names(some: list[Series], trend: Trend) -> str:
    if len(some) <= _MOST_MODELS_NAMED:
        return w.joined(series.latest.header.model_title for series in some)
    return f"{'all ' if len(some) == len(trend.series) else ''}{len(some)} models"


def _level_sentence(series: Series) -> str:
    header, level = series.latest.header, series.levels[-1].share
    whose = f"{header.model_title}’s {measured(series)}"
    if len(series.points) == 1:
        pictures = w.plural(series.points[0].n, "picture")
        return f"{whose} was {w.rounded(level.share)} in {pictures}, in the week of {w.week_name(header.week)}."
    return f"{whose} averaged {w.rounded(level.share)} over {len(series.points)} weeks, with no change beyond chance."
