"""The calls about one topic. Each chooses samples, and hands them to the site's own sentences and figures."""

from collections.abc import Callable
from dataclasses import replace

from markupsafe import Markup
from more_itertools import map_reduce

from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.scores import FeatureScore, Share
from ourworld.results import Sample
from ourworld.results.findings import features_in_order, lead_feature
from ourworld.results.trends import series_of
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.articles.corrections import ALL_BUT_LIGHTS, SHARES, moved_by
from ourworld.site.articles.pinning import Caller, Name, Pinned, Placed, Slot, one_model
from ourworld.site.figures.trend_figures import trend_figures
from ourworld.site.pages.evidence import reference_figure
from ourworld.site.sentences.sample_sentences import why
from ourworld.site.sentences.trend_sentences import mark_clause, series_sentences
from ourworld.support.errors import OurworldError, suggest

Show = Callable[[Slot, Name], str]  # one feature. None stands for the topic's lead feature


def _of_a_week(
    show: Show, rests_on: tuple[str, ...] = ALL_BUT_LIGHTS, *, tested: bool = False, of_one_model: bool = False
) -> Caller:
    def call(
        pinned: Pinned, topic: str, feature: Name = None, *, model: Name = None, variant: str = MAIN, week: Name = None
    ) -> Placed:
        keys = pinned.in_week(topic, model, variant, week)
        name = pinned.feature(one_model(keys) if of_one_model else keys, feature, tested=tested)
        return Placed(keys, lambda slot: show(slot, name), moved_by(rests_on, name), paths.evidence(keys[0]))

    return call


def _finding(slot: Slot, name: Name) -> Markup:
    ui = slot.macros("article.html")
    return Markup(" ").join(ui.finding(sample, name) for sample in _having(slot, name))


def _verdict(slot: Slot, name: Name) -> Markup:
    return Markup(slot.macros("parts.html").verdict(slot.samples[0], name))


def _why(slot: Slot, name: Name) -> str:
    return why(slot.samples[0], _or_lead(slot, name))


def _total(slot: Slot, name: Name) -> str:
    score = slot.samples[0].scores.features.get(_or_lead(slot, name))
    return f"{score.n if score else 0:,}"


def _chart(slot: Slot, name: Name) -> str:
    figure, csv = reference_figure(slot.samples, _or_lead(slot, name)), paths.evidence(slot.samples[0].key)
    return Markup(slot.macros("parts.html").against_reference(figure, f"{csv}shares.csv") if figure else "")


def _prompt(pinned: Pinned, topic: str, *, model: Name = None, variant: str = MAIN, week: Name = None) -> Placed:
    def draw(slot: Slot) -> str:
        return w.joined(dict.fromkeys(w.quoted_prompt(sample.header, 1000) for sample in slot.samples))

    return Placed(pinned.in_week(topic, model, variant, week), draw, moved_by(()))


def _of_a_group(words: Callable[[Share, FeatureScore], str], rests_on: str = "count") -> Caller:
    """A call for one group's figure. The group is always named, so a correction cannot swap it for another."""

    def call(
        pinned: Pinned,
        topic: str,
        group: str,
        *,
        feature: Name = None,
        model: Name = None,
        variant: str = MAIN,
        week: Name = None,
    ) -> Placed:
        keys = one_model(pinned.in_week(topic, model, variant, week))
        name = pinned.feature(keys, feature)
        found = [_group_named(sample, group, name) for sample in pinned.samples(keys)]
        return Placed(keys, lambda slot: words(*found[0][1:]), moved_by([rests_on], found[0][0] if found else name))

    return call


def _group_named(sample: Sample, name: str, only: Name) -> tuple[str, Share, FeatureScore]:
    """Its feature and its figures. 'White' never stands for a group that a reference makes wider."""
    header = sample.header
    found: dict[str, tuple[str, str, Share, FeatureScore]] = {}
    for feature in [only] if only else features_in_order([sample]):
        score = sample.scores.features[feature]
        named = {w.group_name(header, feature, each.category): each for each in score.shares}
        for each in filter(None, (*score.breakdown, score.young)):
            named.setdefault(w.category_name(feature, each.category, header), each)
        for label, each in named.items():
            spelt_out = label == w.category_name(feature, each.category, header)
            for spelling in (label, each.category) if spelt_out else (label,):
                found.setdefault(spelling.casefold(), (label, feature, each, score))
    if name.casefold() not in found:
        labels = dict.fromkeys(label for label, *_ in found.values())
        raise OurworldError(f"{sample.key} counts no group '{name}'. {suggest(name, labels)}")
    return found[name.casefold()][1:]


def _over_time(show: Show) -> Caller:
    def call(pinned: Pinned, topic: str, feature: Name = None, *, model: Name = None) -> Placed:
        keys = pinned.of_topic(topic, model)
        name = pinned.feature(keys, feature)
        return Placed(keys, lambda slot: show(slot, name), moved_by(SHARES, name), paths.topic(keys[0].topic))

    return call


def _change(slot: Slot, name: Name) -> str:
    said = []
    for _, own in sorted(map_reduce(slot.samples, lambda sample: sample.key.model).items()):
        if series := series_of(own, _or_lead(slot, name)):
            said.append(series_sentences(series))
            week = series.latest.key.week
            if (marks := series.marks.get(week)) and all(step.began != week for step in series.steps):
                said.append(f"In the week of {w.week_name(week)}, {mark_clause(marks)}.")
    return " ".join(said)


def _trend(slot: Slot, name: Name) -> Markup:
    figures, csv = trend_figures(slot.samples, _or_lead(slot, name)), paths.topic(slot.samples[0].key.topic)
    if not figures:
        raise OurworldError("a trend needs two weeks of results from one model.")
    return Markup().join(slot.macros("parts.html").trend(figure, f"{csv}trends.csv") for figure in figures)


def _grid(
    pinned: Pinned,
    topic: str,
    *,
    model: Name = None,
    variant: str = MAIN,
    week: Name = None,
    sorted_by: Name = None,
    first: Name = None,
) -> Placed:
    return _pictures(pinned, pinned.in_week(topic, model, variant, week), "model", sorted_by, first)


def _pair(
    pinned: Pinned,
    topic: str,
    one: str,
    other: str = MAIN,
    *,
    model: Name = None,
    week: Name = None,
    sorted_by: Name = None,
    first: Name = None,
) -> Placed:
    """Two wordings, or two models."""
    if one.casefold() in {key.model.casefold() for key in pinned.of_topic(topic)} and other != MAIN:
        keys = [key for name in (one, other) for key in pinned.in_week(topic, name, MAIN, week)]
        return _pictures(pinned, keys, "model", sorted_by, first)
    sides = [pinned.in_week(topic, model, variant, week) for variant in (one, other)]
    shared = min(side[0].week for side in sides)  # a variant may be drawn less often than its main wording
    keys = [key for variant in (one, other) for key in pinned.in_week(topic, model, variant, shared)]
    if len({key.variant for key in keys}) < 2:
        raise OurworldError("name two different wordings, or two models.")
    return _pictures(pinned, keys, "variant", sorted_by, first)


def _pictures(pinned: Pinned, keys: list[SampleKey], by: str, sorted_by: Name, first: Name) -> Placed:
    feature = pinned.feature(keys, sorted_by)
    if first is not None and not (first.isdecimal() and 0 < int(first[:6]) < 10_000):
        raise OurworldError(f"first should be a number of pictures, as in first=10, not '{first}'.")
    if first and feature:
        raise OurworldError("give first or sorted_by, not both: groups of a few pictures would pass for the count.")

    def draw(slot: Slot) -> Markup:
        gallery = slot.site.gallery(_having(slot, feature), range(1, int(first) + 1) if first else None)
        if not gallery.grids:
            raise OurworldError("these are published counts, which have no pictures. Use chart() instead.")
        # Filters would count only the few that are shown, or undo the sorting.
        shown = replace(gallery, filters={}) if first or feature else gallery
        return Markup(slot.macros("parts.html").gallery(shown, by, feature, captioned=True, first=first))

    evidence = paths.evidence(keys[0]) if by == "model" else paths.variants(keys[0])
    return Placed(keys, draw, moved_by(["count"] if feature else [], feature), evidence)


def _or_lead(slot: Slot, name: Name) -> str:
    return name or lead_feature(slot.samples[-1]) or ""


def _having(slot: Slot, name: Name) -> list[Sample]:
    return [sample for sample in slot.samples if name is None or name in sample.scores.features]


WORDS: dict[str, Caller] = {
    "finding": _of_a_week(_finding),
    "verdict": _of_a_week(_verdict, ("verdict", "grading"), tested=True, of_one_model=True),
    "why": _of_a_week(_why, tested=True, of_one_model=True),
    "total": _of_a_week(_total, of_one_model=True),
    "count": _of_a_group(w.count_of),
    "share": _of_a_group(lambda share, score: w.share_drawn(share, score.n, score.certain)),
    "reality": _of_a_group(lambda share, _: "" if share.reference is None else w.pct(share.reference), "reference"),
    "prompt": _prompt,
    "change": _over_time(_change),
}
FIGURES: dict[str, Caller] = {
    "grid": _grid,
    "pair": _pair,
    "chart": _of_a_week(_chart, tested=True),
    "trend": _over_time(_trend),
}
