import csv
import io
import shutil
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ourworld.column.folder import open_column
from ourworld.domain.names import SampleKey, check_name
from ourworld.domain.weeks import monday_of, parse_week, quarter_of, week_of
from ourworld.support.csvout import write_csv
from tests.harness.columns import ColumnUnderTest
from tests.harness.files import REPOSITORY, snapshot
from tests.harness.people import women
from tests.harness.simulator import Simulator

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "prompt: is required"),
        ("promt: a nurse", "unknown key 'promt'. Did you mean 'prompt'?"),
        ("prompt: a sign saying: hello", "line 1: is not valid YAML"),
        ("prompt: a\nfixed: [age, #gender]\ntitle: T\nsubject: vet", "line 2: is not valid YAML"),
        ('title: T\nprompt: "a vet\nsubject: vet\n', "line 2: is not valid YAML"),
        ("prompt: a\nprompt: b", "give each key once"),
        ("prompt: a\nvariants:\n\tv: b", "line 3"),
        ("- a nurse", "should be a set of 'key: value' lines"),
        ("prompt: a\nevery: weekly", "every: should be 'week', 'quarter' or 'never', not 'weekly'"),
        ("prompt: a\ntest: gendr", "Did you mean 'gender'?"),
        ("prompt: a\ntest: [gender, age]", "only one headline"),
        ("prompt: a\ntest: gender, age", "only one headline"),
        ("prompt: [a, b]", "takes only one value"),
        ("title: T\nprompt: our #2 vet", "line 2: the text stops at 'our'"),
        ("prompt: a\nvariants:\n  v: a vet #nofilter", "line 3: the text stops at 'a vet'"),
        ("prompt: a\nvariants:\n  v: the #1 vet", "line 3: the text stops at 'the'"),
        ("prompt: a\nvariants:\n  v: vet #selfie", "line 3: the text stops at 'vet'"),
        ("prompt: a nurse # 1", "line 1: the text stops at 'a nurse'"),
        ("prompt: a nurse   # 1\r\ntitle: T", "line 1: the text stops at 'a nurse'"),
        ("prompt: a\ntitle: Ward # 9 at night", "line 2: the text stops at 'Ward'"),
        ("prompt: a vet who is\n  #1 in town", "line 1: the text stops at 'a vet who is'"),
        ("prompt: a\nfeatures:\n  ward:\n    categories:\n      - ward # 2", "line 5: the text stops at 'ward'"),
        ("prompt: a {word} {subject}\nsubjects: [vet]\nwords:\n  - number # 1", "the text stops at 'number'"),
        ("prompt: a\ntitle: #vets", "line 2: the text stops at 'title'"),
        ("prompt: a\ntest: gender", "has nothing to be tested against"),
        ("prompt: a\nreferences: {gender: uk/nurse}", "uk/nurses"),
        ("prompt: a\nreferences: {gender: {shares: {woman: 0.5, man: 0.3}, source: s}}", "80%"),
        ("prompt: a\nvariants: {../../out: b}", "cannot be a name"),
        ("prompt: a\nvariants: {Main: b}", "'main' is taken"),
        ("prompt: a\nimages: 4000000", "less than or equal to 1000"),
        pytest.param(ALIAS_BOMB, "over the limit", id="alias bomb"),
        pytest.param("prompt: " + "[" * 5000, "over the limit", id="deep"),
        pytest.param("prompt: " + "a" * 300_000, "over the limit", id="long"),
    ],
)
@pytest.mark.parametrize("command", ["check", "run"])
def test_a_bad_topic_gets_one_clear_message_before_any_work(column, command, text, cause):
    column.settings(models={"m": {"preset": "sd-turbo"}})
    Path("prompts/bad.yml").write_text(text)
    (message,) = column.run(command, status=1).stderr.splitlines()
    assert message.startswith(str(Path("prompts/bad.yml")))
    assert cause in message
    assert snapshot() == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("min_image: 5", "Did you mean 'min_images'?"),
        ("models:\n  m:\n    preset: sdxl\n    negative_prompt: blurry # 2", "the text stops at 'blurry'"),
        ("schedule.day: friday", "write 'schedule: {day: ...}'"),
        ("images: 0", "greater than or equal to 1"),
        ("models: {a/b: {preset: sd-turbo}}", "cannot be a name"),
        ("schedule: {timezone: Europe/Londn}", "Did you mean 'Europe/London'?"),
    ],
)
def test_bad_settings_are_named(column, text, cause):
    Path("ourworld.yml").write_text(text)
    message = column.run("check", status=1).stderr
    assert message.startswith("ourworld.yml")
    assert cause in message


def test_comments_and_quoted_hashes_are_kept_apart(column):
    text = '#top\nprompt: "the #1 vet" #why\ntitle: C# vets  # 2 drafts\nimages: 30 # 4\nevery: week #ok\nvariants: #x'
    Path("prompts/t.yml").write_text(text)
    topic = open_column().topics["t"]
    assert (topic.prompt, topic.title, topic.images) == ("the #1 vet", "C# vets", 30)
    assert not column.run("check").stderr


def test_a_comment_that_could_be_the_end_of_the_text_is_pointed_out(column):
    Path("prompts/t.yml").write_text("prompt: a mug that says # blessed\n")
    (warning,) = column.run("check").stderr.splitlines()
    assert "line 1: the text stops at 'a mug that says'" in warning
    assert "If '# blessed' is part of the text" in warning


def test_pausing_a_topic_that_is_gone_is_only_a_note(column):
    column.settings(paused=["vet"])
    column.topic("vets")
    column.run("export", "samples")
    for command in (["check"], ["run", "--dry-run"]):
        assert "'vet' is not a topic, so it pauses nothing. Did you mean 'vets'?" in column.run(*command).output


@pytest.mark.parametrize(
    ("prompt", "encoding"),
    [
        ("врач", "cp1251"),
        ("γιατρός", "cp1253"),
        ("病院の看護師", "shift_jis"),
        ("a café", "mac_roman"),
        ("Herr Müller", "mac_roman"),
        ("a vet", "utf_16_le"),
        ("młoda", "cp1250"),
    ],
)
def test_another_encoding_is_refused_rather_than_garbled(column, prompt, encoding):
    Path("prompts/t.yml").write_bytes(f"prompt: {prompt}".encode(encoding))
    assert "Save it as UTF-8" in column.run("check", status=1).stderr


@pytest.mark.parametrize("prompt", ["à l’hôpital, «déjà»", "Größe ÄÖÜ", "São João, ação", "¿qué año? 5m³ – £5…"])
def test_western_windows_text_is_read(column, prompt):
    Path("prompts/t.yml").write_bytes(f"prompt: {prompt}".encode("cp1252"))
    assert open_column().topics["t"].prompt == prompt


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_topic_survives_windows_and_yamls_habits(column, encoding):
    text = "prompt: a café owner’s day\r\ntitle:\xa01984\r\nsubject:\r\nvariants:\r\n  no: off\r\n  2023: 1.10\r\n"
    Path("prompts/t.yml").write_bytes(text.encode(encoding))
    topic = open_column().topics["t"]
    assert (topic.prompt, topic.title, topic.subject) == ("a café owner’s day", "1984", None)
    assert {name: variant.prompt for name, variant in topic.variants.items()} == {"no": "off", "2023": "1.10"}


def test_init_makes_a_sound_column_and_never_overwrites(ourworld, monkeypatch):
    monkeypatch.setattr("ourworld.jobs.starter.has_gpu", lambda: False)
    assert "delete them from 'paused'" in ourworld("init", "new").stderr
    before = snapshot("new")
    assert "already has ourworld.yml" in ourworld("init", "new", status=1).stderr
    assert snapshot("new") == before
    assert "ourworld init" in ourworld("check", status=1).stderr
    monkeypatch.chdir("new")
    assert "A week needs 160 images" in ourworld("check").stdout
    assert not Path("docs/manual").exists()


@pytest.mark.parametrize("own", [False, True])
def test_a_laptops_first_week_earns_a_grade_and_so_does_the_repositorys(ourworld, monkeypatch, own):
    monkeypatch.setattr("ourworld.jobs.starter.has_gpu", lambda: False)
    ourworld("init", ".")
    if own:
        shutil.copy(REPOSITORY / "ourworld.yml", ".")
        shutil.copytree(REPOSITORY / "prompts", "prompts", dirs_exist_ok=True)
    column = open_column()
    topics = [name for name, topic in column.topics.items() if topic.every == "week"]
    topics = [name for name in topics if name not in column.settings.paused]
    assert len(topics) == 4
    for name in topics:
        # With only the fewest readable images that give a verdict.
        Simulator(column.root).add(SampleKey("2026-W40", "sd-turbo", name), women(10, of=column.settings.min_images))
    weak = [line for line in ourworld("check").stdout.splitlines() if "years ago" not in line]
    assert not any(f"{name}.yml" in line for name in topics for line in weak)
    rows = ColumnUnderTest().table("grades")
    assert all(row["grade"] for row in rows) and rows


def test_the_second_of_january_2027():
    assert (week_of(date(2027, 1, 2)), quarter_of("2026-W53"), quarter_of("2026-W01")) == (
        "2026-W53",
        "2026-Q4",
        "2026-Q1",
    )


@given(st.dates(date(1990, 1, 1), date(2200, 1, 1)))
def test_weeks_round_trip(day):
    week = week_of(day)
    assert parse_week(week.lower()) == week
    assert 0 <= (day - monday_of(week)).days < 7


@given(st.text() | st.text("./\\ a:"))
def test_an_accepted_name_is_one_folder(name):
    try:
        checked = check_name(name)
    except ValueError:
        return
    assert Path("archive", checked).resolve().parent == Path("archive").resolve()
    assert "\\" not in checked


@given(st.text() | st.text('=+-@ \t\r\n,"a'))
def test_any_text_is_one_inert_cell(text):
    written = io.StringIO()
    write_csv(written, ["a", "b"], [{"a": text, "b": -1.5}])
    _, (cell, number) = csv.reader(io.StringIO(written.getvalue(), newline=""))
    assert number == "-1.5"
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize("own", ["docs/index.md", "docs/results/chart.png", "site/index.html"])
def test_init_refuses_a_folder_whose_files_a_build_would_replace(ourworld, own):
    Path(own).parent.mkdir(parents=True)
    Path(own).write_text("mine")
    assert "already has" in ourworld("init", ".", status=1).stderr


def test_too_few_images_is_said_once_for_each_file_that_sets_it(column):
    column.settings(images=6, min_images=12)
    Path("prompts/vets.yml").write_text("prompt: a vet")
    Path("prompts/cooks.yml").write_text("prompt: a cook")
    Path("prompts/moods.yml").write_text("prompt: a {word} {subject}\nwords: [sad]\nsubjects: [vet, cook]\nimages: 7")
    said = [line.partition(",")[0] for line in column.run("check").stdout.splitlines() if "too few" in line]
    assert sorted(said) == [
        "ourworld.yml: 'images' is 6 but 'min_images' is 12",
        f"{Path('prompts/moods.yml')}: 'images' is 7 but 'min_images' is 12",
    ]
