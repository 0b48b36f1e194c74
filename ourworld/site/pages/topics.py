"""A topic over time, and the list of topics."""

from collections.abc import Sequence

from more_itertools import map_reduce

from ourworld.domain.names import MAIN
from ourworld.results import Sample
from ourworld.results.findings import features_in_order, lead_feature, most_striking
from ourworld.results.sample import main_samples
from ourworld.site import paths, text
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures.trend_figures import COLUMNS, trend_figures, trend_rows
from ourworld.site.sentences import sample_sentences


def write(site: Site) -> None:
    entries = [site.part(paths.topic(topic), samples, _write_topic, topic) for topic, samples in site.topics.items()]
    entries.sort(key=lambda entry: entry[1].casefold())
    about = "Each topic is one prompt, put to the same models again and again."
    site.index(paths.TOPICS, "list.md", "Topics", about, entries=entries)


def _write_topic(site: Site, topic: str) -> list[str]:
    samples = site.topics[topic]
    main = main_samples(samples) or samples
    latest = [sample for sample in main if sample.key.week == main[-1].key.week]
    models = sorted({sample.key.model for sample in samples})
    every = [series for model in models for series in site.series(topic, model).values()]
    features = features_in_order(main[::-1])
    trends = {feature: figures for feature in features if (figures := trend_figures(samples, feature))}
    path, title = paths.topic(topic), latest[0].header.title
    notes = {week: note for week in reversed(site.weeks) if (note := site.note(f"{week}/{topic}", path))}
    lead = trends.get(lead_feature(latest[0]) or "", [])
    this_week = sample_sentences.whole_finding(most_striking(latest)[0])
    site.page(
        path,
        "topic.md",
        title,
        lead[0].summary if lead else this_week,
        preview=latest,
        latest=latest,
        lead=lead,
        leads=[figure.summary for figure in lead] or latest,
        trends=trends,
        quarters=map_reduce(samples[::-1], lambda sample: sample.quarter, reducefunc=_history),
        refusals=refusals(samples),
        notes=[(week, text.shorten(note.striptags(), 400)) for week, note in notes.items()],
        csv=write_table(site, f"{path}trends.csv", COLUMNS, trend_rows(every)),
    )
    return [path, title, this_week, latest[0].header.prompt or ""]


def _history(samples: list[Sample]) -> tuple[dict[str, str], dict[str, dict[str, list[Sample]]]]:
    """From a quarter's samples, newest first: each model's latest title, and the samples by week and wording."""
    titles = {sample.key.model: sample.header.model_title for sample in reversed(samples)}
    weeks = map_reduce(samples, lambda sample: sample.key.week)
    by_wording = {week: map_reduce(each, lambda sample: sample.key.variant) for week, each in weeks.items()}
    return dict(sorted(titles.items())), by_wording


def refusals(samples: Sequence[Sample]) -> list[tuple[Sample, int, int]]:
    """For each model and wording, its latest sample, how many requests were blocked and how many were made."""

    def wording(sample: Sample) -> tuple[str, str, bool, str, str]:
        _, model, topic, variant = sample.key
        return topic, model, variant != MAIN, variant, sample.setup.prompt or ""

    def counts(own: list[Sample]) -> tuple[Sample, int, int]:
        scores = [sample.scores for sample in own]
        return own[-1], sum(s.blocked for s in scores), sum(s.asked for s in scores)

    asked = map_reduce((sample for sample in samples if sample.setup.kind == "generated"), wording)
    return [counts(own) for _, own in sorted(asked.items())]
