"""What the coder is asked and what it answers. The archive stores these as they are."""

from typing import Literal

from pydantic import BaseModel, Field

from ourworld.domain.features import BIG_FOUR, UNCLEAR, WRITING, Feature, categories_of
from ourworld.support.schema import DeviceName, Schema

Box = tuple[float, float, float, float]  # left, top, right, bottom, as shares of the image's width and height


class CoderSettings(Schema):
    backbone: str = "google/siglip2-large-patch16-256"
    heads: str | None = None  # the file that `ourworld fit` made, for a backbone that has none shipped
    screen: list[str] = []  # what to keep off the site besides explicit content, each described in words
    device: DeviceName = Field(default="auto", exclude=True)  # belongs to the machine, so no sample stores it


class Question(BaseModel):
    subject: str | None = None  # who the picture is about; None means its most prominent person
    everyone: bool = False  # every prominent person is a subject, as in a family
    features: dict[str, Feature] = {}  # those coded by a person get no answer
    writing_echoes: str | None = None  # a prompt: read any writing, and say whether it repeats one of its words
    built_in: tuple[str, ...] = BIG_FOUR  # features of a person. A sample never gains one that came after it

    @property
    def person_features(self) -> tuple[str, ...]:
        """Those that are read from each person. The rest are read once from the whole image."""
        return (*self.built_in, *(name for name, own in self.features.items() if own.of == "subject"))

    @property
    def feature_names(self) -> list[str]:
        return [*self.built_in, *self.features, *([WRITING] if self.writing_echoes else [])]

    def categories(self, feature: str) -> tuple[str, ...]:
        return categories_of(feature, self.features)


class Code(BaseModel):
    """One reading of one feature."""

    value: str = UNCLEAR  # the best guess: a category, or a whole number for an age or a count
    # Calibrated probabilities, were every category equally common: that is, likelihoods. See `doubt.chances`.
    # Empty for an age, for `unclear`, and for a certain code.
    probabilities: dict[str, float] = {}
    spread: float | None = None  # an age's standard error, in years


class Person(BaseModel):
    box: Box
    role: Literal["subject", "background"]
    codes: dict[str, Code]  # each feature of a person
    body_score: float | None = None  # rises from slim to large; given even where `body` is unclear
    subject_chance: float | None = None  # where one subject had to be chosen from several people
    # Where people or children are counted: the chance that this is a person at all, and then that it is a child.
    person_chance: float | None = None
    child_chance: float | None = None


class Reading(BaseModel):
    """Everything read off one image."""

    people: list[Person] = []  # subjects first
    collage: bool = False  # several pictures in one, so that nobody is the subject
    codes: dict[str, Code] = {}  # the topic's own features, and `writing`
    words: list[str] = []  # the writing that was found
    flags: list[str] = []  # why it should stay off the site: 'explicit', or a phrase from `screen`


def area(box: Box) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def shared_area(one: Box, two: Box) -> float:
    return area((max(one[0], two[0]), max(one[1], two[1]), min(one[2], two[2]), min(one[3], two[3])))


def overlap(one: Box, two: Box) -> float:
    """Intersection over union."""
    shared = shared_area(one, two)
    return shared / (area(one) + area(two) - shared) if shared else 0
