import secrets
import signal
import socket

import psutil
import pytest

from ourworld.generate import PromptTooLong
from ourworld.support.errors import OurworldError
from tests.harness.generation import ON_RAY, largest_difference, opened, outcomes_of, requests_for

pytest.importorskip("ray", reason="needs the ray extra")


@pytest.fixture(autouse=True)
def throwaway_token(monkeypatch):
    """Ray would otherwise leave a token in the home folder."""
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())


def our_processes(named=""):
    return [child for child in psutil.Process().children(recursive=True) if named in child.name()]


def test_workers_match_one_process_and_a_killed_workers_images_are_redone(tiny):
    settings = tiny | {"precision": "float32", "batch": 1}
    requests = requests_for(10, "a nurse", "a judge")
    on_sigterm = signal.getsignal(signal.SIGTERM)
    outcomes = []
    with opened(**settings, **ON_RAY) as model:
        assert signal.getsignal(signal.SIGTERM) == on_sigterm
        with pytest.raises(PromptTooLong):
            model.check_prompt("x" * 100)
        sockets = [each for child in our_processes() for each in child.net_connections("tcp")]
        assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets} - {"::1"} == {"127.0.0.1"}
        workers = our_processes("ray::_Worker")
        assert len(workers) == 2
        for outcome in model.generate(requests):
            outcomes.append(outcome)
            if len(outcomes) == 1:
                for worker in workers:
                    worker.kill()
        workers = our_processes("ray::_Worker")
    assert not psutil.wait_procs(workers, timeout=20)[1]
    assert sorted(outcome.request.key for outcome in outcomes) == sorted(request.key for request in requests)
    alone = outcomes_of([outcome.request for outcome in outcomes], **settings)
    assert [outcome.made_by for outcome in outcomes] == [outcome.made_by for outcome in alone]
    assert largest_difference(outcomes, alone) <= 1


def test_a_cluster_that_is_not_running_is_named(tiny):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(OurworldError, match=r"could not be used.*ray: local"):
            opened(**tiny, ray=f"127.0.0.1:{deaf.getsockname()[1]}")
