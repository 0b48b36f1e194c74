"""Small columns to review, and two ways to review them: in a browser, or as the page's own requests."""

import json
import secrets

import httpx2
from playwright.sync_api import expect

from ourworld.domain.codes import Reading
from ourworld.domain.names import SampleKey
from ourworld.results.sample import pictures_of
from tests.harness.columns import WEEK, ColumnUnderTest
from tests.harness.people import code, person, women
from tests.harness.topics import HALF_WOMEN, figures

AUTHOR = "A Reviewer"
KEY = SampleKey(WEEK, "m", "judges")
LEFT, RIGHT, CORNER = (0.1, 0.1, 0.5, 0.9), (0.55, 0.3, 0.95, 0.9), (0.6, 0.0, 0.9, 0.2)

_BY_GENDER = {"test": "gender", "references": HALF_WOMEN}
_TOPICS = {
    **{name: {"subject": name[:-1], **_BY_GENDER} for name in ("judges", "poets", "pastors", "doctors")},
    "nurses": {"test": "age", "references": {"age": figures(**{"0-39": 0.5, "40+": 0.5})}},
    "hands": {
        "test": "hands",
        "features": {"hands": {"coded_by": "person", "categories": {"good": "five fingers", "deformed": "six"}}},
        "references": {"hands": {"at_most": {"deformed": "5%"}}},
    },
    "families": {"count": "everyone", "features": {"children": {"count": "children"}}, **_BY_GENDER},
    "toys": {"features": {"toy": {"categories": [f"kind {letter}" for letter in "abcdefghijkl"]}}},
}
TOPICS = {name: json.dumps({"prompt": f"a picture of {name}", **topic}) for name, topic in _TOPICS.items()}


def key_of(topic, week=WEEK):
    return SampleKey(week, "m", topic)


def alone(*arguments, **codes):
    return Reading(people=[person(*arguments, **codes)])


def doubtful_men(*more):
    """Pictures 1 to 6 are doubtfully men, and are queued from 6 down. The other six are surely women."""
    men = [alone(code("gender", "man", sure)) for sure in (0.51, 0.53, 0.55, 0.57, 0.59, 0.61)]
    return [*men, *(alone("woman") for _ in range(6)), *more]


def on_the_edge():
    """Against an even split 26 women of 40 pass and 27 fail, so the verdict turns on picture 1."""
    return [alone(code("gender", "man", 0.6)), *women(26, of=39)]


def add_three_settled_topics(simulator):
    """Two pass and one fails, so a fourth decides between a Pass and a Distinction."""
    for topic, count in (("poets", 4), ("pastors", 4), ("doctors", 8)):
        simulator.add(key_of(topic), women(count, of=8))


def pictures(simulator, key=KEY):
    return {picture.number: picture for picture in pictures_of(simulator.archive, simulator.archive.record(key))}


def saved(simulator, key=KEY):
    """Each standing decision, as its corrections' image, person, feature and value."""
    return [
        [(fix.image, fix.who and fix.who.person, fix.feature, fix.value) for fix in decision.corrections]
        for decision in simulator.archive.decisions(key).standing()
    ]


def recode(simulator, readings, key=KEY):
    ColumnUnderTest(simulator.root).store_codes(readings, key.topic, key.week, coder="newer")


class Api:
    def __init__(self, address):
        self.address = address
        self.origin = address.rsplit("/", 2)[0]

    def request(self, method, route, **options):
        with httpx2.Client(base_url=self.address, trust_env=False, verify=False, timeout=60) as client:
            return client.request(method, route, **options)

    def post(self, route, body, status=200):
        response = self.request("POST", route, json=body, headers={"Origin": self.origin})
        assert response.status_code == status, response.text
        return response.json() if status == 200 else response.text

    def overview(self, **wanted):
        return self.post("overview", wanted)

    def card(self, image, feature="gender", person=1, key=KEY):
        found = self.post("sample", key)
        (picture,) = [picture for picture in found["pictures"] if picture["number"] == image]
        return {"sample": found["sample"], "picture": picture, "person": person, "feature": feature}

    def answer(self, card, value, status=200, **changes):
        return self.post("decide", decision(card, value, **changes), status)


def decision(card, value, **changes):
    picture = card["picture"]
    answer = {"image": picture["number"], "seen": picture["stamp"], "person": card["person"], "value": value}
    answers = [answer | {"feature": card["feature"], "known": picture["decisions"]} | changes]
    return {"id": secrets.token_hex(6), "sample": card["sample"]["key"], "answers": answers}


_SHORTER_PAUSES = "{ const wait = setTimeout; setTimeout = (f, ms, x) => wait(f, ms <= 2000 ? ms / 10 : ms, x); }"


class ReviewPage:
    def __init__(self, page, address, real_pauses=False):
        self.page, self.address = page, address
        if not real_pauses:
            page.add_init_script(_SHORTER_PAUSES)
        page.goto(address)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("body[data-view]:not([data-busy]):not(:has([inert]))")

    def ready(self):
        self.page.wait_for_selector("body[data-ready]")

    def type(self, *keys):
        """Press each key once the page will take an answer."""
        for key in keys:
            self.ready()
            self.page.keyboard.press(key)

    def press(self, *keys):
        """Type the keys, and wait until all is saved."""
        self.type(*keys)
        self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()
        self.settle()

    def shows(self, image, question):
        expect(self.page.locator(".stage")).to_have_attribute("data-image", str(image))
        expect(self.page.locator("#question")).to_have_text(question)

    def status_is(self, text):
        expect(self.page.locator("#history p")).to_have_text(text)

    def says(self, text, within="body"):
        expect(self.page.locator(within)).to_contain_text(text)
