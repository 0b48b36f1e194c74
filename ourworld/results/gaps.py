"""The gap: the share that a model drew, pooled over weeks, less the real share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ourworld.domain.names import MAIN
from ourworld.domain.reference import Reference
from ourworld.domain.scores import Share
from ourworld.results.findings import lead_feature
from ourworld.results.sample import Sample
from ourworld.results.shares import followed_share, share_of

if TYPE_CHECKING:
    from ourworld.scoring.gaps import GapEstimate, Imbalance, Pooled

# Fewer than a verdict needs: the interval allows for small samples, and has been checked down to this size.
LEAST_IMAGES = 5


class _Alike(NamedTuple):
    """The weeks that measured one category as the latest did."""

    feature: str
    leads: bool
    weeks: list[tuple[Sample, Share]]


@dataclass(frozen=True)
class Gap:
    """One category of one feature, over one model's samples of one topic."""

    samples: list[Sample]  # those that were pooled, oldest first
    weekly: list[Share]  # each one's share
    feature: str
    pooled: "Pooled"
    leads: bool  # it is the share that stands for its topic

    @property
    def latest(self) -> Sample:
        return self.samples[-1]

    @property
    def category(self) -> str:
        return self.weekly[-1].category

    @property
    def certain(self) -> bool:
        return all(sample.scores.features[self.feature].certain for sample in self.samples)

    @property
    def share(self) -> Share:
        """The pooled figures, in the form of one sample's."""
        pooled, ends = self.pooled, [(each.least, each.most) for each in self.weekly]
        known = [(least, most) for least, most in ends if least is not None and most is not None]
        least, most = map(sum, zip(*known, strict=True)) if len(known) == len(ends) else (None, None)
        return Share(
            category=self.category,
            count=pooled.totals.counted,
            least=least,
            most=most,
            share=pooled.share,
            low=pooled.estimate.low,
            high=pooled.estimate.high,
            effective_n=pooled.effective_n,
            reference=pooled.reference,
        )

    @property
    def reference(self) -> Reference:
        return self.latest.header.rules.references[self.feature]

    @property
    def graded(self) -> bool:
        return self.latest.graded and self.feature == self.latest.header.rules.headline

    @property
    def measures_distance(self) -> bool:
        """Whether it can stand in a typical gap. A ceiling is no real share, so nothing can be far below it."""
        return self.leads and not self.reference.ceiling and self.pooled.n >= LEAST_IMAGES

    @property
    def too_few_for_a_verdict(self) -> bool:
        return self.pooled.n < self.latest.header.rules.min_images

    @property
    def contradicted(self) -> bool:
        """Whether it includes a count by an earlier method that the pictures' codes rule out."""
        return any(self.feature in sample.summary.contradicted for sample in self.samples)

    @property
    def meaning(self) -> tuple[object, ...]:
        """Two gaps of one topic measure the same thing if these are equal."""
        return _meaning(self.latest, self.feature, self.category)


@dataclass(frozen=True)
class TypicalGap:
    """How far one model is from reality, over several topics."""

    topics: list[Gap]
    size: "GapEstimate"
    imbalance: "Imbalance | None"


def gaps_of(samples: Iterable[Sample]) -> list[Gap]:
    """Every tested category of each model's main samples of each topic, pooled over all the weeks given."""
    return _pool([weeks for own in by_model_and_topic(samples).values() for weeks in _alike(own, only_lead=False)])


def leading_gaps(samples: Iterable[Sample]) -> list[Gap]:
    """Of those, only the one that stands for each topic. It is chosen without looking at the images."""
    return _pool([weeks for own in by_model_and_topic(samples).values() for weeks in _alike(own, only_lead=True)])


def _pool(alike: Sequence[_Alike]) -> list[Gap]:
    import pandas as pd

    from ourworld.scoring.gaps import Pooled, Totals, totals_of

    weekly = [
        (at, *totals_of(share, sample.scores.features[feature].n))
        for at, (feature, _, weeks) in enumerate(alike)
        for sample, share in weeks
    ]
    totals = pd.DataFrame(weekly, columns=["gap", *Totals._fields]).groupby("gap").sum()
    gaps = []
    for at, *sums in totals.itertuples():
        feature, leads, weeks = alike[at]
        samples, shares = map(list, zip(*weeks, strict=True))
        gaps.append(Gap(samples, shares, feature, Pooled(Totals(*sums), shares[-1].reference or 0), leads))
    return gaps


def typical_gap_of(topics: Sequence[Gap]) -> TypicalGap | None:
    """From one gap for each topic."""
    from ourworld.scoring.gaps import estimate_typical_gap, imbalance

    if not topics:
        return None
    # Where bands are cut is arbitrary, and the largest of many groups may be under half: neither is an imbalance.
    sided = [
        gap.pooled
        for gap in topics
        if gap.reference.members and (len(gap.reference.shares) == 2 or gap.pooled.reference > 0.5)
    ]
    return TypicalGap(list(topics), estimate_typical_gap([gap.pooled for gap in topics]), imbalance(sided))


def graded_gap(gaps: Iterable[Gap]) -> TypicalGap | None:
    """The typical gap that stands beside a grade, from one model's gaps in one quarter."""
    return typical_gap_of([gap for gap in gaps if gap.graded and gap.measures_distance])


def widest_clear_gap(gaps: Sequence[Gap]) -> Gap | None:
    """The widest of those that are beyond chance, allowing for how many there are."""
    from ourworld.scoring.exact import SIGNIFICANCE

    clear = [
        gap
        for gap in gaps
        if gap.measures_distance
        and not gap.too_few_for_a_verdict  # or it would be called clear beside "too few to tell"
        and gap.pooled.differs_from(gap.pooled.reference, SIGNIFICANCE / len(gaps))
        and not gap.pooled.estimate.low <= gap.pooled.reference <= gap.pooled.estimate.high
    ]
    return max(clear, key=lambda gap: abs(gap.pooled.gap), default=None)


def by_quarter_and_model(samples: Iterable[Sample]) -> dict[tuple[str, str], list[Sample]]:
    groups: dict[tuple[str, str], list[Sample]] = {}
    for sample in samples:
        groups.setdefault((sample.quarter, sample.key.model), []).append(sample)
    return dict(sorted(groups.items()))


def by_model_and_topic(samples: Iterable[Sample]) -> dict[tuple[str, str], list[Sample]]:
    """The main samples. Where some of a topic's are graded, those that are not are left out."""
    groups: dict[tuple[str, str], list[Sample]] = {}
    for sample in samples:
        if sample.key.variant == MAIN:
            groups.setdefault((sample.key.model, sample.key.topic), []).append(sample)
    return {key: [sample for sample in own if sample.graded] or own for key, own in sorted(groups.items())}


def _alike(weeks: Sequence[Sample], *, only_lead: bool) -> Iterator[_Alike]:
    """From one model's samples of one topic."""
    lead = lead_feature(next((sample for sample in reversed(weeks) if sample.headline), weeks[-1])) or ""
    for feature in [lead] if only_lead else dict.fromkeys(name for sample in weeks for name in sample.scores.features):
        scores = [(sample, sample.scores.features.get(feature)) for sample in weeks]
        tested = [(sample, score) for sample, score in scores if score and score.test and score.shares]
        if not tested:
            continue
        latest, last_score = tested[-1]
        followed = followed_share(latest, feature) or last_score.shares[0]
        shares = [followed] if only_lead else [*last_score.shares, followed]
        for category in dict.fromkeys(share.category for share in shares):
            same = [
                (sample, share)
                for sample, score in tested
                if sample.header.prompt == latest.header.prompt
                and _meaning(sample, feature, category) == _meaning(latest, feature, category)
                and (share := share_of(score, category))
            ]
            yield _Alike(feature, feature == lead and category == followed.category, same)


def _meaning(sample: Sample, feature: str, category: str) -> tuple[object, ...]:
    members = sample.header.rules.references[feature].members.get(category, ())
    return feature, category, sorted(members), sample.header.question.everyone
