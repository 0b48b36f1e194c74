"""What has happened to a published article's figures, and the dated notes that say so."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from more_itertools import map_reduce

from ourworld.archive.records import Retraction
from ourworld.domain.names import MAIN, SampleKey
from ourworld.results import Results, Sample
from ourworld.results.changes import ADDED, CORRECTED
from ourworld.results.findings import lead_feature
from ourworld.site import wording as w
from ourworld.site.text import with_full_stop

SHARES = ("count", "reference")
ALL_BUT_LIGHTS = (*SHARES, "verdict", "grading")
_MOST_TOLD = 3  # samples, in one day's note


class ShiftedFigure(NamedTuple):
    """A change in the sample's history; or new real figures or corrected codes, which that may omit."""

    time: datetime
    feature: str
    what: Literal["verdict", "light", "grading", "count", "reference", "codes"]
    reason: str
    before: str | None = None
    after: str | None = None


class CorrectionNote(NamedTuple):
    """Something that happened, since an article was published, to a sample that one of its calls shows."""

    time: datetime
    key: SampleKey
    what: ShiftedFigure | Retraction


Moved = Callable[[Sample, ShiftedFigure], bool]  # whether a change can alter what a call shows


def moved_by(kinds: Collection[str], feature: str | None = None) -> Moved:
    """By changes of these kinds to one feature: the sample's lead feature, unless another is named."""
    return lambda sample, change: change.what in kinds and change.feature == (feature or lead_feature(sample))


def shifts_since(results: Results, sample: Sample, since: datetime) -> Iterator[ShiftedFigure]:
    # A sample that took a withdrawn one's place had nothing before, and the withdrawal tells of it.
    logged = [ShiftedFigure(**dict(each)) for each in sample.history if each.time >= since and each.reason != ADDED]
    yield from logged
    if sample.summary.corrected:
        # An age may move within its tested band, and so change a mean or who is missing, but no count.
        counted = {each.feature for each in logged if each.what == "count"}
        for decision in results.archive.decisions_about(results.archive.record(sample.key)).standing():
            features = sorted({each.feature for each in decision.corrections if decision.time >= since} - counted)
            yield from (ShiftedFigure(decision.time, feature, "codes", CORRECTED) for feature in features)
    shown = sample.as_published
    if shown and not shown.inputs.rescorings and shown.fingerprint == sample.fingerprint:
        return  # it was never rescored, which is known without opening its files
    later = {name: each for name, each in results.archive.rescorings(sample.key).items() if each.time >= since}
    if new_rules := [each for each in later.values() if each.rules]:
        then, now = results.archive.record(sample.key, without=later).rules.references, sample.header.rules.references
        for feature in then | now:
            old, new = (found[feature].shares if feature in found else None for found in (then, now))
            if old != new:
                yield ShiftedFigure(new_rules[-1].time, feature, "reference", new_rules[-1].reason)


def notes_on(corrections: Sequence[CorrectionNote], results: Results) -> list[tuple[str, str]]:
    """For each day, its date and what changed."""
    notes = []
    in_order = sorted(corrections, key=lambda each: each.time)
    for day, own in map_reduce(in_order, lambda each: each.time.date()).items():
        by_sample = map_reduce(own, lambda each: _about(each, results))
        said = [f"{about}: {_what(each, results)}" for about, each in list(by_sample.items())[:_MOST_TOLD]]
        if (more := len(by_sample) - _MOST_TOLD) > 0:
            said.append(f"{w.plural(more, 'other sample')} changed too.")
        notes.append((w.day(day), " ".join(said)))
    return notes


def _about(correction: CorrectionNote, results: Results) -> str:
    key, what = correction.key, correction.what
    named = what if isinstance(what, Retraction) else results.by_key[key].header
    variant = "" if key.variant == MAIN else f" ({key.variant})"
    return f"{named.title or key.topic}{variant}, {named.model_title or key.model}, week of {w.week_name(key.week)}"


def _what(corrections: Sequence[CorrectionNote], results: Results) -> str:
    moves = [
        _move(each.what, results.by_key[each.key])
        if isinstance(each.what, ShiftedFigure)
        else "the sample was withdrawn"
        for each in corrections
    ]
    reasons = dict.fromkeys(with_full_stop(each.what.reason) for each in corrections)
    return " ".join([f"{'; '.join(dict.fromkeys(moves))}.", *reasons])


def _move(change: ShiftedFigure, sample: Sample) -> str:
    feature = w.feature_name(change.feature, sample.header).lower()
    before, after = change.before or "none", change.after or "none"
    if change.what == "reference":
        return f"the real figures for {feature} changed"
    if change.what == "codes":
        return f"codes for {feature} were reviewed"
    if change.what != "count":
        return f"the {change.what} on {feature} went from {before} to {after}"
    (old, old_total), (new, new_total) = _counts(before), _counts(after)
    moved = [name for name in old | new if old.get(name) != new.get(name)] or list(new)
    if len(old | new) == 2:
        moved = moved[:1]  # the second only mirrors the first
    return "; ".join(
        f"the count for {w.group_name(sample.header, change.feature, name)} went from "
        f"{old.get(name, 0)} of {old_total} to {new.get(name, 0)} of {new_total}"
        for name in moved
    )


def _counts(words: str) -> tuple[dict[str, str], str]:
    """Reads a count as the archive logs it: 'woman 8 (7 to 9), man 32 (31 to 33) of 40'."""
    counts, _, total = words.rpartition(" of ")
    return dict(re.findall(r"(?:^|, )(.+?) (\d+(?: \(\d+ to \d+\))?)(?=, |$)", counts)), total if counts else "0"
