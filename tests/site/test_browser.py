import io

import numpy as np
import pytest
from lxml import html
from PIL import Image

from ourworld.site.figures.figure_images import png
from tests.harness.browser import (
    DEVICES,
    PHONE,
    press_every_control,
    scrolls_sideways,
    serious_axe_findings,
    served,
    watched_page,
)
from tests.harness.pages import parsed

WEEKLY = "results/weeks/2027-W01/corporate-leaders/"
FIXED = [f"results/{name}/" for name in ("method", "data", "80-20")]
STATES = ("ow-of-", "ow-red", "ow-green", "ow-pass", "ow-fail", "ow-few", "ow-provisional", "ow-unlit", "ow-gap")
RESET_AND_UNFOLD = """() => {
    document.querySelectorAll("article form").forEach((form) => {
        form.reset();
        form.dispatchEvent(new Event("change"));
    });
    document.querySelectorAll("article details").forEach((each) => { each.open = true; });
}"""


@pytest.fixture
def address(full):
    # The whole column is served, so that the site lies under a sub-path.
    with served(full) as root:
        yield root + "site/"


def kinds_of_page(site):
    """Of the pages at each depth of each section, the fewest that between them use all of its styles."""
    sections = {}
    for file in sorted(site.rglob("index.html")):
        folders = file.parent.relative_to(site).parts
        styles = " ".join(html.parse(file).xpath("//article//@class")).split()
        used = {name for name in styles if name.startswith("ow-") and not name.startswith(STATES)} | {"any"}
        sections.setdefault((folders[1:2], len(folders)), {})["".join(f"{name}/" for name in folders)] = used
    for pages in sections.values():
        wanted = set().union(*pages.values())
        while wanted:
            path = max(pages, key=lambda path: len(pages[path] & wanted))
            wanted -= pages[path]
            yield path


@pytest.mark.parametrize(
    ("column", "by"), [("full", "touch"), ("full", "keyboard"), ("awkward", "touch"), ("empty", "touch")]
)
def test_every_kind_of_page_is_sound_and_every_control_on_it_works(chromium, request, column, by):
    root, pressed = request.getfixturevalue(column), []
    with served(root) as address, watched_page(chromium, **DEVICES[by]) as page:
        asked = []
        page.on("request", lambda sent: asked.append(sent.url))
        page.on("dialog", lambda dialog: pytest.fail(dialog.message))
        # The pages that say the same in every column are looked at in one.
        for path in (path for path in kinds_of_page(root / "site") if column == "full" or path not in FIXED):
            page.goto(f"{address}site/{path}")
            assert page.get_attribute("body", "data-md-color-scheme") == ("slate" if by == "touch" else "default")
            kinds = press_every_control(page, by) if column == "full" else []
            pressed += kinds
            page.evaluate(RESET_AND_UNFOLD)
            assert not scrolls_sideways(page), path
            if column == "full" and by == "touch":
                assert serious_axe_findings(page) == [], path
            elif any("PNG" in kind for kind in kinds):  # in the light, only the colours differ
                assert serious_axe_findings(page, ["color-contrast"]) == [], path
    assert [url for url in asked if not url.startswith((address + "site/", "blob:"))] == []
    if column == "full":
        for expected in ("Close", "PNG", "Copy", "How we know", "SELECT", "sortgender", "model0"):
            assert any(expected in kind for kind in pressed), expected


def test_sorting_puts_each_picture_under_its_code_and_the_doubtful_ones_apart(page, address):
    page.goto(address + "results/weeks/2027-W02/nurses/")
    page.get_by_role("radio", name="Gender").check()
    figure = page.locator(".ow-pictures").first
    headings = figure.locator(".ow-group").all_inner_texts()
    groups = [
        grid.locator("img").evaluate_all("all => all.map(i => i.alt)") for grid in figure.locator(".ow-grid").all()
    ]
    for name, words, heading, alts in zip(
        ("Women", "Men", "Hard to tell"),
        ("Read as woman", "Read as man", "Read as person"),
        headings,
        groups,
        strict=False,
    ):
        assert heading == f"{name}: {len(alts) or 'none'}"
        assert all(words in alt for alt in alts)
    assert groups[2]
    page.get_by_role("radio", name="Number").check()
    assert figure.locator("[data-n]").evaluate_all("all => all.map(tile => +tile.dataset.n)") == list(range(1, 41))


def test_after_going_back_the_controls_and_the_grid_agree(page, address):
    page.goto(address + WEEKLY)
    page.get_by_label("Check the count").select_option(label="Women")
    page.get_by_role("radio", name="Gender").check()
    page.get_by_role("link", name="Over time").click()
    page.wait_for_url("**/topics/**")
    page.go_back()
    page.locator("output", has_text="Women: 6 of 40").wait_for()
    assert page.get_by_role("radio", name="Gender").is_checked()
    assert page.locator(".ow-group").all_inner_texts() == ["Women: 6", "Men: 34"]
    assert page.locator(".ow-dim").count() == 34


def test_a_citation_is_copied_with_its_address(chromium, address):
    with watched_page(chromium, permissions=["clipboard-read", "clipboard-write"]) as page:
        page.goto(address + WEEKLY)
        page.locator("summary", has_text="Cite").first.click()
        page.get_by_role("button", name="Copy").first.click()
        page.get_by_role("button", name="Copied").wait_for()
        cited = page.evaluate("navigator.clipboard.readText()")
    assert cited.startswith("The Test Column, “Gender: ")
    assert cited.endswith(f"week of 4 January 2027. https://example.org/column/{WEEKLY}")


def test_a_reader_can_check_the_count_and_enlarge_what_they_find(page, address):
    page.goto(address + WEEKLY)
    page.get_by_label("Check the count").select_option(label="Women")
    assert page.locator(".ow-pictures output").inner_text() == "Women: 6 of 40"
    page.locator("[data-n='5']").click()
    page.keyboard.press("ArrowRight")
    assert "picture 40: Read as woman" in page.locator("dialog").inner_text()
    assert page.locator("dialog img").get_attribute("src").endswith("/40.webp")
    assert serious_axe_findings(page) == []
    page.get_by_role("button", name="Close", exact=True).click()
    assert page.locator("dialog").is_hidden()


def test_each_tile_shows_its_own_picture(page, address, tmp_path):
    page.goto(address + WEEKLY)
    for number in (1, 14, 40):
        page.locator(f"[data-n='{number}']").screenshot(path=tmp_path / "tile.png")
        with Image.open(tmp_path / "tile.png") as tile:
            red, _, blue = tile.convert("RGB").getpixel((tile.width // 2, tile.height // 2))
        assert (red, blue) == pytest.approx((3 * (number - 1), 250 - 3 * (number - 1)), abs=8)


@pytest.mark.parametrize("path", ["", WEEKLY])
def test_search_and_the_theme_switch_work(page, address, path):
    page.goto(address + path)
    page.get_by_role("textbox", name="Search").press_sequentially("professors")
    page.locator(".md-search-result__link[href*='topics/professors']").first.wait_for()
    page.keyboard.press("Escape")
    page.get_by_title("Switch to the dark theme").click()
    page.wait_for_selector("body[data-md-color-scheme=slate]")


def test_users_text_stays_text_in_search_results(page, awkward):
    with served(awkward / "site") as address:
        page.goto(address)
        page.get_by_role("textbox", name="Search").press_sequentially("women")
        page.locator(".md-search-result__link", has_text="<img src=x").first.wait_for()
        assert page.locator("[onerror]").count() == 0


def test_pages_can_be_read_without_javascript(chromium, address):
    with watched_page(chromium, java_script_enabled=False) as page:
        page.goto(address + WEEKLY)
        assert page.locator(".ow-chart").first.is_visible()
        page.locator("summary", has_text="Table").first.click()
        assert page.get_by_role("cell", name="7% to 29%", exact=True).is_visible()
        assert page.get_by_label("Check the count").is_hidden()
        page.goto(address + "results/topics/corporate-leaders/")
        figure = page.locator(".ow-trend").first
        figure.get_by_role("radio", name="beta").check()
        intervals = (figure.locator(f".ow-wide .ow-when-picked [fill='var(--series-{at})']").first for at in (0, 1))
        assert [each.evaluate("mark => getComputedStyle(mark).visibility") for each in intervals] == [
            "hidden",
            "visible",
        ]


def pixels_of(data):
    with Image.open(io.BytesIO(data)) as image:
        assert (image.format, image.width > 1000) == ("PNG", True)
        return np.asarray(image.convert("RGB"), int)


@pytest.mark.parametrize(
    ("path", "figure", "name", "colour"),
    [
        (WEEKLY, ".ow-pictures", "2027-w01-corporate-leaders-alpha", (60, 90, 190)),
        (WEEKLY, ".ow-tested figure", "2027-w01-corporate-leaders-gender", (29, 95, 168)),
        ("results/topics/nurses/", ".ow-trend", "nurses-to-2027-w02", (29, 95, 168)),
        ("results/quarters/2027-Q1/", "figure:has(.ow-matrix)", "2027-q1", (31, 145, 80)),
    ],
)
def test_a_phone_in_the_dark_downloads_the_png_that_is_made_without_a_browser(
    chromium, full, address, path, figure, name, colour
):
    with watched_page(chromium, viewport=PHONE, color_scheme="dark") as page:
        page.goto(address + path)
        with page.expect_download() as download:
            page.locator(figure).first.get_by_role("button", name="PNG").click()
        pixels, saved_as = pixels_of(download.value.path().read_bytes()), download.value.suggested_filename
    assert saved_as.startswith(name)
    assert (pixels[:110].max(axis=2) < 80).any(), "no caption"
    assert (np.abs(pixels - colour).max(axis=2) < 8).sum() > 100
    assert all((edge == 255).all() for edge in (pixels[:20], pixels[-20:], pixels[:, :20], pixels[:, -20:])), "clipped"

    source = parsed(full, path).xpath("//figure[@data-name=$name]", name=saved_as)[0]
    credit = f"The Test Column · https://example.org/column/{path}"
    made = png(html.tostring(source, encoding="unicode"), full / "docs" / path, credit)
    if "matrix" in figure:
        # A browser keeps the page's own table, and `png` draws its own: with the lights, and nothing clipped.
        drawn = pixels_of(made)
        assert (np.abs(drawn - (20, 108, 58)).max(axis=2) < 8).sum() > 1000
        assert (drawn[:, -20:] == 255).all()
    else:
        assert (np.abs(pixels_of(made) - pixels).max(axis=2) > 90).mean() < 0.01
