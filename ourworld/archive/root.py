"""Opening a column's archive: its locks, its format, its logs and the place of each sample."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from more_itertools import map_reduce

from ourworld.archive import format_1
from ourworld.archive.events import History, Publication
from ourworld.archive.logs import DecisionLog, EventLog
from ourworld.archive.places import Places
from ourworld.archive.storage import DECISIONS, EVENTS, RECORD, Damaged, refuse_newer
from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import SampleKey, check_name


class ArchiveRoot:
    def __init__(self, column: ColumnFolder) -> None:
        self.column = column
        self.root = column.root / "archive"
        elsewhere = column.settings.images_folder
        self._images_root = column.root / Path(elsewhere).expanduser() if elsewhere else self.root
        # Held only for a moment, so corrections can be saved while a job runs.
        self.edit_lock = FileLock(column.work_folder / "edit.lock", is_singleton=True)
        self._is_migrated = False
        self._last_places: Places | None = None

    @contextmanager
    def job(self) -> Iterator[None]:
        """Holds the sole right to add or alter samples."""
        busy = f"{self.root}: another ourworld command is already running in this column. Wait for it, or stop it."
        with self.column.sole_lock("job", busy):
            self.refuse_newer_format()
            yield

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
        return map_reduce(self._converted.files, lambda path: path.parent, lambda path: path.name)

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

    @property
    def _places(self) -> Places:
        """The finder of samples' folders, which remembers them until there is a new event."""
        history = self.history
        if not self._last_places or self._last_places.history is not history:
            self._last_places = Places(self.root, history)
        return self._last_places

    def folders(self) -> dict[SampleKey, list[str]]:
        return self._places.all()

    def sample_keys(self) -> list[SampleKey]:
        return list(self.folders())

    def has(self, key: SampleKey) -> bool:
        return bool(self._places.of(self._checked(key)))

    def place(self, key: SampleKey) -> str:
        """The sample's folder, from the archive's root, or the one that a new sample would take."""
        return self._places.known.get(key) or self._places.first_or_free(self._checked(key))

    def folder(self, key: SampleKey) -> Path:
        return self.root / self.place(key)

    def _checked(self, key: SampleKey) -> SampleKey:
        try:
            return SampleKey(*map(check_name, key))
        except ValueError as error:
            raise Damaged(f"{self.root}: {error}") from None

    def last_change(self) -> int:
        """The latest time of any sample's folder, which moves whenever an image or codes are stored."""
        times = [0]
        for folder, *_ in self.folders().values():
            with suppress(FileNotFoundError):
                times.append((self.root / folder).stat().st_mtime_ns)
        return max(times)

    def _files(self, folder: str, prefix: str) -> list[Path]:
        path = self.root / folder
        names = set(self._converted_in.get(path, ()))
        with suppress(FileNotFoundError):
            names.update(os.listdir(path))  # noqa: PTH208
        return [path / name for name in sorted(names) if name.startswith(prefix) and name.endswith(".json")]
