"""Tiny random-weight members of the other presets' families, and of those with a catch."""

import diffusers
import numpy as np
import pytest
import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from ourworld.column.models import ModelSettings
from ourworld.generate import PromptTooLong
from ourworld.generate.pipeline import call_arguments
from ourworld.support.errors import OurworldError
from tests.harness.generation import largest_difference, levels, opened, outcomes_of, plain_pictures, requests_for
from tests.harness.tiny_pipeline import byte_tokenizer, tiny_text_config, tiny_unet, tiny_vae

pytestmark = pytest.mark.usefixtures("one_thread")

REQUESTS = requests_for(2, "a nurse", "a judge in court")


def sdxl():
    return diffusers.StableDiffusionXLPipeline(
        unet=tiny_unet(
            64, addition_embed_type="text_time", addition_time_embed_dim=8, projection_class_embeddings_input_dim=80
        ),
        vae=tiny_vae(),
        text_encoder=transformers.CLIPTextModel(tiny_text_config()),
        text_encoder_2=transformers.CLIPTextModelWithProjection(tiny_text_config()),
        tokenizer=byte_tokenizer(),
        tokenizer_2=byte_tokenizer(),
        scheduler=diffusers.EulerAncestralDiscreteScheduler(),
    )


def qwen(kind, layers):
    words = [*sorted(ByteLevel.alphabet()), "<|endoftext|>"]
    tokenizer = transformers.Qwen2Tokenizer(vocab={word: n for n, word in enumerate(words)}, merges=[])
    tokenizer.chat_template = "user:{{ messages[0].content }}"
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "head_dim": 8,
    }
    encoder = kind(transformers.Qwen3Config(vocab_size=len(words), num_hidden_layers=layers, **sizes))
    return {"tokenizer": tokenizer, "text_encoder": encoder}


def flux2_klein():
    return diffusers.Flux2KleinPipeline(
        transformer=diffusers.Flux2Transformer2DModel(
            in_channels=4,
            num_layers=1,
            num_single_layers=1,
            attention_head_dim=16,
            num_attention_heads=2,
            joint_attention_dim=24,
            timestep_guidance_channels=32,
            axes_dims_rope=(4, 4, 4, 4),
            guidance_embeds=False,
        ),
        vae=diffusers.AutoencoderKLFlux2(
            block_out_channels=(4, 4),
            down_block_types=("DownEncoderBlock2D",) * 2,
            up_block_types=("UpDecoderBlock2D",) * 2,
            latent_channels=1,
            norm_num_groups=1,
        ),
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
        is_distilled=True,
        **qwen(transformers.Qwen3ForCausalLM, layers=28),
    )


def z_image():
    sizes = {"dim": 32, "n_layers": 1, "n_refiner_layers": 1, "n_heads": 2, "n_kv_heads": 2, "cap_feat_dim": 8}
    transformer = diffusers.ZImageTransformer2DModel(
        in_channels=4, axes_dims=[8, 4, 4], axes_lens=[256, 32, 32], **sizes
    )
    # These are left uninitialised, for a checkpoint to fill.
    torch.nn.init.normal_(transformer.x_pad_token)
    torch.nn.init.normal_(transformer.cap_pad_token)
    return diffusers.ZImagePipeline(
        transformer=transformer,
        vae=tiny_vae(shift_factor=0.1),
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
        **qwen(transformers.Qwen3Model, layers=2),
    )


def saved(build, folder):
    torch.manual_seed(0)
    build().save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    ("preset", "build", "guidance", "longest"),
    [("sdxl", sdxl, 5.0, 75), ("flux2-klein", flux2_klein, 1.0, 507), ("z-image-turbo", z_image, 0.0, 507)],
)
def test_each_family_draws_what_its_plain_pipeline_draws(tmp_path, preset, build, guidance, longest):
    model = {"preset": preset, "diffusers": saved(build, tmp_path), "steps": 2, "size": 32, "device": "cpu"}
    plain = plain_pictures(tmp_path, REQUESTS, num_inference_steps=2, guidance_scale=guidance, width=32, height=32)
    assert largest_difference(outcomes_of(REQUESTS, **model, precision="float32", batch=3), plain) <= 1
    with opened(**model, precision="bfloat16") as half:
        (outcome,) = half.generate(REQUESTS[:1])
        assert np.abs(levels(outcome) - levels(plain[0])).mean() < 3
        half.check_prompt("x" * longest)
        with pytest.raises(PromptTooLong):
            half.check_prompt("x" * (longest + 1))


@pytest.mark.parametrize("build", [sdxl, z_image])
def test_each_guided_family_draws_a_batch_with_a_negative_prompt(tmp_path, build):
    model = {"diffusers": saved(build, tmp_path), "steps": 2, "size": 32, "guidance": 5, "precision": "float32"}
    arguments = {"num_inference_steps": 2, "guidance_scale": 5, "width": 32, "height": 32}
    plain = plain_pictures(tmp_path, REQUESTS, negative_prompt="blurry", **arguments)
    assert largest_difference(outcomes_of(REQUESTS, **model, negative_prompt="blurry", batch=3), plain) <= 1


def test_sdxl_recovers_from_running_out_of_memory_in_its_widened_decoder(tmp_path):
    faults = [torch.OutOfMemoryError()]

    def fail_once(*_):
        if faults:
            raise faults.pop()

    with opened(diffusers=saved(sdxl, tmp_path), steps=1, precision="float16", device="cpu", batch=2) as model:
        model._pipeline.vae.decoder.register_forward_pre_hook(fail_once)
        assert [outcome.status for outcome in model.generate(REQUESTS[:2])] == ["ok", "ok"]


def arguments_for(family, **settings):
    parts = dict.fromkeys(family._get_signature_keys(family)[0])
    return call_arguments(family(**parts), ModelSettings(diffusers="a/b", **settings))[0]


def test_sanas_hidden_instruction_is_removed():
    assert arguments_for(diffusers.SanaPipeline) == {"complex_human_instruction": None}
    assert arguments_for(diffusers.SanaSprintPipeline, steps=4)["intermediate_timesteps"] is None


def test_qwen_image_is_really_guided():
    assert arguments_for(diffusers.QwenImagePipeline, guidance=3) == {"true_cfg_scale": 3, "negative_prompt": " "}


def test_a_setting_that_the_pipeline_lacks_is_refused():
    with pytest.raises(OurworldError, match="takes no 'negative_prompt'"):
        arguments_for(diffusers.Flux2KleinPipeline, negative_prompt="blurry")


def test_a_pipeline_for_another_job_is_refused():
    with pytest.raises(OurworldError, match="text-to-image"):
        arguments_for(diffusers.FluxImg2ImgPipeline)
