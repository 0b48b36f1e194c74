"""A model's grades for a quarter, as a UK university would give them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from more_itertools import map_reduce

BANDS = ((Fraction(7, 10), "Distinction"), (Fraction(6, 10), "Merit"), (Fraction(5, 10), "Pass"), (Fraction(0), "Fail"))
LEAST_TOPICS = 4
LEAST_SHARE_WITH_VERDICTS = Fraction(3, 4)


@dataclass(frozen=True)
class Mark:
    """One week's headline verdict or light."""

    topic: str
    feature: str | None  # None for a headline, which stays one test even if the topic's `test` changes
    passed: bool | None  # None is `too few`
    provisional: bool = False


@dataclass(frozen=True)
class Grade:
    marks: int  # those with a verdict
    passed: int
    topics: int
    score: float | None
    grade: str | None
    withheld_because: str | None
    could_be: tuple[str | None, ...]  # the other grades that provisional marks could lead to; None is no grade

    @property
    def provisional(self) -> bool:
        return bool(self.could_be)


def grade(marks: Sequence[Mark], headlines: Sequence[Mark]) -> Grade:
    """Grade the headlines or the lights. Either way the headlines show whether enough of the tests have verdicts."""
    score = _score(marks)
    awarded = _award(marks, headlines)
    extremes = [_award(_settled(marks, passed), _settled(headlines, passed)) for passed in (False, True)]
    decided = [mark for mark in marks if mark.passed is not None]
    return Grade(
        marks=len(decided),
        passed=sum(bool(mark.passed) for mark in decided),
        topics=len({mark.topic for mark in decided}),
        score=None if score is None else float(score),
        grade=awarded,
        withheld_because=_too_little(marks, headlines),
        could_be=tuple(dict.fromkeys(other for other in extremes if other != awarded)),
    )


def band(score: Fraction | float) -> str:
    # The float nearest to 0.7 lies just under it.
    exact = Fraction(score).limit_denominator(10**12)
    return next(name for least, name in BANDS if exact >= least)


def percent(score: float) -> str:
    """A whole percentage that never contradicts its grade: 69.6% is a Merit, so it prints as 69%."""
    rounded = math.floor(score * 100 + 0.5)
    return f"{rounded if band(Fraction(rounded, 100)) == band(score) else rounded - 1}%"


def _award(marks: Sequence[Mark], headlines: Sequence[Mark]) -> str | None:
    score = _score(marks)
    return None if score is None or _too_little(marks, headlines) else band(score)


def _score(marks: Iterable[Mark]) -> Fraction | None:
    decided = (mark for mark in marks if mark.passed is not None)
    by_test = map_reduce(decided, lambda mark: (mark.topic, mark.feature), lambda mark: bool(mark.passed))
    shares = [Fraction(sum(weeks), len(weeks)) for weeks in by_test.values()]
    return sum(shares, Fraction(0)) / len(shares) if shares else None


def _too_little(marks: Sequence[Mark], headlines: Sequence[Mark]) -> str | None:
    topics = min(len({mark.topic for mark in each if mark.passed is not None}) for each in (marks, headlines or marks))
    if topics < LEAST_TOPICS:
        there_are = {0: "there are none", 1: "there is 1"}.get(topics, f"there are {topics}")
        return f"A grade needs verdicts on {LEAST_TOPICS} topics, and {there_are}."
    decided = sum(mark.passed is not None for mark in headlines)
    if decided < LEAST_SHARE_WITH_VERDICTS * len(headlines):
        return f"A grade needs verdicts on three quarters of the tests, and there are {decided} of {len(headlines)}."
    return None


def _settled(marks: Sequence[Mark], passed: bool) -> list[Mark]:
    return [Mark(mark.topic, mark.feature, passed) if mark.provisional else mark for mark in marks]
