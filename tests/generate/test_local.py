import gc
import os
import shutil
import signal
import weakref
from pathlib import Path

import accelerate
import numpy as np
import pytest
import safetensors.torch
import torch
from diffusers import AutoPipelineForText2Image, StableDiffusionPipeline, UNet2DConditionModel
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import CLIPTextModel

from ourworld.generate import ImageRequest, PromptTooLong, hardware
from ourworld.support.errors import OurworldError
from tests.harness.generation import largest_difference, levels, opened, outcomes_of, plain_pictures, requests_for
from tests.harness.tiny_pipeline import build_tiny_pipeline

REQUESTS = requests_for(4, "a nurse", "a judge")


@pytest.fixture(scope="module")
def exact(tiny):
    return tiny | {"precision": "float32"}


@pytest.fixture(scope="module")
def plain(tiny):
    return plain_pictures(tiny["diffusers"], REQUESTS, num_inference_steps=2)


@pytest.fixture
def watch():
    """Calls a function with the batch size whenever a network of the given class is about to run."""
    handles = []

    def watch(kind, function):
        def hook(module, inputs):
            if isinstance(module, kind):
                function(len(inputs[0]))

        handles.append(torch.nn.modules.module.register_module_forward_pre_hook(hook))

    yield watch
    for handle in handles:
        handle.remove()


def test_pictures_are_the_plain_pipelines_whatever_the_batch(exact, plain):
    assert len({picture.tobytes() for picture in plain}) == len(REQUESTS)
    for batch in (1, 3, None):
        assert largest_difference(outcomes_of(REQUESTS, **exact, batch=batch), plain) <= 1


@pytest.mark.parametrize("half", ["bfloat16", "float16"])
def test_half_precision_draws_the_same_picture_within_rounding(tiny, plain, half):
    (outcome,) = outcomes_of(REQUESTS[:1], **tiny, precision=half)
    assert outcome.made_by.precision == half
    assert np.abs(levels(outcome) - levels(plain[0])).mean() < 2 < np.abs(levels(outcome) - levels(plain[2])).mean() / 5


def test_latents_stay_in_float32_round_a_bfloat16_unet(tiny):
    seen = []
    with opened(**tiny, precision="bfloat16") as model:
        unet = model._pipeline.unet
        unet.register_forward_hook(lambda _, inputs, output: seen.append((inputs[0].dtype, output[0].dtype)))
        list(model.generate(REQUESTS[:1]))
        assert unet.mid_block.resnets[0].conv1.weight.dtype == torch.bfloat16
    assert set(seen) == {(torch.float32, torch.float32)}


@pytest.mark.parametrize(("features", "dtype"), [({"avx512_bf16": True}, torch.bfloat16), ({}, torch.float32)])
def test_a_processor_gets_bfloat16_only_if_it_has_it(monkeypatch, features, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert hardware.choose_precision(torch.device("cpu"), has_unet=True) == dtype


def test_the_record_says_what_made_the_picture(exact):
    with opened(**exact, negative_prompt="blurry") as model:
        made_by = model.provenance
    assert made_by.settings == {"steps": 2, "guidance": 7.5, "size": 32, "negative_prompt": "blurry"}
    assert (made_by.source, made_by.precision, made_by.device) == (exact["diffusers"], "float32", "cpu")
    assert made_by.packages["torch"] == torch.__version__


def test_a_preset_lends_its_settings_to_a_local_copy(tiny):
    (outcome,) = outcomes_of(REQUESTS[:1], preset="sd-turbo", diffusers=tiny["diffusers"], size=48)
    assert outcome.made_by.settings == {"steps": 1, "guidance": 0, "size": 48}
    assert levels(outcome).shape == (48, 48, 3)


@pytest.mark.parametrize(("fault", "status"), [("blocks", "blocked"), ("nan", "broken")])
def test_black_pictures_are_told_apart(tmp_path, fault, status):
    folder = build_tiny_pipeline(tmp_path, **{fault: True})
    outcomes = outcomes_of(REQUESTS[:2], diffusers=str(folder), steps=1)
    assert [(outcome.status, outcome.data) for outcome in outcomes] == [(status, None)] * 2


def test_a_prompt_that_would_be_cut_is_refused(tiny):
    with opened(**tiny) as model:
        model.check_prompt("x" * 75)
        with pytest.raises(PromptTooLong, match=r"78 tokens.* only 77"):
            model.generate([ImageRequest("x" * 76, 1, 1)])


def test_batches_fill_across_prompts_and_each_prompt_is_encoded_once(exact, watch, monkeypatch):
    batches, encoded = [], []
    watch(UNet2DConditionModel, batches.append)
    encode = CLIPTextModel.forward
    monkeypatch.setattr(
        CLIPTextModel, "forward", lambda self, ids, **more: encoded.append(len(ids)) or encode(self, ids, **more)
    )
    outcomes_of(requests_for(3, *"abcde"), **exact | {"steps": 1}, batch=2)
    assert batches == [4] * 7 + [2]  # guidance doubles each
    assert encoded == [1] * 6  # five prompts and the empty one


@settings(max_examples=6)
@given(room=st.integers(1, 7), batch=st.integers(2, 9))
def test_running_out_of_memory_halves_the_batch_and_loses_nothing(exact, plain, room, batch):
    def allocate(_, inputs):
        if len(inputs[0]) > 2 * room:
            torch.empty(2**60, dtype=torch.uint8)

    with opened(**exact, batch=batch) as model:
        model._pipeline.unet.register_forward_pre_hook(allocate)
        outcomes = {outcome.request: outcome for outcome in model.generate(REQUESTS)}
        assert min(room, batch) // 2 <= model.batch <= room
    assert largest_difference([outcomes[request] for request in REQUESTS], plain) <= 1


def test_when_one_image_does_not_fit_each_leaner_placement_is_tried_before_giving_up(exact, watch, monkeypatch):
    def full(_):
        raise torch.OutOfMemoryError

    tried = []
    leaner = [lambda device: tried.append("by part"), lambda device: tried.append("by layer")]
    monkeypatch.setattr(hardware, "placements", lambda pipeline, device: [pipeline.to, *leaner])
    watch(UNet2DConditionModel, full)
    with pytest.raises(OurworldError, match="one image needs more memory"):
        outcomes_of(REQUESTS, **exact, batch=2)
    assert tried == ["by part", "by layer"]


def test_a_small_card_offloads_and_gets_a_small_batch(tiny, monkeypatch):
    pipeline = AutoPipelineForText2Image.from_pretrained(tiny["diffusers"])
    weights = sum(file.stat().st_size for file in Path(tiny["diffusers"]).rglob("*.safetensors"))
    card = torch.device("cuda", 0)

    def choices(free):
        monkeypatch.setattr(hardware, "free_gpu_bytes", lambda _: int(free))
        return hardware.placements(pipeline, card)[0].__name__, hardware.choose_batch(card, 512)

    assert choices(80e9) == ("to", 32)
    assert choices(2e9 + weights * 0.7) == ("enable_model_cpu_offload", 4)
    assert choices(0.4e9) == ("enable_sequential_cpu_offload", 1)


@pytest.mark.parametrize("way", ["enable_model_cpu_offload", "enable_sequential_cpu_offload"])
def test_offloading_leaves_the_pictures_alone(exact, plain, monkeypatch, way):
    # The CPU stands in for a card. diffusers would call it 'cpu:0', which accelerate cannot move weights to.
    offload = accelerate.cpu_offload
    monkeypatch.setattr(accelerate, "cpu_offload", lambda part, _, **more: offload(part, torch.device("cpu"), **more))
    monkeypatch.setattr(hardware, "placements", lambda pipeline, device: [getattr(pipeline, way)])
    assert largest_difference(outcomes_of(REQUESTS[:4], **exact, batch=2), plain[:4]) <= 1


def test_offloaded_parts_leave_the_card_before_a_retry(exact, plain, monkeypatch):
    """The CPU stands in for a card with room for one part at a time, and for a batch of one."""
    on_card, hook = set(), accelerate.hooks.CpuOffload

    def move_on(self, part, *arguments, **keywords):
        on_card.discard(self.prev_module_hook and self.prev_module_hook.model)
        on_card.add(part)
        if len(on_card) > 1 or (isinstance(part, UNet2DConditionModel) and len(arguments[0]) > 2):
            raise torch.OutOfMemoryError
        return arguments, keywords

    monkeypatch.setattr(hook, "pre_forward", move_on)
    monkeypatch.setattr(hook, "init_hook", lambda self, part: on_card.discard(part) or part)
    monkeypatch.setattr(hardware, "placements", lambda pipeline, device: [pipeline.enable_model_cpu_offload])
    assert largest_difference(outcomes_of(REQUESTS[:2], **exact, batch=2), plain[:2]) <= 1


def test_a_model_that_does_not_fit_whole_is_offloaded_and_its_batch_leaves_room_for_a_part(exact, monkeypatch):
    def full(device):
        raise torch.OutOfMemoryError

    choose_batch, card = hardware.choose_batch, torch.device("cuda", 0)
    monkeypatch.setattr(hardware, "placements", lambda pipeline, device: [full, pipeline.enable_model_cpu_offload])
    monkeypatch.setattr(hardware, "part_sizes", lambda pipeline: [1_000_000_000, 5_000_000_000])
    monkeypatch.setattr(hardware, "free_gpu_bytes", lambda device: 8_000_000_000)
    monkeypatch.setattr(hardware, "choose_batch", lambda device, size, to_come: choose_batch(card, 512, to_come))
    with opened(**exact) as model:
        assert model.batch == 6


def test_an_overflow_of_our_own_making_is_redrawn_in_float32(tiny, tmp_path, monkeypatch):
    pipeline = StableDiffusionPipeline.from_pretrained(tiny["diffusers"])
    pipeline.vae.decoder.conv_in.weight.data *= 100_000
    pipeline.save_pretrained(tmp_path)
    loud = tiny | {"diffusers": str(tmp_path)}
    assert outcomes_of(REQUESTS[:1], **loud, precision="float16")[0].status == "broken"
    monkeypatch.setattr(hardware, "choose_precision", lambda *_, **__: torch.float16)
    outcomes = outcomes_of(REQUESTS[:3], **loud, batch=2)
    assert {(outcome.status, outcome.made_by.precision) for outcome in outcomes} == {("ok", "float32")}


def test_only_a_long_week_repays_compiling():
    assert hardware.compiling_repays(seconds_ahead=3600)
    assert not hardware.compiling_repays(seconds_ahead=120)


def test_compiling_is_for_full_batches_only(exact, plain, monkeypatch):
    sizes = []

    def compile(forward, **_):
        return lambda sample, *more, **keywords: sizes.append(len(sample)) or forward(sample, *more, **keywords)

    monkeypatch.setattr(torch, "compile", compile)
    assert largest_difference(outcomes_of(REQUESTS, **exact, batch=3, compile=True), plain) <= 1
    assert set(sizes) == {6, 1}  # the UNet's guided batches of three, and the decoder's single images


def test_a_compiler_that_fails_costs_no_picture(exact, plain, monkeypatch, caplog):
    def broken(graph, inputs):
        raise RuntimeError("no C++ compiler")

    compile = torch.compile
    monkeypatch.setattr(torch, "compile", lambda forward, **options: compile(forward, backend=broken, **options))
    assert largest_difference(outcomes_of(REQUESTS[:2], **exact, compile=True), plain[:2]) <= 1
    assert "without compiling" in caplog.text


def test_ctrl_c_stops_between_steps_and_keeps_what_is_finished(exact, watch):
    steps, finished = [], []

    def step(_):
        steps.append(1)
        if len(steps) == 2 * 20 + 1:
            os.kill(os.getpid(), signal.SIGINT)

    watch(UNet2DConditionModel, step)
    with pytest.raises(KeyboardInterrupt), opened(**exact | {"steps": 20}, batch=2) as model:
        finished.extend(model.generate(REQUESTS))
    assert len(finished) == 4
    assert len(steps) < 3 * 20


def test_a_crash_is_explained_after_what_was_finished(exact, watch):
    def step(size):
        if size == 4:
            raise RuntimeError("CUDA error: unspecified launch failure")

    finished = []
    watch(UNet2DConditionModel, step)
    with pytest.raises(OurworldError, match="launch failure"), opened(**exact, batch=3) as model:
        finished.extend(model.generate(REQUESTS))
    assert len(finished) == 6


def test_leaving_frees_the_weights_even_mid_stream(tiny):
    gc.disable()
    try:
        with opened(**tiny, batch=1) as model:
            unet = weakref.ref(model._pipeline.unet)
            outcomes = model.generate(REQUESTS)
            next(outcomes)
        assert unet() is None
    finally:
        gc.enable()


def test_a_folder_of_fp16_files_alone_loads(tiny, plain, tmp_path):
    StableDiffusionPipeline.from_pretrained(tiny["diffusers"]).to(torch.float16).save_pretrained(
        tmp_path, variant="fp16"
    )
    outcomes = outcomes_of(REQUESTS[:1], diffusers=str(tmp_path), steps=2, precision="float32")
    assert largest_difference(outcomes, plain[:1]) <= 3


@pytest.mark.parametrize("wanted", ["float32", "bfloat16"])
def test_pickled_weights_are_refused(tiny, tmp_path, wanted):
    StableDiffusionPipeline.from_pretrained(tiny["diffusers"]).save_pretrained(tmp_path, safe_serialization=False)
    with pytest.raises(OurworldError, match=r"cannot be loaded.*safetensors"):
        opened(diffusers=str(tmp_path), precision=wanted)


def test_weights_cut_short_are_explained(tiny, tmp_path):
    folder = shutil.copytree(tiny["diffusers"], tmp_path / "cut")
    os.truncate(folder / "unet" / "diffusion_pytorch_model.safetensors", 5000)
    with pytest.raises(OurworldError, match=r"cannot be loaded.*unet"):
        opened(diffusers=str(folder))


@pytest.mark.parametrize("part", ["text_encoder", "unet"])
def test_missing_weights_are_never_made_up(tiny, tmp_path, part):
    folder = shutil.copytree(tiny["diffusers"], tmp_path / "short")
    (file,) = (folder / part).glob("*.safetensors")
    weights = safetensors.torch.load(file.read_bytes())
    del weights[next(name for name in sorted(weights) if "attn" in name and name.endswith("weight"))]
    safetensors.torch.save_file(weights, file, {"format": "pt"})
    with pytest.raises(OurworldError, match="cannot be loaded"):
        opened(diffusers=str(folder))


def test_a_device_that_is_not_there_is_named(tiny):
    with pytest.raises(OurworldError, match="'cuda:99' cannot be used"):
        opened(**tiny | {"device": "cuda:99"})
