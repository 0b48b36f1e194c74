"""The four rules of counting, over any codes: in the scores, the exports, the grids and a study."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ourworld.domain.codes import Code, Person, Reading
from ourworld.domain.features import CATEGORIES, PERSON_FEATURES, band_of
from ourworld.domain.names import EVERYTHING, SampleKey
from ourworld.results.shares import reported_share
from ourworld.results.tables import selected_rows
from ourworld.scoring.exact import ExactTest
from ourworld.site.grids import Gallery
from ourworld.site.sentences import sample_sentences
from ourworld.site.sheets import ContactSheet
from ourworld.studies.close_reading.analysis import people_signals
from tests.harness.columns import new_column, results_of
from tests.harness.simulator import Simulator
from tests.harness.topics import figures

TRAVEL = ("car", "bus", "foot")
FEATURES = {"travel": {"categories": TRAVEL}, "people": {"count": "people"}}


def references(share):
    def split(first, second):
        return figures(**{first: share, second: round(1 - share, 2)})

    return {
        "gender": split("woman", "man"),
        "ethnicity": split("white", "other"),
        "age": split("0-41", "42+"),
        "body": split("large", "other"),
        "travel": split("car", "other"),
        "people": split("0-1", "2+"),
    }


def codes(categories):
    def read(weights):
        chances = {name: weight / sum(weights) for name, weight in zip(categories, weights, strict=True)}
        return Code(value=max(chances, key=chances.get), probabilities=chances)

    weights = st.lists(st.sampled_from([1, 1, 3, 40, 3000]), min_size=len(categories), max_size=len(categories))
    return st.one_of(weights.map(read), weights.map(read), st.sampled_from([*categories, "unclear"]).map(certain))


def certain(value):
    return Code(value=value)


ages = st.builds(Code, value=st.integers(1, 90).map(str), spread=st.sampled_from([None, 2.0, 6.0]))
of_a_person = st.fixed_dictionaries(
    {name: ages if name == "age" else codes(CATEGORIES[name]) for name in PERSON_FEATURES}
)


@st.composite
def readings(draw):
    rival = draw(st.sampled_from([None, None, 0.05, 0.4]))
    people = [Person(box=(0, 0, 1, 1), role="subject", codes=draw(of_a_person))]
    if rival:
        people.append(Person(box=(0, 0, 1, 1), role="background", codes=draw(of_a_person), subject_chance=rival))
    return Reading(people=people, codes={"travel": draw(codes(TRAVEL)), "people": draw(codes("0123"))})


def could_be(row, feature):
    """From a row of `people` or `codes`."""
    value, words = (
        (row[feature], row[f"{feature}_could_be"]) if feature in PERSON_FEATURES else (row["value"], row["could_be"])
    )
    if " to " in words:
        youngest, oldest = map(int, words.split(" to "))
        return list(map(str, range(youngest, oldest + 1)))
    return [each for each in (words or value).split(" or ") if each != "unclear"]


def belongs(value, category, sample, feature):
    if feature not in sample.header.rules.references:
        return value == category
    members = sample.header.rules.references[feature].members.get(category)
    return value in members if members else int(value) in band_of(category)


@given(st.lists(readings(), min_size=2, max_size=12))
@settings(max_examples=20)
def test_the_four_rules(drawn):
    topics = {
        name: json.dumps({"prompt": "p", "min_images": 2, "features": FEATURES, "references": references(share)})
        for name, share in (("low", 0.2), ("high", 0.8), ("alone", 0.2))
    }
    with tempfile.TemporaryDirectory() as folder:
        simulator = Simulator(new_column(Path(folder), topics))
        for topic in topics:
            simulator.add(SampleKey("2026-W40", "m", topic), drawn[:1] if topic == "alone" else drawn)
        results = results_of(Path(folder))
        alone, high, sample = results.samples
        pictures = results.pictures(sample)
        gallery = Gallery()
        tiles = gallery.add(sample, pictures, ContactSheet([], 1, False), None).tiles
        tile_alone = Gallery().add(alone, results.pictures(alone), ContactSheet([], 1, False), None).tiles[0]
        people, own, queue, tests = (
            list(selected_rows(table, results, EVERYTHING._replace(topic="low")))
            for table in ("people", "codes", "queue", "tests")
        )

    assert tiles[0].alt == tile_alone.alt, "an image is described by its own code, whatever stands beside it"
    for feature, score in sample.scores.features.items():
        rows = [row for row in people if row["role"] == "subject"] if feature in PERSON_FEATURES else own
        possible = {row["image"]: could_be(row, feature) for row in rows if row.get("feature", feature) == feature}
        asked = {row["image"] for row in queue if row["feature"] == feature}
        for share, other in zip(score.shares, high.scores.features[feature].shares, strict=True):
            sides = {n: {belongs(v, share.category, sample, feature) for v in vs} for n, vs in possible.items()}
            plain = sum(side == {True} for side in sides.values())
            doubtful = {number for number, side in sides.items() if len(side) == 2}
            assert share.least == plain
            assert share.least - 1e-6 <= share.count <= share.most + 1e-6
            assert share.count == other.count, "a count does not depend on the reference"
            assert share.most == plain + len(doubtful)
            assert doubtful <= asked, "review offers every doubtful code"
            assert share.low <= share.share <= share.high
        if score.test and score.n >= 2 and abs(score.shares[0].count % 1 - 0.5) > 1e-3:
            printed = [round(share.count) for share in score.shares]
            exact = ExactTest(tuple(share.reference for share in score.shares)).p_values(printed)[0]
            assert next(row for row in tests if row["feature"] == feature)["p_value"] == pytest.approx(exact, rel=1e-5)

    for feature, category, label in (("gender", "woman", "Women"), ("ethnicity", "white", "White")):
        score = sample.scores.features[feature]
        for share in (each for each in score.shares if each.category == category):
            number = str(gallery.filters[feature.title()][label])
            lit = [tile.number for tile in tiles if number in tile.filters.split()]
            marked = [tile.number for tile in tiles if number in tile.maybe.split()]
            assert (len(lit), len(lit) + len(marked)) == (share.least, share.most)
            (signal,) = [each for each in people_signals(feature, score, pictures) if each.value == category]
            assert (signal.numbers, signal.doubtful) == (lit, marked)
            if share.most - share.least > 1.2 and reported_share(sample, feature) is share:
                assert f"between {share.least:.0f} and {share.most:.0f} " in sample_sentences.finding(sample, feature)
