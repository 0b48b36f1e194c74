"""Fits a pipeline to its device: its precision, placement, batch size and compiling."""

import gc
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from ourworld.support.devices import has_bfloat16
from ourworld.support.report import log

_BASE_PIXELS = 512 * 512
_MAX_BATCH = 32
_GPU_BYTES_PER_BASE_IMAGE = 500_000_000
_GPU_WORKING_BYTES = 2_000_000_000
_HEAVY_PARTS = ("unet", "vae")
_EDGES = {"conv_in", "conv_norm_out", "conv_out", "decoder.conv_out"}
# Cautious readings of others' reports: a minute or two to compile, then 1.2 to 1.5 times the rate.
_SECONDS_TO_COMPILE = 90
_SHARE_SAVED = 0.2


def device_title(device: torch.device) -> str:
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else device.type


def free_gpu_bytes(device: torch.device) -> int:
    free, total = torch.cuda.mem_get_info(device)
    allowed = total * torch.cuda.get_per_process_memory_fraction(device) - torch.cuda.memory_reserved(device)
    return int(min(free, allowed))


def part_sizes(pipeline: Any) -> list[int]:
    parts = [part for part in pipeline.components.values() if isinstance(part, torch.nn.Module)]
    return [sum(weight.nbytes for weight in part.parameters()) for part in parts]


def placements(pipeline: Any, device: torch.device) -> list[Callable[..., object]]:
    """Ways to put the pipeline on the device that may fit, fastest first: whole, part by part, or layer by layer."""
    if device.type != "cuda":
        return [pipeline.to]
    sizes = part_sizes(pipeline)
    room = free_gpu_bytes(device) - _GPU_WORKING_BYTES
    needs = [(pipeline.to, sum(sizes)), (pipeline.enable_model_cpu_offload, max(sizes))]
    return [way for way, size in needs if size <= room] + [pipeline.enable_sequential_cpu_offload]


def choose_batch(device: torch.device, size: int, bytes_to_come: int = 0) -> int:
    """A first guess at the batch size, which running out of memory halves."""
    # One 512 px image already fills a processor, and a small batch loses little when a run is stopped.
    base_images = 1
    if device.type == "cuda":
        base_images = min(_MAX_BATCH, (free_gpu_bytes(device) - bytes_to_come) // _GPU_BYTES_PER_BASE_IMAGE)
    return max(1, min(_MAX_BATCH, base_images * _BASE_PIXELS // size**2))


def is_out_of_memory(error: Exception) -> bool:
    # Only CUDA's allocator has a class of its own for this; the CPU's, Apple's and cuBLAS raise a RuntimeError.
    phrases = ("out of memory", "can't allocate memory", "not enough memory", "ALLOC_FAILED")
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(each in str(error) for each in phrases)


def release_memory(device: torch.device) -> None:
    gc.collect()
    if device.type != "cpu":
        getattr(torch, device.type).empty_cache()


def choose_precision(device: torch.device, *, has_unet: bool) -> torch.dtype:
    """The fastest safe precision. UNets were released in float16, which the newer transformers overflow."""
    if has_unet and device.type != "cpu":
        return torch.float16
    return torch.bfloat16 if has_bfloat16(device) else torch.float32


def dtypes_of_parts(dtype: torch.dtype, *, has_unet: bool) -> torch.dtype | dict[str, torch.dtype]:
    if dtype == torch.bfloat16 and has_unet:
        return {"default": torch.float32} | dict.fromkeys(_HEAVY_PARTS, dtype)
    return dtype


def keep_edges_exact(pipeline: Any) -> None:
    """Keep the latents in float32, in and out of a bfloat16 UNet.

    A step subtracts predicted noise from latents up to fifteen times larger than the picture hidden in them.
    With bfloat16's eight bits, what is left would be grainy.
    """
    for network in filter(None, map(pipeline.components.get, _HEAVY_PARTS)):
        for name, layer in network.named_modules():
            if name in _EDGES:
                layer.float()
            if isinstance(layer, nn.Conv2d | nn.Linear | nn.GroupNorm | nn.LayerNorm) and layer.weight is not None:
                layer.register_forward_pre_hook(_match_weights)


def _match_weights(layer: Any, inputs: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    return (inputs[0].to(layer.weight.dtype), *inputs[1:])


def compiling_repays(seconds_ahead: float) -> bool:
    return seconds_ahead * _SHARE_SAVED > _SECONDS_TO_COMPILE


def compile_pipeline(pipeline: Any) -> None:
    """Compiles a UNet and its decoder only: some transformers change shape with each prompt."""
    if unet := pipeline.components.get("unet"):
        for network in filter(None, (unet, getattr(pipeline.components.get("vae"), "decoder", None))):
            _compile_for_one_shape(network)


def _compile_for_one_shape(network: Any) -> None:
    """Compiles for the first batch's shape. A short last batch is quicker run uncompiled."""
    plain = network.forward
    compiled = torch.compile(plain, dynamic=False)
    shape = None

    def forward(sample: torch.Tensor, *arguments: Any, **keywords: Any) -> Any:
        nonlocal shape
        shape = shape or sample.shape
        if sample.shape == shape:
            try:
                return compiled(sample, *arguments, **keywords)
            except torch._dynamo.exc.TorchDynamoException as error:
                log.warning("Going on without compiling, which failed: %s", str(error).strip().partition("\n")[0])
                network.forward = plain
        return plain(sample, *arguments, **keywords)

    network.forward = forward
