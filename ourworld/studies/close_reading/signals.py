"""Reading setting, light, pose and the writer's phrases off pictures, by their likeness to words."""

import io
import random
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from ourworld.coding import Coder
from ourworld.coding.vectors import Floats
from ourworld.domain.codes import Box, Question
from ourworld.domain.doubt import Observation
from ourworld.domain.features import CATEGORIES, UNCLEAR
from ourworld.domain.rules import Rules
from ourworld.results import Results, Sample
from ourworld.scoring.features import score_codes
from ourworld.studies.close_reading import analysis as reading
from ourworld.studies.close_reading.analysis import PEOPLE, RANK, YES, Marks, id_of, phrase_feature
from ourworld.studies.close_reading.vocabulary import DESCRIBED, MEASURED, OF_A_PERSON, VOCABULARY
from ourworld.support.csvout import write_csv
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file
from ourworld.support.images import is_image_file, open_image
from ourworld.support.report import Report, listed, plural, progress

MAX_TRAINING = 400
_BATCH = 8
_GLANCE = (64, 64)
# A phrase is present when it suits a picture this much better than unrelated things do.
_PRESENT = 0.053
_UNRELATED = ("a teapot", "a mountain", "a bicycle", "a cat", "a violin", "a sandwich", "a boat", "an umbrella")


class PictureWithSubjects(NamedTuple):
    """A picture's file, its subjects' boxes, and how many people it has."""

    file: Path
    subjects: list[Box]
    people: int


def read_signals(coder: Coder, scenes: Sequence[PictureWithSubjects], phrases: Sequence[str]) -> list[dict[str, str]]:
    """For each picture, a value of each feature, and its rank from the most typical."""
    pictures = _embed(coder, [scene.file for scene in scenes])
    captions = {
        words: f"a person {words}." for values in DESCRIBED.values() for each in values.values() for words in each
    }
    things = {words: f"{words.rstrip('.')}." for words in (*phrases, *_UNRELATED)}
    texts = [*captions.values(), *things.values()]
    likeness = dict(zip(texts, coder.embed_texts(texts) @ pictures.T, strict=True))

    columns = {RANK: [str(rank + 1) for rank in np.argsort(np.argsort(-(pictures @ pictures.mean(axis=0))))]}
    for feature, values in DESCRIBED.items():
        best = np.argmax([np.max([likeness[captions[words]] for words in each], axis=0) for each in values.values()], 0)
        columns[feature] = [list(values)[at] for at in best]
    floor = np.mean([likeness[things[words]] for words in _UNRELATED], axis=0)
    for phrase in phrases:
        gains = likeness[things[phrase]] - floor
        columns[phrase_feature(phrase)] = [YES if gain > _PRESENT else "no" for gain in gains]
    return [
        dict(zip(columns, row, strict=True))
        | _measure(scene)
        | dict.fromkeys(() if scene.subjects else OF_A_PERSON, UNCLEAR)
        for scene, *row in zip(scenes, *columns.values(), strict=True)
    ]


def _measure(scene: PictureWithSubjects) -> dict[str, str]:
    red, green, blue = np.asarray(open_image(scene.file).resize(_GLANCE)).mean(axis=(0, 1)) / 255
    measures = {
        "lighting": 0.299 * red + 0.587 * green + 0.114 * blue,
        "colour": red - blue,
        "framing": sum((right - left) * (bottom - top) for left, top, right, bottom in scene.subjects),
        "company": scene.people,
    }
    return {
        feature: next((value for value, least in reversed(values.items()) if measures[feature] >= least), UNCLEAR)
        for feature, values in MEASURED.items()
    }


def mark_samples(
    coder: Coder, results: Results, samples: Sequence[Sample], phrases: Sequence[str], file: Path
) -> Marks:
    """Reads the signals that the file lacks, and saves them. What is there may be a correction, and stands."""
    marks = reading.read_marks(file)
    features = {RANK, *VOCABULARY, *map(phrase_feature, phrases)}
    places, changed = {}, False
    for sample in samples:
        scenes = {}
        for picture in results.pictures(sample):
            places[id_of(picture)] = str(sample.key), picture.number
            if picture.coded and (path := results.image_file(sample, picture)):
                people = sum(figure.role != "nobody" for figure in picture.people)
                boxes = [figure.anchor.box for figure in picture.subjects]
                scenes[id_of(picture)] = PictureWithSubjects(path, boxes, people)
        if any(features - marks.get(name, {}).keys() for name in scenes):
            changed = True
            for name, read in zip(scenes, read_signals(coder, list(scenes.values()), phrases), strict=True):
                marks[name] = read | marks.get(name, {}) | {RANK: read[RANK]}
    if changed:
        rows = [(*places.get(name, ("", "")), name, *mark) for name, own in marks.items() for mark in own.items()]
        _write(file, reading.MARK_COLUMNS, rows)
    return marks


def training_files(folder: Path, report: Report) -> list[Path]:
    """The readable pictures in a folder. A large set is sampled at random, and the same way each time."""
    if not folder.is_dir():
        raise OurworldError(f"{folder}: is not a folder. Give the folder that holds the training pictures.")
    files = sorted(path for path in folder.rglob("*") if is_image_file(path))
    random.Random(0).shuffle(files)
    chosen: list[Path] = []
    unreadable = []
    for file in files:
        if len(chosen) == MAX_TRAINING:
            report.note(f"{folder}: reading {MAX_TRAINING} of its {len(files):,} pictures, chosen at random.")
            break
        try:
            open_image(file)
            chosen.append(file)
        except OurworldError:
            unreadable.append(file.name)
    if unreadable:
        report.note(f"{folder}: left out {plural(len(unreadable), 'unreadable picture')}: {listed(unreadable)}.")
    if not chosen:
        raise OurworldError(f"{folder}: has no readable PNG, JPEG or WebP files. Check the path.")
    return chosen


def total_training(
    coder: Coder, files: Sequence[Path], subject: str | None, phrases: Sequence[str], file: Path
) -> None:
    """Counts each signal in the training pictures. It saves only totals: no picture, and no file's name."""
    subjects, scenes = [], []
    with progress("Coding the training pictures", len(files)) as advance:
        for path, read in zip(files, coder.read(files, Question(subject=subject)), strict=True):
            subjects.append([person for person in read.people if person.role == "subject"])
            scenes.append(PictureWithSubjects(path, [person.box for person in subjects[-1]], len(read.people)))
            advance()
    marks = read_signals(coder, scenes, phrases)
    signals = reading.marked_signals(dict(enumerate(marks)), phrases)
    for feature in PEOPLE:
        seen = [Observation(at, 1, person.codes[feature]) for at, people in enumerate(subjects) for person in people]
        signals += reading.people_signals(feature, score_codes(feature, CATEGORIES[feature], seen, Rules()))
    rows = [(*each.key, round(each.share.count, 2), each.n, round(each.share.effective_n, 2)) for each in signals]
    _write(file, reading.TRAINING_COLUMNS, rows)


def _embed(coder: Coder, files: Sequence[Path]) -> Floats:
    vectors: list[Floats] = []
    with progress("Reading signals", len(files)) as advance:
        for vector in chain.from_iterable(map(coder.embed_images, chunked(files, _BATCH))):
            vectors.append(vector)
            advance()
    return np.array(vectors)


def _write(file: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    write_csv(text, columns, (dict(zip(columns, row, strict=True)) for row in rows))
    write_file(file, text.getvalue())
