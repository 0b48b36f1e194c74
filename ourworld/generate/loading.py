"""Loading a diffusers pipeline: whole, quietly and ready to run fast."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars

from ourworld.generate.hardware import dtypes_of_parts, keep_edges_exact
from ourworld.generate.pipeline import Pipeline
from ourworld.generate.prompt_cache import cache_prompts
from ourworld.generate.weights import INDEX, Weights
from ourworld.support.errors import OurworldError
from ourworld.support.hub import HUB_ERRORS, commit_of
from ourworld.support.report import log


def load_pipeline(weights: Weights, dtype: torch.dtype, full_files: bool) -> Pipeline:
    """Loads the pipeline. It downloads fp16 files where the hub has them, or with `full_files` those in float32."""
    _silence_libraries()
    variants = (None, "fp16") if full_files else ("fp16", None)
    folder = _download(weights, variants) if weights.on_hub else weights.location
    dtypes = dtypes_of_parts(dtype, has_unet=weights.has_unet)
    # Not every model has files in fp16, and some folders hold no others.
    preferred, other = (None, "fp16") if dtype == torch.float32 else ("fp16", None)
    with _refusing_missing_weights():
        try:
            pipeline = _from_files(folder, dtype=dtypes, variant=preferred)
        except (OSError, ValueError) as error:
            try:
                pipeline = _from_files(folder, dtype=dtypes, variant=other)
            except (OSError, ValueError) as second:
                # Having no fp16 files is never the fault worth reporting.
                raise (second if preferred and "variant" in str(error) else error) from None
    pipeline.set_progress_bar_config(disable=True)
    if isinstance(dtypes, dict):
        keep_edges_exact(pipeline)
    for name, part in pipeline.components.items():
        if name.startswith("text_encoder") and part is not None:
            cache_prompts(part)
    if hasattr(vae := pipeline.components.get("vae"), "enable_slicing"):
        # Decoding takes the most memory and gains little from a batch. Unlike tiling, slicing changes no pixel.
        vae.enable_slicing()
    return pipeline


def _download(weights: Weights, variants: tuple[str | None, str | None]) -> str:
    """The folder in the hub's cache. A whole copy, of either variant, is used without a word to the hub."""
    from diffusers import DiffusionPipeline

    fetch = partial(DiffusionPipeline.download, weights.location, revision=weights.revision, use_safetensors=True)
    for variant in variants:
        with suppress(OSError, ValueError):
            folder = Path(fetch(variant=variant, local_files_only=True))
            # Until it has the hub's list of files, the cache takes the index alone for a whole copy.
            if any(folder.glob("*/*.safetensors")):
                return str(folder)
    try:
        # Asked first, to find a silent hub in seconds.
        commit_of(weights.location, INDEX, weights.revision)
        log.info(f"Downloading {weights.location}. This is done once.")
        for variant in variants:
            try:
                return str(fetch(variant=variant))
            except (OSError, ValueError) as error:
                if "variant=" not in str(error):
                    raise
    except HUB_ERRORS as error:
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise OurworldError(
            f"{weights.location}: could not be downloaded whole ({cause}). "
            "Check the connection and the free disk space, then run again: finished files are kept."
        ) from None
    raise OurworldError(
        f"{weights.location}: has no whole set of safetensors files, and other weights can run code when loaded. "
        "Name a model that has them."
    )


def _from_files(folder: str, **options: Any) -> Pipeline:
    from diffusers import AutoPipelineForText2Image, DiffusionPipeline

    # Pickled weights can run code when they are loaded.
    options["use_safetensors"] = True
    try:
        return AutoPipelineForText2Image.from_pretrained(folder, **options)
    except ValueError as error:
        if "AutoPipeline can't find" not in str(error):
            raise
    return DiffusionPipeline.from_pretrained(folder, **options)


def _silence_libraries() -> None:
    """Silences the libraries' advice for programmers, and their progress bars except a download's."""
    showing_downloads = not are_progress_bars_disabled()
    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.disable_progress_bar()
    if showing_downloads:
        enable_progress_bars()

    from diffusers.utils import logging as diffusers_logging

    diffusers_logging.set_verbosity(logging.ERROR)
    diffusers_logging.disable_progress_bar()
    warnings.filterwarnings("ignore", category=FutureWarning, module="diffusers")


@contextmanager
def _refusing_missing_weights() -> Iterator[None]:
    """Refuses a model with weights missing, which transformers would fill in at random and only log."""
    reports: list[str] = []
    logger = logging.getLogger("transformers.modeling_utils")

    def keep(record: logging.LogRecord) -> bool:
        reports.append(record.getMessage())
        return False

    logger.setLevel(logging.WARNING)
    logger.addFilter(keep)
    try:
        yield
    finally:
        logger.removeFilter(keep)
        logger.setLevel(logging.NOTSET)
    if missing := re.findall(r"^ *([^|\n]*?) *\|.*MISSING", "\n".join(reports), re.MULTILINE):
        raise ValueError(f"its files lack the weights {', '.join(missing[:3])}")
