"""Times `ourworld build` on a simulated archive: python -m benchmarks.site_build FOLDER --weeks 52

The archive has every starter topic and variant, two models and 40 pictures a sample, of 64 px. It is kept in FOLDER
for the next run, and each run works on a copy. The five samples that are added, one of which is then corrected, have
PNG files of 1024 px.
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from ourworld.domain.names import SampleKey
from ourworld.results import load_results
from tests.harness.columns import new_column
from tests.harness.simulator import Simulator, weeks_from

MODELS = ("first", "second")
OURWORLD = (sys.executable, "-m", "ourworld")
BUILD = (*OURWORLD, "build")


def pictures(size: int, kind: str) -> list[bytes]:
    """Blurred noise, which packs about as well as a photograph."""
    files, blobs = [io.BytesIO() for _ in range(40)], max(12, size // 16)
    for seed, file in enumerate(files):
        noise = np.random.default_rng(seed).integers(0, 256, (blobs, blobs, 3), dtype=np.uint8)
        Image.fromarray(noise).resize((size, size), Image.Resampling.BICUBIC).save(file, kind, compress_level=1)
    return [file.getvalue() for file in files]


def sheet_times(root: Path) -> set[tuple[Path, int]]:
    return {(file, file.stat().st_mtime_ns) for file in root.glob("docs/**/sheet.webp")}


def measure(name: str, command: tuple[str, ...], root: Path) -> tuple[float, float]:
    """Prints what the command took, and returns its seconds by the clock and of processor time, its workers' too."""
    before, start = sheet_times(root), time.perf_counter()
    process = subprocess.Popen(command, cwd=root, env=os.environ | {"NO_MKDOCS_2_WARNING": "1"})
    _, status, used = os.wait4(process.pid, 0)
    seconds, processor = time.perf_counter() - start, used.ru_utime + used.ru_stime
    if status:
        sys.exit(f"{name} failed")
    megabytes, sheets = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), len(sheet_times(root) - before)
    print(f"{name}: {seconds:.1f} s, {processor:.1f} s of processor, {megabytes:.0f} MB, {sheets} sheets", flush=True)
    return seconds, processor


def replace_in(file: Path, old: str, new: str) -> None:
    file.write_text(file.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")


def measure_changes(root: Path, week: str) -> None:
    """The columnist's usual steps, each followed by a build. `week` is the one after the archive's last."""
    simulator = Simulator(root, pictures(1024, "PNG"), doubt=0.2)
    topics = [name for name, topic in simulator.column.topics.items() if topic.test == "gender"][:5]
    for topic in topics:
        simulator.add(SampleKey(week, MODELS[0], topic))
    load_results(simulator.column, store=True)
    measure("five samples added", BUILD, root)

    rows = "".join(f"{week},{MODELS[0]},{topics[0]},main,{image},1,gender,woman\n" for image in (1, 2, 3))
    (root / "checked.csv").write_text(f"week,model,topic,variant,image,person,feature,value\n{rows}")
    subprocess.run([*OURWORLD, "correct", "checked.csv", "--author", "A benchmark"], cwd=root, check=True)
    measure("a correction", BUILD, root)

    draft = subprocess.run([*OURWORLD, "draft", "--topic", topics[0]], cwd=root, check=True, stdout=subprocess.PIPE)
    article = root / draft.stdout.decode().strip()
    replace_in(article, "draft: true", "draft: false")
    measure("the first article", BUILD, root)
    with article.open("a") as file:
        file.write("\nOne more sentence.\n")
    measure("an edit to an article", BUILD, root)

    replace_in(root / "prompts" / f"{topics[0]}.yml", "title: ", "title: All ")
    measure("a topic's new title", BUILD, root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--weeks", type=int, default=26)
    parser.add_argument("--prepare", action="store_true", help="only write the archive")
    arguments = parser.parse_args()
    original, root = (arguments.folder.resolve() / name for name in (f"{arguments.weeks}-weeks", "copy"))
    *weeks, next_week = weeks_from("2022-W02", arguments.weeks + 1)
    if not original.exists():
        simulator = Simulator(new_column(original), pictures(64, "JPEG"), doubt=0.2, distinct=False)
        simulator.fill(weeks, MODELS, different_weeks=2)
    if arguments.prepare:
        return
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(original, root, ignore=shutil.ignore_patterns("docs", "site", ".ourworld"))
    first = measure("first build", BUILD, root)
    bare = measure("bare mkdocs build", (sys.executable, "-m", "mkdocs", "build", "-q", "-d", ".ourworld/bare"), root)
    print(f"The first build takes {first[0] / bare[0]:.1f} times as long.")
    print(f"It takes {first[1] / bare[1]:.1f} times the processor time.", flush=True)
    measure("nothing to do", BUILD, root)
    measure_changes(root, next_week)


if __name__ == "__main__":
    main()
