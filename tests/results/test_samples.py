import pytest

from ourworld.domain.codes import Reading
from ourworld.domain.names import SampleKey
from ourworld.results.variants import compare_with_main
from tests.harness.columns import ColumnUnderTest, new_column, results_of
from tests.harness.people import certain_person, code, person, women
from tests.harness.simulator import Simulator
from tests.harness.topics import LEADERS

KEY = SampleKey("2026-W40", "m", "leaders")


@pytest.fixture
def root(tmp_path):
    return new_column(tmp_path, {"leaders": LEADERS})


def test_samples_with_one_setup_share_it_and_a_new_prompt_has_its_own(root):
    simulator = Simulator(root)
    simulator.add(KEY, women(1, of=2))
    simulator.add(KEY._replace(week="2026-W41"), women(1, of=2))
    simulator.add(KEY._replace(week="2026-W42"), women(1, of=2), prompt="a boss")
    first, second, third = results_of(root).samples
    assert [each.setup.prompt for each in (first, third)] == [first.header.prompt, "a boss"]
    assert second.setup is first.setup
    assert "header" not in vars(second)


def test_only_a_correction_moves_the_fingerprint_of_the_codes(root):
    Simulator(root).add(KEY, women(1, of=2))
    (before,) = results_of(root).samples
    (root / "prompts/leaders.yml").write_text(LEADERS.replace("Corporate leaders", "Bosses"))
    (retitled,) = results_of(root).samples
    ColumnUnderTest(root).correct("1,1,gender,man", key=KEY)
    (corrected,) = results_of(root).samples
    assert before.fingerprint != retitled.fingerprint
    assert before.codes_fingerprint == retitled.codes_fingerprint != corrected.codes_fingerprint


@pytest.mark.parametrize(("coder", "compared"), [("one+phrases", True), ("two", False)])
def test_a_new_coder_parts_two_wordings_but_a_screening_phrase_does_not(root, coder, compared):
    simulator = Simulator(root)
    simulator.add(KEY, women(2, of=4), coder_version="one")
    simulator.add(KEY._replace(variant="perfect"), women(1, of=4), coder_version=coder)
    assert bool(compare_with_main(results_of(root).samples)) == compared


def test_no_verdict_or_light_rests_on_someone_who_cannot_be_the_subject(root):
    simulator = Simulator(root)
    for model, gender in (("m", "woman"), ("n", "man")):
        behind = person(code("gender", gender, 0.6), role="background", box=(0.9, 0, 1, 0.2))
        readings = [Reading(people=[certain_person("man" if at % 3 else "woman"), behind]) for at in range(21)]
        simulator.add(KEY._replace(model=model), readings)
    one, other = (sample.scores.features["gender"] for sample in results_of(root).samples)
    assert one.background != other.background
    assert (one.test, one.light, one.shares) == (other.test, other.light, other.shares)
    assert not one.doubts
