"""Shares with intervals that allow for both the sample's size and the coder's error."""

from collections.abc import Sequence

import numpy as np
import scipy

from ourworld.domain.scores import Share
from ourworld.scoring.exact import SIGNIFICANCE, Floats
from ourworld.support.intervals import wilson

_QUANTILES = (np.arange(100) + 0.5) / 100
_HALVINGS = 24


def estimate_shares(names: Sequence[str], counted: Floats, draws: Floats) -> list[Share]:
    """Each category's share and interval, from its count and draws of what the counts may truly be."""
    n = counted.sum()
    # Pulled in from 0 and 1, where a binomial variance vanishes and the least doubt would swamp it.
    centre = (counted + 2) / (n + 4)
    sampling = n * centre * (1 - centre)
    effective_n = n * sampling / (sampling + ((draws - counted) ** 2).mean(axis=0))
    shares = np.clip(counted / n, 0, 1)
    low, high = _interval_over_draws(np.sort(draws, axis=0)[(_QUANTILES * len(draws)).astype(int)] / n, n)
    # Doubt may widen the interval of the count as it is printed, and never narrow it.
    own_low, own_high = np.transpose([wilson(share * n, n) for share in shares])
    ends = np.min([low, own_low, shares], axis=0), np.max([high, own_high, shares], axis=0)
    figures = np.column_stack([counted, shares, *ends, effective_n])
    return [
        Share(category=name, count=row[0], share=row[1], low=row[2], high=row[3], effective_n=row[4])
        for name, row in zip(names, np.round(figures, 6).tolist(), strict=True)
    ]


def _interval_over_draws(shares: Floats, n: float) -> Floats:
    """The real shares that the score test, averaged over the draws, does not reject."""
    tails = np.array([[SIGNIFICANCE / 2], [1 - SIGNIFICANCE / 2]])
    ends = np.full((2, shares.shape[1]), 0.5)
    for halving in range(_HALVINGS):
        reached = scipy.special.ndtr((ends - shares[:, None]) / np.sqrt(ends * (1 - ends) / n)).mean(axis=0)
        ends += np.where(reached < tails, 0.25, -0.25) / 2**halving
    return ends
