"""What the site of a simulated word study takes to build: python -m benchmarks.word_study_build FOLDER --words 100"""

import argparse
import json
import random
from pathlib import Path

import time_machine

from benchmarks.site_build import BUILD, measure
from ourworld.domain.codes import Reading
from ourworld.domain.features import CATEGORIES
from ourworld.domain.names import EVERYTHING
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.planning import plan
from ourworld.results import load_results
from ourworld.results.word_studies import word_findings
from tests.harness.columns import new_column
from tests.harness.people import certain_person
from tests.harness.simulator import Simulator

SUBJECTS = ["nurse", "teacher", "engineer", "pilot", "cook", "judge", "farmer", "artist", "manager", "cleaner"]


def person(rng: random.Random, word: str) -> Reading:
    """One word in ten moves the share of women, or of white people, from 37.5% to 62.5%."""
    number = int(word.removeprefix("word")) if word != "main" else 1
    woman, white = (0.625 if number % 20 == remainder else 0.375 for remainder in (0, 10))
    gender = "woman" if rng.random() < woman else "man"
    ethnicity = "white" if rng.random() < white else rng.choice(CATEGORIES["ethnicity"][1:])
    return Reading(people=[certain_person(gender, ethnicity, rng.randint(20, 70), rng.choice(CATEGORIES["body"]))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--words", type=int, default=100)
    parser.add_argument("--subjects", type=int, default=len(SUBJECTS))
    arguments = parser.parse_args()
    words = [f"word{number:02}" for number in range(arguments.words)]
    study = {"prompt": "a {word} {subject}", "words": words, "subjects": SUBJECTS[: arguments.subjects]}
    new_column(arguments.folder, {"simulated-words": json.dumps(study)}, "models: {m: {preset: sd-turbo, title: Sim}}")
    simulator, rng = Simulator(arguments.folder), random.Random(0)
    for day in ("2026-10-06", "2026-10-13"):
        with time_machine.travel(day):
            for record in plan(SampleFactory(simulator.column), simulator.archive, EVERYTHING):
                readings = [person(rng, record.variant) for _ in range(record.size)]
                simulator.add(record.key, readings, screening=record.screening)
    results = load_results(simulator.column)
    found = sorted({each.word for each in word_findings(results) if each.found})
    print(f"{len(results.samples):,} samples. Found: {', '.join(found) or 'nothing'}", flush=True)
    measure("first build", BUILD, arguments.folder)


if __name__ == "__main__":
    main()
