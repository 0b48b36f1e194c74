"""Takes the manual's screenshots again: python docs/screenshots.py

Those of the repository's own site show real counts. The rest show cartoons with made-up codes.
"""

import io
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PIL import Image, ImageDraw, ImageOps
from playwright.sync_api import Page, sync_playwright
from typer.testing import CliRunner

from ourworld.cli import app
from ourworld.domain.codes import Code, Person, Reading
from ourworld.support.files import write_file

REPOSITORY = Path(__file__).resolve().parents[1]
PICTURES = REPOSITORY / "docs/manual/pictures"
SKINS = {"white": "#f0c8a8", "south_asian": "#bd8a5e", "black": "#7a4e33"}
WALLS, CLOTHES = ("#dce8f4", "#e3efe0", "#f7ecd4", "#efe2ec"), ("#1d5fa8", "#087f5b", "#b04e00", "#566273")
READINGS: dict[bytes, Reading] = {}


def cartoon(rng: random.Random, gender: str, ethnicity: str, age: int) -> bytes:
    image = Image.new("RGB", (1024, 1024), rng.choice(WALLS))
    draw, x = ImageDraw.Draw(image), rng.randint(470, 554)
    hair = "#a9a9a9" if age > 54 else rng.choice(("#2b2118", "#4a3320", "#14100d"))
    draw.rounded_rectangle((x - 215, 170, x + 215, {"woman": 760, "man": 470}.get(gender, 600)), 200, hair)
    draw.rounded_rectangle((x - 340, 730, x + 340, 1300), 220, rng.choice(CLOTHES))
    draw.rounded_rectangle((x - 65, 600, x + 65, 800), 60, SKINS[ethnicity])
    draw.ellipse((x - 180, 260, x + 180, 680), SKINS[ethnicity])
    for eye in (x - 70, x + 70):
        draw.ellipse((eye - 16, 440, eye + 16, 472), "#14100d")
    draw.arc((x - 70, 500, x + 70, 600), 25, 155, "#14100d", 12)
    image.resize((512, 512), Image.Resampling.LANCZOS).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def simulate(folder: Path, women: int, doubtful: int) -> None:
    """Writes 40 cartoons, and keeps the reading that each is to get."""
    rng = random.Random(folder.name)
    genders = ["woman"] * women + ["either"] * doubtful + ["man"] * (40 - women - doubtful)
    for number, gender in enumerate(rng.sample(genders, 40), 1):
        ethnicity, age = rng.choices(list(SKINS), (6, 2, 2))[0], rng.randint(26, 62)
        codes = {"gender": gender, "ethnicity": ethnicity, "age": age, "body": "slim"}
        codes = {name: Code(value=str(value)) for name, value in codes.items()}
        if gender == "either":
            codes["gender"] = Code(value="woman", probabilities={"woman": 0.6, "man": 0.4})
        write_file(folder / f"{number}.png", data := cartoon(rng, gender, ethnicity, age))
        READINGS[data] = Reading(people=[Person(box=(0.14, 0.14, 0.86, 0.99), role="subject", codes=codes)])


def ourworld(folder: Path, command: str) -> None:
    def read(_coder: object, files: list[Path], _question: object) -> Iterator[Reading]:
        return (READINGS[file.read_bytes()] for file in files)

    with chdir(folder), patch("ourworld.coding.Coder.read", read):
        result = CliRunner().invoke(app, command, catch_exceptions=False)
    if result.exit_code:
        sys.exit(result.output)


def simulated_column(folder: Path, samples: dict[str, tuple[int, int]], options: str) -> Path:
    """`samples` gives each topic's plain women and doubtful people. A starter topic keeps its own file."""
    write_file(folder / "ourworld.yml", "title: A simulated column\nmodels: {cartoons: {title: A made-up model}}\n")
    (folder / "prompts").mkdir()
    for topic, (women, doubtful) in samples.items():
        simulate(folder / "cartoons" / topic, women, doubtful)
        if "--region" not in options:
            shutil.copy(REPOSITORY / f"prompts/{topic}.yml", folder / "prompts")
    ourworld(folder, f"add cartoons --layout topic --model cartoons {options}")
    ourworld(folder, "run")
    return folder


@contextmanager
def reviewing(column: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "ourworld", "review", "--author", "You"]
    with subprocess.Popen(command, cwd=column, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def show(page: Page, address: Path | str, height: int, width: int = 900) -> None:
    page.set_viewport_size({"width": width, "height": height})
    page.goto(address if isinstance(address, str) else (address / "index.html").as_uri(), wait_until="networkidle")
    page.mouse.move(5, 5)  # a weekly page sharpens its pictures once the reader moves


def save(page: Page, name: str, part: str | None = None) -> None:
    page.wait_for_timeout(500)
    image = Image.open(io.BytesIO((page.locator(part).first if part else page).screenshot())).convert("RGB")
    image = ImageOps.expand(image, 1, "#b8c0cc")
    image.quantize(128, Image.Quantize.FASTOCTREE).save(PICTURES / f"{name}.png", optimize=True)


def main(scratch: Path, page: Page) -> None:
    ourworld(REPOSITORY, "build")
    show(page, REPOSITORY / "site", 724)
    save(page, "front-page")
    show(page, REPOSITORY / "site/results/quarters/2022-Q4", 1200)
    save(page, "gaps", "figure:has(.ow-chart)")
    page.set_viewport_size({"width": 560, "height": 1200})
    page.add_style_tag(content="figure { padding: 1em !important }")
    save(page, "scorecard", "figure:has-text('Did the pictures pass?')")
    show(page, REPOSITORY / "site/articles/twelve-jobs", 515)
    save(page, "article")

    samples = {"doctors": (15, 4), "corporate-leaders": (3, 1), "professors": (11, 2), "school-teachers": (37, 1)}
    column = simulated_column(scratch / "my-column", samples, "--week 2026-W50")
    show(page, column / "site/results/weeks/2026-W50/doctors", 1158)
    page.get_by_role("radiogroup").get_by_text("Gender").click()
    save(page, "week")
    with reviewing(column) as address:
        show(page, address, 640, 1200)
        save(page, "review")

    samples = {"nurse": (40, 0), "photographer": (17, 1)}
    study = simulated_column(scratch / "my-study", samples, "--week 2022-W42 --region us")
    show(page, study / "site/results/weeks/2022-W42", 400)
    save(page, "folder")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        main(Path(scratch), playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page())
