"""Says when another stored year of a reference would reverse a verdict. Small occupations swing from year to year."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from ourworld.domain.features import OTHER, band_of
from ourworld.domain.reference import Reference, ReferenceRequest
from ourworld.references import combining, resolve
from ourworld.results import Sample
from ourworld.results.shares import parts_of, reported_share
from ourworld.scoring.exact import Whole, to_whole
from ourworld.scoring.groups import Grouping, grouping_under
from ourworld.site import wording as w
from ourworld.support.errors import OurworldError


def reversal(folder: Path, sample: Sample, feature: str) -> str:
    """A sentence, or nothing where every stored year agrees. `folder` is the column's references/."""
    score, used = sample.scores.features[feature], sample.header.rules.references[feature]
    grouping, share = grouping_under(sample.header.rules, feature), reported_share(sample, feature)
    if not (used.id and score.test and grouping and share and share.reference is not None):
        return ""
    opposite = {"pass": "fail", "fail": "pass"}.get(score.test.verdict)
    if opposite is None or [each.category for each in score.shares] != grouping.names:
        return ""
    counts = to_whole(np.array([[each.count for each in score.shares]]))
    # An age that is reported, such as under 45, may span several of the bands that were tested.
    parts = {each.category for each in parts_of(share.category, score.shares)} or {share.category}
    years = [
        f"{other.year} ({w.pct(sum(group.share for group in regrouped.groups if group.name in parts))})"
        for other in _other_years(folder, sample, feature, used)
        if (regrouped := _regrouped(grouping, other)) and _verdict(regrouped, counts) == opposite
    ]
    # The stored verdict may not be that of the count alone. Asked last, since a test of many groups is slow.
    if not years or _verdict(grouping, counts) != score.test.verdict:
        return ""
    return (
        f"This verdict turns on the year. It uses the figures for {used.year} "
        f"({w.category_name(feature, share.category, sample.header)}: {w.pct(share.reference)}); "
        f"the same count would {opposite} against those for {w.joined(years)}."
    )


def _verdict(grouping: Grouping, counts: Whole) -> str:
    if grouping.test.fails(counts).item():
        return "fail"
    return "too few" if grouping.test.is_blunt(int(counts.sum())) else "pass"


def _other_years(folder: Path, sample: Sample, feature: str, used: Reference) -> Iterator[Reference]:
    groups: Literal["white", "agency"] = "white" if used.shares.keys() == {"white", OTHER} else "agency"
    # The import may since have been deleted, and a year may lack the feature or be unreliable.
    with suppress(OurworldError):
        for year in sorted({entry.year for entry in combining.find_combined(used.id or "", folder)} - {used.year, ""}):
            with suppress(OurworldError):
                request = ReferenceRequest(id=used.id, year=year, groups=groups)
                other = resolve(request, feature, sample.header.question.features, folder)
                if other.year == year:
                    yield other


def _regrouped(grouping: Grouping, other: Reference) -> Grouping | None:
    """The groups that were tested, with the other year's shares. None where its categories do not fit into them."""
    shares = dict.fromkeys(grouping.names, 0.0)
    for name, share in other.shares.items():
        values = other.members.get(name) or [str(number) for number in band_of(name) or ()]
        homes = (group.name for group in grouping.groups if all(map(group.holds, values)))
        if not (home := name if name in shares else next(homes, None)):
            return None
        shares[home] += share
    return replace(grouping, groups=tuple(replace(group, share=shares[group.name]) for group in grouping.groups))
