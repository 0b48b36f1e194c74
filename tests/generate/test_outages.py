"""Rate limits, billing and empty answers from hosted models."""

import signal
import threading
from datetime import UTC, datetime

import pytest
import time_machine

from ourworld.support.errors import OurworldError
from tests.harness.fake_providers import FakeGemini, FakeOpenAI
from tests.harness.generation import opened, outcomes_of, requests_for, until_error

NO_HINT = {"retry-after-ms": None}
RETRY_INFO = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "53s"}]
OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."


@pytest.fixture(params=[FakeOpenAI, FakeGemini])
def server(request):
    with request.param() as server:
        yield server


def error(status, message="Slow down.", headers=None, **more):
    return status, {"error": {"code": status, "message": message} | more}, NO_HINT | (headers or {})


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (error(429, headers={"retry-after": 200}), 200),
        (error(429, headers={"retry-after": "Sat, 02 Jan 2027 12:01:30 GMT"}), 90),
        (error(429, f"{OVER_QUOTA}\nPlease retry in 53.5s."), 53.5),
        (error(429, "Please try again in 1m20s. Visit 3 sites."), 80),
        (error(429, "Retry after 20 seconds"), 20),
        (error(429, headers={"retry-after": "soon"}), 15),
        (error(503, headers={"retry-after": 7}), 7),
    ],
)
def test_it_waits_as_long_as_it_is_told(server, waits, answer, seconds):
    server.answer = lambda request: len(server.requests) == 1 and answer
    with time_machine.travel(datetime(2027, 1, 2, 12, tzinfo=UTC), tick=False):
        assert outcomes_of(requests_for(1), **server.settings(retries=1))[0].status == "ok"
    assert waits == [seconds]


def test_geminis_retry_info_is_read(waits):
    with FakeGemini() as server:
        server.answer = lambda request: len(server.requests) == 1 and error(429, OVER_QUOTA, details=RETRY_INFO)
        assert outcomes_of(requests_for(1), **server.settings(retries=1))[0].status == "ok"
    assert waits == [53]


@pytest.mark.parametrize(("headers", "expected"), [({}, [15, 30, 60]), ({"retry-after": 86_400}, [])])
def test_a_limit_that_never_lifts_ends_the_model_for_this_run(server, waits, headers, expected):
    server.answer = lambda request: error(429, headers=headers)
    with pytest.raises(OurworldError, match="rate limit"):
        outcomes_of(requests_for(9), **server.settings(retries=3, concurrency=1))
    assert (waits, len(server.requests)) == (expected, len(expected) + 1)


def test_a_request_keeps_its_place_while_others_get_through(server, monkeypatch):
    others, refused = threading.Semaphore(0), threading.Semaphore(0)

    def answer(request):
        if request.seed:
            refused.acquire(timeout=20)
        elif sum(each.seed == 0 for each in server.requests) <= 4:
            return error(429)
        return None

    def wait(backlog, seconds):
        refused.release()
        return others.acquire(timeout=20)

    server.answer = answer
    monkeypatch.setattr("ourworld.generate.stream.Backlog.wait", wait)
    with opened(**server.settings(retries=1, concurrency=2)) as model:
        assert len([others.release() for _ in model.generate(requests_for(5))]) == 5


def test_ctrl_c_does_not_sit_out_a_wait(server):
    def answer(request):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return error(429, headers={"retry-after": 590})

    server.answer = answer
    with opened(**server.settings(retries=3, concurrency=1)) as model:
        until_error(model, requests_for(2), KeyboardInterrupt)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        (FakeOpenAI, error(402, "Pay.")),
        (FakeGemini, error(402, "Pay.")),
        (FakeOpenAI, error(429, OVER_QUOTA, code="insufficient_quota")),
        (FakeOpenAI, error(429, code="project_spend_limit_exceeded")),
        (FakeOpenAI, error(400, code="billing_hard_limit_reached")),
        (FakeGemini, error(429, "Your prepayment credits are depleted.")),
        (FakeGemini, error(429, f"{OVER_QUOTA} Quota exceeded for metric: requests, limit: 0", details=RETRY_INFO)),
    ],
)
def test_billing_is_called_billing_and_is_not_retried(waits, kind, answer):
    with kind() as server, opened(**server.settings(retries=3, concurrency=1)) as model:
        server.answer = lambda request: answer
        message = str(until_error(model, requests_for(5))[1])
    assert "a billing problem" in message
    assert "later" not in message
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (FakeOpenAI, {"created": 1, "data": []}),
        (FakeOpenAI, {"created": 1, "data": None}),
        (FakeOpenAI, {"created": 1, "data": [{"b64_json": ""}]}),
        (FakeOpenAI, {"created": 1, "data": [None]}),
        (FakeGemini, {"candidates": []}),
        (FakeGemini, {"candidates": [{}]}),
        (FakeGemini, {"candidates": [{"finishReason": "STOP", "content": {"parts": []}}]}),
    ],
)
def test_an_empty_answer_is_an_outage_and_few_are_bought(kind, body):
    with kind() as server, opened(**server.settings(retries=3, concurrency=2)) as model:
        server.answer = lambda request: (200, body)
        finished, raised = until_error(model, requests_for(40))
    assert (finished, len(server.requests)) == ([], 6)
    assert "Run again later" in str(raised)


@pytest.mark.parametrize("answer", [(200, {}), error(400, "Not this one.")])
def test_a_prompt_that_always_fails_does_not_keep_the_others_from_being_drawn(server, answer):
    server.answer = lambda request: request.prompt == "cursed" and answer
    with opened(**server.settings()) as model:
        finished, _ = until_error(model, requests_for(20, "cursed", "a nurse"))
    assert [outcome.request.prompt for outcome in finished] == ["a nurse"] * 20
