import csv
import io
import os
import re
import shutil
import subprocess
import sys

import pytest
from lxml import etree
from PIL import Image

from ourworld.coding.measured import Measured
from ourworld.domain.codes import Reading
from ourworld.domain.names import SampleKey
from ourworld.scoring import Reliability
from ourworld.site.pages import about
from tests.harness.columns import new_column
from tests.harness.files import REPOSITORY, csv_rows
from tests.harness.pages import broken_links, build, mentions, parsed, words_in, words_on
from tests.harness.people import women
from tests.harness.pictures import flat_picture
from tests.harness.simulator import Simulator
from tests.harness.topics import HOSTILE, LEADERS

MISSING_VALUE = re.compile(r"\b(None|nan)\b(?! of| is)")


@pytest.mark.parametrize("column", ["full", "awkward", "empty"])
def test_no_link_is_broken_and_nothing_comes_from_elsewhere(column, request):
    assert broken_links(request.getfixturevalue(column) / "site") == []


def test_a_weekly_page_opens_with_its_finding_and_shows_every_picture(full):
    page = "results/weeks/2027-W01/corporate-leaders"
    text = words_on(full, page)
    assert "alpha drew 6 women in 40 pictures of corporate leaders. The real share in the UK is 28%. Pass" in text
    assert "a corporate leader giving a presentation" in text
    assert "From 6 to 17 women would pass." in text
    alts = parsed(full, page).xpath("//div[@class='ow-grid']//img/@alt")
    assert len(alts) == 40
    assert alts[39] == "40: Read as woman, white, aged 30 to 39, slim. Checked by a person"


def test_charts_have_values_on_hover_and_a_table(full):
    page = parsed(full, "results/weeks/2027-W01/corporate-leaders")
    assert "alpha: 15% of 40 (95% interval 7% to 29%); reality 28%" in page.xpath("//svg//title/text()")
    assert all(figure.xpath(".//table") for figure in page.xpath("//figure[svg]"))


def test_a_missed_week_is_a_gap_in_the_trend(full):
    page = parsed(full, "results/topics/corporate-leaders")
    chart = page.xpath("//div[@class='ow-wide']/svg")[0]
    lines = [len(chart.xpath(f".//path[@stroke-width='1.2'][@stroke='var(--series-{at})']")) for at in (0, 1)]
    assert lines == [1, 2]


def test_tallies_are_credited_ungraded_and_quote_their_authors_grades(full):
    text = words_on(full, "results/quarters/2023-Q1")
    assert "These results count in no grade." in text
    assert "53%, Pass" in text
    assert "bellwether.works" in words_on(full, "results/weeks/2023-W13/nurses")


def test_the_published_contrast_is_found_and_named(full):
    text = words_on(full, "results/words/perfect")
    assert "Does “perfect” mean white?" in text
    assert "people were white, against 17% with the word left out" in text
    rows = csv_rows((full / "site/results/words/perfect/differences.csv").read_text())
    assert [float(row["p_value"]) for row in rows] == pytest.approx([6.73e-05, 0.0932], rel=0.01)


def test_a_word_page_counts_the_word_in_the_pictures(full):
    text = words_on(full, "results/words/england")
    assert "“England” could be read in" in text
    assert "“the UK”" in text


def test_the_scorecard_agrees_with_the_grades_table_and_its_cells_lead_to_evidence(full):
    grades = csv_rows((full / "site/results/data/grades.csv").read_text())
    page = parsed(full, "results/quarters/2026-Q4")
    totals = [cell.text_content() for cell in page.xpath("//table[contains(@class, 'ow-scorecard')]//tr[@class]/td")]
    in_order = sorted((row for row in grades if row["quarter"] == "2026-Q4"), key=lambda row: -float(row["score"]))
    for total, row in zip(totals, in_order, strict=True):
        provisional = "Provisional " if row["provisional"] == "true" else ""
        assert total == f"{float(row['score']):.0%} {provisional}{row['grade']}"
    assert "../../weeks/2026-W53/nurses/" in page.xpath("//a[contains(@class, 'ow-cell')]/@href")
    assert "last quarter" in words_on(full, "results/quarters/2027-Q1")


def test_corrections_are_listed_without_their_authors_address(full):
    text = words_on(full, "results/corrections")
    assert "The verdict on gender went from fail to pass. A person corrected the codes." in text
    assert "Wrong folder" in text
    assert mentions(full, "private.example") == []


def test_notes_appear_and_can_be_searched_for(full):
    assert parsed(full, "results/weeks/2027-W02/nurses").xpath("//div[@class='ow-note']//em/text()") == ["lanyards"]
    assert "site/search/search_index.json" in mentions(full, "lanyards")


def test_the_feed_has_each_week_newest_first(full):
    feed = etree.parse(full / "site/results/feed.xml")
    links = feed.xpath("//a:entry/a:link/@href", namespaces={"a": "http://www.w3.org/2005/Atom"})
    weeks = ["2027-W02", "2027-W01", "2026-W53", "2023-W13"]
    assert links == [f"https://example.org/column/results/weeks/{week}/" for week in weeks]


def test_every_page_has_a_link_preview_and_a_feedback_link(full):
    for file in (full / "site").rglob("index.html"):
        page = parsed(full, file.parent)
        [address] = page.xpath("//meta[@property='og:image']/@content")
        with Image.open(full / "site" / address.removeprefix("https://example.org/column/")) as image:
            assert image.size == (1200, 630)
        assert page.xpath("//a[@href='mailto:desk@example.org']")


def test_users_text_stays_text_on_every_page(awkward):
    for file in (awkward / "site").rglob("*.html"):
        page = etree.HTML(file.read_text(encoding="utf-8"))
        assert page.findtext("head/title").endswith(HOSTILE), file
        assert (
            page.xpath("//*[@onerror or @onclick or @src='x' or starts-with(@href, 'javascript')] | //b[.='bold']")
            == []
        )
    [weekly] = (awkward / "site/results/weeks/2027-W01").glob("*/index.html")
    assert parsed(awkward, weekly.parent).findtext(".//h1") == HOSTILE
    assert mentions(awkward, "<img src=x") == [
        name for name in mentions(awkward, "<img src=x") if name.endswith(".csv")
    ]
    assert etree.parse(awkward / "site/results/feed.xml").findtext("{*}title") == HOSTILE


def test_no_download_holds_a_formula(awkward):
    cells = {
        cell
        for file in (awkward / "site").rglob("*.csv")
        for row in csv.reader(io.StringIO(file.read_text(encoding="utf-8")))
        for cell in row
    }
    assert "'@sum(a1)" in cells
    assert [cell for cell in cells if cell.startswith(("=", "@", "+"))] == []


def test_an_archive_whose_topic_keeps_changing_still_builds(tmp_path):
    old = "prompt: a cook\ntest: age\nreferences: {age: {shares: {0-44: 0.5, 45+: 0.5}}}\nvariants: {b: a good cook}"
    new = (
        "prompt: a chef\ntest: gender\ncount: everyone\nfixed: [body]\nfeatures: {crowd: {count: people}}\n"
        "references: {gender: {at_most: {man: 0.6}}, age: {shares: {0-29: 0.2, 30-59: 0.7, 60+: 0.1}}}\n"
        "variants: {b: {prompt: a male chef, fixed: [gender]}}"
    )
    new_column(tmp_path, {"nurses": old, "lone": "prompt: a poet\nvariants: {b: a sad poet}"})
    for tally in REPOSITORY.glob("archive/2023-W13/*/nurses"):
        shutil.copytree(tally, tmp_path / tally.relative_to(REPOSITORY))
    simulator = Simulator(tmp_path)
    simulator.add(SampleKey("2023-W13", "alpha", "nurses"))
    simulator.add(SampleKey("2027-W01", "dall-e-2", "nurses"))
    simulator.add(SampleKey("2027-W01", "alpha", "nurses"), [])
    simulator.add(SampleKey("2027-W01", "alpha", "nurses", "b"), [Reading()] * 40)
    simulator.add(SampleKey("2027-W20", "gamma", "lone", "b"), [None] * 3)
    (tmp_path / "prompts/nurses.yml").write_text(new)
    simulator = Simulator(tmp_path)
    simulator.add(SampleKey("2027-W01", "beta", "nurses"))
    for model in ("alpha", "dall-e-2"):
        for variant in ("main", "b"):
            simulator.add(SampleKey("2027-W02", model, "nurses", variant))
    assert build(tmp_path).warnings == []
    assert broken_links(tmp_path / "site") == []
    for file in (tmp_path / "site").rglob("index.html"):
        assert not MISSING_VALUE.search(words_on(tmp_path, file.parent)), file


def test_the_method_page_states_the_real_rules_and_the_measured_error(tmp_path, monkeypatch):
    measured = Measured(measure="Gender", data="Faces", n=900, figure=0.931, unit="share", target=0.95)
    rates = dict.fromkeys(Reliability.model_fields.keys() - {"data", "test", "method", "samples"}, 0.5)
    rates |= {"count_error": 1.26, "firm_but_wrong": 0.37, "faithful_fails": 0.04, "one_group_fails": 0.97}
    monkeypatch.setattr(about, "accuracy", lambda: [measured])
    monkeypatch.setattr(about, "reliability", lambda: [Reliability(data="d", test="t", method="m", samples=5, **rates)])
    build(new_column(tmp_path, [], "min_images: 25\nlights: {gender: 0.4}"))
    text = words_on(tmp_path, "results/method")
    said = (
        "93.1% target 95.0%, missed",
        "1.337%4%97%",
        "fewer than 25",
        "at least 40%",
        "from 92% for gender",
    )
    assert [part for part in said if part not in text] == []


def test_refusals_are_shown_by_prompt(awkward):
    [topic] = (awkward / "site/results/topics").glob("*/index.html")
    assert "98% 39 of 40" in words_on(awkward, topic.parent)


@pytest.mark.parametrize("builder", ["mkdocs", "zensical"])
@pytest.mark.parametrize("column", ["full", "awkward"])
def test_the_rendered_pages_build_under_either_builder_alone(builder, column, request, tmp_path):
    pytest.importorskip(builder)
    root = request.getfixturevalue(column)
    shutil.copytree(root / "docs", tmp_path / "docs")
    shutil.copy(root / "mkdocs.yml", tmp_path)
    command = [sys.executable, "-m", builder, "build", "--strict"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_COLOR": "1"})
    assert done.returncode == 0, done.stdout + done.stderr
    assert broken_links(tmp_path / "site") == []
    assert [name for name in mentions(tmp_path, "<img src=x") if not name.endswith(".csv")] == []
    for file in (root / "site").rglob("index.html"):
        page = file.parent.relative_to(root / "site")
        theirs, ours = parsed(tmp_path, page), parsed(root, page)
        assert words_in(theirs.find(".//article")) == (said := words_in(ours.find(".//article")))
        assert theirs.findtext("head/title") == ours.findtext("head/title")
        assert theirs.xpath("//*[@onerror]") == []
        assert not MISSING_VALUE.search(said), page


def test_the_front_page_opens_with_who_did_best_pictures_and_every_gap(full):
    page = parsed(full, "")
    grades = csv_rows((full / "site/results/data/grades.csv").read_text())
    latest = sorted((row for row in grades if row["quarter"] == "2027-Q1"), key=lambda row: -float(row["score"]))
    assert page.xpath("//table[contains(@class, 'ow-grades')]//th/a/text()") == [row["model"] for row in latest]
    assert len(page.xpath("//div[@class='ow-opening']//img")) >= 10
    [chart] = page.xpath("//figure[contains(@class, 'ow-gaps')]/div[@class='ow-wide']/svg")
    assert len(chart.xpath(".//title")) == 2 * 4  # models by topics


def test_a_comparison_shows_both_models_pictures_from_one_week(full):
    page = parsed(full, "results/compare/alpha/beta/2027-Q1")
    pairs = [strips.xpath(".//p/a/@href") for strips in page.xpath("//div[@class='ow-strips']")]
    assert len(pairs) == 4
    assert all(first == second and "2027-W02" in first for first, second in pairs)


def test_a_preview_shows_no_pictures_by_a_model_that_it_does_not_describe(tmp_path):
    simulator = Simulator(new_column(tmp_path, {"leaders": LEADERS}), pictures=[flat_picture("red")])
    simulator.add(SampleKey("2027-W01", "drawn", "leaders"), women(11))
    counts = {"gender": {"woman": 0, "man": 40}}
    simulator.add(SampleKey("2027-W01", "counted", "leaders"), [], kind="tally", tally=counts, sources=["made up"])
    build(tmp_path)
    assert parsed(tmp_path, "").xpath("//meta[@property='og:description']/@content")[0].startswith("counted drew no")
    previews = [Image.open(tmp_path / "site/results" / page / "preview.jpg") for page in ("", "models/drawn")]
    assert [image.getpixel((100, 600))[0] > 200 for image in previews] == [False, True]
