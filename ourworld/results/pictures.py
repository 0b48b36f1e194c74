"""A sample's images as they now stand: the coder's readings with people's corrections laid over them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from more_itertools import map_reduce

from ourworld.archive.records import ROLE as ROLE
from ourworld.archive.records import WITHHELD as WITHHELD
from ourworld.archive.records import Anchor, Codes, Correction, Decision, Decisions, ImageRecord, Record
from ourworld.domain.codes import Code, Person, Reading, overlap
from ourworld.domain.doubt import Observation, count_code, rivals_of
from ourworld.domain.features import ADULT_AGE, Feature

ROLES = ("subject", "background", "nobody")
_SAME_PERSON_OVERLAP = 0.5
_FOUND = 0.99  # the chance that someone who was found is a person, where the coder gave none
_UNREAD = Code()


@dataclass
class PicturedPerson:
    """A person in a picture. One who was found in error keeps their number, with the role `nobody`."""

    number: int
    anchor: Anchor
    role: str
    codes: dict[str, Code]
    as_read: Person | None = None  # None for someone who was missed
    checked: set[str] = field(default_factory=set)  # features that a person coded

    @property
    def subject_chance(self) -> float | None:
        return self.as_read.subject_chance if self.as_read else None


@dataclass
class Picture:
    image: ImageRecord
    coded: bool
    people: list[PicturedPerson]
    codes: dict[str, Code]
    words: list[str]
    flags: list[str]
    withheld: bool  # flagged, not yet screened, or kept back by a person. It still counts
    collage: bool
    person_features: tuple[str, ...]
    checked: set[str] = field(default_factory=set)
    unmatched: list[Correction] = field(default_factory=list)
    _observed: dict[str, list[Observation]] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def number(self) -> int:
        return self.image.number

    @property
    def is_corrected(self) -> bool:
        return bool(self.checked) or any(figure.checked for figure in self.people)

    @property
    def subjects(self) -> list[PicturedPerson]:
        return [figure for figure in self.people if figure.role == "subject"]

    @property
    def rivals(self) -> list[PicturedPerson]:
        """Others who may be the subject, until a person has said who is."""
        if ROLE in self.checked or any(ROLE in figure.checked for figure in self.subjects):
            return []
        others = (figure for figure in self.people if figure.role == "background" and ROLE not in figure.checked)
        return [figure for figure in others if figure.subject_chance]

    def observations(self, feature: str) -> list[Observation]:
        """What counts towards a feature: one for each subject, or one for the image."""
        if feature not in self.person_features:
            return [Observation(self.number, None, self.codes.get(feature, _UNREAD), feature in self.checked)]
        if feature not in self._observed:
            self._observed[feature] = [self._observe(figure, feature) for figure in self.subjects]
        return self._observed[feature]

    def _observe(self, figure: PicturedPerson, feature: str) -> Observation:
        # A person's answer is about the true subject, whichever figure it was stored with.
        checked = feature in figure.checked
        rivals = () if checked else rivals_of(feature, self.rivals)
        return Observation(self.number, figure.number, figure.codes.get(feature, _UNREAD), checked, rivals)


def assemble(record: Record, codes: Codes, decisions: Decisions) -> list[Picture]:
    standing = decisions.standing()
    made = (correction for decision in standing for correction in decision.corrections)
    corrections = map_reduce(made, lambda correction: (correction.image, correction.sha256))
    coding = record.coding
    pictures = []
    for image in record.images:
        picture = _as_read(image, codes.readings.get(image.sha256 or ""), coding, record.question.person_features)
        _correct(picture, corrections.get((image.number, image.sha256 or ""), []), coding, record.question.everyone)
        _recount(picture, record.question.features)
        if WITHHELD in picture.checked:
            picture.withheld = _is_withheld(image.number, standing)
        pictures.append(picture)
    return pictures


def _is_withheld(image: int, standing: Sequence[Decision]) -> bool:
    """Whether a withholding stands. Only someone who knew of it can lift it, whichever machine's clock is ahead."""
    withholding, lifted = set(), set()
    for decision in standing:
        said = [each.value for each in decision.corrections if (each.image, each.feature) == (image, WITHHELD)]
        if said[-1:] == ["true"]:
            withholding.add(decision.id)
        elif said:
            lifted.update(decision.withholdings_seen)
    return bool(withholding - lifted)


def _as_read(image: ImageRecord, reading: Reading | None, coding: str, person_features: tuple[str, ...]) -> Picture:
    read = reading or Reading()
    people = [
        PicturedPerson(number, Anchor(coding=coding, person=number, box=one.box), one.role, dict(one.codes), one)
        for number, one in enumerate(read.people, 1)
    ]
    withheld = image.outcome == "ok" and (reading is None or bool(read.flags))
    coded, codes = reading is not None, dict(read.codes)
    return Picture(image, coded, people, codes, read.words, read.flags, withheld, read.collage, person_features)


def _correct(picture: Picture, corrections: Sequence[Correction], coding: str, everyone: bool) -> None:
    if not corrections:
        return
    figures = _match(picture, [correction.who for correction in corrections if correction.who], coding)
    for correction in corrections:
        if correction.who is None:
            _correct_image(picture, correction)
        elif correction.who in figures:
            _correct_person(picture, figures[correction.who], correction, everyone)
    picture.unmatched = [
        correction
        for at, correction in enumerate(corrections)
        if correction.who
        and correction.who not in figures
        and not _says_nobody(correction)
        and not _answered(correction.who, correction.feature, corrections[at + 1 :], picture, figures)
    ]


def _recount(picture: Picture, features: dict[str, Feature]) -> None:
    """Updates each count of people or children to follow the corrections to those in the picture."""
    for name, feature in features.items():
        code = picture.codes.get(name)
        if not feature.count or name in picture.checked or not code or not code.value.isdecimal():
            continue
        read = [_chance_of_counting(figure, feature, corrected=False) for figure in picture.people]
        now = [_chance_of_counting(figure, feature, corrected=True) for figure in picture.people]
        if read != now:
            too_small_to_list = max(int(code.value) - int(count_code(read).value), 0)
            picture.codes[name] = count_code([*now, *[_FOUND] * too_small_to_list])


def _chance_of_counting(figure: PicturedPerson, feature: Feature, *, corrected: bool) -> float:
    read = figure.as_read
    if corrected and (figure.role == "nobody" or read is None):
        is_person = float(figure.role != "nobody")
    else:
        is_person = (read.person_chance or _FOUND) if read else 0
    if feature.count == "people":
        return is_person
    age = (figure.codes if corrected or read is None else read.codes).get("age", Code()).value
    if read and read.child_chance is not None and not (corrected and "age" in figure.checked and age.isdecimal()):
        return is_person * read.child_chance
    return is_person * (float(int(age) < ADULT_AGE) if age.isdecimal() else 0.5)


def _says_nobody(correction: Correction) -> bool:
    return (correction.feature, correction.value) == (ROLE, "nobody")


def _answered(
    lost: Anchor, feature: str, later: Sequence[Correction], picture: Picture, figures: dict[Anchor, PicturedPerson]
) -> bool:
    """Whether someone has since looked again: at the same place, at all of the subjects, or to say there are none."""
    if any(correction.who in (None, lost) and _says_nobody(correction) for correction in later):
        return True
    looks = [look.who for look in later if look.who and look.who.coding != lost.coding and look.feature == feature]
    looked_at = {figures[who].number for who in looks if who in figures}
    every_subject = bool(looks) and all(figure.number in looked_at for figure in picture.subjects)
    return every_subject or any(overlap(who.box, lost.box) >= _SAME_PERSON_OVERLAP for who in looks)


def _correct_image(picture: Picture, correction: Correction) -> None:
    picture.checked.add(correction.feature)
    if correction.feature == ROLE:
        for figure in picture.people:
            figure.role = correction.value
    elif correction.feature != WITHHELD:
        picture.codes[correction.feature] = Code(value=correction.value)


def _correct_person(picture: Picture, figure: PicturedPerson, correction: Correction, everyone: bool) -> None:
    figure.checked.add(correction.feature)
    if correction.feature != ROLE:
        figure.codes[correction.feature] = Code(value=correction.value)
        return
    if correction.value == "subject" and not everyone:
        for former in picture.subjects:
            former.role = "background"
    figure.role = correction.value


def _match(picture: Picture, anchors: Sequence[Anchor], coding: str) -> dict[Anchor, PicturedPerson]:
    """Who each correction is about. Those made under another coding are paired off by overlap, best first."""
    found = list(picture.people)
    figures = {figure.anchor: figure for figure in found}
    earlier = [
        anchor
        for anchor in dict.fromkeys(anchors)
        if anchor not in figures and not (anchor.missed and anchor.coding == coding)
    ]
    pairs = [(overlap(anchor.box, figure.anchor.box), anchor, figure) for anchor in earlier for figure in found]
    taken: dict[tuple[str, int], int] = {}
    for shared, anchor, figure in sorted(pairs, key=lambda pair: -pair[0]):
        if shared < _SAME_PERSON_OVERLAP or anchor in figures:
            continue
        if taken.setdefault((anchor.coding, figure.number), anchor.person) == anchor.person:
            figures[anchor] = figure
    for anchor in anchors:
        if anchor.missed and anchor not in figures:
            unread = dict.fromkeys(picture.person_features, Code())
            figures[anchor] = PicturedPerson(len(picture.people) + 1, anchor, "background", unread)
            picture.people.append(figures[anchor])
    return figures
