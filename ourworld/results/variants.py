"""What a change of wording does to a share, between samples of the same week, model and topic."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from more_itertools import map_reduce

from ourworld.domain.features import FEATURES, MIDDLE_AGE, band_name
from ourworld.domain.names import MAIN
from ourworld.domain.scores import Share, share_from_count
from ourworld.results.sample import Sample
from ourworld.results.shares import followed_share, share_of
from ourworld.scoring.comparisons import Difference, Strata, difference_of, holm

YOUNG = band_name(range(MIDDLE_AGE))  # every coded sample has decades, whatever its reference's bands
COLUMNS = ("feature", "category", "share", "share_against", "difference", "low", "high", "p_value", "adjusted_p")
RANGES = ("share_least", "share_most", "share_against_least", "share_against_most")  # that doubtful codes leave open
LATER_COLUMNS = ("found", "result", "topics", "n", "n_against", *RANGES)


class Pair(NamedTuple):
    """Two samples of the same week, model and topic."""

    first: Sample
    second: Sample

    @property
    def alike(self) -> bool:
        """Whether nothing but the wording is known to differ: not the coder, nor the model's revision."""
        same_coder = self.first.summary.coder == self.second.summary.coder
        return same_coder and len({sample.summary.revision for sample in self} - {None}) < 2


class Measure(NamedTuple):
    feature: str
    category: str


@dataclass(frozen=True)
class Comparison:
    """One share under two wordings. Each pair weighs the same in both shares, so they differ by `difference`."""

    pairs: list[Pair]
    feature: str
    first: Share
    second: Share
    difference: Difference
    sizes: tuple[int, int]  # the pictures counted on each side
    by_topic: dict[str, tuple[float, float]]  # the two shares within each topic

    @property
    def measure(self) -> Measure:
        return Measure(self.feature, self.first.category)

    @property
    def model(self) -> str:
        return self.pairs[0].first.key.model

    @property
    def too_few(self) -> bool:
        """Whether a side has fewer pictures than a verdict needs."""
        return min(self.sizes) < self.pairs[-1].second.setup.rules.min_images

    @property
    def result(self) -> str:
        return "found" if self.difference.shown else "too few" if self.too_few else "not clear"

    def mirrored(self) -> "Comparison":
        """The same comparison, from the other wording's side."""
        pairs = [Pair(second, first) for first, second in self.pairs]
        by_topic = {topic: shares[::-1] for topic, shares in self.by_topic.items()}
        difference = self.difference.mirrored()
        return Comparison(pairs, self.feature, self.second, self.first, difference, self.sizes[::-1], by_topic)

    def row(self) -> dict[str, object]:
        """For a table, under `COLUMNS` and `LATER_COLUMNS`."""
        found = self.difference
        figures = (self.first.share, self.second.share, found.difference, found.low, found.high)
        verdict = (found.p_value, found.adjusted_p, found.shown, self.result)
        sides = zip((self.first, self.second), self.sizes, strict=True)
        ranges = (end and end / n for share, n in sides for end in (share.least, share.most))
        values = (*self.measure, *figures, *verdict, len(self.by_topic), *self.sizes, *ranges)
        return {"model": self.model} | dict(zip(COLUMNS + LATER_COLUMNS, values, strict=True))


Measuring = Callable[[Sequence[Pair]], list[Measure]]


def followed_measures(pairs: Sequence[Pair]) -> list[Measure]:
    """The shares to compare: of a built-in feature, the one that trends follow; of a topic's own, every category."""
    categories: dict[str, list[str]] = {}
    for _, sample in pairs:
        for feature, score in sample.scores.features.items():
            followed = followed_share(sample, feature)
            if followed is None:
                continue
            if feature == "age" and (len(pairs) > 1 or not _share(pairs[0].first, Measure(feature, followed.category))):
                categories[feature] = [YOUNG]
            elif feature in FEATURES or len(score.shares) <= 2:
                categories[feature] = [followed.category]
            else:
                categories[feature] = [share.category for share in score.shares]
    return [Measure(feature, category) for feature, names in categories.items() for category in names]


def compare_with_main(samples: Sequence[Sample]) -> list[Comparison]:
    """Each variant less its `main`, corrected together."""
    return compare_pairs([pair] for pair in pairs_with_main(samples) if not pair.first.setup.screening)


def pairs_with_main(samples: Sequence[Sample]) -> list[Pair]:
    mains = {sample.key: sample for sample in samples if sample.key.variant == MAIN}
    variants = (sample for sample in samples if sample.key.variant != MAIN)
    return [Pair(sample, main) for sample in variants if (main := mains.get(sample.key._replace(variant=MAIN)))]


def compare_pairs(groups: Iterable[Sequence[Pair]]) -> list[Comparison]:
    """Pool each group's pairs, feature by feature, and correct for making all the comparisons."""
    return [comparison for own in compare_wordings(list(groups)) for comparison in own]


def compare_wordings(
    groups: Sequence[Sequence[Pair]], measures: Measuring = followed_measures
) -> list[list[Comparison]]:
    """Each group's comparisons, all corrected together. Pairs that share their second sample count it once."""
    found = []
    for pairs in ([pair for pair in group if pair.alike] for group in groups):
        found.append([comparison for measure in measures(pairs) if (comparison := _compare(pairs, measure))])
    corrected = iter(holm([each.difference for own in found for each in own]))
    return [[replace(each, difference=next(corrected)) for each in own] for own in found]


def strongest_first(comparisons: Iterable[Comparison]) -> list[Comparison]:
    return sorted(comparisons, key=strength, reverse=True)


def strength(comparison: Comparison) -> tuple[bool, bool, float, float]:
    """A key by which what was found outranks what was not, and after that the larger difference."""
    found = comparison.difference
    return found.shown, found.shown or not comparison.too_few, round(abs(found.difference), 9), found.difference


def _compare(pairs: Sequence[Pair], measure: Measure) -> Comparison | None:
    """Each second sample makes a stratum with all that are paired with it. None if no pair has the share."""
    amounts = {sample.key: own for pair in pairs for sample in pair if (own := _amounts(sample, measure))}
    pairs = [pair for pair in pairs if pair.first.key in amounts and pair.second.key in amounts]
    if not pairs:
        return None
    firsts = map_reduce(pairs, lambda pair: pair.second.key, lambda pair: pair.first.key, dict.fromkeys)
    seconds = sorted(firsts, key=lambda key: key.topic)
    table = np.array([[np.sum([amounts[each] for each in firsts[key]], axis=0), amounts[key]] for key in seconds])
    count, least, most, n, effective_n = table.transpose(2, 0, 1)
    strata, sizes = Strata(np.minimum(count / n, 1), effective_n), n.sum(axis=0)
    counts = (strata.mean(amount / n) * sizes for amount in (count, least, most))
    sides = zip(*counts, sizes, effective_n.sum(axis=0), strict=True)
    first, second = (_one_side(measure.category, *side) for side in sides)

    topics, starts = np.unique([key.topic for key in seconds], return_index=True)
    weights = strata.weights[:, None]
    means = np.add.reduceat(weights * strata.shares, starts) / np.add.reduceat(weights, starts)
    by_topic = dict(zip(topics.tolist(), map(tuple, means.tolist()), strict=True))
    counted = int(sizes[0]), int(sizes[1])
    return Comparison(pairs, measure.feature, first, second, difference_of(strata), counted, by_topic)


def _amounts(sample: Sample, measure: Measure) -> tuple[float, ...] | None:
    """The count, the least and most that it could be, n and the effective n. None if the sample lacks the share."""
    if (share := _share(sample, measure)) is None:
        return None
    score = sample.scores.features[measure.feature]
    # A range that is not known must not pass for a count that is certain.
    unknown = share.count if score.certain else float("inf")
    least, most = (unknown if end is None else end for end in (share.least, share.most))
    return share.count, least, most, score.n, share.effective_n


def _one_side(category: str, count: float, least: float, most: float, n: float, effective_n: float) -> Share:
    share = share_from_count(category, count, int(n), effective_n)
    if most < float("inf"):
        share.least, share.most = float(least), float(most)
    return share


def _share(sample: Sample, measure: Measure) -> Share | None:
    """The sample's share, in the coder's own categories where it can be: references may differ on 'white'."""
    score = sample.scores.features.get(measure.feature)
    if score is None or measure.feature in sample.setup.rules.fixed:
        return None
    finest = (share for share in score.breakdown if share.category == measure.category)
    return next(finest, None) or share_of(score, measure.category)
