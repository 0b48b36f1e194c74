"""From a file in articles/ to what readers get."""

import re
import subprocess
import sys

from lxml import etree

from ourworld.archive.records import Retraction
from tests.harness.articles import LEADERS_W1, LEADERS_W2, saved_long_ago, write
from tests.harness.browser import DEVICES, launched, scrolls_sideways, serious_axe_findings, watched_page
from tests.harness.columns import ColumnUnderTest
from tests.harness.pages import broken_links, build, mentions, parsed, words_in
from tests.harness.people import women

PIECE = """\
Only {{ count("leaders", "women") }} were women.

{{ grid("leaders", caption="As they came") }}

{{ chart("leaders") }}

{{ chart("leaders", week="2026-W52") }}

<!-- TODO: a private thought -->
"""


def test_an_article_leads_and_then_follows_corrections(small, ourworld):
    root = small.root
    file = write(root, PIECE)
    ColumnUnderTest(root).correct("40,1,gender,woman", key=LEADERS_W2)
    assert "Articles going out: articles/piece.md" in ourworld("publish").stdout

    page = parsed(root, "articles/piece", "public")
    assert words_in(page.find_class("ow-byline")[0]) == "The Test Column · 4 January 2027"
    assert [words_in(each) for each in page.find_class("ow-caption")][:2] == [
        "Figure 1 As they came The evidence",
        "Figure 2 The evidence",
    ]
    assert not page.find_class("ow-corrected")  # that correction came before it was published
    assert page.xpath("//meta[@property='og:description']/@content") == ["Only 3 were women."]
    assert page.xpath("//meta[@property='og:image']/@content") == [
        "https://example.org/column/articles/piece/preview.jpg"
    ]
    assert sorted(each.name for each in (root / "public/articles/piece").iterdir()) == ["index.html", "preview.jpg"]
    assert parsed(root, "", "public").xpath("//article//a/@href")[0] == "articles/piece/"
    assert etree.parse(root / "public/results/feed.xml").findtext("{*}entry/{*}title") == "Who leads?"
    assert (broken_links(root / "site"), mentions(root, "a private thought")) == ([], [])
    assert "articles/" not in ourworld("status").stdout

    # Neither a later sample nor a correction that it does not show is any news to it.
    saved_long_ago(file)
    small.add(LEADERS_W2._replace(model="beta"), women(20))
    ColumnUnderTest(root).correct("1,1,age,70", key=LEADERS_W2)
    assert "Reread" not in ourworld("status").stdout
    ColumnUnderTest(root).correct("39,1,gender,woman", key=LEADERS_W2)
    assert re.search(r"Reread: +articles/piece.md: .* lines 6, 10\.", ourworld("status").stdout)
    small.archive.retract(Retraction(key=LEADERS_W1, reason="Wrong folder", author="", was_published=True))
    ourworld("publish")

    page = parsed(root, "articles/piece", "public")
    assert "Only 4† were women" in words_in(page)
    grid, chart, withdrawn = (words_in(each) for each in page.find_class("ow-placed"))
    assert "Corrected" not in grid
    assert "beta" not in grid + chart
    assert re.search(r"Corrected \d+ \w+ 20\d\d\. .*the count for women went from 3 of 40 to 4 of 40", chart)
    assert "the sample was withdrawn. Wrong folder. This figure can no longer be shown." in withdrawn
    file.touch()
    assert "Reread" not in ourworld("status").stdout


def test_drafts_and_held_weeks_stay_off_the_site(small, ourworld):
    root = small.root
    write(root, "Unfinished {{ grid('nothing') }}", "secret", title="Unfinished", draft="true")
    write(root, "{{ trend('leaders') }}", "later", title="Embargoed")
    write(
        root,
        "{{ finding('leaders') }} See [my own page](own.html).\n\n<!-- TODO: end -->",
        "earlier",
        week="2026-W53",
        date="2026-12-30",
    )
    (root / "docs" / "articles").mkdir(parents=True)
    (root / "docs" / "articles" / "own.md").write_text("# My own page")
    listing = ourworld("publish", "--hold", "2026-W52").stdout
    assert "Held back with 2026-W52: articles/later.md" in listing
    assert "Still marked TODO, which readers do not see: articles/earlier.md." in listing
    assert sorted(each.name for each in (root / "public" / "articles").iterdir()) == ["earlier", "own"]
    published = b"".join(each.read_bytes() for each in (root / "public").rglob("*") if each.is_file())
    assert b"Embargoed" not in published
    assert b"Unfinished" not in published
    assert "secret.md, line 7: grid() is a figure" in ourworld("build", status=1).stderr
    assert "held back" in ourworld("newsletter", "later", "--out", "mail", status=1).stderr

    # With the build's memory lost, an article that is a draft again must still come down.
    write(root, "Second thoughts.", "earlier", draft="yes")
    (root / ".ourworld" / "parts.json").unlink()
    assert "coming off the site: articles/earlier/" in ourworld("publish", "--release", "2026-W52").stdout
    assert sorted(each.name for each in (root / "public" / "articles").iterdir()) == ["later", "own"]


def test_an_edit_redoes_only_what_shows_it_and_a_slip_stops_the_build(small, ourworld):
    root = small.root
    write(root, "One.\n\n{{ eighty_twenty_chart() }}\n\n{{ finding('leaders') }} [The other](other.md).")
    write(root, "{{ finding('leaders') }}", "other", date="2026-12-30")
    assert build(root).warnings == []
    before = {file: file.stat().st_mtime_ns for file in (root / "docs").rglob("*.*")}
    write(root, "Two.\n\n{{ eighty_twenty_chart() }}")
    build(root)
    assert len(list(root.glob("site/articles/piece/*.csv"))) == 1  # kept, though its chart was not drawn again
    assert {
        file.relative_to(root / "docs").as_posix() for file in before if file.stat().st_mtime_ns != before[file]
    } == {
        *("articles/piece/index.md", "articles/piece/preview.jpg"),
        *("index.md", "results/feed.xml", "results/articles/index.md"),
    }
    write(root, "Three. {{ finding('leadres') }}")
    assert "articles/piece.md, line 6: there is no topic 'leadres'" in ourworld("build", status=1).stderr
    assert "Two." in (root / "site/articles/piece/index.html").read_text(encoding="utf-8")


def test_serve_shows_a_draft_and_reloads_as_it_is_saved(small, ourworld):
    file = small.root / ourworld("draft", "--topic", "leaders").stdout.strip()
    text, command = file.read_text(encoding="utf-8"), [sys.executable, "-m", "ourworld", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=small.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            with launched() as browser, watched_page(browser, **DEVICES["touch"]) as page:
                page.set_default_timeout(120_000)
                page.goto(address)
                page.click(".ow-serving a")
                page.get_by_text("End with what you make of it").wait_for()
                assert (serious_axe_findings(page), scrolls_sideways(page)) == ([], False)
                file.write_text(text + "\n{{ grid('leadrs') }}", encoding="utf-8")
                page.get_by_text("Did you mean 'leaders'?").wait_for()
                assert mentions(small.root, file.stem + "/") == []

                file.write_text(text.replace("draft: true\n", "") + "\nMy last word.", encoding="utf-8")
                page.get_by_text("My last word.").wait_for()
                page.goto(address)
                page.locator(".ow-headline").wait_for()
        finally:
            server.terminate()
