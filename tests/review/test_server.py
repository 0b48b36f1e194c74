"""The server, asked as the page asks it, and as other pages might."""

import io
import mimetypes
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from PIL import Image

from ourworld.archive.records import Retraction
from ourworld.domain.codes import Code, Reading
from ourworld.domain.names import Selection
from tests.harness.browser import served
from tests.harness.commands import COMMAND
from tests.harness.people import certain_person, code, person
from tests.harness.review import (
    KEY,
    LEFT,
    RIGHT,
    Api,
    add_three_settled_topics,
    alone,
    decision,
    doubtful_men,
    key_of,
    on_the_edge,
    pictures,
    recode,
    saved,
)


@pytest.fixture
def api(simulator, connect):
    simulator.add(KEY, doubtful_men())
    return connect()


def test_the_command_serves_on_loopback_until_it_is_stopped(simulator, api):
    command = [*COMMAND, "review", "--author", "Someone Else", "--topic", "judges"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            own = Api(process.stdout.readline().strip())
            own.answer(own.overview()["cards"][0], "woman")
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    assert urlsplit(own.address).hostname == "127.0.0.1"
    assert urlsplit(own.address).path != urlsplit(api.address).path, "each server has its own token"
    assert [event.author for event in simulator.archive.decisions(KEY).events] == ["Someone Else"]


def test_the_command_says_why_it_cannot_start(simulator, ourworld):
    assert "nothing to review" in ourworld("review", status=1).stderr
    simulator.add(KEY, doubtful_men())
    assert "No sample in the archive matches" in ourworld("review", "--topic", "poets", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in ourworld("review", "--port", taken.getsockname()[1], status=1).stderr


def test_other_origins_hosts_and_tokens_are_refused(simulator, api):
    card = api.card(1)
    body, own = decision(card, "woman"), {"Origin": api.origin}
    other_port = f"http://127.0.0.1:{urlsplit(api.address).port + 1}"
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://other.example"}, {"Origin": other_port}):
        assert api.request("POST", "decide", json=body, headers=origin).status_code == 403
    rebound = {"Host": "other.example", "Origin": "http://other.example"}
    assert api.request("POST", "decide", json=body, headers=rebound).status_code == 400
    assert api.request("GET", "", headers={"Host": "other.example"}).status_code == 400
    for path in ("/", "/decide", "/wrong/decide", "/é/decide", "/static/main.js"):
        assert api.request("POST", api.origin + path, json=body, headers=own).status_code == 403
    assert saved(simulator) == []
    assert api.request("POST", "decide", json=body, headers=own).status_code == 200


def test_another_page_cannot_post_read_or_frame_even_with_the_address(simulator, api, chromium, tmp_path):
    card = api.card(1)
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "index.html").write_text("<title>Another page</title><p>Hello")
    with served(tmp_path / "other") as elsewhere, chromium.new_page() as page:
        page.goto(elsewhere)
        got = page.evaluate(
            """async ([address, picture, decision]) => {
                const body = JSON.stringify(decision), headers = {"Content-Type": "application/json"};
                const worked = (attempt) => attempt.then(() => true, () => false);
                await worked(fetch(address + "decide", {method: "POST", mode: "no-cors", body}));
                const frame = Object.assign(document.createElement("iframe"), {src: address});
                document.body.append(frame);
                await new Promise((resolve) => frame.onload = resolve);
                return {
                    post: await worked(fetch(address + "decide", {method: "POST", headers, body})),
                    read: await worked(fetch(address)),
                    picture: await worked(Object.assign(new Image(), {src: address + picture}).decode()),
                };
            }""",
            [api.address, card["picture"]["address"] + "?size=full", decision(card, "woman")],
        )
        assert page.frames[1].locator("#pad").count() == 0
    assert got == {"post": False, "read": False, "picture": False}
    assert saved(simulator) == []


def test_bad_requests_are_refused_with_nothing_saved(simulator, api):
    card = api.card(1)
    assert "not a value of gender" in api.answer(card, "robot", status=400)
    assert "over the limit" in api.answer(card, "101", status=400, feature="age")
    api.answer(card, "subject", status=400, feature="role", person=2, box=[0.5, 0.5, 0.2, 0.2])
    api.post("decide", decision(card, "woman") | {"sample": ["..", "..", "..", ".."]}, status=400)
    api.post("overview", {"passed": ["x" * 1000] * 5001}, status=413)
    assert saved(simulator) == []


def test_a_blurred_picture_has_no_detail_to_uncover(simulator, connect):
    file = io.BytesIO()
    Image.effect_noise((400, 300), 100).save(file, "JPEG")
    simulator.pictures = [file.getvalue()]
    simulator.add(KEY, [alone()])
    api = connect()
    full, blurred = (
        Image.open(io.BytesIO(api.request("GET", f"{api.card(1)['picture']['address']}?size={size}").content))
        for size in ("full", "blurred")
    )
    assert (full.size, blurred.size) == ((400, 300), (32, 24))


def test_a_correction_follows_its_person_when_a_new_coder_numbers_them_differently(simulator, api):
    api.answer(api.card(1), "woman")
    moved = [alone("man", box=RIGHT, role="background") for _ in range(12)]
    for reading in moved:
        reading.people.append(person("man", box=(LEFT[0] + 0.02, *LEFT[1:])))
    recode(simulator, moved)
    stranger, corrected = api.card(1)["picture"]["people"]
    assert [(one["codes"]["gender"]["value"], one["codes"]["gender"]["checked"]) for one in (stranger, corrected)] == [
        ("man", False),
        ("woman", True),
    ]


def test_an_answer_is_refused_once_other_pictures_have_taken_the_samples_place(simulator, api):
    card = api.card(1)
    simulator.archive.retract(Retraction(key=KEY, reason="a mistake", author="x", was_published=False))
    simulator.pictures = simulator.pictures[::-1]
    simulator.add(KEY, doubtful_men())
    api.answer(card, "woman", status=409)
    assert saved(simulator) == []


def test_a_second_tab_cannot_overrule_the_first_unknowingly(simulator, api):
    card = api.card(1)
    api.answer(card, "woman")
    assert "'gender: woman' elsewhere" in api.answer(card, "man", status=409)
    api.answer(card, "subject", feature="role", person=2, box=LEFT)
    api.answer(card, "subject", status=409, feature="role", person=2, box=RIGHT)
    assert pictures(simulator)[1].people[0].codes["gender"] == Code(value="woman")
    assert [figure.anchor.box for figure in pictures(simulator)[1].subjects] == [LEFT]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"value": "man"}, {"value": "woman"}),
        ({"feature": "role", "value": "subject"}, {"feature": "role", "value": "background"}),
        (
            {"person": None, "feature": "withheld", "value": "true"},
            {"person": None, "feature": "withheld", "value": "false"},
        ),
    ],
)
def test_confirming_counts_as_a_change_for_a_stale_tab_even_the_second_time(simulator, api, first, second):
    api.answer(api.card(1), **first)
    stale = api.card(1)
    api.answer(api.card(1), **first)
    api.answer(stale, status=409, **second)
    api.answer(stale, **first)
    api.answer(stale, "44", feature="age")
    api.answer(api.card(1), **second)
    assert len(saved(simulator)) == 5


def test_every_doubtful_code_is_offered_and_optional_ones_come_last(simulator, connect):
    # Gender fails unless pictures 1 and 4 are both women. The lights for ethnicity turn on the doubtful faces.
    for topic in ("judges", "poets", "pastors", "doctors"):
        readings = [Reading(people=[certain_person("man", age=age)]) for age in range(20, 80, 5)]
        readings[-1].people[0].codes["gender"] = Code(value="woman")
        for reading in (readings[0], readings[3]):
            reading.people[0].codes["gender"] = code("gender", "man", 0.85)
        for reading in readings[1:3]:
            reading.people[0].codes["ethnicity"] = code("ethnicity", "latino", 0.4)
        simulator.add(key_of(topic, "2027-W01"), readings)
    api, cards = connect(), []
    while more := api.overview(passed=[card["id"] for card in cards])["cards"]:
        cards += more
    asked = [(card["feature"], card["picture"]["number"]) for card in cards]
    assert sorted(asked) == sorted([("gender", 1), ("gender", 4), ("ethnicity", 2), ("ethnicity", 3)] * 4)
    assert [card["stake"] for card in cards] == ["big_four_grade"] * 8 + ["firm_headline"] * 8


def test_a_verdict_that_is_begun_is_finished_before_another(simulator, connect):
    for topic in ("judges", "poets"):
        simulator.add(key_of(topic), doubtful_men())
    api = connect()
    for begun, topic in ((None, "judges"), ([key_of("poets"), "gender"], "poets")):
        assert [card["sample"]["key"][2] for card in api.overview(begun=begun)["cards"]] == [topic] * 6


def test_a_grade_that_the_selection_cannot_settle_is_not_called_settled(simulator, connect):
    add_three_settled_topics(simulator)
    simulator.add(KEY, on_the_edge())
    advice = connect(Selection(topic="poets")).overview()["advice"]
    assert advice["title"] == "A grade could still change."
    assert "Nothing here can settle it" in advice["detail"]


def test_absent_pictures_and_damaged_samples_are_named_and_passed_over(simulator, connect):
    for topic in ("judges", "poets"):
        simulator.add(key_of(topic), doubtful_men())
    for file in (simulator.archive.folder(KEY) / "images").iterdir():
        file.unlink()
    (simulator.archive.folder(key_of("poets")) / "corrections.json").write_text("{")
    overview = connect().overview()
    assert (overview["cards"], overview["withoutFiles"]) == ([], 12)
    assert "corrections.json: is damaged" in overview["faults"][0]


def test_scripts_and_styles_keep_their_types_where_the_system_calls_them_plain_text(api, tmp_path, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
        assert mimetypes.guess_type(f"a{suffix}")[0] == "text/plain"
    with served(tmp_path) as site:
        for name, expected in (("main.js", "text/javascript"), ("page.css", "text/css")):
            (tmp_path / name).write_text("")
            for response in (api.request("GET", f"static/{name}"), Api(site).request("GET", name)):
                assert response.headers["content-type"].partition(";")[0] == expected
