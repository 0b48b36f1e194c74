import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness.columns import ColumnUnderTest, new_column
from tests.harness.files import REPOSITORY
from tests.harness.pictures import drawn_picture
from tests.harness.stand_ins import stand_in
from tests.harness.topics import HALF_WOMEN

TOPICS = ("a", "b", "c")


def column_in(folder, ourworld, server, monkeypatch):
    folder.mkdir()
    monkeypatch.chdir(folder)
    column = ColumnUnderTest(new_column(Path(), []))
    column.settings(images=8, min_images=1, models={"m": server.settings(concurrency=2)})
    for name in TOPICS:
        column.topic(name, prompt=name, test="gender", references=HALF_WOMEN)
    return column


@pytest.mark.parametrize(("mishap", "lives", "longest"), [("kill", 20, 12), ("full disk", 5, 40)])
def test_the_next_run_completes_to_the_same_results(ourworld, server, tmp_path, monkeypatch, mishap, lives, longest):
    stand_in(monkeypatch, pages=False)
    server.refuse = lambda prompt, seed: seed % 5 == 0
    calm = column_in(tmp_path / "calm", ourworld, server, monkeypatch)
    with monkeypatch.context() as quick:
        stand_in(quick)
        calm.run("run")
    expected = [calm.table(name) for name in ("images", "tests", "shares")]
    assert {row["verdict"] for row in expected[1]} - {"too few"}

    column = column_in(tmp_path / "stormy", ourworld, server, monkeypatch)
    asked_again = []

    def note_if_stored(request):
        stored = {path.read_bytes() for path in (tmp_path / "stormy/archive").rglob("[0-9]*.png")}
        if drawn_picture(request.prompt, request.seed) in stored:
            asked_again.append(request.seed)

    server.answer = note_if_stored
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    storm = subprocess.run(
        [sys.executable, "-m", "tests.harness.mishaps", mishap, str(lives), str(longest)],
        capture_output=True,
        text=True,
        check=True,
    )
    assert int(storm.stdout) == lives
    assert "Traceback" not in storm.stderr
    assert column.table("images")

    column.run("run")
    assert [column.table(name) for name in ("images", "tests", "shares")] == expected
    assert asked_again == []
    column.run("check", "--hashes")
    assert Path("site/index.html").exists()
    assert not list(Path("archive").rglob(".*"))
