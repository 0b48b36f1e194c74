"""`rescore` and `retract`: the only ways in which the past changes, other than a correction."""

from contextlib import closing, suppress

from ourworld.archive import Archive, Damaged
from ourworld.archive.events import SampleResult, public_name
from ourworld.archive.records import Record, Retraction, name_question, now
from ourworld.coding import Coder
from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import SampleKey, Selection, valid_name
from ourworld.domain.scores import METHOD, Scores
from ourworld.jobs.coding import recode
from ourworld.jobs.freezing import SampleFactory, same_question
from ourworld.jobs.tally_references import is_given, rules_for_tally
from ourworld.results.changes import changes_between
from ourworld.results.sample import load_sample
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.report import Report, joined, plural, progress


def rescore_samples(
    column: ColumnFolder, selection: Selection, reason: str | None, report: Report, only_coder: bool = False
) -> list[str]:
    """Give past samples today's references, settings and coder. Returns a line for each verdict or light changed."""
    factory, archive = SampleFactory(column), Archive(column)
    lines, done = [], 0
    with archive.job(), closing(Coder(column.settings.coder)) as coder:
        keys = [key for key in archive.sample_keys() if selection.has(key)]
        if not keys:
            raise OurworldError("No sample in the archive matches. 'ourworld export samples' lists them.")
        with progress("Rescoring samples", len(keys)) as advance:
            for key in keys:
                try:
                    old = archive.record(key)
                    new = _with_todays_coder(factory, old)
                    new = new if only_coder else _with_todays_topic(factory, new, report)
                    lines += _rescore_sample(archive, coder, old, new, reason, report)
                    done += 1
                except (Damaged, ValueError) as error:
                    report.problem(f"{key} was left as it was. {error}")
                advance()
    report.note(f"Rescored {plural(done, 'sample')}, with {plural(len(lines), 'change')}. Now run 'ourworld build'.")
    return lines


def _rescore_sample(
    archive: Archive, coder: Coder, old: Record, new: Record, reason: str | None, report: Report
) -> list[str]:
    key = old.key
    before = load_sample(archive, key, store=True).scores
    # The new codes are stored first, so that a failure leaves the sample whole under its old coder.
    if new.coding != old.coding and recode(coder, archive, old, new, report, advance=lambda: None):
        if new.question_name != old.question_name:
            raise ValueError("Its topic now asks the coder something else, and not all of its images could be coded.")
        report.note(f"{key}: keeps its old coder, because not all of its images could be coded again.")
        new.coder, new.coder_version = old.coder, old.coder_version
    if not (causes := _what_is_new(old, new, before)):
        return []
    with archive.edit_lock:
        archive.rescore(old, new, f"Rescored with {joined(causes)}. {reason or ''}".strip())
        after = load_sample(archive, key, store=True).scores
    return [
        f"{key}: {change.feature} {change.what}: {change.before or 'none'} -> {change.after or 'none'}"
        for change in changes_between(SampleResult.of(old, before), SampleResult.of(new, after), "", now())
        if change.what != "count"
    ]


def _with_todays_coder(factory: SampleFactory, old: Record) -> Record:
    coder = {"coder": factory.column.settings.coder, "coder_version": factory.coder_version}
    return old.model_copy(update={} if old.kind == "tally" else coder)


def _with_todays_topic(factory: SampleFactory, old: Record, report: Report) -> Record:
    new = old.model_copy()
    if not factory.knows(old.topic, old.variant):
        report.note(f"{old.key}: keeps its references, because prompts/ has no such topic or variant.")
        return new
    if "prompt" in factory.moved_on(old):
        report.note(f"{old.key}: keeps its references, because today's are for another prompt.")
        return new
    rules = factory.rules(old.topic, old.variant)
    if old.kind == "tally":
        given = {feature: reference for feature, reference in old.rules.references.items() if is_given(reference)}
        rules = rules_for_tally(rules, old.tally, given)
        rules.graded = rules.graded and not old.never_graded
    elif not same_question(question := factory.column.topics[old.topic].question(old.prompt), old.question):
        new.question, new.question_name = question, name_question(question)
    new.rules = rules
    return new


def _what_is_new(old: Record, new: Record, before: Scores) -> list[str]:
    changed = {
        "a new scoring method": before.method != METHOD and old.kind != "tally",
        "a new reference": old.rules.references != new.rules.references,
        "new settings": old.rules.model_copy(update={"references": new.rules.references}) != new.rules,
        "new codes": old.coding != new.coding,
    }
    return [cause for cause, did in changed.items() if did]


def retract_sample(column: ColumnFolder, key: SampleKey, reason: str, author: str, report: Report) -> None:
    if not reason.strip():
        raise OurworldError("Give a reason. It appears on the corrections page if the sample was published.")
    key, archive = SampleKey(*map(valid_name, key)), Archive(column)
    with archive.job():
        if not archive.has(key):
            raise OurworldError(f"There is no sample {key}. {suggest(str(key), map(str, archive.sample_keys()))}")
        folders = archive.folders()[key]
        published, changes = public_name(folders[-1]) in archive.published.samples, []
        with suppress(Damaged):
            changes = load_sample(archive, key).changes if published and len(folders) == 1 else []
        place = archive.retract(
            Retraction(key=key, reason=reason, author=author, was_published=published, changes=changes)
        )
    then = "publish" if published else "build"
    report.note(f"Retracted {key}. Its files stay in {place}, and its place is free. Now run 'ourworld {then}'.")
