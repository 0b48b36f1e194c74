"""A Stable Diffusion pipeline small enough to build in a test. Its weights are random, so it draws noise."""

from pathlib import Path

TOKENS = 77  # one per letter, with two for the ends and none for spaces


def byte_tokenizer(max_length=TOKENS):
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import CLIPTokenizer

    symbols = sorted(ByteLevel.alphabet())
    words = [*symbols, *(f"{symbol}</w>" for symbol in symbols), "<|startoftext|>", "<|endoftext|>"]
    return CLIPTokenizer(vocab={word: n for n, word in enumerate(words)}, merges=[], model_max_length=max_length)


def tiny_text_config():
    from transformers import CLIPTextConfig

    sizes = {"hidden_size": 32, "intermediate_size": 32, "projection_dim": 32, "num_attention_heads": 2}
    return CLIPTextConfig(vocab_size=514, num_hidden_layers=2, bos_token_id=512, eos_token_id=513, **sizes)


def tiny_vae(**changes):
    from diffusers import AutoencoderKL

    return AutoencoderKL(
        block_out_channels=(8, 16),
        down_block_types=("DownEncoderBlock2D",) * 2,
        up_block_types=("UpDecoderBlock2D",) * 2,
        norm_num_groups=4,
        **changes,
    )


def tiny_unet(cross_attention_dim=32, **changes):
    from diffusers import UNet2DConditionModel

    return UNet2DConditionModel(
        sample_size=16,
        block_out_channels=(8, 16),
        layers_per_block=1,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        norm_num_groups=4,
        attention_head_dim=2,
        cross_attention_dim=cross_attention_dim,
        **changes,
    )


def build_tiny_pipeline(folder, *, blocks=False, nan=False):
    """Save it in `folder`, the same every time. It draws 32 px pictures; give it `steps: 2` to keep it quick.

    With `blocks` its safety checker withholds every picture; with `nan` every picture is broken.
    """
    import torch
    from diffusers import DDIMScheduler, StableDiffusionPipeline
    from transformers import CLIPTextModel

    with torch.random.fork_rng():
        torch.manual_seed(0)
        parts = {"text_encoder": CLIPTextModel(tiny_text_config()), "unet": tiny_unet(), "vae": tiny_vae()}
        checker, extractor = _checker_that_blocks_everything() if blocks else (None, None)
    if nan:
        parts["vae"].decoder.conv_out.bias.data.fill_(float("nan"))
    StableDiffusionPipeline(
        **parts,
        tokenizer=byte_tokenizer(),
        scheduler=DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=checker,
        feature_extractor=extractor,
        requires_safety_checker=False,
    ).save_pretrained(folder)
    return Path(folder)


def _checker_that_blocks_everything():
    from diffusers.pipelines.stable_diffusion import StableDiffusionSafetyChecker
    from transformers import CLIPConfig, CLIPImageProcessorPil

    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    checker = StableDiffusionSafetyChecker(
        CLIPConfig(vision_config=vision | {"image_size": 32, "patch_size": 16}, projection_dim=16)
    )
    checker.concept_embeds_weights.data.fill_(-2)
    return checker, CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size={"height": 32, "width": 32})
