"""`status`: what is done, what is pending, and the next command to run."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from more_itertools import map_reduce

from ourworld.column.folder import SETTINGS_FILE, ColumnFolder
from ourworld.domain.names import EVERYTHING, SampleKey
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.planning import SECONDS_TO_CODE, plan
from ourworld.jobs.renaming import renamed_by_hand
from ourworld.jobs.weekly import last_problems_file
from ourworld.publish.manifest import is_live
from ourworld.results import Results, Sample, load_results
from ourworld.site import stale_notes
from ourworld.site.articles.status import article_status
from ourworld.support.report import duration, listed, plural

_MOST_NAMED = 10


class _Line(NamedTuple):
    label: str
    text: str
    command: str | None = None


def describe_status(column: ColumnFolder) -> list[str]:
    factory, results = SampleFactory(column), load_results(column)
    lost = _lost_images(results)
    lines = [
        *_done(results),
        *(_Line("Damaged", fault, "ourworld check") for fault in results.faults),
        *(_Line("Renamed", str(each), each.command) for each in renamed_by_hand(column, results.archive)),
        *_failed(column),
        *_missing(factory, results),
        *_lost_files(lost),
        *_too_few(factory, results),
        *_provisional(results),
        *_withheld(results),
        *_old_method(results),
        *_moved_on(factory, results),
        *(_Line("Old note", note) for note in stale_notes(results)),
        *_unpublished(results),
        *(_Line(*line) for line in article_status(results)),
        *_old_coder(factory, results, lost),
    ]
    idle = "nothing until next week" if column.settings.models else "ourworld add FOLDER --topic T --model M"
    start = idle if column.topics or results.samples else "ourworld new TOPIC --prompt TEXT"
    lines.append(_Line("Next", next((line.command for line in lines if line.command), start)))
    return [f"{line.label + ':':<13}{line.text}" for line in lines]


def _named(keys: Iterable[SampleKey]) -> str:
    return listed(list(map(str, keys)), 3)


def _done(results: Results) -> Iterator[_Line]:
    week = results.column.this_week
    done = [s for s in results.samples if s.key.week == week and not (s.summary.missing or s.summary.uncoded)]
    archive = f"{plural(len(results.samples), 'sample')} over {plural(len(results.weeks), 'week')}"
    yield _Line("Done", f"{plural(len(done), 'sample')} in {week}. The archive has {archive}.")
    records = results.archive.records(sample.key for sample in done)
    if empty := [each.key for each in records if each.images and not any(image.sha256 for image in each.images)]:
        yield _Line("No pictures", f"{_named(empty)}: every image was blocked or broken.")


def _failed(column: ColumnFolder) -> Iterator[_Line]:
    file = last_problems_file(column)
    for problem in file.read_text("utf-8").splitlines() if file.exists() else ():
        yield _Line("Failed", problem, "ourworld run")


def _missing(factory: SampleFactory, results: Results) -> Iterator[_Line]:
    planned = plan(factory, results.archive, EVERYTHING)
    for model, own in map_reduce(planned, lambda record: record.model).items():
        images = plural(sum(len(record.missing) for record in own), "image")
        yield _Line("Missing", f"{images} from {model}, in {plural(len(own), 'sample')}.", "ourworld run")
    due = {record.key for record in planned}
    if old := [sample.key for sample in results.samples if sample.summary.missing and sample.key not in due]:
        yield _Line("Unfinished", f"{_named(old)}. 'ourworld run --week W' finishes a week's.")
    if uncoded := sum(sample.summary.uncoded for sample in results.samples):
        yield _Line("Not coded", f"{plural(uncoded, 'image')}.", "ourworld run")


def _lost_images(results: Results) -> dict[SampleKey, int]:
    """How many of each sample's images this machine lacks, newest first."""
    return {
        sample.key: lacking
        for sample in reversed(results.samples)
        if sample.summary.drawn and (lacking := sample.summary.drawn - len(results.archive.image_names(sample.key))) > 0
    }


def _lost_files(lost: dict[SampleKey, int]) -> Iterator[_Line]:
    if lost:
        yield _Line(
            "No files",
            f"{plural(sum(lost.values()), 'image')} missing from this machine, in {_named(lost)}. "
            "Copy them from the other machine or a backup, or 'ourworld add' the originals again.",
        )


def _too_few(factory: SampleFactory, results: Results) -> Iterator[_Line]:
    coded = [sample for sample in reversed(results.samples) if not (sample.summary.uncoded or sample.summary.missing)]
    small = [sample for sample in coded if sample.summary.too_few]
    lowered = [
        sample.key
        for sample in small
        if factory.knows(sample.key.topic, sample.key.variant)
        and "prompt" not in factory.moved_on(sample.header)
        and factory.rules(sample.key.topic, sample.key.variant).min_images < sample.header.rules.min_images
    ]
    drafts = [sample for sample in coded if sample.key.week not in results.published]
    if lowered:
        why = "'min_images' has been lowered, but each sample keeps its own until 'ourworld rescore'"
        yield _Line("Too few", f"{_named(lowered)}: {why}.", "ourworld rescore")
    elif small := [sample for sample in drafts if sample.summary.too_few]:
        has_verdicts = any(_sizes(sample) for sample in drafts if not sample.summary.too_few)
        # A test that had enough images and still says 'too few' is blunt, which no lower 'min_images' would mend.
        short = {each.key: each for each in small if max(_sizes(each)) < each.header.rules.min_images}
        if short:
            most = max(max(_sizes(sample)) for sample in short.values())
            needed = min(sample.header.rules.min_images for sample in short.values())
            fix = f"add more pictures, or lower 'min_images' in {SETTINGS_FILE} and run 'ourworld rescore'"
            why = f"A verdict needs {needed} readable images, and the most is {most}. To get one, {fix}."
            yield _Line("Too few", f"every verdict of {_named(short)}. {why}", None if has_verdicts else fix)
        if not has_verdicts and (blunt := [sample.key for sample in small if sample.key not in short]):
            why = "With so few images, even pictures all of the largest group would pass. More would sharpen the test."
            yield _Line("Too few", f"every verdict of {_named(blunt)}. {why}")


def _sizes(sample: Sample) -> list[int]:
    """How many images each of its tests counted."""
    return [score.n for score in sample.scores.features.values() if score.test]


def _old_coder(factory: SampleFactory, results: Results, lost: dict[SampleKey, int]) -> Iterator[_Line]:
    coded = [sample for sample in results.samples if sample.summary.coder and sample.summary.drawn]
    if old := [sample for sample in coded if sample.summary.coder != factory.coder_version.partition("+")[0]]:
        here = [sample for sample in old if sample.key not in lost]
        images, command = sum(sample.summary.drawn for sample in old), "ourworld rescore --only-coder"
        elsewhere = "" if len(here) == len(old) else " Run it where the pictures are."
        yield _Line(
            "Old coder",
            f"an earlier coder read {plural(len(old), 'sample')}, so trends break there. '{command}' codes "
            f"their {plural(images, 'image')} again and keeps your corrections, in very roughly "
            f"{duration(images * SECONDS_TO_CODE)} on a laptop.{elsewhere}",
            command if here else None,
        )


def _provisional(results: Results) -> Iterator[_Line]:
    keys = [
        sample.key for sample in reversed(results.samples) if sample.summary.provisional and not sample.summary.uncoded
    ]
    if keys:
        command = "ourworld review" if any(key.week not in results.published for key in keys) else None
        yield _Line("Provisional", f"{plural(len(keys), 'headline verdict')}: {_named(keys)}.", command)


def _withheld(results: Results) -> Iterator[_Line]:
    if lines := results.screened_out(reversed(results.samples)):
        more = f"; and some in {plural(len(lines) - _MOST_NAMED, 'older sample')}" if len(lines) > _MOST_NAMED else ""
        named = "; ".join(lines[:_MOST_NAMED]) + more
        yield _Line("Withheld", f"by the screen, though counted: {named}. 'ourworld review' can clear them.")


def _old_method(results: Results) -> Iterator[_Line]:
    if old := [sample for sample in reversed(results.samples) if sample.summary.old_method]:
        wrong = [sample.key for sample in old if sample.summary.contradicted]
        marked = f" Counts that the pictures contradict are marked on the site: {_named(wrong)}." if wrong else ""
        yield _Line(
            "Old method",
            f"{plural(len(old), 'sample')} scored by an earlier method.{marked} "
            "'ourworld rescore' brings past weeks up to date, and lists what changes as a change of method.",
            "ourworld rescore" if wrong else None,
        )


def _moved_on(factory: SampleFactory, results: Results) -> Iterator[_Line]:
    latest = {sample.key._replace(week=""): sample for sample in results.samples}
    changes: dict[str, dict[str, None]] = {}
    for sample in latest.values():
        changes.setdefault(sample.key.topic, {}).update(dict.fromkeys(factory.moved_on(sample.header)))
    if any("screening phrases" in what for what in changes.values()):
        yield _Line("Moved on", "'screen' has changed. 'ourworld rescore --only-coder' screens past weeks with it.")
    for topic, what in changes.items():
        if edits := [edit for edit in what if edit not in ("coder", "screening phrases")]:
            remedy = "" if edits == ["prompt"] else " 'ourworld rescore' applies all but a prompt to past weeks."
            file = str(factory.column.topic_files[topic])
            file += f" or {SETTINGS_FILE}" if edits == ["scoring settings"] else ""
            yield _Line("Moved on", f"{file} has changed since its last sample: {', '.join(edits)}.{remedy}")


def _unpublished(results: Results) -> Iterator[_Line]:
    held = results.archive.history.held_weeks
    if drafts := [week for week in results.weeks if week not in results.published | held]:
        yield _Line("Unpublished", f"{listed(drafts[::-1])}.", "ourworld publish")
    if held:
        yield _Line("Held back", f"{listed(sorted(held))}. 'ourworld publish --release W' lets one go.")
    if results.published and not drafts and not is_live(results):
        yield _Line("Unpublished", "changes to weeks that are already out.", "ourworld publish")
