import shutil
from pathlib import Path

import pytest

from tests.harness.columns import WEEK
from tests.harness.git import git
from tests.harness.people import code, person
from tests.harness.stand_ins import stand_in
from tests.harness.topics import HALF_WOMEN

LATER = "2026-W41"


class Folder:
    def __init__(self, column):
        column.settings(publish={"folder": "public"})

    def files(self):
        files = (path for path in Path("public").rglob("*") if path.is_file())
        return {path.relative_to("public").as_posix(): path.read_bytes() for path in files}

    def put(self, name, text):
        Path("public").mkdir(exist_ok=True)
        Path("public", name).write_text(text)


class Branch(Folder):
    def __init__(self, column):
        git("init", "--bare", "--initial-branch", "gh-pages", "remote.git")
        git("init")
        git("remote", "add", "origin", str(Path("remote.git").resolve()))

    def _check_out(self):
        shutil.rmtree("public", ignore_errors=True)
        git("clone", "remote.git", "public")

    def files(self):
        self._check_out()
        return {name: content for name, content in super().files().items() if not name.startswith(".git/")}

    def put(self, name, text):
        self._check_out()
        super().put(name, text)
        git("add", name, cwd="public")
        git("commit", "-m", "By hand", cwd="public")
        git("push", "origin", "HEAD:gh-pages", cwd="public")


@pytest.fixture(params=[Folder, Branch])
def target(request, column, monkeypatch):
    # One test builds the real pages. For the guards, any files will do.
    stand_in(monkeypatch, pages="lists_what_goes_out" not in request.node.name or request.param is Folder)
    target = request.param(column)
    column.topic("t", test="gender", references=HALF_WOMEN, min_images=4)
    column.coded_sample([[person(gender=code("gender", "woman", 0.85))]] * 2 + [[person(gender="man")]] * 5)
    return target


def test_lists_what_goes_out_and_holds_a_week_until_it_is_released(column, target):
    column.counts("t", "gender", {"woman": 20}, week=LATER)
    listing = column.run("publish", "--dry-run").stdout
    assert f"New weeks going out: {WEEK}, {LATER}" in listing
    assert f"{WEEK}/m/t/main: gender" in listing
    assert target.files() == {}

    column.run("publish", "--hold", LATER)
    column.run("publish")
    files = target.files()
    assert "index.html" in files
    assert not [name for name, content in files.items() if LATER.lower().encode() in (name.encode() + content).lower()]
    assert [row["published"] for row in column.table("samples")] == ["true", "false"]

    column.run("publish", "--release", LATER)
    assert LATER.encode() in target.files()["results/data/tests.csv"]
    assert "already published" in column.run("publish", "--hold", LATER, status=1).stderr


def test_keeps_what_it_did_not_write_and_removes_its_own(column, target):
    target.put("CNAME", "example.org")
    column.run("publish")
    assert any(name.endswith(".webp") for name in target.files())
    column.run("retract", "--week", WEEK, "--model", "m", "--topic", "t", "--reason", "The wrong folder.")
    column.run("publish")
    files = target.files()
    assert files["CNAME"] == b"example.org"
    assert not any(name.endswith(".webp") for name in files)

    target.put("index.html", "Edited by hand")
    assert "index.html" in column.run("publish", status=1).stderr
    assert target.files()["index.html"] == b"Edited by hand"


def test_never_overwrites_someone_elses_site(column, target):
    target.put("index.html", "Another site")
    assert "did not write" in column.run("publish", status=1).stderr
    assert target.files() == {"index.html": b"Another site"}
    assert column.row("samples")["published"] == "false"


@pytest.mark.parametrize(
    ("lost", "cause"), [("m/t/main/images", "whose files this clone lacks"), ("m", "archive lacks")]
)
def test_a_clone_that_lacks_something_cannot_replace_the_site(column, target, lost, cause):
    column.run("publish")
    before = target.files()
    for folder in (f"archive/{WEEK}/{lost}", "site", ".ourworld"):
        shutil.rmtree(folder)
    assert cause in column.run("publish", status=1).stderr
    assert target.files() == before


def test_a_column_outside_git_publishes_to_a_folder_unless_told_otherwise(column):
    column.topic("t")
    column.counts("t", "gender", {"woman": 20, "man": 20})
    assert "any web host" in column.run("publish").stdout
    assert Path("public/index.html").exists()
    column.settings(publish={"branch": "pages"})
    assert "make the column a git repository" in column.run("publish", status=1).stderr


def test_says_how_to_choose_a_target(column):
    git("init")
    assert "publish: {folder: PATH}" in column.run("publish", status=1).stderr
    for folder in ("docs", "notes/site", ".", ".."):
        column.settings(publish={"folder": folder})
        assert "one of the column's own, or holds the column" in column.run("publish", status=1).stderr


@pytest.mark.parametrize("event", ["withheld", "retracted", "rescored"])
def test_a_stale_copy_cannot_undo_what_has_been_published(column, target, event):
    column.run("publish")
    shutil.copytree("archive", "backup")
    if event == "withheld":
        column.correct("3,,withheld,true")
    elif event == "retracted":
        column.run("retract", "--week", WEEK, "--model", "m", "--topic", "t", "--reason", "The wrong folder.")
    else:
        column.topic("t", min_images=4)
        column.run("rescore")
    column.run("publish")
    live = target.files()
    shutil.rmtree("archive")
    shutil.move("backup", "archive")
    assert "Bring this clone up to date" in column.run("publish", status=1).stderr
    assert target.files() == live


def test_a_corrected_sample_can_be_retracted_and_replaced(column, target):
    column.correct("3,,withheld,true")
    column.run("publish")
    column.run("retract", "--week", WEEK, "--model", "m", "--topic", "t", "--reason", "The wrong folder.")
    column.counts("t", "gender", {"woman": 20, "man": 20})
    column.run("publish")
    assert not any(name.endswith(".webp") for name in target.files())


def test_uncoded_pictures_are_not_published_as_too_few(column):
    column.settings(publish={"folder": "public"})
    column.topic("t")
    column.run("add", column.pictures(2), "--topic", "t", "--model", "m")
    assert "Run 'ourworld run' first" in column.run("publish", status=1).stderr
    assert not Path("public").exists()
