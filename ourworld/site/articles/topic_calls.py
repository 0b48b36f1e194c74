"""The calls about one topic. Each chooses samples, and hands them to the site's own sentences and figures."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from markupsafe import Markup
from more_itertools import map_reduce

from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.scores import FeatureScore, Share
from ourworld.results import Sample
from ourworld.results.findings import lead_feature
from ourworld.results.trends import series_of
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.articles.pinning import Moved, Pinned, Placed, one_model
from ourworld.site.context import Site
from ourworld.site.figures.trend_figures import trend_figures
from ourworld.site.pages.evidence import reference_figure
from ourworld.site.sentences import sample_sentences
from ourworld.site.sentences.trend_sentences import mark_clause, series_sentences
from ourworld.site.wording import group_name
from ourworld.support.errors import OurworldError, suggest

Name = str | None


def finding(
    pinned: Pinned, topic: str, feature: Name = None, *, model: Name = None, variant: str = MAIN, week: Name = None
) -> Placed:
    keys = pinned.in_week(topic, model, variant, week)
    name = feature_named(pinned, keys, feature)

    def draw(site: Site, samples: list[Sample], page: str) -> Markup:
        ui = site.macros("article.html", page)
        return Markup(" ").join(ui.finding(sample, name) for sample in _having(samples, name))

    return Placed(keys, draw, about_feature(name))


def verdict(
    pinned: Pinned, topic: str, feature: Name = None, *, model: Name = None, variant: str = MAIN, week: Name = None
) -> Placed:
    keys = one_model(pinned.in_week(topic, model, variant, week))
    name = feature_named(pinned, keys, feature, tested=True)

    def draw(site: Site, samples: list[Sample], page: str) -> Markup:
        return Markup(site.macros("parts.html", page).verdict(samples[0], name))

    return Placed(
        keys, draw, lambda sample, change: change.what in ("verdict", "grading") and about_feature(name)(sample, change)
    )


def why(
    pinned: Pinned, topic: str, feature: Name = None, *, model: Name = None, variant: str = MAIN, week: Name = None
) -> Placed:
    keys = one_model(pinned.in_week(topic, model, variant, week))
    name = feature_named(pinned, keys, feature, tested=True)
    return Placed(
        keys, lambda _, samples, __: sample_sentences.why(samples[0], _or_lead(samples, name)), about_feature(name)
    )


def total(
    pinned: Pinned, topic: str, feature: Name = None, *, model: Name = None, variant: str = MAIN, week: Name = None
) -> Placed:
    keys = one_model(pinned.in_week(topic, model, variant, week))
    name = feature_named(pinned, keys, feature)

    def draw(site: Site, samples: list[Sample], page: str) -> str:
        score = samples[0].scores.features.get(_or_lead(samples, name))
        return f"{score.n if score else 0:,}"

    return Placed(keys, draw, about_feature(name))


def prompt(pinned: Pinned, topic: str, *, model: Name = None, variant: str = MAIN, week: Name = None) -> Placed:
    def draw(site: Site, samples: list[Sample], page: str) -> str:
        return w.joined(dict.fromkeys(w.quoted_prompt(sample.header, 1000) for sample in samples))

    return Placed(pinned.in_week(topic, model, variant, week), draw, lambda sample, change: False)


def _number(words: Callable[[Share, FeatureScore], str], rests_on: str = "count") -> Callable[..., Placed]:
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
        name = feature_named(pinned, keys, feature)

        def draw(site: Site, samples: list[Sample], page: str) -> str:
            return words(*_group_named(samples[0], group, name)[1:])

        found = [_group_named(sample, group, name)[0] for sample in pinned.samples(keys)]
        return Placed(keys, draw, lambda sample, change: change.feature in found and change.what == rests_on)

    return call


def _real(share: Share, score: FeatureScore) -> str:
    return "" if share.reference is None else w.pct(share.reference)


count = _number(w.count_of)
share = _number(lambda share, score: w.share_drawn(share, score.n, score.certain))
reality = _number(_real, "reference")


def change(pinned: Pinned, topic: str, feature: Name = None, *, model: Name = None) -> Placed:
    keys = pinned.of_topic(topic, model)
    name = feature_named(pinned, keys, feature)

    def draw(site: Site, samples: list[Sample], page: str) -> str:
        said = []
        for _, own in sorted(map_reduce(samples, lambda sample: sample.key.model).items()):
            if series := series_of(own, _or_lead(samples, name)):
                said.append(series_sentences(series))
                week = series.latest.key.week
                if (marks := series.marks.get(week)) and all(step.began != week for step in series.steps):
                    said.append(f"In the week of {w.week_name(week)}, {mark_clause(marks)}.")
        return " ".join(said)

    return Placed(keys, draw, _counts_of(name))


def grid(
    pinned: Pinned,
    topic: str,
    *,
    model: Name = None,
    variant: str = MAIN,
    week: Name = None,
    sorted_by: Name = None,
    first: Name = None,
) -> Placed:
    keys = pinned.in_week(topic, model, variant, week)
    return _pictures(pinned, keys, "model", sorted_by, first, paths.evidence(keys[0]))


def pair(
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
        return _pictures(pinned, keys, "model", sorted_by, first, paths.evidence(keys[0]))
    sides = [pinned.in_week(topic, model, variant, week) for variant in (one, other)]
    shared = min(side[0].week for side in sides)  # a variant may be drawn less often than its main wording
    keys = [key for variant in (one, other) for key in pinned.in_week(topic, model, variant, shared)]
    if len({key.variant for key in keys}) < 2:
        raise OurworldError("name two different wordings, or two models.")
    return _pictures(pinned, keys, "variant", sorted_by, first, paths.variants(keys[0]))


def chart(
    pinned: Pinned, topic: str, feature: Name = None, *, model: Name = None, variant: str = MAIN, week: Name = None
) -> Placed:
    keys = pinned.in_week(topic, model, variant, week)
    name, evidence = feature_named(pinned, keys, feature, tested=True), paths.evidence(keys[0])

    def draw(site: Site, samples: list[Sample], page: str) -> Markup:
        figure = reference_figure(samples, _or_lead(samples, name))
        return Markup(
            site.macros("parts.html", page).against_reference(figure, f"{evidence}shares.csv") if figure else ""
        )

    return Placed(keys, draw, about_feature(name), evidence)


def trend(pinned: Pinned, topic: str, feature: Name = None, *, model: Name = None) -> Placed:
    keys = pinned.of_topic(topic, model)
    name, evidence = feature_named(pinned, keys, feature), paths.topic(keys[0].topic)

    def draw(site: Site, samples: list[Sample], page: str) -> Markup:
        ui, figures = site.macros("parts.html", page), trend_figures(samples, _or_lead(samples, name))
        if not figures:
            raise OurworldError("a trend needs two weeks of results from one model.")
        return Markup().join(ui.trend(figure, f"{evidence}trends.csv") for figure in figures)

    return Placed(keys, draw, _counts_of(name), evidence)


def feature_named(pinned: Pinned, keys: Sequence[SampleKey], name: Name, *, tested: bool = False) -> Name:
    """By its name or its title. None stands for the topic's lead feature."""
    samples = pinned.samples(keys) if name else []
    if not (name and samples):
        return name
    features = {
        spelling.casefold(): feature
        for sample in samples
        for feature, score in sample.scores.features.items()
        if score.test or not tested
        for spelling in (feature, w.feature_name(feature, sample.header))
    }
    if name.casefold() not in features:
        what = "test against real figures of" if tested else "feature"
        raise OurworldError(
            f"'{keys[0].topic}' has no {what} '{name}'. {suggest(name, sorted(set(features.values())))}"
        )
    return features[name.casefold()]


def about_feature(name: Name) -> Moved:
    return lambda sample, change: change.what != "light" and change.feature == (name or lead_feature(sample))


def _counts_of(name: Name) -> Moved:
    return lambda sample, change: change.what in ("count", "reference") and about_feature(name)(sample, change)


def _or_lead(samples: Sequence[Sample], name: Name) -> str:
    return name or lead_feature(samples[-1]) or ""


def _having(samples: Sequence[Sample], name: Name) -> list[Sample]:
    return [sample for sample in samples if name is None or name in sample.scores.features]


def _group_named(sample: Sample, name: str, only: Name) -> tuple[str, Share, FeatureScore]:
    """Its feature and its figures. 'White' never stands for a group that a reference makes wider."""
    header = sample.header
    found: dict[str, tuple[str, str, Share, FeatureScore]] = {}
    for feature in [only] if only else sample_sentences.features_in_order([sample]):
        score = sample.scores.features[feature]
        named = {group_name(header, feature, each.category): each for each in score.shares}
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


def _pictures(pinned: Pinned, keys: list[SampleKey], by: str, sorted_by: Name, first: Name, evidence: str) -> Placed:
    feature = feature_named(pinned, keys, sorted_by)
    if first is not None and not (first.isdecimal() and 0 < int(first[:6]) < 10_000):
        raise OurworldError(f"first should be a number of pictures, as in first=10, not '{first}'.")
    if first and feature:
        raise OurworldError("give first or sorted_by, not both: groups of a few pictures would pass for the count.")

    def draw(site: Site, samples: list[Sample], page: str) -> Markup:
        gallery = site.gallery(_having(samples, feature), range(1, int(first) + 1) if first else None)
        if not gallery.grids:
            raise OurworldError("these are published counts, which have no pictures. Use chart() instead.")
        # Filters would count only the few that are shown, or undo the sorting.
        shown = replace(gallery, filters={}) if first or feature else gallery
        return Markup(site.macros("parts.html", page).gallery(shown, by, feature, captioned=True, first=first))

    return Placed(keys, draw, lambda sample, change: change.feature == feature and change.what == "count", evidence)
