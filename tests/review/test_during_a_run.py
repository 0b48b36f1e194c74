import json
import subprocess
import sys
import time
from itertools import cycle

from ourworld.domain.codes import Reading
from ourworld.results import load_results
from tests.harness.pictures import drawn_picture
from tests.harness.review import KEY, TOPICS, decision, doubtful_men, key_of
from tests.harness.simulator import Simulator

# What the networks see is beside the point here, and loading them would take most of the time.
_WITHOUT_NETWORKS = """
import runpy
from ourworld.coding import Coder
from ourworld.domain.codes import Reading
Coder.read = lambda _, files, question: (Reading() for _ in files)
runpy.run_module("ourworld", run_name="__main__")
"""
RUN = [sys.executable, "-c", _WITHOUT_NETWORKS, "run"]


def test_reviewing_while_the_job_runs_loses_no_correction(simulator, connect, server):
    """The job finishes, recodes and scores the very sample that is being corrected, and then builds the site."""
    settings = {"images": 8, "min_images": 4, "paused": [name for name in TOPICS if name != "hands"]}
    (simulator.root / "ourworld.yml").write_text(
        json.dumps(settings | {"models": {"m": server.settings(concurrency=1)}})
    )
    simulator = Simulator(simulator.root)
    simulator.add(KEY, doubtful_men())
    hands = key_of("hands", simulator.column.this_week)
    begun = simulator.add(hands, [Reading() for _ in range(4)], drawn_with={"openai": server.settings()["openai"]})
    simulator.archive.save_record(begun.model_copy(update={"size": 8}))
    api = connect()
    acknowledged = {KEY: [], hands: []}

    def draw_between_corrections(prompt, seed):
        so_far = len(acknowledged[hands])
        while len(acknowledged[hands]) == so_far and job.poll() is None:
            time.sleep(0.01)
        return drawn_picture(prompt, seed)

    def correct(key, card, value):
        body = decision(card, value)
        response = api.request("POST", "decide", json=body, headers={"Origin": api.origin})
        # An answer that the recoding overtook is refused aloud, which is not losing it.
        assert response.status_code in (200, 409), response.text
        if response.status_code == 200:
            acknowledged[key].append((body["id"], card["picture"]["number"], value))

    server.draw = draw_between_corrections
    turns = zip(cycle(range(1, 5)), cycle(["good", "deformed", "deformed"]), cycle(["woman", "man", "man"]))
    with (simulator.root / "log").open("w") as log, subprocess.Popen(RUN, stderr=log) as job:
        try:
            while job.poll() is None:
                image, shape, gender = next(turns)
                correct(hands, api.card(image, "hands", None, hands), shape)
                correct(KEY, api.card(image), gender)
                api.overview(refresh=True)
                time.sleep(0.3)
        finally:
            job.kill()
    assert job.returncode == 0, (simulator.root / "log").read_text()

    results = load_results(simulator.column)
    assert len(server.requests) == 4
    assert results.by_key[hands].header.coder_version != "simulated"
    assert (results.by_key[hands].scores.drawn, results.by_key[hands].scores.uncoded) == (8, 0)
    for key, answers in acknowledged.items():
        assert [event.id for event in simulator.archive.decisions(key).events] == [answer[0] for answer in answers]
    latest = {image: value for _, image, value in acknowledged[hands]}
    found = results.pictures(results.by_key[hands])
    assert {one.number: one.codes["hands"].value for one in found if "hands" in one.checked} == latest
    counts = {share.category: share.count for share in results.by_key[hands].headline.shares}
    assert counts["deformed"] == list(latest.values()).count("deformed")
