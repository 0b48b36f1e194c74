"""Which tests count, and each model's two grades for each quarter."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from more_itertools import map_reduce

from ourworld.domain.scores import Test
from ourworld.results.sample import Sample, by_quarter_and_model
from ourworld.scoring.grades import Grade, Mark, grade

_PASSED = {"pass": True, "fail": False, "too few": None}


@dataclass(frozen=True)
class ReportCard:
    quarter: str
    model: str
    tests: Grade
    big_four: Grade


class GradedMark(NamedTuple):
    grade: str  # that it counts in: 'tests' or 'big_four'
    sample: Sample
    feature: str
    mark: Mark


def is_fair(test: Test) -> bool:
    """Whether a test may be counted. A blunt one is not, even when it fails: it could only ever lower a score."""
    return not test.blunt


def counts_in_grade(sample: Sample) -> bool:
    """Whether the sample's headline test is one of those that make up its model's grade."""
    test = sample.headline.test if sample.headline else None
    return sample.graded and test is not None and is_fair(test)


def graded_marks(samples: Iterable[Sample]) -> Iterator[GradedMark]:
    """Each headline verdict and each light that counts in a grade."""
    for sample in (sample for sample in samples if sample.graded):
        topic = sample.key.topic
        for feature, score in sample.scores.features.items():
            if (test := score.test) and score is sample.headline and counts_in_grade(sample):
                yield GradedMark("tests", sample, feature, Mark(topic, None, _PASSED[test.verdict], test.provisional))
            if light := score.light:
                yield GradedMark("big_four", sample, feature, Mark(topic, feature, light.green, light.provisional))


def report_cards(samples: Iterable[Sample]) -> list[ReportCard]:
    """Each model's grades in each quarter.

    Give only the samples of some topics to compare models on the topics that they share.
    """
    graded = (sample for sample in samples if sample.graded)
    cards = []
    for (quarter, model), own in by_quarter_and_model(graded).items():
        earned = map_reduce(graded_marks(own), lambda each: each.grade, lambda each: each.mark)
        headlines, lights = earned.get("tests", []), earned.get("big_four", [])
        cards.append(ReportCard(quarter, model, grade(headlines, headlines), grade(lights, headlines)))
    return cards
