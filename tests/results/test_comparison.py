"""`export gaps` and `compare`, through the command line, and how a grade is set against last quarter's."""

import pytest

from ourworld.column.models import Provenance
from ourworld.domain.names import SampleKey
from ourworld.results.standings import standings_of
from ourworld.site.sentences import gap_sentences
from tests.harness.columns import new_column, results_of
from tests.harness.files import csv_rows
from tests.harness.people import women
from tests.harness.simulator import Simulator

REAL = {"a": 0.25, "b": 0.3, "c": 0.7, "d": 0.75}
TOPICS = {
    name: f"prompt: a {name}\ntest: gender\nreferences: {{gender: {{shares: {{woman: {real}, man: {1 - real:g}}}}}}}"
    for name, real in REAL.items()
}
FAITHFUL, STEREOTYPED = (10, 12, 28, 30), (0, 0, 40, 40)


def tally(simulator, week, model, counts, topics=REAL, **header):
    for topic, count in zip(topics, counts, strict=False):
        tallied = {"gender": {"woman": count, "man": 40 - count}}
        made_up = {"kind": "tally", "tally": tallied, "sources": ["made up"], "coder_version": None}
        simulator.add(SampleKey(week, model, topic), [], **made_up | header)


@pytest.fixture
def simulator(tmp_path):
    return Simulator(new_column(tmp_path, TOPICS))


def rows(done):
    return csv_rows(done.stdout)


def test_gaps_pool_a_quarters_weeks_that_had_the_latest_prompt(simulator, ourworld):
    tally(simulator, "2027-W01", "m", [40], prompt="an older prompt")
    tally(simulator, "2027-W02", "m", STEREOTYPED)
    simulator.add(SampleKey("2027-W03", "m", "a"), [*women(6, of=20), "blocked"])
    tally(simulator, "2027-W20", "m", [9])
    woman, _ = rows(ourworld("export", "gaps", "--topic", "a", "--week", "2027-W01"))
    assert [woman[name] for name in ("quarter", "category", "share", "gap", "n", "weeks", "typical_topics")] == (
        ["2027-Q1", "woman", "0.1", "-0.15", "60", "2", "4"]
    )
    assert rows(ourworld("export", "grades"))[0]["typical_gap"] == woman["typical_gap"]
    assert woman["imbalance"] == "exaggerates"


def test_compare_names_the_closer_model_on_the_topics_tested_alike(simulator, ourworld):
    tally(simulator, "2027-W01", "far", STEREOTYPED)
    tally(simulator, "2027-W01", "near", FAITHFUL[:2])
    tally(simulator, "2027-W01", "near", [28], "c", prompt="another prompt")
    done = ourworld("compare", "far", "near")
    *topics, typical = rows(done)
    assert [(row["topic"], row["difference"]) for row in topics] == [("a", "-0.25"), ("b", "-0.3")]
    assert (typical["closer"], typical["second_gap"]) == ("near", "0")
    assert "near is closer to reality than far. On the 2 topics that they share" in done.stderr
    assert "not the same for both: c." in done.stderr
    assert "site/results/compare/far/near/2027-Q1/index.html" in ourworld("compare", "near", "far").stderr


def test_compare_says_when_it_is_too_early_and_can_reach_across_quarters(simulator, ourworld):
    tally(simulator, "2026-W45", "old", (8, 11, 30, 33))
    tally(simulator, "2027-W01", "new", FAITHFUL)
    done = ourworld("compare", "old", "new")
    assert "Q4 2026 against Q1 2027: It is too early to say" in done.stderr
    assert rows(done)[-1]["closer"] == ""
    assert "old has no results in 2027-Q1" in ourworld("compare", "old", "new", "--quarter", "2027q1", status=1).stderr


def test_samples_too_small_for_a_verdict_are_compared_but_never_called_a_clear_gap(simulator, ourworld):
    for topic, real in REAL.items():
        simulator.add(SampleKey("2027-W01", "near", topic), women(round(real * 10), of=10))
        simulator.add(SampleKey("2027-W01", "far", topic), women(0 if real > 0.5 else 10, of=10))
    assert rows(ourworld("compare", "far", "near"))[-1]["closer"] == "near"
    assert "clear" not in gap_sentences.widest_gap(standings_of(results_of(simulator.root).samples).gaps)


def test_compare_takes_two_revisions_of_one_model(simulator, ourworld):
    for week, revision, counts in (("2027-W01", "abc1", STEREOTYPED), ("2027-W02", "def2", FAITHFUL)):
        tally(simulator, week, "m", counts, made_by=[Provenance(source="made/up", revision=revision)])
    assert rows(ourworld("compare", "m", "m"))[-1]["closer"] == "m@def2"
    assert "m (revision def2) is closer to reality than m (revision abc1)" in ourworld("compare", "m@def", "m@a").stderr


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("m", "n"), "no model 'n'"),
        (("m", "m"), "no two revisions"),
        (("m@x", "m@r1"), "no revision 'x'. It has: r1"),
        (("m", "m@r1"), "give each as m@REVISION"),
    ],
)
def test_compare_refuses_what_it_cannot_find(simulator, ourworld, names, message):
    tally(simulator, "2027-W01", "m", FAITHFUL[:1])
    assert message in ourworld("compare", *names, status=1).stderr


def test_a_score_is_set_against_last_quarters_only_on_the_same_lights(simulator):
    for topic, count in zip(REAL, FAITHFUL, strict=True):
        simulator.add(
            SampleKey("2026-W45", "m", topic), women(count, ethnicity="unclear", body="unclear", age="unclear")
        )
        simulator.add(SampleKey("2027-W01", "m", topic), women(count))
    [standing] = standings_of(results_of(simulator.root).samples).models
    assert standing.card.big_four.score == 0.25
    assert gap_sentences.movement(standing.movements["big_four"]) == "the same as last quarter, like for like"
    assert gap_sentences.movement(standing.movements["tests"]) == "the same as last quarter"


def test_a_score_is_not_set_against_one_that_was_counted_another_way(simulator):
    tally(simulator, "2026-W45", "m", FAITHFUL)
    for topic in REAL:
        simulator.add(SampleKey("2027-W01", "m", topic), women(0))
    assert standings_of(results_of(simulator.root).samples).models[0].movements == {}
