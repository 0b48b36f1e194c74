"""How far apart the prompts are in meaning. Every pair is measured, a block at a time, so memory grows with n."""

from typing import NamedTuple

import numpy as np

from ourworld.coding.vectors import Floats
from ourworld.studies.audit.record import DistanceSpread

_BLOCK = 2_000_000  # distances held at once
_FINE, _COARSE = 1000, 50  # steps in a distance of 1; the fine ones give the percentiles
_PERCENTILES = (5, 25, 50, 75, 95)
_ROUNDING = 1e-5  # of single precision, which would part a prompt from its own copy


class NearestEarlier(NamedTuple):
    """The nearest prompt before this one."""

    at: int
    distance: float


def measure_distances(vectors: Floats) -> tuple[DistanceSpread | None, list[NearestEarlier | None]]:
    """The spread of distances between all pairs, and each prompt's nearest earlier one."""
    count = len(vectors)
    earlier: list[NearestEarlier | None] = [None]
    if count < 2:
        return None, earlier
    steps = np.zeros(2 * _FINE + 1, np.int64)
    total = squares = 0.0
    rows = max(1, _BLOCK // count)
    for start in range(1, count, rows):
        end = min(start + rows, count)
        block = np.clip(1 - vectors[start:end] @ vectors[:end].T, 0, 2)
        block[block < _ROUNDING] = 0
        before = np.arange(end) < np.arange(start, end)[:, None]
        distances = block[before].astype(np.float64)
        steps += np.bincount((distances * _FINE).astype(np.intp), minlength=len(steps))
        total, squares = total + float(distances.sum()), squares + float(distances @ distances)
        block[~before] = np.inf
        earlier += map(NearestEarlier, block.argmin(axis=1).tolist(), block.min(axis=1).tolist())
    pairs = count * (count - 1) // 2
    places = np.searchsorted(steps.cumsum(), np.array(_PERCENTILES) / 100 * pairs) / _FINE
    coarse = np.add.reduceat(steps, np.arange(0, len(steps), _FINE // _COARSE))
    spread = DistanceSpread(
        pairs=pairs,
        mean=round(total / pairs, 4),
        deviation=round(max(squares / pairs - (total / pairs) ** 2, 0) ** 0.5, 4),
        percentiles=dict(zip(_PERCENTILES, places.tolist(), strict=True)),
        step=1 / _COARSE,
        counts=np.trim_zeros(coarse, "b").tolist(),
    )
    return spread, earlier


def groups_of(earlier: list[NearestEarlier | None], near: float) -> list[list[int]]:
    """Groups each near-duplicate with the prompt that it is nearest. The largest group comes first."""
    groups: list[list[int]] = []
    for index, other in enumerate(earlier):
        groups.append(groups[other.at] if other and other.distance <= near else [])
        groups[index].append(index)
    found = [group for index, group in enumerate(groups) if group[0] == index and len(group) > 1]
    return sorted(found, key=len, reverse=True)
