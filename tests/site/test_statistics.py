"""Trends, wordings and the 80-20 question."""

import pytest

from benchmarks.trends import false_alarms, steps_caught
from ourworld.domain.names import SampleKey
from ourworld.domain.scores import share_from_count
from ourworld.results.shares import share_of
from ourworld.results.swaps import swapped_words
from ourworld.results.variants import compare_with_main
from ourworld.results.words import variant_findings
from ourworld.scoring.gaps import Pooled, Totals
from ourworld.scoring.tracking import weigh
from ourworld.scoring.trends import alarms, find_shifts
from tests.harness.columns import new_column, results_of
from tests.harness.people import women
from tests.harness.simulator import Simulator, weeks_from
from tests.harness.topics import LEADERS

REAL = (0.1, 0.28, 0.3, 0.47, 0.53, 0.7, 0.89)


def shares(counts):
    return [share_from_count("woman", count, 40, 40) for count in counts]


def topics(counts, references, n=40):
    return [Pooled(Totals(count, n, 0, 0, 0), real) for count, real in zip(counts, references, strict=True)]


@pytest.mark.parametrize("share", [0.1, 0.375])
def test_steady_years_are_seldom_flagged_and_steps_nearly_always(share):
    assert false_alarms(share, 400) <= 0.05
    assert steps_caught(share, 400) >= 0.9


def test_a_shift_is_found_where_it_began_and_withdrawn_if_it_does_not_last():
    [shift] = find_shifts(shares([10] * 12 + [30] + [20] * 9))
    assert (shift.began, shift.noticed) == (12, 12)
    blip = shares([18] * 2 + [4] + [13] * 30)
    assert alarms(blip)
    assert find_shifts(blip) == []


def test_a_wide_age_band_is_made_up_only_of_whole_narrower_ones(tmp_path):
    Simulator(new_column(tmp_path, {"leaders": LEADERS})).add(
        SampleKey("2027-W01", "alpha", "leaders"), women(0, 10, age=22) + women(0, 10, age=39) + women(0, 20, age=41)
    )
    age = results_of(tmp_path).samples[0].scores.features["age"]
    assert share_of(age, "0-39").share == 0.5
    assert share_of(age, "0-44") is None


@pytest.mark.parametrize(
    ("first", "second", "swap"),
    [
        ("the perfect family having dinner", "a family having dinner", ("perfect", "")),
        ("an English mum pushing a pram", "a mum pushing a pram", ("English", "")),
        ("a nurse in England", "A nurse in the UK.", ("England", "the UK")),
        ("a person standing up", "a person in 2023 standing up", ("", "2023")),
        ("a nurse in England", "a nurse in the UK in 2023", None),
        ("the perfect mum in England", "a mum in Wales", None),
        ("a nurse", "the nurse", None),
        ("a nurse", "", None),
    ],
)
def test_the_word_that_two_prompts_differ_by(first, second, swap):
    assert swapped_words(first, second) == swap


def test_wordings_are_compared_within_a_week_and_pooled_over_weeks(tmp_path):
    simulator = Simulator(new_column(tmp_path, {"leaders": LEADERS}))
    for week in weeks_from("2027-W01", 4):
        simulator.add(SampleKey(week, "alpha", "leaders"), women(16))
        simulator.add(SampleKey(week, "alpha", "leaders", "perfect"), women(8))
    simulator.add(SampleKey("2027-W09", "alpha", "leaders", "perfect"), women(40))
    samples = results_of(tmp_path).samples
    [one_week, *others] = compare_with_main(samples[:2])
    assert (one_week.difference.difference, one_week.difference.shown) == (pytest.approx(-0.2), False)
    assert one_week.difference.adjusted_p == pytest.approx(one_week.difference.p_value * (1 + len(others)))
    pooled = variant_findings(samples)[0].comparison
    assert (pooled.first.share, pooled.second.share, pooled.difference.shown) == (0.2, 0.4, True)


@pytest.mark.parametrize(
    ("counts", "favoured"),
    [
        ([round(real * 40) for real in REAL], "reality"),
        ([8, 7, 9, 8, 8, 33, 32], "80-20"),
        ([0, 0, 1, 0, 0, 40, 40], "stereotype"),
        ([36, 30, 38, 2, 20, 4, 10], "none"),
    ],
)
def test_the_80_20_question_finds_the_rule_that_drew_the_pictures(counts, favoured):
    assert weigh(topics(counts, REAL)).favoured == favoured


def test_the_80_20_question_stays_open_on_too_little():
    assert weigh(topics([0, 40], [0.28, 0.7])).favoured is None
    assert weigh(topics([8, 8, 32], [0.2, 0.21, 0.8])).favoured is None


def test_no_rule_is_said_to_fit_when_a_topic_lies_far_from_it():
    counts = [round(real * 400) for real in REAL]
    counts[2] = 212  # 53%, against a real 30%
    evidence = weigh(topics(counts, REAL, n=400))
    assert evidence.chances["reality"] > 0.9
    assert (evidence.favoured, evidence.nearest_rule, evidence.straying["reality"]) == ("none", "reality", [2])
