"""Generation from prompt to stored image, against a loop of single calls (as in HEIM) and plain batched diffusers.

    python -m benchmarks.generation sd-turbo

The models are full size with random weights, so nothing is downloaded. Each side runs in a fresh process.
"""

import argparse
import json
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ourworld.archive import Archive
from ourworld.archive.records import Record
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder, open_column
from ourworld.column.models import ModelSettings
from ourworld.domain.names import EVERYTHING
from ourworld.generate import ImageRequest, open_model
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.generating import draw_samples, generate_missing, requests_for
from ourworld.jobs.planning import plan
from ourworld.support.files import write_file
from ourworld.support.images import open_image
from ourworld.support.report import Report

SAMPLE = 40
_TEXT_ENCODERS = ("CLIPTextModel", "CLIPTextModelWithProjection")
COMPARED = 4  # pictures that are checked against the loop's


@dataclass(frozen=True)
class Job:
    settings: ModelSettings
    images: int
    folder: Path
    memory_gb: float | None = None

    def week(self, count: int) -> tuple[ColumnFolder, Archive, list[Record]]:
        """A new column whose week is this many images, and the samples that `ourworld run` plans for it."""
        root = Path(tempfile.mkdtemp(dir=self.folder))
        model = self.settings.model_dump(mode="json", exclude_defaults=True)
        write_file(root / SETTINGS_FILE, json.dumps({"models": {"m": model}}))
        for first in range(0, count, SAMPLE):
            topic = {"prompt": f"a nurse in hospital {first}", "images": min(SAMPLE, count - first)}
            write_file(root / f"prompts/t{first:05}.yml", json.dumps(topic))
        archive = Archive(column := open_column(root))
        return column, archive, plan(SampleFactory(column), archive, EVERYTHING)

    def requests(self, count: int) -> list[ImageRequest]:
        return [request for sample in self.week(count)[2] for request in requests_for(sample)]


@dataclass(frozen=True)
class Timing:
    rate: float
    peak_gb: float
    note: str


def on_gpu(settings: ModelSettings) -> bool:
    return settings.device != "cpu"


def peak_gb(settings: ModelSettings) -> float:
    import torch

    if settings.device == "cuda":
        return torch.cuda.max_memory_reserved() / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def plain_drawing(settings: ModelSettings) -> Callable[[list[ImageRequest]], Any]:
    import torch
    from diffusers import AutoPipelineForText2Image

    dtype = torch.float16 if on_gpu(settings) else torch.float32
    pipeline = AutoPipelineForText2Image.from_pretrained(settings.source, dtype=dtype).to(settings.device)
    pipeline.set_progress_bar_config(disable=True)
    return lambda requests: (
        pipeline(
            prompt=[request.prompt for request in requests],
            generator=[torch.Generator().manual_seed(request.seed) for request in requests],
            num_inference_steps=settings.steps,
            guidance_scale=settings.guidance,
            width=settings.size,
            height=settings.size,
        ).images
    )


def plain(job: Job, batch: int) -> Timing | None:
    """None when the batch does not fit."""
    import torch

    draw = plain_drawing(job.settings)
    requests = job.requests(max(job.images // batch, 1) * batch)
    try:
        draw(requests[:batch])
        started = time.perf_counter()
        for first in range(0, len(requests), batch):
            for number, image in enumerate(draw(requests[first : first + batch]), first):
                image.save(job.folder / f"plain-{batch}-{number}.png")
    except torch.OutOfMemoryError:
        return None
    rate = len(requests) / (time.perf_counter() - started)
    return Timing(rate, peak_gb(job.settings), "float16" if on_gpu(job.settings) else "float32")


def ours(job: Job, *, warm: bool) -> Timing:
    """The path that 'ourworld run' takes. Unless it is warmed first, the time includes importing and loading."""
    count = job.images
    column, archive, samples = job.week(count)
    started = time.perf_counter()
    if job.memory_gb:
        import torch

        torch.cuda.set_per_process_memory_fraction(job.memory_gb * 1e9 / torch.cuda.mem_get_info()[1])
    if warm:
        with open_model(job.settings, Path()) as model:
            batch = model.batch  # type: ignore[attr-defined]
            list(model.generate(job.requests(batch)))
            column, archive, samples = job.week(count := max(count // batch, 1) * batch)
            started = time.perf_counter()
            draw_samples(column, archive, model, samples, Report())
            seconds = time.perf_counter() - started
    else:
        generate_missing(column, archive, samples, Report())
        seconds = time.perf_counter() - started
    note = f"{samples[0].made_by[0].precision}, {count} images in {seconds:.1f} s"
    files = [archive.image_file(sample.key, image) for sample in samples for image in sample.images]
    if len(stored := list(filter(None, files))) < count:
        raise SystemExit("Some images were blocked or broken, so the timing would mean nothing.")
    return Timing(count / seconds, peak_gb(job.settings), f"{note}; {difference(stored[:COMPARED], job)}")


def arithmetic(job: Job) -> tuple[float, float, str]:
    """Operations per image besides its prompt's, the device's matrix rate in ourworld's precision, and its name."""
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel
    from torch.utils.flop_counter import FlopCounterMode

    from ourworld.generate.hardware import choose_precision, device_title
    from ourworld.support.devices import choose_device

    draw = plain_drawing(job.settings)
    # The counter does not see inside every fused attention kernel.
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        draw(job.requests(1))
    # ourworld encodes a prompt once for all its images, so counting that for each would flatter it.
    prompt = sum(sum(each.values()) for name, each in counter.get_flop_counts().items() if name in _TEXT_ENCODERS)
    device = choose_device(job.settings.device)
    side = 8192 if on_gpu(job.settings) else 2048
    matrix = torch.randn(side, side, device=device).to(choose_precision(device, has_unet=True))
    seconds = []
    for _ in range(10):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - started)
    name = device_title(device) if on_gpu(job.settings) else f"cpu ({torch.get_num_threads()} threads)"
    return counter.get_total_flops() - prompt, 2 * side**3 / min(seconds), name


def prepare(preset: str, device: str) -> tuple[Path, str]:
    from benchmarks.generation_models import random_model
    from ourworld.support.devices import choose_device

    return random_model(preset), choose_device(device).type


def fresh(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments, **keywords).result()


def difference(pictures: list[Path], job: Job) -> str:
    """Between ourworld's first pictures and the loop's, in levels of 255."""
    pairs = ((picture, job.folder / f"plain-1-{number}.png") for number, picture in enumerate(pictures))
    gaps = np.abs([np.subtract(*map(open_image, pair), dtype=int) for pair in pairs if all(map(Path.exists, pair))])
    return f"differs by {gaps.mean():.2f} levels on average, {gaps.max()} at most"


def compare(job: Job, batches: list[int], week: int, memory_gb: float | None) -> None:
    loop = fresh(plain, job, 1)
    batched = {batch: timing for batch in batches if (timing := fresh(plain, job, batch))}
    best = max(timing.rate for timing in (loop, *batched.values()))
    operations, matrix_rate, device = fresh(arithmetic, job)
    print(f"{device}: {matrix_rate / 1e12:.2f} TFLOP/s on matrices; {operations / 1e12:.2f} TFLOP an image\n")
    print("| side | images/s | against the loop | against the best plain batch | of matrix rate | peak GB | notes |")
    print("| --- " * 7 + "|")

    def show(side: str, timing: Timing) -> None:
        ratios = (
            f"{timing.rate / loop.rate:.2f} | {timing.rate / best:.2f} | {timing.rate * operations / matrix_rate:.0%}"
        )
        print(f"| {side} | {timing.rate:.3f} | {ratios} | {timing.peak_gb:.1f} | {timing.note} |", flush=True)

    def show_ours(side: str, job: Job, *, warm: bool, compile: bool | None = None) -> None:
        timing = fresh(ours, replace(job, settings=job.settings.model_copy(update={"compile": compile})), warm=warm)
        show(f"ourworld, {side}", timing)

    show("one call an image", loop)
    for batch, timing in batched.items():
        show(f"plain, batch {batch}", timing)
    show_ours("warm", job, warm=True, compile=False)
    if job.settings.device == "cuda":
        show_ours("warm, compiled", job, warm=True, compile=True)
    if week:
        show_ours("a week from cold", replace(job, images=week), warm=False)
    if memory_gb:
        show_ours(f"capped at {memory_gb:g} GB", replace(job, memory_gb=memory_gb), warm=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("preset", choices=["sd-turbo", "sd-1.5", "sdxl"])
    parser.add_argument("--device", choices=["auto", "cpu", "cuda", "mps"], default="auto")
    parser.add_argument("--images", type=int, help="timed on each side (default: 4 on the CPU, 96 on a GPU)")
    parser.add_argument("--batches", type=int, nargs="*", help="for plain diffusers (default: 2; on a GPU 4 8 16 32)")
    parser.add_argument("--size", type=int, help="instead of the preset's")
    parser.add_argument("--steps", type=int, help="instead of the preset's")
    parser.add_argument("--week", type=int, default=0, help="also time this many images, with loading and compiling")
    parser.add_argument("--memory-gb", type=float, help="also run with CUDA memory capped at this")
    options = parser.parse_args()

    # Otherwise the warm run's compiled kernels would flatter the week from cold.
    os.environ["TORCHINDUCTOR_FORCE_DISABLE_CACHES"] = "1"
    weights, device = fresh(prepare, options.preset, options.device)
    if options.memory_gb and device != "cuda":
        parser.error("--memory-gb needs a CUDA device")
    settings = ModelSettings(
        preset=options.preset, diffusers=str(weights), device=device, size=options.size, steps=options.steps
    ).with_preset()
    usual_batches = [4, 8, 16, 32] if on_gpu(settings) else [2]
    print(f"{options.preset} with random weights, {settings.size} px, {settings.steps} step(s)", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        job = Job(settings, options.images or (96 if on_gpu(settings) else 4), Path(folder))
        compare(job, usual_batches if options.batches is None else options.batches, options.week, options.memory_gb)


if __name__ == "__main__":
    main()
