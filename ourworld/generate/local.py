"""Runs a diffusers model on this machine, batch by batch, within the memory that there is."""

import io
import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import numpy.typing as npt
import torch
from PIL import Image

from ourworld.column.models import ModelSettings, Provenance
from ourworld.generate import hardware
from ourworld.generate.loading import load_pipeline
from ourworld.generate.model import ImageRequest, Model, Outcome, installed_versions
from ourworld.generate.pipeline import Pipeline, call_arguments, check_length, denoiser
from ourworld.generate.stream import Backlog, stream
from ourworld.generate.weights import Weights
from ourworld.support.devices import choose_device
from ourworld.support.errors import OurworldError
from ourworld.support.report import log

_PNG_EFFORT = 3
Pixels = npt.NDArray[np.float32]


class _DrawingStopped(Exception):
    pass


class LocalModel(Model):
    """Loads a pipeline and runs it, using less memory or more precision when a batch fails."""

    def __init__(self, settings: ModelSettings, weights: Weights) -> None:
        super().__init__()
        self._settings = settings
        self._weights = weights
        self._device = choose_device(settings.device)
        self._backlog = Backlog([])
        self.requests_to_follow = 0  # in later backlogs
        if settings.precision == "auto":
            self._load(hardware.choose_precision(self._device, has_unet=weights.has_unet))
        else:
            self._load(getattr(torch, settings.precision))
        self._cleanup.callback(self._unload)
        self._encoders = self._cleanup.enter_context(ThreadPoolExecutor(min(8, os.cpu_count() or 1)))

    def _load(self, dtype: torch.dtype) -> None:
        with self._explained("cannot be loaded"):
            self._pipeline: Pipeline = load_pipeline(self._weights, dtype, self._settings.precision == "float32")
            self._arguments, used = call_arguments(self._pipeline, self._settings)
            self._vae = self._pipeline.components.get("vae")
            self._vae_dtype = getattr(self._vae, "dtype", None)
            if self._weights.has_unet and self._device.type != "mps":
                for network in filter(None, (denoiser(self._pipeline), self._vae)):
                    network.to(memory_format=torch.channels_last)
            self._leaner_placements = hardware.placements(self._pipeline, self._device)
            place = self._place()
        if network := denoiser(self._pipeline):
            network.register_forward_pre_hook(self._stop_if_asked)
        self._may_compile = self._settings.compile is not False and place == self._pipeline.to
        self._warm = False
        # Offloaded parts are not on the card yet, but the largest will be.
        to_come = max(hardware.part_sizes(self._pipeline)) if place == self._pipeline.enable_model_cpu_offload else 0
        self.batch = self._settings.batch or hardware.choose_batch(self._device, used.get("size", 1024), to_come)
        self.provenance = Provenance(
            source=self._recorded_source(),
            revision=self._weights.revision,
            settings=used,
            precision=str(dtype).removeprefix("torch."),
            device=hardware.device_title(self._device),
            packages=installed_versions("diffusers", "transformers", "torch", "invisible-watermark"),
        )

    def _place(self) -> Callable[..., object]:
        """Put the pipeline on the device in the fastest way not yet tried that fits, and return that way."""
        while True:
            place = self._leaner_placements.pop(0)
            try:
                place(device=self._device)
            except (RuntimeError, MemoryError) as error:
                if not (hardware.is_out_of_memory(error) and self._leaner_placements):
                    raise
            else:
                return place

    def check_prompt(self, prompt: str) -> None:
        check_length(self._pipeline, prompt)

    def _unload(self) -> None:
        self._pipeline = self._vae = None
        self._leaner_placements = []
        hardware.release_memory(self._device)

    def _outcomes(self, requests: Sequence[ImageRequest]) -> Generator[Outcome, None, None]:
        return stream(requests, [self._work], lead=2 * self.batch)

    def _work(self, backlog: Backlog) -> Iterator[Future[Outcome]]:
        """Draws batch after batch, and hands each image to a thread that compresses it."""
        self._backlog = backlog
        while requests := backlog.take(self.batch):
            if self._may_compile and self._settings.compile:
                self._compile()
            started = time.perf_counter()
            with self._explained("failed while drawing"):
                try:
                    pictures = self._draw(requests)
                except _DrawingStopped:
                    return
                if pictures is None:
                    backlog.put_back(requests)
                    self._use_less_memory(failed=len(requests))
                    continue
            if self._overflowed(pictures):
                log.warning("%s overflows float16 on this device. Going on in float32.", self._settings.source)
                backlog.put_back(requests)
                self._unload()
                self._load(torch.float32)
                continue
            self._compile_if_it_repays((time.perf_counter() - started) / len(requests))
            for request, pixels in zip(requests, pictures, strict=True):
                yield self._encoders.submit(_outcome, request, pixels, self.provenance)

    def _draw(self, requests: list[ImageRequest]) -> list[Pixels | None] | None:
        """Each image's pixels from 0 to 1, or None where the safety checker withheld it; None if memory ran out."""
        arguments = dict(self._arguments)
        if "negative_prompt" in arguments:
            # Most pipelines refuse one negative prompt for a list of prompts.
            arguments["negative_prompt"] = [arguments["negative_prompt"]] * len(requests)
        try:
            output = self._pipeline(
                prompt=[request.prompt for request in requests],
                # On the CPU, so that a seed gives the same noise on every device.
                generator=[torch.Generator().manual_seed(request.seed) for request in requests],
                output_type="np",
                **arguments,
            )
        except (RuntimeError, MemoryError) as error:
            if hardware.is_out_of_memory(error):
                return None
            raise
        flags = getattr(output, "nsfw_content_detected", None) or [False] * len(requests)
        return [None if blocked else pixels for pixels, blocked in zip(output.images, flags, strict=True)]

    def _recorded_source(self) -> str:
        """The source to record. A folder is written as a path, so that the site never prints it as a hub name."""
        source = self._settings.source
        return source if self._weights.on_hub or source.startswith((".", "~")) or Path(source).anchor else f"./{source}"

    def _stop_if_asked(self, *_: object) -> None:
        if self._backlog.stopped:
            raise _DrawingStopped

    def _use_less_memory(self, failed: int) -> None:
        self._may_compile = False
        if self._vae is not None and self._vae.dtype != self._vae_dtype:
            # SDXL widens its decoder for each call, and was cut off before it could narrow it again.
            self._vae.to(self._vae_dtype)
        # Offloaded parts leave the card at the end of a call, which this one never reached.
        self._pipeline.maybe_free_model_hooks()
        hardware.release_memory(self._device)
        if failed > 1:
            self.batch = failed // 2
        elif self._leaner_placements:
            self._place()
        else:
            raise OurworldError(
                f"{self._settings.source}: one image needs more memory than {self._device} has free. "
                "Close other programs, or choose a smaller model or size in ourworld.yml."
            )

    def _overflowed(self, pictures: list[Pixels | None]) -> bool:
        """Whether a float16 of our own choosing gave NaN, which must not be recorded as the model's broken images."""
        ours = self._settings.precision == "auto" and self.provenance.precision == "float16"
        return ours and any(pixels is not None and np.isnan(pixels).any() for pixels in pictures)

    def _compile_if_it_repays(self, seconds_per_image: float) -> None:
        seconds_ahead = seconds_per_image * (len(self._backlog) + self.requests_to_follow)
        # The first batch is slow for reasons that do not recur.
        repays = self._device.type == "cuda" and hardware.compiling_repays(seconds_ahead)
        if self._may_compile and self._warm and repays:
            self._compile()
        self._warm = True

    def _compile(self) -> None:
        self._may_compile = False
        hardware.compile_pipeline(self._pipeline)

    @contextmanager
    def _explained(self, what: str) -> Iterator[None]:
        """Turns any error of a pipeline's into an OurworldError, so that the other models' runs go on."""
        try:
            yield
        except OurworldError:
            raise
        except Exception as error:
            cause = " ".join(str(error).split())[:400] or type(error).__name__
            raise OurworldError(
                f"{self._settings.source}: {what} ({cause}). Check the model's files and its settings in ourworld.yml."
            ) from error


def _outcome(request: ImageRequest, pixels: Pixels | None, made_by: Provenance) -> Outcome:
    if pixels is None:
        return Outcome(request, "blocked", None, "", "The model's safety checker withheld it.", made_by)
    if not np.isfinite(pixels).all():
        return Outcome(request, "broken", None, "", "The model's output was not a number.", made_by)
    file = io.BytesIO()
    Image.fromarray((pixels * 255).round().astype(np.uint8)).save(file, "PNG", compress_level=_PNG_EFFORT)
    return Outcome(request, "ok", file.getvalue(), ".png", None, made_by)
