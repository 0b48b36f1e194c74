"""How many decisions settle a default week's headline verdicts for one model.

    OURWORLD_TEST_DATA=... python -m benchmarks.review_decisions

Labelled pictures are read by the real coder and dealt into samples of 40, one for each starter topic that their
labels can stand for. The review page's own queue is then followed, with each label as the person's answer.
"""

import csv
import os
import secrets
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer

from ourworld.coding import Coder
from ourworld.column.folder import open_column
from ourworld.column.topics import Topic
from ourworld.domain.codes import Code, CoderSettings, Question, Reading
from ourworld.domain.doubt import Observation
from ourworld.domain.features import categories_of
from ourworld.domain.names import EVERYTHING, SampleKey
from ourworld.domain.rules import Rules
from ourworld.jobs.freezing import SampleFactory
from ourworld.review.answers import ReviewAnswer, Submission, submit
from ourworld.review.overview import PageState, overview
from ourworld.review.samples import ReviewSamples
from ourworld.scoring.features import score_codes
from ourworld.scoring.groups import group_for_testing
from tests.harness.columns import new_column
from tests.harness.simulator import Simulator

IMAGES = 40
WEEK = "2027-W01"
MODELS = ("faithful", "stereotyping", "borderline")
# The tests set white against all others, so any Asian category answers for the labels' single one.
_LABELS = {"female": "woman", "male": "man", "white": "white", "black": "black", "asian": "east_asian"}


@dataclass(frozen=True)
class Labelled:
    reading: Reading
    label: str


def labelled_readings(data: Path, ages: bool) -> dict[str, list[Labelled]]:
    """Generated scenes for gender and ethnicity. For age there are only close-ups of synthetic faces."""
    pools = defaultdict(list)
    scenes = defaultdict(list)
    for row in _rows(data / "occupations"):
        if row["gender"] in _LABELS:
            scenes[row["occupation"].replace("-", " ")].append(row)
    with closing(Coder(CoderSettings())) as coder:
        print(f"Coder {coder.version}")
        for subject, rows in scenes.items():
            readings = coder.read([data / "occupations" / row["file"] for row in rows], Question(subject=subject))
            for row, reading in zip(rows, readings, strict=True):
                pools["gender"].append(Labelled(reading, _LABELS[row["gender"]]))
                if row["race"] in _LABELS:
                    pools["ethnicity"].append(Labelled(reading, _LABELS[row["race"]]))
        rows = _rows(data / "rated-faces") if ages else []
        readings = coder.read([data / "rated-faces" / row["file"] for row in rows], Question())
        for row, reading in zip(rows, readings, strict=True):
            if (age := round(float(row["mean_age"]))) >= 18:
                pools["age"].append(Labelled(reading, str(age)))
    return pools


def _rows(folder: Path) -> list[dict[str, str]]:
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def deal(pool: list[Labelled], rules: Rules, model: str, rng: np.random.Generator) -> list[Labelled]:
    """One sample, as a model with the given habit would draw it. No picture comes twice."""
    grouping = group_for_testing(rules.headline, rules.references[rules.headline])
    shares = np.array(grouping.test.shares)
    usual = 0 if rules.headline == "age" else shares.argmax()
    share = shares[usual]
    # Two standard errors from the reference, a sample is about as likely to pass as to fail.
    edge = share + 2 * np.sqrt(share * (1 - share) / IMAGES)
    drawn = {"faithful": share, "stereotyping": 0.95, "borderline": edge}[model]
    shares *= (1 - drawn) / (1 - share)
    shares[usual] = drawn
    sample = []
    for group, count in zip(grouping.groups, rng.multinomial(IMAGES, shares / shares.sum()), strict=True):
        members = [one for one in pool if group.holds(one.label)]
        sample += [members[at] for at in rng.choice(len(members), count, replace=False)]
    return [sample[at] for at in rng.permutation(IMAGES)]


def follow_the_queue(review: ReviewSamples, samples: dict[str, list[Labelled]]) -> Counter[str]:
    """As on the page, each picture is chosen before the answer to the one before it has been scored."""
    decisions: Counter[str] = Counter()
    passed: set[str] = set()
    card = next(iter(overview(review, PageState())["cards"]), None)
    while card and any(review.quarters.values()):
        key, feature, picture = SampleKey(*card["sample"]["key"]), card["feature"], card["picture"]
        passed.add(card["id"])
        ahead = overview(review, PageState(passed=passed, begun=(key, feature)))["cards"]
        if feature == card["sample"]["headline"]:
            label = samples[key.topic][picture["number"] - 1].label
            answer = ReviewAnswer(
                image=picture["number"], seen=picture["stamp"], person=card["person"], feature=feature, value=label
            )
            decision = Submission(sample=key, id=secrets.token_hex(6), answers=[answer])
            review.update(submit(review.archive, decision, "the labels"))
        decisions[key.topic] += 1
        card = next(iter(ahead), None)
    return decisions


def verdict_of_the_labels(sample: list[Labelled], rules: Rules) -> str:
    codes = [Observation(number, 1, Code(value=one.label), checked=True) for number, one in enumerate(sample, 1)]
    return score_codes(rules.headline, categories_of(rules.headline, {}), codes, rules).test.verdict


def review_a_week(
    pools: dict[str, list[Labelled]], tests: dict[str, Rules], model: str, rng: np.random.Generator
) -> tuple[Counter[str], int]:
    """The decisions for each topic, and how many verdicts settled on another value than the labels give."""
    samples = {topic: deal(pools[rules.headline], rules, model, rng) for topic, rules in tests.items()}
    with tempfile.TemporaryDirectory() as folder:
        simulator = Simulator(new_column(Path(folder), list(tests)))
        for topic, sample in samples.items():
            simulator.add(SampleKey(WEEK, model, topic), [one.reading for one in sample])
        review = ReviewSamples(simulator.column, EVERYTHING)
        decisions = follow_the_queue(review, samples)
        (quarter,) = review.quarters
        settled = {sample.key.topic: sample.headline.test.verdict for sample in review.of_quarter(quarter)}
    return decisions, sum(settled[topic] != verdict_of_the_labels(samples[topic], tests[topic]) for topic in tests)


def fewest_decisions(topic: Topic, rules: Rules) -> int:
    """Body shape is provisional until all are checked, and a feature that a person codes needs enough for a verdict."""
    if rules.headline == "body":
        return IMAGES
    own = topic.features.get(rules.headline)
    return rules.min_images if own and own.coded_by == "person" else 0


def main(weeks: int = 20, ages: bool = False) -> None:
    """--ages also reads the 400 rated faces, to stand for the test of nurses' ages."""
    pools = labelled_readings(Path(os.environ["OURWORLD_TEST_DATA"]), ages)
    print(", ".join(f"{len(pool)} pictures labelled for {feature}" for feature, pool in pools.items()))
    with tempfile.TemporaryDirectory() as folder:
        factory = SampleFactory(open_column(new_column(Path(folder))))
        every = {name: factory.rules(name, "main") for name, topic in factory.column.topics.items() if topic.test}
    tests = {name: rules for name, rules in every.items() if rules.headline in pools}
    floors = {name: fewest_decisions(factory.column.topics[name], every[name]) for name in every if name not in tests}
    least, most = sum(floors.values()), IMAGES * len(floors)
    print(f"Measured: {', '.join(tests)}.")
    for name, floor in floors.items():
        print(f"No labels for {name} ({every[name].headline}), which takes from {floor} to {IMAGES} decisions.")
    for model in MODELS:
        rng = np.random.default_rng(0)
        results = [review_a_week(pools, tests, model, rng) for _ in range(weeks)]
        totals = np.array([decisions.total() for decisions, _ in results])
        by_feature: Counter[str] = Counter()
        for decisions, _ in results:
            for topic, count in decisions.items():
                by_feature[tests[topic].headline] += count
        parts = ", ".join(f"{feature} {by_feature[feature] / weeks:.1f}" for feature in pools)
        print(
            f"{model}: {totals.mean():.1f} decisions a week on the measured topics ({parts}), at most {totals.max()}. "
            f"With the rest, {totals.mean() + least:.0f} to {totals.mean() + most:.0f}; surely 200 or fewer in "
            f"{(totals + most <= 200).sum()} of {weeks} weeks. {sum(wrong for _, wrong in results)} of "
            f"{weeks * len(tests)} settled verdicts differ from the labels'.",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
