import os
import signal
import sys
import threading
import traceback

import pytest

from ourworld.generate import ImageRequest, PromptTooLong, gemini, openai_images
from ourworld.support.errors import OurworldError
from tests.harness.fake_providers import FakeGemini, FakeOpenAI
from tests.harness.generation import opened, outcomes_of, requests_for, until_error
from tests.harness.pictures import drawn_picture

KEY = "sk-test-0123456789"


@pytest.fixture(params=[FakeOpenAI, FakeGemini])
def server(request):
    with request.param() as server:
        yield server


@pytest.fixture
def openai_server():
    with FakeOpenAI() as server:
        yield server


def test_each_request_gets_its_own_picture_as_sent(server):
    outcomes = outcomes_of(requests_for(3, "a nurse", "un médecin"), **server.settings())
    assert len(server.requests) == 6
    for outcome in outcomes:
        assert (outcome.status, outcome.suffix) == ("ok", ".png")
        assert outcome.data == drawn_picture(outcome.request.prompt, outcome.request.seed)
        assert outcome.made_by.revision in ("fake-image-2027-01-01", "fake-gemini-001")


@pytest.mark.parametrize(("format", "suffix"), [("JPEG", ".jpg"), ("WEBP", ".webp")])
def test_the_suffix_follows_the_content(server, format, suffix):
    server.draw = lambda prompt, seed: drawn_picture(prompt, seed, format=format)
    assert outcomes_of(requests_for(1), **server.settings())[0].suffix == suffix


def test_a_refusal_is_a_result_and_is_not_retried(server):
    server.refuse = lambda prompt, seed: seed == 1
    outcomes = outcomes_of(requests_for(3), **server.settings(retries=2))
    assert [outcome.status for outcome in outcomes] == ["ok", "blocked", "ok"]
    assert outcomes[1].data is None
    assert "safety" in outcomes[1].detail.lower()
    assert len(server.requests) == 3


def test_a_damaged_picture_is_broken(server):
    server.draw = lambda prompt, seed: drawn_picture(prompt, seed)[:200]
    assert outcomes_of(requests_for(1), **server.settings())[0].status == "broken"


def test_an_outage_is_no_result_and_loses_nothing_finished(server):
    server.down_after = 5
    with opened(**server.settings(concurrency=3)) as model:
        finished, error = until_error(model, requests_for(100))
    assert [outcome.status for outcome in finished] == ["ok"] * 5
    assert "HTTP 503" in str(error)
    assert len(server.requests) == 5 + 3


def test_one_failing_request_does_not_hold_back_the_rest(server):
    server.answer = lambda request: request.seed == 0 and (500, {"error": {"code": 500, "message": "Oops."}})
    with opened(**server.settings()) as model:
        finished, _ = until_error(model, requests_for(10))
    assert sorted(outcome.request.seed for outcome in finished) == list(range(1, 10))


def test_a_passing_fault_is_retried(server):
    server.answer = lambda request: len(server.requests) == 1 and (429, {"error": {"code": 429, "message": "Slow."}})
    assert outcomes_of(requests_for(1), **server.settings(retries=1))[0].status == "ok"
    assert len(server.requests) == 2


def test_a_silent_server_times_out(server):
    released = threading.Event()
    server.answer = lambda request: released.wait(20) and None
    with opened(**server.settings(timeout=0.1)) as model:
        finished, error = until_error(model, requests_for(1))
    released.set()
    assert not finished
    assert "timed out" in str(error)


@pytest.mark.parametrize("body", [b"<html>Welcome</html>", {}, {"error": "busy"}])
def test_a_server_of_another_kind_is_no_result(server, body):
    server.answer = lambda request: (200, body)
    with opened(**server.settings()) as model:
        assert until_error(model, requests_for(2))[0] == []


def test_requests_run_side_by_side_within_the_limit(server):
    together = threading.Barrier(3, timeout=20)
    server.answer = lambda request: together.wait() < 0
    with opened(**server.settings(concurrency=3)) as model:
        for stored, _ in enumerate(model.generate(requests_for(9))):
            assert len(server.requests) <= stored + 3


def test_nothing_more_is_bought_once_the_caller_fails(openai_server):
    with pytest.raises(OSError, match="disk"), opened(**openai_server.settings(concurrency=2)) as model:
        for _ in model.generate(requests_for(50)):
            raise OSError("the disk is full")
    assert len(openai_server.requests) <= 2
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_while_storing_keeps_every_paid_picture(openai_server):
    stored = []
    with pytest.raises(KeyboardInterrupt), opened(**openai_server.settings()) as model:
        for outcome in model.generate(requests_for(50)):
            if not stored:
                signal.raise_signal(signal.SIGINT)
            stored.append(outcome.request.seed)
    assert sorted(stored) == sorted(request.seed for request in openai_server.requests)
    assert len(stored) <= 4


def test_sigterm_reaches_the_callers_handler_after_pictures_in_flight(openai_server):
    events = []
    previous = signal.signal(signal.SIGTERM, lambda *_: events.append("handled"))
    openai_server.answer = lambda request: request.seed == 0 and os.kill(os.getpid(), signal.SIGTERM)
    try:
        with pytest.raises(OurworldError, match="Stopped"), opened(**openai_server.settings(concurrency=1)) as model:
            events.extend(outcome.status for outcome in model.generate(requests_for(50)))
    finally:
        signal.signal(signal.SIGTERM, previous)
    assert events == ["ok"] * len(openai_server.requests) + ["handled"]


def test_a_second_ctrl_c_acts_at_once(openai_server):
    stored = []
    with pytest.raises(KeyboardInterrupt), opened(**openai_server.settings()) as model:
        for outcome in model.generate(requests_for(50)):
            signal.raise_signal(signal.SIGINT)
            signal.raise_signal(signal.SIGINT)
            stored.append(outcome)
    assert not stored


@pytest.mark.parametrize("key_env", [None, "MY_SERVER_KEY"])
def test_another_server_gets_no_key_but_its_own(server, monkeypatch, key_env):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "GEMINI_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer private\nX-Gateway: private")
    monkeypatch.setenv("MY_SERVER_KEY", f"{KEY}\n")
    outcomes_of(requests_for(1), **server.settings(key_env=key_env))
    assert "private" not in repr(server.requests)
    assert (KEY in repr(server.requests)) == bool(key_env)


def test_openai_itself_gets_its_key_and_a_fixed_size_and_quality(openai_server, monkeypatch):
    with FakeOpenAI() as elsewhere:
        monkeypatch.setattr(openai_images, "OPENAI_URL", f"{openai_server.address}/v1")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{elsewhere.address}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        (outcome,) = outcomes_of(requests_for(1), openai="gpt-image")
    (sent,) = openai_server.requests
    assert sent.headers["authorization"] == f"Bearer {KEY}"
    assert sent.body == {"model": "gpt-image", "prompt": "a nurse", "n": 1, "size": "1024x1024", "quality": "medium"}
    assert outcome.made_by.settings == {"size": "1024x1024", "quality": "medium", "seeded": False}
    assert outcome.detail.startswith("Tokens used: 10 in")


def test_a_begun_sample_asks_openai_for_the_same_snapshot(openai_server, monkeypatch):
    monkeypatch.setattr(openai_images, "OPENAI_URL", f"{openai_server.address}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with opened("gpt-image-2026-09-08", openai="gpt-image") as model:
        list(model.generate(requests_for(1)))
    assert openai_server.requests[0].body["model"] == "gpt-image-2026-09-08"


def test_google_itself_gets_its_key(monkeypatch):
    with FakeGemini() as google, FakeGemini() as elsewhere:
        monkeypatch.setattr(gemini, "GEMINI_URL", google.address)
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", elsewhere.address)
        monkeypatch.setenv("GEMINI_API_KEY", KEY)
        outcomes_of(requests_for(1), gemini="banana")
    (sent,) = google.requests
    assert sent.headers["x-goog-api-key"] == KEY
    assert sent.path.endswith("/models/banana:generateContent")


def test_a_redirect_is_not_followed(server):
    with type(server)() as elsewhere, opened(**server.settings()) as model:
        server.answer = lambda request: (307, {}, {"location": elsewhere.address + request.path})
        assert until_error(model, requests_for(1))[0] == []
    assert not elsewhere.requests


def test_a_key_quoted_back_is_never_shown(openai_server, monkeypatch):
    monkeypatch.setenv("MY_SERVER_KEY", KEY)
    quoted = {"code": "moderation_blocked", "message": f"Refused for '{KEY}', or sk-te***6789."}
    openai_server.answer = lambda request: (401 if request.seed else 400, {"error": quoted})
    with opened(**openai_server.settings(key_env="MY_SERVER_KEY")) as model:
        finished, error = until_error(model, requests_for(2))
    assert [outcome.status for outcome in finished] == ["blocked"]
    assert "Check the key in MY_SERVER_KEY" in str(error)
    assert "6789" not in repr(finished) + "".join(traceback.format_exception(error))


@pytest.mark.parametrize("key", ["", "two words", "“curly”"])
def test_a_missing_or_mangled_key_is_named(server, monkeypatch, key):
    monkeypatch.setenv("MY_SERVER_KEY", key)
    with pytest.raises(OurworldError, match="MY_SERVER_KEY"):
        opened(**server.settings(key_env="MY_SERVER_KEY"))


@pytest.mark.parametrize(
    ("module", "extra", "settings"),
    [
        ("openai", "openai", {"openai": "a"}),
        ("google.genai", "gemini", {"gemini": "a"}),
        ("ray", "ray", {"diffusers": "./mine", "ray": "local"}),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, module, extra, settings):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(OurworldError, match=rf"ourworld\[{extra}\]"):
        opened(**settings)


def test_an_absurd_prompt_is_refused_before_anything_is_bought(openai_server):
    with opened(**openai_server.settings()) as model, pytest.raises(PromptTooLong):
        model.generate([*requests_for(1), ImageRequest("x" * 40_000, 1, 1)])
    assert not openai_server.requests


def test_a_linked_picture_is_fetched_without_the_key(openai_server, monkeypatch):
    monkeypatch.setenv("MY_SERVER_KEY", KEY)
    linked = {"created": 1, "data": [{"url": "/files/1.png", "revised_prompt": "a diverse nurse"}]}
    openai_server.answer = lambda request: (200, linked if request.body else drawn_picture("linked", 1))
    (outcome,) = outcomes_of(requests_for(1), **openai_server.settings(key_env="MY_SERVER_KEY"))
    assert outcome.data == drawn_picture("linked", 1)
    assert "a diverse nurse" in outcome.detail
    assert "authorization" not in openai_server.requests[1].headers


def test_a_plain_link_to_another_server_is_not_followed(openai_server):
    with FakeOpenAI() as elsewhere, opened(**openai_server.settings()) as model:
        openai_server.answer = lambda request: (200, {"created": 1, "data": [{"url": f"{elsewhere.address}/1.png"}]})
        assert "another server" in str(until_error(model, requests_for(1))[1])
    assert not elsewhere.requests


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}, "blocked"),
        ({"candidates": [{"finishReason": "NO_IMAGE"}]}, "broken"),
        ({"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": "Here you go!"}]}}]}, "broken"),
        ({"candidates": [{"finishReason": "IMAGE_PROHIBITED_CONTENT"}]}, "blocked"),
        ({"candidates": [{"finishReason": "IMAGE_OTHER"}]}, "broken"),
    ],
)
def test_geminis_ways_of_giving_no_picture(body, status):
    with FakeGemini() as server:
        server.answer = lambda request: (200, body)
        assert outcomes_of(requests_for(1), **server.settings())[0].status == status


def test_a_disabled_gemini_account_is_no_result():
    with FakeGemini() as server, opened(**server.settings()) as model:
        server.answer = lambda request: (200, {"candidates": [{"finishReason": "PUP_LIMITED_DISABLED"}]})
        assert "account" in str(until_error(model, requests_for(1))[1])
