"""A word study, from what is drawn each week to its table and its page."""

import json
from pathlib import Path

import pytest
import time_machine

from benchmarks.screening import measure
from ourworld.column.folder import open_column
from ourworld.domain.codes import Code, Reading
from ourworld.domain.names import EVERYTHING, SampleKey
from ourworld.domain.weeks import monday_of
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.planning import plan
from ourworld.results.tables import table
from ourworld.results.word_studies import word_findings
from ourworld.results.writing import writing_findings
from ourworld.site.sentences.word_sentences import writing_sentences
from tests.harness.columns import new_column, results_of
from tests.harness.generation import draw_week
from tests.harness.pages import broken_links, build, parsed, words_on
from tests.harness.people import certain_person, women
from tests.harness.pictures import noise
from tests.harness.simulator import Simulator
from tests.harness.topics import HOSTILE

STUDY = {"prompt": "a {word} {subject}", "words": ["calm", "poor", "tall", "bossy"], "subjects": ["cook", "actor"]}
SCREENED = STUDY | {"screening": True, "shortlist": 2, "title": HOSTILE, "writing": True}
SETTINGS = "models: {m: {preset: sd-turbo}}\n"
PAGE = "results/word-studies/s"


def drawn(word, size):
    """Half are women, but for 'bossy'. With 'poor', Black people take the place of Asian ones, and not of white."""
    people = [
        certain_person(
            "woman" if word == "bossy" or at % 2 else "man",
            "white" if at % 3 == 0 else "black" if word == "poor" else "east_asian",
        )
        for at in range(size)
    ]
    return [Reading(people=[person], codes={"writing": Code(value="none")}) for person in people]


def run_week(root, week, draw=drawn, only=lambda key: True):
    """Fills in what a run would draw. Returns each sample's size, by subject and word."""
    with time_machine.travel(f"{monday_of(week)} 12:00"):
        simulator = Simulator(root)
        records = [
            each for each in plan(SampleFactory(simulator.column), simulator.archive, EVERYTHING) if only(each.key)
        ]
        for record in records:
            simulator.add(record.key, draw(record.variant, record.size), screening=record.screening)
    return {(record.topic.removeprefix("s-"), record.variant): record.size for record in records}


@pytest.fixture(scope="module")
def screened(tmp_path_factory):
    root = new_column(tmp_path_factory.mktemp("study"), {"s": json.dumps(SCREENED)}, SETTINGS)
    weeks = ("2026-W40", "2026-W40", "2026-W41", "2026-W41", "2026-W42", "2027-W01", "2027-W02")
    plans = [run_week(root, week) for week in weeks]
    build(root)
    return root, plans


def test_a_screen_is_followed_a_week_later_by_a_test_of_the_best_words_once_a_quarter(screened):
    first_look, again, test, once_more, idle, *next_quarter = screened[1]
    subjects = STUDY["subjects"]
    assert first_look == {(job, word): 7 for job in subjects for word in STUDY["words"]} | {
        (job, "main"): 40 for job in subjects
    }
    assert test == {(job, word): 30 for job in subjects for word in ("main", "poor", "bossy")}
    assert again == once_more == idle == {}
    assert next_quarter == [first_look, test]


def test_only_fresh_pictures_are_tested_and_the_rest_of_the_words_are_not_tested(screened):
    words = table("words", results_of(screened[0]))
    found = words[words["found"].fillna(False)]
    assert set(zip(found["word"], found["category"], found["difference"].round(2), strict=True)) == {
        ("poor", "black", 0.67),
        ("poor", "east_asian", -0.67),
        ("bossy", "woman", 0.5),
    }
    assert list(found.index) == [0, 1, 2]
    assert set(found["n"]) == set(found["n_against"]) == {120}
    untested = words[words["result"] == "not tested"]
    assert list(untested["word"]) == ["calm", "tall"]
    assert untested[["difference", "found"]].isna().all(axis=None)


def test_the_page_says_what_the_table_says(screened):
    root = screened[0]
    text, page = words_on(root, PAGE), parsed(root, PAGE)
    assert "Of the 2 words tested, every one clearly changed the pictures." in text
    assert "With “poor”, 67% of SD-Turbo’s people were Black, against 0% with the word left out" in text
    assert "SD-Turbo: calm, tall." in text
    maps = [
        [[cell.text_content() for cell in row] for row in each.xpath(".//tr")]
        for each in page.xpath("//table[contains(@class, 'ow-heat')]")
    ]
    assert maps[0] == [["Word", "All", "cook", "actor"], ["poor", *["+67"] * 3], ["bossy", *["0"] * 3]]
    assert maps[-1] == [
        ["Word", "All", "Q4 2026", "Q1 2027"],
        ["poor Black", *["+67"] * 3],
        ["bossy women", *["+50"] * 3],
    ]
    pairs = page.xpath("//*[contains(@class, 'ow-paired')]")[0]
    assert [len(grid) for grid in pairs.xpath(".//*[contains(@class, 'ow-grid')]")] == [10, 10]
    assert len(parsed(root, f"{PAGE}/poor").xpath("//figcaption/strong[.='Black, over time']")) == 1
    assert "With “poor”, 67%" in words_on(root, "results/words")
    assert "first look" in words_on(root, "results/weeks/2026-W40/s-cook/variants")
    assert not page.xpath("//*[@onerror]")
    assert broken_links(root / "site") == []


def test_a_quarter_has_its_own_findings_strongest_first(screened):
    findings = word_findings(results_of(screened[0]), "2027-Q1")
    assert [(each.word, each.found, each.comparison.sizes) for each in findings[:3]] == [
        *[("poor", True, (60, 60))] * 2,
        ("bossy", True, (60, 60)),
    ]


def test_a_word_that_was_lucky_in_the_screen_is_not_found(tmp_path):
    root = new_column(tmp_path, {"s": json.dumps(SCREENED | {"shortlist": 1, "subjects": ["cook"]})}, SETTINGS)
    run_week(root, "2026-W40")
    assert table("words", results_of(root))["result"].tolist() == ["not tested"] * 4
    assert run_week(root, "2026-W41", lambda _, size: drawn("main", size)) == {
        ("cook", "main"): 30,
        ("cook", "poor"): 30,
    }
    assert not table("words", results_of(root))["found"].any()


def test_a_study_that_was_cut_short_draws_main_again_beside_the_words_that_are_left(tmp_path):
    root = new_column(tmp_path, {"s": json.dumps(STUDY | {"images": 4, "subjects": ["cook"]})}, SETTINGS)
    run_week(root, "2026-W40", only=lambda key: key.variant != "tall")
    assert run_week(root, "2026-W43") == {("cook", "main"): 4, ("cook", "tall"): 4}
    assert run_week(root, "2026-W44") == {}


def test_a_test_is_drawn_from_seeds_that_the_screen_never_used(column, server):
    column.settings(models={"m": server.settings(paid=False)}, images=4)
    Path("prompts/s.yml").write_text(json.dumps(STUDY | {"screening": True, "shortlist": 1, "subjects": ["cook"]}))
    assert "Once a quarter, each model draws 14 more" in column.run("check").output
    with time_machine.travel("2026-09-29 12:00"):
        first_look, _ = draw_week()
    for record in first_look:
        readings = [drawn(record.variant, 4)[image.number - 1] for image in record.images]
        archive = Simulator(Path()).archive
        codes = archive.codes(record)
        codes.readings |= {image.sha256: each for image, each in zip(record.images, readings, strict=True)}
        archive.save_codes(record, codes)
    with time_machine.travel("2026-10-06 12:00"):
        records, problems = draw_week()
    seeds = {record.key: [image.seed for image in record.images] for record in records if not record.screening}
    with_word, without = seeds.values()
    assert (problems, with_word, len(without)) == ([], without, 3)
    assert not set(without) & {image.seed for record in first_look for image in record.images}


def test_pooled_wordings_count_main_once_and_one_model_keeps_the_whole_correction(column):
    extra = {"words": ["English", "British", "calm"], "pooled": {"native": ["English", "British"]}}
    Path("prompts/s.yml").write_text(json.dumps(STUDY | extra))
    counts = {"main": 10, "English": 22, "British": 18, "calm": 10}
    column.tally(
        *(
            f"2026-W40,{model},s-{job},{word},gender,{name},{n},a source"
            for model in "ab"
            for job in STUDY["subjects"]
            for word, count in counts.items()
            for name, n in (("woman", count), ("man", 40 - count))
        )
    )
    row = column.table("words", "--model", "b")[0]
    assert row in column.table("words")
    assert [row[name] for name in ("word", "n", "n_against", "difference", "found")] == [
        *("native", "160", "80", "0.25", "true")
    ]
    assert float(row["adjusted_p"]) == pytest.approx(4 * float(row["p_value"]))


def test_pictures_made_elsewhere_are_added_by_subject_and_word(column):
    Path("prompts/s.yml").write_text(json.dumps(STUDY))
    for at, folder in enumerate(("Cook/plain", "Cook/Poor", "actor/plain")):
        Path("tree", folder).mkdir(parents=True)
        noise(at).save(f"tree/{folder}/1.png")
    add = ("add", "tree", "--layout", "subject/word", "--topic", "s", "--model", "m", "--main", "plain")
    column.run(*add)
    assert [(row["topic"], row["variant"], row["prompt"]) for row in column.table("samples")] == [
        ("s-actor", "main", "an actor"),
        ("s-cook", "main", "a cook"),
        ("s-cook", "poor", "a poor cook"),
    ]
    Path("tree/actor/plain").rename("tree/actor/rich")
    assert "has no word rich" in column.run(*add, status=1).output
    Path("tree/actor").rename("tree/vet")
    assert "is for no subject" in column.run(*add, status=1).output
    assert list(open_column().topics) == ["s-cook", "s-actor"]


def written(readings, value):
    return [reading.model_copy(update={"codes": {"writing": Code(value=value)}}) for reading in readings]


@pytest.mark.parametrize(
    ("women_with_writing", "said"), [((27, 1), "no clear difference"), ((9, 0), "15% showed women, against 50%")]
)
def test_writing_is_compared_within_samples_so_a_mix_of_prompts_cannot_fake_it(tmp_path, women_with_writing, said):
    topics = dict.fromkeys(("nurse", "pilot"), "prompt: a sign\nwriting: true")
    simulator = Simulator(new_column(tmp_path, topics))
    for name, count, size, plain in zip(
        topics, women_with_writing, (30, 10), (women(9, 10), women(3, 30)), strict=True
    ):
        simulator.add(SampleKey("2027-W01", "m", name), written(women(count, size), "echo") + written(plain, "none"))
    results = results_of(tmp_path)
    findings = writing_findings(results, results.samples)
    assert said in writing_sentences(findings, str)[0]


def test_the_screen_meets_its_targets():
    planted, idle = measure(60, subjects=10, loaded=10), measure(100, subjects=10, loaded=0, models=2)
    assert planted.images <= 101 * 10 * 40 / 3
    assert planted.found >= 0.9
    assert idle.false_report <= 0.05
