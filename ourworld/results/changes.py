"""How a sample now differs from what the public last saw, and why."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import NamedTuple

from ourworld.archive import Archive
from ourworld.archive.events import PublishedSample, SampleResult
from ourworld.archive.records import Change, Decisions, Record, Verdicts
from ourworld.results.pictures import assemble

CORRECTED = "A person corrected the codes."
NEW_METHOD = "The scoring method changed."
ADDED = "The sample was added after its week was published."
_GAVE_WAY = "Two machines both made this sample, and the other’s was kept."


class _Cause(NamedTuple):
    reason: str
    time: datetime


def changes_between(before: SampleResult, after: SampleResult, reason: str, time: datetime) -> list[Change]:
    return [
        Change.model_validate(
            {"time": time, "feature": feature, "what": what, "before": old, "after": new, "reason": reason}
        )
        for (feature, what), (old, new) in before.differences(after).items()
    ]


def unpublished_changes(
    archive: Archive, record: Record, verdicts: Verdicts, published: PublishedSample | None
) -> list[Change]:
    """What the next publication will add to the history of a sample that the public last saw as `published`."""
    if published is None and (out := archive.published.weeks.get(record.week)):
        now = SampleResult.of(record, verdicts.scores)
        return changes_between(SampleResult(), now, ADDED, max(record.started, out))
    if published is None or published.result is None:
        return []
    changes = changes_between(published.result, SampleResult.of(record, verdicts.scores), "", verdicts.time)
    if changes:
        _give_reasons(changes, archive, record, verdicts, published)
    return sorted(changes, key=lambda change: change.time)


def _give_reasons(
    changes: list[Change], archive: Archive, record: Record, verdicts: Verdicts, published: PublishedSample
) -> None:
    """Sets each change's reason and time.

    Where several things happened, each is taken away in turn, and tried alone, to see what it moved.
    """
    decisions, rescorings = archive.decisions_about(record), archive.rescorings(record.key)
    causes = {
        name: _Cause(rescoring.reason, rescoring.time)
        for name, rescoring in rescorings.items()
        if name not in published.inputs.rescorings
    }
    rest = _other_causes(published, record, verdicts, list(causes.values()), archive)
    if differing := set(published.inputs.decisions) ^ set(verdicts.inputs.decisions):
        times = [event.time for event in decisions.events if differing & {event.id, event.undoes}]
        causes[CORRECTED] = _Cause(CORRECTED, max(times, default=verdicts.time))

    @cache
    def result_without(*left_out: str) -> SampleResult:
        from ourworld.results.scorer import score_sample

        then = archive.record(record.key, without=left_out)
        kept = _only(decisions, published.inputs.decisions) if CORRECTED in left_out else decisions
        return SampleResult.of(then, score_sample(then, assemble(then, archive.codes(then), kept)))

    def moved(change: Change, before: SampleResult, after: SampleResult) -> bool:
        return (change.feature, change.what) in before.differences(after)

    for change in changes:
        found = list(dict.fromkeys([*rest, *causes.values()]))
        if len(found) > 1 and causes and published.result:
            untouched, today = result_without(*causes), SampleResult.of(record, verdicts.scores)
            own = [
                cause
                for name, cause in causes.items()
                if moved(change, result_without(name), today)
                or moved(change, untouched, result_without(*(other for other in causes if other != name)))
            ]
            found = [*(rest if moved(change, published.result, untouched) else []), *own] or found
        change.reason = " ".join(dict.fromkeys(cause.reason for cause in found)) or "The sample was scored again."
        change.time = max(published.time, *(cause.time for cause in found)) if found else verdicts.time


def _other_causes(
    published: PublishedSample, record: Record, verdicts: Verdicts, rescorings: list[_Cause], archive: Archive
) -> list[_Cause]:
    """The causes that cannot be taken away again: new images, new codes and a new method."""
    scores, reasons = verdicts.scores, []
    if published.sample_id != record.id:
        reasons.append(_GAVE_WAY)
    elif len(record.images) > published.images:
        reasons.append("Images were added to the sample.")
    elif record.kind == "tally" and published.result and record.tally.keys() - published.result.features.keys():
        reasons.append("More counts were added to the sample.")
    elif record.kind != "tally" and published.inputs.record != verdicts.inputs.record:
        reasons.append(_GAVE_WAY)
    elif scores.drawn - scores.uncoded > published.coded:
        reasons.append("More images were coded.")
    elif published.inputs.codes != verdicts.inputs.codes and not any(
        each.coding for name, each in archive.rescorings(record.key).items() if name not in published.inputs.rescorings
    ):
        reasons.append("The images were coded again.")
    causes = [_Cause(reason, verdicts.time) for reason in reasons]
    if published.method != scores.method and record.kind != "tally":
        asked_for = [cause for cause in rescorings if "scoring method" in cause.reason]
        causes += asked_for[:1] or [_Cause(NEW_METHOD, verdicts.time)]
    return causes


def _only(decisions: Decisions, ids: Collection[str]) -> Decisions:
    return Decisions(events=[event for event in decisions.events if event.id in ids])
