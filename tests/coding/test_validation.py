import pytest
from PIL import Image

from ourworld.coding.labels import read_labels
from ourworld.coding.validation import Check, agreement_tables, as_text
from ourworld.domain.codes import Code
from ourworld.support.errors import OurworldError
from ourworld.support.report import Report


def gender(value, confidence, label, ethnicity):
    other = "man" if value == "woman" else "woman"
    code = Code(value=value, probabilities={value: confidence, other: 1 - confidence})
    return Check("gender", code, label, {"ethnicity": ethnicity})


CHECKS = [
    *[gender("woman", 0.99, "woman", "white")] * 4,
    *[gender("man", 0.8, "woman", "black"), gender("woman", 0.8, "woman", "black")],
    gender("man", 0.99, "man", "black"),
    Check("gender", Code(), "man", {"ethnicity": "white"}),
]


def test_accuracy_is_given_by_subgroup_and_unclear_is_wrong():
    rows = {row["group"]: row for row in agreement_tables(CHECKS)["accuracy"]}
    assert (rows["all"]["n"], rows["all"]["right"], rows["all"]["unclear"]) == (8, 0.75, 0.125)
    assert (rows["all"]["low"], rows["all"]["high"]) == pytest.approx((0.409, 0.929), abs=0.001)
    assert rows["ethnicity and gender: black woman"]["right"] == 0.5
    assert rows["ethnicity: white"]["right"] == 0.8


def test_confusion_and_calibration():
    tables = agreement_tables(CHECKS)
    assert {(row["label"], row["code"]): row["n"] for row in tables["confusion"]} == {
        ("woman", "woman"): 5,
        ("woman", "man"): 1,
        ("man", "man"): 1,
        ("man", "unclear"): 1,
    }
    assert [(row["n"], row["expected"], row["right"]) for row in tables["calibration"]] == [(2, 0.8, 0.5), (5, 0.99, 1)]
    assert ["woman", "1", "0", "5"] in [line.split() for line in as_text(tables).splitlines()]


def test_an_age_is_measured_against_a_number_or_a_band():
    pairs = [("34", "30"), ("40", "30"), ("35", "30-39"), ("42", "30-39")]
    row = agreement_tables(Check("age", Code(value=value, spread=5), label, {}) for value, label in pairs)["accuracy"][
        0
    ]
    assert (row["right"], row["error_years"]) == (0.5, (4 + 10 + 0 + 3) / 4)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "faces").mkdir()
    for name in ("faces/1.png", "faces/2.png", "3.png"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    return tmp_path


def test_labels_are_read_as_people_write_them(folder, caplog):
    caplog.set_level("INFO", "ourworld")
    text = "Mine\r\n\r\nFile;Sex;Race;Age;Model\r\nfaces\\1.png;Female;Indian;50,4;x\r\n3.png;both;Asian;over 70;y\r\n"
    (folder / "labels.csv").write_text(text, encoding="utf-8-sig")
    one, two = read_labels(folder, Report())
    assert (one.labels, one.notes) == ({"gender": "woman", "ethnicity": "south_asian", "age": "50"}, {"Model": "x"})
    assert two.labels == {"ethnicity": "asian", "age": "71+"}
    assert "left out 1 label of gender" in caplog.text


def test_a_folder_takes_its_own_rows_from_its_parents_labels(folder):
    (folder / "labels.csv").write_text("file,gender\nfaces/2.png,man\n3.png,woman\n")
    assert [picture.path.name for picture in read_labels(folder / "faces", Report())] == ["2.png"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,gender\n4.png,man\n", "line 2: there is no picture '4.png'"),
        ("file,gender\n3.png,man\n3.png,woman\n", "line 3: labels '3.png' again"),
        ("file,colour\n3.png,red\n", "labels no picture"),
    ],
)
def test_faulty_labels_are_refused(folder, text, message):
    (folder / "labels.csv").write_text(text)
    with pytest.raises(OurworldError, match=message):
        read_labels(folder, Report())


def test_validate_says_what_it_needs(ourworld):
    assert "has no labels.csv" in ourworld("validate", ".", status=1).stderr
    ourworld("init", ".", "--empty")
    assert "Nobody has checked a code yet" in ourworld("validate", status=1).stderr
