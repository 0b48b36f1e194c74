"""A column that the first release wrote always opens, with the same results."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ourworld.archive import Archive, format_1
from ourworld.archive.paid import paid_this_week
from ourworld.column.folder import open_column
from tests.harness.columns import assert_same_export, results_of
from tests.harness.files import csv_rows, snapshot
from tests.harness.git import Clone, Remote
from tests.harness.stand_ins import stand_in

STORED = Path(__file__).with_name("format-1")
EXPORTS = sorted((STORED / "exports").glob("*.csv"))


@pytest.fixture
def old(ourworld, tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path / "column")
    return ourworld


def contents(folder):
    return {path: content for path, (content, _) in snapshot(folder).items()}


@pytest.mark.parametrize("file", EXPORTS, ids=lambda file: file.stem)
def test_every_export_is_the_same(old, file):
    assert_same_export(file)


def test_its_pictures_and_imports_are_found(old):
    assert "48 images verified" in old("check", "--hashes").stdout
    assert "Made-up figures" in old("references", "show", "own/bakers").stdout
    assert "Held back:   2026-W41" in old("status").stdout


def test_running_and_publishing_it_again_changes_no_result(old, monkeypatch):
    stand_in(monkeypatch, pages=False)
    old("run")
    assert "Held back: 2026-W41" in old("publish", "--yes").stdout
    for file in EXPORTS:
        assert_same_export(file)

    was, now = (json.loads((root / "public/.ourworld-site.json").read_text()) for root in (STORED, Path("..")))
    assert now["pictures"] == was["pictures"]
    assert now["pictures"]["2026-W40/elsewhere/nurses/main"] == 19
    addresses = {name for name in was["files"] if name.endswith(".html")}
    assert [name for name in addresses if not Path("../public", name).is_file()] == []
    corrections = next(Path("../public").rglob("corrections/index.html")).read_text("utf-8")
    assert "Filed under the wrong model." in corrections
    assert "A person corrected the codes." in corrections


NURSES = "2026-W40/elsewhere/nurses/main"


def rows_of(run, table):
    return [row for row in csv_rows(run("export", table).stdout) if row["topic"] == "nurses"]


def test_an_old_page_describes_each_picture_by_its_own_code_and_marks_a_count_that_they_contradict(old):
    old("build")
    page = Path("site/results/weeks/2026-W40/nurses/index.html").read_text("utf-8")
    assert re.search(r'alt="5: Read as \w+, Black', page)
    assert "An earlier method made this count, and the pictures’ own codes contradict it." in page
    assert "true" in {row["contradicted"] for row in rows_of(old, "shares") if row["feature"] == "ethnicity"}
    status = old("status").stdout
    assert re.search(f"Old method: .*{NURSES}.*'ourworld rescore'", status)


def stored(root):
    return {path.relative_to(root): content for path, content in contents(root / "archive").items()}


def test_reading_leaves_it_in_format_1(old):
    before = snapshot()
    for command in ("status", "check --hashes", "export changes", "run --dry-run", "publish --dry-run"):
        old(*command.split())
    assert snapshot() == before


def test_every_clone_migrates_to_the_same_bytes_wherever_it_is_stopped(tmp_path, monkeypatch):
    def copy(name):
        return shutil.copytree(STORED / "column", tmp_path / name)

    def as_read(root):
        results = results_of(root)
        samples = [(each.key, each.fingerprint, each.scores, each.history) for each in results.samples]
        return samples, results.retractions, results.first_published, results.archive.history.held_weeks, results.faults

    expected = as_read(whole := copy("whole"))
    Archive(open_column(whole)).migrate()
    assert as_read(whole) == expected
    assert format_1.convert(whole / "archive").files == {}

    column, steps = copy("stopped"), []
    for file in column.glob("archive/**/*.json"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))  # as git gives them on Windows

    def stop_after(act):
        def once(*arguments, **options):
            before = stored(column)
            act(*arguments, **options)
            if stored(column) != before:
                raise KeyboardInterrupt

        return once

    while not steps or steps[-1] == "stopped":
        with monkeypatch.context() as patch:
            patch.setattr(format_1, "write_stored", stop_after(format_1.write_stored))
            patch.setattr(Path, "unlink", stop_after(Path.unlink))
            try:
                Archive(open_column(column)).migrate()
                steps.append("finished")
            except KeyboardInterrupt:
                steps.append("stopped")
        assert len(steps) % 3 or as_read(column) == expected
    assert len(steps) > 30
    assert {path: data.replace(b"\r\n", b"\n") for path, data in stored(column).items()} == {
        path: data.replace(b"\r\n", b"\n") for path, data in stored(whole).items()
    }


def test_two_clones_that_each_migrate_it_merge(tmp_path, monkeypatch):
    stand_in(monkeypatch)
    gpu, laptop = Clone(shutil.copytree(STORED / "column", tmp_path / "gpu")), Clone(tmp_path / "laptop")
    (gpu.root / ".gitignore").write_text("/.ourworld/\n")
    Remote(tmp_path / "remote.git").join(gpu, laptop)
    logged = gpu.table("changes")
    gpu.correct("1,,withheld,true", key=NURSES.split("/"))
    laptop.correct("3,,withheld,false", "2,,withheld,true", key=NURSES.split("/"))
    laptop.run("retract", "--week", "2026-W40", "--model", "counted", "--topic", "poets", "--reason", "A slip.")
    laptop.push()
    gpu.pull()
    withheld = [row["image"] for row in gpu.table("images") if (row["week"], row["withheld"]) == ("2026-W40", "true")]
    assert withheld == ["1", "2"]
    assert gpu.table("changes") == logged


def test_a_correction_left_unpushed_in_format_1_outlives_its_conflict(tmp_path, monkeypatch):
    stand_in(monkeypatch)
    gpu, laptop = Clone(shutil.copytree(STORED / "column", tmp_path / "gpu")), Clone(tmp_path / "laptop")
    (gpu.root / ".gitignore").write_text("/.ourworld/\n")
    Remote(tmp_path / "remote.git").join(gpu, laptop)
    gpu.correct("1,,withheld,true", key=NURSES.split("/"))
    gpu.push()
    folder = laptop.root / "archive" / NURSES
    old, image = (json.loads((folder / name).read_text()) for name in ("corrections.json", "record.json"))
    withholding = {"image": 2, "sha256": image["images"][1]["sha256"], "feature": "withheld", "value": "true"}
    old["events"].append(old["events"][0] | {"id": "0123456789ab", "corrections": [withholding]})
    (folder / "corrections.json").write_text(json.dumps(old))
    with pytest.raises(subprocess.CalledProcessError):
        laptop.pull()
    laptop.push()  # which commits the files as git left them
    gpu.pull()
    gpu.run("code")
    withheld = [row["image"] for row in gpu.table("images") if (row["week"], row["withheld"]) == ("2026-W40", "true")]
    assert withheld == ["1", "2", "3"]
    assert not list(gpu.root.glob("archive/**/corrections.json"))


def test_a_lost_log_writes_no_false_entry_and_a_damaged_one_is_kept(old):
    Path("archive", NURSES, "verdicts.json").unlink()
    damaged = Path("archive/2026-W40/drawn/judges/main/verdicts.json")
    sound = damaged.read_bytes()
    damaged.write_bytes(b"<<<<<<< HEAD\n" + sound)
    assert "verdicts.json: is damaged" in old("code", status=1).stderr
    damaged.write_bytes(sound)
    old("code")
    assert not damaged.exists()
    assert_same_export(STORED / "exports/changes.csv")


def test_what_format_1_bought_counts_against_the_cap(old, monkeypatch):
    monkeypatch.setattr("ourworld.column.folder.current_week", lambda _: "2026-W40")
    assert paid_this_week(Archive(open_column())) == 16


def test_a_copy_from_before_the_last_correction_cannot_replace_the_old_site(old):
    Path("archive", NURSES, "corrections.json").unlink()
    assert f"archive lacks: {NURSES}" in old("publish", status=1).stderr
