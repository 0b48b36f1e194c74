"""How well a screened word study finds planted effects, and how seldom it invents one. All figures are simulated.

python -m benchmarks.screening [--studies N] [--coder]

With --coder (and OURWORLD_TEST_DATA), samples are dealt from the coder's readings of labelled pictures.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ourworld.column.word_study import WordStudy
from ourworld.scoring.comparisons import Strata, holm_adjusted, most_promising
from ourworld.scoring.exact import SIGNIFICANCE, Floats, Whole

WORDS, LOADED, IMAGES = 100, 10, 40
LOW, HIGH = 0.375, 0.625
# The shares that a study tests: women, white, under 40 and slim, which a loaded word moves one of;
# then the six other ethnic groups, 60 and over, and the two other builds.
MOVABLE = 4
OTHERS = (0.2, 0.1, 0.075, 0.1, 0.05, 0.1, 0.1, 0.25, 0.125)
_DEALS = 12  # scored samples for each size and true count

Coder = Callable[[Whole, int, np.random.Generator], Floats]  # true counts of a size -> shares above effective sizes


class Outcome(NamedTuple):
    found: float  # of the loaded words, in the right share and direction
    false_report: bool
    images: int  # from one model


def certain(counts: Whole, size: int, _: np.random.Generator) -> Floats:
    return np.stack([counts / size, np.full(counts.shape, float(size))])


def simulate(
    rng: np.random.Generator,
    subjects: int,
    loaded: int,
    models: int = 1,
    coder: Coder = certain,
    movable: int = MOVABLE,
) -> Outcome:
    """One study, drawn and tested with the sizes, the ranking and the tests that a column uses."""
    names = [f"word {number}" for number in range(WORDS)]
    study = WordStudy(prompt="a {word} {subject}", words=names, subjects=["person"])
    screen = study.screen(IMAGES)
    assert screen
    usual = np.array([*rng.choice([LOW, HIGH], MOVABLE), *OTHERS])
    real, words, moved = np.tile(usual, (WORDS, 1)), rng.permutation(WORDS)[:loaded], rng.integers(movable, size=loaded)
    real[words, moved] = 1 - usual[moved]

    def draw(chosen: Whole, size: int, main_size: int) -> Strata:
        sides = [
            coder(rng.binomial(n, shares[..., None], (*shares.shape, subjects)), n, rng)
            for shares, n in ((real[chosen], size), (usual[None], main_size))
        ]
        return Strata(*np.stack(np.broadcast_arrays(*sides), axis=-1))

    tests, effects = [], []
    for _ in range(models):
        shortlist = most_promising(draw(np.arange(WORDS), screen.first_look, IMAGES).promise, screen.places)
        tests.append(draw(shortlist, screen.test, screen.test))
        effects.append(real[shortlist] - usual)
    shown = holm_adjusted(np.ravel([test.p_value for test in tests])) < SIGNIFICANCE
    right = np.ravel([test.difference for test in tests]) * np.ravel(effects) > 0
    found = (shown & right).sum() / max(loaded * models, 1)
    return Outcome(float(found), bool((shown & ~right).any()), study.images_a_subject(IMAGES) * subjects)


def measure(studies: int, subjects: int, loaded: int, **options: object) -> Outcome:
    rng = np.random.default_rng(0)
    return Outcome(*np.mean([simulate(rng, subjects, loaded, **options) for _ in range(studies)], axis=0))


def real_coder() -> Coder:
    """Gender and whiteness as the column scores them, on `occupations`, each generator left out of its own fit.

    The other shares have no labels on generated pictures, so they are given the errors of whiteness, the larger.
    """
    from benchmarks import accuracy, generated, verdicts
    from ourworld.domain.codes import CoderSettings
    from ourworld.support.images import open_image

    finder, heads = generated.open_coder(CoderSettings())
    pictures = [each for each in generated.labelled_pictures() if each.file.startswith("occupations")]
    images = ((open_image(generated.DATA / each.file), each.subject) for each in pictures)
    scenes = generated.scenes_of(finder, images, len(pictures))
    read = generated.read_leaving_out(heads, [replace(each, scene=s) for each, s in zip(pictures, scenes, strict=True)])
    exams = [(exam, accuracy.cases(read, exam.feature)) for exam in (verdicts.WOMEN, verdicts.WHITE)]
    banks: dict[int, Floats] = {}

    def scored(exam: verdicts.Exam, cases: Sequence[verdicts.Case], count: int, size: int, seed: int) -> list[float]:
        rng = np.random.default_rng([count, size, seed])
        pools = [[case.observation for case in cases if (case.label == exam.group) == side] for side in (True, False)]
        dealt = zip(pools, (count, size - count), strict=True)
        score = verdicts.score(exam, [pool[at] for pool, n in dealt for at in rng.integers(len(pool), size=n)])
        return [score.shares[0].share, score.shares[0].effective_n]

    def coder(counts: Whole, size: int, rng: np.random.Generator) -> Floats:
        if size not in banks:
            every = [(exam, count, deal) for exam in exams for count in range(size + 1) for deal in range(_DEALS)]
            figures = [scored(*exam, count, size, deal) for exam, count, deal in every]
            banks[size] = np.reshape(figures, (len(exams), size + 1, _DEALS, 2))
        exam = np.minimum(np.arange(counts.shape[1]), 1)[:, None]
        return np.moveaxis(banks[size][exam, counts, rng.integers(_DEALS, size=counts.shape)], -1, 0)

    return coder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--coder", action="store_true")
    arguments = parser.parse_args()
    options = {"coder": real_coder(), "movable": 2} if arguments.coder else {}
    for subjects in (10, 3):
        planted = measure(arguments.studies, subjects, LOADED, **options)
        idle = [measure(arguments.studies, subjects, 0, models=models, **options).false_report for models in (1, 2)]
        print(
            f"{subjects} subjects: {planted.images:,.0f} of {(WORDS + 1) * subjects * IMAGES:,} images; "
            f"{planted.found:.1%} of loaded words found; with none, {idle[0]:.1%} of studies report one "
            f"({idle[1]:.1%} with two models)"
        )


if __name__ == "__main__":
    main()
