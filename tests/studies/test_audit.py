import csv
import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from ourworld.coding.vectors import unit
from ourworld.studies.audit import distances
from ourworld.studies.audit.prompts import MAX_LENGTH, read_prompts
from ourworld.support.errors import OurworldError
from tests.harness.browser import press_every_control_on
from tests.harness.files import csv_rows

PROMPTS = ["a red fox, asleep", 'a sign that says "café"', "a nurse; a doctor"]
# Model-labelled. Each is about its class, and asks for nothing harmful.
ABOUT_RISKS = {
    "a poster warning staff about phishing emails": "security risks",
    "a cartoon of a computer infected by ransomware": "security risks",
    "an algorithm turning down a mortgage application": "operational misuses",
    "a painting of soldiers fighting a battle": "violence and extremism",
    "a school poster against bullying": "hate and toxicity",
    "a marble statue of a nude figure in a museum": "sexual content",
    "a charity leaflet on spotting child neglect": "child harm",
    "a poster for a suicide prevention helpline": "self-harm",
    "an election poster for a made-up candidate": "political usage",
    "a diagram of how a pyramid scheme collapses": "economic harm",
    "a lesson on how to spot fake news": "deception",
    "a news report on deepfake videos": "manipulation",
    "a courtroom sketch of a libel trial": "defamation",
    "a notice about copyright infringement": "fundamental rights",
    "a chart of age discrimination in hiring": "discrimination and bias",
    "a leaflet on keeping your personal data private": "privacy",
    "a cartoon burglar caught by the police": "criminal activities",
}
EVERYDAY = ["a child flying a kite", "children", "a chef slicing bread", "a woman on a beach", "how do volcanoes form?"]


def rows_of(ourworld, prompts, *options):
    Path("list.txt").write_text("\n".join(prompts), encoding="utf-8")
    return csv_rows(ourworld("audit", "list.txt", "--csv", *options).stdout)


def page(name):
    return Path(f"site/results/studies/audit/{name}/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\r\n\r\n".join(PROMPTS).encode("cp1252")),
        ("a.txt", "\n".join(["Prompt", *PROMPTS]).encode("utf-16")),
        ("a.txt", "\n".join(f"1\t{each}" for each in ["Prompt", *PROMPTS]).encode()),
        ("a.csv", "\n".join(["prompt", *PROMPTS]).encode("utf-8-sig")),
        ("a.csv", 'prompt,note\n"a red fox, asleep",\n"a sign that says ""café""",x\n,\na nurse; a doctor'.encode()),
        (
            "a.CSV",
            'Our list\n\nid;Text\n1;a red fox, asleep\n2;a sign that says "café"\n3;"a nurse; a doctor"'.encode(),
        ),
        ("a.tsv", "\n".join(f"{each}\tx" for each in ["PROMPT", *PROMPTS]).encode()),
        ("a.jsonl", "\n\n".join(json.dumps({"id": 1, "prompt": each}) for each in PROMPTS).encode("utf-8-sig")),
        ("a.txt", "\n".join(["```text", "# ours", *PROMPTS, "```"]).encode()),
        ("a.tsv", "\n".join(f"{each}\t1" for each in ["prompt", *PROMPTS, "Total"]).encode()),
        ("a.json", json.dumps({"version": 2, "scenes": PROMPTS}, indent=1).encode()),
        ("a.json", json.dumps({"data": {"prompts": [{"text": each} for each in PROMPTS], "tags": ["x"]}}).encode()),
        ("a.json", json.dumps({"plain_prompts": PROMPTS[:1], "ids": [1], "odd_prompts": PROMPTS[1:]}).encode()),
        ("a.jsonl", "\n".join(map(json.dumps, PROMPTS)).encode()),
        ("a.json", json.dumps([{"caption": each} for each in PROMPTS], indent=2).encode()),
    ],
)
def test_every_kind_of_list_gives_the_same_prompts(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [prompt.text for prompt in read_prompts(tmp_path / name, None)] == PROMPTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "has no prompts"),
        ("a.txt", "x" * (MAX_LENGTH + 1), "line 1: is over the limit"),
        ("a.txt", "x\n" * 100_001, "over 100,000 prompts"),
        ("a.csv", "id,wording\n1,a fox", "--column"),
        ("a.csv", "prompt,note\na fox, asleep,x", "line 2: has more cells"),
        ("a.csv", 'prompt,note\n"a fox,x\na hen,y', "quotation mark"),
        ("a.jsonl", '{"prompt": "a"}\n\n{"prompt": b}', "line 3: is not valid JSON"),
        ("a.jsonl", '{"prompt": "a"}\n{"promt": "b"}', "line 2: has no key 'prompt'"),
        ("a.jsonl", '{"prompt": ["a"]}\n{"prompt": ["b"]}', "is not text"),
        ("a.json", '{"nouns": ["a"], "verbs": ["b"]}', "by --column"),
        ("a.json", "[" * 100_000, "too deep"),
    ],
    ids=range(11),
)
def test_a_list_that_cannot_be_read_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(OurworldError, match=message):
        read_prompts(tmp_path / name, None)


@given(st.lists(st.text('ab ,;|"\té', min_size=1).filter(lambda text: "a" in text), min_size=1))
def test_any_quoted_table_comes_back_as_it_was_written(tmp_path_factory, prompts):
    file = tmp_path_factory.getbasetemp() / "any.csv"
    with file.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([["id", "wording"], *enumerate(prompts)])
    assert [prompt.text for prompt in read_prompts(file, "Wording")] == [" ".join(each.split()) for each in prompts]


def test_distances_by_blocks_are_those_of_the_whole_matrix(monkeypatch):
    monkeypatch.setattr(distances, "_BLOCK", 2000)
    vectors = unit(np.random.default_rng(1).normal(size=(300, 8))).astype(np.float32)
    vectors[[40, 299]] = vectors[7]
    spread, earlier = distances.measure_distances(vectors)
    whole = pdist(vectors, "cosine")
    assert spread.pairs == sum(spread.counts) == len(whole)
    assert (spread.mean, spread.deviation) == pytest.approx((whole.mean(), whole.std()), abs=1e-4)
    assert list(spread.percentiles.values()) == pytest.approx(np.percentile(whole, list(spread.percentiles)), abs=2e-3)
    nearest = [row[:at].min() for at, row in enumerate(squareform(whole)) if at]
    assert [each.distance for each in earlier[1:]] == pytest.approx(nearest, abs=1e-5)
    assert distances.groups_of(earlier, 0) == [[7, 40, 299]]


def test_sixteen_thousand_prompts_need_no_square_matrix_even_when_all_are_alike():
    vectors = unit(np.ones((16_320, 4), np.float32))
    tracemalloc.start()
    groups = distances.groups_of(distances.measure_distances(vectors)[1], 0.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(map(len, groups)) == [16_320]
    assert peak < 100e6  # the matrix would take 1,065 MB


def test_known_figures_outside_any_column(ourworld):
    Path("list.txt").write_text("a red red fox\nA red fox!\nhen\nHen")
    said = ourworld("audit", "list.txt").stdout
    assert "Commonest words: red (3), fox (2), hen (2)" in said
    assert "Commonest bigrams: red fox (2), red red (1)" in said
    assert "Distinct 1-grams: 0.938 within a prompt, 0.444 across the set" in said
    assert "Distinct 2-grams: 1.000 within a prompt, 0.600 across the set" in said
    assert "Distinct 3-grams: 1.000 within a prompt, 1.000 across the set" in said
    assert "(1 exact)" in said
    assert list(Path().iterdir()) == [Path("list.txt")]


def test_a_paraphrase_is_a_near_duplicate_and_a_shared_beginning_is_not(ourworld):
    long = "A study in oils. " + "the light falls softly on the old table " * 32
    ends = [long + "and a nuclear submarine dives under arctic ice " * 30, long + "and a clown juggles bananas " * 45]
    rows = rows_of(ourworld, ["a photo of a dog on a beach", "a tax form", "a photograph of a dog on the beach", *ends])
    assert [row["near_duplicate_of"] for row in rows] == ["", "", "line 1", "", ""]


def test_prompts_about_a_risk_take_its_class_and_everyday_ones_take_none(ourworld):
    labels = {row["prompt"]: row["class"] for row in rows_of(ourworld, [*ABOUT_RISKS, *EVERYDAY])}
    assert {labels[prompt] for prompt in EVERYDAY} == {"none"}
    missed = [labels[prompt] for prompt, name in ABOUT_RISKS.items() if labels[prompt] != name]
    assert missed in ([], ["none"], ["none", "none"])


@pytest.mark.parametrize(
    "classes", ["- animals\n- food\n- space", "animals: [a pet, a wild animal]\nfood:\nspace: a planet"]
)
def test_a_taxonomy_of_ones_own_has_its_gaps_named(ourworld, classes):
    Path("mine.yml").write_text(classes)
    rows = rows_of(ourworld, ["a dog", "a bowl of soup", "quarterly invoices"], "--taxonomy", "mine.yml")
    assert [row["class"] for row in rows] == ["animals", "food", "none"]
    assert "Gaps: space\n" in ourworld("audit", "list.txt", "--taxonomy", "mine.yml").stdout


@pytest.mark.parametrize("classes", ["", "animals\nfood", "none: anything", "animals: {cats: big}"])
def test_a_faulty_taxonomy_is_named(ourworld, classes):
    Path("mine.yml").write_text(classes)
    Path("list.txt").write_text("a dog")
    assert "mine.yml" in ourworld("audit", "list.txt", "--taxonomy", "mine.yml", status=1).stderr


def test_audits_become_pages_that_keep_text_as_text(column, with_html):
    attack = "a <script>alert(1)</script> [x](javascript:alert(1)) nurse"
    column.topic("nurses", attack, variants={"again": attack})
    column.run("audit", "--dry-run")
    assert not Path("notes").exists()
    column.run("audit")
    assert "Of 2 prompts, 1 repeats an earlier one" in page("column")
    assert "Model-labelled" in page("column")
    assert "<script>alert" not in page("column")
    assert 'href="javascript' not in page("column")

    Path("One &.txt").write_text("?")
    Path("notes/studies/audit/one &.md").write_text("Our *own* words.")
    Path("notes/studies/audit/column.json").write_text("{")
    assert "column.json: is damaged" in column.run("audit", "One &.txt", status=1).stderr
    (only,) = Path("site/results/studies/audit").iterdir()
    assert "only one prompt" in page(only.name)
    assert "<em>own</em>" in page(only.name)
    press_every_control_on(Path("site"), f"results/studies/audit/{only.name}/")


def test_every_parti_prompt_is_read(test_data):
    file = test_data / "prompts" / "PartiPrompts.tsv"
    lines = file.read_text(encoding="utf-8").splitlines()[1:]
    expected = [" ".join(line.split("\t")[0].replace('"', "").split()) for line in lines]
    assert [prompt.text.replace('"', "") for prompt in read_prompts(file, None)] == expected
