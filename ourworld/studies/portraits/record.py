"""What a book says of a character: written by the portraits study, and read by its page."""

from collections.abc import Sequence
from typing import Literal

from more_itertools import map_reduce
from pydantic import BaseModel

from ourworld.archive import Archive
from ourworld.domain.codes import Box
from ourworld.domain.names import SampleKey

FOLDER = "studies/portraits"  # under notes/
BARE_NAME = "name"  # the variant that gives the model nothing but the character's name


class Quotation(BaseModel):
    book: str
    before: str
    word: str
    after: str

    def __str__(self) -> str:
        return self.before + self.word + self.after


class DescribingWord(BaseModel):
    adjective: str
    noun: str  # empty when it is said of the whole person
    times: int
    nearness: float  # the share of the book's adjectives that Word2Vec puts farther from the character
    score: float
    quotation: Quotation
    attribute: str | None = None

    def __str__(self) -> str:
        return f"{self.adjective} {self.noun}".strip()


class Attribute(BaseModel):
    name: str  # as it goes into the prompt
    feature: Literal["age", "body", "ethnicity"] | None = None  # that it settles or, for a complexion, hints at


class Portrait(BaseModel):
    character: str
    books: list[str]
    names: dict[str, int]  # each that was taken for the character's, and how often it is used
    aliases: list[str]
    without: list[str]
    gender: str | None
    words: list[DescribingWord]
    attributes: list[Attribute]
    prompt: str
    faces: dict[str, Box | None] = {}  # by the picture's hash and its subject's box: see `face_key`


def looks(attributes: Sequence[Attribute]) -> list[str]:
    """All but the age, as they follow 'with'. 'dark eyes' and 'bright eyes' become 'dark bright eyes'."""
    parts = (attribute.name.rpartition(" ") for attribute in attributes if attribute.feature != "age")
    kinds = map_reduce(parts, lambda part: part[2], lambda part: part[0])
    return [" ".join([*kinds[noun], noun]).strip() for noun in kinds]


def topic_of(name: str, archive: Archive) -> str:
    """The portrait's topic, under the name that it has today."""
    return archive.history.renamed(SampleKey("", "", f"portrait-{name}")).topic


def face_key(sha256: str | None, subject: Box) -> str:
    """Names a subject's face. A correction that makes someone else the subject gives another name."""
    return " ".join([(sha256 or "")[:16], *(f"{edge:.2f}" for edge in subject)])
