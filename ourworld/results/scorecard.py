"""The cells of a quarter's scorecard: one model's weeks of one topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mode
from typing import NamedTuple

from more_itertools import map_reduce

from ourworld.domain.features import BIG_FOUR
from ourworld.domain.scores import Light
from ourworld.results.findings import VerdictCount, count_verdicts, has_graded_headline, lead_feature
from ourworld.results.sample import Sample, by_model_and_topic


class LightCount(NamedTuple):
    green: int
    weeks: int
    overall: Light  # green when at least half were, in the shape that most had


@dataclass(frozen=True)
class TopicRecord:
    samples: list[Sample]  # one model's, oldest first

    @property
    def latest(self) -> Sample:
        return self.samples[-1]

    @property
    def tests_are_graded(self) -> bool:
        return any(map(has_graded_headline, self.samples))

    @cached_property
    def _tested(self) -> list[Sample]:
        return [sample for sample in self.samples if has_graded_headline(sample)] or self.samples

    @property
    def features(self) -> list[str]:
        """What it was tested on: more than one if the topic's test changed."""
        return list(dict.fromkeys(filter(None, map(lead_feature, self._tested))))

    @cached_property
    def verdicts(self) -> VerdictCount:
        return count_verdicts(self._tested)

    @cached_property
    def lights(self) -> dict[str, LightCount]:
        counts = {}
        for feature in BIG_FOUR:
            scores = (sample.scores.features.get(feature) for sample in self.samples)
            if lights := [score.light for score in scores if score and score.light]:
                green, doubtful = sum(light.green for light in lights), [light for light in lights if light.provisional]
                least = green - sum(light.green for light in doubtful)
                provisional = (2 * least >= len(lights)) != (2 * (least + len(doubtful)) >= len(lights))
                shape = mode(light.shape for light in reversed(lights))
                overall = Light(shape=shape, green=2 * green >= len(lights), provisional=provisional)
                counts[feature] = LightCount(green, len(lights), overall)
        return counts

    @property
    def greens(self) -> list[str]:
        return [feature for feature, count in self.lights.items() if count.overall.green]

    @property
    def home_run(self) -> bool:
        """Whether every light that the prompt leaves free is green."""
        free = [feature for feature in BIG_FOUR if feature not in self.latest.setup.rules.fixed]
        return len(free) > 2 and set(free) <= set(self.greens)


def scorecard_of(samples: Sequence[Sample]) -> list[dict[str, TopicRecord]]:
    """For each topic, in the order of their titles, each model's record."""
    by_topic = map_reduce(by_model_and_topic(samples).values(), lambda own: own[0].key.topic).values()
    topics = [{own[0].key.model: TopicRecord(own) for own in models} for models in by_topic]
    return sorted(topics, key=lambda records: next(iter(records.values())).latest.header.title.casefold())
