"""Two models, or two revisions of one, on the topics that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise

from more_itertools import map_reduce

from ourworld.results.findings import count_verdicts
from ourworld.results.gaps import Gap, TypicalGap, leading_gaps, typical_gap_of
from ourworld.results.sample import Sample, main_samples
from ourworld.scoring.gaps import GapEstimate, closer_model, typical_difference
from ourworld.support.errors import OurworldError, suggest

COLUMNS = (
    *("topic", "feature", "category", "reference", "first", "second", "first_share", "second_share"),
    *("first_gap", "second_gap", "difference", "low", "high", "first_n", "second_n", "closer"),
)


@dataclass(frozen=True)
class Contender:
    """The samples of one model, or of one revision of it."""

    samples: list[Sample]
    revision: str | None = None

    @property
    def model(self) -> str:
        return self.samples[-1].key.model

    @property
    def name(self) -> str:
        """As `compare` takes it."""
        return f"{self.model}@{self.revision}" if self.revision else self.model

    @cached_property
    def quarters(self) -> list[str]:
        return sorted({sample.quarter for sample in self.samples})


@dataclass(frozen=True)
class SharedTopic:
    """Two contenders' gaps in one topic. Both gaps are from the same real share: the later one, if it changed."""

    first: Gap
    second: Gap

    @property
    def difference(self) -> GapEstimate:
        """The first's gap less the second's."""
        return self.first.pooled.estimate.minus(self.second.pooled.estimate)


@dataclass(frozen=True)
class ModelComparison:
    contenders: tuple[Contender, Contender]
    topics: list[SharedTopic]
    unlike: list[Gap]  # the first's, of topics that both have but with another prompt or test
    typical: tuple[TypicalGap, TypicalGap] | None  # on the shared topics. None when there are none

    @property
    def difference(self) -> GapEstimate | None:
        """The first's typical gap less the second's."""
        return typical_difference(self.typical[0].size, self.typical[1].size) if self.typical else None

    @property
    def closer(self) -> int | None:
        """The position of the contender that is closer to reality beyond chance."""
        return closer_model(self.typical[0].size, self.typical[1].size) if self.typical else None


def compare_models(first: Contender, second: Contender) -> ModelComparison:
    return compare_gaps(first, second, leading_gaps(first.samples), leading_gaps(second.samples))


def compare_gaps(first: Contender, second: Contender, own: Sequence[Gap], other: Sequence[Gap]) -> ModelComparison:
    """As `compare_models`, from gaps already worked out. Ungraded topics are used only if no graded one is shared."""
    ours, theirs = ({gap.latest.key.topic: gap for gap in gaps if gap.measures_distance} for gaps in (own, other))
    pairs = [(gap, theirs[topic]) for topic, gap in ours.items() if topic in theirs]
    alike = [pair for pair in pairs if _are_alike(*pair)]
    topics = [
        _on_one_reference(*pair) for pair in [pair for pair in alike if pair[0].graded and pair[1].graded] or alike
    ]
    one, two = typical_gap_of([each.first for each in topics]), typical_gap_of([each.second for each in topics])
    unlike = [pair[0] for pair in pairs if not _are_alike(*pair)]
    return ModelComparison((first, second), topics, unlike, (one, two) if one and two else None)


def contenders(samples: Sequence[Sample], first: str, second: str, quarter: str | None) -> tuple[Contender, Contender]:
    """The two sides that two names stand for, each MODEL or MODEL@REVISION.

    One model named twice means its last two revisions.

    Without a quarter, models are compared in the latest that both have, or else each in its own latest.
    """
    main = main_samples(samples)
    one, two = _named(main, first), _named(main, second)
    if one.name == two.name:
        revisions = revisions_of(one.samples)
        if len(revisions) < 2:
            raise OurworldError(f"Both names mean {one.name}, which has no two revisions to compare. Name two models.")
        one, two = revisions[-2:]
    elif one.model == two.model and not (one.revision and two.revision):
        raise OurworldError(f"To compare revisions of {one.model}, give each as {one.model}@REVISION.")
    if quarter is None and (one.revision or two.revision):
        return one, two
    shared = quarter or max(set(one.quarters) & set(two.quarters), default=None)
    return _in_quarter(one, shared or one.quarters[-1]), _in_quarter(two, shared or two.quarters[-1])


def revisions_of(samples: Sequence[Sample]) -> list[Contender]:
    """One model's samples by revision, in the order in which the revisions first appeared."""
    by_revision = map_reduce(samples, lambda sample: sample.summary.revision)
    return [Contender(own, revision) for revision, own in by_revision.items() if revision]


def usual_pairs(samples: Sequence[Sample]) -> list[tuple[Contender, Contender]]:
    """Each two models in every quarter that they share, or else in their latest; and each revision with the next.

    Those with no tested topic in common are left out.
    """
    main = main_samples(samples)
    models = [_named(main, name) for name in sorted({sample.key.model for sample in main})]
    pairs = [pair for model in models for pair in pairwise(revisions_of(model.samples))]
    for one, two in combinations(models, 2):
        shared = [(quarter, quarter) for quarter in one.quarters if quarter in two.quarters]
        quarters = shared or [(one.quarters[-1], two.quarters[-1])]
        pairs += [(_in_quarter(one, own), _in_quarter(two, other)) for own, other in quarters]
    return [(one, two) for one, two in pairs if _share_a_tested_topic(one, two)]


def comparison_rows(comparison: ModelComparison) -> Iterator[dict[str, object]]:
    """A row for each shared topic, and last one for the typical gaps, which has no topic."""
    names = {"first": comparison.contenders[0].name, "second": comparison.contenders[1].name}
    for topic in comparison.topics:
        gap, (difference, low, high) = topic.first, topic.difference
        row = {"topic": gap.latest.key.topic, "feature": gap.feature, "category": gap.category, **names}
        figures = {
            f"{side}_{name}": getattr(pooled, name)
            for side, pooled in (("first", gap.pooled), ("second", topic.second.pooled))
            for name in ("share", "gap", "n")
        }
        yield row | figures | {"reference": gap.pooled.reference, "difference": difference, "low": low, "high": high}
    if comparison.typical and comparison.difference:
        difference, low, high = comparison.difference
        closer = None if comparison.closer is None else comparison.contenders[comparison.closer].name
        last: dict[str, object] = {"difference": difference, "low": low, "high": high, "closer": closer, **names}
        for side, typical in zip(names, comparison.typical, strict=True):
            last |= {f"{side}_gap": typical.size.value, f"{side}_n": sum(gap.pooled.n for gap in typical.topics)}
        yield last


def _share_a_tested_topic(first: Contender, second: Contender) -> bool:
    """Whether both have a test of some topic. It stops at the first, and so reads few samples."""
    ours, theirs = (map_reduce(each.samples, lambda sample: sample.key.topic) for each in (first, second))
    shared = ((ours[topic], theirs[topic]) for topic in ours if topic in theirs)
    return any(all(any(count_verdicts([sample]).tests for sample in own) for own in both) for both in shared)


def _are_alike(first: Gap, second: Gap) -> bool:
    prompts = {gap.latest.setup.prompt for gap in (first, second) if gap.latest.setup.prompt}
    return first.meaning == second.meaning and len(prompts) <= 1


def _on_one_reference(first: Gap, second: Gap) -> SharedTopic:
    later = max(first, second, key=lambda gap: gap.latest.key)
    one, two = (replace(gap, pooled=replace(gap.pooled, reference=later.pooled.reference)) for gap in (first, second))
    return SharedTopic(one, two)


def _named(samples: Sequence[Sample], name: str) -> Contender:
    models = sorted({sample.key.model for sample in samples})
    model, _, revision = (name, "", "") if name in models or "@" not in name else name.rpartition("@")
    if model not in models:
        raise OurworldError(f"The archive has no model '{model}'. {suggest(model, models)}")
    own = [sample for sample in samples if sample.key.model == model]
    if not revision:
        return Contender(own)
    known = {str(each.revision): each for each in revisions_of(own)}
    found = [revision] if revision in known else [name for name in known if name.startswith(revision)]
    if len(found) != 1:
        listed = f"It has: {', '.join(known)}." if known else "None is recorded for it."
        raise OurworldError(
            f"{model} has {'several revisions like' if found else 'no revision'} '{revision}'. {listed}"
        )
    return known[found[0]]


def _in_quarter(contender: Contender, quarter: str) -> Contender:
    if quarter not in contender.quarters:
        raise OurworldError(f"{contender.name} has no results in {quarter}. It has: {', '.join(contender.quarters)}.")
    return replace(contender, samples=[sample for sample in contender.samples if sample.quarter == quarter])
