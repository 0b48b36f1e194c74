"""`schedule`: the weekly job with nobody watching. What is due comes from a stored week, so downtime loses nothing."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime, timedelta
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TextIO, get_args
from zoneinfo import ZoneInfo

import schedule
from pydantic import AwareDatetime, BaseModel

from ourworld.archive import Archive
from ourworld.column.folder import ColumnFolder, open_column
from ourworld.column.settings import ScheduleSettings, Weekday
from ourworld.domain.weeks import monday_of
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file
from ourworld.support.report import log

_TICK_SECONDS = 60
_SECONDS_TO_STOP = 60
_FIRST_WAIT = timedelta(minutes=15)
_LONGEST_WAIT = timedelta(hours=6)
# One model that stays down must not keep the others' results off the site all week.
_ATTEMPTS_BEFORE_PUBLISHING_ANYWAY = 4
_LOG_BYTES = 5_000_000


class _Progress(BaseModel):
    week: str = ""
    done: bool = False
    attempts: int = 0
    retry_at: AwareDatetime | None = None


def slot_in(week: str, settings: ScheduleSettings) -> datetime:
    day = monday_of(week) + timedelta(days=get_args(Weekday).index(settings.day))
    zone = ZoneInfo(settings.timezone) if settings.timezone else None
    return datetime.combine(day, settings.at, zone).astimezone(UTC)


def tick(column: ColumnFolder, launch: Callable[[str], bool]) -> bool:
    """Do what is due, through `launch`, which runs a command and says if it went well. False after a failure."""
    file = column.work_folder / "schedule.json"
    week, settings = column.this_week, column.settings.schedule
    progress = _read_progress(file)
    progress = progress if progress.week == week else _Progress(week=week)
    if progress.done or datetime.now(UTC) < (progress.retry_at or slot_in(week, settings)):
        return True
    progress.attempts += 1
    log.info(f"Running {week}, attempt {progress.attempts}.")
    progress.done = launch("run")
    if settings.publish and (progress.done or progress.attempts >= _ATTEMPTS_BEFORE_PUBLISHING_ANYWAY):
        progress.done = launch("publish") and progress.done
    if progress.done:
        log.info(f"{week} is done.")
    else:
        wait = min(_FIRST_WAIT * 2 ** min(progress.attempts - 1, 10), _LONGEST_WAIT)
        progress.retry_at = datetime.now(UTC) + wait
        log.error(f"{week} is not finished. It will be tried again in {wait.total_seconds() / 60:.0f} minutes.")
    write_file(file, progress.model_dump_json(), durable=True)
    return progress.done


def _read_progress(file: Path) -> _Progress:
    """Reads the schedule's state. Losing its file costs one run that finds nothing to generate."""
    try:
        return _Progress.model_validate_json(file.read_bytes())
    except (OSError, ValueError):
        return _Progress()


class _ToldToStop(Exception):
    """The scheduler was told to stop. That is no failure, so it earns no wait before the next attempt."""


class Scheduler:
    def __init__(self, column: ColumnFolder) -> None:
        self._column = column
        self._stop = threading.Event()
        self._child: subprocess.Popen[str] | None = None
        self._last_fault = ""

    def serve(self, once: bool) -> bool:
        column, file = self._column, self._column.work_folder / "schedule.log"
        busy = f"{column.root.resolve()}: another 'ourworld schedule' is already running."
        with column.sole_lock("schedule", busy), ExitStack() as undo:
            to_file = RotatingFileHandler(file, maxBytes=_LOG_BYTES, backupCount=3, encoding="utf-8")
            to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            log.addHandler(undo.enter_context(closing(to_file)))
            undo.callback(log.removeHandler, to_file)
            for number in (signal.SIGTERM, signal.SIGINT):
                undo.callback(signal.signal, number, signal.signal(number, self._on_signal))
            return self._tick() if once else self._tick_until_stopped(file)

    def _tick_until_stopped(self, log_file: Path) -> bool:
        settings = self._column.settings.schedule
        zone = settings.timezone or "local time"
        log.info(f"Running every {settings.day.title()} at {settings.at:%H:%M} ({zone}). The log is {log_file}.")
        clock = schedule.Scheduler()
        clock.every(_TICK_SECONDS).seconds.do(self._tick)
        clock.run_all()
        while not self._stop.wait(1):
            clock.run_pending()
        log.info("Stopped.")
        return True

    def _tick(self) -> bool:
        try:
            # Read afresh, so that edits to the column need no restart.
            self._column = open_column(self._column.root)
            went_well = tick(self._column, self._launch)
        except _ToldToStop:
            return True
        except (OurworldError, OSError) as error:
            if str(error) != self._last_fault:
                log.error(str(error))
            self._last_fault = str(error)
            return False
        self._last_fault = ""
        return went_well

    def _launch(self, command: str) -> bool:
        """Runs a command in its own process, which frees the GPU when it ends and cannot take the scheduler down."""
        if self._stop.is_set():
            raise _ToldToStop
        child = self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "ourworld", command],
            cwd=self._column.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            # Or Ctrl-C would reach it twice, and the second would cut short its saving of finished work.
            start_new_session=True,
        )
        logging_output = threading.Thread(target=_log_output, args=(child.stdout,), daemon=True)
        logging_output.start()
        minutes = self._column.settings.schedule.stuck_minutes
        finished = _wait_while_working(child, Archive(self._column), minutes * 60)
        if not finished:
            log.error(
                f"'ourworld {command}' has stored nothing for {minutes:g} minutes, so it is being ended. "
                "If it was only slow, raise 'stuck_minutes' under 'schedule' in ourworld.yml."
            )
            _end(child, min(_SECONDS_TO_STOP, minutes * 60))
        logging_output.join(_SECONDS_TO_STOP)
        if self._stop.is_set() and child.returncode:
            raise _ToldToStop
        return finished and child.returncode == 0

    def _on_signal(self, *_: object) -> None:
        self._stop.set()
        if self._child:
            self._child.terminate()


def _log_output(lines: TextIO) -> None:
    with lines:
        for line in lines:
            log.info(line.rstrip())


def _wait_while_working(child: subprocess.Popen[str], archive: Archive, patience: float) -> bool:
    """Waits for the command to end. Gives up, with False, once it has stored nothing for `patience` seconds."""
    seen, since = archive.last_change(), time.monotonic()
    while time.monotonic() - since < patience:
        with suppress(subprocess.TimeoutExpired):
            child.wait(min(_TICK_SECONDS, patience / 4))
            return True
        if (change := archive.last_change()) != seen:
            seen, since = change, time.monotonic()
    return False


def _end(child: subprocess.Popen[str], grace: float) -> None:
    """Let it store what is in hand, then kill it with all that it started, which would keep the GPU."""
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(grace)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
