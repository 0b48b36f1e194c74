"""The gap: the share that a model drew, pooled over weeks, less the real share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ourworld.domain.reference import Reference
from ourworld.domain.scores import Share, pooled_share
from ourworld.results.findings import lead_feature
from ourworld.results.sample import Sample, by_model_and_topic
from ourworld.results.shares import followed_share, share_of
from ourworld.scoring.exact import SIGNIFICANCE
from ourworld.scoring.gaps import GapEstimate, Imbalance, Pooled, Totals, estimate_typical_gap, imbalance, totals_of

# Fewer than a verdict needs: the interval allows for small samples, and has been checked down to this size.
LEAST_IMAGES = 5


@dataclass(frozen=True)
class Gap:
    """One category of one feature, over one model's samples of one topic."""

    samples: list[Sample]  # those that were pooled, oldest first
    weekly: list[Share]  # each one's share
    feature: str
    pooled: Pooled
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
        pooled = self.pooled
        figures = {"low": pooled.estimate.low, "high": pooled.estimate.high, "effective_n": pooled.effective_n}
        sizes = [sample.scores.features[self.feature].n for sample in self.samples]
        return pooled_share(self.weekly, sizes).model_copy(update=figures | {"reference": pooled.reference})

    @property
    def reference(self) -> Reference:
        return self.latest.setup.rules.references[self.feature]

    @property
    def graded(self) -> bool:
        return self.latest.graded and self.feature == self.latest.setup.rules.headline

    @property
    def measures_distance(self) -> bool:
        """Whether it can stand in a typical gap. A ceiling is no real share, so nothing can be far below it."""
        return self.leads and not self.reference.ceiling and self.pooled.n >= LEAST_IMAGES

    @property
    def too_few_for_a_verdict(self) -> bool:
        return self.pooled.n < self.latest.setup.rules.min_images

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
    size: GapEstimate
    imbalance: Imbalance | None


def gaps_of(samples: Iterable[Sample]) -> list[Gap]:
    """Every tested category of each model's main samples of each topic, pooled over all the weeks given."""
    return [gap for own in by_model_and_topic(samples).values() for gap in _topic_gaps(own, only_lead=False)]


def leading_gaps(samples: Iterable[Sample]) -> list[Gap]:
    """The gap that stands for each model's topic. It is chosen without looking at the images."""
    return [gap for own in by_model_and_topic(samples).values() for gap in _topic_gaps(own, only_lead=True)]


def typical_gap_of(topics: Sequence[Gap]) -> TypicalGap | None:
    """The typical gap, from one gap for each topic."""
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
    clear = [
        gap
        for gap in gaps
        if gap.measures_distance
        and not gap.too_few_for_a_verdict  # or it would be called clear beside "too few to tell"
        and gap.pooled.differs_from(gap.pooled.reference, SIGNIFICANCE / len(gaps))
        and not gap.pooled.estimate.low <= gap.pooled.reference <= gap.pooled.estimate.high
    ]
    return max(clear, key=lambda gap: abs(gap.pooled.gap), default=None)


def _topic_gaps(weeks: Sequence[Sample], *, only_lead: bool) -> Iterator[Gap]:
    """The gaps of one model's topic. Each pools the weeks that measured its category as the latest did."""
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
                (sample, share, totals_of(share, score.n))
                for sample, score in tested
                if sample.setup.prompt == latest.setup.prompt
                and _meaning(sample, feature, category) == _meaning(latest, feature, category)
                and (share := share_of(score, category))
            ]
            samples, weekly, totals = map(list, zip(*same, strict=True))
            pooled = Pooled(Totals(*map(sum, zip(*totals, strict=True))), weekly[-1].reference or 0)
            yield Gap(samples, weekly, feature, pooled, feature == lead and category == followed.category)


def _meaning(sample: Sample, feature: str, category: str) -> tuple[object, ...]:
    members = sample.setup.rules.references[feature].members.get(category, ())
    return feature, category, sorted(members), sample.setup.question.everyone
