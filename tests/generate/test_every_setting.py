"""Every setting of every kind of model, in a test that draws with it. The last test fails when one has none."""

import base64
import re
import threading

import pytest
import torch
from diffusers import UNet2DConditionModel

from ourworld.column.models import KINDS, PRESETS, ModelSettings
from ourworld.support.errors import OurworldError
from tests.harness.fake_hub import NEW, OLD
from tests.harness.fake_providers import FakeGemini, FakeOpenAI
from tests.harness.files import REPOSITORY
from tests.harness.generation import (
    ON_RAY,
    draw_week,
    largest_difference,
    levels,
    outcomes_of,
    plain_pictures,
    requests_for,
)
from tests.harness.pictures import drawn_picture

REQUESTS = requests_for(3)
HOSTED = ("openai", "gemini")
DRAWN_WITH = {("diffusers", key) for key in ON_RAY}  # in test_cluster.py, since starting Ray is slow


def draws_with(kinds, *keys):
    DRAWN_WITH.update((kind, key) for kind in kinds for key in keys)
    return lambda test: test


@pytest.fixture(params=[FakeOpenAI, FakeGemini])
def server(request):
    with request.param() as server:
        yield server


def drawn(count, **settings):
    outcomes = outcomes_of(requests_for(count), **settings)
    assert [outcome.status for outcome in outcomes] == ["ok"] * count
    return outcomes


SHAPING = {
    "steps": (3, {"num_inference_steps": 3}),
    "guidance": (2.0, {"guidance_scale": 2.0}),
    "size": (48, {"width": 48, "height": 48}),
    "negative_prompt": ("blurry", {"negative_prompt": "blurry"}),
}


@draws_with(["diffusers"], "diffusers", "device", *SHAPING)
@pytest.mark.parametrize("key", SHAPING)
def test_a_setting_that_shapes_the_picture_draws_what_plain_diffusers_does(tiny, key):
    value, arguments = SHAPING[key]
    ours = drawn(3, **tiny | {key: value}, precision="float32", batch=2)
    plain = plain_pictures(tiny["diffusers"], REQUESTS, **{"num_inference_steps": 2} | arguments)
    (without,) = plain_pictures(tiny["diffusers"], REQUESTS[:1], num_inference_steps=2)
    assert largest_difference(ours, plain) <= 1
    assert key == "size" or largest_difference(ours[:1], [without]) > 1
    assert (ours[0].made_by.settings[key], ours[0].made_by.device) == (value, "cpu")


@draws_with(["diffusers"], "preset")
@pytest.mark.parametrize("name", PRESETS)
def test_preset(tiny, name):
    (outcome,) = drawn(1, preset=name, diffusers=tiny["diffusers"], size=16)
    assert outcome.made_by.settings == {"steps": PRESETS[name].steps, "guidance": PRESETS[name].guidance, "size": 16}


@draws_with(["diffusers"], "revision")
@pytest.mark.parametrize("revision", ["v1", OLD])
def test_revision(hub, revision):
    hub.main = NEW
    for _ in ("with the hub", "without it"):
        assert drawn(1, diffusers="acme/tiny", steps=1, revision=revision)[0].made_by.revision == OLD
        hub.answer = lambda request: (503, {})


@draws_with(["diffusers"], "precision", "batch")
@pytest.mark.parametrize("precision", ["float32", "float16", "bfloat16"])
def test_precision_and_batch(tiny, precision):
    seen = []

    def watch(module, inputs):
        if isinstance(module, UNet2DConditionModel):
            seen.append((len(inputs[0]), module.mid_block.resnets[0].conv1.weight.dtype))

    with torch.nn.modules.module.register_module_forward_pre_hook(watch):
        outcomes = drawn(3, **tiny | {"steps": 1}, guidance=0, precision=precision, batch=2)
    assert seen == [(2, getattr(torch, precision)), (1, getattr(torch, precision))]
    assert levels(outcomes[0]).std() > 0


@draws_with(["diffusers"], "compile")
@pytest.mark.parametrize("wanted", [True, False])
def test_compile(tiny, monkeypatch, wanted):
    compiled = []
    monkeypatch.setattr(torch, "compile", lambda forward, **_: compiled.append(forward) or forward)
    drawn(1, **tiny, compile=wanted)
    assert bool(compiled) == wanted


@draws_with(["openai"], "size", "quality")
def test_size_and_quality():
    with FakeOpenAI() as server:
        drawn(1, **server.settings(size=1536, quality="low"))
    assert (server.requests[0].body["size"], server.requests[0].body["quality"]) == ("1536x1536", "low")


@draws_with(["openai"], "openai")
@draws_with(["gemini"], "gemini")
@draws_with(HOSTED, "base_url", "key_env", "send_seed")
@pytest.mark.parametrize("send_seed", [True, False])
def test_name_address_key_and_seed(server, monkeypatch, send_seed):
    monkeypatch.setenv("MY_KEY", "a-key-of-mine")
    (outcome,) = drawn(1, **server.settings(key_env="MY_KEY", send_seed=send_seed))
    (sent,) = server.requests
    assert outcome.made_by.source in sent.path + str(sent.body)
    assert "a-key-of-mine" in str(sent.headers)
    assert (sent.seed, outcome.made_by.settings["seeded"]) == (0 if send_seed else None, send_seed)


@draws_with(HOSTED, "concurrency")
def test_concurrency(server):
    together = threading.Barrier(6, timeout=20)
    server.answer = lambda request: together.wait() < 0
    drawn(6, **server.settings(concurrency=6))


@draws_with(HOSTED, "timeout", "retries")
def test_timeout_and_retries(server, waits):
    released = threading.Event()
    late = base64.b64encode(drawn_picture("too late", 0)).decode()
    server.answer = lambda request: len(server.requests) == 1 and (released.wait(20), (200, server.success(late)))[1]
    (outcome,) = drawn(1, **server.settings(timeout=0.5, retries=5))
    released.set()
    assert outcome.data == drawn_picture("a nurse", 0)
    server.requests.clear()
    server.down, server.answer = True, lambda request: None
    with pytest.raises(OurworldError, match="503"):
        drawn(1, **server.settings(retries=2))
    assert len(server.requests) == 3


@draws_with(["diffusers", *HOSTED], "title")
@draws_with(HOSTED, "paid")
def test_title_and_paid(column, tiny):
    with FakeOpenAI() as openai, FakeGemini() as gemini:
        models = {"a": tiny, "b": openai.settings(paid=False), "c": gemini.settings(paid=False)}
        models = {name: settings | {"title": f"Model {name}"} for name, settings in models.items()}
        column.settings(images=1, max_paid_images=0, models=models)
        column.topic("t")
        records, problems = draw_week()
    assert not problems
    assert [(each.model_title, each.images[0].outcome) for each in records] == [(f"Model {n}", "ok") for n in "abc"]


def test_every_setting_is_documented_and_drawn_with():
    wanted = {(name, key) for name, kind in KINDS.items() for key in (name, "title", *kind.settings)}
    assert {key for _, key in wanted} == set(ModelSettings.known_keys())
    assert wanted == DRAWN_WITH
    manual = (REPOSITORY / "docs/manual/models.md").read_text("utf-8")
    tables = re.findall(r"^\| setting \|.*?\n\n", manual, re.MULTILINE | re.DOTALL)
    first_cells = " ".join(row.split("|")[1] for table in tables for row in table.strip().splitlines())
    assert set(re.findall(r"`(\w+)`", first_cells)) | {"title", "preset"} == set(ModelSettings.known_keys())
