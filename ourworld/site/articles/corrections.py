"""The dated notes on whatever has changed in a published article."""

import re
from collections.abc import Sequence
from itertools import groupby

from ourworld.archive.records import Retraction
from ourworld.domain.names import MAIN
from ourworld.results import Results, Sample
from ourworld.site import wording as w
from ourworld.site.articles.calls import CorrectionNote
from ourworld.site.articles.shifts import ShiftedFigure
from ourworld.site.text import with_full_stop
from ourworld.site.wording import group_name

_MOST_TOLD = 3  # samples, in one day's note


def notes_on(corrections: Sequence[CorrectionNote], results: Results) -> list[tuple[str, str]]:
    """For each day, its date and what changed."""
    notes = []
    for day, own in groupby(sorted(corrections, key=lambda each: each.time), lambda each: each.time.date()):
        by_sample: dict[str, list[CorrectionNote]] = {}
        for each in own:
            by_sample.setdefault(_about(each, results), []).append(each)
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
    if change.what != "count":
        return f"the {change.what} on {feature} went from {before} to {after}"
    (old, old_total), (new, new_total) = _counts(before), _counts(after)
    moved = [name for name in old | new if old.get(name) != new.get(name)] or list(new)
    if len(old | new) == 2:
        moved = moved[:1]  # the second only mirrors the first
    return "; ".join(
        f"the count for {group_name(sample.header, change.feature, name)} went from "
        f"{old.get(name, 0)} of {old_total} to {new.get(name, 0)} of {new_total}"
        for name in moved
    )


def _counts(words: str) -> tuple[dict[str, str], str]:
    """Reads a count as the archive logs it: 'woman 8 (7 to 9), man 32 (31 to 33) of 40'."""
    counts, _, total = words.rpartition(" of ")
    return dict(re.findall(r"(?:^|, )(.+?) (\d+(?: \(\d+ to \d+\))?)(?=, |$)", counts)), total if counts else "0"
