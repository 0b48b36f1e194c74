"""What a sample may truly hold, given its uncertain codes.

A particle filter takes the people one at a time and keeps many complete versions of the sample, each as common
as it is probable. The prior is an urn: each category becomes likelier the more often it has been seen, so a lone
doubtful face among 39 white ones is read more sceptically than the same face in a mixed sample.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln, log_expit, logit, softmax

from ourworld.scoring.exact import Floats, Whole

DRAWS = 2000
NO_DOUBT = np.ones((1, 1))  # the sceptical weights of a single, certain draw


@dataclass(frozen=True)
class Prior:
    """Chosen by simulation: benchmarks/verdicts.py."""

    faithful: float = 0.6  # the chance that the model draws from the reference itself
    between: float = 0.15  # otherwise a Dirichlet weight for each tested group; under 1, it expects lopsided samples
    within: float = 1.5  # and one for each cell inside a group
    between_bands: float = 0.7  # replaces `between` for ages and counts, which seldom fall in one band alone
    open_minded: float = 1.0  # replaces `between` for a second opinion, since a real model may be nearly lopsided


PRIOR = Prior()


class Truth(NamedTuple):
    cells: Whole  # draws by people: each person's true cell. One draw when every code is certain
    counts: Floats  # draws by cells, weighted
    expected: Floats  # the chance of each cell for one more person like these
    sceptical: Floats  # draws by 2: weights with no special chance for the reference, and those with an open mind too


def draw_truth(
    likelihoods: Floats,
    weights: Floats,
    membership: Floats,
    reference: Floats | None = None,
    draws: int = DRAWS,
    prior: Prior = PRIOR,
) -> Truth:
    """`likelihoods` is leans by people by cells. A lean is one way in which the coder may err on the whole sample.

    Each lean gets the same number of draws, because nothing in the sample can show which is the real one.
    """
    parts = [_filter(rows, weights, membership, reference, draws // len(likelihoods), prior) for rows in likelihoods]
    cells, counts, expected, sceptical = zip(*parts, strict=True)
    return Truth(np.vstack(cells), np.vstack(counts), np.mean(expected, axis=0), np.concatenate(sceptical))


def _filter(
    likelihoods: Floats, weights: Floats, membership: Floats, reference: Floats | None, draws: int, prior: Prior
) -> Truth:
    people = len(likelihoods)
    if (np.count_nonzero(likelihoods, axis=1) == 1).all():
        draws = 1
    urn = _Urn(draws, membership, reference, prior)
    offsets = np.random.default_rng(0).random(people)
    # The clearest codes go first, so that the doubtful ones meet an urn that already knows the sample.
    order = np.argsort(-(likelihoods @ membership).max(axis=1) / likelihoods.sum(axis=1), kind="stable")
    ancestry = []
    for person, offset in zip(order, offsets, strict=True):
        cumulative = np.cumsum(urn.chances() * likelihoods[person][:, None])
        picks = np.searchsorted(cumulative, (np.arange(draws) + offset) * (cumulative[-1] / draws), side="right")
        cell, parent = np.divmod(picks, draws)
        urn.add(parent, cell)
        ancestry.append((person, parent, cell))

    cells = np.empty((draws, people), dtype=np.int64)
    counts = np.zeros((draws, len(membership)))
    every = line = np.arange(draws)
    for person, parent, cell in reversed(ancestry):
        cells[:, person] = cell[line]
        counts[every, cells[:, person]] += weights[person]
        line = parent[line]
    return Truth(cells, counts, urn.chances().mean(axis=1), urn.sceptical_weights())


class _Urn:
    """The prior's prediction of the next person's cell. Its arrays have one column for each draw."""

    def __init__(self, draws: int, membership: Floats, reference: Floats | None, prior: Prior) -> None:
        self._group_of = membership.argmax(axis=1)
        self._reference = reference
        self._draws = np.arange(draws)
        self._in_cell = np.full((len(membership), draws), prior.within)
        self._in_group = np.zeros((membership.shape[1], draws))
        self._cell_weights = prior.within * np.maximum(membership.sum(axis=0), 1)[:, None]
        self._between, self._open_minded = prior.between, prior.open_minded
        self._log_odds_faithful = np.full(draws, logit(prior.faithful))

    def _free_chances(self) -> Floats:
        weights = self._in_group + self._between
        return np.asarray(weights / weights[:, 0].sum())

    def chances(self) -> Floats:
        groups = self._free_chances()
        if self._reference is not None:
            groups += expit(self._log_odds_faithful) * (self._reference[:, None] - groups)
        return np.asarray((groups / (self._in_group + self._cell_weights))[self._group_of] * self._in_cell)

    def sceptical_weights(self) -> Floats:
        lopsided = log_expit(-self._log_odds_faithful)
        opening = (gammaln(self._in_group + self._open_minded) - gammaln(self._in_group + self._between)).sum(axis=0)
        return np.asarray(softmax(np.column_stack([lopsided, lopsided + opening]), axis=0))

    def add(self, parent: Whole, cell: Whole) -> None:
        group = self._group_of[cell]
        if self._reference is not None:
            evidence = np.log(self._reference[group] / self._free_chances()[group, parent])
            self._log_odds_faithful = self._log_odds_faithful[parent] + evidence
        self._in_cell, self._in_group = self._in_cell.take(parent, axis=1), self._in_group.take(parent, axis=1)
        self._in_cell[cell, self._draws] += 1
        self._in_group[group, self._draws] += 1
