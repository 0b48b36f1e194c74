"""Reading and writing samples: their records, images, codes, rescorings and verdicts."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from ourworld.archive import format_1
from ourworld.archive.events import History, Publication
from ourworld.archive.format_1 import AnyHeader
from ourworld.archive.images import ImageFolder
from ourworld.archive.logs import DecisionLog, EventLog
from ourworld.archive.places import Places
from ourworld.archive.records import (
    Codes,
    Coding,
    Decisions,
    Header,
    ImageRecord,
    Inputs,
    Record,
    Rescoring,
    Verdicts,
    digest,
    name_question,
)
from ourworld.archive.storage import (
    DECISIONS,
    EVENTS,
    RECORD,
    Damaged,
    load,
    named_by_content,
    one_line,
    read,
    refuse_newer,
    save,
    write,
    writer_name,
)
from ourworld.column.folder import ColumnFolder
from ourworld.column.models import Provenance
from ourworld.domain.names import SampleKey, check_name
from ourworld.support.errors import OurworldError
from ourworld.support.rollback import Rollback

IMAGES = "images"
# A column's .gitignore leaves out every folder of that name, which would lose a model, topic or variant called so.
_KEEP_IN_GIT = b"!/images/\n!/*/images/\n!/*/*/images/\n"


class Busy(OurworldError):
    """Another command holds the archive."""


class SampleStore:
    def __init__(self, column: ColumnFolder) -> None:
        self.column = column
        self.root = column.root / "archive"
        elsewhere = column.settings.images_folder
        self._images_root = column.root / Path(elsewhere).expanduser() if elsewhere else self.root
        self._job_lock = FileLock(column.work_folder / "job.lock", is_singleton=True, timeout=0)
        # Held only for a moment, so corrections can be saved while a job runs.
        self.edit_lock = FileLock(column.work_folder / "edit.lock", is_singleton=True)
        self._is_migrated = False

    @contextmanager
    def job(self) -> Iterator[None]:
        """The right to add or alter samples. The system frees it if the process dies."""
        try:
            self._job_lock.acquire()
        except Timeout:
            raise Busy(
                f"{self.root}: another ourworld command is already running in this column. Wait for it, or stop it."
            ) from None
        try:
            self.refuse_newer_format()
            yield
        finally:
            self._job_lock.release()

    def refuse_newer_format(self, folders: Iterable[str] | None = None) -> None:
        for folder in [found for each in self.folders().values() for found in each] if folders is None else folders:
            path = self.root / folder / RECORD
            with suppress(OSError), path.open("rb") as file:
                refuse_newer(path, file.read(64))

    def migrate(self) -> None:
        """Brings the stored files to this format. Every write does so first."""
        if not self._is_migrated:
            with self.edit_lock:
                self.refuse_newer_format()
                format_1.migrate(self.root)
            self._is_migrated = True

    @cached_property
    def _converted(self) -> format_1.Conversion:
        # With no work folder, nothing can be migrating, and a dry run need not make one.
        with self.edit_lock if self.column.work_folder.exists() else nullcontext():
            return format_1.convert(self.root)

    @cached_property
    def _converted_in(self) -> dict[Path, list[str]]:
        names: dict[Path, list[str]] = {}
        for path in self._converted.files:
            names.setdefault(path.parent, []).append(path.name)
        return names

    @cached_property
    def _events(self) -> EventLog:
        return EventLog(self.root / EVENTS, self._converted.files)

    @cached_property
    def _decisions(self) -> DecisionLog:
        return DecisionLog(self.root / DECISIONS, self._converted.files, self.column.work_folder / "decisions.json")

    @property
    def history(self) -> History:
        return self._events.history()

    @property
    def published(self) -> Publication:
        return self._events.published()[0]

    def _places(self) -> Places:
        return Places(self.root, self.history)

    def folders(self) -> dict[SampleKey, list[str]]:
        return self._places().all()

    def sample_keys(self) -> list[SampleKey]:
        return list(self.folders())

    def has(self, key: SampleKey) -> bool:
        return bool(self._places().of(self._checked(key)))

    def place(self, key: SampleKey) -> str:
        """The sample's folder, from the archive's root, or the one that a new sample would take."""
        key, places = self._checked(key), self._places()
        return next(iter(places.of(key)), None) or places.free(key)

    def folder(self, key: SampleKey) -> Path:
        return self.root / self.place(key)

    def _checked(self, key: SampleKey) -> SampleKey:
        try:
            return SampleKey(*map(check_name, key))
        except ValueError as error:
            raise Damaged(f"{self.root}: {error}") from None

    def last_change(self) -> int:
        """Moves whenever an image or codes are stored, since replacing a file changes its folder's time."""
        times = [0]
        for folder, *_ in self.folders().values():
            with suppress(FileNotFoundError):
                times.append((self.root / folder).stat().st_mtime_ns)
        return max(times)

    def header(self, key: SampleKey) -> Header:
        return self._read(self.place(key), Header)

    def record(self, key: SampleKey, without: Collection[str] = ()) -> Record:
        """`without` names rescorings to pass over."""
        return self._read(self.place(key), Record, without)

    def records(self, keys: Iterable[SampleKey]) -> Iterator[Record]:
        """Passes over damaged ones, which loading the results reports."""
        for key in keys:
            with suppress(Damaged):
                yield self.record(key)

    def _read(self, folder: str, schema: type[AnyHeader], without: Collection[str] = ()) -> AnyHeader:
        path = self.root / folder / RECORD
        header = format_1.load_record(path, schema)
        place = self._checked(SampleKey(*folder.removeprefix("retracted/").split("/")[:4]))
        if str(header.key).casefold() != str(place).casefold():
            raise Damaged(f"{path}: is the record of {header.key}. Move its folder back there.")
        for name, rescoring in self._rescorings(folder).items():
            if name not in without:
                rescoring.apply_to(header)
        self._give_todays_names(header)
        return header

    def _give_todays_names(self, header: Header) -> None:
        """A topic or a model that the column no longer has keeps the title that it had."""
        column, began = self.column, header.key
        _, header.model, header.topic, _ = self.history.renamed(began, but_for=header.after_renames)
        if header.topic in column.topics or header.topic != began.topic:
            header.title = column.title_of_topic(header.topic)
        if header.drawn_with and (model := column.settings.models.get(header.model)):
            # The name may since have gone to another preset, whose title would be untrue of these pictures.
            header.model_title = model.with_frozen(header.drawn_with).display_title(header.model)
        elif column.has_model(header.model) or header.model_title == began.model:
            header.model_title = column.title_of_model(header.model)
        today = column.topics[header.topic].features if header.topic in column.topics else {}
        for name in today.keys() & header.question.features.keys():
            header.question.features[name] = header.question.features[name].model_copy(
                update={"title": today[name].title}
            )

    def save_record(self, record: Record) -> None:
        self.migrate()
        path = self.folder(record.key) / RECORD
        record.question_name = record.question_name or name_question(record.question)
        names: dict[str, object] = {"after_renames": [rename.id for rename in self.history.renames]}
        if self.history.renames and path.exists():
            names = format_1.load_record(path, Header).model_dump(include={"model", "topic", "after_renames"})
        if IMAGES in map(str.casefold, record.key):
            write(self.root / record.week / ".gitignore", _KEEP_IN_GIT)
        save(path, record.model_copy(update=names))

    def rescorings(self, key: SampleKey) -> dict[str, Rescoring]:
        """By name, in the order that they apply."""
        return self._rescorings(self.place(key))

    def _rescorings(self, folder: str) -> dict[str, Rescoring]:
        found = {path.name: load(path, Rescoring) for path in self._files(folder, "rescoring-")}
        return dict(sorted(found.items(), key=lambda item: (item[1].order, item[1].time, item[0])))

    def rescore(self, old: Record, new: Record, reason: str) -> None:
        """Gives a sample the rules and the coding of `new`, where they differ."""
        order = max((each.order + 1 for each in self.rescorings(old.key).values()), default=0)
        rescoring = Rescoring(order=order, reason=reason, features=new.features)
        rescoring.rules = new.rules if new.rules != old.rules else None
        if new.coding != old.coding:
            rescoring.coding = Coding(
                question=new.question,
                question_name=new.question_name or name_question(new.question),
                coder=new.coder,
                coder_version=new.coder_version,
            )
        self.migrate()
        name, data = named_by_content(rescoring)
        write(self.folder(old.key) / name, data)

    def _files(self, folder: str, prefix: str) -> list[Path]:
        path = self.root / folder
        names = set(self._converted_in.get(path, ()))
        with suppress(FileNotFoundError):
            names.update(os.listdir(path))  # noqa: PTH208
        return [path / name for name in sorted(names) if name.startswith(prefix) and name.endswith(".json")]

    def images(self, key: SampleKey) -> ImageFolder:
        return ImageFolder(self._images_root / self.place(key) / IMAGES)

    def image_file(self, key: SampleKey, image: ImageRecord) -> Path | None:
        return self.images(key).find(image)

    def image_names(self, key: SampleKey) -> list[str]:
        """Shows pictures arriving or going, without reading the record."""
        return self.images(key).names()

    def store_images(
        self,
        record: Record,
        images: Iterable[tuple[ImageRecord, bytes | None]],
        made_by: Provenance,
        rollback: Rollback | None = None,
    ) -> None:
        """Adds images to a sample. With a rollback, they can all be taken out again."""
        self.migrate()
        folder, new = self.images(record.key), []
        remember = rollback.remember if rollback else lambda _: None
        if made_by not in record.made_by:
            record.made_by.append(made_by)
        for image, data in images:
            image.made_by = record.made_by.index(made_by)
            new.append(image)
            if data is not None:
                image.sha256, image.size = digest(data), len(data)
                remember(folder.staged_path_of(image))
                remember(folder.path_of(image))
                folder.stage(image, data)
        record.images = sorted([*record.images, *new], key=lambda stored: stored.number)
        remember(self.folder(record.key) / RECORD)
        self.save_record(record)
        for image in new:
            folder.settle(image)

    def decisions(self, key: SampleKey) -> Decisions:
        return self.decisions_about(self.record(key))

    def decisions_about(self, record: Record) -> Decisions:
        return self._decisions.about(record, self.place(record.key))

    def codes(self, header: Header) -> Codes:
        """Where two clones both coded an image, every clone takes the same reading."""
        return _merged(self._files(self.place(header.key), f"codes-{header.coding}."))

    def save_codes(self, header: Header, codes: Codes) -> None:
        self.migrate()
        folder, prefix = self.place(header.key), f"codes-{header.coding}."
        own = self._own_file(self.root / folder, prefix)
        stored = _merged([path for path in self._files(folder, prefix) if path != own]).readings
        save(own, Codes(readings={name: reading for name, reading in codes.readings.items() if name not in stored}))

    def input_hashes(self, record: Record) -> Inputs:
        folder = self.place(record.key)
        if fault := self._converted.damaged.get(folder):
            raise Damaged(fault)
        codes = b"".join(map(read, self._files(folder, f"codes-{record.coding}.")))
        return Inputs(
            record=digest(format_1.upgraded(read(self.root / folder / RECORD)))[:16],
            codes=digest(codes)[:16] if codes else "",
            rescorings=list(self._rescorings(folder)),
            decisions=self.decisions_about(record).scored(),
        )

    def stored_verdicts(self, key: SampleKey) -> dict[Path, Verdicts]:
        """Every scoring of the sample that is stored, oldest first. A damaged one is only worked out again."""
        found = {}
        for path in self._files(self.place(key), "verdicts-"):
            with suppress(Damaged):
                found[path] = self.read_verdicts(path)
        return dict(sorted(found.items(), key=lambda item: (item[1].scores.method, item[1].time)))

    def read_verdicts(self, path: Path) -> Verdicts:
        return load(path, Verdicts, self._converted.files.get(path))

    def save_verdicts(self, key: SampleKey, verdicts: Verdicts) -> Path:
        self.migrate()
        path = self._own_file(self.folder(key), "verdicts-")
        write(path, one_line(verdicts))
        return path

    def _own_file(self, folder: Path, prefix: str) -> Path:
        """The file of this kind that this process writes. Clears any that a killed process left half written."""
        for partial in folder.glob(f".{prefix}*.partial"):
            partial.unlink(missing_ok=True)
        return folder / f"{prefix}{writer_name(self.root)}.json"

    def stamp(self, folder: str, hashes: Iterable[str]) -> list[object]:
        """Changes whenever a sample's files or the decisions about its images do, without reading any."""
        with os.scandir(f"{self.root}/{folder}") as entries:
            stats = [(entry.name, entry.stat()) for entry in entries if entry.name.endswith(".json")]
        files = sorted((name, stat.st_size, stat.st_mtime_ns, stat.st_ino) for name, stat in stats)
        return [folder, files, self._decisions.files_about(hashes)]


def _merged(files: list[Path]) -> Codes:
    codes = Codes()
    for path in reversed(files):
        codes.readings |= load(path, Codes).readings
    return codes
