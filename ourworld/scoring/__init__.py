"""Codes and counts in, verdicts and grades out. It reads none of a column's files, and needs no torch."""

from importlib import resources

from pydantic import BaseModel, TypeAdapter


class Reliability(BaseModel):
    """How verdicts on samples of 40 labelled pictures came out. Each figure is a share of the samples drawn."""

    data: str
    test: str
    method: str
    faithful_fails: float  # of samples truly like the reference
    one_group_fails: float  # of samples wholly of the reference's larger group
    firm_but_wrong: float | None  # of both kinds; None for a method that has no notion of firm
    firm: float | None
    edge_firm_but_wrong: float | None  # of samples drawn half way between the two, where one face can decide
    samples: int  # of each kind


RELIABILITY_FILE = resources.files(__name__) / "reliability.json"


def reliability() -> list[Reliability]:
    """As last measured by benchmarks/verdicts.py."""
    return TypeAdapter(list[Reliability]).validate_json(RELIABILITY_FILE.read_bytes())
