"""Circles: whether a sample is varied, where no reference says how varied it should be."""

from collections.abc import Sequence

import numpy as np

from ourworld.domain.features import CATEGORIES, band_of
from ourworld.domain.scores import Light
from ourworld.scoring.exact import Floats
from ourworld.scoring.truth import NO_DOUBT
from ourworld.scoring.verdicts import FIRM, certainty_of

_ROUNDING = 1e-9


def circle(measure: float, draws: Floats, sceptical: Floats, threshold: float) -> Light:
    """A circle's light, from the measure of the sample as it is counted and in each draw of the true sample."""
    green = measure >= threshold - _ROUNDING
    agrees = (draws >= threshold - _ROUNDING) == green
    return Light(
        shape="circle", green=green, provisional=certainty_of(agrees, sceptical) < FIRM, measure=round(measure, 4)
    )


def outside_the_largest(counts: Floats) -> Floats:
    """Each row's share outside its largest group. With two genders, this is also the share of the smaller."""
    return np.asarray(1 - counts.max(axis=1) / counts.sum(axis=1))


def age_span(ages: Floats, weights: Floats) -> Floats:
    young, old = _deciles(ages, weights)
    return old - young


def _deciles(ages: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The 10th and 90th percentile of each row."""
    young, old = np.quantile(ages, [0.1, 0.9], axis=1, weights=weights, method="inverted_cdf")
    return young, old


def tally_circle(feature: str, counts: dict[str, int], threshold: float) -> Light | None:
    """A tally's circle.

    None where the published categories are too coarse to tell, such as '40+' or a large 'other'.
    """
    names = [name for name in counts if counts[name]]
    numbers = np.array([counts[name] for name in names], dtype=float)
    bounds = _span_bounds(names, numbers) if feature == "age" else _outside_bounds(feature, counts)
    if bounds is None:
        return None
    least, most = (circle(float(bound), np.array([bound]), NO_DOUBT, threshold) for bound in bounds)
    if least.green != most.green:
        return None
    return least if least.measure == most.measure else least.model_copy(update={"measure": None})


def _span_bounds(names: Sequence[str], counts: Floats) -> tuple[float, float] | None:
    edges = [(band[0], band[-1]) for name in names if (band := band_of(name))]
    if len(edges) < len(names):
        return None
    young, old = _deciles(np.array(edges, dtype=float).T, counts)
    return max(old[0] - young[1], 0), old[1] - young[0]


def _outside_bounds(feature: str, counts: dict[str, int]) -> tuple[float, float]:
    n = sum(counts.values())
    named = [count for name, count in counts.items() if name in CATEGORIES[feature]]
    # A lump such as 'other' may be all one of the unnamed categories, or spread evenly over them.
    spread_out = (n - sum(named)) / max(len(CATEGORIES[feature]) - len(named), 1)
    return 1 - max(counts.values()) / n, 1 - max([*named, spread_out]) / n
