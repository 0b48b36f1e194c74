"""Whether two wordings draw different shares, and which of a long list of words are worth testing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import scipy

from ourworld.domain.scores import Share
from ourworld.scoring.exact import SIGNIFICANCE, Floats, Whole, fisher_p_value
from ourworld.scoring.gaps import GapEstimate
from ourworld.support.intervals import wilson


class Strata(NamedTuple):
    """Pairs of samples, each compared only within itself (Mantel and Haenszel), so topics cannot confound a word.

    Both arrays end in pairs by sides. Any axes before those are separate comparisons.
    Uncertain codes count as the smaller sample that they are worth.
    """

    shares: Floats
    sizes: Floats

    @property
    def weights(self) -> Floats:
        return np.asarray(self.sizes.prod(axis=-1) / self.sizes.sum(axis=-1))

    def mean(self, values: Floats) -> Floats:
        """Each side's average. A pair weighs the same on both sides, so the averages differ by `difference`."""
        weights = self.weights[..., None]
        return np.asarray((weights * values).sum(axis=-2) / weights.sum(axis=-2))

    @property
    def difference(self) -> Floats:
        means = self.mean(self.shares)
        return means[..., 0] - means[..., 1]

    @property
    def error(self) -> Floats:
        """The difference's standard error, by Agresti and Caffo's variance, which holds for an all-white sample."""
        centres = (self.shares * self.sizes + 1) / (self.sizes + 2)
        variances = (centres * (1 - centres) / (self.sizes + 2)).sum(axis=-1)
        return np.asarray(np.sqrt((self.weights**2 * variances).sum(axis=-1)) / self.weights.sum(axis=-1))

    @property
    def promise(self) -> Floats:
        """How large a difference looks, either way, less its error: a share that few pictures show must not lead."""
        return np.abs(self.difference) - self.error

    @property
    def p_value(self) -> Floats:
        """Cochran, Mantel and Haenszel's test, with the continuity correction that rare categories need."""
        totals = self.sizes.sum(axis=-1)
        common = (self.shares * self.sizes).sum(axis=-1) / totals
        variance = (self.weights * common * (1 - common) * totals / np.maximum(totals - 1, 1)).sum(axis=-1)
        excess = np.maximum(np.abs(self.difference) * self.weights.sum(axis=-1) - 0.5, 0)
        return np.asarray(2 * scipy.special.ndtr(-excess / np.sqrt(np.maximum(variance, 1e-12))))


@dataclass(frozen=True)
class Difference:
    """The first share less the second, from -1 to 1. The interval misses zero just when the difference is `shown`."""

    difference: float
    low: float
    high: float
    p_value: float
    adjusted_p: float
    strata: Strata | None = field(default=None, repr=False, compare=False)

    @property
    def shown(self) -> bool:
        return self.adjusted_p < SIGNIFICANCE

    def mirrored(self) -> "Difference":
        """The second share less the first."""
        strata = self.strata and Strata(self.strata.shares[:, ::-1], self.strata.sizes[:, ::-1])
        return Difference(-self.difference, -self.high, -self.low, self.p_value, self.adjusted_p, strata)


def compare_shares(first: Share, second: Share) -> Difference:
    shares, sizes = np.array([[first.share, second.share]]), np.array([[first.effective_n, second.effective_n]])
    return difference_of(Strata(shares, sizes))


def difference_of(strata: Strata) -> Difference:
    """Tests one comparison. A single pair gets Fisher's exact test."""
    if len(strata.shares) == 1:
        sizes = np.maximum(np.round(strata.sizes[0]), 1)
        p_value = fisher_p_value(np.round(strata.shares[0] * sizes), sizes)
    else:
        p_value = float(strata.p_value)
    return _held_to(SIGNIFICANCE, Difference(float(strata.difference), -1, 1, p_value, p_value, strata))


def most_promising(promises: Floats, places: int) -> Whole:
    """From each word's promise in each share, the positions of the best words. A word is as good as its best share."""
    return np.argsort(-np.nanmax(promises, axis=-1), kind="stable")[:places]


def holm(differences: Sequence[Difference]) -> list[Difference]:
    """Correct the verdicts and the intervals alike for making all these comparisons."""
    p_values = np.array([difference.p_value for difference in differences])
    adjusted = holm_adjusted(p_values)
    # Holm's method eases its level with each difference that it finds, and stops at the first that it does not.
    steps = np.minimum(np.argsort(np.argsort(p_values)), (adjusted < SIGNIFICANCE).sum())
    return [
        _held_to(SIGNIFICANCE / (len(differences) - step), replace(difference, adjusted_p=p))
        for difference, p, step in zip(differences, adjusted.tolist(), steps.tolist(), strict=True)
    ]


def holm_adjusted(p_values: Floats) -> Floats:
    """Each p, corrected by Holm's method for there being this many."""
    order = np.argsort(p_values)
    stepped = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return np.asarray(stepped[np.argsort(order)])


def _held_to(level: float, found: Difference) -> Difference:
    """The difference, with its interval at the level that its verdict was held to: Newcombe's, for a single pair."""
    if found.strata is None:
        return found
    (shares, sizes), reach = found.strata, -float(scipy.special.ndtri(level / 2))
    if len(shares) == 1:
        sides = zip(shares[0].tolist(), sizes[0].tolist(), strict=True)
        first, second = (GapEstimate(share, *wilson(share * n, n, reach)) for share, n in sides)
        _, low, high = first.minus(second)
    else:
        margin = reach * float(found.strata.error)
        low, high = found.difference - margin, found.difference + margin
    if (low > 0 or high < 0) != found.shown:
        # On the borderline the interval and the test can disagree. The test then sets the end nearer zero (Miettinen).
        near = found.difference * (1 - reach / max(-float(scipy.special.ndtri(found.p_value / 2)), 1e-9))
        low, high = (near, high) if found.difference > 0 else (low, near)
    return replace(found, low=max(float(low), -1), high=min(float(high), 1))
