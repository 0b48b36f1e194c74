"""The archive of one column. Only filling a sample rewrites a file that another clone has; all else adds files."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from more_itertools import map_reduce

from ourworld.archive import format_1
from ourworld.archive.codes import CodeStore
from ourworld.archive.events import Event, Hold, joined_changes, public_name
from ourworld.archive.records import WITHHELD, Decision, Decisions, Header, Inputs, Record, Retraction, digest
from ourworld.archive.samples import SampleStore
from ourworld.archive.storage import DECISIONS, EVENTS, RECORD, Damaged, load_stored, read_stored
from ourworld.domain.names import SampleKey

_NEWS: dict[str, type[Hold | Retraction | Decision]] = {"hold": Hold, "retraction": Retraction, "decision": Decision}


class Archive(SampleStore, CodeStore):
    """The samples, and what was decided about them and published of them."""

    def add_event(self, event: Event) -> None:
        with self.edit_lock:
            self.migrate()
            self._events.add(event)

    def event_files(self) -> set[str]:
        return {*self._events.names(), *self._decisions.names()}

    def is_news(self, path: str) -> bool:
        """Whether a file of another clone's archive is a hold, a retraction or a decision that this clone lacks."""
        folder, _, name = path.partition("/")
        if name == format_1.HELD:
            return folder not in self.published.weeks
        log = {EVENTS: self._events, DECISIONS: self._decisions}.get(folder)
        return bool(log and name.partition("-")[0] in _NEWS and not log.has(name))

    def read_news(self, path: str, data: bytes) -> Event | Decision:
        folder, _, name = path.partition("/")
        if name == format_1.HELD:
            return format_1.hold_of(folder)
        return load_stored(Path(path), _NEWS[name.partition("-")[0]], data)

    def faults(self) -> list[str]:
        """A message for each damaged file that is no one standing sample's."""
        old = [fault for place, fault in self._converted.damaged.items() if place.count("/") != 3]
        return [*self.history.faults, *self._events.published()[1], *self._decisions.faults(), *old]

    def retract(self, retraction: Retraction) -> Path:
        """Withdraws a sample, which frees its key, and gives the folder in which it stays."""
        with self.edit_lock:
            retraction.folder = self._places.of(retraction.key)[-1]
            with suppress(Damaged):
                header = self._read(retraction.folder, Header)
                retraction.title, retraction.model_title = header.title, header.model_title
                retraction.sample_id = header.id
            self.add_event(retraction)
        return self.root / retraction.folder

    def withdrawn(self) -> set[str]:
        """The public names of the retracted samples. Format 1 moved them, perhaps after another clone migrated."""
        retractions = self.history.retractions
        moved = {public_name(str(found[0].key)) for folder, found in retractions.items() if format_1.is_moved(folder)}
        return set(map(public_name, retractions)) | (moved & self.published.samples.keys())

    def retractions(self) -> list[Retraction]:
        """One for each withdrawn sample, under today's names, and with all that any clone published of it."""
        every = (each for _, found in sorted(self.history.retractions.items()) for each in found)
        by_sample = map_reduce(every, lambda each: (each.folder, each.sample_id or ""))
        return [self._as_one(by_each_clone) for by_each_clone in by_sample.values()]

    def _as_one(self, by_each_clone: list[Retraction]) -> Retraction:
        first = by_each_clone[0]
        update: dict[str, object] = {"was_published": any(each.was_published for each in by_each_clone)}
        with suppress(Damaged):
            header = self._read(first.folder, Header)
            update |= {"key": header.key, "title": header.title, "model_title": header.model_title}
        shown = self.published.samples.get(public_name(first.folder))
        # Where two machines both filled the folder, what was published there may be the other's sample.
        if shown and first.sample_id in (None, shown.sample_id):
            logged = [change for change in shown.history if change.what != "count"]
            unseen = [change for change in first.changes if change.time >= shown.time]
            update |= {"was_published": True, "changes": joined_changes(logged, unseen)}
        return first.model_copy(update=update)

    def append_decision(self, key: SampleKey, decision: Decision) -> None:
        with self.edit_lock:
            self.migrate()
            record = self.record(key)
            earlier = self.decisions_about(record).events
            undone = [event.about for event in earlier if event.id == decision.undoes]
            decision.about = undone[0] if undone else decision.hashes()
            decision.order = max((event.order + 1 for event in earlier), default=0)
            decision.folder, decision.subjects_asked = self.place(key), record.subjects_asked
            if any(correction.feature == WITHHELD for correction in decision.corrections):
                decision.withholdings_seen = [event.id for event in earlier if event.withholds]
            self._decisions.add(decision)

    def decisions(self, key: SampleKey) -> Decisions:
        return self.decisions_about(self.record(key))

    def decisions_about(self, record: Record) -> Decisions:
        return self._decisions.about(record, self.place(record.key))

    def input_hashes(self, record: Record) -> Inputs:
        folder = self.place(record.key)
        if fault := self._converted.damaged.get(folder):
            raise Damaged(fault)
        codes = b"".join(map(read_stored, self._files(folder, f"codes-{record.coding}.")))
        return Inputs(
            record=digest(format_1.upgraded(read_stored(self.root / folder / RECORD)))[:16],
            codes=digest(codes)[:16] if codes else "",
            rescorings=list(self._rescorings(folder)),
            decisions=self.decisions_about(record).scored(),
        )

    def stamp(self, folder: str, hashes: Iterable[str]) -> list[object]:
        """Changes whenever a sample's files or the decisions about its images do, without reading any."""
        with os.scandir(f"{self.root}/{folder}") as entries:
            stats = [(entry.name, entry.stat()) for entry in entries if entry.name.endswith(".json")]
        files = sorted((name, stat.st_size, stat.st_mtime_ns, stat.st_ino) for name, stat in stats)
        return [folder, files, self._decisions.files_about(hashes)]
