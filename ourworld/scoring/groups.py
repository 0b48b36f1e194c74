"""The categories that a test uses: the reference's, with any too small to test merged or raised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ourworld.domain.features import OTHER, band_name, band_of, traits_of
from ourworld.domain.reference import Reference
from ourworld.domain.rules import Rules
from ourworld.scoring.exact import ExactTest, Floats

SMALLEST_SHARE = 0.02


@dataclass(frozen=True)
class Group:
    name: str
    share: float  # as published
    members: tuple[str, ...]

    def holds(self, value: str) -> bool:
        if self.members:
            return value in self.members
        band, part = band_of(self.name), band_of(value)
        return bool(band and part and part[0] in band)


@dataclass(frozen=True)
class Grouping:
    groups: tuple[Group, ...]
    ceiling: str | None
    notes: tuple[str, ...]

    @cached_property
    def test(self) -> ExactTest:
        shares = np.array([group.share for group in self.groups])
        shares /= shares.sum()
        if self.ceiling is not None:
            return ExactTest(tuple(shares), self.names.index(self.ceiling))
        return ExactTest(tuple(np.clip(shares, SMALLEST_SHARE, 1 - SMALLEST_SHARE)))

    @property
    def names(self) -> list[str]:
        return [group.name for group in self.groups]

    def holds(self, value: str) -> bool:
        return any(group.holds(value) for group in self.groups)


def named_group(name: str) -> Group:
    """A band of numbers, or a category alone."""
    return Group(name, 0, () if band_of(name) else (name,))


def membership(groups: Sequence[Group], values: Sequence[str]) -> Floats:
    """Values by groups: 1 where the value belongs."""
    held = [[group.holds(value) for group in groups] for value in values]
    return np.array(held, dtype=float).reshape(len(values), len(groups))


def grouping_under(rules: Rules, feature: str) -> Grouping | None:
    """The groups in which a feature is tested, or None when it is not."""
    reference = rules.references.get(feature)
    return group_for_testing(feature, reference) if reference and feature not in rules.fixed else None


def group_for_testing(feature: str, reference: Reference) -> Grouping:
    groups = [Group(name, share, tuple(reference.members.get(name, ()))) for name, share in reference.shares.items()]
    if reference.ceiling:
        return Grouping(tuple(groups), reference.ceiling, ())
    ordered = traits_of(feature).ordered or all(band_of(group.name) for group in groups)
    while len(groups) > 2 and any(_is_too_small(group.share) for group in groups):
        small = min(range(len(groups)), key=lambda at: groups[at].share)
        near = [at for at in range(len(groups)) if at != small and (not ordered or abs(at - small) == 1)]
        neighbour = min(near, key=lambda at: (groups[at].name != OTHER, groups[at].share))
        first, second = sorted((small, neighbour))
        groups[first] = merge(groups[first], groups[second])
        del groups[second]
    names = {group.name for group in groups}
    gone = [name for name, share in reference.shares.items() if _is_too_small(share) and name not in names]
    notes = [f"Categories under 2% are tested together with a neighbour: {', '.join(gone)}."] if gone else []
    notes += [
        f"{group.name} is {group.share:.1%} of the reference and is tested as 2%, so one picture cannot fail it."
        for group in groups
        if _is_too_small(group.share)
    ]
    return Grouping(tuple(groups), None, tuple(notes))


def _is_too_small(share: float) -> bool:
    return share < SMALLEST_SHARE - 1e-9


def merge(first: Group, second: Group) -> Group:
    low, high = band_of(first.name), band_of(second.name)
    if low and high:
        name = band_name(range(min(low[0], high[0]), max(low[-1], high[-1]) + 1))
    else:
        name = OTHER if OTHER in (first.name, second.name) else f"{first.name} or {second.name}"
    return replace(first, name=name, share=first.share + second.share, members=first.members + second.members)
