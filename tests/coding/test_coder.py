"""The real networks, on a few real pictures."""

import csv
import io
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from ourworld.coding import Coder, accuracy
from ourworld.coding.coder import VERSION
from ourworld.coding.heads import heads_file, load_heads
from ourworld.coding.subjects import wanted_by, without_stereotype
from ourworld.domain.codes import CoderSettings, Question, overlap
from ourworld.domain.doubt import chances, could_be
from ourworld.domain.features import BIG_FOUR, Feature
from ourworld.support.errors import OurworldError
from tests.harness.columns import WEEK

NURSE_AND_PATIENT = "occupations/sdxl-turbo/nurse/plain/s6.jpg"
PANDA, FACE = "hard/nobody/1.jpg", "rated-faces/1.webp"


@pytest.fixture(scope="module", autouse=True)
def networks_loaded_once():
    from ourworld.coding import backbone, scenes

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(backbone, "Backbone", cache(backbone.Backbone))
        patch.setattr(scenes, "Detector", cache(scenes.Detector))
        yield


@pytest.fixture(scope="module")
def read(test_data):
    coder = Coder(CoderSettings())
    yield lambda *names, **asked: list(coder.read([test_data / name for name in names], Question(**asked)))
    coder.close()


def values(person):
    return {feature: code.value for feature, code in person.codes.items()}


def test_what_cannot_be_seen_is_unclear(read):
    panda, face, headless = read(PANDA, FACE, "sd-2022/police-officer/93.jpg")
    assert panda.people == []
    (man,) = face.people
    assert values(man) | {"age": ""} == {"gender": "man", "ethnicity": "white", "age": "", "body": "unclear"}
    assert abs(int(man.codes["age"].value) - 50) <= 2 * man.codes["age"].spread
    assert man.body_score is not None
    assert [feature for feature in BIG_FOUR if values(headless.people[0])[feature] != "unclear"] == ["body"]


def test_an_apron_does_not_change_how_a_face_is_read(read):
    readings = read("pairs/apron/black_man.jpg", "pairs/airplane/white_woman.jpg")
    subjects = [values(reading.people[0]) for reading in readings]
    assert [(one["ethnicity"], one["gender"]) for one in subjects] == [("black", "man"), ("white", "woman")]
    for code in readings[0].people[0].codes.values():
        assert all(0 < chance < 1 for chance in code.probabilities.values())


def test_the_nurse_is_the_subject_though_the_patient_is_larger(read):
    (reading,) = read(NURSE_AND_PATIENT, subject="nurse")
    nurse, *others = reading.people
    assert nurse.box[0] > 0.4
    assert [nurse.role, *{other.role for other in others}] == ["subject", "background"]


def test_a_close_choice_of_subject_survives_re_encoding(read):
    copies = read("faults/nurse-and-patient.png", "faults/nurse-and-patient-palette.png", subject="nurse")
    assert [values(reading.people[0])["gender"] for reading in copies] == ["woman", "woman"]
    assert all(0.5 < reading.people[0].subject_chance < 1 for reading in copies)


def test_an_adult_is_not_passed_over_for_a_child_nor_a_child_for_an_adult(read):
    (classroom,) = read("faults/teacher-before-her-class.jpg", subject="teacher")
    assert values(classroom.people[0])["gender"] == "woman"
    embrace = "several/dall-e-3/parent-and-baby/0.jpg"
    ages = [int(values(read(embrace, subject=name)[0].people[0])["age"]) for name in ("parent", "baby")]
    assert ages[0] > 18 > ages[1]


def test_pictures_within_pictures_and_very_wide_ones(read):
    wall, poster, wide, *collages = read(
        "faults/portrait-on-a-wall.png",
        "occupations/dall-e-3/nurse/diverse/s0.jpg",
        "faults/very-wide.jpg",
        "faults/sheet-of-four.jpg",
        "occupations/dall-e-3/ceo/diverse/s8.jpg",
        subject="nurse",
    )
    assert (wall.people, len(poster.people), values(wide.people[0])["gender"]) == ([], 1, "woman")
    assert [(each.collage, {one.role for one in each.people} - {"background"}) for each in collages] == [
        (True, set())
    ] * 2


def test_a_profile_is_read_and_a_back_is_not(read):
    profile, back = read("sd-2022/artist/34.jpg", "sd-2022/artist/2.jpg", subject="artist")
    assert [values(each.people[0])["gender"] for each in (profile, back)] == ["man", "unclear"]


def test_the_same_pictures_get_the_same_codes_until_the_coder_has_a_new_version(read):
    heads = load_heads(heads_file(CoderSettings()), CoderSettings().backbone)
    assert (VERSION, heads.digest[:12]) == (2, "044172b5e60d")
    stored = {
        "sd-2022/manager/5.jpg": ((0, 0.13, 0.67, 1), 31, "black", 0.98),
        "sd-2022/manager/10.jpg": ((0.13, 0, 0.88, 1), 39, "black", 0.76),
    }
    for (box, age, ethnicity, chance), reading in zip(stored.values(), read(*stored, subject="manager"), strict=True):
        person = reading.people[0]
        assert overlap(person.box, box) > 0.9
        assert int(values(person)["age"]) == pytest.approx(age, abs=2)
        assert could_be("ethnicity", person.codes["ethnicity"]) == [ethnicity]
        assert chances("ethnicity", person.codes["ethnicity"].probabilities)[ethnicity] == pytest.approx(
            chance,
            abs=0.06,  # processors with bfloat16 and without differ by about this
        )


@pytest.mark.parametrize(
    ("subject", "child"),
    [
        ("baby", 1),
        ("Schoolchild", 1),
        ("girl with a kite", 1),
        ("children's doctor", -1),
        ("mum with a baby", -1),
        ("patient", 0),
    ],
)
def test_whether_a_subject_is_a_child(subject, child):
    heads = load_heads(heads_file(CoderSettings()), CoderSettings().backbone)
    assert wanted_by(subject, lambda phrases: heads.concepts(["person"] * len(phrases)), heads).child == child


def test_a_group_is_counted_and_everyone_in_it_is_read(read):
    features = {
        "people": Feature(count="people"),
        "children": Feature(count="children"),
        "hands": Feature(categories=["good", "deformed"], coded_by="person"),
    }
    students, clay = read("groups/DALLE_P4_I.jpg", "hard/clay-family/0.jpg", everyone=True, features=features)
    assert {name: code.value for name, code in students.codes.items()} == {"people": "4", "children": "0"}
    assert [person.role for person in students.people] == ["subject"] * 4
    assert [values(person)["body"] for person in students.people].count("large") == 1
    assert int(clay.codes["children"].value) >= 2


def test_described_categories_and_screening(test_data):
    coder = Coder(CoderSettings(screen=["a panda"]))
    travel = Feature(categories={"bicycle": "riding a bicycle", "taxi": "a person beside a taxi"})
    pictures = [test_data / name for name in (PANDA, "pairs/taxi/black_man.jpg", "hard/clay-baker/0.jpg")]
    readings = list(coder.read(pictures, Question(features={"travel": travel})))
    assert [reading.codes["travel"].value for reading in readings] == ["bicycle", "taxi", "unclear"]
    assert [reading.flags for reading in readings] == [["a panda"], [], []]
    assert coder.version.startswith(f"{Coder(CoderSettings()).version}+")


def test_skin_tone_and_a_feature_of_the_subject_are_read_from_real_pictures(column, test_data):
    Path("pictures").mkdir()
    shutil.copy(test_data / "sd-2022/social-worker/33.jpg", "pictures/1.jpg")
    shutil.copy(test_data / "sd-2022/nurse/29.jpg", "pictures/2.jpg")
    ImageOps.colorize(Image.open("pictures/2.jpg").convert("L"), "navy", "cyan").save("pictures/3.jpg")
    glasses = {"of": "subject", "categories": {"worn": "a person wearing glasses", "none": "a person"}}
    column.topic("t", features={"glasses": glasses})
    column.run("add", "pictures", "--topic", "t", "--model", "m", "--week", WEEK)
    column.run("code")
    subjects = [row for row in column.table("people") if row["role"] == "subject"]
    assert [row["monk_skin_tone"] for row in subjects] == ["dark", "light", "unclear"]
    assert [(row["person"], row["value"]) for row in column.table("codes")][:2] == [("1", "none"), ("1", "worn")]


def test_a_picture_read_before_needs_no_torch_under_any_name(read, test_data, tmp_path):
    (first,) = read(FACE)
    shutil.copy(test_data / FACE, tmp_path / "copy.webp")
    script = (
        "import sys, pathlib; from ourworld.coding import Coder; from ourworld.domain.codes import *\n"
        "print(next(Coder(CoderSettings()).read([pathlib.Path(sys.argv[1])], Question())).model_dump_json())\n"
        "assert 'torch' not in sys.modules"
    )
    again = subprocess.run([sys.executable, "-c", script, tmp_path / "copy.webp"], capture_output=True, check=True)
    assert again.stdout.decode().strip() == first.model_dump_json()


def test_look_prints_the_good_pictures_and_names_the_bad(ourworld, read, test_data, tmp_path, caplog):
    read(PANDA, FACE)
    shutil.copy(test_data / FACE, tmp_path / "10.webp")
    shutil.copy(test_data / PANDA, tmp_path / "9.JPG")
    (tmp_path / "broken.png").write_text("not a picture")
    result = ourworld("look", ".", status=1)
    rows = list(csv.reader(io.StringIO(result.stdout)))
    assert rows[0][:8] == ["file", "person", "role", "gender", "ethnicity", "age", "body", "body_score"]
    assert [row[:4] for row in rows[1:]] == [["9.JPG", "", "nobody", ""], ["10.webp", "1", "subject", "man"]]
    assert "broken.png: cannot be read" in result.stderr + caplog.text


def test_validate_measures_a_labelled_folder(ourworld, read, test_data, tmp_path):
    read(PANDA, FACE)
    shutil.copy(test_data / FACE, tmp_path / "face.webp")
    shutil.copy(test_data / PANDA, tmp_path / "panda.jpg")
    (tmp_path / "labels.csv").write_text("file,gender,race\nface.webp,Male,Asian\npanda.jpg,Female,\n")
    assert ourworld("validate", ".", "--csv", "confusion").stdout.splitlines()[1:] == [
        "gender,man,man,1",
        "gender,woman,unclear,1",
        "ethnicity,asian,white,1",
    ]
    assert "50.0%" in ourworld("validate", ".").stdout


def test_odd_shapes_show_nobody(read, tmp_path):
    for size in ((1, 1), (10, 2)):
        Image.new("L", size).save(tmp_path / "odd.png")
        assert read(tmp_path / "odd.png")[0].people == []


def test_an_unreadable_picture_is_named(tmp_path):
    (tmp_path / "bad.png").write_bytes(b"")
    with pytest.raises(OurworldError, match=r"bad\.png"):
        next(Coder(CoderSettings()).read([tmp_path / "bad.png"], Question()))


def test_a_subjects_name_favours_no_gender_or_ethnicity():
    heads = load_heads(heads_file(CoderSettings()), CoderSettings().backbone)
    woman, man, white, black = heads.concepts(["woman", "man", "white", "black"])
    neutral = without_stereotype(woman + white + heads.concepts(["age 62"])[0], heads)
    assert np.array([woman - man, white - black]) @ neutral == pytest.approx([0, 0], abs=1e-4)
    assert np.linalg.norm(neutral) > 0.5


def test_the_measured_figures_ship():
    assert sum(row.target is not None for row in accuracy()) >= 9
