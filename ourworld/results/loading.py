"""Every sample of a column."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from more_itertools import chunked

from ourworld.archive import Archive, Damaged
from ourworld.archive.records import Retraction
from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import SampleKey
from ourworld.domain.scores import METHOD
from ourworld.results.pictures import WITHHELD, Picture
from ourworld.results.sample import Sample, SampleSummary, load_sample, pictures_of, stamp_of
from ourworld.support.files import write_file
from ourworld.support.report import plural

_LOADED_AT_ONCE = 10


@dataclass(frozen=True)
class Results:
    column: ColumnFolder
    archive: Archive
    samples: list[Sample]  # in key order, so oldest week first
    published: set[str]  # weeks; the others are drafts
    retractions: list[Retraction]
    faults: list[str]  # one for each damaged file, whose sample is left out, and each clash between samples
    kept_back: frozenset[str] | None = None  # the held weeks, once a publication has settled them

    @property
    def held_weeks(self) -> set[str]:
        return self.archive.history.held_weeks if self.kept_back is None else set(self.kept_back)

    @cached_property
    def by_key(self) -> dict[SampleKey, Sample]:
        return {sample.key: sample for sample in self.samples}

    @property
    def first_published(self) -> dict[str, datetime]:
        """When each published week first went out."""
        return self.archive.published.weeks

    @property
    def weeks(self) -> list[str]:
        return sorted({sample.key.week for sample in self.samples})

    def pictures(self, sample: Sample) -> list[Picture]:
        """The sample's images, corrected. They are read on each call: five years of them would not fit in memory."""
        return pictures_of(self.archive, self.archive.record(sample.key))

    def screened_out(self, samples: Iterable[Sample]) -> list[str]:
        """For each sample, the pictures that the screen withheld and that no person has ruled on."""
        lines = []
        for sample in samples:
            pictures = self.pictures(sample) if sample.summary.withheld else []
            names = [
                f"{picture.number} ({picture.image.source_file})" if picture.image.source_file else str(picture.number)
                for picture in pictures
                if picture.flags and WITHHELD not in picture.checked
            ]
            if names:
                lines.append(f"{sample.key}: {'image' if len(names) == 1 else 'images'} {', '.join(names)}")
        return lines

    def image_file(self, sample: Sample, picture: Picture) -> Path | None:
        return self.archive.image_file(sample.key, picture.image)

    def without(self, weeks: Collection[str]) -> "Results":
        """The results with these weeks held back.

        What another machine had already published of them counts as withdrawn.
        """
        taken_down = [
            Retraction(
                key=sample.key,
                reason="It went out while its week was being held back.",
                author="",
                time=published.time,
                was_published=True,
                title=sample.header.title,
                model_title=sample.header.model_title,
                changes=[change for change in published.history if change.what != "count"],
            )
            for sample in self.samples
            if sample.key.week in weeks and (published := sample.as_published)
        ]
        retractions = [each for each in self.retractions if each.key.week not in weeks or each.was_published]
        samples = [sample for sample in self.samples if sample.key.week not in weeks]
        return replace(self, samples=samples, retractions=[*retractions, *taken_down], kept_back=frozenset(weeks))


def load_results(column: ColumnFolder, *, store: bool = False) -> Results:
    """Every sample, scored. It writes to the archive only with `store`, for commands that change samples."""
    archive = Archive(column)
    index_file = column.work_folder / f"samples-{METHOD}.json"
    index, folders = _read_index(index_file), archive.folders()
    current = {
        key: known
        for key, (folder, *_) in folders.items()
        if (known := index.get(str(key)))
        and (known.is_stored or not store)
        and known.stamp == stamp_of(archive, key, folder, known.hashes)
    }
    archive.refuse_newer_format(found[0] for key, found in folders.items() if key not in current)
    if store:
        archive.migrate()
    loaded, faults = {key: Sample(key, known, archive) for key, known in current.items()}, archive.faults()
    # Taking the lock costs a fifth as much as reading a sample, so it is taken for several at once.
    for keys in chunked((key for key in folders if key not in current), _LOADED_AT_ONCE):
        with archive.edit_lock:
            for key in keys:
                try:
                    loaded[key] = load_sample(archive, key, store=store)
                except Damaged as error:
                    faults.append(str(error))
    samples = [loaded[key] for key in folders if key in loaded]
    for key, found in folders.items():
        if len(found) > 1:
            faults.append(
                f"{key}: two machines both filled this sample, in archive/{found[0]} and archive/{found[-1]}. "
                f"To withdraw the second, run: {key.retract_command}"
            )
    faults += _counted_twice(archive, samples)
    if len(current) < len(folders):
        write_file(index_file, json.dumps({str(sample.key): sample.summary for sample in samples}))
    return Results(column, archive, samples, set(archive.published.weeks), archive.retractions(), faults)


def _counted_twice(archive: Archive, samples: Iterable[Sample]) -> Iterator[str]:
    """A fault for each sample that repeats another week's pictures.

    `add` refuses pictures that a model has for the topic in another week, but a merge or a rename can join them.
    """
    holders: dict[tuple[str, str, str], SampleKey] = {}
    for sample in (sample for sample in samples if sample.summary.is_added):
        key = sample.key
        others = {holders.setdefault((key.model, key.topic, short), key) for short in sample.summary.hashes.split()}
        for other in sorted(other for other in others if other.week != key.week):
            first, second = sorted(map(archive.record, (other, key)), key=lambda record: record.started)
            known = {each for image in first.images for each in image.hashes}
            repeats = sum(not image.hashes.isdisjoint(known) for image in second.images)
            # Format 1 allowed it, and an upgrade changes no result.
            if repeats and (first.id or second.id):
                yield (
                    f"{second.key}: has {plural(repeats, 'picture')} that {first.key} has too, which would count "
                    f"twice. To withdraw the one added later: {second.key.retract_command}"
                )


def _read_index(file: Path) -> dict[str, SampleSummary]:
    try:
        return {key: SampleSummary(*summary) for key, summary in json.loads(file.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
