"""One scored sample. Its stored verdicts stand until its record, codes, corrections or rules change."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from more_itertools import map_reduce

from ourworld.archive import Archive, Damaged
from ourworld.archive.events import PublishedSample, SampleResult, public_name
from ourworld.archive.logs import SHORT
from ourworld.archive.records import Change, Header, Record, Verdicts, digest, now
from ourworld.column.models import Provenance
from ourworld.domain.codes import Question
from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.rules import Rules
from ourworld.domain.scores import METHOD, FeatureScore, Scores
from ourworld.domain.weeks import quarter_of
from ourworld.results.changes import unpublished_changes
from ourworld.results.pictures import Picture, assemble
from ourworld.support.files import write_file


class Setup(NamedTuple):
    """The part of a header that a topic's samples mostly have in common."""

    kind: str
    prompt: str | None
    screening: bool
    question: Question
    rules: Rules
    coder_version: str | None
    made_by: list[Provenance]


_SETUPS: dict[str, Setup] = {}  # by the name of their content


def _setup_name(header: Header) -> str:
    return digest(header.model_dump_json(include=set(Setup._fields)).encode())[:16]


class SampleSummary(NamedTuple):
    """What is known of a sample without opening its files."""

    stamp: str  # of all that it was worked out from
    hashes: str  # of its images, shortened, by which new decisions about them are noticed
    is_added: bool  # its images were made elsewhere
    public_name: str
    verdicts_file: str  # from the column's folder
    is_stored: bool  # that file is in the archive, and not just a cache
    unpublished: list[dict[str, Any]]  # changes
    fingerprint: str
    codes_fingerprint: str
    setup: str  # its name
    graded: bool
    headline: str  # the feature that its topic tests, if any
    changed: str
    uncoded: int
    missing: int
    provisional: bool  # its headline verdict
    withheld: int  # pictures that were screened and are kept off the site
    corrected: int
    drawn: int
    revision: str | None  # of its model
    coder: str  # its version, without the screening phrases. Empty for a tally
    too_few: bool  # it has verdicts, and every one is 'too few'
    old_method: bool  # its scores stand as an earlier scoring method made them
    contradicted: dict[str, tuple[str, float, float]]  # feature -> a category, and the range that its codes allow


@dataclass(frozen=True)
class Sample:
    """One scored sample.

    Its files are read only when asked for, so that a command pays only for the samples that it looks into.
    """

    key: SampleKey
    summary: SampleSummary
    _archive: Archive = field(repr=False, compare=False)

    @cached_property
    def header(self) -> Header:
        return self._archive.header(self.key)

    @cached_property
    def setup(self) -> Setup:
        """Its prompt, question and rules. The header is read only if no sample with the same setup has been."""
        if known := _SETUPS.get(self.summary.setup):
            return known
        setup = Setup(*(getattr(self.header, name) for name in Setup._fields))
        return _SETUPS.setdefault(_setup_name(self.header), setup)

    @cached_property
    def verdicts(self) -> Verdicts:
        try:
            return self._archive.read_verdicts(self._archive.column.root / self.summary.verdicts_file)
        except Damaged:
            return load_sample(self._archive, self.key).verdicts

    @cached_property
    def scores(self) -> Scores:
        # Withholding changes no verdict, so it leaves the stored scores as they are.
        counts = {"withheld": self.summary.withheld + self.summary.uncoded, "corrected": self.summary.corrected}
        return self.verdicts.scores.model_copy(update=counts)

    @property
    def as_published(self) -> PublishedSample | None:
        return self._archive.published.samples.get(self.summary.public_name)

    @cached_property
    def history(self) -> list[Change]:
        """Every change since its week was published, oldest first, including counts that moved no verdict."""
        logged = published.history if (published := self.as_published) else []
        return [*logged, *map(Change.model_validate, self.summary.unpublished)]

    @property
    def changes(self) -> list[Change]:
        """Those changes since publication that the corrections page lists: verdicts, lights and grading."""
        return [change for change in self.history if change.what != "count"]

    @property
    def changed(self) -> datetime:
        """When a verdict or light last took a new value."""
        return datetime.fromisoformat(self.summary.changed)

    @property
    def fingerprint(self) -> str:
        """A hash of everything that a page can show of it, titles included, and the same in every clone."""
        return self.summary.fingerprint

    @property
    def codes_fingerprint(self) -> str:
        """A hash of its record, codes, corrections and scores alone: no new title or publication moves it."""
        return self.summary.codes_fingerprint

    @property
    def quarter(self) -> str:
        return quarter_of(self.key.week)

    @property
    def headline(self) -> FeatureScore | None:
        """The score of the feature that the topic tests."""
        score = self.scores.features.get(self.summary.headline)
        return score if score and score.test else None

    @property
    def graded(self) -> bool:
        return self.summary.graded


def main_samples(samples: Iterable[Sample]) -> list[Sample]:
    """The samples in their topic's main wording."""
    return [sample for sample in samples if sample.key.variant == MAIN]


def by_quarter_and_model(samples: Iterable[Sample]) -> dict[tuple[str, str], list[Sample]]:
    return dict(sorted(map_reduce(samples, lambda sample: (sample.quarter, sample.key.model)).items()))


def by_model_and_topic(samples: Iterable[Sample]) -> dict[tuple[str, str], list[Sample]]:
    """The main samples. Where some of a topic's are graded, those that are not are left out."""
    groups = map_reduce(main_samples(samples), lambda sample: (sample.key.model, sample.key.topic))
    return {key: [sample for sample in own if sample.graded] or own for key, own in sorted(groups.items())}


def pictures_of(archive: Archive, record: Record) -> list[Picture]:
    return assemble(record, archive.codes(record), archive.decisions_about(record))


def stamp_of(archive: Archive, key: SampleKey, folder: str, hashes: str) -> str:
    """Changes whenever anything does that the sample's summary is worked out from."""
    column, published = archive.column, archive.published
    topic, shown = column.topics.get(key.topic), published.samples.get(public_name(folder))
    titles = topic and [topic.title, *(feature.title for feature in topic.features.values())]
    parts = (
        archive.stamp(folder, hashes.split()),
        (titles, column.has_model(key.model) and column.title_of_model(key.model)),
        (published.weeks.get(key.week), shown and (shown.number, shown.time, shown.fingerprint, len(shown.history))),
    )
    return digest(repr(parts).encode())[:16]


def load_sample(archive: Archive, key: SampleKey, *, store: bool = False) -> Sample:
    """Scores the sample if no stored verdicts fit it. They go into the archive only with `store`."""
    with archive.edit_lock:
        folder, record = archive.place(key), archive.record(key)
        hashes = " ".join(sorted({each[:SHORT] for image in record.images for each in image.hashes}))
        # Stamped and hashed before they are read: if a running job writes in between, it is only loaded again.
        stamp = stamp_of(archive, key, folder, hashes)
        file, verdicts = _current_verdicts(archive, record, store)
        decisions = archive.decisions_about(record)
        published = archive.published.samples.get(public_name(folder))
        unpublished = unpublished_changes(archive, record, verdicts, published)
    scores = verdicts.scores
    old_method, contradicted = scores.method < METHOD and record.kind != "tally", {}
    withheld, corrected = scores.withheld, scores.corrected
    if decisions.events or old_method:
        pictures = assemble(record, archive.codes(record), decisions)
        withheld = sum(picture.withheld for picture in pictures)
        corrected = sum(picture.is_corrected for picture in pictures)
    if old_method:
        from ourworld.results.scorer import contradictions

        contradicted = contradictions(record, pictures, scores)
    headline = scores.features.get(record.rules.headline or "")
    standing = [decision.id for decision in decisions.standing()]
    shown = (
        (key, record.title, record.model_title, [feature.title for feature in record.question.features.values()]),
        (verdicts.inputs.model_dump(), scores.method, verdicts.changed.isoformat()),
        standing,
        [change.model_dump_json() for change in (*(published.history if published else ()), *unpublished)],
    )
    summary = SampleSummary(
        stamp=stamp,
        hashes=hashes,
        is_added=record.kind == "added",
        public_name=public_name(folder),
        verdicts_file=file.relative_to(archive.column.root).as_posix(),
        is_stored=file.is_relative_to(archive.root),
        unpublished=[change.model_dump(mode="json") for change in unpublished],
        fingerprint=digest(repr(shown).encode())[:16],
        codes_fingerprint=digest(repr((key, verdicts.inputs.model_dump(), scores.method, standing)).encode())[:16],
        setup=_setup_name(record),
        graded=record.rules.graded and key.variant == MAIN,
        headline=record.rules.headline or "",
        changed=verdicts.changed.isoformat(),
        uncoded=scores.uncoded,
        missing=scores.missing,
        provisional=bool(headline and headline.test and headline.test.provisional),
        withheld=withheld - scores.uncoded,
        corrected=corrected,
        drawn=scores.drawn,
        revision=record.revision,
        coder=(record.coder_version or "").partition("+")[0],
        too_few={score.test.verdict for score in scores.features.values() if score.test} == {"too few"},
        old_method=old_method,
        contradicted=contradicted,
    )
    sample = Sample(key, summary, archive)
    vars(sample)["verdicts"] = verdicts
    return sample


def _current_verdicts(archive: Archive, record: Record, store: bool) -> tuple[Path, Verdicts]:
    """The verdicts on the sample as it now is, and their file."""
    inputs, stored = archive.input_hashes(record), archive.stored_verdicts(record.key)
    for file, verdicts in reversed(stored.items()):
        if verdicts.inputs == inputs:
            return file, verdicts
    cache = archive.column.work_folder / f"verdicts-{METHOD}" / f"{public_name(archive.place(record.key))}.json"
    found = None
    with suppress(Damaged):
        found = archive.read_verdicts(cache)
    if found is None or found.inputs != inputs:
        # Imported here because most commands find every verdict already stored.
        from ourworld.results.scorer import score_sample

        record = archive.record(record.key)
        scores = score_sample(record, pictures_of(archive, record))
        # A reader dates them by their causes, so that every clone builds the same site.
        times = [each.time for each in archive.decisions_about(record).events]
        times += [each.time for each in archive.rescorings(record.key).values()]
        time = now() if store else max([record.started, *times, *(each.time for each in stored.values())])
        found = Verdicts(inputs=inputs, time=time, changed=time, scores=scores)
        if earlier := max(stored.values(), key=lambda verdicts: verdicts.time, default=None):
            moved = SampleResult.of(record, earlier.scores).differences(SampleResult.of(record, scores))
            found.changed = found.changed if any(what != "count" for _, what in moved) else earlier.changed
    if store:
        return archive.save_verdicts(record.key, found), found
    write_file(cache, found.model_dump_json())
    return cache, found
