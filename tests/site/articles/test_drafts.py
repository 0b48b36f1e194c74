"""`draft` and `newsletter`."""

import re
from pathlib import Path

import pytest
from lxml import html
from PIL import Image

from ourworld.site.articles.calls import FIGURES, WORDS
from ourworld.site.articles.files import read_article
from ourworld.site.articles.leads import strongest_leads
from tests.harness.articles import LEADERS_W2, rendered, write
from tests.harness.columns import ColumnUnderTest, results_of
from tests.harness.pages import words_in
from tests.harness.people import women
from tests.harness.pictures import flat_picture
from tests.harness.simulator import Simulator

MAGENTA = (255, 0, 255)


def test_a_weekly_draft_has_every_part_and_overwrites_nothing(small, ourworld):
    file = Path(ourworld("draft", "--topic", "leaders").stdout.strip()).absolute()
    about, body = read_article(file).about, rendered(file)
    assert (file.name, about.draft, about.week) == ("2026-W53-leaders.md", True, "2026-W53")
    assert [each.text for each in body.iter("h2")] == [
        *("The prompt", "The pictures", "Reality", "The verdict", "What changed")
    ]
    assert "alpha drew 2 women in 40 pictures" in words_in(body)
    # It types no figure, since one would not follow a correction.
    assert not re.search(r"\d", "".join(each for each in read_article(file).pieces if isinstance(each, str)))
    file.write_text("Mine")
    assert ourworld("draft", "--topic", "leaders").stdout.strip().endswith("2026-W53-leaders-2.md")
    assert file.read_text() == "Mine"
    first = Path(ourworld("draft", "--topic", "leaders", "--week", "2026-W52").stdout.strip()).absolute()
    assert "drew 8 women" in words_in(rendered(first))
    assert "no earlier week" in words_in(rendered(first))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--topic", "leadrs"], 1, "Did you mean 'leaders'?"),
        (["--topic", "leaders", "--week", "2026-W01"], 1, "It has: 2026-W53, 2026-W52"),
        (["--quarter", "2026-Q3"], 1, "Did you mean '2026-Q4'?"),
        (["--quarter", "spring"], 2, "is not a quarter"),
        ([], 2, "Give either"),
    ],
)
def test_a_draft_of_nothing_is_refused(small, ourworld, arguments, status, message):
    assert message in ourworld("draft", *arguments, status=status).stderr
    assert not (small.root / "articles").exists()


def test_a_quiet_quarter_gets_no_invented_finding(small):
    assert strongest_leads(results_of(small.root), "2026-Q4", "2026-W52", 3) == []


def test_a_review_finds_what_was_planted_and_every_call_shows_it(quarterly, ourworld):
    review = Path(ourworld("draft", "--quarter", "2027-q1").stdout.strip()).absolute()
    leads = strongest_leads(results_of(quarterly.root), "2027-Q1", "2027-W01", 20)
    questions = [line[3:] for line in review.read_text(encoding="utf-8").splitlines() if line.startswith("## ")]
    assert questions[:4] == ["The scorecard", "The big four", "The gap", "Change on last quarter"]
    assert len(questions[4:]) == 3
    assert leads[0].question == questions[4]
    more = [
        "{{ grade('alpha') }}; {{ score('alpha', 'big four') }}; {{ gap('beta') }}",
        "{{ pooled('pilots', model='beta') }}",
        "{{ pair('leaders', 'perfect', model='beta') }}",
        "{{ pair('nurses', 'alpha', 'beta', sorted_by='gender') }}",
    ]
    with review.open("a", encoding="utf-8") as file:
        file.write(
            "\n\n".join([*(call for lead in leads for call in lead.calls if "word_pictures" not in call), *more])
        )
    review.write_text(re.sub("{{ word_pictures.*", "", review.read_text(encoding="utf-8")), encoding="utf-8")
    said = words_in(rendered(review))
    for sentence in (
        "alpha’s score on the tests is up 100 points on last quarter",
        "With “perfect”, 100% of beta’s people were white",
        "pictures with writing",
        "For beta, the evidence from 4 topics favours a fixed 80-20 split",
        "beta drew women about",
        "alpha (revision r2) is closer to reality than alpha (revision r1)",
        "alpha’s share of women rose from 0% to 45%",
        "a Distinction;",
        "Of beta’s 40 pictures of pilots, 20% show women",
    ):
        assert sentence in said
    unused = {*WORDS, *FIGURES} - {call.name for call in read_article(review).calls}
    elsewhere = "finding verdict why count total share reality prompt chart word_pictures missing_finding missing_chart"
    assert unused == set(elsewhere.split())


def has_magenta(folder):
    colours = (
        colour for file in folder.glob("*.png") for _, colour in Image.open(file).convert("RGB").getcolors(10**7)
    )
    return any(red > 200 and green < 60 and blue > 200 for red, green, blue in colours)


def test_a_newsletter_is_fit_for_mail_and_drops_a_withheld_picture(small, ourworld):
    root, key = small.root, LEADERS_W2._replace(variant="perfect")
    Simulator(root, [flat_picture(MAGENTA), *[flat_picture("grey")] * 39]).add(key, women(1))
    (root / "articles").mkdir()
    (root / "articles" / "mine.jpg").write_bytes(flat_picture("green"))
    text = (
        "{{ finding('leaders') }} <script>alert(1)</script>\n\n![My sketch](mine.jpg)\n\n{{ chart('leaders') }}\n\n"
        "{{ big_four() }}\n\n{{ word_pictures('perfect') }}\n\n<!-- TODO: private --> <!— private —>"
    )
    write(root, text, draft="true", summary="In short. <!-- private -->")
    page, markdown = (
        Path(line) for line in ourworld("newsletter", "articles/piece.md", "--out", "mail").stdout.split()
    )
    email, said = html.fromstring(page.read_bytes()), markdown.read_text(encoding="utf-8")
    assert not email.xpath("//script | //svg | //style | //link | //details | //*[@class]")
    assert all(link.startswith("https://example.org/column/") for link in email.xpath("//a/@href"))
    assert [Image.open(page.parent / name).format for name in email.xpath("//img[@alt!='']/@src")] == ["PNG"] * 4
    assert "Corporate leaders: Gender green triangle, 1/2; Ethnicity red circle" in email.xpath("//img/@alt")[2]
    assert said.startswith("# Who leads?")
    assert "alpha drew 2 women in 40 pictures of corporate leaders. In reality 28% are women. **Fail**." in said
    assert "](piece-figure-1.png)" in said
    assert not re.search("private|alert|<[a-z]|{{", said)
    assert has_magenta(page.parent)

    ColumnUnderTest(root).correct("1,,withheld,true", key=key)
    write(root, "{{ grid('leaders', variant='perfect') }}\n\n" + ("Words. " * 100 + "\n\n") * 160)
    result = ourworld("newsletter", "piece", "--out", "mail", "--images-url", "https://example.org/mail")
    assert not has_magenta(page.parent)
    assert "Gmail would clip" in result.stderr
    assert page.stat().st_size < 102_000
    assert "Read the rest on the site" in page.read_text(encoding="utf-8")
    assert 'src="https://example.org/mail/piece-figure-1.png"' in page.read_text(encoding="utf-8")
    assert "in the column's articles/" in ourworld("newsletter", "piece", "--out", "articles", status=1).stderr
