"""Images made elsewhere, as samples. Everything is checked before anything is written."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from ourworld.archive import Archive
from ourworld.archive.records import ImageRecord, Record
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder
from ourworld.column.models import Provenance
from ourworld.column.topics import check_prompt
from ourworld.domain.names import SampleKey
from ourworld.domain.weeks import monday_of
from ourworld.jobs.choosing import Choice, Delivery, IncomingImage, choose, contents_of, name_of, originals_of
from ourworld.jobs.freezing import SampleFactory, check_week, checked_key, names_in_use
from ourworld.jobs.renaming import refuse_if_renamed_by_hand
from ourworld.jobs.tree_topics import draft_topics
from ourworld.jobs.trees import TreeLayout, deliveries_in
from ourworld.results.sample import load_sample
from ourworld.support.errors import OurworldError, raise_all
from ourworld.support.files import write_file
from ourworld.support.report import listed, plural, progress
from ourworld.support.rollback import rollback


class _Addition(NamedTuple):
    record: Record  # without its new images
    delivery: Delivery
    choice: Choice
    restored: list[tuple[ImageRecord, IncomingImage]]  # recorded images whose files this clone had lost
    still_lost: int

    @property
    def total(self) -> int:
        return len(self.record.images) + len(self.choice.taken)


def add_folder(column: ColumnFolder, key: SampleKey, delivery: Delivery, dry_run: bool) -> list[str]:
    """Adds one folder as a sample of an existing topic. Returns what was done, or would be, as lines to print."""
    check_prompt(delivery.prompt)
    archive = Archive(column)
    with _job(archive, dry_run):
        key = checked_key(key, column, names_in_use(column, archive.sample_keys()))
        refuse_if_renamed_by_hand(archive, [key])
        addition = _plan_sample(SampleFactory(column), archive, key, delivery)
        remarks = [*_sample_remarks(addition, dry_run), *_repeats(archive, [addition])]
        lines = [_added_line(addition, dry_run), *remarks]
        if not dry_run:
            _store_all(archive, [addition], {})
    return lines


def add_tree(
    column: ColumnFolder, layout: TreeLayout, delivery: Delivery, region: str | None, dry_run: bool
) -> list[str]:
    """Adds a sample for each folder, and the topics that they need. Returns what was done, or would be."""
    check_prompt(delivery.prompt)
    archive = Archive(column)
    with _job(archive, dry_run):
        check_week(layout.week, column)
        deliveries, skipped = deliveries_in(delivery, layout, column, archive.sample_keys())
        refuse_if_renamed_by_hand(archive, deliveries)
        drafted = draft_topics(column, deliveries, region, monday_of(layout.week) + timedelta(days=3))
        column = replace(column, topics=column.topics | drafted.topics, topic_files=column.topic_files | drafted.files)
        additions = _plan_all(SampleFactory(column), archive, deliveries)
        lines = [*skipped, *drafted.describe(dry_run)]
        for addition in additions:
            lines += [_added_line(addition, dry_run), *(f"  {remark}" for remark in _sample_remarks(addition, dry_run))]
        lines += [*_repeats(archive, additions), *_too_small(additions), _total_line(additions, dry_run)]
        if not dry_run:
            _store_all(archive, additions, drafted.texts)
    return lines


def _job(archive: Archive, dry_run: bool) -> AbstractContextManager[None]:
    if not dry_run:
        return archive.job()
    archive.refuse_newer_format()
    return nullcontext()


def _plan_all(factory: SampleFactory, archive: Archive, deliveries: Mapping[SampleKey, Delivery]) -> list[_Addition]:
    additions, faults = [], []
    with progress("Reading folders", len(deliveries)) as advance:
        for key, delivery in deliveries.items():
            try:
                additions.append(_plan_sample(factory, archive, key, delivery))
            except OurworldError as error:
                faults.append(str(error))
            advance()
    raise_all(faults, "Nothing was added.")
    return additions


def _plan_sample(factory: SampleFactory, archive: Archive, key: SampleKey, delivery: Delivery) -> _Addition:
    record = archive.record(key) if archive.has(key) else factory.start(key, "added", delivery.prompt)
    lost = archive.images(key).lost(record.images)
    restored = list(originals_of(lost, delivery))
    still_lost = len(lost) - len(restored)
    if restored and record.kind == "generated":
        return _Addition(record, delivery, Choice(), restored, still_lost)
    _check_it_can_be_filled(record, delivery)
    choice = choose(record, delivery)
    is_added_again = {each.pixels for each in choice.already_there} == {image.pixels for image in record.images}
    turned_away = choice.surplus and not choice.taken and not is_added_again and not restored
    if record.images and (choice.taken or turned_away) and key.week in archive.published.weeks:
        raise OurworldError(f"{key}: its week is published, so it takes no more images. Add them to another week.")
    if turned_away:
        raise OurworldError(f"{key}: already has its {record.size} images. Add these to another week, or give --all.")
    addition = _Addition(record, delivery, choice, restored, still_lost)
    record.size = max(record.size, addition.total)
    return addition


def _check_it_can_be_filled(record: Record, delivery: Delivery) -> None:
    if record.kind != "added":
        kind = "a tally" if record.kind == "tally" else "a generated sample"
        raise OurworldError(
            f"{record.key}: is already {kind}. Use another model name or week, or 'ourworld retract' it."
        )
    if delivery.prompt and delivery.prompt != record.prompt:
        begun = f"the prompt '{record.prompt}'" if record.prompt else "an unknown prompt"
        raise OurworldError(f"{record.key}: was begun with {begun}. Another wording is a variant.")
    if delivery.model_version and record.revision and delivery.model_version != record.revision:
        raise OurworldError(f"{record.key}: was begun with version '{record.revision}'. Give these another model name.")


def _store_all(archive: Archive, additions: Sequence[_Addition], topic_texts: Mapping[Path, str]) -> None:
    try:
        with rollback() as remember:
            for file, text in topic_texts.items():
                remember(file)
                write_file(file, text, durable=True)
            for record, delivery, choice, *_ in (addition for addition in additions if addition.choice.taken):
                images = [
                    ImageRecord(
                        number=number,
                        suffix=".png" if each.part else each.file.suffix.lower(),
                        source_file=name_of(each.file),
                        pixels=each.pixels,
                    )
                    for number, each in zip(record.missing, choice.taken, strict=False)
                ]
                made_by = Provenance(source="added", revision=delivery.model_version or record.revision)
                archive.store_images(record, zip(images, contents_of(choice.taken), strict=True), made_by, remember)
    except OSError as error:
        raise OurworldError(f"{error.filename}: {error.strerror}. Nothing was added.") from None
    for record, _, choice, restored, _ in additions:
        for image, candidate in restored:
            archive.images(record.key).restore(image, next(contents_of([candidate])))
        if choice.taken:
            load_sample(archive, record.key, store=True)


def _added_line(addition: _Addition, dry_run: bool) -> str:
    added, has = ("Would add", "would then have") if dry_run else ("Added", "now has")
    record, images = addition.record, plural(len(addition.choice.taken), "image")
    return f"{added} {images} to {record.key}, which {has} {addition.total} of {record.size}."


def _sample_remarks(addition: _Addition, dry_run: bool) -> Iterator[str]:
    record, _, choice, restored, still_lost = addition
    if restored:
        yield f"{'Would restore' if dry_run else 'Restored'} {plural(len(restored), 'missing image file')}."
    if choice.strays:
        yield f"Left out, as not PNG, JPEG or WebP files: {listed(choice.strays)}."
    if not restored and (again := [image.label for image in choice.already_there]):
        yield f"Left out {plural(len(again), 'duplicate')} of images already in the sample: {listed(again)}."
    if choice.copies:
        yield f"Left out {plural(len(choice.copies), 'duplicate')}: {listed(choice.copies)}."
    if still_lost:
        yield (
            f"{plural(still_lost, 'image file')} {'is' if still_lost == 1 else 'are'} still missing from this machine. "
            "Only the very file that was added restores one: a copy that was saved again does not."
        )
    if choice.surplus:
        yield (
            f"A sample is the first {record.size} images, unless you give --all. "
            f"Left out {len(choice.surplus):,}: {listed(choice.surplus, 3)}."
        )
    if sheets := [candidate.label for candidate in choice.taken if candidate.looks_like_a_sheet]:
        # A few among many are the model's own collages, and belong in the sample as they are.
        needs_undoing = not dry_run and 2 * len(sheets) > len(choice.taken)
        undo = f" First run: {record.key.retract_command}" if needs_undoing else ""
        yield (
            f"Warning: {plural(len(sheets), 'file')} may be four pictures in one: "
            f"{listed(sheets, 3)}. If every file is a 2x2 sheet, add them with --split.{undo}"
        )


def _repeats(archive: Archive, additions: Sequence[_Addition]) -> Iterator[str]:
    """Refuses images that the same model has for the topic in another week. Remarks on any other repeats."""
    topics = {addition.record.topic for addition in additions if addition.choice.taken}
    holders: defaultdict[tuple[str, str], list[SampleKey]] = defaultdict(list)
    for stored in archive.records(key for key in archive.sample_keys() if key.topic in topics):
        for each in {each for image in stored.images for each in image.hashes}:
            holders[stored.topic, each].append(stored.key)
    faults = []
    for record, _, choice, *_ in additions:
        key, repeats = record.key, defaultdict(list)
        for candidate in choice.taken:
            for other in dict.fromkeys(holders[key.topic, candidate.pixels] + holders[key.topic, candidate.sha256]):
                repeats[other].append(candidate.label)
            holders[key.topic, candidate.pixels].append(key)
        for other, labels in repeats.items():
            repeated = f"{plural(len(labels), 'duplicate')} of images in {other}: {listed(labels)}."
            if other.model == key.model and other.week != key.week:
                faults.append(
                    f"{key}: has {repeated} They would count twice. Leave them out, or if that week was the slip, "
                    f"first run: {other.retract_command}"
                )
            elif other != key:
                yield f"Warning: {repeated} To undo this, run: {key.retract_command}"
    raise_all(faults, "Nothing was added.")


def _too_small(additions: Sequence[_Addition]) -> Iterator[str]:
    if small := [each for each in additions if each.total < each.record.rules.min_images]:
        least = min(each.record.rules.min_images for each in small)
        yield (
            f"Warning: a verdict needs {least} images, so it will be 'too few' for {plural(len(small), 'sample')}. "
            f"To test smaller samples, lower 'min_images' in {SETTINGS_FILE} and run 'ourworld rescore'."
        )


def _total_line(additions: Sequence[_Addition], dry_run: bool) -> str:
    sizes = [len(addition.choice.taken) for addition in additions if addition.choice.taken]
    work = f"{plural(sum(sizes), 'image')} to {plural(len(sizes), 'sample')}"
    if dry_run:
        return f"In all, this would add {work}. Nothing was changed."
    return f"In all, added {work}. Now run 'ourworld run', which codes them and builds the site."
