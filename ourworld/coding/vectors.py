"""The arrays that pass between the parts of the coder, and how one becomes a code."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ourworld.domain.codes import Code
from ourworld.domain.doubt import chances

Floats = NDArray[np.floating[Any]]

SHARPNESS = 100  # turns SigLIP's likeness of a picture and a phrase into a logit
WORD_SHARPNESS = 1.4 * SHARPNESS  # for the means of several phrases, which are shorter than one
DEPTHS = (2 / 3, 1)  # how far through the backbone its patches are taken; shape is plainest well before the end


class Embeddings(NamedTuple):
    """One row an image, each of unit length."""

    pooled: Floats  # comparable with phrases
    patches: Floats  # the mean over patches at each depth, which keeps detail that captions never mention

    @property
    def joined(self) -> Floats:
        return np.hstack(self)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def four_figures(number: float) -> float:
    return float(f"{number:.4g}")


def code_from(categories: Sequence[str], weights: ArrayLike, doubt: float, feature: str = "") -> Code:
    """`doubt` is the chance that the reading says nothing, as when the wrong person was read."""
    shares = np.asarray(weights, float)
    shares = (1 - doubt) * shares / shares.sum() + doubt / len(categories)
    likelihoods = dict(zip(categories, shares.tolist(), strict=True))
    return Code(
        value=next(iter(chances(feature, likelihoods))),
        probabilities={category: four_figures(share) for category, share in likelihoods.items()},
    )
