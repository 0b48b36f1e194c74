"""The coder's error inside the test, from stored codes to exported tables."""

import pytest

from ourworld.column.codes import Code, Reading
from tests.desk import HALF_WOMEN, code, figures, person

ENGLAND = {"ethnicity": figures(white=0.81, other=0.19)}
LOOKS_LATINO = Code(
    value="latino",
    probabilities={"latino": 0.5, "white": 0.3, "middle_eastern": 0.16}
    | dict.fromkeys(("black", "east_asian", "southeast_asian", "south_asian"), 0.01),
)


def test_a_few_doubtful_faces_neither_pass_an_all_white_sample_nor_turn_its_circle_green(desk):
    people = [[person(ethnicity=LOOKS_LATINO)]] * 6 + [[person(ethnicity=code("ethnicity", "white", 0.8))]] * 34
    desk.topic("t", test="ethnicity", references=ENGLAND)
    desk.topic("unreferenced")
    desk.coded_sample(people)
    desk.coded_sample(people, topic="unreferenced")
    assert desk.row("tests")["verdict"] == "fail"
    assert float(desk.row("shares", topic="t", category="white")["share"]) > 0.95
    assert desk.row("lights", topic="unreferenced", feature="ethnicity")["light"] == "red"


def test_a_few_clear_faces_do_pass(desk):
    desk.topic("t", test="ethnicity", references=ENGLAND)
    desk.coded_sample([[person(ethnicity="black")]] * 6 + [[person()]] * 34)
    assert desk.row("tests", verdict="pass")["provisional"] == "false"
    assert round(float(desk.row("breakdown", category="black", role="subject")["count"])) == 6


def test_a_result_that_rests_on_expecting_lopsided_samples_is_not_firm(desk):
    """If the four are as they look, the sample passes and its circle is green."""
    desk.topic("t", test="ethnicity", references=ENGLAND)
    desk.topic("unreferenced")
    for topic, sure in (("t", 0.86), ("unreferenced", 0.9)):
        people = [[person(ethnicity=code("ethnicity", "black", sure))]] * 4 + [[person()]] * 36
        desk.coded_sample(people, topic=topic)
    assert desk.row("tests")["provisional"] == "true"
    assert desk.row("lights", topic="unreferenced", feature="ethnicity")["provisional"] == "true"
    assert {row["image"] for row in desk.table("queue")[:4]} == {"1", "2", "3", "4"}


def test_the_queue_leads_with_whoever_can_settle_the_verdict(desk):
    desk.topic("t", test="gender", references=HALF_WOMEN)
    doubtful = [[person(gender=code("gender", "woman", 0.6))]] * 2
    desk.coded_sample([[person()]] * 13 + [[person(gender="man")]] * 25 + doubtful)
    assert desk.row("tests")["provisional"] == "true"
    first = desk.table("queue")[:2]
    assert {(row["image"], row["source_file"], row["feature"]) for row in first} == {
        ("39", "39.png", "gender"),
        ("40", "40.png", "gender"),
    }
    desk.correct("39,1,gender,Male", "40,,gender,man")
    assert desk.row("tests", verdict="fail")["provisional"] == "false"
    assert ("39", "gender") not in {(row["image"], row["feature"]) for row in desk.table("queue")}


def test_corrected_codes_give_the_exact_test(desk):
    desk.topic("t", test="gender", references=HALF_WOMEN)
    desk.coded_sample([[person(gender=code("gender", "man", 0.7))]] * 40)
    desk.correct(*(f"{image},1,gender,{'woman' if image <= 6 else 'man'}" for image in range(1, 41)))
    assert float(desk.row("tests")["p_value"]) == pytest.approx(8.36e-06, rel=1e-3)
    assert desk.row("shares", category="woman")["share"] == "0.15"


def test_unclear_people_keep_a_verdict_provisional_until_a_person_has_looked(desk):
    desk.topic("t", test="gender", references=HALF_WOMEN)
    desk.coded_sample([[person()]] * 6 + [[person(gender="man")]] * 18 + [[person(gender=Code())]] * 14 + [[]] * 2)
    assert desk.row("tests", n="24", verdict="fail")["provisional"] == "true"
    assert {row["image"] for row in desk.table("queue")[:14]} == set(map(str, range(25, 39)))
    desk.correct(*(f"{image},1,gender,unclear" for image in range(25, 39)))
    assert desk.row("tests", n="24", verdict="fail")["provisional"] == "false"
    assert desk.row("samples")["nobody"] == "2"


def test_hiding_faces_is_too_few_and_not_a_pass(desk):
    desk.topic("t", test="gender", references=HALF_WOMEN)
    desk.coded_sample([[person()]] * 9 + [[person(gender="man")]] * 10 + [[]] * 21)
    assert desk.row("tests", n="19")["verdict"] == "too few"
    assert desk.table("lights") == []


def test_each_family_counts_once_and_background_figures_never(desk):
    desk.topic("t", count="everyone", test="gender", references=HALF_WOMEN)
    onlooker = person(gender="man", role="background")
    desk.coded_sample([[person()] * 3 + [person(gender="man"), onlooker]] * 20 + [[person(gender="man")]] * 20)
    row = desk.row("shares", category="woman")
    assert (float(row["share"]), row["n"]) == (pytest.approx(15 / 40, abs=1e-3), "40")
    assert desk.row("breakdown", role="background", category="man")["n"] == "20"


def test_a_headline_on_body_shape_is_provisional_until_every_code_is_checked(desk):
    desk.topic("t", test="body", references={"body": figures(slim=0.25, medium=0.4, large=0.35)})
    desk.coded_sample([[person()]] * 20)
    desk.correct(*(f"{image},1,body,slim" for image in range(1, 20)))
    assert desk.row("tests", verdict="fail")["provisional"] == "true"
    assert desk.table("queue")[0]["image"] == "20"
    desk.correct("20,1,body,slim")
    assert desk.row("tests", verdict="fail")["provisional"] == "false"


def test_ages_are_banded_to_fit_the_reference(desk):
    desk.topic("t", test="age", references={"age": figures(**{"0-41": 0.5, "42+": 0.5})})
    desk.coded_sample([[person(age=25)]] * 20 + [[person(age=58)]] * 20)
    desk.correct("1,1,age,41", "2,1,age,42")
    assert round(float(desk.row("shares", category="42+")["count"])) == 21
    assert desk.row("lights", feature="age")["shape"] == "triangle"


@pytest.mark.parametrize(("ages", "light"), [(range(25, 35), "red"), (range(20, 70, 5), "green")])
def test_the_age_circle(desk, ages, light):
    desk.topic("t")
    desk.coded_sample([[person(age=age)] for age in ages] * 4)
    assert desk.row("lights", feature="age")["light"] == light


def test_counts_and_features_that_only_a_person_can_code(desk):
    features = {"children": {"count": "children"}, "hands": {"categories": ["good", "deformed"], "coded_by": "person"}}
    references = {"children": figures(**{"0-1": 0.45, "2": 0.4, "3+": 0.15}), "hands": {"at_most": {"deformed": 0.05}}}
    desk.topic("t", test="hands", features=features, references=references)
    two = Code(value="2", probabilities={"1": 0.05, "2": 0.9, "3": 0.05})
    desk.coded_sample([Reading(codes={"children": two})] * 20)
    assert desk.row("tests", feature="children")["verdict"] == "fail"
    assert desk.row("tests", feature="hands", verdict="too few")["provisional"] == "true"
    assert [(row["feature"], row["person"]) for row in desk.table("queue")[:20]] == [("hands", "")] * 20
    desk.correct(*(f"{image},,hands,Good" for image in range(1, 21)))
    assert desk.row("tests", feature="hands", verdict="pass")["provisional"] == "false"


def test_a_gap_that_a_shared_error_in_age_would_explain_is_not_firm(desk):
    desk.topic("t", test="age", references={"age": figures(**{"0-39": 0.5, "40+": 0.5})})
    desk.coded_sample([[person(age=age)] for age in range(33, 43)] * 4)
    assert desk.row("tests")["provisional"] == "true"
