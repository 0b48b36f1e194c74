"""`check`: is the column sound, and what will a week take?"""

from collections.abc import Iterator
from datetime import date

from ourworld.archive import Archive, verified_bytes
from ourworld.coding import Coder
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder
from ourworld.domain.names import MAIN
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.planning import images_by_period
from ourworld.jobs.renaming import renamed_by_hand
from ourworld.references.ageing import old_references
from ourworld.results import load_results
from ourworld.scoring.groups import group_for_testing
from ourworld.support.errors import OurworldError
from ourworld.support.report import Report, listed, plural, progress


def check_column(column: ColumnFolder, hashes: bool, report: Report) -> list[str]:
    """Checks the column, reports its faults and returns lines of advice."""
    factory = SampleFactory(column)
    coder = Coder(column.settings.coder)
    running = {name: topic for name, topic in column.topics.items() if name not in column.settings.paused}
    for name, topic in running.items():
        try:
            coder.check(topic.question(topic.prompt))
        except OurworldError as error:
            report.problem(f"{column.topic_files[name]}: {error}")
    results = load_results(column)
    for fault in results.faults:
        report.problem(fault)
    for renamed in renamed_by_hand(column, results.archive):
        report.problem(str(renamed))
    lines = [
        f"{_contents(column)}, {plural(len(results.samples), 'sample')} in the archive.",
        _workload(column),
        *column.notes,
        *(f"{file}: is not read as a topic. End its name in .yml." for file in column.root.glob("prompts/*.y*ml.txt")),
        # Topics that share a study's file, or the column's settings, would each say the same.
        *dict.fromkeys(line for name in column.topics for line in _weak_tests(factory, name)),
        *(line for name in running for line in old_references(column, name, date.today())),
    ]
    return [*lines, _verify_images(results.archive, report)] if hashes else lines


def _contents(column: ColumnFolder) -> str:
    """Counts a word study as one, and its topics not at all."""
    topics, studies = {name for name in column.topics if not column.study_of(name)}, set(column.word_studies)
    parts = [f"{plural(len(topics), 'topic')} ({len(topics.intersection(column.settings.paused))} paused)"]
    if studies:
        noun = "word study" if len(studies) == 1 else "word studies"
        parts.append(f"{len(studies)} {noun} ({len(studies.intersection(column.settings.paused))} paused)")
    return ", ".join([*parts, plural(len(column.settings.models), "model")])


def _workload(column: ColumnFolder) -> str:
    images = images_by_period(column)
    models = len(column.settings.models)
    in_all = f": {images['week'] * models:,} in all" if models > 1 else ""
    quarterly = f" Once a quarter, each model draws {images['quarter']:,} more." if images["quarter"] else ""
    return f"A week needs {plural(images['week'], 'image')} from each model{in_all}.{quarterly}"


def _weak_tests(factory: SampleFactory, name: str) -> Iterator[str]:
    file, size = factory.column.topic_files[name], factory.column.images_for(name)
    rules = factory.rules(name, MAIN)
    if size < rules.min_images:
        topic = factory.column.topics[name]
        yield (
            f"{file if topic.images or topic.min_images else SETTINGS_FILE}: 'images' is {size} but 'min_images' is "
            f"{rules.min_images}, so every verdict will be 'too few'. Raise the first, or lower the second."
        )
        return
    for feature, reference in rules.references.items():
        test = group_for_testing(feature, reference).test
        if feature not in rules.fixed and test.is_blunt(size):
            kind = "headline test" if feature == rules.headline else "test"
            yield (
                f"{file}: the {feature} {kind} is blunt with {size} images, "
                f"so it counts in no grade. {test.images_to_sharpen(size)} images would sharpen it."
            )


def _verify_images(archive: Archive, report: Report) -> str:
    keys = archive.sample_keys()
    sound = 0
    with progress("Verifying samples", len(keys)) as advance:
        for record in archive.records(keys):
            absent, images = [], archive.images(record.key)
            for image in (image for image in record.images if image.sha256):
                file = images.find(image)
                if file is None:
                    absent.append(str(image.number))
                    continue
                try:
                    verified_bytes(file, image.sha256)
                    sound += 1
                except OurworldError as error:
                    report.problem(str(error))
            if absent:
                report.problem(
                    f"{archive.folder(record.key)}: has no file for image {listed(absent)}. "
                    "Restore it from a backup, or 'ourworld add' the originals again."
                )
            advance()
    return f"{plural(sound, 'image')} verified against the recorded hashes."
