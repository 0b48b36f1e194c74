"""Which images are still to be generated."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from ourworld.archive import Archive
from ourworld.archive.records import Record
from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import SampleKey, Selection
from ourworld.domain.weeks import quarter_of, week_before
from ourworld.generate import describe_needs, estimate
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.screening import due_for_studies
from ourworld.support.report import plural

TRY_SEEDS = range(1, 101)  # kept for `try`, so that tuning a prompt never shows a week's images in advance
SECONDS_TO_CODE = 1  # an image, very roughly, on a laptop


def seed_for(week: str, topic: str, number: int) -> int:
    """An image's seed: fresh every week, the same across variants and models, and under 2**31 for any provider."""
    seed = int.from_bytes(hashlib.sha256(f"{week}/{topic}/{number}".encode()).digest()[:4]) >> 1
    return seed + len(TRY_SEEDS) if seed in TRY_SEEDS else seed


def images_by_period(column: ColumnFolder) -> Counter[str | None]:
    """How many images each model draws every 'week', and how many more every 'quarter'."""
    images: Counter[str | None] = Counter()
    for name, topic in column.topics.items():
        for variant in topic.variant_names if name not in column.settings.paused else ():
            images[topic.variant(variant).every] += column.images_for(name)
        if name not in column.settings.paused and (study := column.word_studies.get(column.study_of(name) or "")):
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
        for name, topic in column.topics.items():
            for variant in topic.variant_names if name not in column.settings.paused else ():
                every = topic.variant(variant).every
                if every in done and (week, model, name, variant) not in done[every]:
                    yield SampleKey(week, model, name, variant)


class Cost(NamedTuple):
    model: str
    samples: int
    images: int
    paid: bool
    hours: float
    gigabytes: float
    measured: bool  # from this model's earlier images, where the alternative is a rough guess
    needs: str | None  # the model's download and memory


def costs(column: ColumnFolder, archive: Archive, records: Sequence[Record]) -> Iterator[Cost]:
    keys = archive.sample_keys()
    for model in dict.fromkeys(record.model for record in records):
        own = [record for record in records if record.model == model]
        images = sum(len(record.missing) for record in own)
        recent = archive.records([key for key in keys if key.model == model][-20:])
        alike = [image for record in recent if record.drawn_with == own[-1].drawn_with for image in record.images]
        past = [(image.seconds, image.size) for image in alike if image.seconds is not None and image.size]
        guess = estimate(column.settings.models[model])
        seconds, size = map(fmean, zip(*past, strict=True)) if past else guess[:2]
        needs = describe_needs(column.settings.models[model], column.root)
        yield Cost(model, len(own), images, guess.paid, images * seconds / 3600, images * size / 1e9, bool(past), needs)


def describe_costs(ahead: Sequence[Cost]) -> list[str]:
    lines = []
    for cost in ahead:
        work = f"{plural(cost.images, 'paid image' if cost.paid else 'image')} in {plural(cost.samples, 'sample')}"
        basis = "from its last images" if cost.measured else "a rough guess"
        lines.append(f"{cost.model}: {work}, {cost.hours:.2f} hours, {cost.gigabytes:.2f} GB of images ({basis})")
        if cost.needs:
            lines.append(f"{cost.model}: {cost.needs}")
    images, paid = (sum(cost.images for cost in ahead if cost.paid or not only_paid) for only_paid in (False, True))
    hours, gigabytes = sum(cost.hours for cost in ahead), sum(cost.gigabytes for cost in ahead)
    total = f"{plural(images, 'image')} ({paid:,} paid), {hours:.2f} hours, {gigabytes:.2f} GB of images"
    return [*lines, f"To generate: {total}."]
