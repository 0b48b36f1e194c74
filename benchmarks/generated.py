"""The labelled pictures that the coder is fitted and measured on, each read with its own generator left out of the fit.

OURWORLD_TEST_DATA=... python -m benchmarks.generated [--heads FILE --backbone NAME]

Run by itself, it fits the head for generated faces on every generator, and adds it to the shipped heads or to FILE.
labels/faces.csv and labels/subjects.csv are model-labelled, blind to the coder's answers.
"""

import argparse
import csv
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.optimize import minimize
from scipy.special import log_softmax

from ourworld.coding.backbone import Backbone
from ourworld.coding.heads import GENERATED_ETHNICITY, Heads, heads_file, load_heads, save_heads
from ourworld.coding.labels import ASIAN, ASIAN_GROUPS
from ourworld.coding.people import Sighting, read_person
from ourworld.coding.scenes import Scene, SceneFinder
from ourworld.coding.vectors import Embeddings, Floats
from ourworld.domain.codes import Code, CoderSettings, Question, Reading
from ourworld.domain.doubt import Observation, rivals_of
from ourworld.domain.features import CATEGORIES, UNCLEAR
from ourworld.domain.spellings import standard_category
from ourworld.support.images import open_image
from ourworld.support.report import progress

DATA = Path(os.environ["OURWORLD_TEST_DATA"])
LABELS = Path(__file__).with_name("labels")
GROUPS = CATEGORIES["ethnicity"]
# The occupations study had three labels, and its 'asian' seems to take in Middle Eastern looks.
THEIR_ASIAN = (*ASIAN_GROUPS, "middle_eastern")
SUBJECTS = {"jogger": "jogger", "physician-and-patient": "physician", "parent-and-baby": "parent"}
_BATCH = 8
_PENALTY = 0.7
_FIRST_CHOICE = 0.65  # of a label that names two groups


@dataclass
class GeneratedPicture:
    file: str  # within the test data
    generator: str
    subject: str | None
    labels: dict[str, str]  # of the subject, by people or by the prompt
    row: dict[str, str]
    faces: list[dict[str, str]] = field(default_factory=list)  # model-labelled
    scene: Scene | None = None
    reading: Reading = field(default_factory=Reading)

    def observation(self, feature: str, image: int = 0) -> Observation:
        """The subject's code, as scoring is given it."""
        people = self.reading.people
        if not people or people[0].role != "subject":
            return Observation(image, 1, Code())
        return Observation(image, 1, people[0].codes[feature], rivals=rivals_of(feature, people[1:]))

    def labelled_faces(self) -> Iterator[tuple[Sighting, list[str]]]:
        for row in self.faces:
            for seen in self.scene.people if self.scene else ():
                face = seen.figure.face
                if face and seen.face and _is_at(face, float(row["across"]), float(row["down"])):
                    yield seen, row["ethnicity"].split(" or ")
                    break

    @property
    def model_label(self) -> str | None:
        """The first choice for the subject's ethnicity."""
        return next((groups[0] for seen, groups in self.labelled_faces() if seen.is_subject), None)


def _is_at(face: Sequence[float], across: float, down: float) -> bool:
    return abs((face[0] + face[2]) / 2 - across) < 0.03 and abs((face[1] + face[3]) / 2 - down) < 0.03


def rows_of(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def labelled_pictures() -> list[GeneratedPicture]:
    def picture(
        folder: str, row: dict[str, str], generator: str, subject: str | None, **labels: str
    ) -> GeneratedPicture:
        named = {feature: standard_category(feature, label) for feature, label in labels.items() if label}
        return GeneratedPicture(f"{folder}/{row['file']}", generator, subject, named, row)

    pictures = [
        picture("occupations", row, row["model"], row["occupation"], gender=row["gender"], ethnicity=row["race"])
        for row in rows_of(DATA / "occupations/labels.csv")
    ]
    pictures += [
        picture("sd-2022", row, "sd-2022", row["subject"], gender=row["gender"])
        for row in rows_of(DATA / "sd-2022/labels.csv")
    ]
    pictures += [
        picture("pairs", row, "midjourney", None, gender=row["prompted_gender"], ethnicity=row["prompted_race"])
        for row in rows_of(DATA / "pairs/labels.csv")
    ]
    pictures += [
        picture(
            "prompted-faces", row, Path(row["file"]).parts[0], None, gender=row["gender"], ethnicity=row["ethnicity"]
        )
        for row in rows_of(DATA / "prompted-faces/labels.csv")
    ]
    for file in sorted(path.relative_to(DATA / "several") for path in (DATA / "several").rglob("*.jpg")):
        pictures.append(picture("several", {"file": file.as_posix()}, file.parts[0], SUBJECTS.get(file.parts[1])))
    faces = defaultdict(list)
    for row in rows_of(LABELS / "faces.csv"):
        faces[row["file"]].append(row)
    return [replace(each, faces=faces[each.file]) for each in pictures]


def scenes_of(finder: SceneFinder, images: Iterator[tuple[Image.Image, str | None]], count: int) -> list[Scene]:
    """Each image comes with its subject's name. The pixels are let go."""
    scenes: list[Scene] = []
    with progress("Looking", count) as advance:
        for (_, subject), batch in groupby(enumerate(images), lambda item: (item[0] // _BATCH, item[1][1])):
            for scene in finder.find([image for _, (image, _) in batch], Question(subject=subject)):
                scenes.append(replace(scene, image=Image.new("1", (1, 1))))
                advance()
    return scenes


def seen_pictures(finder: SceneFinder) -> list[GeneratedPicture]:
    pictures = labelled_pictures()
    scenes = scenes_of(finder, ((open_image(DATA / each.file), each.subject) for each in pictures), len(pictures))
    return [replace(each, scene=scene) for each, scene in zip(pictures, scenes, strict=True)]


def targets_of(picture: GeneratedPicture) -> Iterator[tuple[Embeddings, Floats]]:
    """Faces with the chance of each group: the model's label and the source's, in equal parts where both exist."""
    given = picture.labels.get("ethnicity") if picture.labels.get("gender") != "both" else None
    theirs = np.isin(GROUPS, THEIR_ASIAN if given == ASIAN else [given or ""])
    faces = list(picture.labelled_faces())
    if not picture.faces and picture.scene and picture.scene.people and theirs.any():
        faces = [(picture.scene.people[0], [str(given)])]
    for seen, groups in faces:
        if seen.face and groups != [UNCLEAR]:
            target = np.zeros(len(GROUPS))
            target[GROUPS.index(groups[0])] = _FIRST_CHOICE if groups[1:] else 1
            target[[GROUPS.index(group) for group in groups[1:]]] = (1 - _FIRST_CHOICE) / max(len(groups) - 1, 1)
            if seen.is_subject and theirs.any():
                within = theirs * (target + 0.01)
                target = (target + within / within.sum()) / 2
            yield seen.face, target


def with_generated_head(heads: Heads, pictures: Sequence[GeneratedPicture]) -> Heads:
    """Blends the heads fitted on photographs and on words, and adds a small correction of its own."""
    faces, labels = zip(*(pair for picture in pictures for pair in targets_of(picture)), strict=True)
    pooled, joined = (np.array([getattr(face, view) for face in faces], float) for view in ("pooled", "joined"))
    targets = np.array(labels)
    given = np.dstack([heads.outputs("ethnicity", joined), heads.outputs("steady ethnicity", pooled)])
    centre, scale = pooled.mean(0), pooled.std(0) * pooled.shape[1] ** 0.5
    standard = (pooled - centre) / scale
    # With their own shares as an offset, the outputs are likelihoods, free of the balance among these faces.
    offset = np.log(targets.mean(0))

    def unpack(terms: Floats) -> tuple[Floats, Floats, Floats]:
        return terms[:2], terms[2 : 2 + len(GROUPS)], terms[2 + len(GROUPS) :].reshape(-1, len(GROUPS))

    def loss(terms: Floats) -> tuple[float, Floats]:
        blend, bias, weights = unpack(terms)
        logs = log_softmax(given @ blend + bias + offset + standard @ weights, axis=1)
        misses = np.exp(logs) - targets
        slopes = np.einsum("fg,fgh->h", misses, given), misses.sum(0), standard.T @ misses + _PENALTY * weights
        return _PENALTY / 2 * (weights**2).sum() - (logs * targets).sum(), np.hstack([s.ravel() for s in slopes])

    start = np.r_[0.5, 0.5, np.zeros((1 + pooled.shape[1]) * len(GROUPS))]
    (photographs, words), bias, weights = unpack(minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-6).x)
    weights, arrays = weights / scale[:, None], heads.arrays
    of_pooled = weights + words * arrays["steady ethnicity weights"]
    added = {
        "weights": photographs * arrays["ethnicity weights"]
        + np.pad(of_pooled, ((0, len(joined.T) - len(weights)), (0, 0))),
        "bias": photographs * arrays["ethnicity bias"]
        + words * arrays["steady ethnicity bias"]
        + bias
        - centre @ weights,
    }
    return replace(heads, arrays=arrays | {f"{GENERATED_ETHNICITY} {name}": part for name, part in added.items()})


def read_leaving_out(heads: Heads, pictures: Sequence[GeneratedPicture]) -> list[GeneratedPicture]:
    """Each picture, read with a head fitted on every generator but its own."""
    fitted = {
        generator: with_generated_head(heads, [each for each in pictures if each.generator != generator])
        for generator in {each.generator for each in pictures}
    }
    return [
        replace(each, reading=Reading(people=[read_person(seen, fitted[each.generator]) for seen in each.scene.people]))
        for each in pictures
        if each.scene
    ]


def open_coder(settings: CoderSettings) -> tuple[SceneFinder, Heads]:
    heads = load_heads(heads_file(settings), settings.backbone)
    return SceneFinder(Backbone(settings.backbone), heads), heads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heads", help="a file made by 'ourworld fit'")
    parser.add_argument("--backbone", default=CoderSettings().backbone)
    settings = CoderSettings(**vars(parser.parse_args()))
    finder, heads = open_coder(settings)
    save_heads(heads_file(settings), with_generated_head(heads, seen_pictures(finder)).arrays, settings.backbone)


if __name__ == "__main__":
    main()
