"""Drawing samples' missing images, and storing them."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import cast

from ourworld.archive import Archive
from ourworld.archive.records import ImageRecord, Record
from ourworld.column.folder import ColumnFolder
from ourworld.column.models import ModelSettings
from ourworld.domain.names import SampleKey
from ourworld.generate import ImageRequest, Model, PromptTooLong, open_model
from ourworld.jobs.choosing import pixel_hash
from ourworld.jobs.planning import seed_for
from ourworld.jobs.renaming import renamed_by_hand
from ourworld.jobs.spending import WeeklyAllowance, over_the_cap, paid_ahead
from ourworld.support.errors import OurworldError
from ourworld.support.images import open_image
from ourworld.support.report import Report, joined, progress


def generate_missing(column: ColumnFolder, archive: Archive, records: Sequence[Record], report: Report) -> None:
    """Draws the images that these samples lack. A model that fails is reported, and the others go on."""
    records = without_renamed(archive, records, report)
    if reason := over_the_cap(archive, paid_ahead(records)):
        report.problem(reason)
        records = [record for record in records if not record.paid]
    for name in dict.fromkeys(record.model for record in records):
        # New samples lead, so that begun ones can share their model unless its revision has moved.
        waiting = sorted((record for record in records if record.model == name), key=lambda record: bool(record.images))
        while waiting:
            lead = waiting[0]
            alike = [record for record in waiting if record.drawn_with == lead.drawn_with]
            turn = [record for record in alike if record.revision == lead.revision]
            try:
                with open_model(_frozen_settings(column, lead), column.root, lead.revision) as model:
                    turn = [record for record in alike if record.revision in (lead.revision, model.provenance.revision)]
                    if column.settings.models[name].is_paid or any(record.paid for record in turn):
                        model.allowance = WeeklyAllowance(archive, name)
                    draw_samples(column, archive, model, turn, report)
            except OurworldError as error:
                report.problem(f"Model '{name}': {error}")
            waiting = [record for record in waiting if all(record is not done for done in turn)]
    _report_samples_without_pictures(records, report)


def without_renamed(archive: Archive, records: Sequence[Record], report: Report) -> Sequence[Record]:
    """Leaves out, and reports, the samples that a topic or a model renamed by hand would draw all over again."""
    for renamed in renamed_by_hand(archive.column, archive) if records else ():
        if any(renamed.is_about(record.key) for record in records):
            report.problem(str(renamed))
            records = [record for record in records if not renamed.is_about(record.key)]
    return records


def _report_samples_without_pictures(records: Sequence[Record], report: Report) -> None:
    """Reports each sample with no picture: as a warning if the model refused, and as a problem if any is broken."""
    for record in records:
        outcomes = Counter(image.outcome for image in record.images)
        if record.missing or outcomes["ok"]:
            continue
        counts = joined(f"{count} {outcome}" for outcome, count in outcomes.items())
        detail = Counter(image.detail for image in record.images).most_common(1)[0][0] or "no reason given"
        message = f"{record.key} has no pictures: its images are {counts} ({detail.rstrip('.')})."
        if outcomes["broken"]:
            report.problem(
                f"{message} Check the model with 'ourworld try'. To draw the sample again, run "
                f"'{record.key.retract_command}'."
            )
        else:
            report.note(f"Warning: {message} See whether another wording is drawn with 'ourworld try'.")


def _frozen_settings(column: ColumnFolder, record: Record) -> ModelSettings:
    today = column.settings.models[record.model]
    frozen = today.with_frozen(record.drawn_with)
    if frozen.kind != today.kind:
        raise OurworldError(
            f"{record.key} was begun with {frozen.source}, another kind of model. Restore that in ourworld.yml to "
            "finish it, or withdraw it with 'ourworld retract'."
        )
    return frozen


def requests_for(record: Record) -> list[ImageRequest]:
    """One for each image that the sample lacks."""
    seeds = {number: seed_for(record.week, record.topic, number) for number in record.missing}
    return [ImageRequest(record.prompt or "", seed, (record.key, number)) for number, seed in seeds.items()]


def draw_samples(
    column: ColumnFolder, archive: Archive, model: Model, records: Sequence[Record], report: Report
) -> None:
    requests = []
    for record in records:
        try:
            model.check_prompt(record.prompt or "")
        except PromptTooLong as error:
            file = column.topic_files.get(record.topic, record.topic)
            report.problem(f"{file}: variant '{record.variant}' on model '{record.model}': {error}")
            continue
        requests += requests_for(record)
    if not requests:
        return
    by_key = {record.key: record for record in records}
    with progress(f"Drawing with {records[0].model}", len(requests)) as advance:
        last = time.monotonic()
        for outcome in model.generate(requests):
            key, number = cast(tuple[SampleKey, int], outcome.request.key)
            previous, last = last, time.monotonic()
            image = ImageRecord(
                number=number,
                outcome=outcome.status,
                suffix=outcome.suffix or None,
                seed=outcome.request.seed,
                seconds=round(last - previous, 3),
                detail=outcome.detail,
                pixels=pixel_hash(open_image(outcome.data)) if outcome.data else None,
                in_ledger=by_key[key].paid,
            )
            archive.store_images(by_key[key], [(image, outcome.data)], outcome.made_by)
            advance()
