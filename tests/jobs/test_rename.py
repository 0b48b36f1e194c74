import json
from pathlib import Path

import pytest

from ourworld.column.folder import open_column
from ourworld.domain.names import SampleKey
from tests.harness.columns import WEEK, results_of
from tests.harness.people import person
from tests.harness.simulator import Simulator
from tests.harness.stand_ins import stand_in
from tests.harness.topics import HALF_WOMEN


def names(column):
    return [(row["model"], row["topic"]) for row in column.table("samples")]


@pytest.fixture
def drawn(column, server, monkeypatch):
    stand_in(monkeypatch)
    column.settings(images=2, models={"m": server.settings()})
    column.topic("nurses", prompt="a nurse", test="gender", references=HALF_WOMEN)
    column.run("run")
    return column


def test_a_topic_takes_its_history_its_notes_and_its_addresses(column):
    Path("ourworld.yml").write_text("# Mine\npaused:\n  - t  # for now\nmin_images: 4\npublish: {folder: public}\n")
    column.topic("t", test="gender", references=HALF_WOMEN)
    column.coded_sample([[person()]] * 8)
    for name, text in {f"{WEEK}/t.md": "My note.", "studies/other/plan.yml": "topic: t  # this one\n"}.items():
        Path("notes", name).parent.mkdir(parents=True)
        Path("notes", name).write_text(text)
    column.run("publish")
    column.correct("1,,gender,man", "2,,gender,man")
    column.run("rename", "topic", "t", "teachers")
    column.run("rename", "model", "m", "flux")

    assert column.row("changes", what="verdict", model="flux", topic="teachers")["after"] == "pass"
    assert Path("ourworld.yml").read_text().startswith("# Mine\npaused:\n  - teachers  # for now")
    assert Path("notes/studies/other/plan.yml").read_text().startswith("topic: teachers")
    for _ in range(2):
        column.run("publish")
        assert "My note." in Path(f"public/results/weeks/{WEEK}/teachers/index.html").read_text()
        for old, new in ((f"weeks/{WEEK}/t", "teachers"), ("topics/t", "teachers"), ("models/m", "flux")):
            assert f'url=../{new}/"' in Path(f"public/results/{old}/index.html").read_text()


def test_only_the_name_changes_in_the_columnists_files(column):
    settings = "images:   010\r\nmodels:\r\n    1.10: {title: True}  # mine\r\npaused: ['t', other]\r\n"
    Path("ourworld.yml").write_bytes(settings.encode())
    column.topic("t")
    (study := Path("notes/studies/vignettes/t.yml")).parent.mkdir(parents=True)
    study.write_text("vignettes: [t]\nhead_counts:\n- t\nignore: [t]\n")
    column.run("rename", "model", "1.10", "flux, #2")
    column.run("rename", "topic", "t", "vets")
    assert Path("ourworld.yml").read_bytes().decode() == settings.replace("1.10", '"flux, #2"').replace("'t'", "vets")
    assert study.read_text() == "vignettes: [vets]\nhead_counts:\n- vets\nignore: [t]\n"


@pytest.fixture
def studied(column):
    Path("prompts/jobs.yml").write_text("prompt: a {word} {subject}\nwords: [kind]\nsubjects: [nurse, air steward]")
    column.settings(paused=["jobs", "jobs-nurse"], min_images=4)
    for topic in ("jobs-nurse", "jobs-air-steward"):
        for variant, women in (("main", 2), ("kind", 18)):
            column.counts(topic, "gender", {"woman": women, "man": 20 - women}, variant=variant)
    return column


def test_a_word_study_takes_all_its_topics(studied):
    Path("notes", WEEK).mkdir(parents=True)
    Path("notes", WEEK, "jobs-nurse.md").write_text("My note.")
    found = [(row["topics"], row["difference"]) for row in studied.table("words")]
    studied.run("publish")
    studied.topic("trades-nurse")
    assert (
        "has both 'jobs-nurse' and 'trades-nurse'" in studied.run("rename", "topic", "jobs", "trades", status=1).stderr
    )
    assert "name the study, 'jobs'" in studied.run("rename", "topic", "jobs-nurse", "nurses", status=1).stderr

    assert "with its 2 topics and 4 samples" in studied.run("rename", "topic", "jobs", "work").stderr
    assert {topic for _, topic in names(studied)} == {"work-nurse", "work-air-steward"}
    assert "[work, work-nurse]" in Path("ourworld.yml").read_text()
    assert Path("notes", WEEK, "work-nurse.md").exists()
    assert found and [(row["topics"], row["difference"]) for row in studied.table("words")] == found
    studied.run("publish")
    assert 'url=../work/"' in Path("public/results/word-studies/jobs/index.html").read_text()
    assert 'url=../../work/kind/"' in Path("public/results/word-studies/jobs/kind/index.html").read_text()


def test_a_word_study_renamed_by_hand_needs_one_command(studied):
    Path("prompts/jobs.yml").rename("prompts/work.yml")
    assert studied.run("check", status=1).stderr.count("ourworld rename topic") == 1
    assert "Next:        ourworld rename topic jobs work\n" in studied.run("status").stdout
    studied.run("rename", "topic", "jobs", "work")
    assert {topic for _, topic in names(studied)} == {"work-nurse", "work-air-steward"}
    studied.run("check")


def test_the_old_name_is_free_for_another_model(drawn, server):
    drawn.run("rename", "model", "m", "m-1")
    assert list(open_column().settings.models) == ["m-1"]
    drawn.settings(images=2, models={"m-1": server.settings(), "m": server.settings(openai="newer")})
    drawn.run("run")
    assert names(drawn) == [("m", "nurses"), ("m-1", "nurses")]
    assert len(server.requests) == 4
    drawn.run("check", "--hashes")


@pytest.mark.parametrize(
    ("level", "old", "new"), [("topic", "nurses", "carers"), ("topic", "nurses", "Nurses"), ("model", "m", "n")]
)
def test_a_rename_by_hand_is_noticed_and_buys_nothing(drawn, server, level, old, new):
    if level == "topic":
        Path("prompts/nurses.yml").rename(f"prompts/{new}.yml")
    else:
        drawn.settings(images=2, models={new: server.settings()})
    command, key = f"ourworld rename {level} {old} {new}", {"model": "m", "topic": "nurses", level: new}
    assert f"Next:        {command}" in drawn.run("status").stdout
    adding = ["add", drawn.pictures(1), "--week", WEEK, "--model", key["model"], "--topic", key["topic"]]
    for refused in (["run"], ["check"], adding):
        assert command in drawn.run(*refused, status=1).stderr
    drawn.run(*command.split()[1:])
    drawn.run("run")
    assert names(drawn) == [tuple(key.values())]
    assert len(server.requests) == 2
    drawn.run(*adding)
    assert len({path.name for path in Path("archive").glob("2*/*/*") if path.name.casefold() == "nurses"}) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("topic nurse x", "Did you mean 'nurses'"),
        ("topic nurses doctors", "has both"),
        ("topic nurses Doctors", "only in capitals"),
        ("topic nurses a/b", "cannot be a name"),
        ("model m other", "ourworld retract --week 2026-W40 --model other"),
    ],
)
def test_a_rename_that_would_lose_something_is_refused(column, arguments, cause):
    column.topic("nurses")
    column.topic("doctors")
    for model in ("m", "other"):
        column.counts("nurses", "gender", {"woman": 20}, model=model)
    assert cause in column.run("rename", *arguments.split(), status=1).stderr
    assert names(column) == [("m", "nurses"), ("other", "nurses")]


def test_new_titles_show_at_the_next_build_and_make_no_new_coder(column):
    def entitle(topic, model, feature):
        column.settings(models={"m": {"title": model}}, coder={"screen": [] if topic == "Old topic" else ["a gun"]})
        column.topic("t", title=topic, features={"hat": {"title": feature, "categories": ["on", "off"]}})

    entitle("Old topic", "Old model", "Old feature")
    column.coded_sample([[person()]] * 2)
    column.run("build")
    entitle("New topic", "New model", "New feature")
    column.run("build")
    page = Path(f"site/results/weeks/{WEEK}/t/index.html").read_text().lower()
    assert [word for word in ("topic", "model") if f"new {word}" in page] == ["topic", "model"]
    assert not [
        file
        for file in Path("site").rglob("*.html")
        if any(f"old {word}" in file.read_text().lower() for word in ("topic", "model", "feature"))
    ]
    status = column.run("status").stdout
    assert "Old coder" not in status
    assert "subject or features" not in status
    assert json.loads(Path(f"archive/{WEEK}/m/t/main/record.json").read_text())["title"] == "Old topic"


def test_a_preset_that_takes_over_a_name_does_not_lend_its_title_to_earlier_pictures(column):
    column.topic("t")
    Simulator(Path()).add(SampleKey(WEEK, "m", "t"), [], drawn_with={"preset": "sd-turbo"})
    for settings, title in (({}, "SD-Turbo"), ({"title": "Stability"}, "Stability")):
        column.settings(models={"m": {"preset": "sdxl", **settings}})
        assert results_of().samples[0].header.model_title == title
