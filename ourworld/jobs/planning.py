"""Which images are still to be generated."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from more_itertools import map_reduce

from ourworld.archive import Archive
from ourworld.archive.records import Record
from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import SampleKey, Selection
from ourworld.domain.weeks import quarter_of, week_before
from ourworld.generate import describe_needs, estimate
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.screening import due_for_studies
from ourworld.support.report import duration, plural

TRY_SEEDS = range(1, 101)  # kept for `try`, so that tuning a prompt never shows a week's images in advance
SECONDS_TO_CODE = 2  # an image, very roughly, on a laptop


def seed_for(week: str, topic: str, number: int) -> int:
    """An image's seed: fresh every week, the same across variants and models, and under 2**31 for any provider."""
    seed = int.from_bytes(hashlib.sha256(f"{week}/{topic}/{number}".encode()).digest()[:4]) >> 1
    return seed + len(TRY_SEEDS) if seed in TRY_SEEDS else seed


def images_by_period(column: ColumnFolder) -> Counter[str | None]:
    """How many images each model draws every 'week', and how many more every 'quarter'."""
    images: Counter[str | None] = Counter()
    for name, topic in column.active_topics.items():
        for variant in topic.variant_names:
            images[topic.variant(variant).every] += column.images_for(name)
        if study := column.word_studies.get(column.study_of(name) or ""):
            images[study.every] += study.images_a_subject(column.images_for(name))
    return images


def plan(factory: SampleFactory, archive: Archive, selection: Selection) -> list[Record]:
    """Samples with images missing. A new one is not in the archive until its first image is."""
    column = factory.column
    week = column.this_week
    keys = archive.sample_keys()
    # A run that crossed Sunday midnight is finished unasked. An older sample needs its week named.
    weeks = {selection.week} if selection.week else {week, week_before(week)}
    begun = [
        record
        for record in archive.records(key for key in keys if key.week in weeks and selection.has(key))
        if record.kind == "generated" and record.missing and record.model in column.settings.models
    ]
    new = [start_generated(factory, key) for key in _due(column, week, keys) if selection.has(key)]
    for_studies = [
        start_generated(factory, key).model_copy(update={"size": size, "screening": screening})
        for key, size, screening in due_for_studies(column, keys)
        if selection.has(key)
    ]
    return [*begun, *new, *for_studies]


def start_generated(factory: SampleFactory, key: SampleKey) -> Record:
    settings = factory.column.settings.models[key.model]
    record = factory.start(key, "generated")
    record.drawn_with = settings.to_freeze()
    record.paid = settings.is_paid
    return record


def _due(column: ColumnFolder, week: str, keys: Sequence[SampleKey]) -> Iterator[SampleKey]:
    quarter = quarter_of(week)
    done = {
        "week": {key for key in keys if key.week == week},
        "quarter": {key._replace(week=week) for key in keys if quarter_of(key.week) == quarter},
    }
    for model in column.settings.models:
        for name, topic in column.active_topics.items():
            for variant in topic.variant_names:
                every = topic.variant(variant).every
                if every in done and (week, model, name, variant) not in done[every]:
                    yield SampleKey(week, model, name, variant)


def describe_costs(archive: Archive, records: Sequence[Record]) -> list[str]:
    """The time and space that each model needs to finish these samples, and then the totals."""
    keys, column, lines = archive.sample_keys(), archive.column, []
    all_images, paid_images, all_seconds, all_gigabytes = 0, 0, 0.0, 0.0
    for model, own in map_reduce(records, lambda record: record.model).items():
        recent = archive.records([key for key in keys if key.model == model][-20:])
        alike = [image for record in recent if record.drawn_with == own[-1].drawn_with for image in record.images]
        past = [(image.seconds, image.size) for image in alike if image.seconds is not None and image.size]
        guess = estimate(column.settings.models[model])
        seconds, size = map(fmean, zip(*past, strict=True)) if past else guess[:2]
        images = sum(len(record.missing) for record in own)
        gigabytes = images * size / 1e9
        work = f"{plural(images, 'paid image' if guess.paid else 'image')} in {plural(len(own), 'sample')}"
        basis = "from its last images" if past else "a rough guess"
        lines.append(f"{model}: {work}, {duration(images * seconds)}, {gigabytes:.2f} GB of images ({basis})")
        if needs := describe_needs(column.settings.models[model], column.root):
            lines.append(f"{model}: {needs}")
        all_images, paid_images = all_images + images, paid_images + (images if guess.paid else 0)
        all_seconds, all_gigabytes = all_seconds + images * seconds, all_gigabytes + gigabytes
    work = f"{plural(all_images, 'image')} ({paid_images:,} paid)"
    costs = f", {duration(all_seconds)}, {all_gigabytes:.2f} GB of images" if all_images else ""
    return [*lines, f"To generate: {work}{costs}."]
