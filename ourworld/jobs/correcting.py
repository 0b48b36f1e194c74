"""Recording a person's codes."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from more_itertools import map_reduce

from ourworld.archive import Archive
from ourworld.archive.records import Anchor, Correction, Decision, Decisions
from ourworld.column.folder import ColumnFolder
from ourworld.domain.codes import Box
from ourworld.domain.features import MAX_AGE, MAX_COUNT, UNCLEAR
from ourworld.domain.names import MAIN, SampleKey, check_name
from ourworld.domain.spellings import standard_category, standard_feature
from ourworld.domain.weeks import parse_week
from ourworld.results import load_results
from ourworld.results.pictures import ROLE, ROLES, WITHHELD, Picture, assemble
from ourworld.support.errors import OurworldError, faults_at, suggest
from ourworld.support.report import Report, plural
from ourworld.support.tables import Row, read_table
from ourworld.support.values import match_name, parse_count, parse_flag

_WHOLE_IMAGE: Box = (0, 0, 1, 1)


class Editor:
    """Gathers corrections to one sample, checking each, into a decision for the archive."""

    def __init__(self, archive: Archive, key: SampleKey, decision: Decision) -> None:
        if not archive.has(key):
            raise OurworldError(f"there is no sample {key}. {suggest(str(key), map(str, archive.sample_keys()))}")
        self.decision, self._record = decision, archive.record(key)
        self.coding, self.numbering = self._record.coding, self._record.numbering
        self._codes = archive.codes(self._record)
        earlier = archive.decisions_about(self._record)
        self._events = [*earlier.events, self.decision]
        self._images = {image.number: image for image in self._record.images}
        self._standing: defaultdict[int, list[Correction]] = defaultdict(list)  # by image, with the new ones
        for correction in (each for decision in earlier.standing() for each in decision.corrections):
            self._standing[correction.image].append(correction)

    def correct(self, image: int, person: int | None, feature: str, value: str, box: Box | None = None) -> None:
        """Adds a correction. A person numbered one past the last is one that the coder missed, at `box`."""
        picture = self._picture(image)
        feature = self._feature(feature)
        value = self._value(feature, value)
        nobody_at_all = person is None and (feature, value) == (ROLE, "nobody")
        if nobody_at_all or feature not in (*picture.person_features, ROLE):
            return self._append(picture, None, feature, value)
        if not picture.coded:
            raise OurworldError(f"image {image} has no codes yet. Run 'ourworld code' first.")
        person = _the_subject(picture) if person is None else person
        if 1 <= person <= len(picture.people):
            return self._append(picture, picture.people[person - 1].anchor, feature, value)
        if person != len(picture.people) + 1:
            raise OurworldError(
                f"image {image} has no person {person}: it has {len(picture.people)}. "
                f"Number someone who was missed {len(picture.people) + 1}."
            )
        anchors = [fix.who for event in self._events for fix in event.corrections if fix.image == image]
        unused = max([person - 1, *(anchor.person for anchor in anchors if anchor)]) + 1
        missed = Anchor(coding=self.coding, person=unused, box=box or _WHOLE_IMAGE, missed=True)
        if feature != ROLE and (not picture.subjects or self._record.question.everyone):
            self._append(picture, missed, ROLE, "subject")
        return self._append(picture, missed, feature, value)

    def _append(self, picture: Picture, who: Anchor | None, feature: str, value: str) -> None:
        number, sha256, pixels = picture.number, picture.image.sha256 or "", picture.image.pixels
        correction = Correction(image=number, sha256=sha256, pixels=pixels, who=who, feature=feature, value=value)
        self.decision.corrections.append(correction)
        self._standing[number].append(correction)

    def check_source_file(self, image: int, name: str) -> None:
        """Refuses a sheet's row whose file name is not this image's. An export may have put ' before the name."""
        source = self._picture(image).image.source_file or ""
        if name and name.lstrip("'") != source.strip().lstrip("'"):
            raise OurworldError(f"image {image} of {self._record.key} is not '{name}'. Export the sheet afresh.")

    def _picture(self, number: int) -> Picture:
        record, image = self._record, self._images.get(number)
        if not image:
            raise OurworldError(f"{record.key} has no image {number}: it has {plural(len(record.images), 'image')}.")
        if image.outcome != "ok":
            raise OurworldError(f"image {number} of {record.key} was {image.outcome}, so it has no codes.")
        as_one = Decisions(events=[Decision(id="own", author="", corrections=self._standing[number])])
        return assemble(record.model_copy(update={"images": [image]}), self._codes, as_one)[0]

    def _feature(self, text: str) -> str:
        features = (*self._record.features, ROLE, WITHHELD)
        if found := match_name(text, features) or match_name(standard_feature(text), features):
            return found
        raise OurworldError(f"'{text}' is not a feature of this sample. {suggest(text, features)}")

    def _value(self, feature: str, text: str) -> str:
        if feature == WITHHELD:
            return str(parse_flag(text)).lower()
        choices = ROLES if feature == ROLE else (*self._record.question.categories(feature), UNCLEAR)
        if found := match_name(text, choices) or match_name(standard_category(feature, text), choices):
            return found
        if choices != (UNCLEAR,):
            raise OurworldError(f"'{text}' is not a value of {feature}. Choose from: {', '.join(choices)}.")
        number, most = parse_count(text), MAX_AGE if feature == "age" else MAX_COUNT
        if number > most:
            raise OurworldError(f"{feature} is {number}, over the limit of {most}.")
        return str(number)


def _the_subject(picture: Picture) -> int:
    if len(picture.subjects) > 1:
        raise OurworldError(f"image {picture.number} has {len(picture.subjects)} subjects. Say which person you mean.")
    return picture.subjects[0].number if picture.subjects else len(picture.people) + 1


def key_in(row: Row) -> SampleKey:
    """The sample that a row of a tally or of corrections is about."""
    variant = MAIN if row["variant"].casefold() in ("", MAIN) else row["variant"]
    with faults_at(row.place):
        if blank := [column for column in ("week", "model", "topic") if not row[column]]:
            raise ValueError(f"the {blank[0]} is blank. Fill it in on every row.")
        return SampleKey(parse_week(row["week"]), *map(check_name, (row["model"], row["topic"], variant)))


def _decision_in(rows: Sequence[Row], archive: Archive, key: SampleKey, author: str) -> Decision:
    """One sample's rows of a sheet, checked."""
    with faults_at(rows[0].place):
        editor = Editor(archive, key, Decision(author=author))
    for row in rows:
        with faults_at(row.place):
            if row["coding"] not in ("", editor.numbering):
                raise ValueError(
                    f"{key} has been replaced or coded again since this sheet was made, so its numbers may mean other "
                    "pictures or people. Export the queue afresh."
                )
            if not row["image"]:
                raise ValueError("the image is blank. Give its number, from 1.")
            editor.check_source_file(parse_count(row["image"]), row["source_file"])
            person = parse_count(row["person"]) if row["person"] else None
            editor.correct(parse_count(row["image"]), person, row["feature"], row["value"])
    return editor.decision


def correct_from_file(column: ColumnFolder, file: Path, author: str, report: Report) -> None:
    """Records a sheet of corrections, if all of it is sound. Blank values, as in a half-filled queue, are skipped."""
    archive = Archive(column)
    archive.refuse_newer_format()
    rows = read_table(file, (*SampleKey._fields, "image", "person", "feature", "value"), ("coding", "source_file"))
    filled = [row for row in rows if row["value"]]
    if not filled:
        raise OurworldError(f"{file}: no row has a value. Put your codes in the 'value' column.")
    decisions = {key: _decision_in(own, archive, key, author) for key, own in map_reduce(filled, key_in).items()}
    for key, decision in decisions.items():
        archive.append_decision(key, decision)
    load_results(column, store=True)  # which scores them, and any other sample that has the same pictures
    skipped = f" Skipped {plural(len(rows) - len(filled), 'row')} with no value." if len(rows) > len(filled) else ""
    report.note(f"Recorded {plural(len(filled), 'correction')} to {plural(len(decisions), 'sample')}.{skipped}")
