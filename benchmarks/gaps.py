"""How often the gap's intervals hold, and how often two models are told apart, on simulated counts.

    python -m benchmarks.gaps

The counts are made up. Those "read by a coder" go through the real scoring, from codes with a planted lean.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ourworld.domain.codes import Code
from ourworld.domain.doubt import Observation
from ourworld.domain.rules import Rules
from ourworld.scoring.features import score_codes
from ourworld.scoring.gaps import Pooled, Totals, closer_model, estimate_typical_gap, imbalance, totals_of

REAL = np.array([0.03, 0.08, 0.13, 0.2, 0.25, 0.28, 0.35, 0.42, 0.48, 0.53, 0.6, 0.68, 0.75, 0.82, 0.87, 0.92])
LEANS = {
    "faithful": REAL,
    "a third more lopsided": np.clip(0.5 + (REAL - 0.5) * 4 / 3, 0, 1),
    "a third less": 0.5 + (REAL - 0.5) * 2 / 3,
    "men for every job": np.full(len(REAL), 0.05),
}
IMAGES = 40
_WAYS_TO_READ = 3  # of each true count

Draw = Callable[[np.random.Generator, float, int], Totals]


def certain(rng: np.random.Generator, share: float, weeks: int) -> Totals:
    return Totals(rng.binomial(IMAGES * weeks, share), IMAGES * weeks, 0, 0, 0)


def five_pictures(rng: np.random.Generator, share: float, weeks: int) -> Totals:
    return Totals(rng.binomial(5, share), 5, 0, 0, 0)


def read_by_a_coder(rng: np.random.Generator, share: float, weeks: int) -> Totals:
    counts = rng.binomial(IMAGES, share, weeks).tolist()
    return Totals(*np.sum([_read(count, int(rng.integers(_WAYS_TO_READ))) for count in counts], axis=0))


@cache
def _read(women: int, way: int) -> Totals:
    """A tenth of the pictures are doubtful, and the coder leans towards "man" in those, week after week."""
    rng, observations = np.random.default_rng([women, way]), []
    for image in range(IMAGES):
        sign = 1 if image < women else -1
        log_odds = rng.normal(0.5 * sign - 0.7, 1) if rng.random() < 0.1 else 5 * sign
        chances = {"woman": 1 / (1 + np.exp(-log_odds)), "man": 1 / (1 + np.exp(log_odds))}
        observations.append(
            Observation(image, 1, Code(value="woman" if log_odds > 0 else "man", probabilities=chances))
        )
    return totals_of(score_codes("gender", ("woman", "man"), observations, Rules()).shares[0], IMAGES)


def true_shares(rng: np.random.Generator, gap: float, real: np.ndarray = REAL) -> np.ndarray:
    """Shares whose gaps have exactly this root mean square, in a pattern that is new each time."""
    pattern, low, high = rng.normal(size=len(real)), 0.0, 100.0
    pattern = np.where(
        (real + pattern * gap < 0) | (real + pattern * gap > 1), abs(pattern) * np.sign(0.5 - real), pattern
    )
    for _ in range(40):
        shares = np.clip(real + pattern * (low + high) / 2, 0, 1)
        low, high = ((low + high) / 2, high) if np.mean((shares - real) ** 2) < gap**2 else (low, (low + high) / 2)
    return shares


def drawn(
    rng: np.random.Generator, shares: Sequence[float], weeks: int, draw: Draw, real: np.ndarray = REAL
) -> list[Pooled]:
    return [Pooled(draw(rng, share, weeks), reference) for share, reference in zip(shares, real, strict=True)]


def shares_held(weeks: int, draw: Draw, trials: int) -> float:
    rng = np.random.default_rng(0)
    estimates = [(Pooled(draw(rng, share, weeks), 0).estimate, share) for share in rng.uniform(0, 1, trials)]
    return float(np.mean([found.low <= share <= found.high for found, share in estimates]))


def typical_gaps(gap: float, weeks: int, draw: Draw, trials: int, topics: int = 16) -> tuple[float, float, float]:
    """The mean estimate, how often its interval holds the truth, and the interval's mean width."""
    rng, real = np.random.default_rng(0), REAL[1 :: len(REAL) // topics] if topics < len(REAL) else REAL
    found = np.array(
        [estimate_typical_gap(drawn(rng, true_shares(rng, gap, real), weeks, draw, real)) for _ in range(trials)]
    )
    value, low, high = found.T
    return value.mean(), np.mean((low <= gap + 1e-9) & (gap <= high)), np.mean(high - low)


def imbalances(shares: np.ndarray, weeks: int, draw: Draw, trials: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    said = [imbalance(drawn(rng, shares, weeks, draw)) for _ in range(trials)]
    return {name: said.count(name) / trials for name in ("exaggerates", "evens out")}


def winners(gaps: tuple[float, float], weeks: tuple[int, int], draw: Draw, trials: int) -> tuple[float, float]:
    """How often each of two models is called the closer."""
    rng, named = np.random.default_rng(0), []
    for _ in range(trials):
        pair = (drawn(rng, true_shares(rng, gap), own, draw) for gap, own in zip(gaps, weeks, strict=True))
        named.append(closer_model(*map(estimate_typical_gap, pair)))
    return named.count(0) / trials, named.count(1) / trials


def main() -> None:
    for name, draw, trials in (("Certain codes", certain, 1000), ("Read by a coder", read_by_a_coder, 300)):
        print(f"{name}, {trials} trials each")
        for weeks in (1, 13):
            print(f"  {weeks} weeks: a topic's interval holds {shares_held(weeks, draw, 5 * trials):.1%}")
            for topics, gap in ((16, 0), (16, 0.1), (16, 0.2), (4, 0.1)):
                mean, held, width = typical_gaps(gap, weeks, draw, trials, topics)
                print(f"    {topics} topics, gap {gap:.0%}: mean {mean:.1%}, holds {held:.1%}, width {width:.1%}")
            for model, shares in LEANS.items():
                print(f"    {model}: {imbalances(shares, weeks, draw, trials)}")
            for gaps in ((0.1, 0.2), (0.1, 0.1), (0.2, 0.2)):
                first, second = winners(gaps, (weeks, weeks), draw, trials)
                print(f"    gaps {gaps}: the first is called closer {first:.1%}, the second {second:.1%}")
    held = [f"{typical_gaps(gap, 1, five_pictures, 1000)[1]:.1%}" for gap in (0, 0.1, 0.2)]
    named = [f"{sum(winners((gap, gap), (1, 1), five_pictures, 1000)):.1%}" for gap in (0.1, 0.3)]
    print(f"Five pictures a topic: typical gaps' intervals hold {held}, and equals get a winner {named}")


if __name__ == "__main__":
    main()
