"""One picture at a time, in a real browser."""

import pytest
from playwright.sync_api import expect

from ourworld.domain.codes import Code, Question, Reading
from ourworld.domain.features import BIG_FOUR, CATEGORIES, FEATURES, BuiltIn
from ourworld.domain.rules import Rules
from tests.harness.columns import ColumnUnderTest
from tests.harness.people import certain_person, code, person
from tests.harness.review import (
    AUTHOR,
    KEY,
    LEFT,
    RIGHT,
    add_three_settled_topics,
    alone,
    doubtful_men,
    key_of,
    on_the_edge,
    pictures,
    recode,
    saved,
)


def test_keys_confirm_and_correct_in_queue_order(simulator, open_review, ourworld):
    simulator.add(KEY, doubtful_men())
    queue = ColumnUnderTest().table("queue")
    assert [row["image"] for row in queue[:3]] == ["6", "5", "4"]
    review = open_review()

    review.shows(6, "Gender")
    stage, outline = (review.page.locator(name).bounding_box() for name in (".frame", ".outline.asked"))
    assert (outline["x"] - stage["x"]) / stage["width"] == pytest.approx(LEFT[0], abs=0.005)
    assert outline["height"] / stage["height"] == pytest.approx(LEFT[3] - LEFT[1], abs=0.005)
    review.press("1", "u", "Enter")

    assert saved(simulator) == [[(6, 1, "gender", "woman")], [(5, 1, "gender", "unclear")], [(4, 1, "gender", "man")]]
    assert pictures(simulator)[4].people[0].codes["gender"] == Code(value="man"), "a confirmed code is certain"
    assert {event.author for event in simulator.archive.decisions(KEY).events} == {AUTHOR}


def test_a_question_says_what_is_hard_to_tell_and_who_else_may_be_the_subject(simulator, open_review):
    # At 35 nobody's decade is in doubt, so gender is all that there is to ask.
    other = person("woman", age=35, role="background", box=RIGHT).model_copy(update={"subject_chance": 0.4})
    simulator.add(KEY, [Reading(people=[person("man", age=35), other]), *(alone("woman", age=35) for _ in range(11))])
    review = open_review()
    review.shows(1, "Gender")
    expect(review.page.locator(".lead")).to_contain_text(
        "Hard to tell: Man or Woman. The judge may be person 2 instead."
    )
    review.press("s", "2")
    assert saved(simulator) == [[(1, 2, "role", "subject")]]


def test_enter_answers_after_the_keyboard_has_changed_tab_or_feature(simulator, open_review):
    simulator.add(KEY, doubtful_men(Reading()))
    review = open_review()
    for control, question in (
        ("Nobody found 1", "Is there a judge?"),
        ("Queue", "Gender"),
        ("Body shape", "Body shape"),
    ):
        review.page.get_by_role("button", name=control).press("Enter")
        expect(review.page.locator("#question")).to_have_text(question)
        review.press("Enter")
    assert [fix[2:] for (fix,) in saved(simulator)] == [("role", "nobody"), ("gender", "man"), ("body", "slim")]


def test_a_new_feature_of_a_person_needs_only_its_declaration(simulator, open_review, monkeypatch):
    tones = {"light": "light skin", "medium": "medium skin", "dark": "dark skin"}
    monkeypatch.setitem(FEATURES, "skin_tone", BuiltIn("Skin tone", "person", tones, ordered=True))
    monkeypatch.setitem(CATEGORIES, "skin_tone", tuple(tones))
    reading = Reading(people=[certain_person(), certain_person(role="background")])
    reading.people[0].codes["skin_tone"] = code("skin_tone", "medium", 0.6)
    simulator.add(KEY, [reading], question=Question(built_in=(*BIG_FOUR, "skin_tone")), rules=Rules())
    review = open_review()
    review.shows(1, "Skin tone")
    review.says("Hard to tell: Medium skin or Light skin or Dark skin.")
    review.press("3")
    assert saved(simulator) == [[(1, 1, "skin_tone", "dark")]]
    review.click("Grid")
    review.click("Skin tone")
    expect(review.page.locator(".group h2")).to_have_text(["Dark skin 1"])


def test_undo_returns_to_the_picture_even_after_a_reload(simulator, open_review):
    simulator.add(KEY, doubtful_men())
    review = open_review()
    review.press("1", "1")
    review.page.reload()
    review.press("z")
    review.shows(5, "Gender")
    review.press("Control+z")
    review.shows(6, "Gender")
    review.says("The coder reads Man")
    assert saved(simulator) == []
    assert len(simulator.archive.decisions(KEY).events) == 4


def test_a_double_press_a_held_key_and_a_double_click_each_answer_once(simulator, open_review):
    simulator.add(KEY, doubtful_men())
    review = open_review(real_pauses=True)
    page = review.page
    review.ready()
    # The second press comes as soon as the next picture is up, by the page's own clock.
    page.evaluate("""async () => {
        const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "1", bubbles: true}));
        press();
        while (!document.querySelector(".frame.loaded")) await new Promise(requestAnimationFrame);
        press();
    }""")
    review.says("nothing was recorded", "#toast")
    review.ready()
    page.keyboard.down("1")
    review.ready()
    page.keyboard.down("1")
    page.keyboard.up("1")
    review.ready()
    page.locator("[data-key='1']").dblclick()
    review.settle()
    assert [fix[0] for (fix,) in saved(simulator)] == [6, 5, 4]

    review.press("Enter")
    assert saved(simulator)[-1][0][3] == "man", "Enter confirms; it does not repeat the clicked button"


def test_a_picture_that_did_not_load_takes_no_answer(simulator, open_review, chromium):
    simulator.add(KEY, doubtful_men())
    simulator.archive.image_file(KEY, pictures(simulator)[6].image).write_bytes(simulator.pictures[-1])
    with chromium.new_page() as page:
        review = open_review(page)
        review.says("missing or has been altered")
        page.keyboard.press("Enter")
        review.says("Nothing was recorded", "#toast")
        page.keyboard.press("ArrowRight")
        review.shows(5, "Gender")
    assert saved(simulator) == []


def test_ages_take_two_digits_or_one_and_enter(simulator, open_review):
    key = key_of("nurses")
    simulator.add(key, [alone(age=age) for age in (39, 40, 39, 40, 39, 40, *[20] * 6)])
    review = open_review()
    review.says("under 40, 40 and over")
    review.page.clock.set_fixed_time("2027-01-04T09:00:00")
    # The first Enter is habit, and must not confirm the next person's age.
    review.press("3", "4", "Enter", "5", "Backspace", "7", "Enter")
    assert [fix[2:] for (fix,) in saved(simulator, key)] == [("age", "34"), ("age", "7")]


def test_counts_take_one_digit_and_other_codes_can_be_given_in_passing(simulator, open_review):
    key = key_of("families")
    simulator.add(key, [Reading(people=each.people, codes={"children": Code(value="2")}) for each in doubtful_men()])
    review = open_review()
    review.press("ArrowUp")
    review.shows(6, "Children")
    review.press("3")
    review.shows(6, "Gender")
    review.press("ArrowUp", "+", "1", "2")
    assert saved(simulator, key) == [[(6, None, "children", "3")], [(6, None, "children", "12")]]


def test_features_that_only_a_person_can_code(simulator, open_review):
    key = key_of("hands")
    simulator.add(key, [Reading() for _ in range(6)])
    review = open_review()
    review.shows(1, "Hands")
    review.says("five fingers")
    review.press("Enter")
    assert saved(simulator, key) == []
    review.press("2", "2", "1", "2")
    assert [fix[3] for (fix,) in saved(simulator, key)] == ["deformed", "deformed", "good", "deformed"]
    review.says("fail", ".verdicts")


def test_changing_the_subject_and_marking_a_false_person(simulator, open_review):
    readings = doubtful_men()
    for reading in readings:
        reading.people.append(person(role="background", box=RIGHT))
    simulator.add(KEY, readings)
    review = open_review()
    review.press("s", "2")
    expect(review.page.locator(".outline.asked")).to_have_attribute("data-person", "2")
    review.press("Enter")
    first, second = pictures(simulator)[6].people
    assert (first.role, first.checked) == ("background", set())
    assert (second.role, second.checked) == ("subject", {"role", "gender"})

    review.press("x")
    review.shows(5, "Is there a judge?")
    review.press("Enter")
    assert [figure.role for figure in pictures(simulator)[5].people] == ["nobody", "background"]


def test_pictures_with_nobody_can_be_confirmed_or_given_a_missed_person(simulator, open_review):
    simulator.add(KEY, doubtful_men(Reading(), Reading()))
    simulator.add(key_of("toys"), [Reading()])
    review = open_review()
    review.says("no subject was missed in the 2 pictures", "#advice")
    review.click("Nobody found 2")
    review.shows(13, "Is there a judge?")
    review.press("Enter", "a")
    review.ready()
    box, mouse = review.page.locator(".frame").bounding_box(), review.page.mouse
    mouse.move(box["x"] + box["width"] * 0.7, box["y"] + box["height"] * 0.9)
    mouse.down()
    mouse.move(box["x"] + box["width"] * 0.2, box["y"] + box["height"] * 0.1)
    mouse.up()
    review.shows(14, "Gender")
    review.press("2")

    review.says("No more pictures without a subject")
    (missed,) = pictures(simulator)[14].subjects
    assert missed.anchor.box == pytest.approx((0.2, 0.1, 0.7, 0.9), abs=0.005)
    assert missed.codes["gender"].value == "man"
    assert saved(simulator)[0] == [(13, None, "role", "nobody")]


def test_withheld_pictures_stay_blurred_until_asked_for(simulator, open_review):
    readings = doubtful_men()
    readings[5].flags = readings[11].flags = ["explicit"]
    simulator.add(KEY, readings)
    review = open_review()
    fetched = lambda number: review.page.evaluate(  # noqa: E731
        "hash => performance.getEntriesByType('resource').map(e => e.name).filter(name => name.includes(hash))",
        pictures(simulator)[number].image.sha256,
    )
    review.shows(6, "Gender")
    review.press("Enter", "1")
    assert saved(simulator) == []

    review.click("Withheld 2")
    review.says("The coder flagged it: explicit")
    review.press("Enter")
    review.shows(12, "Keep it off the site?")
    review.press("w", "v", "w")
    assert saved(simulator) == [[(6, None, "withheld", "true")], [(12, None, "withheld", "false")]]
    assert {address.rsplit("=")[-1] for address in fetched(6)} == {"blurred"}

    review.page.keyboard.press("q")
    review.press("ArrowRight", "w")
    review.shows(5, "Gender")
    assert [number for number, picture in pictures(simulator).items() if picture.withheld] == [5, 6]


@pytest.mark.parametrize(
    ("key", "subject_box", "gender"), [("1", LEFT, "man"), ("2", RIGHT, "woman"), ("3", RIGHT, "man")]
)
def test_a_correction_that_recoding_lost_is_asked_about_once(simulator, connect, open_review, key, subject_box, gender):
    simulator.add(KEY, [alone() for _ in range(8)])
    api = connect()
    api.answer(api.card(3), "man")
    api.answer(api.card(3, "age"), "61")
    recode(simulator, [alone(box=RIGHT) for _ in range(8)])
    review = open_review()
    review.shows(3, "Who was this about?")
    review.says("gender Man, age 61")
    review.press(key)

    picture = pictures(simulator)[3]
    (subject,) = picture.subjects
    assert (subject.anchor.box, subject.codes["gender"].value, picture.unmatched) == (subject_box, gender, [])
    expect(review.page.locator("#pad")).not_to_contain_text("Who was this about?")


def test_the_page_shows_verdicts_settling_and_says_when_to_stop(simulator, open_review):
    add_three_settled_topics(simulator)
    simulator.add(KEY, on_the_edge())
    review = open_review()
    review.says("A grade could still change. 1 headline verdict is still provisional.", "#advice")
    review.says("3 of 4 settled")

    review.press("Enter")
    review.says("No further look can change a grade. Every headline verdict is settled. You can stop here.")
    review.says("4 of 4 settled")
    review.says("Distinction", ".grades")
    review.page.keyboard.press("z")
    review.says("A grade could still change", "#advice")
