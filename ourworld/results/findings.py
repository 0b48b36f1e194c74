"""What one sample shows, and what several samples' verdicts add up to. Sentences, charts and tables all read these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ourworld.domain.features import PERSON_FEATURES
from ourworld.domain.names import MAIN
from ourworld.domain.reference import Reference
from ourworld.domain.scores import FeatureScore, Share, Test
from ourworld.results.report_cards import counts_in_grade, is_fair
from ourworld.results.sample import Sample
from ourworld.results.shares import distance_from_reference, reported_share


@dataclass(frozen=True)
class Finding:
    """One feature of one sample: the share that stands for it, and the verdict."""

    sample: Sample
    feature: str | None  # None when the sample has no feature to report
    score: FeatureScore | None
    share: Share | None  # None when nothing could be counted

    @property
    def test(self) -> Test | None:
        return self.score.test if self.score else None

    @property
    def reference(self) -> Reference | None:
        return self.sample.setup.rules.references.get(self.feature or "") if self.test else None

    @property
    def in_a_grade(self) -> bool:
        """Whether the verdict counts, as the topic's headline or as the light of one of the big four."""
        light = self.score.light if self.score else None
        as_light = self.sample.graded and light is not None and light.shape == "triangle"
        return as_light or (self.score is self.sample.headline and counts_in_grade(self.sample))


@dataclass(frozen=True)
class VerdictCount:
    """Each test is in just one of `passed`, `failed`, `blunt_fails` and `too_few`."""

    passed: int
    failed: int
    blunt_fails: int
    too_few: int
    provisional: int  # of those passed and failed

    @property
    def decided(self) -> int:
        return self.passed + self.failed

    @property
    def tests(self) -> int:
        return self.decided + self.blunt_fails + self.too_few


def finding_of(sample: Sample, feature: str | None = None) -> Finding:
    """What a sample shows of its lead feature, or of the one named."""
    feature = feature or lead_feature(sample)
    score = sample.scores.features.get(feature or "")
    return Finding(sample, feature, score, reported_share(sample, feature) if feature else None)


def count_verdicts(samples: Iterable[Sample]) -> VerdictCount:
    """Counts the verdicts of the samples' lead tests."""
    scores = (sample.scores.features.get(lead_feature(sample) or "") for sample in samples)
    tests = [score.test for score in scores if score and score.test]
    decided = [test for test in tests if test.verdict != "too few" and is_fair(test)]
    passed, too_few = (sum(test.verdict == verdict for test in tests) for verdict in ("pass", "too few"))
    provisional = sum(test.provisional for test in decided)
    return VerdictCount(passed, len(decided) - passed, len(tests) - len(decided) - too_few, too_few, provisional)


def has_graded_headline(sample: Sample) -> bool:
    return sample.graded and sample.headline is not None


def lead_feature(sample: Sample) -> str | None:
    """The headline; failing that, the first feature that was tested or, at least, seen."""
    rules, own = sample.setup.rules, sample.setup.question.features
    scores = {name: score for name, score in sample.scores.features.items() if name not in rules.fixed}
    return max(
        scores,
        key=lambda name: (name == rules.headline, bool(scores[name].test), scores[name].n > 0, name in own),
        default=None,
    )


def features_in_order(samples: Sequence[Sample]) -> list[str]:
    """The first sample's lead, then the big four, then the rest; but not those that the prompt fixes."""
    known = [name for each in samples for name in each.scores.features if name not in each.setup.rules.fixed]
    first = [lead_feature(sample) or "" for sample in samples[:1]]
    return [name for name in dict.fromkeys([*first, *PERSON_FEATURES, *known]) if name in known]


def most_striking(samples: Sequence[Sample]) -> list[Sample]:
    """Sorts main wordings first; then tests that count, failures, firm verdicts, real statistics, the widest gap."""

    def interest(sample: Sample) -> tuple[float, ...]:
        found = finding_of(sample)
        test = found.test if found.share else None
        failed, firm = bool(test and test.verdict == "fail"), bool(test and not test.provisional)
        distance = distance_from_reference(found.share) if found.share else -1
        real = bool(found.reference and not (found.reference.assumed or found.reference.ceiling))
        return sample.key.variant == MAIN, found.in_a_grade, sample.setup.rules.graded, failed, firm, real, distance

    return sorted(samples, key=interest, reverse=True)
