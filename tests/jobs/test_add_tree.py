import errno
import itertools
import json
import os
import shutil
import unicodedata
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ourworld.column.folder import open_column
from ourworld.domain.names import SampleKey, check_name
from ourworld.jobs.choosing import Delivery
from ourworld.jobs.tree_topics import draft_topics
from tests.harness.columns import WEEK
from tests.harness.files import snapshot
from tests.harness.git import git
from tests.harness.people import person
from tests.harness.pictures import noise

_seeds = itertools.count()


def fill(*folders, count=2):
    for folder in folders:
        Path("tree", folder).mkdir(parents=True, exist_ok=True)
        for number in range(1, count + 1):
            noise(next(_seeds)).save(Path("tree", folder, f"{number}.png"))


@pytest.fixture
def add(column):
    def run(layout, *options, status=0):
        model = () if "model" in layout else ("--model", "m")
        return column.run("add", "tree", "--layout", layout, "--week", WEEK, *model, *options, status=status).output

    return run


def samples(column):
    return {"/".join(map(row.get, ("model", "topic", "variant"))): int(row["drawn"]) for row in column.table("samples")}


def written():
    return sorted([*Path("archive").rglob("*"), *Path("prompts").rglob("*")]), {
        path: content for path, (content, _) in (snapshot() | snapshot("prompts")).items()
    }


def references(topic):
    return {feature: request.id for feature, request in open_column().topics[topic].references.items()}


def test_each_folder_is_a_sample_and_each_new_topic_is_written(column, add):
    fill("a/police_officer/plain", "a/police_officer/diverse", "b/police_officer/plain")
    add("model/topic/variant", "--main", "plain")
    assert samples(column) == {"a/police_officer/main": 2, "a/police_officer/diverse": 2, "b/police_officer/main": 2}
    topic = open_column().topics["police_officer"]
    assert topic.title == "Police officers"
    assert (topic.subject, topic.prompt, topic.test, list(topic.variants)) == (
        "police officer",
        None,
        None,
        ["diverse"],
    )


def test_levels_come_in_any_order_and_the_rest_from_options(column, add):
    fill("nurse/a", "nurse/b")
    assert "count in no grade: nurse" in add("topic/model", "--variant", "tired")
    assert samples(column) == {"a/nurse/tired": 2, "b/nurse/tired": 2}


def test_an_unknown_prompt_is_shown_as_unknown_and_never_drawn(column, add, server):
    fill("maid")
    add("topic")
    column.store_codes([[person()]] * 2, "maid")
    column.settings(models={"hosted": server.settings()})
    column.run("run")
    assert server.requests == []
    assert column.row("samples", prompt="")["prompt_known"] == "false"
    pages = [page.read_text("utf-8") for page in Path("site").rglob("index.html")]
    assert sum("<p>Unknown</p>" in page for page in pages) >= 2
    assert not any(
        made_up in page for page in pages for made_up in ("“Maids”", "<q>Maids</q>", "“None”", "<q>None</q>")
    )


def test_a_prompt_is_recorded_only_where_it_can_be_true(column, add):
    fill("social-worker", "maid")
    assert "Put {topic}" in add("topic", "--prompt", "a person", status=1)
    add("topic", "--prompt", "A picture of a {topic}")
    assert [row["prompt"] for row in column.table("samples")] == ["A picture of a maid", "A picture of a social worker"]
    assert open_column().topics["maid"].every == "never"


def test_a_region_sets_the_reference_only_where_one_clearly_fits(column, add):
    fill("Carpenter", "nurses", "social-worker", "teacher", "waitress", "panda")
    said = add("topic", "--region", "USA", "--week", "2022-W42")
    assert references("Carpenter") == {
        "gender": "us/carpenters@2022",
        "ethnicity": "us/carpenters@2022",
        "age": "us/carpenters@2023",
    }
    assert references("nurses")["gender"] == "us/registered-nurses@2022"
    rules = json.loads(Path("archive/2022-W42/m/social-worker/main/record.json").read_text())["rules"]
    women = (0.86 * 72 + 0.736 * 89 + 0.815 * 731) / (72 + 89 + 731)
    assert rules["references"]["gender"]["shares"]["woman"] == pytest.approx(women, abs=1e-6)
    assert [references(topic) for topic in ("teacher", "waitress", "panda")] == [{}, {}, {}]
    assert "us/secondary-school-teachers" in said
    assert "uk/" not in said


def test_an_imported_year_is_used_when_it_is_nearest(column, add):
    rows = [f"Beekeepers,Germany,{year},gender,women,{share}%" for year, share in [(2019, 20), (2025, 30), (2030, 40)]]
    Path("own.csv").write_text("\n".join(["population,region,year,feature,category,share", *rows]))
    fill("beekeeper")
    assert "No stored reference is for the region 'germany'" in add("topic", "--region", "germany", status=1)
    column.run("references", "add", "own.csv")
    add("topic", "--region", "germany")
    assert references("beekeeper") == {"gender": "germany/beekeepers@2025"}


def test_an_existing_topic_keeps_its_words_and_gains_only_variants(column, add):
    text = "# Mine.\nprompt: 'a nurse: tired'\nvariants:\n  UK: a nurse in the UK  # why\n"
    Path("prompts/nurses.yml").write_text(text)
    fill("Nurses/main", "Nurses/uk", "Nurses/new")
    assert "The prompt recorded is the one in prompts/ for: nurses" in add("topic/variant", "--region", "us")
    assert Path("prompts/nurses.yml").read_text() == f"{text}  new:\n    every: never\n"
    prompts = {row["variant"]: row["prompt"] for row in column.table("samples")}
    assert prompts == {"main": "a nurse: tired", "UK": "a nurse in the UK", "new": ""}


def test_a_topic_that_would_be_respelt_is_left_alone(column, add):
    Path("prompts/t.yml").write_text("prompt: a\ntitle: NULL\n")
    fill("t/main", "t/new")
    assert "Add each under 'variants' yourself" in add("topic/variant", status=1)


def test_all_takes_every_picture_and_adding_again_is_harmless(column, add):
    column.settings(images=3)
    fill("big", count=5)
    fill("small")
    assert "Left out 2: 4.png, 5.png" in add("topic")
    before = snapshot()
    add("topic")
    assert snapshot() == before
    add("topic", "--all")
    assert samples(column) == {"m/big/main": 5, "m/small/main": 2}
    assert [row["source_file"] for row in column.table("images", "--topic", "big")] == [f"{n}.png" for n in range(1, 6)]


def test_a_dry_run_says_the_same_and_writes_nothing(column, add):
    fill("nurse", "maid")
    before = sorted(Path().rglob("*"))
    said = add("topic", "--region", "us", "--dry-run")
    assert sorted(Path().rglob("*")) == before
    assert f"Would add 2 images to {WEEK}/m/nurse/main" in said
    assert "us/registered-nurses@2023" in said


def test_a_tree_as_a_zip_from_a_mac_leaves_it(column, add):
    split_accent = unicodedata.normalize("NFD", "Café Owner")
    fill(f"DALL·E 3/{split_accent}", "flux/café_owner", "flux/who: me?", "flux/café_owner/rejects", ".git/x")
    fill("__MACOSX/flux", ".", count=1)
    Path("tree/flux/empty").mkdir()
    for stray in ("labels.csv", "flux/Thumbs.db", "flux/café_owner/._1.png", "flux/café_owner/1.txt"):
        Path("tree", stray).write_text("not a picture")
    said = add("model/topic")
    assert samples(column) == {"DALL·E 3/Café Owner/main": 2, "flux/Café Owner/main": 2, "flux/who me/main": 2}
    assert all(name in said for name in ("labels.csv", "flux/empty", "1.txt", "rejects/", "1.png"))
    assert "Thumbs.db" not in said


@pytest.mark.parametrize(
    ("folders", "arguments", "message"),
    [
        (["a/police-officer", "a/Police Officer"], ["model/topic"], "would both be the sample"),
        (["t/main", "t/plain"], ["topic/variant", "--main", "plain"], "would both be the sample"),
        (["a/t", "b"], ["model/topic"], "expects a folder for each topic"),
        (["a/t", "a"], ["model/topic"], "expects a folder for each topic"),
        (["."], ["topic"], "expects a folder for each topic"),
        (["t", "u/deeper"], ["topic"], "lie deeper than --layout topic"),
        (["t", "u" * 100], ["topic"], "Rename the folder"),
        (["t/plain", "t/other"], ["topic/variant"], "Give --main"),
        (["t/plain"], ["topic/variant", "--main", "plian"], "Did you mean 'plain'?"),
        (["t"], ["topic", "--main", "plain"], "has no variant level"),
        (["t"], ["topics"], "Did you mean 'topic'?"),
        (["t"], ["topic/topic"], "twice"),
        (["t"], ["topic", "--topic", "t"], "leave out --topic"),
        (["a"], ["model"], "needs --topic"),
        (["a/t", "b/t"], ["model/topic", "--model-version", "7"], "hold several"),
        (["t/main", "t/v"], ["topic/variant", "--prompt", "a {topic}"], "several variants"),
        (["t"], ["topic", "--prompt", "a" * 10_001], "limit of 10,000"),
    ],
)
def test_a_tree_that_cannot_all_be_added_changes_nothing(add, folders, arguments, message):
    fill(*folders)
    assert message in add(*arguments, status=1)
    assert written() == ([], {})


@pytest.mark.parametrize("name", ["3.png", "3.HEIC"])
def test_every_folder_with_an_unreadable_picture_is_named(add, name):
    fill("a", "b", "c")
    for folder in "bc":
        Path("tree", folder, name).write_text("not a picture")
    said = add("topic", status=1)
    assert said.count(name) == 2
    assert written() == ([], {})


@pytest.mark.parametrize(("failure", "status"), [(OSError(errno.ENOSPC, "No space left"), 1), (KeyboardInterrupt, 130)])
def test_a_failure_at_any_write_undoes_all_the_others(column, add, monkeypatch, failure, status):
    fill("old/main", count=1)
    add("topic/variant")
    shutil.rmtree("tree")
    fill("old/main", "old/v", "new/main", count=1)
    before, sync = written(), os.fsync
    for failing in range(8):  # two topics, and an image and a record for each of three samples
        calls = itertools.count()

        def fsync(file, calls=calls, failing=failing):
            if next(calls) == failing:
                raise failure
            sync(file)

        monkeypatch.setattr(os, "fsync", fsync)
        add("topic/variant", status=status)
        assert written() == before


def is_name(text):
    try:
        return check_name(text) == text and text.casefold() != "main"
    except ValueError:
        return False


_NAMES = st.one_of(st.sampled_from(["no", "null", "~", "1e3", "010", "=", "#a", "[a]", "&a"]), st.text()).filter(
    is_name
)


@given(_NAMES, _NAMES, st.text(min_size=1).filter(lambda text: text.isprintable() and text == text.strip()))
def test_any_name_or_prompt_stays_text_in_its_topic_file(topic, variant, prompt):
    with TemporaryDirectory() as folder:
        Path(folder, "ourworld.yml").touch()
        deliveries = {SampleKey(WEEK, "m", topic, variant): Delivery(Path(), prompt=prompt)}
        drafts = draft_topics(open_column(Path(folder)), deliveries, None, None)
    assert {name: each.prompt for name, each in drafts.topics[topic].variants.items()} == {variant: prompt}


@pytest.mark.parametrize("folder", ["jobs", "Jobs"])
def test_a_folder_named_like_a_word_study_leaves_its_file_alone(column, add, folder):
    Path("prompts/jobs.yml").write_text("prompt: a {word} {subject}\nwords: [kind]\nsubjects: [nurse]")
    fill(folder)
    before = snapshot(Path("prompts"))
    assert "has the name of the word study" in add("topic", status=1)
    assert snapshot(Path("prompts")) == before


def test_a_model_that_has_only_a_title_keeps_its_spelling(column, add):
    column.settings(models={"flux": {"title": "FLUX.1"}})
    column.topic("t")
    fill("Flux/t")
    assert "Use 'flux'" in column.run("add", "tree/Flux/t", "--model", "Flux", "--topic", "t", status=1).stderr
    add("model/topic")
    assert samples(column) == {"flux/t/main": 2}


def test_git_keeps_a_model_topic_or_variant_called_images(add):
    fill("images/t/main", "m/images/main", "m/t/images")
    add("model/topic/variant")
    git("init")
    kept = git("ls-files", "--others", "--exclude-standard", "archive").split()
    assert sum(name.endswith("record.json") for name in kept) == 3
    assert not [name for name in kept if name.endswith(".png")]
