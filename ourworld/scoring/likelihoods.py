"""Codes as likelihoods over every value that a feature can take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ourworld.domain.codes import Code
from ourworld.domain.doubt import Observation, is_certain
from ourworld.domain.features import MAX_AGE, UNCLEAR, traits_of
from ourworld.scoring.exact import Floats, Whole

_AGE_STEP = 5
_OLDEST_CELL = 80
# Errors in age have heavier tails than a normal curve's.
_AGE_DEGREES_OF_FREEDOM = 6
# A model's style can shift all of its people at once, which no number of images averages out.
AGE_LEANS = (-3.5, -1.5, 0, 1.5, 3.5)  # years
WHITE_LEANS = (1 / 2, 1, 2)  # factors in the odds of white
# Only a person is certain: no reading of the coder's rules a category out.
_LEAST_LIKELIHOOD = 1e-4


class Scale(NamedTuple):
    """A feature's values, gathered into the cells whose shares are estimated. No reference has a say in either."""

    feature: str
    values: list[str]
    cell_of: Whole  # for each value, in rising order
    mix: Floats  # each cell's share before any picture is seen


def scale_of(feature: str, categories: Sequence[str], observations: Sequence[Observation]) -> Scale:
    """The scale of a feature. `categories` is empty for a number."""
    if feature == "age":
        years = np.arange(MAX_AGE + 1)
        values, cell_of = list(map(str, years)), np.minimum(years, _OLDEST_CELL) // _AGE_STEP
    else:
        numbers = (int(value) for item in observations for value in (item.code.value, *item.code.probabilities))
        values = list(categories) or list(map(str, range(max(numbers, default=0) + 1)))
        cell_of = np.arange(len(values))
    usual = traits_of(feature).usual_mix
    mix = np.array([usual[value] for value in values]) if usual else np.ones(cell_of[-1] + 1)
    return Scale(feature, values, cell_of, mix / mix.sum())


def likelihoods(scale: Scale, observations: Sequence[Observation], *, leaning: bool) -> Floats:
    """Each code's likelihoods, as leans by observations by values.

    A certain observation's row has one entry above 0.
    """
    codes = [item.code for item in observations]
    leans: Sequence[float] = [0 if scale.feature == "age" else 1]
    if leaning and not all(map(is_certain, codes)):
        leans = {"age": AGE_LEANS, "ethnicity": WHITE_LEANS}.get(scale.feature, leans)
    rows = np.zeros((len(leans), len(observations), len(scale.values)))
    usual = scale.mix[scale.cell_of] / np.bincount(scale.cell_of)[scale.cell_of]
    for row, item in zip(rows.swapaxes(0, 1), observations, strict=True):
        for chance, code in ((1 - sum(rival.chance for rival in item.rivals), item.code), *item.rivals):
            own = _likelihood(scale, code, np.array(leans))
            # Scaled so that how a person looks has no say in whether they are the subject.
            row += chance * own / (own @ usual)[:, None]
    return rows


def _likelihood(scale: Scale, code: Code, leans: Floats) -> Floats:
    """One code's likelihoods, as leans by values."""
    row = np.zeros((len(leans), len(scale.values)))
    if code.value == UNCLEAR:
        return row + 1
    if code.spread:
        # The leans already account for a part of the code's error.
        own = max(code.spread**2 - leans.var(), code.spread**2 / 4) ** 0.5
        edges = (np.arange(len(scale.values) + 1) - 0.5 - (int(code.value) + leans[:, None])) / own
        return np.asarray(np.diff(scipy.special.stdtr(_AGE_DEGREES_OF_FREEDOM, edges)))
    for value, probability in (code.probabilities or {code.value: 1}).items():
        row[:, scale.values.index(value)] = probability
    if is_certain(code):
        return row
    if scale.feature == "ethnicity":
        row[:, scale.values.index("white")] *= leans
    return np.asarray(np.maximum(row / row.sum(axis=1, keepdims=True), _LEAST_LIKELIHOOD))
