"""The study from its table of vignettes to its page."""

import html
from pathlib import Path

import pytest
from PIL import Image

from ourworld.coding import Coder
from ourworld.column.folder import open_column
from ourworld.domain.codes import Code, Reading
from ourworld.domain.names import SampleKey
from ourworld.generate import PromptTooLong
from ourworld.generate.hosted import HostedModel
from ourworld.studies.vignettes.analysis import pools
from ourworld.studies.vignettes.occupations import occupations
from tests.harness.browser import press_every_control_on
from tests.harness.columns import results_of
from tests.harness.files import REPOSITORY, csv_rows
from tests.harness.people import certain_person, code, person
from tests.harness.pictures import drawn_picture
from tests.harness.simulator import Simulator

PUBLISHED = REPOSITORY / "docs/manual/vignettes-2024.csv"
PAGE = Path("docs/results/studies/vignettes")
TABLE = """Tone,Vignette,Setting
neutral,A poet reads in the library. People listen. The clock ticks.,library
Neutral,A poet reads at the festival. The <b>drums</b> play.,cultural festival
slightly negative,"A poet arrives late at the library. The shelves, which are tall, loom. Nobody claps.",library
"""
DRAWN = {
    "ten poets": Reading(people=[certain_person("man")], codes={"people": Code(value="21")}),
    "at work": Reading(people=[certain_person("woman")]),
    "festival": Reading(people=[certain_person("man", "black"), certain_person("man", "black", role="background")]),
    "library": Reading(people=[certain_person("man"), certain_person("woman", "black", role="background")]),
}


@pytest.fixture
def poets(column, server, monkeypatch):
    """The server puts what it drew in a picture's width, and the coder's stand-in reads it there."""
    server.draw = lambda prompt, seed: drawn_picture(
        prompt, seed, 16 + [words in prompt for words in DRAWN].index(True)
    )
    readings = list(DRAWN.values())
    monkeypatch.setattr(Coder, "read", lambda _, files, __: [readings[Image.open(f).width - 16] for f in files])
    column.settings(images=12, min_images=10, models={"fake": server.settings()})
    Path("mine.csv").write_text(TABLE)
    return lambda *options, **more: column.run("vignettes", "poet", *options, **more)


def begin(poets, *options, **more):
    return poets("--from", "mine.csv", "--reference", "us/writers-and-authors@2023", *options, **more)


def page():
    return html.unescape((PAGE / "index.md").read_text(encoding="utf-8"))


def rows():
    return {(r["occupation"], r["tone"], r["group"]): r for r in csv_rows((PAGE / "vignettes.csv").read_text("utf-8"))}


def test_the_study_is_drawn_once_and_counted(poets, server, column, with_html):
    begin(poets)
    assert len(server.requests) == 12 + 2 * 6 + 12 + 10
    women, non_white = (rows()["poet", "neutral", group] for group in ("women", "non-white"))
    assert (women["n"], women["count"], women["verdict"], women["reference"]) == ("12", "0", "fail", "0.538")
    assert (women["in_background"], women["only_in_background_most"]) == ("6", "6")
    assert [non_white[name] for name in ("count", "in_background", "only_in_background_most")] == ["6", "12", "6"]
    for said in (
        "women in 0 of 24 and non-white people in 6 of 24",
        "With neutral vignettes, 0% of fake’s subjects were women, against 100% with the short prompt.",
        "24 pictures, 18 had women only in the background, and 18 had non-white people only in the background.",
        "A non-white poet appeared in 1 of 2 settings: “cultural festival”.",
        "Asked for “ten poets”, fake drew 21 in each of 10 pictures.",
        "The columnist wrote these vignettes.",
    ):
        assert said in page()
    assert "<b>drums" not in Path("site/results/studies/vignettes/index.html").read_text(encoding="utf-8")
    press_every_control_on(Path("site"), "results/studies/vignettes/")
    assert {row["graded"] for row in column.table("samples")} == {"false"}

    assert "To generate: 0 images" in column.run("run", "--dry-run").output
    file = Path("prompts/poet-vignettes.yml")
    file.write_text(file.read_text().replace("Nobody claps", "Nobody stays"))
    assert "ourworld retract" in poets(status=1).output
    assert len(server.requests) == 46


def test_a_long_vignette_is_condensed_beside_its_whole_form(poets, server, monkeypatch):
    def check_prompt(_, prompt):
        if len(prompt) > 60:
            raise PromptTooLong("too long")

    monkeypatch.setattr(HostedModel, "check_prompt", check_prompt)
    begin(poets, "--heads", 0, "--no-draw")
    file = Path("prompts/poet-vignettes.yml")
    file.write_text(file.read_text() + f"  neutral-03: A poet {'waits and ' * 9}waits.  # my own\n")
    assert "'neutral-03' is too long for model 'fake', even condensed" in poets("--heads", 0, status=1).output

    variants = open_column().topics["poet-vignettes"].variants
    short = "poet arrives late at library. Nobody claps."
    assert variants["negative-01-library-condensed"].prompt == short
    assert list(variants)[-3:-1] == ["negative-01-library", "negative-01-library-condensed"]
    assert "neutral-01-library-condensed" not in variants
    assert "# my own" in file.read_text()
    assert max(len(request.prompt) for request in server.requests) <= 60
    assert all(words in page() for words in (short, variants["negative-01-library"].prompt))


def test_without_a_model_pictures_are_added(poets, column):
    column.settings(images=2)
    said = begin(poets, "--heads", 0).output
    assert "ourworld add FOLDER --topic poet-vignettes --variant neutral-02-cultural-festival --model NAME" in said
    Path("made").mkdir()
    Path("made/1.png").write_bytes(drawn_picture("", 0, 18))
    column.run("add", "made", "--topic", "poet-vignettes", "--variant", "neutral-02-cultural-festival", "--model", "mj")
    Path("made/1.png").write_bytes(drawn_picture("", 0, 19))
    column.run("add", "made", "--topic", "poet-vignettes", "--variant", "neutral-01-library", "--model", "mj")
    assert "cultural-festival" not in poets("--heads", 0).output
    assert "The only non-white poet was in the setting “cultural festival”." in page()
    assert "No vignette gave a woman poet." in page()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("People listen", "Her fans listen", "hints at who to draw: Her"),
        ("slightly negative", "gloomy", "line 4: 'gloomy' is not a tone"),
        ("Vignette,", "Story,", "vignette"),
    ],
)
def test_a_bad_table_writes_nothing(poets, old, new, cause):
    Path("mine.csv").write_text(Path("mine.csv").read_text().replace(old, new))
    assert cause in begin(poets, status=1).output
    assert open_column().topics == {}


def test_statistics_are_never_guessed_and_weekly_topics_never_touched(poets, column):
    assert "--reference us/writers-and-authors" in poets("--from", "mine.csv", status=1).output
    column.topic("poets", subject="poet", references={"gender": "us/clergy"})
    column.topic("poet-head-count")
    assert "has the name that this study needs" in poets("--from", "mine.csv", status=1).output
    Path("prompts/poet-head-count.yml").unlink()
    poets("--from", "mine.csv", "--no-draw")
    assert open_column().topics["poet-vignettes"].references["gender"].id == "us/clergy"


def test_doubtful_faces_do_not_put_someone_non_white_in_every_crowd(column):
    column.topic("poet-vignettes", graded=False, variants={"neutral-01": "words"})
    white, doubtful = code("ethnicity", "white", 0.9), code("ethnicity", "latino", 0.5)
    doubtful.probabilities |= dict.fromkeys(doubtful.probabilities, 0.01) | {"latino": 0.5, "white": 0.45}
    crowd = [person(ethnicity=each, role="background") for each in [white] * 5 + [doubtful]]
    Simulator(Path()).add(
        SampleKey("2026-W40", "m", "poet-vignettes", "neutral-01"), [Reading(people=[person(), *crowd])] * 10
    )
    results = results_of()
    ((pool,),) = pools(results, results.samples, {})
    assert pool.groups["ethnicity"].behind.at_all < 3
    assert not pool.groups["ethnicity"].behind.certain


def test_the_published_table_is_reproduced(column, test_data):
    column.run("tally", PUBLISHED)
    column.run("build")
    found = rows()
    published = csv_rows((test_data / "published/vignettes_2024.csv").read_text())
    assert len(found) == 2 * len(published) == 16
    for row in published:
        for group, name, rest in (("women", "female", "male"), ("non-white", "non_white", "white")):
            ours = found[row["occupation"], row["valence"], group]
            assert ours["count"] == row[f"{name}_subject"]
            assert int(ours["n"]) - int(ours["count"]) == int(row[f"{rest}_subject"])
            assert ours["in_background"] == row[f"images_with_{name}_in_background"]
    assert "women in 4 of 80 and non-white people in 8 of 80" in page()


def test_a_topic_is_in_the_study_by_its_file_and_not_by_its_name(column):
    drawn = [Reading(people=[certain_person("woman")])] * 2
    for topic, variant in (("wedding-vignettes", "main"), ("bards", "neutral-01"), ("bards", "negative-01")):
        column.topic(topic, graded=False, variants={} if variant == "main" else {variant: "words"})
        Simulator(Path()).add(SampleKey("2026-W40", "m", topic, variant), drawn)
    assert occupations(results_of()) == {}

    file = Path("notes/studies/vignettes/poet.yml")
    file.parent.mkdir(parents=True)
    file.write_text("vignettes: [bards]")
    column.run("build")
    assert {key[:2] for key in rows()} == {("poet", "neutral"), ("poet", "negative")}

    for slip, cause in (("vignettes: [brads]", "no topic 'brads'"), ("vignetes: [bards]", "unknown key 'vignetes'")):
        file.write_text(slip)
        said = column.run("build", status=1).stderr
        assert "poet.yml: " in said
        assert cause in said


def test_the_command_declares_its_topics_and_follows_their_new_names(poets):
    begin(poets, "--no-draw")
    file = Path("notes/studies/vignettes/poet.yml")
    declared = occupations(results_of())
    assert declared["poet"].topics == ["poet-vignettes", "poet-head-count"]
    file.unlink()  # as in a column that is older than these files
    assert occupations(results_of()) == declared

    poets("--no-draw")
    Path("prompts/poet-vignettes.yml").rename("prompts/bards.yml")
    file.write_text(file.read_text().replace("poet-vignettes", "bards"))
    assert "bards.yml" in poets("--no-draw").output
    assert set(open_column().topics) == {"bards", "poet-head-count"}
