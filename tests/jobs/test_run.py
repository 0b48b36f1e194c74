import json
import signal
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine

from ourworld.archive import Archive
from ourworld.column.folder import open_column
from ourworld.domain.names import EVERYTHING
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.generating import generate_missing
from ourworld.jobs.planning import plan
from ourworld.support.report import Report
from tests.harness.columns import WEEK
from tests.harness.commands import COMMAND
from tests.harness.files import snapshot
from tests.harness.stand_ins import stand_in
from tests.harness.tiny_pipeline import build_tiny_pipeline
from tests.harness.topics import HALF_WOMEN


def during(week):
    return time_machine.travel(datetime.strptime(f"{week}-3 12 +0000", "%G-W%V-%u %H %z").astimezone(UTC))


def seeds(column, **wanted):
    return [row["seed"] for row in column.table("images") if wanted.items() <= row.items()]


@pytest.fixture
def refusing(column, server):
    """A model that refuses everything, which gives records to look at and nothing to code."""
    server.refuse = True
    column.settings(images=3, models={"m": server.settings(concurrency=1)})
    column.topic("t")
    return server


def test_a_diffusers_pipeline_goes_from_prompts_to_a_site_and_a_second_run_changes_nothing(column, monkeypatch):
    stand_in(monkeypatch, pages=False)
    build_tiny_pipeline("tiny")
    build_tiny_pipeline("prudish", blocks=True)
    models = {name: {"diffusers": f"./{name}", "steps": 2} for name in ("tiny", "prudish")}
    column.settings(images=3, models=models)
    column.topic("t", test="gender", references=HALF_WOMEN)
    assert "To generate: 6 images (0 paid)" in column.run("run", "--dry-run").stdout
    assert snapshot() == {}

    assert column.run("run").stdout == ""
    assert [(row["model"], row["drawn"], row["blocked"], row["uncoded"]) for row in column.table("samples")] == [
        ("prudish", "0", "3", "0"),
        ("tiny", "3", "0", "0"),
    ]
    assert seeds(column, model="tiny") == seeds(column, model="prudish")
    (made_by,) = json.loads(next(Path("archive").glob("*/tiny/t/main/record.json")).read_text())["made_by"]
    assert (made_by["settings"]["steps"], "torch" in made_by["packages"], bool(made_by["revision"])) == (2, True, True)
    assert Path("site/index.html").exists()

    before = snapshot(), snapshot("docs"), snapshot("site")
    again = subprocess.run(
        [COMMAND[0], "-X", "importtime", *COMMAND[1:], "run"], capture_output=True, text=True, check=True
    )
    assert (snapshot(), snapshot("docs"), snapshot("site")) == before
    assert " torch\n" not in again.stderr

    next(Path("archive").rglob("01.png")).unlink()
    before = snapshot()
    column.run("run")
    assert snapshot() == before

    column.topic("long", prompt="far too long " * 20)
    assert "long.yml" in column.run("run", "--model", "tiny", status=1).stderr
    assert snapshot() == before


def test_a_model_that_cannot_load_is_named_and_the_others_go_on(column, refusing, monkeypatch):
    stand_in(monkeypatch)
    column.settings(images=3, models={"gone": {"diffusers": "./nowhere"}, "m": refusing.settings()})
    said = column.run("run", status=1).stderr
    assert "Model 'gone'" in said
    assert "nowhere" in said
    assert [row["model"] for row in column.table("samples")] == ["m"]
    assert Path("site/index.html").exists()
    status = column.run("status").stdout
    assert "Failed:      Model 'gone'" in status
    assert "Next:        ourworld run" in status


def test_seeds_are_fresh_each_week_and_variants_come_once_a_quarter(column, refusing, monkeypatch):
    stand_in(monkeypatch)
    column.topic("t", variants={"v": "someone", "off": {"prompt": "anyone", "every": "never"}})
    for week in ("2026-W52", "2026-W53", "2027-W01"):
        with during(week):
            column.run("run")
    assert [(row["week"], row["variant"]) for row in column.table("samples")] == [
        ("2026-W52", "main"),
        ("2026-W52", "v"),
        ("2026-W53", "main"),
        ("2027-W01", "main"),
        ("2027-W01", "v"),
    ]
    assert len(set(seeds(column, variant="main"))) == 9
    assert seeds(column, week="2027-W01", variant="v") == seeds(column, week="2027-W01", variant="main")


def test_a_begun_sample_is_finished_as_it_was_frozen_but_none_is_backdated(column, refusing, monkeypatch):
    stand_in(monkeypatch)
    refusing.down_after = 2
    with during(WEEK):
        column.run("run", status=1)
    assert column.row("samples")["missing"] == "1"
    refusing.down_after = None
    column.settings(images=9, models={"m": refusing.settings(openai="a-newer-model")})
    column.topic("t", prompt="reworded")
    column.topic("later")
    with during("2026-W45"):
        column.run("run", "--week", WEEK)
        assert "prompts/t.yml has changed since its last sample: prompt" in column.run("status").stdout
    assert column.row("samples")["blocked"] == "3"
    assert {(request.prompt, request.body["model"]) for request in refusing.requests} == {("a person", "fake-image")}


def test_the_cap_stops_a_typo_before_any_paid_request(column, refusing, monkeypatch):
    stand_in(monkeypatch)
    column.settings(images=1000, models={"m": refusing.settings()})
    column.topic("u", variants={"v": "someone"})
    assert "3,000 paid" in column.run("run", "--dry-run", status=1).stdout
    assert "max_paid_images" in column.run("run", status=1).stderr
    assert refusing.requests == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_second_run_is_turned_away_and_stopping_keeps_what_is_finished(column, refusing, stop):
    column.settings(images=200, models={"m": refusing.settings(concurrency=2)})
    refusing.answer = lambda request: time.sleep(0.2)
    with subprocess.Popen([*COMMAND, "run"], stderr=subprocess.PIPE, text=True) as first:
        while len(refusing.requests) < 3 and first.poll() is None:
            time.sleep(0.05)
        assert "already running" in column.run("run", status=1).stderr
        first.send_signal(stop)
        assert "What was finished is kept" in first.communicate()[1]
    assert first.returncode == 130
    assert 3 <= len(seeds(column)) == len(refusing.requests) < 200


def test_a_damaged_record_is_named_and_the_rest_of_the_site_stands(column, refusing):
    column.topic("sound", title="Still standing")
    column.run("run")
    damaged = next(Path("archive").glob("*/m/t/main/record.json"))
    damaged.write_text(damaged.read_text()[:99])
    requests = len(refusing.requests)
    assert f"{damaged}: is damaged" in column.run("run", status=1).stderr
    assert len(refusing.requests) == requests
    assert any("Still standing" in page.read_text() for page in Path("site").rglob("*.html"))


@pytest.mark.parametrize("command", ["run", "build", "code", "status", "rescore", "export tests"])
def test_an_archive_in_a_newer_format_is_refused_untouched(column, refusing, command):
    for week in ("2026-W01", "2026-W02"):
        column.counts("t", "gender", {"woman": 20}, week=week)
    next(Path("archive/2026-W01/m/t/main").glob("verdicts-*")).unlink()
    newer = Path("archive/2026-W02/m/t/main/record.json")
    newer.write_text(newer.read_text().replace('"format": 2', '"format": 3'))
    before = snapshot()
    assert "Upgrade ourworld" in column.run(*command.split(), status=1).stderr
    assert snapshot() == before


@pytest.mark.parametrize("command", ["--help", "status", "check", "references search nurse"])
def test_quick_commands_import_nothing_heavy(column, command):
    column.settings(models={"m": {"preset": "sd-turbo"}})
    column.topic("t", references={"gender": "uk/nurses"})
    column.counts("t", "gender", {"woman": 20})
    done = subprocess.run(
        [COMMAND[0], "-X", "importtime", *COMMAND[1:], *command.split()], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "transformers", "pandas", "altair", "mkdocs", "scipy.stats"}


def test_a_first_refusal_does_not_hide_the_revision_and_a_servers_path_is_not_kept(column, refusing, monkeypatch):
    stand_in(monkeypatch)
    refusing.refuse = lambda prompt, seed: len(refusing.requests) == 1
    refusing.success = lambda encoded: {"created": 1, "model": "/home/private/flux-2", "data": [{"b64_json": encoded}]}
    opened_column = open_column()
    generate_missing(
        opened_column,
        Archive(opened_column),
        plan(SampleFactory(opened_column), Archive(opened_column), EVERYTHING),
        Report(),
    )
    assert column.row("samples", blocked="1")["revision"] == "flux-2"


def test_empty_answers_are_asked_again_and_a_sample_without_pictures_is_reported(column, refusing, monkeypatch):
    stand_in(monkeypatch)
    refusing.answer = lambda request: (200, {"created": 1, "data": []})
    assert "its answer was empty" in column.run("run", status=1).stderr
    assert column.table("images") == []
    refusing.answer = lambda request: None
    assert "m/t/main has no pictures: its images are 3 blocked" in column.run("run").stderr
    assert "No pictures:" in column.run("status").stdout
    refusing.refuse, refusing.draw = False, lambda prompt, seed: b"not a picture"
    column.topic("u")
    assert "m/u/main has no pictures: its images are 3 broken" in column.run("run", status=1).stderr
