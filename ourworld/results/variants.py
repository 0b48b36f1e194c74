"""What a change of wording does to a share, between samples of the same week, model and topic."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from ourworld.domain.features import FEATURES, MIDDLE_AGE, band_name
from ourworld.domain.names import MAIN
from ourworld.domain.scores import Share, share_from_count
from ourworld.results.sample import Sample
from ourworld.results.shares import followed_share, share_of

if TYPE_CHECKING:
    from pandas import DataFrame

    from ourworld.scoring.comparisons import Difference

YOUNG = band_name(range(MIDDLE_AGE))  # every coded sample has decades, whatever its reference's bands
COLUMNS = ("feature", "category", "share", "share_against", "difference", "low", "high", "p_value", "adjusted_p")
RANGES = ("share_least", "share_most", "share_against_least", "share_against_most")  # that doubtful codes leave open
LATER_COLUMNS = ("found", "result", "topics", "n", "n_against", *RANGES)
_AMOUNTS = ["count", "least", "most", "n", "effective_n"]


class Pair(NamedTuple):
    """Two samples of the same week, model and topic."""

    first: Sample
    second: Sample

    @property
    def alike(self) -> bool:
        """Whether nothing but the wording is known to differ: not the coder, nor the model's revision."""
        first, second = self.first.header, self.second.header
        same_coder = (first.kind == "tally", first.coder_version) == (second.kind == "tally", second.coder_version)
        return same_coder and len({first.revision, second.revision} - {None}) < 2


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
    difference: "Difference"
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
        return min(self.sizes) < self.pairs[-1].second.header.rules.min_images

    @property
    def result(self) -> str:
        return "found" if self.difference.shown else "too few" if self.too_few else "not clear"

    def mirrored(self) -> "Comparison":
        """The same comparison, from the other wording's side."""
        return Comparison(
            [Pair(second, first) for first, second in self.pairs],
            self.feature,
            self.second,
            self.first,
            self.difference.mirrored(),
            self.sizes[::-1],
            {topic: shares[::-1] for topic, shares in self.by_topic.items()},
        )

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
    """For a built-in feature, the share that trends follow. For a topic's own, every category."""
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
    return compare_pairs([pair] for pair in pairs_with_main(samples) if not pair.first.header.screening)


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
    from ourworld.scoring.comparisons import holm

    found = list(_comparisons([[pair for pair in pairs if pair.alike] for pairs in groups], measures))
    by_group: list[list[Comparison]] = [[] for _ in groups]
    for (group, each), corrected in zip(found, holm([each.difference for _, each in found]), strict=True):
        by_group[group].append(replace(each, difference=corrected))
    return by_group


def strongest_first(comparisons: Iterable[Comparison]) -> list[Comparison]:
    return sorted(comparisons, key=strength, reverse=True)


def strength(comparison: Comparison) -> tuple[bool, bool, float, float]:
    """What was found outranks what was not; after that, the larger difference."""
    found = comparison.difference
    return found.shown, found.shown or not comparison.too_few, round(abs(found.difference), 9), found.difference


def _comparisons(groups: Sequence[Sequence[Pair]], measures: Measuring) -> Iterator[tuple[int, Comparison]]:
    import numpy as np
    import pandas as pd

    from ourworld.scoring.comparisons import Strata, difference_of

    asked = [
        (group, measure, usable)
        for group, pairs in enumerate(groups)
        for measure in measures(pairs)
        if (usable := [(pair, shares) for pair in pairs if (shares := _shares(pair, measure))])
    ]
    if not asked:
        return
    table = _strata_table([(measure, usable) for _, measure, usable in asked])
    count, least, most, n, effective_n = (table[name].to_numpy(float) for name in _AMOUNTS)
    shares = np.minimum(count / n, 1)
    weights = Strata(shares, effective_n).weights
    sums = pd.DataFrame(np.column_stack([shares * weights[:, None], weights]), index=table.index)
    sums = sums.groupby(["comparison", "topic"], sort=False).sum()
    by_topic: list[dict[str, tuple[float, float]]] = [{} for _ in asked]
    for (at, topic), (first, second, weight) in zip(sums.index, sums.to_numpy().tolist(), strict=True):
        by_topic[at][topic] = (first / weight, second / weight)

    places = table.groupby("comparison").indices
    for at, (group, measure, usable) in enumerate(asked):
        own = places[at]
        strata, sizes = Strata(shares[own], effective_n[own]), n[own].sum(axis=0)
        counts = (strata.mean(amount[own] / n[own]) * sizes for amount in (count, least, most))
        first, second = (
            _pooled_share(measure.category, *side)
            for side in zip(*counts, sizes, strata.sizes.sum(axis=0), strict=True)
        )
        pairs, sides = [pair for pair, _ in usable], (int(sizes[0]), int(sizes[1]))
        yield group, Comparison(pairs, measure.feature, first, second, difference_of(strata), sides, by_topic[at])


def _strata_table(asked: Sequence[tuple[Measure, Sequence[tuple[Pair, tuple[Share, Share]]]]]) -> "DataFrame":
    """A row for each comparison and second sample, with each of `_AMOUNTS` for the two sides."""
    import pandas as pd

    rows = [
        (at, pair.second.key.topic, str(pair.second.key), side, sample.key.variant, *_amounts(sample, measure, share))
        for at, (measure, usable) in enumerate(asked)
        for pair, shares in usable
        for side, (sample, share) in enumerate(zip(pair, shares, strict=True))
    ]
    levels = ["comparison", "topic", "stratum", "side"]
    table = pd.DataFrame(rows, columns=[*levels, "variant", *_AMOUNTS]).drop_duplicates([*levels, "variant"])
    return pd.DataFrame(table.groupby(levels)[_AMOUNTS].sum().unstack("side"))


def _amounts(sample: Sample, measure: Measure, share: Share) -> tuple[float, ...]:
    score = sample.scores.features[measure.feature]
    # A range that is not known must not pass for a count that is certain.
    unknown = share.count if score.certain else float("inf")
    least, most = (unknown if end is None else end for end in (share.least, share.most))
    return share.count, least, most, score.n, share.effective_n


def _pooled_share(category: str, count: float, least: float, most: float, n: float, effective_n: float) -> Share:
    share = share_from_count(category, count, int(n), effective_n)
    if most < float("inf"):
        share.least, share.most = float(least), float(most)
    return share


def _shares(pair: Pair, measure: Measure) -> tuple[Share, Share] | None:
    first, second = (_share(sample, measure) for sample in pair)
    return (first, second) if first and second else None


def _share(sample: Sample, measure: Measure) -> Share | None:
    """In the coder's own categories where it can be, since two references may mean different things by 'white'."""
    score = sample.scores.features.get(measure.feature)
    if score is None or measure.feature in sample.header.rules.fixed:
        return None
    finest = (share for share in score.breakdown if share.category == measure.category)
    return next(finest, None) or share_of(score, measure.category)
