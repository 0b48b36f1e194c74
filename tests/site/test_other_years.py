from pathlib import Path

import pytest

from ourworld.site.sentences.other_years import reversal
from tests.harness.columns import WEEK, results_of
from tests.harness.people import person

JUDGES = "us/judges-magistrates-and-other-judicial-workers"


def said(feature):
    return reversal(Path("references"), results_of().samples[0], feature)


@pytest.mark.parametrize(
    ("reference", "women", "expected"),
    [
        (
            f"{JUDGES}@2023",
            14,
            "for 2023 (women: 47%); the same count would fail against those for 2021 (58%) and 2022 (56%).",
        ),
        (f"{JUDGES}@2022", 14, "for 2022 (women: 56%); the same count would pass against those for 2023 (47%)."),
        (JUDGES, 20, ""),
        (JUDGES, 2, ""),
        ({"shares": {"woman": 0.465}}, 14, ""),
    ],
)
def test_a_swing_is_mentioned_only_where_it_reverses_the_verdict(column, reference, women, expected):
    column.topic("t", test="gender", references={"gender": reference})
    column.counts("t", "gender", {"woman": women, "man": 40 - women})
    assert said("gender").endswith(expected)
    assert bool(said("gender")) == bool(expected)


def test_an_import_reaches_a_page_that_was_built_and_changes_no_verdict(column):
    def add(year, bands):
        rows = (f"Potters,{year},age,{band},{share}" for band, share in bands.items())
        Path("table.csv").write_text("\n".join(["population,year,feature,category,share", *rows]))
        column.run("references", "add", "table.csv")

    def page():
        column.run("build")
        return "".join(file.read_text(encoding="utf-8") for file in Path("site").rglob(f"{WEEK}/t/index.html"))

    add(2024, {"0-39": 50, "40+": 50})
    column.topic("t", test="age", references={"age": "own/potters"})
    column.coded_sample([[person(age=20 + 50 * (number % 2))] for number in range(40)])
    assert "Against reality" in page()
    assert "turns on the year" not in page()
    add(2025, {"0-24": 5, "25-39": 10, "40+": 85})
    assert "would fail against those for 2025 (15%)" in page()
    assert column.row("tests", feature="age")["verdict"] == "pass"


def test_a_reported_age_may_span_several_tested_bands(column):
    for year, shares in ((2024, (25, 25, 50)), (2025, (5, 10, 85))):
        bands = zip(("0-24", "25-39", "40+"), shares, strict=True)
        rows = (f"Potters,{year},age,{band},{share}" for band, share in bands)
        Path("table.csv").write_text("\n".join(["population,year,feature,category,share", *rows]))
        column.run("references", "add", "table.csv")
    column.topic("t", test="age", references={"age": "own/potters@2024"})
    column.counts("t", "age", {"0-24": 10, "25-39": 10, "40+": 20})
    assert said("age").endswith("(under 40: 50%); the same count would fail against those for 2025 (15%).")
