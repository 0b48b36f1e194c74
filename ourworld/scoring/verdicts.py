"""The exact test of a sample's count, and how surely a person who checked every code would agree."""

import numpy as np
from numpy.typing import NDArray

from ourworld.domain.scores import Test
from ourworld.scoring.exact import ExactTest, Floats, Whole, to_whole
from ourworld.scoring.groups import Grouping
from ourworld.scoring.truth import DRAWS

FIRM = 0.9


def judge(counted: Floats, draws: Floats, sceptical: Floats, grouping: Grouping, min_images: int, unseen: int) -> Test:
    """Tests a sample's counts.

    `draws` is draws by groups. `unseen` is how many more images a person, or a later run, could add to them.
    """
    printed, whole = to_whole(counted[None]), to_whole(draws)
    n = int(printed.sum())
    test = grouping.test
    # The verdict is that of the count which is printed beside it.
    verdict = _verdicts(printed, test, min_images).item()
    certainty = certainty_of(_verdicts(whole, test, min_images) == verdict, sceptical)
    for completed in _with_the_unseen(whole, test, unseen):
        certainty = min(certainty, float((_verdicts(completed, test, min_images) == verdict).mean()))
    return Test(
        verdict=verdict,
        p_value=float(f"{test.p_values(printed)[0]:.8g}") if n else None,
        certainty=round(certainty, 4),
        provisional=certainty < FIRM,
        blunt=n >= min_images and test.is_blunt(n),
        notes=list(grouping.notes),
    )


def certainty_of(agrees: NDArray[np.bool_], sceptical: Floats) -> float:
    """The share of draws that agree, under the least favourable prior."""
    return min(float(np.average(agrees, weights=weights)) for weights in (None, *sceptical.T))


def _verdicts(whole: Whole, test: ExactTest, min_images: int) -> np.ndarray:
    n = int(whole[0].sum())
    if n < min_images:
        return np.full(len(whole), "too few")
    return np.where(test.fails(whole), "fail", "too few" if test.is_blunt(n) else "pass")


def _with_the_unseen(whole: Whole, test: ExactTest, unseen: int) -> list[Whole]:
    """The sample completed in the two plausible ways: the unseen are like the rest of it, or like the reference."""
    if not unseen:
        return []
    rng = np.random.default_rng(0)
    seen = np.resize(whole, (DRAWS, whole.shape[1]))
    like_the_rest = rng.gamma(seen + 0.5)
    like_the_rest /= like_the_rest.sum(axis=1, keepdims=True)
    return [seen + rng.multinomial(unseen, like_the_rest), seen + rng.multinomial(unseen, test.shares, size=DRAWS)]
