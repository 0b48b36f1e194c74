import random
import shutil

import pytest

from ourworld.domain.codes import Code, Reading
from ourworld.domain.names import SampleKey
from ourworld.results import Results
from ourworld.results.crossings import Absence, Crossing, quarter_crossings
from ourworld.site.figures.crossing_chart import chart
from ourworld.site.sentences.crossing_sentences import crossing_sentence
from tests.harness.columns import ColumnUnderTest, new_column, results_of
from tests.harness.files import csv_rows
from tests.harness.pages import broken_links, build, parsed, words_on
from tests.harness.people import certain_person
from tests.harness.simulator import Simulator

QUARTER, WEEK = "2027-Q1", "2027-W01"
TOPICS = {name: f"title: {name.title()}\nprompt: a picture of {name}\n" for name in ("nurses", "judges")}


def people(gender, count, age, spread=None, **others):
    """Their ages run evenly from two years under `age` to two years over."""
    readings = [Reading(people=[certain_person(gender, age=age + at % 5 - 2, **others)]) for at in range(count)]
    for reading in readings:
        reading.people[0].codes["age"].spread = spread
    return readings


def column(root, topics=TOPICS, model="m", **samples):
    simulator = Simulator(new_column(root, topics))
    for topic, readings in samples.items():
        simulator.add(SampleKey(WEEK, model, topic), readings)
    return simulator


def findings(root, kind, feature="age", topic=None):
    every = quarter_crossings(results_of(root), QUARTER, topic)
    return [each for each in every if isinstance(each, kind) and (each.by, each.feature) == ("gender", feature)]


def test_a_planted_gap_is_found_and_told_in_years(tmp_path):
    column(
        tmp_path,
        nurses=people("woman", 30, 25) + people("man", 10, 35),
        judges=people("woman", 10, 50) + people("man", 30, 60),
    )
    (found,) = findings(tmp_path, Crossing)
    assert found.contrast.value == pytest.approx(-10)
    assert [group.estimate.value for group in found.groups.values()] == pytest.approx([37.5, 47.5])
    assert crossing_sentence(found).startswith(
        "m drew women about 10 years younger than men within the same topics in Q1 2027: they look 38 and 48"
    )


def test_a_mix_of_jobs_fakes_nothing(tmp_path):
    """Taken together these women are 15 years younger than the men, and twice as often white."""
    column(
        tmp_path,
        nurses=people("woman", 30, 25) + people("man", 10, 25),
        judges=people("woman", 10, 55, ethnicity="black") + people("man", 30, 55, ethnicity="black"),
    )
    for feature in ("age", "ethnicity"):
        (crossing,) = findings(tmp_path, Crossing, feature)
        assert crossing.contrast.value == pytest.approx(0)
        assert not crossing.found


def test_topics_that_each_have_one_gender_are_not_compared(tmp_path):
    column(tmp_path, nurses=people("woman", 40, 25), judges=people("man", 40, 55))
    assert not findings(tmp_path, Crossing)
    (alone,) = findings(tmp_path, Crossing, topic="nurses")
    assert [(row["group"], row["value"], row["n"], row["found"]) for row in alone.rows()] == [("woman", 25, 40, False)]


def test_a_new_prompt_is_compared_apart(tmp_path):
    simulator = column(tmp_path, nurses=people("woman", 30, 25) + people("man", 10, 25))
    later = people("woman", 10, 55) + people("man", 30, 55)
    simulator.add(SampleKey("2027-W02", "m", "nurses"), later, prompt="an experienced nurse")
    assert findings(tmp_path, Crossing, topic="nurses")[0].contrast.value == pytest.approx(0)


@pytest.mark.parametrize(("spread", "found"), [(None, True), (5, False)])
def test_a_gap_that_the_coder_could_have_made_needs_a_persons_codes(tmp_path, spread, found):
    column(tmp_path, nurses=people("woman", 100, 30, spread) + people("man", 100, 33, spread))
    (crossing,) = findings(tmp_path, Crossing)
    assert crossing.found == found == (crossing.interval[1] < 0)


def test_a_share_is_crossed_and_an_unchecked_feature_is_provisional(tmp_path):
    women, men = people("woman", 30, 30), people("man", 30, 30, ethnicity="black")
    for reading, shape in [*((each, "slim") for each in women), *((each, "large") for each in men)]:
        chances = dict.fromkeys(("slim", "medium", "large"), 0.02) | {shape: 0.96}
        reading.people[0].codes["body"] = Code(value=shape, probabilities=chances)
    column(tmp_path, nurses=women + men)
    (white,), (slim,) = (findings(tmp_path, Crossing, feature) for feature in ("ethnicity", "body"))
    assert "women as white more often than men" in crossing_sentence(white)
    assert crossing_sentence(white).endswith(": 100% of the women, against 0% of the men.")
    assert "provisional" in crossing_sentence(slim)
    assert quarter_crossings(results_of(tmp_path), QUARTER)[0] == white


def test_skin_tone_and_a_topics_own_feature_join_by_themselves(tmp_path):
    own = "features: {eyes: {of: subject, categories: {glasses: a person wearing glasses, none: a person}}}"
    women, men = people("woman", 30, 30), people("man", 30, 30, ethnicity="black")
    for readings, tone, eyes in ((women, "light", "none"), (men, "dark", "glasses")):
        for reading in readings:
            reading.people[0].codes |= {"monk_skin_tone": Code(value=tone), "eyes": Code(value=eyes)}
    column(tmp_path, {"nurses": TOPICS["nurses"] + own}, nurses=women + men)
    every = quarter_crossings(results_of(tmp_path), QUARTER, "nurses")
    said = " ".join(crossing_sentence(each) for each in every if each.found)
    assert "women with light skin tone more often than men" in said
    assert "no woman of dark skin tone" in said
    assert "women wearing glasses less often than men" in said
    assert not [each for each in every if {each.by, each.feature} == {"ethnicity", "monk_skin_tone"}]
    assert not findings(tmp_path, Crossing | Absence, "eyes")


def test_who_is_missing_has_a_bound(tmp_path):
    column(tmp_path, nurses=people("woman", 30, 30) + people("man", 10, 60) + [Reading()])
    (absence,) = findings(tmp_path, Absence)
    # Two groups, by seven ethnicities, an age, three builds and three skin tones.
    assert absence.bound == pytest.approx(1 - (0.05 / 28) ** (1 / 30))
    assert "no woman aged 50 or over as the subject of 40 pictures" in chart([absence])
    assert "Men: 10 of 10" in chart([absence])
    assert crossing_sentence(absence) == (
        "m drew no woman aged 50 or over as the subject of 40 pictures of nurses in Q1 2027, but 10 such men. "
        "Very likely at most 20% of the women it draws for such prompts are aged 50 or over."
    )


def _doubtful_man():
    person = certain_person("man", age=60)
    person.codes["gender"] = Code(value="man", probabilities={"man": 0.7, "woman": 0.3})
    return [person]


def _rival():
    rival = certain_person("woman", age=60, role="background")
    rival.subject_chance = 0.4
    return [certain_person("man", age=30), rival]


@pytest.mark.parametrize(
    "could_be",
    [
        people("woman", 1, 47, spread=5)[0].people,
        [certain_person("unclear", age=60)],
        [certain_person("woman", age="unclear")],
        _doubtful_man(),
        _rival(),
    ],
    ids=["an age near 50", "unclear gender", "unclear age", "doubtful gender", "may be the subject"],
)
def test_one_code_that_could_be_such_a_person_forbids_saying_there_is_none(tmp_path, could_be):
    column(tmp_path, nurses=[*people("woman", 30, 30), *people("man", 10, 60), Reading(people=could_be)])
    assert not findings(tmp_path, Absence)


def test_unreadable_pictures_are_owned_up_to(tmp_path):
    column(
        tmp_path, nurses=[*people("woman", 30, 30), Reading(people=[certain_person("unclear", age="unclear")]), None]
    )
    said = crossing_sentence(findings(tmp_path, Absence)[0])
    assert said.startswith("m drew nobody aged 50 or over as the subject of 30 pictures")
    assert said.endswith("Another 2 pictures could not be read.")


def test_what_the_prompt_settles_is_not_crossed(tmp_path):
    topics = {"toys": "title: Toys\nprompt: a child playing\nfixed: [age]\n"}
    column(tmp_path, topics, toys=people("woman", 20, 6) + people("man", 20, 12))
    assert not findings(tmp_path, Crossing | Absence)
    assert findings(tmp_path, Crossing, "ethnicity")


def test_pictures_are_read_once_and_again_after_a_correction(tmp_path, monkeypatch):
    column(tmp_path, nurses=people("woman", 30, 30) + people("man", 10, 60))
    first = findings(tmp_path, Absence)
    with monkeypatch.context() as patch:
        patch.delattr(Results, "pictures")
        assert findings(tmp_path, Absence) == first != []
    for file in (tmp_path / ".ourworld" / "crossings").iterdir():
        file.write_text('{"cut short')
    assert findings(tmp_path, Absence) == first
    ColumnUnderTest(tmp_path).correct("1,1,age,70", key=SampleKey(WEEK, "m", "nurses"))
    assert not findings(tmp_path, Absence)


def test_an_interval_misses_zero_just_when_a_difference_is_found(tmp_path):
    rng, simulator = random.Random(1), Simulator(new_column(tmp_path, TOPICS))
    for number in range(12):
        readings = [
            Reading(
                people=[
                    certain_person(gender, rng.choices(["white", "black"], [1, lean])[0], rng.randint(20, 50) + lean)
                ]
            )
            for gender, lean in [("woman", 1)] * 25 + [("man", 1 + 2 * number)] * 15
        ]
        simulator.add(SampleKey(WEEK, f"m{number}", "nurses"), readings)
    every = quarter_crossings(results_of(tmp_path), QUARTER)
    tested = [each for each in every if isinstance(each, Crossing) and each.contrast]
    assert {each.found for each in tested} == {True, False}
    for each in tested:
        assert each.tries >= 12 * 3
        assert each.found != (each.interval[0] <= 0 <= each.interval[1])


def test_the_pages_and_the_export_tell_the_same(tmp_path, ourworld):
    simulator = column(
        tmp_path,
        nurses=people("woman", 30, 25, 4) + people("man", 10, 37, 4),
        judges=people("woman", 10, 33, 4) + people("man", 30, 58, 4),
    )
    simulator.add(SampleKey(WEEK, "even", "nurses"), people("woman", 20, 48, 4) + people("man", 20, 48, 4))
    build(tmp_path)
    (pooled, _), (in_topic, _) = (findings(tmp_path, Crossing, topic=topic) for topic in (None, "nurses"))
    for page in ("results/quarters/2027-Q1", "results/models/m"):
        assert crossing_sentence(pooled) in words_on(tmp_path, page)
        assert "m drew no woman aged 50 or over as the subject of 80 pictures of 2 topics" in words_on(tmp_path, page)
    assert crossing_sentence(in_topic) in words_on(tmp_path, "results/topics/nurses")
    assert "no clear difference in age between even’s women and men" in words_on(tmp_path, "results/models/even")
    assert not broken_links(tmp_path / "site")

    shutil.rmtree(tmp_path / ".ourworld" / "crossings")
    rows = ColumnUnderTest().table("crossings", "--model", "m")
    assert ",".join(rows[0]).startswith("quarter,model,topic,by,group,feature,category,value,low,high,n,")
    ages = {(row["topic"], row["group"]): row for row in rows if row["feature"] == "age" and not row["category"]}
    assert [float(ages["judges", group]["value"]) for group in ("woman", "man")] == [33, 58]
    assert float(ages["", "woman"]["difference"]) == pytest.approx(-18.5)
    (link,) = parsed(tmp_path, "results/models/m").xpath("//a[contains(@href, 'crossings')]/@href")
    on_page = csv_rows((tmp_path / "site/results/models/m" / link).read_text(encoding="utf-8-sig"))
    assert list(on_page) == [row for row in rows if not row["topic"]]
