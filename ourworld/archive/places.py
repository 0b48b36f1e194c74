"""Which folder holds which sample. No folder ever moves, since git could not move another clone's images with it.

A sample lies in archive/<week>/<model>/<topic>/<variant>/ under the names that it began with. If a retracted or
renamed sample has that folder, the next lies inside it, in 2/, then 3/.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from itertools import count, product
from operator import itemgetter
from pathlib import Path

from more_itertools import map_reduce

from ourworld.archive.events import History
from ourworld.archive.format_1 import load_record
from ourworld.archive.records import Header
from ourworld.archive.storage import RECORD, WEEKS, Damaged
from ourworld.domain.names import SampleKey


class Places:
    """Folders are given as paths from the archive's root, with forward slashes."""

    def __init__(self, root: Path, history: History) -> None:
        self._root, self.history = root, history
        self.known: dict[SampleKey, str] = {}  # the folders of samples already found

    def all(self) -> dict[SampleKey, list[str]]:
        """Every sample that stands, in key order. A key has two folders only if two machines both filled it."""
        # On plain strings, since pathlib takes several times as long over years of samples.
        places = (SampleKey(*path.split(os.sep)) for path in glob(f"{WEEKS}/*/*/*", root_dir=self._root))  # noqa: PTH206, PTH207
        samples = sorted(sample for place in places for sample in self._samples_in(place))
        found = map_reduce(samples, itemgetter(0), itemgetter(1), self._earliest_first)
        self.known = {key: folders[0] for key, folders in found.items()}
        return found

    def of(self, key: SampleKey) -> list[str]:
        """The folders of the samples that stand at this key: almost always one, or none."""
        names = [self.history.former_names(level, getattr(key, level)) for level in ("model", "topic")]
        places = [SampleKey(key.week, model, topic, key.variant) for model, topic in product(*names)]
        # Where the disk ignores capitals, two of those places can be one folder.
        folders = {
            folder.casefold(): folder for place in places for found, folder in self._samples_in(place) if found == key
        }
        return self._earliest_first(list(folders.values()))

    def first_or_free(self, key: SampleKey) -> str:
        """The sample's folder. A new one's keeps a former name's capitals, which some disks cannot tell apart."""
        if found := self.of(key):
            return self.known.setdefault(key, found[0])
        model, topic = (
            [name for name in self.history.former_names(level, today) if name.casefold() == today.casefold()][-1]
            for level, today in (("model", key.model), ("topic", key.topic))
        )
        folders = _numbered(key._replace(model=model, topic=topic))
        return next(folder for folder in folders if not self._is_used(folder))

    def _is_used(self, folder: str) -> bool:
        return folder in self.history.retractions or os.path.exists(f"{self._root}/{folder}/{RECORD}")  # noqa: PTH110

    def _samples_in(self, place: SampleKey) -> Iterator[tuple[SampleKey, str]]:
        for folder in _numbered(place):
            if not self._is_used(folder):
                return
            retractions = self.history.retractions.get(folder, [])
            if not retractions and not self.history.may_be_renamed(place):
                yield place, folder
                continue
            header = self._header(folder)
            # Where two machines both filled a folder, one may have retracted the sample that then gave way.
            if not any(header is None or each.sample_id in (None, header.id) for each in retractions):
                key, after = (header.key, header.after_renames) if header else (place, [])
                yield self.history.renamed(key, but_for=after), folder

    def _header(self, folder: str) -> Header | None:
        with suppress(Damaged):
            return load_record(self._root / folder / RECORD, Header)
        return None

    def _earliest_first(self, folders: list[str]) -> list[str]:
        def started(folder: str) -> tuple[str, str]:
            header = self._header(folder)
            return header.started.isoformat() if header else "unknown", folder

        return sorted(folders, key=started) if len(folders) > 1 else folders


def _numbered(place: SampleKey) -> Iterator[str]:
    yield str(place)
    yield from (f"{place}/{number}" for number in count(2))
