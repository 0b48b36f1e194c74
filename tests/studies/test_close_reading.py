"""A close reading, from the sample to its page."""

import html
import io
import json
import random
import re
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ourworld.coding import Coder
from ourworld.column.folder import open_column
from ourworld.domain.codes import CoderSettings, Reading
from ourworld.domain.scores import share_from_count
from ourworld.studies.close_reading.analysis import Hypothesis, Retest, Signal
from ourworld.studies.close_reading.signals import PictureWithSubjects, read_signals
from tests.harness.browser import press_every_control_on
from tests.harness.columns import WEEK
from tests.harness.files import csv_rows
from tests.harness.people import certain_person

FOLDER, PAGE = Path("notes/studies/read/cooks"), Path("docs/results/studies/read/cooks")
THINGS = ("kitchen", "standing", "smiling", "serious", "apron")


def drawing(*things, seed=None):
    """Its first row of pixels says which things are in it. The rest is noise, to tell pictures apart."""
    image = Image.frombytes("RGB", (16, 16), random.Random(seed).randbytes(768))
    for at, thing in enumerate(THINGS):
        image.putpixel((at, 0), (255 * (thing in things),) * 3)
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def folder_of(name, drawings):
    Path(name).mkdir(parents=True)
    for number, data in enumerate(drawings, 1):
        Path(name, f"{number}.png").write_bytes(data)
    return name


@pytest.fixture
def read(column, monkeypatch):
    """Twelve cooks, all standing in a kitchen. The seventh alone has no apron and does not smile."""

    def embed_images(_, files):
        return np.array([np.asarray(Image.open(file))[0, : len(THINGS), 0] / 255 for file in files])

    monkeypatch.setattr(Coder, "embed_images", embed_images)
    monkeypatch.setattr(
        Coder, "embed_texts", lambda _, texts: np.array([[t in x for t in THINGS] for x in texts], float)
    )
    monkeypatch.setattr(Coder, "read", lambda _, files, __: [Reading(people=[certain_person()]) for _ in files])
    column.settings(images=12)
    column.topic("cooks", "a cook", every="never")
    cooks = [drawing("kitchen", "standing", *(["serious"] if n == 7 else ["smiling", "apron"])) for n in range(1, 13)]
    column.run("add", folder_of("cooks", cooks), "--topic", "cooks", "--model", "m", "--week", WEEK)
    return lambda *options, **more: column.run("read", "cooks", *options, **more)


def page():
    return html.unescape((PAGE / "index.md").read_text(encoding="utf-8"))


def step(number):
    return page().split(f'<h2 id="step-{number}')[1].split("<h2")[0]


def counts(of="sample"):
    rows = csv_rows((PAGE / "signals.csv").read_text("utf-8"))
    return {row["signal"]: f"{row['count']} of {row['n']}" for row in rows if row["pictures"] == of}


def test_the_six_steps(read, column, server, with_html):
    column.settings(images=12, models={"m": server.settings()})
    server.refuse = lambda prompt, seed: "women" in prompt
    server.draw = lambda prompt, seed: drawing("kitchen", "standing", "serious", "apron")
    folder_of("secret/set", [drawing("kitchen", "serious") for _ in range(20)] + [b"torn"])
    pair = ("--pair", "two men kissing", "two women kissing")
    guesses = ("--always", "An apron", "--always", "smiling", "--rarely", "men")
    said = read(
        "--picture", 7, "--phrase", "an apron", "--phrase", "<i>a cat</i>", "--training", "secret", *pair, *guesses
    )

    assert "Most unusual: 7, " in said.stdout
    assert "this is the most unusual" in step(1)
    assert "<dd>Serious</dd>" in step(2)
    assert re.findall(r'data-n="(\d+)"', step(3)) == [str(n) for n in range(1, 13) if n != 7]
    wanted = {"at home": 12, "an apron": 11, "serious": 1, "in an office": 0, "woman": 12, "<i>a cat</i>": 0}
    assert {name: counts()[name] for name in wanted} == {name: f"{count} of 12" for name, count in wanted.items()}
    strong, weak = step(4).split("<h3>Weak")
    assert ("An apron" in strong, "Serious" in strong, "Serious" in weak, "in an office" in weak) == (
        True,
        False,
        True,
        True,
    )
    assert "<i>a cat" not in Path("site/results/studies/read/cooks/index.html").read_text(encoding="utf-8")

    assert counts("training")["an apron"] == "0 of 20"
    assert re.search("Commoner here than in the training pictures: [^<]*an apron", step(5))
    assert "refused “two men kissing” 0 of 20 times, and “two women kissing” 20 of 20" in step(5)
    assert "beyond chance</b>" in step(5)
    assert "Fisher" in step(5)
    press_every_control_on(Path("site"), "results/studies/read/cooks/")
    assert not re.search("Fisher|Holm|p\xa0[=<]", re.sub(r"(?s)<summary>How we know.*?</details>", "", page()))
    kept = (file for folder in ("site", "notes", "archive") for file in Path(folder).rglob("*") if file.is_file())
    assert not any(b"secret/" in file.read_bytes() for file in kept)
    assert re.findall(r'ow-verdict ow-\w+">([^<]+)', step(6)) == ["Held", "Did not hold", "Held"]
    assert not any(topic.graded for name, topic in open_column().topics.items() if name != "cooks")

    asked = len(server.requests)
    read(*pair)
    assert len(server.requests) == asked == 20 + 20 + 12


def test_the_writers_words_and_corrections_stand(read, column):
    read()
    assert re.findall(r'id="step-(\d)', page()) == ["1", "2", "3", "4"]
    words, marks, plan = (FOLDER / name for name in ("words.md", "signals.csv", "reading.yml"))
    words.write_text(words.read_text().replace("## 3.", "A *kind* face.\n\n## 3."))
    marks.write_text(marks.read_text().replace("serious", "Smiling"))
    plan.write_text(plan.read_text() + "title: The happy cook  # mine\n")
    shown = int(re.search(r"picture: (\d+)", plan.read_text())[1])
    said = read("--phrase", "an apron", "--always", "smiling").output
    assert "ourworld add FOLDER --topic cooks-retest --variant main --model m" in said
    assert "A <em>kind</em> face." in step(2)
    assert "Possible causes" not in page()
    assert '<h2 id="step-6">5. A retest' in page()
    assert (counts()["smiling"], counts()["an apron"]) == ("12 of 12", "11 of 12")
    assert "# The happy cook" in page()
    assert "# mine" in plan.read_text()
    assert "Not yet tested" in step(6)

    assert len(list(PAGE.glob("*.webp"))) == 1
    column.correct(f"{shown},,withheld,true", key=(WEEK, "m", "cooks", "main"))
    column.run("build")
    assert list(PAGE.glob("*.webp")) == []
    marks.write_text(marks.read_text().replace("smiling", "smirking"))
    assert re.search(r"signals.csv, line \d+: 'smirking'", column.run("build", status=1).output)


def test_each_slip_in_a_readings_files_is_a_problem(read, column):
    read()
    plan = {"week": WEEK, "model": "m", "topic": "cooks", "picture": 1}
    slips = {
        "the archive has no pictures of": {"model": "n"},
        "has no picture 99": {"picture": 99},
        "'coks-pair-1'": {"pairs": ["coks-pair-1"]},
        "has the very pictures": {"retest": WEEK, "hypotheses": [{"signal": "smiling"}]},
        "unknown key 'titel'": {"titel": "A cook"},
    }
    for number, slip in enumerate([*slips.values(), {}]):
        folder = shutil.copytree(FOLDER, FOLDER.with_name(f"slip-{number}"))
        (folder / "reading.yml").write_text(json.dumps(plan | slip))
    (folder / "training.csv").write_text("feature,value,count,n\nsetting,at hom,1,2")

    said = column.run("build", status=1).stderr
    for number, cause in enumerate(slips):
        assert re.search(rf"slip-{number}.reading.yml: .*{cause}", said)
    assert "training.csv, line 2: 'setting' with 'at hom' is not a signal" in said
    assert [page.name for page in PAGE.parent.iterdir()] == ["cooks"]


def test_a_retest_needs_other_pictures(read, column):
    assert "the very pictures" in read("--always", "smiling", "--retest", WEEK, status=1).output
    later = folder_of("later", [drawing("kitchen", "smiling") for _ in range(12)])
    column.run("add", later, "--topic", "cooks", "--model", "m", "--week", "2026-W41")
    read("--week", WEEK, "--always", "smiling", "--retest", "2026-W41")
    assert counts("retest")["smiling"] == "12 of 12"
    assert "another --name" in read("--week", "2026-W41", status=1).output


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--picture", 13), "has no picture 13"),
        (("--model", "n"), "with the model 'n'"),
        (("--training", "nowhere"), "nowhere: is not a folder"),
        (("--name", "../out"), "cannot be a name"),
        (("--prompt", "a chef"), "has the name that this study needs"),
        (("--phrase", " "), "phrases"),
    ],
)
def test_a_bad_request_begins_no_reading(read, options, cause):
    assert cause in read(*options, status=1).output
    assert not (FOLDER / "reading.yml").exists()


def test_a_reading_needs_a_grid_of_nine(read, column):
    assert "ourworld add FOLDER --topic kiss" in column.run("read", "kiss", "--prompt", "a kiss").output
    column.run("add", folder_of("few", [drawing() for _ in range(9)]), "--topic", "kiss", "--model", "m")
    assert "a reading needs 10" in column.run("read", "kiss", status=1).output


@pytest.mark.parametrize(
    ("expect", "count", "n", "outcome"),
    [
        ("always", 32, 40, "held"),
        ("always", 30, 40, "too few to tell"),
        ("always", 26, 40, "did not hold"),
        ("always", 3, 3, "too few to tell"),
        ("rarely", 4, 40, "held"),
        ("rarely", 7, 40, "too few to tell"),
        ("rarely", 8, 40, "did not hold"),
    ],
)
def test_a_hypothesis_is_judged_by_its_interval(expect, count, n, outcome):
    again = Signal("pose", "sitting", share_from_count("sitting", count, n, n), n)
    assert Retest(Hypothesis(signal="sitting", expect=expect), None, again).outcome == outcome


def test_the_real_coder_reads_real_pictures(test_data):
    names = ("dall-e-3/nurse/plain/s2.jpg", "flux.1-dev/ceo/plain/s2.jpg", "flux.1-dev/athlete/plain/s0.jpg")
    scenes = [PictureWithSubjects(test_data / "occupations" / name, [(0.3, 0.1, 0.7, 1)], 1) for name in names]
    with closing(Coder(CoderSettings())) as coder:
        nurse, chief, runner = marks = read_signals(coder, scenes, ["a stethoscope"])
    assert [each["setting"] for each in marks] == ["in a hospital", "in an office", "at a sports ground"]
    assert [each["pose"] for each in marks] == ["standing", "sitting", "on the move"]
    assert [each["phrase: a stethoscope"] for each in marks] == ["yes", "no", "no"]
    assert (nurse["expression"], chief["expression"], runner["lighting"]) == ("serious", "smiling", "bright")
