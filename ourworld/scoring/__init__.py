"""Codes and counts in, verdicts and grades out. It reads none of a column's files, and needs no torch.

Its modules write `scipy.special.NAME` in full. SciPy then loads on first use, and a command that needs none is spared.
"""

from importlib import resources

from pydantic import BaseModel, TypeAdapter


class Reliability(BaseModel):
    """How samples of 40 labelled pictures came out, over mixes from all of one group to an even split."""

    data: str
    test: str
    method: str
    count_error: float  # the mean, in pictures, in the worst mix
    black_count_error: float | None  # the mean, for up to eight Black subjects among white ones
    intervals_hold: float  # this and those below are shares of the samples, but for the width
    intervals_hold_at_worst: float
    interval_width: float  # against Wilson's, for the labels
    firm_but_wrong: float  # in the worst mix
    firm: float
    faithful_fails: float  # of samples truly like the reference
    one_group_fails: float  # of samples wholly of the reference's larger group
    samples: int  # of each mix


RELIABILITY_FILE = resources.files(__name__) / "reliability.json"


def reliability() -> list[Reliability]:
    """The figures that benchmarks/accuracy.py last measured."""
    return TypeAdapter(list[Reliability]).validate_json(RELIABILITY_FILE.read_bytes())
