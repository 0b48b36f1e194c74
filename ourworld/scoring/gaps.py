"""How far pooled shares lie from the real ones: in one topic, typically, and between two models.

The coder is taken to make the same error every week, so pooling narrows only the part of an interval that is
due to sampling. benchmarks/gaps.py measures how often the intervals hold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt
from typing import Literal, NamedTuple

import numpy as np
import scipy

from ourworld.domain.scores import Share
from ourworld.scoring.exact import SIGNIFICANCE, Floats
from ourworld.support.intervals import Z_95, wilson

LOPSIDED_FROM = 0.55  # a real share nearer to a half than this has no imbalance to exaggerate
LEAST_LOPSIDED_TOPICS = 3
_STEP = 0.001
_CANDIDATES = np.arange(0, 1 + _STEP, _STEP)[:, None]  # typical gaps
# Joining two skewed intervals is approximate. Widened by this, it names a winner between equals under 5% of the time.
_MARGIN = 1.1
_ROUNDING = 2e-6  # of stored intervals

Imbalance = Literal["exaggerates", "evens out"]


class GapEstimate(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def minus(self, other: "GapEstimate") -> "GapEstimate":
        """The difference from an independent figure, by Newcombe's way of joining two intervals."""
        value = self.value - other.value
        below = hypot(self.value - self.low, other.high - other.value)
        above = hypot(self.high - self.value, other.value - other.low)
        return GapEstimate(value, value - below, value + above)


class Totals(NamedTuple):
    """A share in a form that can be summed over weeks. The last three are of the coder's error, in images."""

    counted: float
    n: int
    below: float
    above: float
    noise: float


@dataclass(frozen=True)
class Pooled:
    """One category's share over several weeks, and the real share."""

    totals: Totals
    reference: float

    @property
    def n(self) -> int:
        return self.totals.n

    @property
    def share(self) -> float:
        return min(self.totals.counted / self.n, 1)

    @property
    def gap(self) -> float:
        return self.share - self.reference

    @property
    def estimate(self) -> GapEstimate:
        """The share with its interval. For a single week, this is that sample's own interval."""
        low, high = wilson(self.share * self.n, self.n)
        below = hypot(self.share - low, self.totals.below / self.n)
        above = hypot(high - self.share, self.totals.above / self.n)
        return GapEstimate(self.share, max(self.share - below, 0), min(self.share + above, 1))

    @property
    def effective_n(self) -> float:
        """How many certain codes would measure the share as well."""
        return 1 / (1 / self.n + (self.totals.noise / self.n) ** 2)

    def differs_from(self, share: float, significance: float) -> bool:
        """Whether chance and the coder's error would seldom put the share drawn this far from `share`."""
        spread = sqrt(share * (1 - share) / self.effective_n)
        return abs(self.share - share) > float(scipy.special.ndtri(1 - significance / 2)) * spread + 0.5 / self.n


def totals_of(share: Share, n: int) -> Totals:
    """The coder's error is whatever the sample's interval holds beyond Wilson's."""
    low, high = wilson(share.share * n, n)
    sides = ((share.share - share.low, share.share - low), (share.high - share.share, high - share.share))
    below, above = (sqrt(whole**2 - sampling**2) if whole > sampling + _ROUNDING else 0 for whole, sampling in sides)
    return Totals(share.count, n, below * n, above * n, sqrt(max(1 / share.effective_n - 1 / n, 0)) * n)


def estimate_typical_gap(topics: Sequence[Pooled]) -> GapEstimate:
    """The root of the mean squared gap less its sampling variance, floored at zero. Each topic counts once."""
    shares, real, n, below, above = _columns(topics)
    gaps = shares - real
    squared = max(float(np.mean(gaps**2 - shares * (1 - shares) / np.maximum(n - 1, 1))), 0)
    value = sqrt(squared)
    low, high = _sampling_interval(squared, gaps, real, n)
    # The coder may err towards reality in every topic at once, or away from it.
    inward, outward = np.where(gaps > 0, below, above), np.where(gaps > 0, above, below)
    seen = _root_mean_square(gaps)
    less = seen - _root_mean_square(np.maximum(abs(gaps) - inward, 0))
    more = _root_mean_square(np.maximum(abs(gaps) + outward, inward - abs(gaps))) - seen
    return GapEstimate(value, max(value - hypot(value - low, less), 0), min(value + hypot(high - value, more), 1))


def typical_difference(first: GapEstimate, second: GapEstimate) -> GapEstimate:
    """One typical gap less another."""
    value, low, high = first.minus(second)
    return GapEstimate(value, value - _MARGIN * (value - low), value + _MARGIN * (high - value))


def closer_model(first: GapEstimate, second: GapEstimate) -> int | None:
    """Which of two typical gaps is the smaller beyond chance: 0, 1, or None for neither."""
    difference = typical_difference(first, second)
    return 0 if difference.high < 0 else 1 if difference.low > 0 else None


def imbalance(topics: Sequence[Pooled]) -> Imbalance | None:
    """Whether the pictures are more lopsided than reality, or less, beyond chance. None when neither is shown.

    To exaggerate is to draw still more of whichever group is larger in reality. To even out is to come nearer to
    a half, which a model that draws men for every job does not.
    """
    lopsided = [topic for topic in topics if max(topic.reference, 1 - topic.reference) >= LOPSIDED_FROM]
    if len(lopsided) < LEAST_LOPSIDED_TOPICS:
        return None
    shares, real, n, below, above = _columns(lopsided)
    sampling = Z_95 * sqrt(np.maximum(_variance(shares, n), real * (1 - real) / n).sum())
    towards_larger = np.where(real > 0.5, shares - real, real - shares).sum()
    if towards_larger > hypot(sampling, np.where(real > 0.5, below, above).sum()):
        return "exaggerates"
    towards_half = (abs(real - 0.5) - abs(shares - 0.5)).sum()
    return "evens out" if towards_half > hypot(sampling, np.where(shares > 0.5, above, below).sum()) else None


def _columns(topics: Sequence[Pooled]) -> Floats:
    rows = [(t.share, t.reference, t.n, t.totals.below / t.n, t.totals.above / t.n) for t in topics]
    return np.array(rows, dtype=float).T


def _sampling_interval(squared: float, gaps: Floats, real: Floats, n: Floats) -> tuple[float, float]:
    """The typical gaps under which the one seen is no surprise.

    Each candidate keeps the pattern of the gaps seen and changes their size. The mean of squares is skewed, so its
    distribution is taken as the gamma with the same first three cumulants.
    """
    size = _root_mean_square(gaps)
    true = _CANDIDATES * (gaps / size if size else np.ones(len(gaps)))
    variances = _variance(np.clip(real + true, 0, 1), n)
    second = (4 * true**2 * variances + 2 * variances**2).sum(axis=1) / len(gaps) ** 2
    third = (24 * true**2 * variances**2 + 8 * variances**3).sum(axis=1) / len(gaps) ** 3
    shape, candidates = 4 * second**3 / third**2, _CANDIDATES[:, 0]
    tail = scipy.special.gammainc(shape, np.maximum(shape + (squared - candidates**2) * np.sqrt(shape / second), 0))
    kept = [sqrt(squared), *candidates[abs(tail - 0.5) <= (1 - SIGNIFICANCE) / 2].tolist()]
    return min(kept) - _STEP / 2, max(kept) + _STEP / 2


def _variance(shares: Floats, n: Floats) -> Floats:
    """A share's variance, pulled in from 0 and 1, where a binomial variance vanishes."""
    centre = (shares * n + 2) / (n + 4)
    return np.asarray(centre * (1 - centre) / n)


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
