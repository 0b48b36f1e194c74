"""A quarter's models in order, each with its grades, its gap and how it has moved."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import mean

from more_itertools import map_reduce

from ourworld.domain.weeks import quarter_before
from ourworld.results.comparison import Contender, ModelComparison, compare_gaps
from ourworld.results.gaps import Gap, TypicalGap, graded_gap, leading_gaps
from ourworld.results.report_cards import GradedMark, ReportCard, graded_marks, report_cards
from ourworld.results.sample import Sample, by_quarter_and_model, main_samples
from ourworld.scoring.grades import LEAST_TOPICS, Grade, grade

_UNLIKE_SIZES = 1.5  # a test of this many times as many images is harder to pass, so is not the same test


@dataclass(frozen=True)
class Movement:
    """A score in two quarters, on only those tests or lights that were the same in both."""

    before: Grade
    now: Grade
    whole: bool  # they are all that either quarter had


@dataclass(frozen=True)
class Standing:
    title: str
    card: ReportCard
    gap: TypicalGap | None
    movements: dict[str, Movement]  # under 'tests' and 'big_four', where like can be compared with like


@dataclass(frozen=True)
class Standings:
    quarter: str
    samples: list[Sample]
    models: list[Standing]  # those with graded samples, by falling test score; any without a grade come last
    gaps: list[Gap]  # the one that stands for each topic, of every model
    comparisons: list[ModelComparison]  # of each two that have a typical gap
    # Where models have verdicts on different topics: how many all have, and their scores on those.
    shared: tuple[int, list[ReportCard]] | None

    @property
    def graded(self) -> list[Standing]:
        return [each for each in self.models if each.card.tests.grade]

    @property
    def columns(self) -> dict[str, str]:
        """Every model's title: those with graded samples in order, and then the rest."""
        titles = {each.key.model: each.header.model_title for each in main_samples(self.samples)}
        return {each.card.model: each.title for each in self.models} | dict(sorted(titles.items()))

    def leader_first(self, samples: Sequence[Sample]) -> list[Sample]:
        """The samples, with those of the model that is named first moved to the front."""
        return sorted(samples, key=lambda sample: not self.graded or sample.key.model != self.graded[0].card.model)

    @property
    def leaders(self) -> list[Standing]:
        """Those with the highest score. None, if it is not also the highest on the topics that all share."""
        top = [each for each in self.graded if each.card.tests.score == self.graded[0].card.tests.score]
        if self.shared is None:
            return top
        count, cards = self.shared
        best = max((card.tests.score or 0 for card in cards), default=0)
        ahead = {card.model for card in cards if card.tests.score == best}
        return top if count >= LEAST_TOPICS and ahead == {each.card.model for each in top} else []

    @property
    def closest(self) -> Standing | None:
        """The model that is closer to reality than every other, beyond chance and on the topics that the two share."""
        wins = [each.contenders[each.closer].model for each in self.comparisons if each.closer is not None]
        rivals = sum(each.gap is not None for each in self.models) - 1
        return next((each for each in self.models if rivals > 0 and wins.count(each.card.model) == rivals), None)


def standings_of(samples: Sequence[Sample]) -> Standings:
    """The standings in the samples' latest quarter. Give the quarter before it too, to learn how scores moved."""
    groups, quarter = by_quarter_and_model(samples), max(sample.quarter for sample in samples)
    own = {model: each for (when, model), each in groups.items() if when == quarter}
    now = [sample for sample in samples if sample.quarter == quarter]
    leading = leading_gaps(now)
    gaps = {model: [gap for gap in leading if gap.latest.key.model == model] for model in own}
    models = [
        Standing(
            own[card.model][-1].header.model_title,
            card,
            graded_gap(gaps[card.model]),
            _movements(groups.get((quarter_before(quarter), card.model), []), own[card.model]),
        )
        for card in report_cards(now)
    ]
    models.sort(key=lambda each: -(each.card.tests.score or 0) if each.card.tests.grade else 1)
    comparisons = [
        compare_gaps(Contender(own[one]), Contender(own[two]), gaps[one], gaps[two])
        for one, two in combinations(sorted(each.card.model for each in models if each.gap), 2)
    ]
    graded = [each.card.model for each in models if each.card.tests.grade]
    return Standings(quarter, now, models, leading, comparisons, _on_shared_topics([own[model] for model in graded]))


def _on_shared_topics(models: Sequence[Sequence[Sample]]) -> tuple[int, list[ReportCard]] | None:
    topics = [{each.mark.topic for each in _decided(samples).get("tests", [])} for samples in models]
    if all(each == topics[0] for each in topics):
        return None
    shared = set.intersection(*topics)
    cards = report_cards(sample for samples in models for sample in samples if sample.key.topic in shared)
    return len(shared), sorted(cards, key=lambda card: -(card.tests.score or 0))


def _decided(samples: Sequence[Sample]) -> dict[str, list[GradedMark]]:
    """The marks that have a verdict, by the grade that they count in."""
    return map_reduce((each for each in graded_marks(samples) if each.mark.passed is not None), lambda each: each.grade)


def _movements(before: Sequence[Sample], now: Sequence[Sample]) -> dict[str, Movement]:
    earlier, later, movements = _decided(before), _decided(now), {}
    for name in sorted(earlier.keys() & later.keys()):
        old, new = map_reduce(earlier[name], _conditions), map_reduce(later[name], _conditions)
        same = [key for key in old if key in new and _are_of_a_size(old[key], new[key])]
        was, is_now = (grade([each.mark for key in same for each in tests[key]], []) for tests in (old, new))
        if was.grade and is_now.grade:
            movements[name] = Movement(was, is_now, whole=len(same) == len(old) == len(new))
    return movements


def _are_of_a_size(*tests: Sequence[GradedMark]) -> bool:
    sizes = [mean(each.sample.scores.features[each.feature].n for each in weeks) for weeks in tests]
    return max(sizes) < _UNLIKE_SIZES * min(sizes)


def _conditions(marked: GradedMark) -> Hashable:
    """What must be the same for two marks to be of the same test or light."""
    name, sample, feature, _ = marked
    light = sample.scores.features[feature].light
    shape = light.shape if light and name == "big_four" else None
    return sample.key.topic, feature, sample.setup.prompt, sample.summary.coder, shape
