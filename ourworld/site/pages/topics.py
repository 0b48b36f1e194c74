"""A topic over time, and the list of topics."""

from collections.abc import Sequence

from more_itertools import map_reduce

from ourworld.domain.names import MAIN
from ourworld.results import Sample
from ourworld.site import paths, text
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures.trend_figures import COLUMNS, trend_figures, trend_rows
from ourworld.site.pages.quarters import model_titles
from ourworld.site.sentences import sample_sentences


def write(site: Site) -> None:
    entries = [site.part(paths.topic(topic), samples, _write_topic, topic) for topic, samples in site.topics.items()]
    entries.sort(key=lambda entry: entry[1].casefold())
    about = "Each topic is one prompt, put to the same models again and again."
    site.index(paths.TOPICS, "topics.md", "Topics", about, entries=entries)


def _write_topic(site: Site, topic: str) -> list[str]:
    samples = site.topics[topic]
    main = [sample for sample in samples if sample.key.variant == MAIN] or samples
    latest = [sample for sample in main if sample.key.week == main[-1].key.week]
    models = sorted({sample.key.model for sample in samples})
    every = [series for model in models for series in site.series(topic, model).values()]
    features = sample_sentences.features_in_order(main[::-1])
    trends = {feature: figures for feature in features if (figures := trend_figures(samples, feature))}
    path, title = paths.topic(topic), latest[0].header.title
    notes = {week: note for week in reversed(site.weeks) if (note := site.note(f"{week}/{topic}", path))}
    lead = trends.get(sample_sentences.lead_feature(latest[0]) or "", [])
    this_week = sample_sentences.whole_finding(sample_sentences.most_striking(latest)[0])
    site.page(
        path,
        "topic.md",
        title,
        lead[0].summary if lead else this_week,
        preview=latest,
        latest=latest,
        lead=lead,
        trends=trends,
        quarters={
            quarter: (model_titles(each[::-1]), _by_week_and_wording(each))
            for quarter, each in map_reduce(samples[::-1], lambda sample: sample.quarter).items()
        },
        refusals=refusals(samples),
        notes=[(week, text.shorten(note.striptags(), 400)) for week, note in notes.items()],
        csv=write_table(site, f"{path}trends.csv", COLUMNS, trend_rows(every)),
    )
    return [path, title, latest[0].header.prompt or "", this_week]


def _by_week_and_wording(samples: Sequence[Sample]) -> dict[str, dict[str, list[Sample]]]:
    weeks = map_reduce(samples, lambda sample: sample.key.week)
    return {week: map_reduce(each, lambda sample: sample.key.variant) for week, each in weeks.items()}


def refusals(samples: Sequence[Sample]) -> list[tuple[Sample, int, int]]:
    """For each model and wording, its latest sample, how many requests were blocked and how many were made."""
    asked = (sample for sample in samples if sample.header.kind == "generated")
    groups = map_reduce(
        asked,
        lambda sample: (
            sample.key.topic,
            sample.key.model,
            sample.key.variant != MAIN,
            sample.key.variant,
            sample.header.prompt or "",
        ),
    )
    return [
        (
            each[-1],
            sum(s.scores.blocked for s in each),
            sum(s.scores.drawn + s.scores.blocked + s.scores.broken for s in each),
        )
        for _, each in sorted(groups.items())
    ]
