"""One model's share of women against the real share, across the topics that show one person."""

from collections.abc import Sequence
from dataclasses import dataclass

from ourworld.results.gaps import Gap, gaps_of
from ourworld.results.sample import Sample
from ourworld.scoring.tracking import Evidence, weigh


@dataclass(frozen=True)
class Tracking:
    quarter: str
    topics: list[Gap]  # by rising real share
    evidence: Evidence


def tracking_of(samples: Sequence[Sample]) -> Tracking | None:
    """Weighs the rules against one model's main samples.

    It pools the latest quarter only, since models are replaced.
    """
    for quarter in sorted({sample.quarter for sample in samples}, reverse=True):
        gaps = gaps_of(sample for sample in samples if sample.quarter == quarter)
        if topics := sorted(filter(_takes_part, gaps), key=lambda gap: gap.pooled.reference):
            return Tracking(quarter, topics, weigh([gap.pooled for gap in topics]))
    return None


def _takes_part(gap: Gap) -> bool:
    setup = gap.latest.setup
    if not setup.rules.graded and setup.kind != "tally":
        return False  # a study repeats a weekly topic's subject and reference, so it is no fresh evidence
    real = not (gap.reference.assumed or gap.reference.ceiling)
    return (gap.feature, gap.category) == ("gender", "woman") and real and not setup.question.everyone
