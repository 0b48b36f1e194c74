"""The review queue: who to look at first."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from ourworld.domain.names import EVERYTHING, SampleKey, Selection
from ourworld.domain.scores import FeatureScore, split_place
from ourworld.results.report_cards import ReportCard, is_fair, report_cards
from ourworld.results.sample import Sample, by_quarter_and_model

_BEYOND_DOUBT = 0.995


class Stake(IntEnum):
    """What a look could settle, most useful first. The last two change no result."""

    GRADE = 0
    HEADLINE = 1
    LOST_CORRECTION = 2
    BIG_FOUR_GRADE = 3
    LIGHT = 4  # or a verdict that is not the headline
    FIRM_HEADLINE = 5  # already 90% certain, but not beyond doubt
    NOTHING = 6


class QueueItem(NamedTuple):
    key: SampleKey
    image: int
    person: int | None  # None means the image
    feature: str
    stake: Stake
    doubt: float


def review_queue(samples: Sequence[Sample], selection: Selection = EVERYTHING) -> list[QueueItem]:
    """The codes to check: by stake, then the newest week first, and then the most doubtful person."""
    chosen = [sample for sample in samples if selection.has(sample.key)]
    wanted = by_quarter_and_model(chosen)
    graded = report_cards(sample for sample in samples if (sample.quarter, sample.key.model) in wanted)
    cards = {(card.quarter, card.model): card for card in graded}
    items = [
        item
        for sample in chosen
        for item in _items(sample, cards[sample.quarter, sample.key.model] if sample.graded else None)
    ]
    age = {week: at for at, week in enumerate(sorted({sample.key.week for sample in chosen}, reverse=True))}
    return sorted(items, key=lambda item: (item.stake, age[item.key.week], -item.doubt))


def _items(sample: Sample, card: ReportCard | None) -> Iterator[QueueItem]:
    key = sample.key
    for image, feature in sample.scores.unmatched:
        yield QueueItem(key, image, None, feature, Stake.LOST_CORRECTION, 1)
    for feature, score in sample.scores.features.items():
        stake = _stake(score, score is sample.headline, card)
        for at, doubt in score.doubts.items():
            yield QueueItem(key, *split_place(at), feature, stake, doubt)


def _stake(score: FeatureScore, is_headline: bool, card: ReportCard | None) -> Stake:
    if is_headline and score.test and score.test.provisional:
        return Stake.GRADE if card and card.tests.provisional and is_fair(score.test) else Stake.HEADLINE
    if card and card.big_four.provisional and score.light and score.light.provisional:
        return Stake.BIG_FOUR_GRADE
    if score.provisional:
        return Stake.LIGHT
    if is_headline and score.test and score.test.certainty < _BEYOND_DOUBT:
        return Stake.FIRM_HEADLINE
    return Stake.NOTHING
