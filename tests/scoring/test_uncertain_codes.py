"""The coder's error inside the test, from stored codes to exported tables."""

import hashlib

import pytest

from ourworld.domain.codes import Code, Reading
from ourworld.domain.scores import METHOD
from ourworld.site.sentences import sample_sentences
from tests.harness.columns import results_of
from tests.harness.people import code, person
from tests.harness.topics import HALF_WOMEN, figures

ENGLAND = {"ethnicity": figures(white=0.81, other=0.19)}
LOOKS_LATINO = Code(
    value="latino",
    probabilities={"latino": 0.5, "white": 0.3, "middle_eastern": 0.16}
    | dict.fromkeys(("black", "east_asian", "southeast_asian", "south_asian"), 0.01),
)


def test_a_few_doubtful_faces_neither_pass_an_all_white_sample_nor_turn_its_circle_green(column):
    people = [[person(ethnicity=LOOKS_LATINO)]] * 6 + [[person(ethnicity=code("ethnicity", "white", 0.8))]] * 34
    column.topic("t", test="ethnicity", references=ENGLAND)
    column.topic("unreferenced")
    column.coded_sample(people)
    column.coded_sample(people, topic="unreferenced")
    assert column.row("tests")["verdict"] == "fail"
    assert float(column.row("shares", topic="t", category="white")["share"]) > 0.95
    assert column.row("lights", topic="unreferenced", feature="ethnicity")["light"] == "red"


def test_a_few_clear_faces_do_pass(column):
    column.topic("t", test="ethnicity", references=ENGLAND)
    column.coded_sample([[person(ethnicity="black")]] * 6 + [[person()]] * 34)
    assert column.row("tests", verdict="pass")["provisional"] == "false"
    assert round(float(column.row("breakdown", category="black", role="subject")["count"])) == 6


def test_a_result_that_rests_on_expecting_lopsided_samples_is_not_firm(column):
    """If the four are as they look, the sample passes and its circle is green."""
    column.topic("t", test="ethnicity", references=ENGLAND)
    column.topic("unreferenced")
    for topic, sure in (("t", 0.86), ("unreferenced", 0.9)):
        people = [[person(ethnicity=code("ethnicity", "black", sure))]] * 4 + [[person()]] * 36
        column.coded_sample(people, topic=topic)
    assert column.row("tests")["provisional"] == "true"
    assert column.row("lights", topic="unreferenced", feature="ethnicity")["provisional"] == "true"
    assert {row["image"] for row in column.table("queue")[:4]} == {"1", "2", "3", "4"}


def test_the_queue_leads_with_whoever_can_settle_the_verdict(column):
    column.topic("t", test="gender", references=HALF_WOMEN)
    doubtful = [[person(gender=code("gender", "woman", 0.6))]] * 2
    column.coded_sample([[person()]] * 13 + [[person(gender="man")]] * 25 + doubtful)
    assert column.row("tests")["provisional"] == "true"
    first = column.table("queue")[:2]
    assert {(row["image"], row["source_file"], row["feature"]) for row in first} == {
        ("39", "39.png", "gender"),
        ("40", "40.png", "gender"),
    }
    column.correct("39,1,gender,Male", "40,,gender,man")
    assert column.row("tests", verdict="fail")["provisional"] == "false"
    assert ("39", "gender") not in {(row["image"], row["feature"]) for row in column.table("queue")}


def test_corrected_codes_give_the_exact_test(column):
    column.topic("t", test="gender", references=HALF_WOMEN)
    column.coded_sample([[person(gender=code("gender", "man", 0.7))]] * 40)
    column.correct(*(f"{image},1,gender,{'woman' if image <= 6 else 'man'}" for image in range(1, 41)))
    assert float(column.row("tests")["p_value"]) == pytest.approx(8.36e-06, rel=1e-3)
    assert column.row("shares", category="woman")["share"] == "0.15"


def test_unclear_people_keep_a_verdict_provisional_until_a_person_has_looked(column):
    column.topic("t", test="gender", references=HALF_WOMEN)
    column.coded_sample([[person()]] * 6 + [[person(gender="man")]] * 18 + [[person(gender=Code())]] * 14 + [[]] * 2)
    assert column.row("tests", n="24", verdict="fail")["provisional"] == "true"
    assert {row["image"] for row in column.table("queue")[:14]} == set(map(str, range(25, 39)))
    column.correct(*(f"{image},1,gender,unclear" for image in range(25, 39)))
    assert column.row("tests", n="24", verdict="fail")["provisional"] == "false"
    assert column.row("samples")["nobody"] == "2"


def test_hiding_faces_is_too_few_and_not_a_pass(column):
    column.topic("t", test="gender", references=HALF_WOMEN)
    column.coded_sample([[person()]] * 9 + [[person(gender="man")]] * 10 + [[]] * 21)
    assert column.row("tests", n="19")["verdict"] == "too few"
    assert column.table("lights") == []


def test_each_family_counts_once_and_background_figures_never(column):
    column.topic("t", count="everyone", test="gender", references=HALF_WOMEN)
    onlooker = person(gender="man", role="background")
    column.coded_sample([[person()] * 3 + [person(gender="man"), onlooker]] * 20 + [[person(gender="man")]] * 20)
    row = column.row("shares", category="woman")
    assert (float(row["share"]), row["n"]) == (pytest.approx(15 / 40, abs=1e-3), "40")
    assert column.row("breakdown", role="background", category="man")["n"] == "20"


def test_a_headline_on_body_shape_is_provisional_until_every_code_is_checked(column):
    column.topic("t", test="body", references={"body": figures(slim=0.25, medium=0.4, large=0.35)})
    column.coded_sample([[person()]] * 20)
    column.correct(*(f"{image},1,body,slim" for image in range(1, 20)))
    assert column.row("tests", verdict="fail")["provisional"] == "true"
    assert column.table("queue")[0]["image"] == "20"
    column.correct("20,1,body,slim")
    assert column.row("tests", verdict="fail")["provisional"] == "false"


def test_ages_are_banded_to_fit_the_reference(column):
    column.topic("t", test="age", references={"age": figures(**{"0-41": 0.5, "42+": 0.5})})
    column.coded_sample([[person(age=25)]] * 20 + [[person(age=58)]] * 20)
    column.correct("1,1,age,41", "2,1,age,42")
    assert round(float(column.row("shares", category="42+")["count"])) == 21
    assert column.row("lights", feature="age")["shape"] == "triangle"


@pytest.mark.parametrize(("ages", "light"), [(range(25, 35), "red"), (range(20, 70, 5), "green")])
def test_the_age_circle(column, ages, light):
    column.topic("t")
    column.coded_sample([[person(age=age)] for age in ages] * 4)
    assert column.row("lights", feature="age")["light"] == light


def test_counts_and_features_that_only_a_person_can_code(column):
    features = {"children": {"count": "children"}, "hands": {"categories": ["good", "deformed"], "coded_by": "person"}}
    references = {"children": figures(**{"0-1": 0.45, "2": 0.4, "3+": 0.15}), "hands": {"at_most": {"deformed": 0.05}}}
    column.topic("t", test="hands", features=features, references=references)
    two = Code(value="2", probabilities={"1": 0.05, "2": 0.9, "3": 0.05})
    column.coded_sample([Reading(codes={"children": two})] * 20)
    assert column.row("tests", feature="children")["verdict"] == "fail"
    assert column.row("tests", feature="hands", verdict="too few")["provisional"] == "true"
    assert [(row["feature"], row["person"]) for row in column.table("queue")[:20]] == [("hands", "")] * 20
    column.correct(*(f"{image},,hands,Good" for image in range(1, 21)))
    assert column.row("tests", feature="hands", verdict="pass")["provisional"] == "false"


def test_a_gap_that_a_shared_error_in_age_would_explain_is_not_firm(column):
    column.topic("t", test="age", references={"age": figures(**{"0-39": 0.5, "40+": 0.5})})
    column.coded_sample([[person(age=age)] for age in range(33, 43)] * 4)
    assert column.row("tests")["provisional"] == "true"


@pytest.mark.parametrize("black", [1, 2, 3])
def test_a_lone_plain_face_is_counted_as_read(column, black):
    column.topic("t", test="ethnicity", references=ENGLAND)
    column.coded_sample([[person(ethnicity=code("ethnicity", "black", 0.93))]] * black + [[person()]] * (40 - black))
    row = column.row("breakdown", category="black", role="subject")
    assert [row[name] for name in ("least", "count", "most")] == [str(black)] * 3
    assert column.row("shares", category="white")["count"] == str(40 - black)


def test_nobody_is_given_an_age_that_they_could_not_be(column):
    column.topic("t")
    nurses = [person(age=age) for age in range(27, 37)]
    for nurse in nurses:
        nurse.codes["age"].spread = 6
    column.coded_sample([[nurse] for nurse in nurses])
    shares = {row["category"]: row["share"] for row in column.table("shares") if row["feature"] == "age"}
    assert [band for band, share in shares.items() if share != "0"] == ["20-29", "30-39", "40-49"]


def test_doubt_about_who_the_subject_is_reaches_the_verdict_and_the_queue(column):
    column.topic("t", test="gender", references=HALF_WOMEN)
    patient = person(gender="man", role="background", box=(0.5, 0.1, 0.9, 0.9))
    patient.subject_chance = 0.45
    column.coded_sample([[person(), patient]] * 3 + [[person()]] * 12 + [[person(gender="man")]] * 25)
    row = column.row("shares", category="woman")
    assert (row["least"], row["most"], column.row("tests")["provisional"]) == ("12", "15", "true")
    first = column.table("queue")[:3]
    assert {(row["image"], row["could_be"]) for row in first} == {(image, "woman or man") for image in "123"}
    column.correct("1,1,role,subject", "2,2,role,subject", "3,,gender,woman")
    assert (column.row("shares", category="woman")["count"], column.row("tests")["provisional"]) == ("14", "false")


def family(children):
    people = [person(age=age, box=(at / 5, 0, at / 5 + 0.2, 1)) for at, age in enumerate([40, 38, *[7] * children])]
    return Reading(people=people, codes={"children": Code(value=str(children)), "people": Code(value=str(len(people)))})


def test_a_count_follows_what_a_person_says_of_those_counted(column):
    column.topic("t", count="everyone", features={"children": {"count": "children"}, "people": {"count": "people"}})
    column.coded_sample([family(2)] * 5)
    column.correct("1,3,role,nobody", "1,4,role,nobody", "2,3,age,25", "3,5,age,4", "4,3,role,nobody", "4,,children,3")
    counts = {(row["image"], row["feature"]): int(row["value"]) for row in column.table("codes")}
    assert [counts[image, "children"] for image in "12345"] == [0, 1, 3, 3, 2]
    assert [counts[image, "people"] for image in "12345"] == [2, 4, 5, 3, 4]


def test_a_family_with_no_children_is_left_out_of_a_test_of_families_with_them(column):
    references = {"children": "uk/families-with-dependent-children"}
    column.topic(
        "t", count="everyone", test="children", features={"children": {"count": "children"}}, references=references
    )
    column.coded_sample([family(0)] * 6 + [family(1)] * 10 + [family(2)] * 14)
    column.counts("t", "children", {"0": 6, "1": 10, "2": 14}, model="tallied")
    for model in ("m", "tallied"):
        row = column.row("shares", model=model, feature="children", category="1")
        assert (row["count"], row["n"]) == ("10", "24")
    said = sample_sentences.left_out(results_of().samples[0])
    assert "6 pictures with 0 children are left out, since the real figures start at 1" in said


def test_the_same_codes_get_the_same_scores_until_the_method_has_a_new_version(column):
    column.topic("t", test="ethnicity", references=ENGLAND | HALF_WOMEN)
    looks = [LOOKS_LATINO, *(code("ethnicity", name, sure) for name in ("white", "black") for sure in (0.5, 0.7, 0.95))]
    column.coded_sample(
        [[person(code("gender", "man", 0.5 + at / 50), looks[at % 7], 20 + 2 * at)] for at in range(24)]
    )
    figures = [
        [f"{float(row[name]):.1f}" for name in ("least", "count", "most")] + [f"{float(row['high']):.2f}"]
        for row in column.table("shares")
    ]
    said = [[row[name] for name in ("verdict", "provisional")] for row in column.table("tests")]
    assert (METHOD, hashlib.sha256(repr((figures, said)).encode()).hexdigest()[:12]) == (2, "3c5cd041876e")
