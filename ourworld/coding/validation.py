"""How often the coder agrees with a person: accuracy, confusion and calibration, by subgroup."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import pandas as pd
from more_itertools import map_reduce

from ourworld.coding.labels import ASIAN, ASIAN_GROUPS, Labelled, read_labels
from ourworld.coding.loose_pictures import read_all, readable_images
from ourworld.domain.codes import Code, CoderSettings, Question, Reading
from ourworld.domain.doubt import chances
from ourworld.domain.features import UNCLEAR, band_of
from ourworld.support.intervals import wilson
from ourworld.support.report import Report

_NEAR_ENOUGH = 5  # years from a labelled age
COLUMNS = {
    "accuracy": ("feature", "group", "n", "right", "low", "high", "unclear", "error_years"),
    "confusion": ("feature", "label", "code", "n"),
    "calibration": ("feature", "confidence", "n", "expected", "right"),
}
_CONFIDENCE_EDGES = (0, 0.5, 0.7, 0.9, 0.97, 1)
_MOST_GROUPS = 12
_SHARES = ("right", "low", "high", "unclear", "expected")

_Rows = list[dict[str, object]]


class Check(NamedTuple):
    """One code beside what a person said."""

    feature: str
    code: Code
    label: str
    groups: Mapping[str, str]  # whatever else is known, such as {'model': 'sd-turbo'}
    merged: Collection[str] = ()  # the coder's categories that the labels call 'asian'

    @property
    def value(self) -> str:
        return ASIAN if self.code.value in self.merged else self.code.value

    @property
    def confidence(self) -> float:
        own = self.merged if self.code.value in self.merged else [self.code.value]
        return sum(chance for name, chance in chances(self.feature, self.code.probabilities).items() if name in own)

    @property
    def years_off(self) -> int | None:
        band = band_of(self.label) if self.feature == "age" and self.code.value != UNCLEAR else None
        return max(band[0] - int(self.code.value), int(self.code.value) - band[-1], 0) if band else None

    @property
    def is_right(self) -> bool:
        if self.years_off is None:
            return self.value == self.label
        return self.years_off <= (_NEAR_ENOUGH if self.label.isdigit() else 0)


def agreement_tables(checks: Iterable[Check]) -> dict[str, _Rows]:
    """The three tables of COLUMNS. An `unclear` code counts as wrong, unless the person could not tell either."""
    tables: dict[str, _Rows] = {name: [] for name in COLUMNS}
    for feature, own in map_reduce(checks, lambda check: check.feature).items():
        for group, members in _groups(feature, own).items():
            tables["accuracy"].append({"feature": feature, "group": group, **_accuracy(members)})
        if feature != "age":
            pairs = sorted(Counter((check.label, check.value) for check in own).items())
            tables["confusion"] += [{"feature": feature, "label": a, "code": b, "n": n} for (a, b), n in pairs]
        tables["calibration"] += [{"feature": feature, **row} for row in _calibration(own)]
    return tables


def _groups(feature: str, checks: list[Check]) -> dict[str, list[Check]]:
    kinds: dict[str, dict[str, list[Check]]] = defaultdict(lambda: defaultdict(list))
    for check in checks:
        known = {**check.groups, feature: check.label}
        if "ethnicity" in known and "gender" in known:
            known["ethnicity and gender"] = f"{known['ethnicity']} {known['gender']}"
        for kind, name in known.items():
            if name:
                kinds[kind][f"{kind}: {name}"].append(check)
    groups = {"all": checks}
    for kind, named in kinds.items():
        if len(named) > 1 and (len(named) <= _MOST_GROUPS or kind == "ethnicity and gender"):
            groups |= sorted(named.items())
    return groups


def _accuracy(checks: list[Check]) -> dict[str, object]:
    right = sum(check.is_right for check in checks)
    low, high = wilson(right, len(checks))
    errors = [check.years_off for check in checks if check.years_off is not None]
    return {
        "n": len(checks),
        "right": right / len(checks),
        "low": float(low),
        "high": float(high),
        "unclear": fmean(check.code.value == UNCLEAR for check in checks),
        "error_years": fmean(errors) if errors else None,
    }


def _calibration(checks: list[Check]) -> Iterator[dict[str, object]]:
    sure = [(check.confidence, check) for check in checks if check.code.probabilities]
    for low, high in pairwise(_CONFIDENCE_EDGES):
        if inside := [(confidence, check) for confidence, check in sure if low < confidence <= high]:
            yield {
                "confidence": f"{low:.0%} to {high:.0%}",
                "n": len(inside),
                "expected": fmean(confidence for confidence, _ in inside),
                "right": fmean(check.is_right for _, check in inside),
            }


def checks_of(picture: Labelled, reading: Reading, asian: Collection[str] = ()) -> Iterator[Check]:
    """Where labels say only 'asian', `asian` names the categories that it stands for."""
    codes = next((person.codes for person in reading.people if person.role == "subject"), {})
    labels = {feature: ASIAN if label in asian else label for feature, label in picture.labels.items()}
    for feature, label in labels.items():
        yield Check(feature, codes.get(feature, Code()), label, picture.notes | labels, asian)


def check_folder(folder: Path, subject: str | None, settings: CoderSettings, report: Report) -> list[Check]:
    pictures = read_labels(folder, report)
    readable = set(readable_images([picture.path for picture in pictures], report))
    pictures = [picture for picture in pictures if picture.path in readable]
    asian = ASIAN_GROUPS if any(ASIAN in picture.labels.values() for picture in pictures) else ()
    readings = read_labelled(pictures, subject, settings)
    return [check for pair in zip(pictures, readings, strict=True) for check in checks_of(*pair, asian)]


def read_labelled(pictures: Sequence[Labelled], subject: str | None, settings: CoderSettings) -> list[Reading]:
    by_subject = map_reduce(pictures, lambda picture: picture.subject or subject, lambda picture: picture.path)
    readings = read_all([(paths, Question(subject=name)) for name, paths in by_subject.items()], settings)
    return [readings[picture.path] for picture in pictures]


def as_text(tables: dict[str, _Rows]) -> str:
    """The tables, laid out for a terminal."""
    frames = {name: pd.DataFrame(rows) for name, rows in tables.items() if rows}
    parts = []
    for feature in dict.fromkeys(row["feature"] for row in tables["accuracy"]):
        for name, frame in frames.items():
            own = frame[frame["feature"] == feature].drop(columns="feature").dropna(axis="columns", how="all")
            if not own.empty:
                parts.append(f"{feature}: {_title(name, str(feature))}\n{_laid_out(name, own)}")
    return "\n\n".join(parts)


def _title(table: str, feature: str) -> str:
    right = f"in the band, or within {_NEAR_ENOUGH} years" if feature == "age" else "as labelled"
    return {
        "accuracy": f"accuracy ({right}), with its 95% interval",
        "confusion": "confusion (a row for each label, a column for each code)",
        "calibration": "calibration (how often the coder expected to be right, and was)",
    }[table]


def _laid_out(table: str, frame: pd.DataFrame) -> str:
    if table == "confusion":
        grid = frame.pivot_table("n", "label", "code", "sum", fill_value=0)
        return str(grid.rename_axis(index=None, columns=None).to_string())
    shown = frame.assign(**{column: frame[column].map("{:.1%}".format) for column in _SHARES if column in frame})
    return str(shown.set_index(frame.columns[0]).rename_axis(None).to_string(float_format="{:.1f}".format, na_rep=""))
