"""Estimates a model's time, disk, download and memory without loading it: orders of magnitude, not measurements."""

import math
import shutil
from pathlib import Path
from typing import NamedTuple

from ourworld.column.models import PRESETS, ModelSettings
from ourworld.generate.weights import cached_index, is_hub_name
from ourworld.support.devices import device_type

_BASE_SIZE = 512
_PNG_BYTES_PER_PIXEL = 1.7
_HOSTED_SIZE = 1024
_HOSTED_SECONDS = 30
_DEFAULT_STEPS = 50
_DECODING_IN_PASSES = 3  # Stable Diffusion's decoder does about three times the arithmetic of its UNet
_SECONDS_PER_PASS = {"cpu": 1.5, "mps": 0.4, "cuda": 0.04}  # of that UNet, at the base size
# Beyond the weights. SD-Turbo's architecture peaks 2.2 GB above them on a CPU, in either precision.
_WORKING_GIGABYTES = 2.5


class ImageCost(NamedTuple):
    seconds_per_image: float
    bytes_per_image: int
    paid: bool


def estimate(settings: ModelSettings) -> ImageCost:
    settings = settings.with_preset()
    size = settings.size or (_HOSTED_SIZE if settings.is_hosted else _BASE_SIZE)
    png_bytes = round(size * size * _PNG_BYTES_PER_PIXEL)
    if settings.is_hosted:
        return ImageCost(_HOSTED_SECONDS / settings.concurrency, png_bytes, settings.paid)
    preset = settings.matching_preset()
    # A pass grows roughly with the model.
    scale = preset.billion_parameters / PRESETS["sd-turbo"].billion_parameters if preset else 1
    guided = settings.guidance is None or settings.guidance > 1
    passes = (settings.steps or _DEFAULT_STEPS) * scale * (2 if guided else 1) + _DECODING_IN_PASSES
    # A named device is taken on trust, since it may be another machine's.
    device = device_type() if settings.device == "auto" else settings.device.partition(":")[0]
    seconds = passes * _SECONDS_PER_PASS[device] * (size / _BASE_SIZE) ** 2
    return ImageCost(seconds / (settings.workers or 1), png_bytes, paid=False)


def describe_needs(settings: ModelSettings, root: Path) -> str | None:
    """Says what a model downloads and the memory that it needs, or gives None if neither is known."""
    if settings.is_hosted:
        return None
    download = _describe_download(settings) if is_hub_name(settings.source, root) else None
    return " ".join(filter(None, [download, _describe_memory(settings)])) or None


def _describe_download(settings: ModelSettings) -> str:
    from huggingface_hub import constants

    index, preset = cached_index(settings.source, settings.revision), settings.matching_preset()
    on_disk = sum(file.stat().st_size for file in index.parent.glob("*/*.safetensors") if file.exists()) if index else 0
    if not preset or preset.source.lower() != settings.source.lower():
        return "Already downloaded." if on_disk else f"A download of unknown size: see {settings.source} on the hub."
    # The sizes are rounded, and a copy in either precision is used.
    if on_disk / 1e9 > 0.95 * preset.download_gigabytes:
        return "Already downloaded."
    size = preset.download_gigabytes
    if settings.precision == "float32" and preset.has_float32_files:
        size = 4 * preset.billion_parameters
    cache = Path(constants.HF_HUB_CACHE).absolute()
    free = shutil.disk_usage(next(folder for folder in (cache, *cache.parents) if folder.exists())).free / 1e9
    short = f", and {cache} has only {free:.1f} GB free" if free < size - on_disk / 1e9 else ""
    return f"The first run downloads about {size:.{0 if size >= 10 else 1}f} GB{short}."


def _describe_memory(settings: ModelSettings) -> str | None:
    import psutil

    if not (preset := settings.matching_preset()):
        return None
    half, full = (math.ceil(width * preset.billion_parameters + _WORKING_GIGABYTES) for width in (2, 4))
    least = full if settings.precision == "float32" else half
    otherwise = f", or {full} GB on a device that needs float32" if settings.precision == "auto" else ""
    here = psutil.virtual_memory().total / 1e9
    short = f" This machine has {here:.0f} GB." if here < (full if otherwise else least) and not settings.ray else ""
    return f"It needs about {least} GB of memory{otherwise}.{short}"
