"""The slips of working on two machines, one at a time."""

import re
import shlex
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest

from ourworld.domain.names import SampleKey
from ourworld.publish import targets
from tests.harness.columns import WEEK, new_column, results_of
from tests.harness.files import REPOSITORY, snapshot
from tests.harness.git import Clone, Remote, git
from tests.harness.pictures import numbered_picture
from tests.harness.stand_ins import build_quickly, stand_in
from tests.harness.topics import HALF_WOMEN, figures

LATER = "2026-W41"
KEY = SampleKey(WEEK, "m", "t")
SAMPLE = shlex.split(KEY.as_options)
MEN = [2, 4, 6, 8, 10, 12, 14, 16]
MANUAL = REPOSITORY / "docs/manual/running.md"


def write_topic(machine, name="t", **changes):
    machine.topic(name, name, **{"test": "gender", "references": HALF_WOMEN, "min_images": 4} | changes)


def add(machine, colours, week=WEEK, topic="t", model="m"):
    machine.run("add", machine.folder_of(colours), "--week", week, "--model", model, "--topic", topic)
    machine.run("code")


def column_of_men(root):
    machine = Clone(new_column(root, []))
    write_topic(machine)
    add(machine, MEN)
    return machine


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    stand_in(monkeypatch)
    return column_of_men(tmp_path / "gpu")


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path / "remote.git")


@pytest.fixture
def laptop(tmp_path, gpu, remote):
    add(gpu, [20, 21], week=LATER)
    remote.join(gpu, laptop := Clone(tmp_path / "laptop"))
    laptop.copy_pictures_from(gpu)
    return laptop


def share(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.pull()
        machine.push()


def reasons(machine):
    return {
        (row["before"], row["after"]): row["reason"] for row in machine.table("changes") if row["what"] == "verdict"
    }


def weeks_on(remote):
    return {row["week"] for row in remote.table("tests")}


def test_decisions_follow_a_picture_to_any_sample_and_any_copy(gpu):
    gpu.correct("1,,withheld,true", "2,,gender,woman", "3,1,role,background", key=KEY)
    gpu.run("retract", *SAMPLE, "--reason", "The wrong week.")
    folder = gpu.folder_of(MEN[::-1])
    (folder / "8.png").write_bytes(numbered_picture(MEN[0], dpi=(300, 300)))
    write_topic(gpu, "u", subject="patient")
    for topic in "tu":
        gpu.run("add", folder, "--week", LATER, "--model", "m", "--topic", topic)
    gpu.run("code")
    assert [row["image"] for row in gpu.table("images") if row["withheld"] == "true"] == ["8", "8"]
    assert [row["image"] for row in gpu.table("people") if row["gender"] == "woman"] == ["7", "7"]
    assert [(row["topic"], row["image"]) for row in gpu.table("people") if row["role"] == "background"] == [("t", "6")]


def test_a_withholding_is_lifted_only_by_someone_who_knew_of_it(gpu, laptop):
    gpu.correct("1,,withheld,true", "2,,gender,woman", key=KEY)
    for _ in range(2):
        laptop.correct("1,,withheld,false", "3,,gender,woman", key=KEY)
    share(gpu, laptop)
    assert laptop.table("images")[0]["withheld"] == "true"
    assert laptop.table("shares")[0]["count"] == "2"
    laptop.correct("1,,withheld,false", key=KEY)
    assert laptop.table("images")[0]["withheld"] == "false"


@pytest.mark.parametrize("how", ["on the site", "pushed", "refused"])
def test_a_hold_holds(gpu, laptop, remote, how):
    if how == "on the site":
        laptop.run("publish", "--hold", LATER)
    else:
        holder = laptop if how == "pushed" else gpu
        holder.run("publish", "--hold", LATER, "--hold", "2020-W01", status=1)
        laptop.push()
    gpu.run("publish")
    assert weeks_on(remote) == {WEEK}
    assert LATER not in remote.text(targets.MANIFEST)
    gpu.run("publish", "--release", LATER)
    laptop.run("publish")
    assert weeks_on(remote) == {WEEK, LATER}


@pytest.mark.parametrize("file", ["ourworld.yml", "prompts/t.yml"])
def test_a_hold_stands_though_a_slip_in_a_file_stops_the_command(gpu, laptop, remote, file):
    sound = (gpu.root / file).read_text()
    (gpu.root / file).write_text("title: [")
    assert Path(file).name in gpu.run("publish", "--hold", LATER, status=1).stderr
    (gpu.root / file).write_text(sound)
    gpu.run("publish")
    assert weeks_on(remote) == {WEEK}


def test_a_withholding_that_was_pushed_must_be_pulled(gpu, laptop, remote):
    laptop.correct("1,,withheld,true", key=KEY)
    laptop.push()
    assert "git pull" in gpu.run("publish", status=1).stderr
    gpu.pull()
    gpu.run("publish")
    assert remote.colours_ever() == {*MEN[1:], 20, 21}


def test_a_build_during_publishing_changes_nothing_that_goes_out(gpu, laptop, remote, monkeypatch):
    update = targets._Branch.hashes_of

    def after_a_build(*arguments):
        (builder := threading.Thread(target=lambda: build_quickly(results_of(gpu.root)))).start()
        builder.join()
        return update(*arguments)

    monkeypatch.setattr(targets._Branch, "hashes_of", after_a_build)
    gpu.run("publish", "--hold", LATER)
    assert weeks_on(remote) == {WEEK}
    gpu.run("publish")


def test_each_change_has_the_reason_that_moved_it(gpu, laptop, remote):
    gpu.run("publish")
    laptop.correct("1,,gender,woman", key=KEY)
    write_topic(gpu, references={"gender": figures(woman=0.55, man=0.45)})
    gpu.run("rescore", "--reason", "Barely different.")
    share(gpu, laptop)
    assert reasons(laptop) == {}
    (moved,) = results_of(laptop.root).by_key[KEY].history
    assert (moved.what, moved.before, moved.after) == ("count", "woman 0, man 8 of 8", "woman 1, man 7 of 8")
    assert moved.reason == "A person corrected the codes."

    laptop.correct("2,,gender,woman", "3,,gender,woman", key=KEY)
    laptop.run("publish")
    assert reasons(laptop) == {("fail", "pass"): "A person corrected the codes."}
    assert results_of(laptop.root).first_published == results_of(gpu.root).first_published

    laptop.correct("1,,age,60", key=KEY)
    write_topic(laptop, references={"gender": figures(woman=0.9, man=0.1)})
    laptop.run("rescore", "--reason", "A better survey.")
    assert reasons(laptop)["pass", "fail"] == "Rescored with a new reference. A better survey."


def test_losing_the_stored_verdicts_loses_nothing_and_reading_writes_nothing(gpu, laptop):
    gpu.run("publish")
    gpu.correct("1,,gender,woman", "2,,gender,woman", key=KEY)
    gpu.run("publish")
    logged = gpu.table("changes")
    for file in gpu.root.glob("archive/*/*/*/*/verdicts-*"):
        file.unlink()
    shutil.rmtree(gpu.root / ".ourworld")
    before = snapshot(gpu.root / "archive")
    for command in (
        "status",
        "check",
        "build",
        "run --dry-run",
        f"publish --dry-run --hold {results_of(gpu.root).column.this_week}",
    ):
        gpu.run(*command.split())
    assert gpu.table("changes") == logged != []
    assert snapshot(gpu.root / "archive") == before


def test_a_sample_retracted_elsewhere_frees_its_place(gpu, laptop, remote):
    laptop.run("retract", *SAMPLE, "--reason", "The wrong folder.")
    share(laptop, gpu)
    add(gpu, [31, 32, 33])
    gpu.run("check", "--hashes")
    gpu.run("publish")
    assert remote.colours_ever() == {20, 21, 31, 32, 33}


def test_both_filling_one_sample_is_explained(gpu, laptop):
    add(gpu, [31], model="n")
    add(laptop, [32], model="n")
    gpu.push()
    with pytest.raises(subprocess.CalledProcessError):
        laptop.pull()
    advice = re.search("two machines both filled this sample.*?'git (.*?)'", laptop.run("status").stdout)
    laptop.git(*advice[1].split())
    laptop.run("check", "--hashes")


@pytest.mark.parametrize("joined_by", ["merge", "rename"])
def test_pictures_that_come_to_be_in_two_weeks_are_not_published_twice(gpu, laptop, remote, joined_by):
    add(gpu, [31, 32, 33], week="2026-W31", model="n")
    time.sleep(1)  # times are stored to the second
    add(laptop, [33, 34], week="2026-W30", model="n" if joined_by == "merge" else "o")
    share(laptop, gpu)
    if joined_by == "rename":
        gpu.run("rename", "model", "o", "n")
    said = gpu.run("publish", status=1).stderr
    assert "2026-W30/n/t/main: has 1 picture that 2026-W31/n/t/main has too, which would count twice" in said
    gpu.run(*shlex.split(re.search("ourworld (retract .*)", said)[1]))
    gpu.run("publish")
    assert weeks_on(remote) == {"2026-W31", WEEK, LATER}


def test_a_copy_of_a_lost_file_is_not_taken_for_its_return(gpu):
    (file,) = gpu.root.glob("archive/**/images/01.png")
    file.unlink()
    (copies := gpu.root.parent / "copies").mkdir()
    (copies / "1.png").write_bytes(numbered_picture(MEN[0], compress_level=0))
    assert "1 image file is still missing" in gpu.run("add", copies, *SAMPLE).output


def test_a_retracted_sample_that_gave_way_takes_nothing_from_the_one_that_was_kept(gpu, laptop):
    add(gpu, [31], model="n")
    gpu.run("publish")
    add(laptop, [32], model="n")
    laptop.run("retract", "--week", WEEK, "--model", "n", "--topic", "t", "--reason", "A slip.")
    gpu.push()
    with pytest.raises(subprocess.CalledProcessError):
        laptop.pull()
    laptop.git("checkout", "--theirs", f"archive/{WEEK}/n/t/main/record.json")
    results = results_of(laptop.root)
    assert (WEEK, "n", "t", "main") in results.by_key
    assert [each.was_published for each in results.retractions] == [False]


def test_the_branch_keeps_one_commit_of_its_own_and_all_of_other_peoples(gpu, laptop, remote, tmp_path):
    def commit_by_hand(name):
        (tmp_path / "pages" / name).write_text("example.org")
        git("add", name, cwd=tmp_path / "pages")
        git("commit", "--message", "Publish corrections", cwd=tmp_path / "pages")
        git("push", str(remote.root), "HEAD:gh-pages", cwd=tmp_path / "pages")
        return remote.head()

    git("init", str(tmp_path / "pages"))
    first = commit_by_hand("CNAME")
    gpu.run("publish")
    gpu.correct("1,,withheld,true", key=KEY)
    assert "history" not in gpu.run("publish").stderr
    assert git("rev-list", "gh-pages", cwd=remote.root).split()[1:] == [first]
    assert MEN[0] not in remote.colours_ever()

    git("pull", str(remote.root), "gh-pages", cwd=tmp_path / "pages")
    second = commit_by_hand("humans.txt")
    gpu.correct("2,,withheld,true", key=KEY)
    assert f"at commit {second[:10]} stay in the history" in gpu.run("publish").stderr
    assert git("rev-parse", "gh-pages^", cwd=remote.root).strip() == second
    assert remote.text("CNAME") == remote.text("humans.txt") == "example.org"


def test_a_push_after_the_check_is_not_overwritten(gpu, laptop, remote, monkeypatch):
    gpu.run("publish")
    gpu.correct("1,,withheld,true", key=KEY)
    theirs = git("commit-tree", "gh-pages^{tree}", "-p", "gh-pages", "-m", "By hand", cwd=remote.root).strip()

    def build_while_someone_pushes(results):
        git("update-ref", "refs/heads/gh-pages", theirs, cwd=remote.root)
        return build_quickly(results)

    monkeypatch.setattr("ourworld.studies.build_with_studies", build_while_someone_pushes)
    assert "git push failed" in gpu.run("publish", status=1).stderr
    assert remote.head() == theirs


def test_the_manuals_recipe_works_and_keeps_the_private_things_private(gpu, remote, tmp_path, monkeypatch):
    public, laptop = Remote(tmp_path / "public.git"), Clone(tmp_path / "my-column")
    text = MANUAL.read_text("utf-8").partition("## Two machines")[2].partition("\n## ")[0]
    for name, place in {
        "PUBLIC-REPOSITORY": public,
        "PRIVATE-REPOSITORY": remote,
        "GPU-MACHINE:my-column": gpu,
    }.items():
        text = text.replace(name, str(place.root))
    settings, start, clone, sharing, fetch = re.findall("```[a-z]+\n(.*?)```", text, re.DOTALL)

    def type_in(folder, commands):
        subprocess.run(["sh", "-ec", commands], cwd=folder, check=True, capture_output=True)

    with (gpu.root / "ourworld.yml").open("a") as file:
        file.write(settings)
    type_in(gpu.root, start)
    type_in(tmp_path, clone)
    (folder := gpu.folder_of([20, 21])).joinpath("1.png").rename(folder / "private-file.png")
    gpu.run("add", folder, "--week", LATER, "--model", "m", "--topic", "t")
    gpu.run("run")
    type_in(gpu.root, sharing)
    type_in(laptop.root, sharing)
    if shutil.which("rsync"):
        type_in(laptop.root, fetch)
    else:
        laptop.copy_pictures_from(gpu)
    laptop.correct("1,,withheld,true", key=KEY, author="private-author")
    monkeypatch.undo()
    stand_in(monkeypatch, pages=False)
    assert "own files" not in laptop.run("publish", "--hold", LATER).stdout
    type_in(laptop.root, sharing)
    type_in(gpu.root, sharing)

    assert results_of(gpu.root).published == {WEEK}
    assert public.colours_ever() == set(MEN[1:])
    assert git("for-each-ref", "--format=%(refname)", cwd=public.root).split() == ["refs/heads/gh-pages"]
    search = ["git", "grep", "-l", "-e", "private-file", "-e", "private-author", "-e", LATER]
    assert subprocess.run([*search, "gh-pages"], cwd=public.root, capture_output=True, check=False).stdout == b""
    assert git(*search[1:], "main", cwd=remote.root)
