"""How often crossings are found, with a planted difference and with none: python -m benchmarks.crossings

The people and the coder's errors are made up. The codes go through the same counting and tests as a column's.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.special import expit

from ourworld.archive.records import Codes, Decisions
from ourworld.column.folder import open_column
from ourworld.domain.codes import Code, Person, Reading
from ourworld.domain.doubt import chances
from ourworld.domain.features import CATEGORIES
from ourworld.domain.names import SampleKey
from ourworld.results import load_results
from ourworld.results.crossed_counts import count_pictures
from ourworld.results.crossings import Counted, Crossing, findings_of
from ourworld.results.pictures import assemble
from tests.harness.columns import new_column
from tests.harness.people import certain_person, women
from tests.harness.simulator import Simulator

TOPICS, IMAGES = 6, 40
AGE_ERROR = 4.5  # years
# How far apart a feature's two categories look to the coder, in standard deviations.
CLARITY = {"gender": 5.0, "ethnicity": 2.6, "body": 1.5}


@dataclass(frozen=True)
class World:
    """Each gap is the women's figure less the men's."""

    age_gap: float = 0
    white_gap: float = 0
    mixed_jobs: bool = False  # topics with more women are younger and whiter, for men too
    age_lean: float = 0  # the coder's own gap
    white_lean: float = 1  # the factor by which it overrates women's odds of being white
    checked: bool = False  # every code is right and certain, so nothing is allowed for the coder
    topics: int = TOPICS
    weeks: int = 1


WORLDS = {
    "no difference": World(),
    "no difference, one topic": World(topics=1),
    "none, but women's jobs are younger and whiter": World(mixed_jobs=True),
    "none, but the coder takes 3 years off women and doubles their odds of white; 4 weeks": World(
        age_lean=-3, white_lean=2, weeks=4
    ),
    "none, with every code a person's": World(mixed_jobs=True, checked=True),
    "none, with every code a person's, one topic": World(checked=True, topics=1),
    "women 8 years younger": World(age_gap=-8),
    "women 12 years younger, one topic": World(age_gap=-12, topics=1),
    "women 40 points more often white": World(white_gap=0.4),
}


def read(rng: np.random.Generator, feature: str, is_first: bool, lean: float = 1) -> Code:
    """A calibrated code between the feature's first two categories, but for `lean`."""
    clarity = CLARITY[feature]
    first = float(expit(clarity * rng.normal(clarity / 2 if is_first else -clarity / 2) + np.log(lean)))
    one, other, *rest = CATEGORIES[feature]
    probabilities = {one: max(first, 1e-4), other: max(1 - first, 1e-4)} | dict.fromkeys(rest, 1e-4)
    return Code(value=next(iter(chances(feature, probabilities))), probabilities=probabilities)


def person(rng: np.random.Generator, world: World, topic: int) -> Person:
    share_of_women = np.linspace(0.15, 0.85, world.topics)[topic] if world.topics > 1 else 0.35
    tilt = share_of_women - 0.5 if world.mixed_jobs else 0
    woman = rng.random() < share_of_women
    side = 0.5 if woman else -0.5
    # Generators draw women in a narrower range of ages, which a test must not mistake for a difference.
    age = rng.normal(40 - 30 * tilt + world.age_gap * side, 5 if woman else 9)
    white = rng.random() < 0.6 + 0.8 * tilt + world.white_gap * side
    if world.checked:
        body = "slim" if rng.random() < 0.7 else "medium"
        return certain_person("woman" if woman else "man", "white" if white else "black", max(round(age), 1), body)
    as_read = max(round(rng.normal(age + world.age_lean * woman, AGE_ERROR)), 1)
    codes = {
        "gender": read(rng, "gender", woman),
        "ethnicity": read(rng, "ethnicity", white, world.white_lean if woman else 1),
        "age": Code(value=str(as_read), spread=AGE_ERROR),
        "body": read(rng, "body", rng.random() < 0.7),
    }
    return Person(box=(0.1, 0.1, 0.9, 0.9), role="subject", codes=codes)


def pages(root: Path, world: World, runs: int) -> Iterator[list[Crossing]]:
    """The tested crossings of each of many simulated columns."""
    results, rng = load_results(open_column(root)), np.random.default_rng(0)
    records = [(sample, results.archive.record(sample.key)) for sample in results.samples[: world.topics]]
    for _ in range(runs):
        counted = []
        for topic, (sample, record) in [*enumerate(records)] * world.weeks:
            readings = {image.sha256: Reading(people=[person(rng, world, topic)]) for image in record.images}
            pictures = assemble(record, Codes(readings=readings), Decisions())
            counted.append(Counted(sample, count_pictures(sample.header, pictures)))
        yield [each for each in findings_of(counted, "", 1) if isinstance(each, Crossing) and each.contrast]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        topics = {f"job-{at}": f"title: Job {at}\nprompt: a worker in job {at}\n" for at in range(TOPICS)}
        simulator = Simulator(new_column(Path(folder), topics))
        for topic in topics:
            simulator.add(SampleKey("2027-W01", "simulated", topic), women(0, IMAGES))
        print("| truth | columns | planted one found | any false finding | intervals all hold | mean estimate |")
        for name, world in WORLDS.items():
            gaps = {("gender", "age"): world.age_gap, ("gender", "ethnicity"): world.white_gap}
            every = [
                [(each, gaps.get((each.by, each.feature), 0)) for each in page]
                for page in pages(simulator.root, world, runs // world.weeks)
            ]
            planted = [each for page in every for each, gap in page if gap]
            false = fmean(any(each.found and not gap for each, gap in page) for page in every)
            hold = fmean(all(each.interval[0] <= gap <= each.interval[1] for each, gap in page) for page in every)
            found = f"{sum(each.found for each in planted) / len(every):.0%}" if planted else ""
            estimate = f"{fmean(each.contrast.value for each in planted):.2f}" if planted else ""
            print(f"| {name} | {len(every)} | {found} | {false:.1%} | {hold:.1%} | {estimate} |", flush=True)


if __name__ == "__main__":
    main()
