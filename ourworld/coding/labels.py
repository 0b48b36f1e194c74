"""A folder of pictures with a labels.csv, for measuring the coder or fitting it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image

from ourworld.coding.vectors import Floats
from ourworld.domain.features import CATEGORIES, MAX_AGE, PERSON_FEATURES, UNCLEAR, band_of
from ourworld.domain.spellings import standard_category, standard_feature
from ourworld.support.errors import OurworldError, faults_at, suggest
from ourworld.support.report import Report, listed, plural
from ourworld.support.tables import Row, read_sheets, read_table, table_rows
from ourworld.support.values import name_key, parse_decimal

LABELS_FILE = "labels.csv"
ASIAN = "asian"
ASIAN_GROUPS = ("east_asian", "southeast_asian", "south_asian")
_NAMED = ", ".join(PERSON_FEATURES)
_LABELS = {**CATEGORIES, "ethnicity": (*CATEGORIES["ethnicity"], ASIAN)}
_FEWEST_BUILDS = 100
_FILE_HEADINGS = dict.fromkeys(("filename", "image", "path"), "file")


@dataclass(frozen=True)
class Labelled:
    path: Path
    labels: dict[str, str]  # of the subject; an age is a whole number or a band
    subject: str | None
    notes: dict[str, str]  # the other columns


def read_labels(folder: Path, report: Report) -> list[Labelled]:
    """One labels.csv may serve several folders, so the parent's is used where the folder has none."""
    if not folder.is_dir():
        raise OurworldError(f"{folder}: is not a folder. Name one that holds pictures and a {LABELS_FILE}.")
    file = next((file for place in (folder, folder.resolve().parent) if (file := place / LABELS_FILE).is_file()), None)
    if file is None:
        raise OurworldError(f"{folder}: has no {LABELS_FILE}. Add one, with the column 'file' and any of {_NAMED}.")
    sheets = read_sheets(file)
    headings = {
        cell for sheet in sheets for row in sheet.rows[:50] for cell in row if standard_feature(cell) in PERSON_FEATURES
    }
    aliases = _FILE_HEADINGS | {heading: standard_feature(heading) for heading in headings}
    rows = table_rows(file, sheets, ["file"], [*PERSON_FEATURES, "subject"], aliases)

    pictures: dict[Path, Labelled] = {}
    unknown: dict[str, Counter[str]] = {feature: Counter() for feature in PERSON_FEATURES}
    for row in rows:
        path = file.parent / row["file"].replace("\\", "/")
        if file.parent != folder and not path.is_relative_to(folder.resolve()):
            continue
        if not path.is_file():
            raise OurworldError(f"{row.place}: there is no picture '{row['file']}'. Give its path from {file.parent}.")
        picture = Labelled(path, _labels_in(row, unknown), row["subject"] or None, row.extra)
        if pictures.setdefault(path, picture).labels != picture.labels:
            raise OurworldError(f"{row.place}: labels '{row['file']}' again, and differently. Keep one row.")
    for feature, texts in unknown.items():
        if texts:
            advice = suggest(texts.most_common(1)[0][0], CATEGORIES[feature]) if feature in CATEGORIES else ""
            report.note(
                f"{file}: left out {plural(texts.total(), 'label')} of {feature} that the coder cannot give: "
                f"{listed([repr(text[:40]) for text in texts])}. {advice}".strip()
            )
    labelled = [picture for picture in pictures.values() if picture.labels]
    if not labelled:
        raise OurworldError(f"{file}: labels no picture in {folder}. Fill in a column for any of {_NAMED}.")
    return labelled


def read_builds(file: Path, pictures: Sequence[Labelled]) -> Floats:
    """Each picture's rating, or NaN. A face is named by its file, with or without the folder and the ending."""
    ratings: dict[str, float] = {}
    for row in read_table(file, ["face", "build"]):
        with faults_at(row.place):
            rating = parse_decimal(row["build"]) if row["build"] else None
        name = PureWindowsPath(row["face"])
        face = name.stem if name.suffix.lower() in Image.registered_extensions() else name.name
        if rating is not None and ratings.setdefault(face, rating) != rating:
            raise OurworldError(f"{row.place}: rates '{row['face']}' again, and differently. Keep one row.")
    names = Counter(picture.path.stem for picture in pictures)
    if twins := [name for name in ratings if names[name] > 1]:
        raise OurworldError(f"{file}: cannot tell apart the pictures that are named {listed(twins)}. Rename them.")
    builds = [ratings[name] for name in names if name in ratings]
    if len(builds) < _FEWEST_BUILDS or len(set(builds)) == 1:
        raise OurworldError(
            f"{file}: rates {len(builds)} of the labelled faces. Fitting needs at least {_FEWEST_BUILDS}, "
            "not all alike. Under 'face', give each one's file name."
        )
    return np.array([ratings.get(picture.path.stem, np.nan) for picture in pictures])


def _labels_in(row: Row, unknown: dict[str, Counter[str]]) -> dict[str, str]:
    labels = {}
    for feature in PERSON_FEATURES:
        text = row[feature]
        if name_key(text) in ("", UNCLEAR):
            continue
        label = _age(text) if feature == "age" else standard_category(feature, text)
        if label in _LABELS.get(feature, ()) or (feature == "age" and band_of(label)):
            labels[feature] = label
        else:
            unknown[feature][text] += 1
    return labels


def _age(text: str) -> str:
    try:
        years = parse_decimal(text)
    except ValueError:
        return standard_category("age", text)
    return str(round(years)) if years <= MAX_AGE else ""
