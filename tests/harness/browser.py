"""Opens pages in a real Chromium, checks them and presses their controls."""

import shutil
import threading
from contextlib import contextmanager

import pytest

PHONE = {"width": 375, "height": 720}
DESKTOP = {"width": 1366, "height": 900}
DEVICES = {
    "touch": {"viewport": PHONE, "color_scheme": "dark", "has_touch": True},
    "keyboard": {"viewport": DESKTOP, "color_scheme": "light"},
}
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


@contextmanager
def launched():
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@contextmanager
def watched_page(browser, **options):
    faults = []
    with browser.new_context(**{"viewport": DESKTOP} | options) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
        yield page
    assert faults == []


def serious_axe_findings(page, only=None):
    from axe_playwright_python.sync_playwright import Axe

    options = {"resultTypes": ["violations"]} | ({"runOnly": only} if only else {})
    violations = Axe().run(page, options=options).response["violations"]
    return [
        f"{violation['id']}: {node['html'][:200]} {node['failureSummary'][:300]}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


@contextmanager
def served(folder):
    """The folder's address on this machine, ending in a slash."""
    from ourworld.site.serve import open_server

    with open_server(folder, 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


_CONTROLS = ":is(article, dialog[open]) :is(a[href], button, summary, input, select, textarea, [tabindex='0'])"
# One control of each kind that has not been pressed, those in an open dialog first.
_NEXT_CONTROL = """([selector, pressed]) => {
    const style = (element) => element?.className.match(/ow-(?!dim|doubtful|sorted|of-)[\\w-]+/g);
    const kindOf = (control) => [
        style(control.parentElement), control.tagName, style(control), control.hasAttribute("download"),
        control.matches("input") && control.name + control.value,
        control.matches("button, summary") && (control.firstLabel ??= control.textContent.replace(/\\d/g, "")),
        control.matches(".ow-save button") && control.closest("figure").querySelector(".ow-chart, .ow-grid")?.tagName,
    ].join(" | ");
    const found = [...document.querySelectorAll(selector)].filter((control) =>
        control.checkVisibility() && !control.checked && !pressed.includes(kindOf(control)));
    const control = found.find((each) => each.closest("dialog")) ?? found[0];
    if (!control?.closest("dialog")) document.querySelector("dialog[open]")?.close();
    return control && Object.assign(window, { control }) && kindOf(control);
}"""
# What a press can change. Left out are whether a radio button is checked, and pictures that sharpen by themselves.
_STATE = """() => [
    window.followed,
    ...[...document.querySelectorAll("article, dialog")].map((part) => part.outerHTML.replace(/ src=".*?"/g, "")),
    ...[...document.querySelectorAll(".ow-chart [stroke]")].map((mark) => getComputedStyle(mark).strokeOpacity),
].join()"""
_CHANGED = """async () => {
    for (let tries = 0; tries < 100 && state() === before; tries++) await new Promise((done) => setTimeout(done, 20));
    return state() !== before;
}"""
_STAY_ON_THE_PAGE = """() => addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([download])");
    if (link && !event.defaultPrevented) {
        event.preventDefault();
        window.followed = (window.followed ?? 0) + 1;
    }
})"""


def press_every_control(page, by):
    """Works one control of each kind in the page's article, by "touch" or "keyboard", and fails if one does nothing.

    Returns their kinds. Touch needs a page that was opened with `has_touch`.
    """
    page.evaluate(_STAY_ON_THE_PAGE)
    pressed = []
    while kind := page.evaluate(_NEXT_CONTROL, [_CONTROLS, pressed]):
        pressed.append(kind)
        control = page.evaluate_handle("control").as_element()
        if by == "keyboard":
            control.focus()
            assert control.evaluate("c => c === document.activeElement && c.tabIndex >= 0"), f"no focus: {kind}"
        if control.evaluate("c => c.matches('[download], .ow-save button')"):
            with page.expect_download(timeout=30_000) as download:
                _press(page, control, by)
            assert download.value.path().stat().st_size > 0, kind
        elif not control.evaluate("c => c.matches('.ow-scroll')"):  # that only has to take the focus, to be scrolled
            page.evaluate(f"window.state = {_STATE}, window.before = state()")
            _press(page, control, by)
            assert page.evaluate(_CHANGED), f"{page.url}: nothing happens by {by}: {kind}"
    return pressed


def press_every_control_on(site, path):
    """In a browser of its own, for a page that only one test builds."""
    with launched() as browser, served(site) as address:
        for by, device in DEVICES.items():
            with watched_page(browser, **device) as page:
                page.goto(address + path)
                assert press_every_control(page, by)
                assert not scrolls_sideways(page)


def _press(page, control, by):
    tag = control.evaluate("control => control.tagName")
    if by == "keyboard":
        page.keyboard.press({"SELECT": "ArrowDown", "INPUT": "Space"}.get(tag, "Enter"))
    elif tag == "SELECT":  # a phone opens its own picker, which is no part of the page
        control.select_option(index=1)
    else:
        control.tap(timeout=30_000)
