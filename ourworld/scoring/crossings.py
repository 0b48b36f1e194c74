"""Whether two groups of people differ in another feature, within topics, and how common a missing person could be.

The coder may misread one group more than the other, and in the same way every week. So that error is added to the
sampling error whole, and no number of images narrows it. benchmarks/crossings.py measures the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from ourworld.domain.doubt import Observation
from ourworld.domain.features import MAX_AGE
from ourworld.scoring.comparisons import Strata, difference_of
from ourworld.scoring.exact import SIGNIFICANCE, Floats
from ourworld.scoring.gaps import GapEstimate
from ourworld.scoring.likelihoods import AGE_LEANS, WHITE_LEANS, likelihoods, scale_of
from ourworld.scoring.truth import PRIOR_PICTURES
from ourworld.support.intervals import wilson

LEAST_GROUP = 5  # pictures of each group, below which nothing is tested
CHECKED_AGAINST_LABELS = ("gender", "ethnicity", "age")
# The coder may lean with one group as far as it may with a whole model.
AGE_LEAN = max(AGE_LEANS)  # years
ODDS_LEAN = max(WHITE_LEANS)
UNCHECKED_ODDS_LEAN = ODDS_LEAN**2
# Of people who belong to a category, the coder's code leaves it open for at least this share: benchmarks/accuracy.py.
LEFT_OPEN = 0.9
_MIX_ROUNDS = 15
_USUAL_AGE_VARIANCE = 10.0**2  # worth one picture, so that a few people of one age do not look like certainty
_LEAST_RELIABILITY = 0.1
_ANY_SIZE = 1e9  # degrees of freedom that make Student's distribution the normal one


class Sums(NamedTuple):
    """One feature of some people, in a form that can be summed. A value is an age, or the chance of a category."""

    n: float
    value: float
    square: float
    below: float  # how far the coder's lean could move the value down,
    above: float  # and up
    least: float  # of a category: plainly so,
    most: float  # and possibly so


class CrossedGroup(NamedTuple):
    """One side of a comparison. `least` and `most` are shares."""

    estimate: GapEstimate
    n: int
    least: float
    most: float
    certain: bool


@dataclass(frozen=True)
class Contrast:
    """The first group's value less the second's."""

    value: float
    error: float  # by chance: a standard error
    freedom: float
    lean: float  # by the coder
    reliability: float  # the part of a true difference that doubtful codes let through

    @property
    def p_value(self) -> float:
        return float(2 * scipy.special.stdtr(self.freedom, -max(abs(self.value) - self.lean, 0) / self.error))

    def interval(self, tries: int) -> tuple[float, float]:
        """The interval for that many comparisons. It misses zero just when the corrected test finds a difference."""
        margin = self.lean - float(scipy.special.stdtrit(self.freedom, SIGNIFICANCE / tries / 2)) * self.error
        low, high = self.value - margin, self.value + margin
        return min(low, low / self.reliability), max(high, high / self.reliability)


def measure_ages(seen: Sequence[Observation]) -> Floats:
    """Each person's age, as a row of the fields of `Sums`."""
    ages = np.array([float(item.code.value) for item in seen])
    leans = np.array([0 if item.certain else AGE_LEAN for item in seen])
    return np.column_stack([np.ones(len(seen)), ages, ages**2, leans, leans, ages, ages])


def measure_category(feature: str, categories: Sequence[str], category: str, seen: Sequence[Observation]) -> Floats:
    """Each person's part in a category, as a row of the fields of `Sums`.

    A plain code counts as read, and a doubtful one by its chance in this sample.
    """
    scale, at = scale_of(feature, categories, seen), categories.index(category)
    rows = likelihoods(scale, seen, leaning=False)[0]
    mix = scale.mix
    for _ in range(_MIX_ROUNDS):
        beliefs = rows * mix / (rows @ mix)[:, None]
        mix = beliefs.sum(axis=0) + PRIOR_PICTURES * scale.mix
    chance = beliefs[:, at]
    possible = [item.could_be(feature) for item in seen]
    least, most = np.array([(values == [category], category in values) for values in possible], dtype=float).T
    value = np.clip(chance, least, most)
    lean = ODDS_LEAN if feature in CHECKED_AGAINST_LABELS else UNCHECKED_ODDS_LEAN
    lower, higher = (chance * factor / (chance * factor + 1 - chance) for factor in (1 / lean, lean))
    return np.column_stack([np.ones(len(seen)), value, value**2, chance - lower, higher - chance, least, most])


def compare_groups(strata: Floats, *, ages: bool) -> tuple[CrossedGroup, CrossedGroup, Contrast]:
    """Describes two groups and their contrast. `strata` is topics by groups by `Sums`, with both in every topic.

    A topic weighs the same in both groups' figures (Mantel and Haenszel), so they differ by the contrast.
    """
    sizes = strata[..., 0]
    weights = sizes.prod(axis=1) / sizes.sum(axis=1)
    weights = weights / weights.sum()
    first, second = (Sums(*row) for row in np.tensordot(weights, strata / sizes[..., None], axes=1).tolist())
    difference = first.value - second.value
    lean = (first.below + second.above if difference > 0 else first.above + second.below) / 2
    if ages:
        variances, freedom = _age_variances(strata, weights)
        joined = float(variances.sum() ** 2 / (variances**2 / freedom).sum())  # Welch and Satterthwaite
        contrast = Contrast(difference, float(variances.sum() ** 0.5), joined, lean, 1)
    else:
        contrast = Contrast(difference, _share_error(strata), _ANY_SIZE, lean, _reliability(strata))
    one, other = (_group(strata[:, side], weights, ages=ages) for side in (0, 1))
    return one, other, contrast


def describe_group(strata: Floats, *, ages: bool) -> CrossedGroup:
    """A group with nobody to compare it with. `strata` is topics by the fields of `Sums`."""
    return _group(strata, strata[:, 0] / strata[:, 0].sum(), ages=ages)


def upper_bound(n: float, tries: int, *, certain: bool) -> float:
    """The largest share of which none in `n` is no surprise, when that many kinds of person were looked for."""
    return min(float(1 - (SIGNIFICANCE / tries) ** (1 / n)) / (1 if certain else LEFT_OPEN), 1)


def _group(strata: Floats, weights: Floats, *, ages: bool) -> CrossedGroup:
    sizes = strata[:, 0]
    mean = Sums(*(weights @ (strata / sizes[:, None])).tolist())
    if ages:
        (variance,), (freedom,) = _age_variances(strata[:, None], weights)
        margin = float(-scipy.special.stdtrit(freedom, SIGNIFICANCE / 2) * variance**0.5)
        low, high = mean.value - margin, mean.value + margin
    else:
        worth = _reliability(strata[:, None]) / float((weights**2 / sizes).sum())
        low, high = wilson(mean.value * worth, worth)
    estimate = GapEstimate(mean.value, max(low - mean.below, 0), min(high + mean.above, MAX_AGE if ages else 1))
    return CrossedGroup(estimate, round(sizes.sum()), mean.least, mean.most, mean.below + mean.above == 0)


def _age_variances(strata: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For each group, the variance of its weighted mean and the degrees of freedom. Groups may differ in spread."""
    sizes, totals, squares = (strata[..., at] for at in range(3))
    scatter, freedom = np.maximum(squares - totals**2 / sizes, 0), np.maximum(sizes - 1, 0)
    usual = (scatter.sum(axis=0) + _USUAL_AGE_VARIANCE) / (freedom.sum(axis=0) + 1)
    return weights**2 @ ((scatter + usual) / (freedom + 1) / sizes), freedom.sum(axis=0) + 1


def _share_error(strata: Floats) -> float:
    """The error of a difference in shares: no smaller than its test implies, which matters for rare categories."""
    shares = Strata(np.clip(strata[..., 1] / strata[..., 0], 0, 1), strata[..., 0])
    found = difference_of(shares)
    return max(float(shares.error), abs(found.difference) / max(-float(scipy.special.ndtri(found.p_value / 2)), 1))


def _reliability(strata: Floats) -> float:
    """The spread of the values within topics, over the spread that they would have if each were 0 or 1."""
    sizes, totals, squares = strata.sum(axis=1).T[:3]
    seen, whole = ((each - totals**2 / sizes).sum() + 1 for each in (squares, totals))
    return float(np.clip(seen / whole, _LEAST_RELIABILITY, 1))
