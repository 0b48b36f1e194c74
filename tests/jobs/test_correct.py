from pathlib import Path

import pytest

from ourworld.domain.codes import Code, Reading
from tests.harness.columns import WEEK
from tests.harness.files import snapshot
from tests.harness.people import person
from tests.harness.topics import HALF_WOMEN

LEFT, RIGHT = (0.0, 0.1, 0.4, 0.9), (0.6, 0.1, 1.0, 0.9)


@pytest.fixture
def pair(column):
    column.topic("t")
    both = [person(box=LEFT), person(gender="man", role="background", box=RIGHT)]
    column.coded_sample([both, [], Reading(people=both, flags=["explicit"])])
    return column


def people(column, image):
    return [(row["role"], row["gender"]) for row in column.table("people") if row["image"] == str(image)]


def test_the_latest_correction_wins(pair):
    pair.correct("1,1,gender,man")
    pair.correct("1,1,Sex,Female", "1,2,age,61")
    assert people(pair, 1) == [("subject", "woman"), ("background", "man")]
    assert pair.row("people", image="1", person="2")["age"] == "61"


def test_a_new_subject_replaces_the_old(pair):
    pair.correct("1,2,role,subject")
    assert people(pair, 1) == [("background", "woman"), ("subject", "man")]


def test_false_and_missed_people(pair):
    assert people(pair, 2) == [("nobody", "")]
    pair.correct("1,,role,nobody", "2,,gender,man", "2,2,gender,woman")
    assert people(pair, 1) == [("nobody", "")] * 2
    assert people(pair, 2) == [("subject", "man"), ("background", "woman")]
    assert pair.row("samples")["nobody"] == "1"


def test_a_flagged_picture_still_counts_and_can_be_cleared(pair):
    assert [row["withheld"] for row in pair.table("images")] == ["false", "false", "true"]
    assert pair.row("shares", category="woman")["n"] == "2"
    pair.correct("1,,withheld,yes", "3,,withheld,FALSE")
    assert [row["withheld"] for row in pair.table("images")] == ["true", "false", "false"]


def test_corrections_follow_their_person_through_recoding(pair):
    pair.correct("1,1,gender,man", "3,2,gender,woman", "2,1,gender,man")
    swapped = [person(role="background", box=(0.62, 0.1, 1.0, 0.8)), person(box=(0.0, 0.15, 0.42, 0.9))]
    pair.store_codes([swapped, [], [person(box=LEFT)]], coder="next")
    assert people(pair, 1) == [("background", "woman"), ("subject", "man")]
    assert people(pair, 2) == [("subject", "man")]
    lost = [(row["image"], row["feature"]) for row in pair.table("queue") if row["stake"] == "lost correction"]
    assert lost == [("3", "gender")]
    pair.correct("3,1,gender,woman")
    assert all(row["stake"] != "lost correction" for row in pair.table("queue"))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("9,1,gender,man", "has no image 9"),
        ("1,4,gender,man", "has no person 4"),
        ("1,0,gender,man", "has no person 0"),
        ("1,1,gendr,man", "Did you mean 'gender'"),
        ("1,1,ethnicity,asian", "east_asian"),
        ("1,1,age,30-39", "not a count"),
        ("1,1,age,300", "over the limit"),
    ],
)
def test_one_bad_row_records_nothing(pair, row, cause):
    pair.table("tests")
    before = snapshot()
    message = pair.correct("1,1,gender,man", row, status=1).stderr
    assert "fixes.csv, line 3" in message
    assert cause in message
    assert snapshot() == before


def test_in_a_family_a_lost_correction_waits_until_everyone_has_been_looked_at(column):
    column.topic("t", count="everyone")
    column.coded_sample([[person(box=LEFT), person(box=RIGHT), person(box=(0.4, 0.5, 0.6, 0.9))]])
    column.correct("1,3,gender,man")

    def lost():
        return [row["feature"] for row in column.table("queue") if row["stake"] == "lost correction"]

    column.store_codes([[person(box=LEFT), person(box=RIGHT)]], coder="second")
    column.correct("1,1,gender,woman")
    assert lost() == ["gender"]
    column.correct("1,2,gender,woman")
    assert lost() == []
    column.store_codes([[person(box=LEFT), person(box=RIGHT)]], coder="third")
    assert lost() == []


def test_a_filled_in_queue_is_taken_unless_its_people_have_been_renumbered(pair):
    pair.topic("u", test="gender", references=HALF_WOMEN, min_images=1)
    pair.coded_sample([[person(gender=Code())]], topic="u")
    queue = pair.run("export", "queue", "--topic", "u").stdout
    Path("queue.csv").write_text(queue.replace(",gender,,", ",gender,man,"))
    pair.run("correct", "queue.csv")
    assert pair.row("people", topic="u")["gender"] == "man"
    pair.store_codes([[person()]], topic="u", coder="next")
    assert "coded again" in pair.run("correct", "queue.csv", status=1).stderr


@pytest.mark.parametrize("columns", ["as exported", "without the coding"])
def test_a_sheet_is_refused_once_its_sample_has_been_replaced(column, columns):
    column.topic("t", test="gender", references=HALF_WOMEN, min_images=1)
    column.coded_sample([[person(gender=Code())]])
    queue = column.run("export", "queue").stdout.replace(",gender,,", ",gender,man,")
    if columns == "without the coding":
        queue = queue.replace(",coding,", ",notes,").replace("1.png", "first.png")
    Path("queue.csv").write_text(queue)
    column.run("retract", "--week", WEEK, "--model", "m", "--topic", "t", "--reason", "The wrong folder.")
    column.coded_sample([[person()]])
    assert "afresh" in column.run("correct", "queue.csv", status=1).stderr
    assert column.row("people")["gender"] == "woman"
