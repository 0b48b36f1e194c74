"""Articles as people type and save them."""

from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ourworld.site.articles.files import read_article, says_draft
from ourworld.site.articles.syntax import Call, pieces_of, written
from ourworld.support.errors import OurworldError

TEXT = '---\ntitle: Café\ndate: 2027-01-04\ndraft: true\n---\n\nA *naïve* {{ count("nurses", "women") }}.\n'


def read(tmp_path, content):
    (tmp_path / "a.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_article(tmp_path / "a.md")


def calls_in(text):
    found = pieces_of(text, Path("a.md"), 1)
    return [(each.name, each.values, dict(each.named)) for each in found if isinstance(each, Call)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_it_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    assert read(tmp_path, TEXT.replace("\n", line_end).encode(encoding)) == read(tmp_path, TEXT)
    assert [call.line for call in read(tmp_path, TEXT).calls] == [7]


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("title: Nurses: who is drawn?", "title", "Nurses: who is drawn?"),
        ('Title: "Perfect" means white', "title", '"Perfect" means white'),
        ("title: “Perfect”, or “poor”", "title", "“Perfect”, or “poor”"),
        ("title: “Who leads?”", "title", "Who leads?"),
        ("title:The #1 nurse", "title", "The #1 nurse"),
        ("title: 'It''s 1984'", "title", "It's 1984"),
        ("title: No", "title", "No"),
        ("Author: [The desk, The editor]", "byline", "The desk, The editor"),
        ("summary: >\n  Two\n  lines", "summary", "Two lines"),
        ("date: 4th January, 2027", "date", date(2027, 1, 4)),
        ("date: Jan. 5, 2027", "date", date(2027, 1, 5)),
        ("date: 2027-01-06T09:30:00Z", "date", date(2027, 1, 6)),
        ("week: 2027–w1", "week", "2027-W01"),
        ("Draft: Yes", "draft", True),
        ("draft: “true”", "draft", True),
        ("draft: false  # at last", "draft", False),
    ],
)
def test_front_matter_as_people_type_it(tmp_path, line, key, value):
    lines = {"title": "title: A", "date": "date: 2020-02-02", key: line}
    article = read(tmp_path, "\n--- \n" + "\n".join(lines.values()) + "\n---")
    assert getattr(article.about, key) == value
    assert says_draft(article.file) == article.about.draft


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Just prose", "line 1: an article starts with a line of ---"),
        (TEXT.replace("draft", "darft"), "Did you mean 'draft'?"),
        (TEXT.replace("true", "maybe"), "draft: should be a valid boolean"),
        (TEXT.replace("true", ""), "draft: should be a valid boolean"),
        (TEXT.replace("2027-01-04", "04/01/2027"), "is not a date that reads only one way"),
        (TEXT.replace("Café", "{{ summary() }}"), "calls work only below the front matter"),
        (TEXT + '\n{{ grid("nurses") }\n', "line 9: '{{' starts no call"),
        (TEXT + "{% for x in range(10**9) %}", "line 8: '{%' starts no call"),
        (TEXT + "<!-- TODO: more", "line 8: this comment never ends"),
        (TEXT + "{{ summary() }} " * 500, "up to 500 calls"),
    ],
)
def test_a_slip_is_named(tmp_path, text, message):
    with pytest.raises(OurworldError, match=r"a\.md") as raised:
        read(tmp_path, text)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "typed",
    [
        "{{ grid(“police-officer”, sorted_by=‘gender’, caption=“It’s “odd”, isn’t it, this?”) }}",
        '{{Grid(”police-officer”,sorted\\_by = gender,\n  caption="It’s “odd”, isn’t it, this?",)}}',
        "{{\xa0grid (police-officer, sorted_by='gender', caption='It’s “odd”, isn’t it, this?')\xa0}}",
    ],
)
def test_a_call_survives_a_word_processor(typed):
    named = {"sorted_by": "gender", "caption": "It’s “odd”, isn’t it, this?"}
    assert calls_in(typed) == [("grid", ("police-officer",), named)]


@pytest.mark.parametrize(
    "code", ["''.__class__", "grid.__globals__", "grid(open('ourworld.yml').read())", "7 * 7", "finding('a') | safe"]
)
def test_nothing_is_run_as_code(code):
    with pytest.raises(OurworldError, match="is not a call"):
        calls_in(f"{{{{ {code} }}}}")


def test_calls_in_code_and_comments_are_left_alone():
    assert calls_in("`{{ a }}` <!-- {{ b }} -->\n\n```\n{{ c }}\n\n{% d %}\n```\n{{ e }}") == [("e", (), {})]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("ab -#'’&()=[]%é.,", min_size=1, max_size=12).map(lambda name: f"x{name}x"), max_size=3))
def test_a_written_call_reads_back(names):
    names = [" ".join(name.split()) for name in names]
    assert calls_in(written("grid", *names, model="m")) == [("grid", tuple(names), {"model": "m"})]
