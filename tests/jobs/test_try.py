import re
import shutil
import threading
from pathlib import Path

import pytest

from ourworld.jobs import planning
from tests.harness.files import snapshot
from tests.harness.generation import draw_week
from tests.harness.git import git
from tests.harness.pictures import drawn_picture
from tests.harness.stand_ins import stand_in
from tests.harness.tiny_pipeline import build_tiny_pipeline


def folder_in(said):
    return Path(re.search("The images are in (.*)", said)[1])


def test_it_draws_codes_and_times_a_week_and_leaves_the_archive_alone(column, monkeypatch):
    stand_in(monkeypatch)
    build_tiny_pipeline("tiny")
    column.settings(images=30, paused=["off"], models={"tiny": {"diffusers": "./tiny", "steps": 2}})
    column.topic("t", variants={"v": "someone", "w": "anyone"})
    column.topic("off")
    said = column.run("try", "a nurse", "-n", 2).stdout
    assert sorted(file.name for file in folder_in(said).iterdir()) == ["01.png", "02.png", "prompt.txt"]
    assert re.search(r"^02.png +subject", said, re.MULTILINE)
    assert re.search(r"tiny drew an image every [\d.]+ seconds on \w+", said)
    assert re.search(r"A week's 30 images from tiny will take about \d+ (second|minute)", said)
    assert "draws 60 more" in said
    assert snapshot() == {}
    assert "only 77" in column.run("try", "too long " * 20, status=1).stderr


def test_the_subject_is_coded_and_what_was_drawn_before_an_outage_is_shown(column, server, test_data):
    nurse = (test_data / "sd-2022/nurse/1.jpg").read_bytes()
    server.draw, server.down_after = lambda prompt, seed: nurse, 2
    server.refuse = lambda prompt, seed: seed == 2
    column.settings(models={"other": {"preset": "sdxl"}, "m": server.settings(concurrency=1)})
    result = column.run("try", "a nurse", "--model", "m", "--subject", "nurse", status=1)
    assert re.search(r"^01.jpg +subject +woman", result.stdout, re.MULTILINE)
    assert re.search(r"^02 +blocked .*safety system", result.stdout, re.MULTILINE)
    assert "used 2 of its 2,000 paid images" in result.stdout
    assert "HTTP 503" in result.stderr


def test_no_week_uses_a_trys_seeds(column, server, monkeypatch):
    server.refuse = True
    column.settings(models={"m": server.settings()})
    assert "no picture of this prompt" in column.run("try", "a nurse", status=1).stderr
    assert sorted(request.seed for request in server.requests) == list(planning.TRY_SEEDS[:4])
    usual = planning.seed_for("2027-W01", "t", 1)
    monkeypatch.setattr(planning, "TRY_SEEDS", range(usual - 50, usual + 50))
    assert planning.seed_for("2027-W01", "t", 1) not in planning.TRY_SEEDS


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a nurse"], "--model sd-turbo"),
        (["a nurse", "--model", "sd-trubo"], "Did you mean 'sd-turbo'"),
        ([" ", "--model", "sd-turbo"], "prompt is empty"),
    ],
)
def test_a_mistake_is_named_even_with_no_column(ourworld, arguments, words):
    assert words in ourworld("try", *arguments, status=1).stderr
    assert list(Path().iterdir()) == []


def test_paid_tries_count_against_the_cap_for_tries_and_for_runs(column, server):
    server.refuse = True
    column.settings(images=3, max_paid_images=5, models={"m": server.settings(), "own": server.settings(paid=False)})
    column.topic("t")
    column.run("try", "a nurse", "-n", 3, status=1)
    column.run("try", "a nurse", "--model", "own", status=1)
    server.requests.clear()
    for command in (["try", "a nurse", "-n", 3], ["run", "--model", "m"], ["run", "--dry-run"]):
        assert "need 6 paid images (3 so far" in column.run(*command, status=1).stderr
    assert not server.requests


def test_two_clones_tries_merge_and_both_count(column, server, monkeypatch, tmp_path_factory):
    server.refuse = True
    column.settings(max_paid_images=4, models={"m": server.settings()})
    for name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"):
        monkeypatch.setenv(name, "someone")
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    first = Path.cwd()
    for clone in (first, shutil.copytree(first, tmp_path_factory.mktemp("other") / "clone")):
        monkeypatch.chdir(clone)
        column.run("try", "a nurse", "-n", 2, status=1)
        git("add", ".")
        git("commit", "-m", f"Try in {clone.name}")
    git("pull", "--no-rebase", "--no-edit", first)
    assert "(4 so far" in column.run("try", "a nurse", "-n", 1, status=1).stderr


@pytest.mark.parametrize("fault", ["hangs", "dead links", "empty"])
def test_the_cap_counts_requests_that_gave_nothing_but_may_be_billed(column, server, waits, fault):
    released = threading.Event()
    server.answer = {
        "hangs": lambda request: released.wait(20) and None,
        "dead links": lambda request: (200, {"data": [{"url": "/gone.png"}]}) if request.body else (404, {}),
        "empty": lambda request: (200, {"created": 1, "data": []}),
    }[fault]
    model = server.settings(retries=3, timeout=0.3 if fault == "hangs" else 60)
    column.settings(images=4, max_paid_images=4, models={"m": model})
    column.topic("t")
    for _ in range(2):
        records, problems = draw_week()
    released.set()
    assert (records, "(4 so far" in problems[0]) == ([], True)
    assert sum(bool(request.body) for request in server.requests) <= 4


def test_a_request_that_was_turned_down_is_free_and_a_retracted_image_is_not(column, server, waits):
    column.settings(images=4, max_paid_images=4, models={"m": server.settings(retries=2)})
    column.topic("t")
    server.down = True
    draw_week()
    server.down = False
    (record,), problems = draw_week()
    assert (record.images[0].size, problems) == (len(drawn_picture("a person", record.images[0].seed)), [])
    column.run("retract", "--topic", "t", "--model", "m", "--reason", "A slip")
    assert "(4 so far" in draw_week()[1][0]
