import io

import numpy as np
from PIL import Image

from ourworld.domain.names import SampleKey
from tests.harness.browser import served
from tests.harness.columns import new_column
from tests.harness.pages import build
from tests.harness.simulator import Simulator


def grainy(seed):
    """Harder to pack than a photograph."""
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (64, 64, 3), np.uint8)).resize((192, 192)).save(
        file, "JPEG"
    )
    return file.getvalue()


def test_a_weekly_page_is_under_500_kb_before_the_reader_moves_even_uncompressed(page, tmp_path):
    models = 6
    simulator = Simulator(new_column(tmp_path, ["nurses"]), list(map(grainy, range(40))))
    for number in range(models):
        simulator.add(SampleKey("2027-W01", f"model-{number}", "nurses"))
    build(tmp_path)
    sizes = {}
    page.on("response", lambda response: sizes.update({response.url: int(response.headers["content-length"])}))
    with served(tmp_path / "site") as address:
        page.goto(address + "results/weeks/2027-W01/nurses/", wait_until="networkidle")
        # As on a screen tall enough for every grid.
        page.evaluate("Promise.all([...document.images].map(i => Object.assign(i, {loading: 'eager'}).decode()))")
        assert sum("sheet.webp" in url for url in sizes) == models
        assert sum(sizes.values()) < 500_000, sizes
        with page.expect_response("**/sharp.webp"):
            page.mouse.wheel(0, 500)
        page.wait_for_load_state("networkidle")
        page.close()
