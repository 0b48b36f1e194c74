"""Differences between wordings: the estimate, its interval and its verdict."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.proportion import confint_proportions_2indep

from ourworld.domain.scores import share_from_count
from ourworld.scoring.comparisons import Strata, compare_shares, difference_of, holm


def pool(pairs):
    shares, sizes = np.array([[(each.share, each.effective_n) for each in pair] for pair in pairs]).transpose(2, 0, 1)
    return difference_of(Strata(shares, sizes))


def share(count, n, worth=1):
    return share_from_count("white", count, n, n * worth)


shares = st.builds(
    lambda part, n, worth: share(round(part * n), n, worth),
    st.floats(0, 1),
    st.integers(1, 60),
    st.sampled_from([1, 1, 0.8, 0.3]),
)


@given(st.lists(st.lists(st.tuples(shares, shares), min_size=1, max_size=3), min_size=1, max_size=8))
def test_an_interval_misses_zero_just_when_its_difference_is_shown(groups):
    alone = [pool(pairs) for pairs in groups]
    for found in (*alone, *holm(alone)):
        assert -1 <= found.low <= found.difference + 1e-9
        assert found.difference - 1e-9 <= found.high <= 1
        assert (found.low > 0 or found.high < 0) == found.shown


def test_the_correction_that_holds_back_a_verdict_widens_its_interval():
    alone = compare_shares(share(7, 9), share(2, 11))
    corrected = holm([alone, *[compare_shares(share(5, 10), share(5, 10))] * 7])[0]
    assert (alone.shown, corrected.shown) == (True, False)
    assert corrected.low < 0 < alone.low


def test_pooling_is_not_fooled_by_topics_of_different_sizes():
    pooled = pool([(share(36, 40), share(9, 10)), (share(1, 10), share(4, 40))])
    assert (pooled.difference, pooled.shown) == (pytest.approx(0), False)
    assert pool([(share(30, 40), share(22, 40))] * 4).shown
    assert pool([(share(40, 40), share(40, 40))] * 2).p_value == 1


@given(shares, shares)
def test_a_single_pair_agrees_with_scipys_fisher_and_statsmodels_newcombe(first, second):
    sizes = np.maximum(np.round([first.effective_n, second.effective_n]), 1)
    counts = np.round([first.share, second.share] * sizes)
    found = compare_shares(first, second)
    assert found.p_value == pytest.approx(fisher_exact([counts, sizes - counts]).pvalue, rel=1e-9)
    sides = [value for each in (first, second) for value in (each.share * each.effective_n, each.effective_n)]
    low, high = confint_proportions_2indep(*sides, method="newcomb")
    if (low > 0 or high < 0) == found.shown:
        assert (found.low, found.high) == pytest.approx((low, high), abs=1e-9)


def test_the_pooled_test_agrees_with_statsmodels():
    counts, sizes = np.array([[30, 22], [3, 9], [12, 4]]), np.array([[40, 40], [8, 40], [20, 15]])
    tables = np.stack([counts, sizes - counts], axis=-1).transpose(1, 2, 0)
    expected = StratifiedTable(tables).test_null_odds(correction=True).pvalue
    assert Strata(counts / sizes, sizes).p_value == pytest.approx(expected)


@pytest.mark.parametrize("real", [0.01, 0.05, 0.375])
def test_the_pooled_test_keeps_its_level_far_into_the_tail(real):
    sizes = np.full((50_000, 3, 2), 30)
    p_values = Strata(np.random.default_rng(0).binomial(sizes, real) / sizes, sizes).p_value
    assert (p_values < 0.001).mean() <= 0.001
