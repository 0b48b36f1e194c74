"""A whole sample at once, in a real browser."""

from playwright.sync_api import expect

from ourworld.domain.codes import Code, Reading
from tests.harness.browser import watched_page
from tests.harness.review import KEY, alone, doubtful_men, key_of, pictures, saved


def tiles(review, group):
    return review.page.locator(f"[data-group='{group}'] .tile")


def test_the_odd_ones_are_moved_and_the_rest_confirmed_as_one_decision(simulator, open_review):
    flagged = alone()
    flagged.flags = ["explicit"]
    simulator.add(KEY, doubtful_men(Reading(), alone(Code()), flagged, None, "blocked"))
    review = open_review()
    review.press("g")
    assert review.page.locator(".group h2").all_inner_texts() == ["No code yet 1", "Woman 7", "Man 6", "No subject 1"]
    tiles(review, "Man").nth(0).click()
    tiles(review, "Man").nth(1).click()
    review.press("1")
    expect(tiles(review, "Woman")).to_have_count(9)
    assert saved(simulator) == [[(1, 1, "gender", "woman"), (2, 1, "gender", "woman")]]

    review.says("Confirm all 10")
    review.press("c")
    _, confirmed = saved(simulator)
    assert [(fix[0], fix[3]) for fix in confirmed] == [(n, "man" if n < 7 else "woman") for n in range(3, 13)]

    review.press("z")
    review.says("Confirm all 10")
    assert len(saved(simulator)) == 1


def test_nothing_is_confirmed_before_it_has_been_scrolled_into_view(simulator, open_review, chromium):
    simulator.add(KEY, doubtful_men(*(alone() for _ in range(28))))
    with watched_page(chromium, viewport={"width": 1280, "height": 620}) as page:
        review = open_review(page)
        review.press("g")
        review.says("more, then confirm")
        review.press("c")
        assert saved(simulator) == []
        for _ in range(5):
            review.press("c")
    assert [len(decision) for decision in saved(simulator)] == [40]


def test_a_feature_of_a_dozen_categories_is_given_to_all_at_once(simulator, open_review):
    key = key_of("toys")
    simulator.add(key, [Reading() for _ in range(5)])
    review = open_review()
    review.click("Grid")
    review.click("Toy")
    review.press("a", "1", "2")
    assert saved(simulator, key) == [[(number, None, "toy", "kind l") for number in range(1, 6)]]


def test_a_reload_keeps_the_grid_with_its_sample_and_feature(simulator, open_review):
    simulator.add(KEY, doubtful_men())
    simulator.add(key_of("poets"), [alone(age=age) for age in (52, 25)])
    review = open_review()
    review.press("g")
    review.page.get_by_label("Sample").select_option(label="Poets")
    review.settle()
    review.click("Age")
    review.page.reload()
    review.says("Confirm all 2")
    review.press("c")
    assert saved(simulator, key_of("poets")) == [[(1, 1, "age", "52"), (2, 1, "age", "25")]]


def test_a_tile_opens_and_its_answer_returns_to_the_grid(simulator, open_review):
    simulator.add(KEY, [alone(age=age) for age in (52, 25, 58, 31)])
    review = open_review()
    review.click("Grid")
    review.click("Age")
    assert review.page.locator(".tile .value").all_inner_texts() == ["25", "31", "52", "58"]
    tiles(review, "50 to 59").last.dblclick()
    review.shows(3, "Age")
    review.press("2", "8")
    expect(tiles(review, "20 to 29")).to_have_count(2)
    assert pictures(simulator)[3].people[0].codes["age"] == Code(value="28")
