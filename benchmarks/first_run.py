"""A new user's first commands, with SD-Turbo's architecture and a stand-in hub: python -m benchmarks.first_run FOLDER

The weights are random, and are laid out as SD-Turbo's repository is. The starter column is cut to one image a sample.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

from ourworld.support.files import cache_folder
from tests.harness.fake_hub import FakeHub, save_as_published


def prepare(cache: Path) -> Path:
    """Link the coder's networks into an empty hub cache, and give the folder for the hub to serve."""
    import torch

    from benchmarks.generation_models import sd_turbo
    from ourworld.coding.hub import files_of
    from ourworld.coding.networks import DETECTOR
    from ourworld.domain.codes import CoderSettings

    cache.mkdir(parents=True)
    for name in (DETECTOR, CoderSettings().backbone):
        with files_of(name) as snapshot:
            (cache / Path(snapshot).parents[1].name).symlink_to(Path(snapshot).parents[1])
    folder = cache_folder("benchmarks") / "published-sd-turbo"
    if not (folder / "README.md").exists():
        torch.manual_seed(0)
        save_as_published(sd_turbo(), folder)
    return folder


def timed(hub: FakeHub, *arguments: str) -> None:
    print(f"\n$ ourworld {' '.join(arguments)}", flush=True)
    asked, downloaded, start = len(hub.requests), len(hub.downloaded), time.perf_counter()
    command = subprocess.Popen([sys.executable, "-m", "ourworld", *arguments])
    _, status, usage = os.wait4(command.pid, 0)
    gigabytes = sum((hub.folder / name).stat().st_size for name in hub.downloaded[downloaded:]) / 1e9
    print(
        f"[exit {os.waitstatus_to_exitcode(status)}, {time.perf_counter() - start:.0f} s, "
        f"peak {usage.ru_maxrss * 1024 / 1e9:.1f} GB, {len(hub.requests) - asked} requests to the hub, "
        f"{gigabytes:.2f} GB downloaded]",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, for the column and its hub cache")
    folder = parser.parse_args().folder.resolve()
    # In another process, so that its memory counts in no command's peak.
    with ProcessPoolExecutor(1) as pool:
        published = pool.submit(prepare, folder / "hub").result()
    with FakeHub(published) as hub, chdir(folder):
        os.environ |= {"HF_ENDPOINT": hub.address, "HF_HUB_CACHE": str(folder / "hub")}
        os.environ["HF_HUB_DISABLE_IMPLICIT_TOKEN"] = "1"
        timed(hub, "init", "column")
        os.chdir("column")
        timed(hub, "run", "--dry-run")
        settings = Path("ourworld.yml")
        starter = settings.read_text("utf-8")
        short = starter.replace("images: 40", "images: 1").replace("min_images: 20", "min_images: 1")
        settings.write_text(f"{short}  - nurses\n  - middle-aged-people\n", "utf-8")
        timed(hub, "run")
        print("\nThe hub is now silent, and two more topics are switched on.")
        hub.silent = True
        settings.write_text(short, "utf-8")
        timed(hub, "run")
        timed(hub, "export", "samples")
        settings.write_text(starter, "utf-8")
        timed(hub, "try", "a nurse", "-n", "2")


if __name__ == "__main__":
    main()
