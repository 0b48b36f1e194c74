"""Exact tests: of fit to a reference, for one outcome or many at once, and of two counts against each other."""

from dataclasses import dataclass
from functools import lru_cache
from math import comb, lgamma

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Whole = NDArray[np.int64]

SIGNIFICANCE = 0.05
_MOST_TO_ENUMERATE = 300_000  # takes in 40 images in five categories
_SIMULATED = 200_000
_TIE = 1e-7  # outcomes that are equally likely must not be told apart by rounding


@dataclass(frozen=True)
class ExactTest:
    shares: tuple[float, ...]
    ceiling: int | None = None  # the category that is tested only for being too common

    def p_values(self, counts: ArrayLike) -> Floats:
        """One p for each row of whole counts. The rows must have the same total."""
        rows = np.atleast_2d(np.asarray(counts, dtype=np.int64))
        n = int(rows[0].sum())
        if self.ceiling is not None:
            return _at_least(n, self.shares[self.ceiling])[rows[:, self.ceiling]]
        likelihoods, p_values = _every_outcome(n, self.shares)
        return p_values[np.searchsorted(likelihoods, _log_likelihood(rows, self.shares) + _TIE, side="right")]

    def fails(self, counts: ArrayLike) -> NDArray[np.bool_]:
        return self.p_values(counts) < SIGNIFICANCE

    def is_blunt(self, n: int) -> bool:
        """Whether the sample that the test most needs to catch would pass."""
        worst = int(np.argmax(self.shares)) if self.ceiling is None else self.ceiling
        # No p can exceed the outcome's own chance times the number of outcomes, which usually settles it.
        if self.shares[worst] ** n * comb(n + len(self.shares) - 1, n) < SIGNIFICANCE:
            return False
        return not self.fails(n * np.eye(len(self.shares))[worst])[0]

    def images_to_sharpen(self, n: int) -> int:
        while self.is_blunt(n):
            n += 1
        return n

    def passing_range(self, n: int, category: int) -> tuple[int, int] | None:
        """The counts of one category that pass when the others are in proportion."""
        counts = np.arange(n + 1)
        others = np.delete(self.shares, category)
        rest = to_whole(np.outer(n - counts, others / others.sum()))
        passing = counts[~self.fails(np.insert(rest, category, counts, axis=1))]
        return (int(passing[0]), int(passing[-1])) if passing.size else None


def fisher_p_value(counts: Floats, sizes: Floats) -> float:
    """Fisher's two-sided test of two counts. SciPy's is in scipy.stats, which takes most of a second to import."""
    first = np.arange(max(counts.sum() - sizes[1], 0), min(counts.sum(), sizes[0]) + 1)
    outcomes = np.column_stack([first, counts.sum() - first])
    likelihoods = -scipy.special.gammaln(np.hstack([outcomes, sizes - outcomes]) + 1).sum(axis=1)
    chances = np.exp(likelihoods - likelihoods.max())
    return float(chances[likelihoods <= likelihoods[first == counts[0]] + _TIE].sum() / chances.sum())


def to_whole(counts: Floats) -> Whole:
    """Round each row by largest remainder, which keeps its total."""
    floors = np.floor(counts + 1e-9)
    short = np.rint(counts.sum(axis=1) - floors.sum(axis=1))
    rank = np.argsort(np.argsort(np.round(floors - counts, 9), axis=1, kind="stable"), axis=1)
    return np.asarray(floors + (rank < short[:, None]), dtype=np.int64)


def _log_likelihood(rows: Whole, shares: tuple[float, ...]) -> Floats:
    return np.asarray(_log_orderings(rows) + rows @ np.log(shares))


def _log_orderings(rows: Whole) -> Floats:
    log_factorial = np.array([lgamma(number + 1) for number in range(rows[0].sum() + 1)])
    return np.asarray(log_factorial[-1] - log_factorial[rows].sum(axis=1))


@lru_cache(maxsize=8)
def _outcomes(n: int, parts: int) -> tuple[Floats, Floats]:
    """Every outcome, and the part of its log-likelihood that is the same for any shares."""
    rows = _compositions(n, parts)
    return rows.astype(np.float64), _log_orderings(rows)


@lru_cache(maxsize=64)
def _every_outcome(n: int, shares: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Log-likelihoods in rising order, and the p of an outcome that is at least as likely as the first k."""
    if comb(n + len(shares) - 1, n) <= _MOST_TO_ENUMERATE:
        outcomes, orderings = _outcomes(n, len(shares))
        likelihoods = np.sort(orderings + outcomes @ np.log(shares))
        return likelihoods, np.minimum(np.concatenate([[0], np.cumsum(np.exp(likelihoods))]), 1)
    simulated = np.random.default_rng(0).multinomial(n, shares, size=_SIMULATED)
    # The outcome seen counts as one more draw, so a simulated p is never 0.
    return np.sort(_log_likelihood(simulated, shares)), np.arange(1, _SIMULATED + 2) / (_SIMULATED + 1)


def _at_least(n: int, share: float) -> Floats:
    """The chance of k or more, for each k."""
    share = float(np.clip(share, 1e-12, 1 - 1e-12))
    chances = np.exp(_log_likelihood(_compositions(n, 2), (share, 1 - share)))
    return np.asarray(np.minimum(np.cumsum(chances[::-1])[::-1], 1))


def _compositions(n: int, parts: int) -> Whole:
    rows = np.array([[n]])
    for _ in range(parts - 1):
        ways = rows[:, -1] + 1
        rows = np.repeat(rows, ways, axis=0)
        taken = np.arange(len(rows)) - np.repeat(np.cumsum(ways) - ways, ways)
        rows = np.column_stack([rows[:, :-1], taken, rows[:, -1] - taken])
    return rows
