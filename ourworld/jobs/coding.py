"""Coding the archive's images, and storing their codes."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from more_itertools import map_reduce

from ourworld.archive import Archive, Damaged, verified_bytes
from ourworld.archive.records import Record
from ourworld.coding import Coder
from ourworld.domain.codes import CoderSettings
from ourworld.results.sample import load_sample
from ourworld.support.errors import OurworldError
from ourworld.support.report import Report, plural, progress


def uncoded_files(archive: Archive, record: Record) -> dict[str, Path]:
    """The files of the sample's uncoded images, by hash, where this clone has them."""
    coded, images = archive.codes(record).readings, archive.images(record.key)
    return {
        image.sha256: file
        for image in record.images
        if image.sha256 and image.sha256 not in coded and (file := images.find(image))
    }


def code_records(archive: Archive, records: Iterable[Record], report: Report, device: str) -> None:
    """Code what lacks codes, each sample with the coder that it froze, on today's device."""
    waiting = []
    for record in records:
        try:
            files = archive.images(record.key)
            for image in record.images:
                files.settle(image)
            if uncoded_files(archive, record):
                waiting.append(record)
        except Damaged as error:
            report.problem(str(error))
    for turn in map_reduce(waiting, lambda record: str(record.coder)).values():
        settings = turn[0].coder or CoderSettings()
        try:
            with closing(Coder(settings.model_copy(update={"device": device}))) as coder:
                _code_with(coder, archive, turn, report)
        except OurworldError as error:
            report.problem(f"{plural(len(turn), 'sample')} could not be fully coded. {error}")


def _code_with(coder: Coder, archive: Archive, records: list[Record], report: Report) -> None:
    # The coder that a sample began with is gone after an upgrade, and one sample never mixes two coders.
    upgraded = [record.model_copy(update={"coder_version": coder.version}) for record in records]
    with progress("Coding", sum(len(uncoded_files(archive, new)) for new in upgraded)) as advance:
        for old, new in zip(records, upgraded, strict=True):
            if lost := recode(coder, archive, old, new, report, advance):
                report.problem(
                    f"{old.key}: keeps its old codes, because the coder has changed and {plural(lost, 'image')} "
                    "could not be coded again. Restore the sample's image files to finish it."
                )
            elif new.coding != old.coding:
                archive.rescore(old, new, "The sample was finished with a newer coder, which read it all again.")
            load_sample(archive, old.key, store=True)


def recode(
    coder: Coder, archive: Archive, old: Record, new: Record, report: Report, advance: Callable[[], None]
) -> int:
    """Stores the codes that `new` asks for, beside the old ones. Gives how many coded images it would leave uncoded."""
    _code_sample(coder, archive, new, report, advance)
    return len(archive.codes(old).readings.keys() - archive.codes(new).readings.keys())


def _code_sample(coder: Coder, archive: Archive, record: Record, report: Report, advance: Callable[[], None]) -> None:
    try:
        coder.check(record.question)
    except OurworldError as error:
        return report.problem(f"Topic '{record.topic}': {error}")
    files = {}
    for sha256, file in uncoded_files(archive, record).items():
        try:
            verified_bytes(file, sha256)
            files[sha256] = file
        except OurworldError as error:
            report.problem(str(error))
    if not files:
        return None
    codes = archive.codes(record)
    # The coder's own cache keeps what was read before an interruption.
    for sha256, reading in zip(files, coder.read(list(files.values()), record.question), strict=True):
        codes.readings[sha256] = reading
        advance()
    return archive.save_codes(record, codes)
