"""People keep private remarks in HTML comments, so none may be published."""

import pytest

from ourworld.site.text import without_comments
from ourworld.support.errors import OurworldError
from tests.harness.articles import LEADERS_W2, SETTINGS, write
from tests.harness.columns import new_column
from tests.harness.pages import build, mentions, words_on
from tests.harness.people import women
from tests.harness.simulator import Simulator
from tests.harness.topics import LEADERS

PROSE = """\
# About me <!-- secret-heading -->

<!-- secret-block, with a [link](interview.txt) -->
Before <!-- secret-start

secret-end --> after. <!— secret-dashes —>

- It`s one
- <!-- secret-between-ticks --> it`s two

<div>Boxed <!-- secret-in-html --></div>

Write `<!-- an example -->`.
"""
SCRIPT = '<script>let mark = "<!-- kept -->"</script><a title="<!--" href="logo.svg">Logo</a>'
SCRIPT += "<b" + ' a="1"' * 100  # a tag that never ends must not take for ever


def test_no_comment_reaches_a_page_the_feed_or_the_search(tmp_path):
    Simulator(new_column(tmp_path, {"leaders": LEADERS}, SETTINGS)).add(LEADERS_W2, women(1, of=2))
    files = {
        "docs/about.md": f"---\ndescription: Me <!-- secret-meta -->\n---\n{PROSE}",
        "docs/own.html": f"<!doctype html><p>Mine<!-- secret-page\n--></p>{SCRIPT}",
        "docs/logo.svg": "<svg><!-- secret-drawing --></svg>",
        "docs/interview.txt": "secret-file",
        "notes/2026-W53/leaders.md": PROSE,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    write(tmp_path, PROSE, title="Who leads? <!-- secret-title -->", summary="Men. <!-- secret-summary -->")
    build(tmp_path)
    assert [name for name in mentions(tmp_path, "secret") if name not in files] == []
    for page in ("about", "articles/piece", "results/weeks/2026-W53/leaders"):
        assert "Before after." in words_on(tmp_path, page)
        assert "Write <!-- an example -->." in words_on(tmp_path, page)
    assert (tmp_path / "site/own.html").read_text(encoding="utf-8") == f"<!doctype html><p>Mine</p>{SCRIPT}"
    assert (tmp_path / "docs/own.html").read_text(encoding="utf-8") == files["docs/own.html"]


def test_a_comment_that_never_ends_is_named_with_its_line():
    with pytest.raises(OurworldError, match=r"about\.md, line 5: this comment never ends"):
        without_comments("One <!-- a -->\n\nTwo <!-- b", "about.md", first_line=3)
