"""The folders that are only ever added to, a file for each event: archive/events/ and archive/decisions/."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

from more_itertools import map_reduce

from ourworld.archive.events import History, Hold, Publication, Release, Rename
from ourworld.archive.records import (
    ROLE,
    WITHHELD,
    Correction,
    Decision,
    Decisions,
    ImageRecord,
    Record,
    Retraction,
    Versioned,
)
from ourworld.archive.storage import Damaged, Stored, load_stored, named_by_content, write_stored
from ourworld.domain.features import is_value
from ourworld.support.files import write_file

SHORT = 8  # characters of an image's hash that are enough to look up its decisions
_COARSEST_CLOCK_NS = 2_000_000_000


class _Log:
    def __init__(self, folder: Path, converted: Mapping[Path, bytes]) -> None:
        self.folder = folder
        self._converted = {path.name: data for path, data in converted.items() if path.parent == folder}
        self._names: list[str] = []
        self._listed: int | None = None

    def names(self) -> list[str]:
        """The files as they are now. It is the same list object for as long as they are the same."""
        try:
            changed = self.folder.stat().st_mtime_ns
        except FileNotFoundError:
            changed = 0
        if changed != self._listed:
            # A folder that changed a moment ago can change again without its time moving.
            self._listed = changed if time.time_ns() - changed > _COARSEST_CLOCK_NS else None
            stored = os.listdir(self.folder) if changed else []  # noqa: PTH208
            names = sorted({*self._converted, *(name for name in stored if name[0] != "." and name.endswith(".json"))})
            self._names = self._names if names == self._names else names
        return self._names

    def has(self, name: str) -> bool:
        return name in self._converted or (self.folder / name).exists()

    def parse(self, name: str, schema: type[Stored]) -> Stored:
        return load_stored(self.folder / name, schema, self._converted.get(name))

    def add(self, event: Versioned) -> None:
        name, data = named_by_content(event)
        write_stored(self.folder / name, data)
        self._listed = None


class EventLog(_Log):
    _history: tuple[list[str], History] | None = None
    _published: tuple[list[str], Publication, list[str]] | None = None

    def history(self) -> History:
        names = self.names()
        if not self._history or self._history[0] is not names:
            faults: list[str] = []
            retractions = sorted(self._all(Retraction, faults), key=lambda each: (each.time, each.reason))
            history = History(
                holds={hold.token: hold.week for hold in self._all(Hold, faults)},
                released={token for release in self._all(Release, faults) for token in release.tokens},
                renames=sorted(self._all(Rename, faults), key=lambda each: (each.order, each.time, each.id)),
                retractions=map_reduce(retractions, lambda each: each.folder),
                faults=faults,
            )
            self._history = names, history
        return self._history[1]

    def published(self) -> tuple[Publication, list[str]]:
        """All the publications as one, and the faults of any that are damaged."""
        names = self.names()
        if not self._published or self._published[0] is not names:
            faults: list[str] = []
            self._published = names, Publication().including(self._all(Publication, faults)), faults
        return self._published[1:]

    def _all(self, kind: type[Stored], faults: list[str]) -> Iterator[Stored]:
        """Every sound event of one kind. A damaged one adds to `faults`."""
        for name in (name for name in self._names if name.startswith(f"{kind.__name__.lower()}-")):
            try:
                yield self.parse(name, kind)
            except Damaged as error:
                faults.append(str(error))


class DecisionLog(_Log):
    """Finds decisions by an image's hash, through an index that is kept outside the archive."""

    def __init__(self, folder: Path, converted: Mapping[Path, bytes], index_file: Path) -> None:
        super().__init__(folder, converted)
        self._index_file = index_file
        self._about: dict[str, list[str]] = {}  # short hashes, by file
        self._files: dict[str, list[str]] = {}  # by short hash
        self._indexed: list[str] | None = None
        self._faults: list[str] = []

    def faults(self) -> list[str]:
        self._update()
        return self._faults

    def files_about(self, hashes: Iterable[str]) -> list[str]:
        """The files of the decisions about these images, and perhaps a few more."""
        self._update()
        return sorted({name for each in hashes for name in self._files.get(each[:SHORT], ())}) if self._files else []

    def about(self, record: Record, folder: str) -> Decisions:
        """The decisions about a sample's images, wherever they were made, each with only what applies to it."""
        images = map_reduce(
            ((each, image) for image in record.images for each in image.hashes), itemgetter(0), itemgetter(1)
        )
        events = [self.parse(name, Decision) for name in self.files_about(images)]
        events = [event for event in events if not images.keys().isdisjoint(event.about)]
        for event in events:
            event.corrections = list(_applied(event, record, folder, images))
        return Decisions(events=sorted(events, key=lambda event: (event.order, event.time, event.id)))

    def _update(self) -> None:
        names = self.names()
        if names is self._indexed:
            return
        if self._indexed is None and names:
            with suppress(OSError, ValueError, TypeError):
                self._about = dict(json.loads(self._index_file.read_bytes()))
        about, faults = {}, []
        for name in names:
            try:
                about[name] = self._about.get(name) or [each[:SHORT] for each in self.parse(name, Decision).about]
            except Damaged as error:
                faults.append(str(error))
        if self._indexed is None and about != self._about:
            with suppress(OSError):
                write_file(self._index_file, json.dumps(about))
        # Unless a file has gone, only the new ones need indexing.
        is_growing = self._indexed is not None and about.keys() >= self._about.keys()
        files = self._files if is_growing else {}
        for name in about.keys() - self._about.keys() if is_growing else about:
            for each in about[name]:
                files.setdefault(each, []).append(name)
        self._about, self._files, self._faults, self._indexed = about, files, faults, names


def _applied(
    decision: Decision, record: Record, folder: str, images: Mapping[str, list[ImageRecord]]
) -> Iterator[Correction]:
    """The decision's corrections, numbered for this sample's `images`, which are by hash."""
    for correction in decision.corrections:
        if decision.folder == folder or _follows(decision, correction, record):
            found = [*images.get(correction.sha256, ()), *images.get(correction.pixels or "", ())]
            for number, sha256 in sorted({(image.number, image.sha256) for image in found}):
                yield correction.model_copy(update={"image": number, "sha256": sha256})


def _follows(decision: Decision, correction: Correction, record: Record) -> bool:
    """Whether a correction that was made in another sample holds in this one."""
    if correction.feature == WITHHELD:
        return True
    if decision.from_format_1 and not record.id:
        return False  # it did not follow then, and an upgrade changes no result
    if correction.feature == ROLE:
        return decision.subjects_asked == record.subjects_asked or bool(correction.who and correction.value == "nobody")
    feature = correction.feature
    return feature in record.features and is_value(correction.value, record.question.categories(feature))
