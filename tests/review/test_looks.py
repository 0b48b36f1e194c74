"""Every view, at laptop and tablet widths, light and dark."""

import pytest

from ourworld.domain.codes import Reading
from tests.harness.browser import DESKTOP, scrolls_sideways, serious_axe_findings, watched_page
from tests.harness.people import person
from tests.harness.review import KEY, RIGHT, doubtful_men, key_of, on_the_edge

TABLET = {"width": 768, "height": 1024}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "light"), (TABLET, "dark")])
def test_each_view_is_accessible_and_asks_only_its_own_server(simulator, open_review, chromium, viewport, scheme):
    readings = doubtful_men(Reading())
    readings[5].people.append(person(role="background", box=RIGHT))
    readings[8].flags = [MARKUP]
    simulator.add(KEY, readings, title=MARKUP, prompt=MARKUP, model_title=MARKUP)
    simulator.add(key_of("judges", "2026-W01"), doubtful_men())
    with watched_page(chromium, viewport=viewport, color_scheme=scheme, has_touch=viewport is TABLET) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        review = open_review(page)
        review.says(MARKUP, ".caption")
        answers = page.locator(".choices").bounding_box()
        assert answers["y"] + answers["height"] < viewport["height"], "answering needs no scrolling"
        for control in (None, "Age", "Grid", "Withheld 1"):
            if control:
                review.click(control)
            review.ready()
            assert serious_axe_findings(page) == []
            assert not scrolls_sideways(page)
        review.says(MARKUP, ".lead")
    assert all(address.startswith(review.address) for address in asked)


def test_an_earlier_quarter_can_be_chosen(simulator, open_review):
    simulator.add(KEY, doubtful_men())
    simulator.add(key_of("poets", "2026-W01"), on_the_edge())
    review = open_review()
    review.says("Judges", ".caption")
    review.page.get_by_label("Quarter").select_option(label="Q1 2026 (1 provisional)")
    review.says("Poets", ".caption")
