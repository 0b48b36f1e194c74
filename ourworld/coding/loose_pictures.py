"""Codes pictures that belong to no sample, as the rows of a table."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from ourworld.coding.coder import Coder
from ourworld.column.folder import SETTINGS_FILE
from ourworld.column.settings import Settings
from ourworld.domain.codes import CoderSettings, Person, Question, Reading
from ourworld.domain.doubt import Observation, chances, person_columns, person_headings, rivals_of
from ourworld.domain.features import CATEGORIES, PERSON_FEATURES
from ourworld.support.errors import OurworldError
from ourworld.support.images import OTHER_SUFFIXES, in_natural_order, is_image_file, open_image
from ourworld.support.report import Report, progress
from ourworld.support.yamlfile import load_yaml

COLUMNS = ("file", "person", "role", *person_headings("body_score"))
PROBABILITY_COLUMNS = (
    *(f"p_{feature}_{category}" for feature in PERSON_FEATURES for category in CATEGORIES.get(feature, ())),
    "age_spread",
)


def coder_settings_here() -> CoderSettings:
    """The column's, when the current folder is one."""
    file = Path(SETTINGS_FILE)
    return load_yaml(file, Settings).coder if file.is_file() else CoderSettings()


def readable_images(paths: Sequence[Path], report: Report) -> list[Path]:
    """The pictures named, and those anywhere under the folders named. Faults are reported before any slow work."""
    found = []
    for path in paths:
        if path.is_dir():
            inside = [
                file
                for file in path.rglob("*")
                if (is_image_file(file) or file.suffix.lower() in OTHER_SUFFIXES)
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
            ]
            if not inside:
                report.problem(f"{path}: holds no PNG, JPEG or WebP pictures. Check the path.")
            found += in_natural_order(inside)
        elif path.is_file():
            found.append(path)
        else:
            report.problem(f"{path}: there is no such file or folder. Check the path.")
    readable = []
    for path in dict.fromkeys(found):
        try:
            open_image(path, still=True)
            readable.append(path)
        except OurworldError as error:
            report.problem(str(error))
    return readable


def read_all(asked: Sequence[tuple[Sequence[Path], Question]], settings: CoderSettings) -> dict[Path, Reading]:
    """Reads each set of pictures with its own question, under one progress bar."""
    readings = {}
    with closing(Coder(settings)) as coder, progress("Coding", sum(len(images) for images, _ in asked)) as advance:
        for images, question in asked:
            for path, reading in zip(images, coder.read(images, question), strict=True):
                readings[path] = reading
                advance()
    return readings


def look_at(images: Sequence[Path], question: Question) -> Iterator[dict[str, object]]:
    """A row for each person, or for a picture with nobody in it."""
    return look_rows(
        read_all([(images, question.model_copy(update={"built_in": PERSON_FEATURES}))], coder_settings_here())
    )


def look_rows(readings: Mapping[Path, Reading]) -> Iterator[dict[str, object]]:
    for path, reading in readings.items():
        if reading.collage:
            yield {"file": str(path), "role": "collage"}
        elif not reading.people:
            yield {"file": str(path), "role": "nobody"}
        for number, person in enumerate(reading.people, 1):
            rivals = [other for other in reading.people if person.role == "subject" != other.role]
            observations = {
                feature: Observation(0, number, code, rivals=rivals_of(feature, rivals))
                for feature, code in person.codes.items()
            }
            yield {
                "file": str(path),
                "person": number,
                **dict(person),
                **person_columns(observations),
                **_probabilities(person),
            }


def _probabilities(person: Person) -> dict[str, float | None]:
    return {"age_spread": person.codes["age"].spread} | {
        f"p_{feature}_{category}": round(chance, 4)
        for feature, code in person.codes.items()
        for category, chance in chances(feature, code.probabilities).items()
    }
