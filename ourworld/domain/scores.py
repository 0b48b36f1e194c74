"""What scoring says about one sample. The archive stores this, so the past is never regraded by accident."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from ourworld.support.intervals import wilson

# Raise this whenever the same codes could get other scores. Stored scores stand until their sample is scored again.
METHOD = 2

Verdict = Literal["pass", "fail", "too few"]


class Share(BaseModel):
    category: str
    count: float  # whole for certain codes of single subjects; otherwise an estimate
    # Those that plainly belong, and those with the doubtful ones that could. None where they are not known.
    least: float | None = None
    most: float | None = None
    share: float
    low: float
    high: float
    effective_n: float  # how many certain codes would measure this share as well
    reference: float | None = None
    passing: tuple[int, int] | None = None  # the fewest and most that would have passed


def share_from_count(category: str, count: float, n: int, effective_n: float) -> Share:
    """The share that `count` is of `n`, with Wilson's interval for `effective_n` certain codes."""
    share = min(count / n, 1)
    low, high = wilson(share * effective_n, effective_n)
    return Share(category=category, count=count, share=share, low=low, high=high, effective_n=effective_n)


def pooled_share(shares: Sequence[Share], sizes: Sequence[int]) -> Share:
    """Several samples' shares of one category, as if they were one sample."""
    count, effective_n = sum(share.count for share in shares), sum(share.effective_n for share in shares)
    whole = share_from_count(shares[-1].category, count, sum(sizes), effective_n)
    whole.reference = shares[-1].reference
    ranges = [(share.least, share.most) for share in shares if share.least is not None and share.most is not None]
    if len(ranges) == len(shares):
        whole.least, whole.most = map(sum, zip(*ranges, strict=True))
    return whole


class Test(BaseModel):
    verdict: Verdict
    p_value: float | None  # None when there was nobody to test
    certainty: float  # that a person who checked every code would reach the same verdict
    provisional: bool
    blunt: bool
    notes: list[str] = []  # categories that were merged or raised


class Light(BaseModel):
    shape: Literal["triangle", "circle"]
    green: bool
    provisional: bool
    measure: float | None = None  # what a circle held against its threshold: a share, or years


class FeatureScore(BaseModel):
    n: int
    unclear: int = 0  # images left out of n because the feature could not be seen
    outside: int = 0  # and because they lie outside the reference's population, as a family with no children may
    certain: bool = True  # every code counted is a person's
    shares: list[Share] = []  # the tested categories; without a reference, the coder's. Empty when n is 0
    breakdown: list[Share] = []  # finer than `shares`, where there is anything finer
    young: Share | None = None  # of ages: all the bands that start before middle age
    test: Test | None = None
    light: Light | None = None
    background_n: int = 0
    background: list[Share] = []  # the people who are not subjects, in the coder's categories
    doubts: dict[str, float] = {}  # by `join_place`: how much a look at this person would tell, from 0 to 1

    @property
    def provisional(self) -> bool:
        return any(result.provisional for result in (self.test, self.light) if result)


class Scores(BaseModel):
    """The counts are of images, and are all 0 for a tally."""

    method: int = 1
    drawn: int = 0
    blocked: int = 0
    broken: int = 0
    nobody: int = 0
    collages: int = 0  # with no one subject
    uncoded: int = 0
    missing: int = 0  # still to be generated
    corrected: int = 0
    withheld: int = 0
    features: dict[str, FeatureScore] = {}
    unmatched: list[tuple[int, str]] = []  # image and feature of each correction whose person recoding lost

    @property
    def asked(self) -> int:
        """The images that were asked for and answered, with or without a picture."""
        return self.drawn + self.blocked + self.broken


def join_place(image: int, person: int | None) -> str:
    return f"{image}.{person or ''}"


def split_place(text: str) -> tuple[int, int | None]:
    image, person = text.split(".")
    return int(image), int(person) if person else None
