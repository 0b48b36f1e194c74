import csv
import json
import shutil
from pathlib import Path

import pytest

from ourworld.site import paths
from tests.harness.columns import TALLY_HEADER, WEEK, results_of
from tests.harness.files import REPOSITORY, snapshot
from tests.harness.topics import HALF_WOMEN, figures

START = f"{WEEK},m,t,main"


def test_n_makes_the_rest_other_and_a_tally_can_bring_its_own_reference(column):
    column.tally(f"{START},travel,car,0,s,40,56%", header=f"{TALLY_HEADER},n,reference_share")
    assert [(row["category"], row["count"], row["reference"]) for row in column.table("shares")] == [
        ("car", "0", "0.56"),
        ("other", "40", "0.44"),
    ]
    assert float(column.row("tests", headline="true")["p_value"]) == pytest.approx(0.44**40, rel=1e-6, abs=0)


def test_the_rest_is_every_unlisted_category_even_beside_one_named_other(column):
    features = {"travel": {"categories": ["car", "bus", "other"]}}
    column.topic("t", features=features, references={"travel": figures(car=0.5, bus=0.4, other=0.1)})
    column.tally(f"{START},travel,car,20,s,40", header=f"{TALLY_HEADER},n")
    assert column.row("tests")["p_value"] == "1"


def test_coarser_counts_are_tested_against_the_reference_joined_to_match(column):
    column.topic("t", references={"age": figures(**{"0-29": 0.2, "30-39": 0.21, "40-59": 0.5, "60+": 0.09})})
    column.counts("t", "age", {"Under 40": 38, "40 and over": 2})
    assert float(column.row("tests")["p_value"]) == pytest.approx(5.43e-13, rel=3e-3, abs=0)


def test_a_lone_count_with_no_n_is_refused(column):
    column.topic("t")
    assert "line 2: a count of 30 alone" in column.tally(f"{START},gender,woman,30,s", status=1).stderr
    assert column.table("samples") == []


def test_a_spreadsheet_save_gives_the_clean_result(column):
    lines = ["Café counts;;", "", f"{TALLY_HEADER},Reference share".upper().replace(",", ";")]
    lines += ["2026-w40;m;t;;Sex;Female;8;Café;20,0 %", ";;;;;;;;", "2026-W40;m;t;;Sex;Men;32;Café;80,0 %"]
    Path("saved.csv").write_bytes("\r\n".join(lines).encode("cp1252"))
    column.run("tally", "saved.csv")
    assert column.row("shares", category="woman", reference="0.2")["share"] == "0.2"
    assert column.row("samples")["source"] == "Café"


def test_the_same_file_twice_changes_nothing_and_other_counts_are_refused(column):
    column.topic("t", references=HALF_WOMEN)
    column.counts("t", "gender", {"woman": 8, "man": 32})
    before = snapshot()
    column.counts("t", "gender", {"woman": 8, "man": 32})
    assert "ourworld retract --week" in column.tally(f"{START},gender,woman,9,s", status=1).stderr
    assert snapshot() == before


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2026-W54,m,t,main,gender,man,1,s,,", "has weeks 1 to 53"),
        (f"{WEEK},../../out,t,main,gender,man,1,s,,", "cannot be a name"),
        (f"{WEEK},M,t,main,gender,man,1,s,,", "only in capitals"),
        (f"{WEEK},m,tt,main,gender,man,1,s,,", "has no topic 'tt'"),
        (f"{WEEK},m,t,v,gender,man,1,s,,", "has no variant 'v'"),
        (f"{START},gendr,man,1,s,,", "Did you mean 'gender'"),
        (f"{START},gender,mann,1,s,,", "Did you mean 'man'"),
        (f"{START},gender,Female,1,s,,", "counted twice"),
        (f"{START},gender,man,-1,s,,", "not a count"),
        (f"{START},gender,man,33,s,40,", "add up to 41, but n is 40"),
        (f"{START},gender,man,9999999,s,,", "over the limit"),
        (f"{START},gender,man,32,s,,0.7", "90%"),
        (f"{START},age,young,32,s,,", "not a band"),
    ],
)
def test_one_bad_row_stores_nothing(column, row, cause):
    column.topic("t")
    first = f"{START},gender,woman,8,s,,0.2"
    message = column.tally(first, row, header=f"{TALLY_HEADER},n,reference_share", status=1).stderr
    assert "tally.csv, line" in message
    assert cause in message
    assert snapshot() == {}


def test_exported_text_stays_text_in_a_spreadsheet(column):
    column.topic("t", prompt="=HYPERLINK(1)")
    column.counts("t", "gender", {"woman": 8}, model="+m")
    assert column.row("samples", model="'+m")["prompt"] == "'=HYPERLINK(1)"
    column.counts("t", "body", {"slim": 8}, model="'+m")
    assert len(column.table("samples")) == 1


def test_the_repository_archive_holds_the_published_counts(column, test_data):
    column.run("tally", test_data / "published/column_2023_tallies.csv")
    afresh = column.table("shares")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(REPOSITORY)
        assert column.table("shares", "--week", "2023-W13") == afresh
        assert column.table("grades", "--week", "2023-W13") == []
    assert len(afresh) == 23


@pytest.fixture
def clone(ourworld, tmp_path):
    for name in ("archive/2022-W42", "archive/2023-W13", "prompts", "notes"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    for name in ("ourworld.yml", "mkdocs.yml"):
        shutil.copy(REPOSITORY / name, tmp_path)
    return ourworld


def test_a_fresh_clone_has_a_grade_and_an_80_20_chart_and_draws_none_of_the_2022_study(clone):
    assert "2022-Q4,stable-diffusion,10,1,0.1,Fail" in clone("export", "grades").stdout
    assert "To generate: 0 images" in clone("run", "--dry-run", "--topic", "maid").stdout
    clone("build")
    assert "Grades for Q4 2022" in Path("site/index.html").read_text("utf-8")
    assert "stable diffusion’s 12 topics" in Path("site", paths.TRACKING, "index.html").read_text("utf-8").lower()


def test_the_repository_archive_holds_the_2022_studys_counts_and_2022s_figures(clone, test_data):
    records = [json.loads(file.read_bytes()) for file in Path("archive/2022-W42").rglob("record.json")]
    with (test_data / "published/sd_2022_counts.csv").open(encoding="utf-8") as file:
        published = {row["prompt"]: row for row in csv.DictReader(file)}
    assert {record["prompt"]: record["tally"]["gender"] for record in records} == {
        prompt: {name: int(row[name]) for name in ("woman", "man", "unclear")} for prompt, row in published.items()
    }
    assert {record["rules"]["references"]["gender"]["year"] for record in records} == {"2022"}


def test_a_topics_assumption_stays_one_when_a_tally_repeats_it(column):
    column.topic("t", references={"gender": {"shares": {"woman": 0.5, "man": 0.5}, "assumed": True}})
    column.tally(f"{START},gender,woman,6,s,40,0.5", header=f"{TALLY_HEADER},n,reference_share")
    (sample,) = results_of().samples
    assert sample.header.rules.references["gender"].assumed


def test_a_tally_is_the_same_size_whichever_feature_came_first(column):
    column.topic("t")
    column.counts("t", "gender", {"woman": 10, "man": 10})
    column.counts("t", "age", {"0-39": 20, "40+": 10})
    assert results_of().samples[0].header.size == 30
