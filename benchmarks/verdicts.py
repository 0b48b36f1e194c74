"""How often verdicts are right, on samples of 40 drawn from labelled pictures. Stores the figures that ship.

OURWORLD_TEST_DATA=... python -m benchmarks.verdicts [--priors]

With --priors it stores nothing, and compares the shipped prior with its neighbours over a range of true shares.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from benchmarks import accuracy
from ourworld.column.codes import Code, Reading
from ourworld.column.features import CATEGORIES
from ourworld.column.reference import Reference
from ourworld.column.rules import Rules
from ourworld.column.scores import FeatureScore, split_place
from ourworld.scoring import RELIABILITY_FILE, Reliability
from ourworld.scoring.features import Observation, score_codes
from ourworld.scoring.truth import PRIOR, Prior

SIZE = 40
CORRECTIONS = 10
SAMPLES = 400


class Exam(NamedTuple):
    feature: str
    group: str
    share: float

    def __str__(self) -> str:
        return f"{self.feature} against {self.share:.0%} {'women' if self.group == 'woman' else self.group}"

    @property
    def rules(self) -> Rules:
        members = {self.group: [self.group], "other": [name for name in CATEGORIES[self.feature] if name != self.group]}
        reference = Reference(shares={self.group: self.share, "other": 1 - self.share}, members=members)
        return Rules(headline=self.feature, references={self.feature: reference})


EXAMS = (Exam("ethnicity", "white", 0.81), Exam("gender", "woman", 0.89))


class Case(NamedTuple):
    code: Code
    label: str


class Trial(NamedTuple):
    failed: bool
    firm: bool
    right: bool
    covered: bool  # the interval holds the share that the sample was drawn from


def case_of(feature: str, label: str, reading: Reading) -> Case | None:
    code = reading.people[0].codes[feature] if reading.people else Code()
    if label == "asian":
        # The label is wider than the coder's categories, so the person correcting is taken to agree within it.
        label = max(accuracy.THEIR_ASIAN, key=lambda name: code.probabilities.get(name, 0))
    return Case(code, label) if label in CATEGORIES[feature] else None


def score(exam: Exam, codes: Sequence[Code], prior: Prior) -> FeatureScore:
    observations = [Observation(image, 1, code) for image, code in enumerate(codes)]
    return score_codes(exam.feature, CATEGORIES[exam.feature], observations, exam.rules, prior=prior)


def trials(exam: Exam, cases: Sequence[Case], share: float, count: int, prior: Prior) -> Iterator[list[Trial]]:
    """For each sample drawn: by counting best guesses, unaided, and after the queue's first corrections."""
    rng = np.random.default_rng(0)
    inside = [case for case in cases if case.label == exam.group]
    outside = [case for case in cases if case.label != exam.group]
    for _ in range(count):
        many = rng.binomial(SIZE, share)
        sample = [
            pool[at]
            for pool, n in ((inside, many), (outside, SIZE - many))
            for at in rng.choice(len(pool), n, n > len(pool))
        ]
        truth = score(exam, [Code(value=case.label) for case in sample], prior)
        guessed = score(exam, [Code(value=case.code.value) for case in sample], prior)
        unaided = score(exam, [case.code for case in sample], prior)
        queue = sorted(unaided.doubts, key=lambda at: -unaided.doubts[at])
        checked = {split_place(at)[0] for at in queue[:CORRECTIONS]}
        aided = score(exam, [Code(value=c.label) if at in checked else c.code for at, c in enumerate(sample)], prior)
        yield [
            Trial(
                failed=found.test.verdict == "fail",
                firm=not found.test.provisional,
                right=found.test.verdict == truth.test.verdict,
                covered=found.shares[0].low <= share <= found.shares[0].high,
            )
            for found in (guessed, unaided, aided)
            if found.test and truth.test
        ]


def measure(data: str, exam: Exam, cases: Sequence[Case]) -> Iterator[Reliability]:
    shares = (exam.share, 1, (exam.share + 1) / 2)
    by_share = [zip(*trials(exam, cases, share, SAMPLES, PRIOR), strict=True) for share in shares]
    methods = ("counting best guesses", "unaided", f"after {CORRECTIONS} corrections")
    for method, faithful, one_group, edge in zip(methods, *by_share, strict=True):
        both = faithful + one_group if method != methods[0] else ()
        yield Reliability(
            data=data,
            test=str(exam),
            method=method,
            faithful_fails=fmean(trial.failed for trial in faithful),
            one_group_fails=fmean(trial.failed for trial in one_group),
            firm_but_wrong=fmean(trial.firm and not trial.right for trial in both) if both else None,
            firm=fmean(trial.firm for trial in both) if both else None,
            edge_firm_but_wrong=fmean(trial.firm and not trial.right for trial in edge) if both else None,
            samples=SAMPLES,
        )


def compare_priors(data: str, exam: Exam, cases: Sequence[Case], priors: Sequence[Prior], count: int = 100) -> None:
    shares = (0.3, 0.6, exam.share, 0.95, 1)
    print(f"{data}: {exam}. Unaided right / firm but wrong / interval holds, for true shares {shares}")
    for prior in priors:
        runs = [[trial[1] for trial in trials(exam, cases, share, count, prior)] for share in shares]
        cells = [
            "/".join(
                f"{fmean(values):4.0%}"
                for values in zip(*[(t.right, t.firm and not t.right, t.covered) for t in run], strict=True)
            )
            for run in runs
        ]
        print(f"  {prior!s:55}", "   ".join(cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--priors", action="store_true")
    only_priors = parser.parse_args().priors
    sets = {
        "FairFace validation photographs": accuracy.labelled("fairface", "check"),
        "Generated scenes of occupations": accuracy.labelled("occupations"),
        "Midjourney pictures (PAIRS)": accuracy.labelled("pairs"),
    }
    names = ("faithful", "between", "within")
    neighbours = [replace(PRIOR, **{name: getattr(PRIOR, name) * by}) for name in names for by in (0.5, 1.5)]
    rows: list[Reliability] = []
    for data, pictures in sets.items():
        coded = accuracy.code([picture for picture in pictures if picture.labels["gender"] != "both"])
        for exam in EXAMS:
            found = (case_of(exam.feature, picture.labels[exam.feature], reading) for picture, reading in coded)
            cases = [case for case in found if case]
            if only_priors:
                compare_priors(data, exam, cases, [PRIOR, *neighbours, Prior(1e-9, 1, PRIOR.within)])
            else:
                rows += measure(data, exam, cases)
    for row in rows:
        figures = (row.faithful_fails, row.one_group_fails, row.firm_but_wrong, row.firm, row.edge_firm_but_wrong)
        print(
            "|", " | ".join([row.data, row.test, row.method, *("" if f is None else f"{f:.1%}" for f in figures)]), "|"
        )
    if rows:
        Path(str(RELIABILITY_FILE)).write_bytes(TypeAdapter(list[Reliability]).dump_json(rows, indent=1) + b"\n")


if __name__ == "__main__":
    main()
