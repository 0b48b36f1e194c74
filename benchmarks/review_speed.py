"""From a key press to the next picture on screen, in Chromium, on a simulated archive.

python -m benchmarks.review_speed --weeks 260
"""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import typer
from PIL import Image

from ourworld.results import load_results
from tests.harness.browser import launched, watched_page
from tests.harness.columns import new_column
from tests.harness.simulator import Simulator, weeks_from

_MODELS = ("one", "two")
# A task queued from an animation frame runs once that frame has been painted.
_STOPWATCH = """
window.waits = [];
addEventListener("keydown", async (event) => {
  const old = document.querySelector(".frame");
  const isNew = (frame) => frame && frame !== old;
  do await new Promise(requestAnimationFrame); while (!isNew(document.querySelector(".frame.loaded")));
  setTimeout(() => waits.push(performance.now() - event.timeStamp));
}, true);
"""
_REQUESTS = "route => performance.getEntriesByType('resource').filter(e => e.name.endsWith(route)).map(e => e.duration)"


def grainy_png(seed: int, side: int = 1024) -> bytes:
    """About as costly to read as a generated picture."""
    rng = np.random.default_rng(seed)
    smooth = Image.fromarray(rng.integers(0, 240, (24, 24, 3), dtype=np.uint8)).resize((side, side))
    file = io.BytesIO()
    Image.fromarray(np.asarray(smooth) + rng.integers(0, 8, (side, side, 3), dtype=np.uint8)).save(file, "PNG")
    return file.getvalue()


def fill(root: Path, weeks: int) -> None:
    """Ends with a whole quarter unreviewed, the most that the page ever has to rank. Only its pictures are large."""
    every = weeks_from("2022-W02", 260)[-weeks:]
    Simulator(new_column(root), distinct=False).fill(every[:-13], _MODELS, different_weeks=1)
    simulator = Simulator(root, [grainy_png(seed) for seed in range(40)], doubt=0.5)
    simulator.fill(every[-13:], _MODELS, different_weeks=2)
    load_results(simulator.column)


def measure(root: Path, presses: int, pace: float) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "ourworld", "review", "--author", "benchmark"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            print(f"Server up: {time.perf_counter() - started:.1f} s")
            with launched() as browser, watched_page(browser) as page:
                page.add_init_script(_STOPWATCH + "performance.setResourceTimingBufferSize(100000);")
                started = time.perf_counter()
                page.goto(address)
                page.wait_for_selector(".frame.loaded", timeout=120_000)
                print(f"First picture: {time.perf_counter() - started:.1f} s")
                for press in range(presses):
                    time.sleep(pace)
                    page.wait_for_selector("body[data-ready]")
                    page.keyboard.press("Enter" if page.locator("[data-key=Enter]").count() else "1")
                    while page.evaluate("waits.length") <= press:
                        time.sleep(0.05)
                _report("Key press to next picture", page.evaluate("waits"))
                _report("Saving and scoring, meanwhile", page.evaluate(_REQUESTS, "/decide"))
                _report("Ranking the queue, meanwhile", page.evaluate(_REQUESTS, "/overview")[1:])
        finally:
            server.terminate()


def _report(what: str, times: list[float]) -> None:
    median, high = np.percentile(times, [50, 95])
    print(f"{what}: median {median:.0f} ms, 95% within {high:.0f} ms, slowest {max(times):.0f} ms (n = {len(times)})")


def main(
    weeks: int = typer.Option(260, min=1, max=260, help="Of every starter topic, for two models."),
    presses: int = 100,
    pace: float = typer.Option(0.5, help="Seconds spent looking at each picture."),
    keep: Path | None = None,
) -> None:
    """--keep names a folder in which to make the archive once, and find it again."""
    with tempfile.TemporaryDirectory() as folder:
        root = keep or Path(folder)
        if not (root / "archive").exists():
            fill(root, weeks)
        measure(root, presses, pace)


if __name__ == "__main__":
    typer.run(main)
