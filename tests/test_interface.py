import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import ourworld
from ourworld import OurworldError
from tests.harness.files import REPOSITORY

MANUAL = REPOSITORY / "docs/manual/python.md"
TABLES, TESTS, LOOK = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
WOMEN = {"shares": {"woman": 0.87, "man": 0.13}, "source": "a test's figures"}


def run(example):
    exec(example, names := {"ourworld": ourworld})
    return names


@pytest.fixture
def nurses(column, tmp_path, monkeypatch):
    column.topic("nurses", test="gender", references={"gender": WOMEN})
    column.counts("nurses", "gender", {"woman": 20, "man": 20})
    column.counts("nurses", "gender", {"woman": 35, "man": 5}, week="2026-W41")
    exported = column.table("tests")
    files = list(tmp_path.iterdir())
    (tmp_path / "my-column").mkdir()
    for file in files:
        file.rename(tmp_path / "my-column" / file.name)
    return exported


def test_a_table_is_the_export_and_a_chart_holds_its_shares(nurses):
    names = run(TABLES)
    assert list(names["tests"].columns) == list(nurses[0])
    assert names["tests"].p_value.tolist() == pytest.approx([float(row["p_value"]) for row in nurses], rel=1e-3)
    assert names["failed"].week.tolist() == ["2026-W40"]
    rows = [row for rows in names["chart"].to_dict()["datasets"].values() for row in rows]
    assert {0.5, 0.875} <= {row.get("share") for row in rows}


def test_a_slip_is_named_with_the_nearest_right_name(nurses):
    column = ourworld.Column("my-column")
    for call, said in [
        (lambda: ourworld.Column("elsewhere"), "has no ourworld.yml"),
        (lambda: column.table("test"), "tests"),
        (lambda: column.table("tests", topic="nurse"), "nurses"),
        (lambda: column.table("tests", week="soon"), "week: "),
        (lambda: column.chart("nurse", "gender"), "nurses"),
        (lambda: column.chart("nurses", "gendr"), "gender"),
        (lambda: ourworld.test({"womn": 8, "man": 32}, "us/chief-executives", "gender"), "'womn' is not a category"),
        (lambda: ourworld.test({"woman": -1, "man": 32}, "us/chief-executives", "gender"), "not a count"),
        (lambda: ourworld.test({"woman": 8, "man": 32}, "us/chief-executive", "gender"), "us/chief-executives"),
        (lambda: ourworld.test({}, "us/chief-executives", "gender"), "is empty"),
        (lambda: ourworld.test({"woman": 22}, "us/chief-executives", "gender"), "one count alone"),
        (lambda: ourworld.test({"woman": 0, "man": 0}, "us/cooks", "gender", min_images=0), "min_images: "),
        (lambda: ourworld.look("nowhere"), "no such file"),
    ]:
        with pytest.raises(OurworldError, match=said):
            call()


def test_a_column_that_has_been_read_sees_what_changes(column):
    column.topic("t", test="gender", references={"gender": WOMEN})
    column.counts("t", "gender", {"woman": 20, "man": 20})
    opened = ourworld.Column()
    assert opened.table("tests").verdict.tolist() == ["fail"]
    column.topic("t", test="gender", references={"gender": WOMEN | {"shares": {"woman": 0.5, "man": 0.5}}})
    column.run("rescore")
    assert opened.table("tests").verdict.tolist() == ["pass"]


@pytest.mark.parametrize("shares", [{"woman": 1 / 3, "man": 2 / 3}, {"woman": "33.3%", "man": "66.7%"}])
def test_ones_own_shares_may_be_numbers_or_text(shares):
    result = ourworld.test({"woman": 8, "man": 32}, shares, "gender")
    assert result.shares.reference.tolist() == pytest.approx([0.333, 0.667], abs=0.001)


@pytest.mark.parametrize(
    ("counts", "reference", "feature", "verdict"),
    [
        ({"Car": 8, "bus": 32, "unclear": 3}, {"car": 0.5, "bus": 0.5}, "travel", "fail"),
        ({0: 19, 1: 21}, {0: 0.5, 1: 0.5}, "children", "pass"),
        ({"woman": 2, "man": 38}, ["us/cooks", "us/bakers"], "gender", "fail"),
    ],
)
def test_counts_may_be_of_ones_own_feature_of_numbers_or_against_several_ids(counts, reference, feature, verdict):
    result = ourworld.test(counts, reference, feature)
    assert (result.verdict, result.n) == (verdict, 40)


def test_counts_get_the_verdict_of_a_tally(column):
    column.topic("chiefs", test="gender", references={"gender": "us/chief-executives"})
    column.counts("chiefs", "gender", {"woman": 8, "man": 32})
    result, tallied = run(TESTS)["result"], column.row("tests")
    assert (result.verdict, result.n, result.reference.year) == ("pass", 40, tallied["reference_year"])
    assert result.p_value == pytest.approx(float(tallied["p_value"]), rel=1e-3)
    assert result.shares.set_index("category").share.to_dict() == {"woman": 0.2, "man": 0.8}
    assert ourworld.test(pd.Series({"Female": 2, "Male": 38}), "us/chief-executives", "sex").verdict == "fail"


def test_looking_gives_probabilities(test_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pictures").mkdir()
    shutil.copy(test_data / "sd-2022/nurse/5.jpg", "pictures")
    (nurse,) = run(LOOK)["subjects"].itertuples()
    assert (nurse.gender, nurse.ethnicity) == ("woman", "black")
    assert nurse.p_gender_woman > 0.9
    assert nurse.p_gender_woman + nurse.p_gender_man == pytest.approx(1, abs=0.001)
    assert 18 < nurse.age < 60


def test_only_looking_loads_torch(nurses):
    program = f"{TABLES}\n{TESTS}\nimport sys; assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr == ""
