"""Full-size Stable Diffusion architectures with random weights. They draw noise, at the real models' speed."""

import shutil
from pathlib import Path
from typing import Any

import torch
from diffusers import (
    AutoencoderKL,
    EulerDiscreteScheduler,
    PNDMScheduler,
    StableDiffusionPipeline,
    StableDiffusionXLPipeline,
    UNet2DConditionModel,
)
from diffusers.pipelines.stable_diffusion import StableDiffusionSafetyChecker
from transformers import CLIPConfig, CLIPImageProcessorPil, CLIPTextConfig, CLIPTextModel, CLIPTextModelWithProjection

from ourworld.support.files import cache_folder
from tests.harness.tiny_pipeline import byte_tokenizer

NOISE = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear", "steps_offset": 1}


def text_config(width: int, layers: int, activation: str = "gelu") -> CLIPTextConfig:
    return CLIPTextConfig(
        hidden_size=width,
        intermediate_size=4 * width,
        projection_dim=width,
        num_hidden_layers=layers,
        num_attention_heads=width // 64,
        hidden_act=activation,
        bos_token_id=512,
        eos_token_id=513,
    )


def vae(size: int, scaling_factor: float) -> AutoencoderKL:
    return AutoencoderKL(
        block_out_channels=(128, 256, 512, 512),
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        layers_per_block=2,
        sample_size=size,
        scaling_factor=scaling_factor,
    )


def sd_turbo() -> Any:
    return StableDiffusionPipeline(
        unet=UNet2DConditionModel(
            sample_size=64, cross_attention_dim=1024, attention_head_dim=(5, 10, 20, 20), use_linear_projection=True
        ),
        vae=vae(512, 0.18215),
        text_encoder=CLIPTextModel(text_config(1024, 23)),
        tokenizer=byte_tokenizer(),
        scheduler=EulerDiscreteScheduler(timestep_spacing="trailing", **NOISE),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )


def sd_15() -> Any:
    vision = {"hidden_size": 1024, "intermediate_size": 4096, "num_hidden_layers": 24, "num_attention_heads": 16}
    checker = StableDiffusionSafetyChecker(CLIPConfig(vision_config=vision | {"patch_size": 14}, projection_dim=768))
    return StableDiffusionPipeline(
        unet=UNet2DConditionModel(sample_size=64, cross_attention_dim=768),
        vae=vae(512, 0.18215),
        text_encoder=CLIPTextModel(text_config(768, 12, "quick_gelu")),
        tokenizer=byte_tokenizer(),
        scheduler=PNDMScheduler(skip_prk_steps=True, **NOISE),
        safety_checker=checker,
        feature_extractor=CLIPImageProcessorPil(),
    )


def sdxl() -> Any:
    return StableDiffusionXLPipeline(
        unet=UNet2DConditionModel(
            sample_size=128,
            block_out_channels=(320, 640, 1280),
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "CrossAttnUpBlock2D", "UpBlock2D"),
            transformer_layers_per_block=(1, 2, 10),
            attention_head_dim=(5, 10, 20),
            cross_attention_dim=2048,
            use_linear_projection=True,
            addition_embed_type="text_time",
            addition_time_embed_dim=256,
            projection_class_embeddings_input_dim=2816,
        ),
        vae=vae(1024, 0.13025),
        text_encoder=CLIPTextModel(text_config(768, 12, "quick_gelu")),
        text_encoder_2=CLIPTextModelWithProjection(text_config(1280, 32)),
        tokenizer=byte_tokenizer(),
        tokenizer_2=byte_tokenizer(),
        scheduler=EulerDiscreteScheduler(timestep_spacing="leading", **NOISE),
    )


ARCHITECTURES = {"sd-turbo": sd_turbo, "sd-1.5": sd_15, "sdxl": sdxl}


def random_model(preset: str) -> Path:
    """A folder that holds the preset's architecture, built on first use."""
    folder = cache_folder("benchmarks") / f"random-{preset}"
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        torch.manual_seed(0)
        ARCHITECTURES[preset]().to(torch.float16).save_pretrained(partial)
        partial.rename(folder)
    return folder
