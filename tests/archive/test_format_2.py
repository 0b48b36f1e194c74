"""A column in archive format 2 always opens whole, with the same results."""

import json
import shutil
from pathlib import Path

import pytest
import time_machine

from ourworld.archive import Archive
from ourworld.archive.events import Event
from ourworld.archive.paid import paid_this_week
from ourworld.archive.records import Codes, Decision, Record, Rescoring, Verdicts
from ourworld.column.folder import open_column
from tests.harness.columns import ColumnUnderTest, assert_same_export, results_of
from tests.harness.files import snapshot
from tests.harness.stand_ins import stand_in

STORED = Path(__file__).with_name("format-2")
EXPORTS = sorted((STORED / "exports").glob("*.csv"))
EVENTS = {kind.__name__.lower(): kind for kind in Event.__args__}
SCHEMAS = EVENTS | {
    "record": Record,
    "codes": Codes,
    "verdicts": Verdicts,
    "rescoring": Rescoring,
    "decision": Decision,
}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path / "column")
    return ColumnUnderTest()


def values_by_path(value, path=()):
    if not (isinstance(value, dict | list) and value):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: found for name, part in parts for at, found in values_by_path(part, (*path, name)).items()}


def test_every_value_in_every_kind_of_file_is_read():
    kinds = set()
    for file in (STORED / "column/archive").rglob("*.json"):
        kinds.add(kind := file.stem.partition("-")[0])
        written = values_by_path(json.loads(file.read_bytes()))
        read = values_by_path(SCHEMAS[kind].model_validate_json(file.read_bytes()).model_dump(mode="json"))
        # An empty mapping stands for defaults, which reading fills in.
        assert {at: value for at, value in written.items() if value != {} and read.get(at, ...) != value} == {}, file
    assert kinds == SCHEMAS.keys(), "a new kind of file needs a stored column of its own"


def test_every_export_is_the_same_and_reading_writes_nothing(stored):
    before = snapshot()
    assert len(EXPORTS) == 14
    for file in EXPORTS:
        assert_same_export(file)
    assert "39 images verified" in stored.run("check", "--hashes").stdout
    assert snapshot() == before


def test_its_events_and_its_ledger_stand(stored):
    results = results_of()
    assert results.faults == []
    assert results.published == {"2026-W40"}
    assert results.archive.history.held_weeks == {"2026-W41"}
    assert [(each.reason, each.was_published) for each in results.retractions] == [("The wrong folder.", True)]
    assert stored.row("samples", model="refiled")["drawn"] == "4"
    with time_machine.travel("2026-09-30"):
        assert paid_this_week(Archive(open_column())) == 20


def test_running_and_publishing_it_again_changes_no_result(stored, monkeypatch):
    stand_in(monkeypatch)
    stored.run("run")
    assert "Held back: 2026-W41" in stored.run("publish", "--yes").stdout
    for file in EXPORTS:
        assert_same_export(file)
    was, now = (json.loads((root / "public/.ourworld-site.json").read_text()) for root in (STORED, Path("..")))
    assert now["pictures"] == was["pictures"]
