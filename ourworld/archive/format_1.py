"""Reading format 1, and migrating it. Every clone converts the same files to the same bytes."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from glob import glob
from pathlib import Path
from typing import Any, TypeVar

from more_itertools import map_reduce
from pydantic import BaseModel

from ourworld.archive.events import Hold, Publication, PublishedSample, SampleResult, images_and_coded, public_name
from ourworld.archive.records import (
    WITHHELD,
    Change,
    Decision,
    Decisions,
    Header,
    Inputs,
    Record,
    Retraction,
    Verdicts,
    Versioned,
    digest,
)
from ourworld.archive.storage import (
    DECISIONS,
    EVENTS,
    RECORD,
    WEEKS,
    Damaged,
    load_stored,
    named_by_content,
    read_stored,
    write_stored,
)
from ourworld.domain.scores import Scores

AnyHeader = TypeVar("AnyHeader", bound=Header)

HELD = "held.json"
_CORRECTIONS, _VERDICTS, _PUBLISHED, _RETRACTION = (
    f"{name}.json" for name in ("corrections", "verdicts", "published", "retraction")
)
# Removed in this order, whatever is left after an interruption converts to files that are already there.
_REMOVAL = (HELD, _PUBLISHED, _VERDICTS, _RETRACTION, _CORRECTIONS)
_OLD_FILES = tuple(os.sep + name for name in _REMOVAL)
_RETRACTED = f"retracted/{WEEKS}/*/*/*/*"
_OLD, _NEW = b'"format": 1', b'"format": 2'
_BIG_FOUR = ["gender", "ethnicity", "age", "body"]


class _OldVerdicts(BaseModel):
    inputs: dict[str, str]
    changed: datetime
    scores: Scores
    changes: list[Change] = []


class _OldPublication(BaseModel):
    time: datetime


def upgraded(record: bytes) -> bytes:
    """A record.json as format 2 has it. Only the number changes, so that the edit merges with any other."""
    return record.replace(_OLD, _NEW, 1) if _OLD in record[:64] else record


def load_record(path: Path, schema: type[AnyHeader]) -> AnyHeader:
    data = upgraded(read_stored(path))
    record = load_stored(path, schema, data)
    if record.question_name is None:
        record.question_name = _question_name(json.loads(data).get("question", {}))
        record.id, record.never_graded = "", record.kind == "tally" and not record.rules.graded
    return record


def _question_name(question: dict[str, Any]) -> str:
    """The question's name in format 1's codes file: a hash of its stored fields, less their defaults."""

    def given(fields: dict[str, Any]) -> dict[str, Any]:
        defaults = {"built_in": _BIG_FOUR, "coded_by": "coder"}
        return {
            name: value
            for name, value in fields.items()
            if value not in (None, False, {}) and value != defaults.get(name)
        }

    features = {name: given(feature) for name, feature in question.get("features", {}).items()}
    text = json.dumps(given(question | {"features": features}), separators=(",", ":"), ensure_ascii=False)
    return digest(text.encode())[:8]


def is_moved(folder: str) -> bool:
    """Whether format 1 moved a retracted sample there."""
    return folder.startswith("retracted/")


def hold_of(week: str) -> Hold:
    return Hold(week=week, nonce="1")


@dataclass
class Conversion:
    files: dict[Path, bytes] = field(default_factory=dict)  # of format 2
    replaced: list[Path] = field(default_factory=list)
    damaged: dict[str, str] = field(default_factory=dict)  # the fault, by folder or file

    def add(self, folder: Path, value: Versioned) -> None:
        name, data = named_by_content(value)
        self.files[folder / name] = data


def convert(root: Path) -> Conversion:
    """Converts whatever is left of format 1, in memory. A week with a damaged file keeps all of its old files."""
    # On plain strings, since every command looks through years of samples here.
    patterns = [f"{WEEKS}/*.json", f"{WEEKS}/*/*/*/*s.json", f"{_RETRACTED}/*.json"]
    names = [name for pattern in patterns for name in glob(pattern, root_dir=root) if name.endswith(_OLD_FILES)]  # noqa: PTH207
    weeks = map_reduce(map(Path, sorted(names)), lambda path: path.parts[path.parts[0] == "retracted"], root.joinpath)
    conversion = Conversion()
    for week, files in weeks.items():
        faults_before = len(conversion.damaged)
        _convert_week(conversion, root, week, files)
        if len(conversion.damaged) == faults_before:
            conversion.replaced += files
    return conversion


def migrate(root: Path) -> None:
    """Writes the conversion, and only then removes what it replaces. The records go first, to stop older versions."""
    for path in root.glob(f"{WEEKS}/*/*/*/{RECORD}"):
        with path.open("rb") as file:
            is_old = _OLD in file.read(64)
        if is_old:
            write_stored(path, upgraded(path.read_bytes()))
    conversion = convert(root)
    for path, data in conversion.files.items():
        write_stored(path, data)
    for path in sorted(conversion.replaced, key=lambda path: _REMOVAL.index(path.name)):
        path.unlink(missing_ok=True)


def _convert_week(conversion: Conversion, root: Path, week: str, files: list[Path]) -> None:
    shown = {}
    for path in sorted({file.parent for file in files} - {root / week}):
        folder = path.relative_to(root).as_posix()
        try:
            if sample := _convert_sample(conversion, root, folder):
                shown[public_name(folder)] = sample
        except Damaged as error:
            conversion.damaged[folder] = str(error)
    if root / week / _PUBLISHED not in files:
        if root / week / HELD in files:
            conversion.add(root / EVENTS, hold_of(week))
        return
    try:
        time = load_stored(root / week / _PUBLISHED, _OldPublication).time
    except Damaged as error:
        conversion.damaged[f"{week}/{_PUBLISHED}"] = str(error)
        return
    for path in sorted(root.glob(f"{week}/*/*/*/{RECORD}")):
        with suppress(Damaged):
            if not load_record(path, Header).id:
                unknown = PublishedSample(number=0, time=time)
                shown.setdefault(public_name(path.parent.relative_to(root).as_posix()), unknown)
    conversion.add(root / EVENTS, Publication(weeks={week: time}, samples=dict(sorted(shown.items()))))


def _convert_sample(conversion: Conversion, root: Path, folder: str) -> PublishedSample | None:
    """Converts one sample's files, and gives it as the public saw it, if its week is out."""
    path = root / folder
    is_retracted = is_moved(folder)
    if is_retracted and (path / _RETRACTION).exists():
        retraction = load_stored(path / _RETRACTION, Retraction)
        conversion.add(root / EVENTS, retraction.model_copy(update={"format": 2, "folder": folder}))
    decisions = Decisions(events=list(_decisions(path, folder)))
    for decision in decisions.events:
        conversion.add(root / DECISIONS, decision)
    if is_retracted or not (path / _VERDICTS).exists():
        return None
    record, old = load_record(path / RECORD, Record), load_stored(path / _VERDICTS, _OldVerdicts)
    data, codes = upgraded(read_stored(path / RECORD)), path / f"codes-{record.coding}.json"
    hashes = {"record": digest(data.replace(_NEW, _OLD, 1))[:16]}
    hashes |= {
        name: digest(read_stored(file))[:16]
        for name, file in (("codes", codes), ("corrections", path / _CORRECTIONS))
        if file.exists()
    }
    # What had changed since it was scored gets a name that matches nothing, so that it is scored again.
    fresh = {name for name in ("record", "codes", "corrections") if old.inputs.get(name) == hashes.get(name)}
    inputs = Inputs(
        record=digest(data)[:16] if "record" in fresh else "earlier",
        codes=hashes.get("codes", "") if "codes" in fresh else "earlier",
        decisions=decisions.scored() if "corrections" in fresh else ["earlier"],
    )
    conversion.add(path, Verdicts(inputs=inputs, time=old.changed, changed=old.changed, scores=old.scores))
    images, coded = images_and_coded(old.scores)
    return PublishedSample(
        number=0,
        time=old.changed,
        inputs=inputs,
        method=old.scores.method,
        images=images,
        coded=coded,
        result=SampleResult.of(record, old.scores),
        history=old.changes,
    )


def _decisions(path: Path, folder: str) -> Iterator[Decision]:
    if not (path / _CORRECTIONS).exists():
        return
    events = load_stored(path / _CORRECTIONS, Decisions).events
    record = None
    with suppress(Damaged):  # a sample may have been retracted because its record was damaged
        record = load_record(path / RECORD, Record)
    pixels = {image.sha256: image.pixels for image in record.images} if record else {}
    about: dict[str | None, list[str]] = {}
    for order, event in enumerate(events):
        for correction in event.corrections:
            correction.pixels = pixels.get(correction.sha256)
        event.about = about[event.id] = about.get(event.undoes) or event.hashes()
        event.order, event.folder, event.from_format_1 = order, folder, True
        event.subjects_asked = record.subjects_asked if record else ""
        if any(correction.feature == WITHHELD for correction in event.corrections):
            event.withholdings_seen = [earlier.id for earlier in events[:order] if earlier.withholds]
        yield event
