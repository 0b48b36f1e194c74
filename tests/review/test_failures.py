"""The page says "Saved" exactly when the archive has the answer, whatever goes wrong."""

import errno
import os
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from ourworld.archive.records import Retraction
from tests.harness.browser import serious_axe_findings
from tests.harness.people import women
from tests.harness.review import KEY, RIGHT, Api, ReviewPage, doubtful_men, key_of, pictures, recode, saved

FIRST, SECOND = [(6, 1, "gender", "woman")], [(5, 1, "gender", "woman")]
FIRST_LABEL, SECOND_LABEL = (f"Gender: Woman · Judges, picture {number}" for number in (6, 5))
DECIDE = "**/decide?*"


@pytest.fixture
def page(chromium):
    """One that may see requests fail, but no uncaught exception. It agrees to be reloaded with answers unsaved."""
    faults = []
    with chromium.new_context() as context:
        context.on("weberror", faults.append)
        context.on("dialog", lambda dialog: dialog.accept())
        yield context.new_page()
    assert faults == []


@pytest.fixture
def review(simulator, open_review):
    simulator.add(KEY, doubtful_men())
    return open_review()


@contextmanager
def disk_full(after_files=0):
    """Every durable write fails, after the first few."""
    fsync, room = os.fsync, iter(range(after_files))

    def flush(file):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(file)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", flush)
        yield


def lose_the_reply(route):
    route.fetch()
    route.abort()


def press_and_fail(review, key):
    review.type(key)
    expect(review.page.get_by_role("alertdialog")).to_be_visible()


def test_a_full_disk_stops_the_page_until_the_save_is_made(simulator, review):
    with disk_full():
        press_and_fail(review, "1")
    review.says("No space left on device", "#failure")
    review.says(FIRST_LABEL, "#failure")
    review.status_is(f"Not saved {FIRST_LABEL}")
    assert review.page.title().startswith("NOT SAVED")
    assert serious_axe_findings(review.page) == []
    for key in ("Enter", "1", "Escape", "Escape", " ", "Enter", "z"):
        review.page.keyboard.press(key)
    expect(review.page.get_by_role("alertdialog")).to_be_visible()
    assert saved(simulator) == []

    review.click("Try again")
    review.status_is(f"Saved {FIRST_LABEL}")
    assert saved(simulator) == [FIRST]
    assert review.page.title().startswith("Review")


def test_an_answer_is_saved_when_the_disk_fills_just_after_it(simulator, review):
    with disk_full(after_files=1):
        review.press("1")
        review.status_is(f"Saved {FIRST_LABEL}")
    assert saved(simulator) == [FIRST]


def test_an_answer_that_is_given_up_is_asked_again_and_no_late_copy_saves_it(simulator, review):
    copies = []
    review.page.route(DECIDE, lambda route: (copies.append(route.request), route.abort()), times=1)
    with disk_full():
        review.type("1")
        review.click("Go on without saving")
    review.shows(6, "Gender")
    review.says("The coder reads Man")
    expect(review.page.get_by_role("button", name="Undo")).to_be_disabled()
    Api(review.address).post(copies[0].url, copies[0].post_data_json, status=409)
    assert saved(simulator) == []


def test_after_an_undo_is_given_up_the_next_undoes_the_same_decision(simulator, review):
    review.press("1", "1")
    with disk_full():
        press_and_fail(review, "z")
        review.click("Go on without saving")
    review.shows(5, "Gender")
    review.status_is(f"Saved {SECOND_LABEL}")
    assert saved(simulator) == [FIRST, SECOND]
    review.press("z")
    review.status_is(f"Saved {FIRST_LABEL}")
    assert saved(simulator) == [FIRST]


def test_with_no_reply_the_page_claims_nothing_and_asks_until_it_knows(simulator, review):
    for key, route, doing, after in (("1", DECIDE, "", [FIRST]), ("z", "**/undo?*", "Undoing: ", [])):
        review.page.route(route, lose_the_reply)
        press_and_fail(review, key)
        review.status_is(f"May not be saved {doing}{FIRST_LABEL}")
        expect(review.page.locator("#failure button")).to_have_count(0)
        review.page.unroute_all(behavior="ignoreErrors")
        review.settle()
        assert saved(simulator) == after
    expect(review.page.locator("#history p")).to_have_count(0)
    assert len(simulator.archive.decisions(KEY).events) == 2


def test_pictures_keep_coming_through_a_stall_and_a_reload_sends_the_answers_in_order(simulator, review):
    held = []
    review.page.route(DECIDE, lambda route: held.append(route))
    review.type("1", "2", "1")
    review.shows(3, "Gender")
    review.page.reload()
    review.status_is("Saving Gender: Woman · Judges, picture 4")
    assert saved(simulator) == []

    review.page.unroute_all()
    review.status_is("Saved Gender: Woman · Judges, picture 4")
    review.shows(3, "Gender")
    assert [(fix[0], fix[3]) for (fix,) in saved(simulator)] == [(6, "woman"), (5, "man"), (4, "woman")]


def test_a_stall_that_outlasts_the_pages_patience_is_said_and_then_made_good(simulator, review):
    review.page.evaluate(
        "{ const real = AbortSignal.timeout; AbortSignal.timeout = () => real.call(AbortSignal, 400) }"
    )
    with simulator.archive.edit_lock:
        press_and_fail(review, "1")
        review.status_is(f"May not be saved {FIRST_LABEL}")
        assert saved(simulator) == []
    review.status_is(f"Saved {FIRST_LABEL}")
    assert saved(simulator) == [FIRST]


def test_an_answer_outlives_a_cut_a_reload_and_a_restart(simulator, review, serve, servers):
    review.page.route(DECIDE, lambda route: route.abort())
    press_and_fail(review, "1")
    review.page.reload()
    review.status_is(f"May not be saved {FIRST_LABEL}")
    servers.close()
    review.page.unroute_all(behavior="ignoreErrors")
    review.says("start it again", "#failure")
    assert saved(simulator) == []

    assert serve() == review.address
    review.status_is(f"Saved {FIRST_LABEL}")
    review.press("1")
    assert saved(simulator) == [FIRST, SECOND]


def test_an_answer_that_was_taken_back_elsewhere_is_no_longer_called_saved(simulator, review):
    review.press("1", "1")
    second = simulator.archive.decisions(KEY).standing()[-1]
    Api(review.address).post("undo", {"sample": KEY, "id": second.id})
    review.page.reload()
    review.says(f"No longer in the archive: {SECOND_LABEL}", "#toast")
    review.status_is(f"Saved {FIRST_LABEL}")
    review.shows(5, "Gender")


def test_a_stale_tab_cannot_clear_a_picture_that_another_has_kept_withheld(simulator, open_review):
    readings = doubtful_men()
    readings[0].flags = ["explicit"]
    simulator.add(KEY, readings)
    keeping = open_review()
    stale = ReviewPage(keeping.page.context.new_page(), keeping.address)
    for tab in (keeping, stale):
        tab.click("Withheld 1")
    keeping.press("Enter")
    stale.press("v")
    press_and_fail(stale, "w")
    stale.says("'withheld: true' elsewhere", "#failure")
    stale.click("Show things as they now are")
    stale.says("A person decided this.")
    assert pictures(simulator)[1].withheld

    stale.press("v", "w")
    assert not pictures(simulator)[1].withheld, "it may be cleared by someone who has seen that"


def test_a_tab_may_change_its_own_answer_before_that_is_saved(simulator, review):
    review.page.route(DECIDE, lambda route: None)
    review.type("ArrowDown", "2", "ArrowDown", "3")
    review.page.unroute_all()
    review.settle()
    assert [fix[3] for (fix,) in saved(simulator)] == ["black", "east_asian"]


def test_a_tab_that_recoding_left_stale_saves_nothing_and_catches_up(simulator, open_review):
    simulator.add(KEY, doubtful_men())
    review = open_review()
    readings = doubtful_men()
    for reading in readings:
        reading.people[0].box = RIGHT
    recode(simulator, readings)
    press_and_fail(review, "1")
    review.says("was recoded or changed", "#failure")
    review.click("Show things as they now are")
    assert saved(simulator) == []

    review.press("1")
    (decision,) = simulator.archive.decisions(KEY).standing()
    assert decision.corrections[0].who.box == RIGHT


@pytest.mark.parametrize("keys", ["1", "gc"])
def test_a_tab_that_a_retraction_left_stale_saves_nothing(simulator, open_review, keys):
    simulator.add(KEY, doubtful_men())
    simulator.add(key_of("poets"), women(1, of=1))
    review = open_review()
    review.press(*keys[:-1])
    review.says("Confirm all 12" if "g" in keys else "Confirm: Man")
    simulator.archive.retract(Retraction(key=KEY, reason="a mistake", author="x", was_published=False))
    press_and_fail(review, keys[-1])
    review.says("no longer in the archive", "#failure")
    review.click("Show things as they now are")
    review.says("The queue is empty")
    assert not simulator.archive.folder(KEY).exists()
