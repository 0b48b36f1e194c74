import signal
import subprocess
import threading
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
import time_machine

from ourworld.archive import Archive
from ourworld.column.folder import open_column
from ourworld.domain.names import EVERYTHING
from ourworld.jobs import scheduling
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.generating import generate_missing
from ourworld.jobs.planning import plan
from ourworld.jobs.scheduling import tick
from ourworld.support.report import Report
from tests.harness.commands import COMMAND

LONDON = ZoneInfo("Europe/London")
ALWAYS_DUE = {"day": "Monday", "at": "0:00"}


def moments(start, end, step):
    with time_machine.travel(start, tick=False) as clock:
        while (moment := datetime.now(UTC)) < end:
            yield moment
            clock.shift(step)


def day(month, number, year=2026):
    return datetime(year, month, number, tzinfo=UTC)


def test_a_year_with_clock_changes_week_53_downtime_and_outages_has_each_week_at_most_once(column, server):
    # Half past one on a Sunday is the time that London skips in March and repeats in October.
    schedule = {"day": "sunday", "at": "1:30", "timezone": "Europe/London"}
    column.settings(images=1, models={"m": server.settings()}, schedule=schedule)
    column.topic("t")
    server.refuse = True
    opened_column = open_column()
    switched_off = [(day(6, 1), day(6, 17)), (day(8, 1), day(8, 2) + timedelta(hours=15))]
    outages = [(day(9, 6), day(9, 6) + timedelta(hours=9)), (day(11, 14), day(11, 17))]
    finished = {}

    def launch(command):
        report, archive = Report(), Archive(opened_column)
        generate_missing(opened_column, archive, plan(SampleFactory(opened_column), archive, EVERYTHING), report)
        if not report.problems:
            assert opened_column.this_week not in finished
            finished[opened_column.this_week] = datetime.now(LONDON)
        return not report.problems

    # Each tick starts from the stored state alone, so every one of them is a restart.
    for moment in moments(day(3, 2), day(3, 1, 2027), timedelta(minutes=30)):
        server.down = any(start <= moment < end for start, end in outages)
        if not any(start <= moment < end for start, end in switched_off):
            tick(opened_column, launch)

    every_week = {f"2026-W{number}" for number in range(10, 54)} | {f"2027-W{number:02}" for number in range(1, 9)}
    assert every_week - set(finished) == {"2026-W23", "2026-W24", "2026-W46"}
    assert [row["week"] for row in column.table("images")] == sorted(finished)
    late = {week: f"{when:%a %H:%M}" for week, when in finished.items() if f"{when:%a %H:%M}" != "Sun 01:30"}
    assert late.keys() == {"2026-W13", "2026-W31", "2026-W36"}
    assert (late["2026-W13"], late["2026-W31"]) == ("Sun 02:30", "Sun 16:00")


@pytest.mark.parametrize("publish", [False, True])
def test_retries_back_off_and_publishing_needs_switching_on(column, publish):
    column.settings(schedule=ALWAYS_DUE | {"timezone": "UTC", "publish": publish})
    opened_column, launched = open_column(), []

    def launch(command):
        launched.append((command, datetime.now(UTC)))
        return command == "publish"

    for _ in moments(day(3, 2), day(3, 3), timedelta(minutes=5)):
        tick(opened_column, launch)
    runs = [when for command, when in launched if command == "run"]
    assert [(later - earlier) / timedelta(minutes=1) for earlier, later in pairwise(runs)] == [
        15,
        30,
        60,
        120,
        240,
        360,
        360,
    ]
    assert Counter(command for command, _ in launched)["publish"] == (5 if publish else 0)


def test_once_runs_the_real_job_and_publishes(column, server):
    server.refuse = True
    column.settings(
        images=2, models={"m": server.settings()}, schedule=ALWAYS_DUE | {"publish": True}, publish={"folder": "public"}
    )
    column.topic("t")
    for _ in range(2):
        column.run("schedule", "--once")
    assert Path(".ourworld/schedule.log").read_text().count("attempt") == 1
    assert column.row("samples", blocked="2")["published"] == "true"
    assert Path("public/index.html").exists()


def test_sigterm_stops_it_cleanly_in_the_middle_of_a_run(column, server):
    server.refuse = True
    server.answer = lambda request: time.sleep(0.2)
    column.settings(images=200, models={"m": server.settings(concurrency=1)}, schedule=ALWAYS_DUE)
    column.topic("t")
    with subprocess.Popen([*COMMAND, "schedule"], stderr=subprocess.PIPE) as scheduler:
        while len(server.requests) < 2 and scheduler.poll() is None:
            time.sleep(0.05)
        assert "already running" in column.run("schedule", status=1).stderr
        scheduler.send_signal(signal.SIGTERM)
        scheduler.communicate()
    assert scheduler.returncode == 0
    assert 2 <= len(column.table("images")) == len(server.requests) < 200
    assert Path(".ourworld/schedule.log").read_text().endswith("Stopped.\n")
    assert not Path(".ourworld/schedule.json").exists()


@pytest.mark.parametrize("stuck", [True, False])
def test_a_stuck_run_is_ended_and_tried_again_but_a_slow_one_is_left(column, server, monkeypatch, stuck):
    """The scheduler's clock moves on an hour with each image, and runs on while a request hangs."""
    released, server.refuse = threading.Event(), True
    hours = [0]

    def answer(request):
        if stuck and len(server.requests) == 2:
            while not released.wait(0.05):
                hours[0] += 1
        elif not stuck:
            # By the third reading, the scheduler has looked at the archive and seen the last image.
            readings.clear()
            while len(readings) < 3:
                time.sleep(0.01)
            hours[0] += 1

    readings = []
    server.answer = answer
    clock = SimpleNamespace(monotonic=lambda: readings.append(1) or hours[0] * 3600)
    monkeypatch.setattr(scheduling, "time", clock)
    monkeypatch.setattr(scheduling, "_TICK_SECONDS", 0.02)
    monkeypatch.setattr(scheduling, "_SECONDS_TO_STOP", 0.5)
    column.settings(
        images=4, models={"m": server.settings(concurrency=1)}, schedule=ALWAYS_DUE | {"stuck_minutes": 150}
    )
    column.topic("t")
    said = column.run("schedule", "--once", status=int(stuck)).stderr
    released.set()
    assert ("stored nothing for 150 minutes" in said, "tried again in 15 minutes" in said) == (stuck, stuck)
    assert len(column.table("images")) == (1 if stuck else 4)
