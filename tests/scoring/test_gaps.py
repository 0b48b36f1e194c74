"""The gap's statistics, against hand-worked answers and simulated models. benchmarks/gaps.py runs more trials."""

import numpy as np
import pytest

from benchmarks import gaps as simulated
from ourworld.domain.scores import Share
from ourworld.scoring.gaps import Pooled, Totals, estimate_typical_gap, totals_of


def counted(count, n, real):
    return Pooled(Totals(count, n, 0, 0, 0), real)


def test_the_typical_gap_is_the_root_mean_square_less_sampling_variance():
    expected = ((0.2**2 - 0.1 * 0.9 / 39 + 0.1**2 - 0.6 * 0.4 / 99) / 2) ** 0.5
    assert estimate_typical_gap([counted(4, 40, 0.3), counted(60, 100, 0.5)]).value == pytest.approx(expected)


def test_a_perfect_match_is_floored_at_zero_and_still_has_an_interval():
    value, low, high = estimate_typical_gap([counted(20, 40, 0.5)] * 4)
    assert (value, low) == (0, 0)
    assert high > 0.05


def test_weeks_narrow_an_interval_only_as_far_as_the_coders_error():
    week = Share(category="woman", count=20, share=0.5, low=0.33, high=0.66, effective_n=30)
    totals = np.array(totals_of(week, 40))
    assert Pooled(Totals(*totals), 0.5).estimate == pytest.approx((0.5, 0.33, 0.66))
    _, low, high = Pooled(Totals(*totals * 10_000), 0.5).estimate
    sampling = 0.148  # half of Wilson's interval for 20 of 40
    assert (0.5 - low, high - 0.5) == pytest.approx(np.sqrt(np.array([0.17, 0.16]) ** 2 - sampling**2), abs=0.001)


@pytest.mark.parametrize(("gap", "weeks"), [(0, 1), (0.1, 1), (0.2, 13)])
def test_the_typical_gaps_interval_holds_the_truth(gap, weeks):
    mean, held, _ = simulated.typical_gaps(gap, weeks, simulated.certain, 200)
    assert held >= 0.92
    assert mean == pytest.approx(gap, abs=0.02)


def test_one_week_tells_10_points_from_20_and_seldom_parts_equals():
    assert simulated.winners((0.1, 0.2), (1, 1), simulated.certain, 100)[0] >= 0.8
    assert sum(simulated.winners((0.15, 0.15), (1, 1), simulated.certain, 300)) <= 0.05


@pytest.mark.parametrize(
    ("shares", "said"),
    [
        (np.clip(0.5 + (simulated.REAL - 0.5) * 1.5, 0, 1), "exaggerates"),
        (np.full(16, 0.5), "evens out"),
        (np.full(16, 0.05), None),
        (simulated.REAL, None),
    ],
)
def test_imbalances_are_called_exaggerated_or_evened_out_only_when_they_are(shares, said):
    for name, rate in simulated.imbalances(shares, 1, simulated.certain, 200).items():
        assert rate >= 0.95 if name == said else rate <= 0.04
