"""Models from a stand-in for the hub: downloading them, and doing without it."""

import json
import shutil
from pathlib import Path

import httpx2
import pytest
from diffusers import StableDiffusionPipeline
from huggingface_hub import constants, model_info

from ourworld.coding.hub import files_of
from ourworld.coding.networks import DETECTOR
from ourworld.column.models import PRESETS
from ourworld.domain.codes import CoderSettings
from ourworld.support import hub as hub_client
from ourworld.support.errors import OurworldError
from tests.harness.fake_hub import NEW, OLD, save_as_published
from tests.harness.generation import largest_difference, opened, outcomes_of, requests_for
from tests.harness.topics import HALF_WOMEN

TINY = {"diffusers": "acme/tiny", "steps": 2}


@pytest.fixture(scope="module")
def published(tiny, tmp_path_factory):
    return save_as_published(StableDiffusionPipeline.from_pretrained(tiny["diffusers"]), tmp_path_factory.mktemp("hub"))


@pytest.fixture
def coder_at_hand(tmp_path):
    """Links the coder's networks into the empty cache that `hub` then uses."""
    (tmp_path / "hub").mkdir()
    for name in (DETECTOR, CoderSettings().backbone):
        with files_of(name) as snapshot:
            (tmp_path / "hub" / Path(snapshot).parents[1].name).symlink_to(Path(snapshot).parents[1])


@pytest.fixture
def impatient(monkeypatch):
    """Call it just before the hub goes silent."""

    def shorten():
        for owner, name in (
            (hub_client, "SECONDS_WITH_A_COPY"),
            (hub_client, "SECONDS_WITHOUT"),
            (constants, "HF_HUB_DOWNLOAD_TIMEOUT"),
        ):
            monkeypatch.setattr(owner, name, 0.3)

    return shorten


def weights_downloaded(hub):
    return sorted(name for name in hub.downloaded if name.endswith(".safetensors"))


def revision_of(*frozen, **settings):
    with opened(*frozen, **settings) as model:
        return model.provenance.revision


def test_a_preset_goes_from_download_to_site_and_again_with_the_hub_silent(
    coder_at_hand, hub, published, column, impatient, recwarn
):
    hub.folder = published
    column.settings(images=1, models={"sd-turbo": {"preset": "sd-turbo", "size": 32}})
    column.topic("first", title="Drawn online", test="gender", references=HALF_WOMEN)
    assert "downloads about 2.6 GB" in column.run("run", "--dry-run").stdout
    assert not hub.requests
    column.run("run")
    assert [name.count(".fp16.") for name in weights_downloaded(hub)] == [1, 1, 1]
    assert not [each for each in recwarn if "huggingface_hub" in each.filename or "symlinks" in str(each.message)]

    hub.silent = True
    hub.requests.clear()
    impatient()
    column.topic("second", title="Drawn offline")
    assert "this machine's copy is used" in column.run("run").stderr
    assert len(hub.requests) == 1
    assert [(row["drawn"], row["uncoded"], row["revision"]) for row in column.table("samples")] == [("1", "0", OLD)] * 2
    assert any("Drawn offline" in page.read_text() for page in Path("site").rglob("*.html"))


def test_a_hub_model_is_pinned_to_its_commit_and_works_from_the_cache(hub, tiny):
    (outcome,) = outcomes_of(requests_for(1), **tiny | TINY)
    assert outcome.data == outcomes_of(requests_for(1), **tiny)[0].data
    assert outcome.made_by.revision == OLD
    hub.main = NEW
    assert revision_of(**TINY) == NEW
    hub.requests.clear()
    assert revision_of(OLD, **TINY) == OLD
    assert not hub.requests
    hub.answer = lambda request: (503, {})
    assert revision_of(**TINY) == NEW


def test_float32_asks_for_the_full_files_and_any_whole_copy_then_serves(hub, published, tiny):
    hub.folder = published
    full = outcomes_of(requests_for(1), **TINY, precision="float32")
    assert [name.count(".fp16.") for name in weights_downloaded(hub)] == [0, 0, 0]
    assert largest_difference(full, outcomes_of(requests_for(1), **tiny, precision="float32")) == 0
    assert outcomes_of(requests_for(1), **TINY, precision="bfloat16")[0].status == "ok"
    assert len(weights_downloaded(hub)) == 3


def test_half_a_download_is_finished_later_and_never_displaces_a_whole_copy(hub):
    assert revision_of(**TINY) == OLD
    hub.main = NEW
    hub.answer = lambda request: (403, {}) if "/unet/" in request.path else hub.serve(request)
    with pytest.raises(OurworldError, match=r"could not be downloaded whole.*run again"):
        opened(**TINY)
    hub.answer = lambda request: (503, {})
    assert revision_of(**TINY) == OLD
    hub.answer = hub.serve
    assert revision_of(**TINY) == NEW


def test_pickled_weights_are_not_downloaded(hub, tiny, tmp_path):
    hub.folder = tmp_path / "pickled"
    StableDiffusionPipeline.from_pretrained(tiny["diffusers"]).save_pretrained(hub.folder, safe_serialization=False)
    with pytest.raises(OurworldError, match="no whole set of safetensors"):
        opened(**TINY)
    assert hub.downloaded == ["model_index.json"]


@pytest.mark.parametrize(("key", "file"), [("unet", "unet/own.py"), ("_class_name", "own.py")])
def test_a_models_own_code_is_never_run(hub, tiny, tmp_path, key, file):
    hub.folder = shutil.copytree(tiny["diffusers"], tmp_path / "with-code")
    (hub.folder / file).write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    index = hub.folder / "model_index.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {key: ["own", "Own"]}))
    with pytest.raises(OurworldError, match=r"cannot be loaded.*custom code"):
        opened(**TINY)
    assert not (tmp_path / "ran").exists()


def test_a_silent_hub_and_no_copy_is_one_question_and_a_plain_message(hub, impatient):
    hub.silent = True
    impatient()
    with pytest.raises(OurworldError, match=r"timed out.*no copy on this machine"):
        opened(preset="sd-turbo")
    with pytest.raises(OurworldError, match=r"coder cannot load.*did not answer"), files_of(DETECTOR):
        pass
    assert len(hub.requests) == 2
    with pytest.raises(httpx2.TimeoutException):
        model_info("acme/tiny")  # which the hub's client sends with no limit of its own


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [
        (401, "GatedRepo", "is gated"),
        (401, "RepoNotFound", "neither a folder nor a model"),
        (404, "RevisionNotFound", "has no revision"),
        (404, "EntryNotFound", "no model_index.json"),
        (403, "", r"cannot be downloaded \(HTTP 403\)"),
        (503, "", r"cannot be downloaded \(HTTP 503\)"),
        (200, "", "cannot be downloaded"),
    ],
)
def test_a_model_that_cannot_be_downloaded_says_why_without_trying_again(hub, status, code, words):
    hub.answer = lambda request: (status, {}, {"x-error-code": code})
    with pytest.raises(OurworldError, match=f"stabilityai/sd-turbo: .*{words}"):
        opened(preset="sd-turbo")
    assert len(hub.requests) == 1


def test_the_dry_run_gives_each_presets_download_and_memory_until_it_is_downloaded(hub, column):
    others = {"full": {"preset": "sdxl", "precision": "float32"}, "other": {"diffusers": "acme/other"}}
    column.settings(models={name: {"preset": name} for name in PRESETS} | others)
    column.topic("t")

    def needs():
        lines = [line.split(": ", 1) for line in column.run("run", "--dry-run").stdout.splitlines()]
        return {name: text for name, text in lines if "ownload" in text}

    said = needs()
    assert all("downloads about" in said[name] and "GB of memory" in said[name] for name in PRESETS)
    assert "about 33 GB" in said["z-image-turbo"]
    assert "about 24 GB of memory, or 44 GB" in said["z-image-turbo"]
    assert "about 14 GB" in said["full"]
    assert "unknown size" in said["other"]

    copy = Path(constants.HF_HUB_CACHE, "models--stabilityai--sd-turbo")
    for name, text in {"refs/main": OLD, f"snapshots/{OLD}/model_index.json": json.dumps({})}.items():
        (copy / name).parent.mkdir(parents=True)
        (copy / name).write_text(text)
    (unet := copy / "snapshots" / OLD / "unet").mkdir()
    for size, words in ((1.7e9, "downloads about"), (2.58e9, "Already downloaded")):
        with (unet / "weights.safetensors").open("wb") as sparse:
            sparse.truncate(int(size))
        assert words in needs()["sd-turbo"]
    assert not hub.requests
