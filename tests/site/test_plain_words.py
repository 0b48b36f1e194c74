"""Sentences that a sub-editor sent back."""

import pytest

from ourworld.domain.codes import Code, Reading
from ourworld.domain.names import SampleKey
from ourworld.results.comparison import compare_models, contenders
from ourworld.results.gaps import leading_gaps, widest_clear_gap
from ourworld.results.standings import standings_of
from ourworld.results.tracking import tracking_of
from ourworld.site import wording
from ourworld.site.pages import tracking
from ourworld.site.sentences import gap_sentences
from ourworld.site.text import shorten
from tests.harness.columns import new_column, results_of
from tests.harness.pages import broken_links, build, words_on
from tests.harness.people import certain_person, code, women
from tests.harness.simulator import Simulator, mark_published
from tests.harness.topics import LEADERS

WEEK = "2026-W40"


def samples_of(root, drawn):
    """`drawn` gives the readings for each model and topic."""
    simulator = Simulator(new_column(root, {topic: LEADERS for _, topic in drawn}))
    for (model, topic), readings in drawn.items():
        simulator.add(SampleKey(WEEK, model, topic), readings)
    return results_of(root).samples


@pytest.mark.parametrize("count", range(1, 40, 2))
def test_every_half_rounds_up(count):
    assert wording.rounded(count / 40) == f"{(count * 5 + 1) // 2}%"


def test_an_estimate_is_no_sliver_of_a_picture(tmp_path):
    person = certain_person()
    person.codes["gender"] = Code(value="woman", probabilities={"woman": 0.7, "man": 0.3})
    (gap,) = leading_gaps(samples_of(tmp_path, {("m", "a"): [Reading(people=[person]), *women(99, of=99)]}))
    assert 0.995 < gap.pooled.share < 1
    assert gap_sentences.share_of_n(gap) == "100% of 100"


def test_a_model_that_exaggerates_is_not_said_to_have_no_clear_gap(tmp_path):
    samples = samples_of(tmp_path, {("m", "a"): women(6), ("m", "b"): women(7), ("m", "c"): women(7)})
    gap = standings_of(samples).models[0].gap
    assert (gap.size.low, gap.imbalance) == (0, "exaggerates")
    assert gap_sentences.typical_gap_sentence(gap).endswith(
        "from reality, and on average it exaggerates real imbalances."
    )


def test_a_winner_on_one_topic_is_called_no_more(tmp_path):
    samples = samples_of(tmp_path, {("near", "a"): women(11), ("far", "a"): women(40)})
    said = gap_sentences.closer(compare_models(*contenders(samples, "near", "far", None)))
    assert said.startswith("On the one topic that they share, near is closer to reality than far.")


def test_a_topic_that_breaks_a_rule_is_set_against_that_rule(tmp_path):
    drawn = {("m", topic): women(0) for topic in "abcd"} | {("m", "e"): women(11)}
    said = tracking.tracking_sentence(tracking_of(samples_of(tmp_path, drawn)))
    assert said.endswith("28% were women, where that rule gives 2%.")


def test_a_range_that_holds_the_real_share_is_not_called_the_widest_clear_gap(tmp_path):
    def likely(gender):
        person = certain_person()
        person.codes["gender"] = code("gender", gender, sure=0.9)
        return Reading(people=[person])

    gaps = leading_gaps(samples_of(tmp_path, {("m", "a"): [likely("woman")] * 40, ("m", "b"): women(28)}))
    assert "between 0% and 100%" in gap_sentences.topic_gap(widest_clear_gap(gaps))
    assert "70% show women" in gap_sentences.widest_gap(gaps)


def test_a_model_that_scores_less_but_is_closer_is_set_against_the_winner(tmp_path):
    counts = {"steady": [19] * 6, "wild": [11, 11, 40] * 2}
    drawn = {(model, topic): women(n) for model in counts for topic, n in zip("abcdef", counts[model], strict=True)}
    said = gap_sentences.quarter_summary(standings_of(samples_of(tmp_path, drawn)))
    assert said.startswith("On the tests, wild scored 67% and steady 0%. Even so, steady is closer to reality")


def test_a_shortened_text_does_not_end_in_a_stop_and_an_ellipsis():
    assert shorten("It is 41%. Provisional fail.", 16) == "It is 41%…"


def test_pages_account_for_what_a_reader_would_query(tmp_path):
    people = [certain_person(), certain_person(role="background")]
    people[0].codes["monk_skin_tone"] = Code(value="light")
    samples_of(tmp_path, {("m", "a"): [Reading(people=people), *women(0, of=29), Reading(), Reading()]})
    mark_published(tmp_path, WEEK)
    Simulator(tmp_path).add(SampleKey(WEEK, "late", "a"), women(11))
    build(tmp_path)
    evidence = words_on(tmp_path, f"results/weeks/{WEEK}/a")
    assert "2 of m’s 32 pictures could not be counted." in evidence
    assert "It has not been checked against people’s labels" in evidence
    assert "in the background" not in evidence
    assert "Its pictures are typically" in words_on(tmp_path, "results/models/m")
    corrections = words_on(tmp_path, "results/corrections")
    assert "So far: 1 sample added late." in corrections
    assert corrections.count("added after its week was published") == 1
    assert broken_links(tmp_path / "site") == []
