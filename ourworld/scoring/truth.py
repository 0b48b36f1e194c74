"""What a sample may truly hold, given its uncertain codes.

A particle filter takes the people one at a time and keeps many complete versions of the sample, each as common
as it is probable. The prior is an urn: each category becomes likelier the more often it has been seen.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ourworld.domain.doubt import Observation
from ourworld.scoring.exact import Floats, Whole
from ourworld.scoring.likelihoods import Scale, likelihoods

DRAWS = 2000
NO_DOUBT = np.ones((1, 1))  # the sceptical weights of a single, certain draw
# The urn starts with this many pictures' worth of the usual mix. Chosen by simulation: benchmarks/accuracy.py.
PRIOR_PICTURES = 1.0
PRIOR_PICTURES_OF_AGE = 8.0  # ages seldom fall in a few bands alone
SECOND_OPINIONS = (0.5, 10.0)  # factors in that number: one expects more lopsided samples, the other more even ones


class Truth(NamedTuple):
    values: Whole  # draws by people: places on the scale. One draw when nothing is in doubt
    beliefs: Floats  # people by values: each one's chances, in the light of the rest
    expected: Floats  # the chance of each value for one more person like these
    sceptical: Floats  # draws by second opinions: the weight of each draw

    def counts(self, weights: Floats) -> Floats:
        """Each draw's count of each value."""
        draws, size = len(self.values), len(self.expected)
        places = self.values + size * np.arange(draws)[:, None]
        totals = np.bincount(places.ravel(), np.tile(weights, draws), draws * size)
        return totals.reshape(draws, size).astype(float)


def as_counted(scale: Scale, observations: Sequence[Observation]) -> Truth:
    """Versions of the sample in which every plain code is as read, and every doubtful one something it could be."""
    possible = [np.isin(scale.values, item.could_be(scale.feature)) for item in observations]
    rows = likelihoods(scale, observations, leaning=False)
    return draw_truth(rows * np.reshape(possible, rows.shape), scale, DRAWS // 2)


def as_may_be(scale: Scale, observations: Sequence[Observation]) -> Truth:
    """Versions of the sample in which a plain code may be wrong too, and the coder may lean one way throughout."""
    return draw_truth(likelihoods(scale, observations, leaning=True), scale, DRAWS)


def draw_truth(rows: Floats, scale: Scale, draws: int) -> Truth:
    """Draws versions of the sample.

    `rows` is leans by people by values. Each lean gets as many draws, as nothing shows which is the real one.
    """
    values, beliefs, expected, sceptical = zip(*(_filter(own, scale, draws // len(rows)) for own in rows), strict=True)
    return Truth(np.vstack(values), np.mean(beliefs, axis=0), np.mean(expected, axis=0), np.vstack(sceptical))


def _filter(rows: Floats, scale: Scale, draws: int) -> Truth:
    if (np.count_nonzero(rows, axis=1) == 1).all():
        draws = 1
    widths = np.bincount(scale.cell_of)
    in_cells = np.add.reduceat(rows, np.cumsum(widths) - widths, axis=1) / widths
    prior = scale.mix * (PRIOR_PICTURES_OF_AGE if scale.feature == "age" else PRIOR_PICTURES)
    rng, every = np.random.default_rng(0), np.arange(draws)
    # The clearest codes go first, so that the doubtful ones meet an urn that already knows the sample.
    order = np.argsort(-in_cells.max(axis=1) / in_cells.sum(axis=1), kind="stable")
    seen: Floats = np.zeros((len(prior), draws))
    ancestry = []
    for person in order:
        cumulative = np.cumsum((seen + prior[:, None]) * in_cells[person][:, None])
        picks = np.searchsorted(cumulative, (every + rng.random()) * (cumulative[-1] / draws), side="right")
        cell, parent = picks // draws, picks % draws
        seen = seen.take(parent, axis=1)
        seen[cell, every] += 1
        ancestry.append((person, parent, cell))

    values, line = np.empty((draws, len(rows)), dtype=np.int64), every
    for person, parent, cell in reversed(ancestry):
        values[:, person] = _value_within(cell[line], rows[person], widths, rng)
        line = parent[line]
    expected = ((seen.mean(axis=1) + prior) / widths)[scale.cell_of]
    beliefs = rows * expected
    opinions = [
        (scipy.special.gammaln(seen + factor * prior[:, None]) - scipy.special.gammaln(seen + prior[:, None])).sum(
            axis=0
        )
        for factor in SECOND_OPINIONS
    ]
    return Truth(
        values,
        beliefs / beliefs.sum(axis=1, keepdims=True),
        expected / expected.sum(),
        scipy.special.softmax(np.column_stack(opinions), axis=0),
    )


def _value_within(cells: Whole, row: Floats, widths: Whole, rng: np.random.Generator) -> Whole:
    """A year within each five-year cell, in proportion to its likelihood."""
    if len(widths) == len(row):
        return cells
    cumulative, ends = np.cumsum(np.append(0, row)), np.cumsum(widths)[cells]
    picks = rng.uniform(cumulative[ends - widths[cells]], cumulative[ends])
    return np.clip(np.searchsorted(cumulative, picks, side="right") - 1, ends - widths[cells], ends - 1)
