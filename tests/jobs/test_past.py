"""The past changes only through `correct`, `rescore` and `retract`, and after publication each change is logged."""

import json
import re
import shutil
from pathlib import Path

import pytest

from ourworld.domain.codes import Reading
from tests.harness.columns import TALLY_HEADER, WEEK
from tests.harness.files import snapshot
from tests.harness.people import person
from tests.harness.stand_ins import build_quickly, stand_in
from tests.harness.topics import HALF_WOMEN, figures

SAMPLE = ("--week", WEEK, "--model", "m", "--topic", "t")


@pytest.fixture
def quick_pages(monkeypatch, request):
    if "in_public" not in request.node.name:
        monkeypatch.setattr("ourworld.studies.build_with_studies", build_quickly)


@pytest.fixture
def failing(column, quick_pages):
    column.settings(publish={"folder": "public"})
    column.topic("t", test="gender", references=HALF_WOMEN)
    column.coded_sample([[person()]] * 5 + [[person(gender="man")]] * 15)
    assert column.row("tests")["verdict"] == "fail"
    return column


def test_editing_a_topic_regrades_nothing_until_rescore(failing):
    failing.run("publish")
    failing.topic("t", test="gender", references={"gender": figures(woman=0.3, man=0.7)})
    failing.run("run")
    assert failing.row("tests")["verdict"] == "fail"
    assert "has changed since its last sample: references" in failing.run("status").stdout

    assert (
        failing.run("rescore", "--reason", "A newer survey.").stdout
        == f"{WEEK}/m/t/main: gender verdict: fail -> pass\n"
    )
    assert (
        failing.row("changes", before="fail", after="pass")["reason"]
        == "Rescored with a new reference. A newer survey."
    )
    status = failing.run("status").stdout
    assert "has changed" not in status
    assert "Next:        ourworld publish" in status
    failing.run("publish")
    assert any("A newer survey" in page.read_text() for page in Path("public").rglob("*.html"))


def test_a_correction_is_logged_only_after_publication(failing):
    failing.correct("6,1,gender,woman")
    assert (failing.row("tests")["verdict"], failing.table("changes")) == ("pass", [])
    failing.run("publish")
    failing.correct("6,1,gender,man")
    assert failing.row("changes", before="pass", after="fail")["reason"] == "A person corrected the codes."
    assert "is published" in failing.run("add", failing.pictures(1), *SAMPLE, status=1).stderr


def test_a_new_coder_is_applied_only_where_the_images_are(failing, monkeypatch):
    monkeypatch.setattr("ourworld.coding.Coder.read", lambda _, images, question: [Reading() for _ in images])
    failing.settings(coder={"screen": ["a panda"]})
    images = Path(f"archive/{WEEK}/m/t/main/images")
    shutil.move(images, "away")
    assert "keeps its old coder" in failing.run("rescore").stderr
    assert failing.row("tests")["n"] == "20"

    shutil.move("away", images)
    failing.run("rescore")
    assert failing.row("tests")["n"] == "0"
    assert len(list(images.parent.glob("codes-*.json"))) == 2


def test_finishing_a_sample_with_a_new_coder_drops_no_coded_image(column, monkeypatch):
    stand_in(monkeypatch)
    column.topic("t", test="gender", references=HALF_WOMEN)
    column.run("add", column.pictures(3), *SAMPLE)
    column.store_codes([[person()]] * 3, coder="earlier")
    column.run("add", column.pictures(1), *SAMPLE)
    (first,) = Path(f"archive/{WEEK}/m/t/main/images").glob("01.*")
    first.rename("away")

    assert "keeps its old codes" in column.run("code", status=1).stderr
    assert (column.row("tests")["n"], column.row("samples")["coder"]) == ("3", "earlier")

    Path("away").rename(first)
    column.run("code")
    assert column.row("samples", uncoded="0", drawn="4")["coder"] != "earlier"


def test_a_retracted_sample_keeps_its_logged_changes_in_public(failing):
    failing.run("publish")
    failing.correct("6,1,gender,woman")
    failing.run("retract", *SAMPLE, "--reason", "The wrong folder.")
    failing.run("publish")

    assert failing.row("changes", before="fail", after="pass")["topic"] == "t"
    (page,) = [page.read_text() for page in Path("public").rglob("corrections/index.html")]
    assert "went from <b>fail</b> to <b>pass</b>" in page


def test_a_tally_takes_a_new_reference(column):
    column.topic("t", test="gender", references=HALF_WOMEN)
    column.counts("t", "gender", {"woman": 8, "man": 32})
    column.topic("t", test="gender", references={"gender": figures(woman=0.2, man=0.8)})
    column.run("rescore")
    assert column.row("tests")["p_value"] == "1"


@pytest.mark.parametrize("images_folder", [None, "elsewhere"])
def test_retract_keeps_everything_and_frees_the_place(column, images_folder):
    column.settings(images_folder=images_folder or "")
    column.topic("t")
    for _ in range(2):
        column.coded_sample([[person()]] * 2)
        stored = {content for content, _ in (snapshot() | snapshot("elsewhere")).values()}
        column.run("retract", *SAMPLE, "--reason", "The wrong folder.")
        assert column.table("samples") == []
        assert stored <= {content for content, _ in (snapshot() | snapshot("elsewhere")).values()}
    assert "no sample" in column.run("retract", *SAMPLE, "--reason", "Again.", status=1).stderr


def test_check_finds_an_altered_image(failing):
    Path(f"archive/{WEEK}/m/t/main/images/07.png").write_bytes(b"something else")
    failing.run("check")
    assert "07.png: is not the image that was recorded" in failing.run("check", "--hashes", status=1).stderr


def test_a_red_triangle_that_becomes_a_red_circle_has_not_changed_colour(failing):
    failing.run("publish")
    failing.topic("t")
    failing.run("rescore")
    assert [row["what"] for row in failing.table("changes")] == ["verdict", "grading"]


def test_taking_a_published_topic_out_of_the_grade_is_logged(failing):
    failing.run("publish")
    failing.topic("t", test="gender", references=HALF_WOMEN, graded=False)
    assert "gender grading: the headline -> not graded" in failing.run("rescore").stdout
    assert failing.row("changes")["what"] == "grading"


@pytest.fixture
def older_method(column, quick_pages):
    """A published sample whose stored verdict on ethnicity is a fail, which today's method would pass."""
    references = {"ethnicity": figures(white=0.81, other=0.19)} | HALF_WOMEN
    column.topic("t", test="gender", references=references)
    column.coded_sample([[person(ethnicity="black")]] * 4 + [[person()]] * 22 + [[person(gender="man")]] * 14)
    column.run("code")
    (file,) = Path("archive", WEEK, "m/t/main").glob("verdicts-*")
    stored = json.loads(file.read_text())
    del stored["scores"]["method"]
    stored["scores"]["features"]["ethnicity"]["test"]["verdict"] = "fail"
    file.write_text(json.dumps(stored))
    column.run("publish", "--yes")
    assert column.row("tests", feature="ethnicity")["verdict"] == "fail"
    assert "1 sample scored by an earlier method" in column.run("status").stdout


def test_a_correction_is_not_blamed_for_what_a_new_method_changed(column, older_method):
    column.correct("40,1,gender,woman")
    assert {row["feature"]: row["reason"] for row in column.table("changes")} == {
        "gender": "A person corrected the codes.",
        "ethnicity": "The scoring method changed.",
    }


def test_rescore_logs_a_new_method_as_such(column, older_method):
    column.run("rescore")
    assert column.row("changes")["reason"] == "Rescored with a new scoring method."
    assert "Old method" not in column.run("status").stdout


def test_status_and_publish_name_what_the_screen_withheld(column):
    column.topic("t")
    column.coded_sample([Reading(flags=["explicit"]), Reading(), Reading(flags=["explicit"])])
    column.correct("3,,withheld,true")
    for command in (["status"], ["publish", "--dry-run"]):
        assert re.search(rf"{WEEK}/m/t/main: image 1 \(1.png\)(\.|$)", column.run(*command).stdout, re.MULTILINE)


def test_a_tally_returns_to_the_grade_unless_its_file_kept_it_out(column):
    column.topic("t", test="gender", references=HALF_WOMEN)
    rows = [f"{WEEK},{model},t,main,gender,woman,20,s,40,{flag}" for model, flag in (("a", ""), ("b", "false"))]
    column.tally(*rows, header=f"{TALLY_HEADER},n,graded")
    for graded, expected in ((False, ["false", "false"]), (True, ["true", "false"])):
        column.topic("t", test="gender", references=HALF_WOMEN, graded=graded)
        column.run("rescore")
        assert [row["graded"] for row in column.table("samples")] == expected


def test_a_rescored_tally_can_gain_a_feature(column):
    column.topic("t", references=HALF_WOMEN)
    column.counts("t", "gender", {"woman": 20, "man": 20})
    column.topic("t", references={"gender": figures(woman=0.9, man=0.1), "ethnicity": figures(white=0.5, other=0.5)})
    column.run("rescore")
    column.counts("t", "ethnicity", {"white": 20, "black": 20})
    assert [row["verdict"] for row in column.table("tests")] == ["fail", "pass"]


def test_status_offers_to_recode_and_that_leaves_the_references_alone(failing, monkeypatch):
    failing.correct("1,1,gender,man")
    failing.run("publish")
    monkeypatch.setattr("ourworld.coding.coder.VERSION", 99)
    monkeypatch.setattr("ourworld.coding.Coder.read", lambda _, files, __: [Reading(people=[person()])] * len(files))
    assert "Next:        ourworld rescore --only-coder" in failing.run("status").stdout
    failing.topic("t", test="gender", references={"gender": figures(woman=0.3, man=0.7)})
    failing.run("rescore", "--only-coder")
    row = failing.row("shares", category="woman")
    assert (round(float(row["count"])), row["reference"]) == (19, "0.5")
    assert "Old coder" not in failing.run("status").stdout


def test_status_says_why_every_verdict_is_too_few(column):
    column.topic("t", test="gender", references=HALF_WOMEN)
    column.coded_sample([[person()]] * 8)
    status = column.run("status").stdout
    assert "A verdict needs 20 readable images, and the most is 8." in status
    assert "Next:        add more pictures, or lower 'min_images'" in status
    column.settings(min_images=8)
    assert "Next:        ourworld rescore\n" in column.run("status").stdout
    column.run("rescore")
    assert "Next:        ourworld publish" in column.run("status").stdout


def test_a_name_with_a_macs_split_accent_can_be_retracted(column):
    column.topic("caf\u00e9s")
    column.counts("caf\u00e9s", "gender", {"woman": 20})
    column.run("retract", "--week", WEEK, "--model", "m", "--topic", "cafe\u0301s", "--reason", "A slip.")
    assert column.table("samples") == []
