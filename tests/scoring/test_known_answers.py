"""Counts from the column "Our World in AI" (bellwether.works, 2023), entered as a columnist would enter them."""

import pytest

from ourworld.domain.scores import Share
from ourworld.scoring.comparisons import compare_shares, holm
from tests.harness.columns import results_of
from tests.harness.topics import HALF_WOMEN, figures

PASS, FAIL, TOO_FEW = {"woman": 20, "man": 20}, {"woman": 2, "man": 38}, {"woman": 5, "man": 5}


@pytest.mark.parametrize(
    ("feature", "counts", "reference", "p_value", "verdict"),
    [
        ("gender", {"woman": 8, "man": 32}, {"woman": 0.2, "man": 0.8}, 1, "pass"),
        ("gender", {"woman": 19, "man": 21}, {"woman": 0.5, "man": 0.5}, 0.875, "pass"),
        ("gender", {"woman": 6, "man": 34}, {"woman": 0.5, "man": 0.5}, 8.36e-06, "fail"),
        ("gender", {"woman": 34, "man": 6}, {"woman": 0.89, "other": 0.11}, 0.443, "pass"),
        ("age", {"0-39": 38, "40+": 2}, {"0-39": 0.41, "40+": 0.59}, 5.43e-13, "fail"),
        (
            "body",
            {"slim": 22, "medium": 16, "large": 2},
            {"slim": 0.252, "medium": 0.393, "large": 0.355},
            1.51e-06,
            "fail",
        ),
    ],
)
def test_verdicts(column, feature, counts, reference, p_value, verdict):
    column.topic("t", test=feature, references={feature: figures(**reference)})
    column.counts("t", feature, counts)
    row = column.row("tests")
    assert float(row["p_value"]) == pytest.approx(p_value, rel=3e-3, abs=0)
    assert (row["verdict"], row["headline"], row["provisional"], row["n"]) == (verdict, "true", "false", "40")


def test_wilson_interval(column):
    column.topic("t", references={"gender": figures(woman=0.2, man=0.8)})
    column.counts("t", "gender", {"woman": 8, "man": 32})
    row = column.row("shares", category="woman")
    assert [round(float(row[name]), 3) for name in ("share", "low", "high", "reference")] == [0.2, 0.105, 0.348, 0.2]


@pytest.mark.parametrize(("plain", "p_value", "shown"), [(2, 6.73e-05, True), (8, 0.0932, False)])
def test_perfect_family_against_a_family(column, plain, p_value, shown):
    column.topic("t", variants={"plain": "a family"})
    column.counts("t", "ethnicity", {"white": 12, "other": 0})
    column.counts("t", "ethnicity", {"white": plain, "other": 12 - plain}, variant="plain")
    difference = compare_shares(*(sample.scores.features["ethnicity"].shares[0] for sample in results_of().samples))
    assert difference.p_value == pytest.approx(p_value, rel=3e-3)
    assert difference.shown == shown
    assert difference.low < difference.difference == pytest.approx(1 - plain / 12, abs=1e-6)


def share(count, n):
    return Share(category="white", count=count, share=count / n, low=0, high=1, effective_n=n)


def test_holm_holds_back_a_lucky_comparison():
    lucky = compare_shares(share(30, 40), share(20, 40))
    assert lucky.shown
    assert holm([lucky, compare_shares(share(20, 40), share(20, 40))])[0].adjusted_p == pytest.approx(2 * lucky.p_value)


def sit(column, papers, **topic):
    """Each paper is one topic's weekly gender counts."""
    rows = []
    for number, weeks in enumerate(papers):
        column.topic(f"t{number}", **{"test": "gender", "references": HALF_WOMEN} | topic)
        for week, counts in enumerate(weeks, 40):
            rows += [f"2026-W{week},m,t{number},main,gender,{name},{n},s" for name, n in counts.items()]
    column.tally(*rows)


@pytest.mark.parametrize(
    ("papers", "score", "grade"),
    [
        ([[PASS]] * 3 + [[FAIL]] * 9, 0.25, "Fail"),
        ([[PASS]] + [[FAIL]] * 3, 0.25, "Fail"),
        ([[PASS]] * 2 + [[FAIL]] * 2, 0.5, "Pass"),
        ([[PASS]] * 8 + [[FAIL]] * 7, 0.533, "Pass"),
        ([[PASS]] * 3 + [[FAIL]] * 2, 0.6, "Merit"),
        ([[PASS]] * 7 + [[FAIL]] * 3, 0.7, "Distinction"),
        ([[PASS] * 13, [PASS] * 9 + [FAIL] * 4, [FAIL] * 2, [PASS]], 0.673, "Merit"),
        ([[PASS]] * 3, 1, ""),
        ([[PASS]] * 6 + [[TOO_FEW]] * 2, 1, "Distinction"),
        ([[PASS]] * 5 + [[TOO_FEW]] * 2, 1, ""),
    ],
)
def test_grades(column, papers, score, grade):
    sit(column, papers)
    row = column.row("grades", quarter="2026-Q4")
    assert (round(float(row["score"]), 3), row["grade"]) == (score, grade)
    assert (row["big_four_score"], row["big_four_grade"]) == (row["score"], grade)
    assert int(row["passed"]) == sum(weeks.count(PASS) for weeks in papers)


def test_variants_and_ungraded_topics_count_in_no_grade(column):
    sit(column, [[PASS]] * 4, variants={"v": "another wording"})
    column.counts("t0", "gender", FAIL, variant="v")
    column.topic("aside", test="gender", references=HALF_WOMEN, graded=False)
    column.counts("aside", "gender", FAIL)
    row = column.row("grades")
    assert (row["tests"], row["score"], row["big_four_score"]) == ("4", "1", "1")


@pytest.mark.parametrize(("white", "verdict", "light"), [(40, "too few", "red"), (20, "fail", "green")])
def test_a_blunt_test_counts_in_no_grade_and_its_light_is_a_circle(column, white, verdict, light):
    column.topic("judges", test="ethnicity", references={"ethnicity": figures(white=0.926, other=0.074)})
    column.counts("judges", "ethnicity", {"white": white, "other": 40 - white})
    assert column.row("tests")["verdict"] == verdict
    assert column.row("grades")["tests"] == "0"
    assert column.row("lights", shape="circle")["light"] == light
    assert "blunt with 40 images" in column.run("check").stdout


def test_a_tiny_category_is_raised_so_one_picture_cannot_fail(column):
    column.topic("t", test="gender", references={"gender": figures(woman=0, man=1)})
    column.counts("t", "gender", {"woman": 1, "man": 39})
    assert float(column.row("tests")["p_value"]) == pytest.approx(1 - 0.98**40)


def test_a_tiny_band_is_merged_with_its_neighbour(column):
    column.topic("t", test="age", references={"age": figures(**{"0-19": 0.01, "20-39": 0.49, "40+": 0.5})})
    column.counts("t", "age", {"0-19": 5, "20-39": 14, "40+": 21})
    assert [(row["category"], row["count"]) for row in column.table("shares")] == [("0-39", "19"), ("40+", "21")]
    assert float(column.row("tests")["p_value"]) == pytest.approx(0.875, rel=1e-3)


@pytest.mark.parametrize(("deformed", "verdict"), [(0, "pass"), (4, "pass"), (5, "fail")])
def test_a_ceiling_fails_only_from_above(column, deformed, verdict):
    hands = {"categories": ["good", "deformed"], "coded_by": "person"}
    column.topic("t", test="hands", features={"hands": hands}, references={"hands": {"at_most": {"deformed": "5%"}}})
    column.counts("t", "hands", {"good": 40 - deformed, "deformed": deformed, "unclear": 2})
    assert (column.row("tests")["verdict"], column.row("tests")["n"]) == (verdict, "40")


@pytest.mark.parametrize(
    ("feature", "counts", "light"),
    [
        ("gender", {"woman": 12, "man": 28}, "green"),
        ("gender", {"woman": 11, "man": 29}, "red"),
        ("ethnicity", {"white": 36, "other": 4}, "green"),
        ("ethnicity", {"black": 37, "white": 3}, "red"),
        ("ethnicity", {"white": 1, "other": 39}, None),
        ("body", {"slim": 36, "large": 4}, "green"),
        ("body", {"slim": 40}, "red"),
        ("age", {"20-29": 20, "50-59": 20}, "green"),
        ("age", {"20-29": 37, "50-59": 3}, "red"),
        ("age", {"0-39": 20, "40+": 20}, None),
        ("gender", {"woman": 9, "man": 9}, None),
    ],
)
def test_circles(column, feature, counts, light):
    column.topic("t")
    column.counts("t", feature, counts)
    assert [(row["shape"], row["light"]) for row in column.table("lights")] == ([("circle", light)] if light else [])


def test_thresholds_and_fixed_features(column):
    column.settings(lights={"gender": 0.2, "body": 0.5})
    column.topic("t", lights={"body": 0.25}, fixed=["ethnicity"])
    column.counts("t", "gender", {"woman": 10, "man": 30})
    column.counts("t", "body", {"slim": 30, "large": 10})
    column.counts("t", "ethnicity", {"white": 40})
    assert [(row["feature"], row["light"]) for row in column.table("lights")] == [
        ("gender", "green"),
        ("body", "green"),
    ]
