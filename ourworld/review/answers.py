"""Saves a person's answers, once each, and only if the picture is still as they saw it."""

from collections.abc import Sequence
from typing import Annotated, Self

from more_itertools import map_reduce
from pydantic import BaseModel, Field, model_validator

from ourworld.archive import Archive
from ourworld.archive.records import Correction, Decision, Header, digest
from ourworld.domain.names import SampleKey
from ourworld.jobs.correcting import Editor
from ourworld.results import Sample
from ourworld.results.pictures import Picture
from ourworld.results.sample import load_sample, pictures_of
from ourworld.support.errors import OurworldError

_Edge = Annotated[float, Field(ge=0, le=1)]
CorrectionsByImage = dict[str | None, list[tuple[str, Correction]]]


class Stale(OurworldError):
    """The page showed something that has since changed, so trying again cannot help."""


class ReviewAnswer(BaseModel):
    image: int
    seen: str  # the picture's `stamp` when it was shown
    known: set[str] = set()  # the ids of the decisions that it was shown with
    person: int | None = None
    feature: str
    value: str
    box: tuple[_Edge, _Edge, _Edge, _Edge] | None = None  # of someone who was missed

    @model_validator(mode="after")
    def _box_has_area(self) -> Self:
        if self.box and (self.box[0] >= self.box[2] or self.box[1] >= self.box[3]):
            raise ValueError("a box is left, top, right, bottom")
        return self


class DecisionName(BaseModel):
    """Names a decision. The page chooses the id, so that sending it again after a lost reply does no harm."""

    sample: SampleKey
    id: str = Field(pattern=r"^[0-9a-f]{12}$")


class Submission(DecisionName):
    answers: list[ReviewAnswer] = Field(min_length=1)
    own: set[str] = set()  # the ids of the same page's earlier decisions


def picture_stamp(header: Header, picture: Picture) -> str:
    """A hash that changes when a person's number could come to mean someone else, or they could stop counting."""
    people = [(person.anchor, person.role) for person in picture.people]
    return digest(repr((picture.image.sha256, header.coding, picture.coded, people)).encode())[:16]


def corrections_by_image(archive: Archive, key: SampleKey) -> CorrectionsByImage:
    """The corrections that stand, oldest first and each after its decision's id, by their image's hash."""
    found = [(decision.id, each) for decision in archive.decisions(key).standing() for each in decision.corrections]
    return map_reduce(found, lambda pair: pair[1].sha256)


def stands(archive: Archive, name: DecisionName) -> bool:
    """Whether the archive has the decision, and nobody has undone it."""
    return archive.has(name.sample) and any(one.id == name.id for one in archive.decisions(name.sample).standing())


def submit(archive: Archive, submission: Submission, author: str) -> Sample:
    """Save the answers as one decision, unless the archive has it already."""
    key = submission.sample
    # Held throughout, so that `rescore` and `retract` cannot come between the check and the save.
    with archive.edit_lock:
        require_sample(archive, key)
        if any(event.id == submission.id for event in archive.decisions(key).events):
            return load_sample(archive, key)
        editor = Editor(archive, key, Decision(id=submission.id, author=author))
        record, earlier = archive.record(key), corrections_by_image(archive, key)
        pictures = {picture.number: picture for picture in pictures_of(archive, record)}
        for answer in submission.answers:
            place, picture = f"Picture {answer.image} of {key}", pictures.get(answer.image)
            if picture is None or picture_stamp(record, picture) != answer.seen:
                raise Stale(f"{place} was recoded or changed after this page showed it, so the answer might not fit.")
            if other := _overruled(answer, earlier.get(picture.image.sha256, []), answer.known | submission.own):
                raise Stale(f"{place} was given '{other.feature}: {other.value}' elsewhere after this page showed it.")
            editor.correct(answer.image, answer.person, answer.feature, answer.value, answer.box)
        archive.append_decision(key, editor.decision)
        return load_sample(archive, key, store=True)


def _overruled(answer: ReviewAnswer, earlier: Sequence[tuple[str, Correction]], known: set[str]) -> Correction | None:
    """A correction that the person has not seen, and that their answer may contradict."""
    for decision_id, correction in reversed(earlier):
        same = (correction.who and correction.who.person, correction.value) == (answer.person, answer.value)
        if decision_id not in known and correction.feature == answer.feature and not same:
            return correction
    return None


def take_back(archive: Archive, name: DecisionName, author: str) -> Sample:
    """Undo a decision, unless that has been done."""
    with archive.edit_lock:
        require_sample(archive, name.sample)
        if stands(archive, name):
            archive.append_decision(name.sample, Decision(author=author, undoes=name.id))
        return load_sample(archive, name.sample, store=True)


def require_sample(archive: Archive, key: SampleKey) -> None:
    if not archive.has(key):
        raise Stale(f"{key} is no longer in the archive. It may have been retracted.")
