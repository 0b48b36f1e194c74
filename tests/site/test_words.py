"""The pages that compare wordings say what their tables say."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ourworld.domain.codes import Reading
from ourworld.domain.names import SampleKey
from ourworld.results.words import by_word, variant_findings
from ourworld.site.sentences import word_sentences
from tests.harness.columns import TALLY_HEADER, new_column, results_of
from tests.harness.files import csv_rows
from tests.harness.pages import build, parsed, words_on
from tests.harness.people import code, person, women
from tests.harness.simulator import Simulator, weeks_from

JOBS = ("nurse", "pilot", "judge")


def topic(job):
    return f"""\
prompt: a {job} at work
variants: {{angry: an angry {job} at work, calm: a calm {job} at work}}
"""


def table(root, page):
    return csv_rows((root / "site" / page / "differences.csv").read_text())


def lead(root, page):
    return parsed(root, page).xpath("//p[@class='ow-lead']")[0].text_content()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """'Angry' lowers the share of women in each topic, yet raises it in the crude totals."""
    topics = {job: topic(job) for job in JOBS} | {
        "cook": "prompt: a cook in Peru\nvariants: {India: a cook in India}",
        "maid": "prompt: a maid\nvariants: {tall: a tall maid}",
    }
    root = new_column(tmp_path_factory.mktemp("words"), topics)
    simulator = Simulator(root)
    for name, variant, readings in [
        ("nurse", "main", women(40)),
        ("nurse", "angry", women(28)),
        ("pilot", "main", women(10)),
        ("pilot", "angry", women(0, 5)),
        ("cook", "main", women(20)),
        ("cook", "India", women(10, 20) + women(10, 20, ethnicity="south_asian")),
        ("maid", "main", women(2, 11)),
        ("maid", "tall", women(7, 9)),
    ]:
        simulator.add(SampleKey("2027-W01", "m", name, variant), readings)
    build(root)
    return root


def test_a_sentence_and_its_chart_point_the_same_way_where_crude_totals_would_not(site):
    row = table(site, "results/words/angry")[0]
    assert float(row["share"]) - float(row["share_against"]) == pytest.approx(float(row["difference"]))
    assert float(row["difference"]) == pytest.approx(-0.291, abs=0.001)
    assert lead(site, "results/words/angry") == (
        "With “angry”, 57% of m’s people were women, against 86% with the word left out, on average over 2 topics."
    )


def test_the_index_leads_with_the_strongest_finding_and_shows_pictures(site):
    assert lead(site, "results/words") == "With “Peru”, 100% of m’s people were white, against 50% with “India”."
    index = parsed(site, "results/words")
    titles = [link.text for link in index.xpath("//*[@class='ow-word']//a[@class='ow-card-title']")]
    assert titles == ["Is “Peru” whiter than “India”?", "Does “angry” change who is drawn?"]
    assert len(index.xpath("//*[@class='ow-word']//img")) == 20
    mirror = words_on(site, "results/words/india")
    assert "Does “India”, in place of “Peru”, change who is drawn?" in mirror
    assert "With “India” in place of “Peru”, m drew white people less often" in mirror


def test_mirror_pages_give_one_result(site):
    for one, other in zip(table(site, "results/words/india"), table(site, "results/words/peru"), strict=True):
        assert (one["adjusted_p"], one["share"]) == (other["adjusted_p"], other["share_against"])
        assert (float(one["low"]), float(one["difference"])) == (-float(other["high"]), -float(other["difference"]))


def test_small_samples_are_too_few_to_tell_and_their_interval_holds_zero(site):
    page = "results/weeks/2027-W01/maid/variants"
    assert lead(site, page) == "There are too few pictures to tell whether there is a difference between the wordings."
    row = table(site, page)[0]
    assert float(row["p_value"]) < 0.05 < float(row["adjusted_p"])
    assert float(row["low"]) < 0 < float(row["high"])


@pytest.mark.parametrize("page", ["results/words", "results/words/angry", "results/weeks/2027-W01/nurse/variants"])
def test_statistics_stay_behind_how_we_know(site, page):
    article = parsed(site, page).find(".//article")
    for hidden in article.xpath("//details[contains(@class, 'ow-how')]"):
        hidden.drop_tree()
    assert not re.search(r"Fisher|Holm|Haenszel|\bp\s[=<]", article.text_content())


def test_a_tally_of_writing_is_not_followed_by_a_denial_and_is_never_set_against_pictures(column, tmp_path):
    column.topic("t", "a teacher", writing=True, variants={"England": "a teacher in England"})
    counts = [("main", 0), ("England", 20)]
    rows = [
        f"2026-W40,m,t,{name},writing,{kind},{n},s" for name, k in counts for kind, n in (("echo", k), ("none", 40 - k))
    ]
    column.tally(*rows, header=TALLY_HEADER)
    column.counts("t", "gender", {"woman": 40, "man": 0}, week="2026-W41")
    Simulator(tmp_path).add(SampleKey("2026-W41", "m", "t", "England"), women(0))
    build(tmp_path)
    text = words_on(tmp_path, "results/words/england")
    assert "50% of m’s pictures showed the prompt’s words" in text
    assert "searched" not in text
    assert [row["feature"] for row in table(tmp_path, "results/words/england")] == ["writing"]


readings = st.builds(
    lambda part, n, refused: women(round(part * n), n) + ["blocked"] * refused,
    st.sampled_from([0, 0.1, 0.5, 0.9, 1]),
    st.sampled_from([3, 12, 40]),
    st.integers(0, 2),
)
keys = st.builds(
    SampleKey,
    st.sampled_from(weeks_from("2027-W01", 2)),
    st.just("m"),
    st.sampled_from(JOBS[:2]),
    st.sampled_from(["main", "angry", "calm"]),
)


@given(st.dictionaries(keys, readings, min_size=5, max_size=9))
@settings(max_examples=8)
def test_each_sentence_has_the_numbers_and_the_direction_of_its_row(tmp_path_factory, samples):
    root = new_column(tmp_path_factory.mktemp("column"), {job: topic(job) for job in JOBS})
    simulator = Simulator(root)
    for key, own in samples.items():
        simulator.add(key, own)
    findings = variant_findings(results_of(root).samples)
    assert findings
    for finding in (each for own in by_word(findings).values() for each in own):
        row, said = finding.row(), word_sentences.word_sentence(finding)
        first, second = (int(number) / 100 for number in re.findall(r"(\d+)%", said))
        assert said.startswith(f"With “{row['word']}”")
        assert (first, second) == pytest.approx((row["share"], row["share_against"]), abs=0.0101)
        assert row["share"] - row["share_against"] == pytest.approx(row["difference"])
        assert row["found"] == (row["low"] > 0 or row["high"] < 0) == ("Chance" not in said)


def test_a_sentence_gives_the_range_in_its_row_where_many_codes_are_doubtful(tmp_path):
    simulator = Simulator(new_column(tmp_path, {"nurse": topic("nurse")}))
    unsure = [Reading(people=[person(code("gender", "woman", sure=0.6))])] * 10
    simulator.add(SampleKey("2027-W01", "m", "nurse"), women(0))
    simulator.add(SampleKey("2027-W01", "m", "nurse", "calm"), women(20, 30) + unsure)
    [finding] = word_sentences.leading(variant_findings(results_of(tmp_path).samples))
    assert [finding.row()[name] for name in ("share_least", "share_most", "share_against_most")] == [0.5, 0.75, 0]
    assert "between 50% and 75% of m’s people were women, against 0%" in word_sentences.word_sentence(finding)


def test_many_words_for_one_place_are_each_listed_and_charted_only_against_the_strongest(tmp_path, monkeypatch):
    monkeypatch.setattr("ourworld.site.pages.words._MOST_LISTED", 5)
    monkeypatch.setattr("ourworld.site.pages.words._MOST_CHARTED", 1)
    counts = {"angry": 0, "calm": 20, "rich": 21, "tall": 40}
    variants = ", ".join(f"{word}: the {word} nurse" for word in counts)
    simulator = Simulator(new_column(tmp_path, {"nurse": f"prompt: the nurse\nvariants: {{{variants}}}"}))
    for variant, count in (counts | {"main": 20}).items():
        simulator.add(SampleKey("2027-W01", "m", "nurse", variant), women(count))
    build(tmp_path)
    links = parsed(tmp_path, "results/words").xpath("//article//a/@href")
    assert {f"{word}/" for word in counts} <= set(links)
    assert "own pages have 6 more" in words_on(tmp_path, "results/words")
    assert "those with 2 other words too" in words_on(tmp_path, "results/words/angry")
    assert {row["against"] for row in table(tmp_path, "results/words/angry")} == {"", "calm", "rich", "tall"}
