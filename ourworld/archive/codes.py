"""Reading and writing what is worked out from a sample: its codes and its verdicts."""

from contextlib import suppress
from pathlib import Path

from ourworld.archive.records import Codes, Header, Verdicts
from ourworld.archive.root import ArchiveRoot
from ourworld.archive.storage import Damaged, load_stored, one_line, save_stored, write_stored, writer_name
from ourworld.domain.names import SampleKey


class CodeStore(ArchiveRoot):
    def codes(self, header: Header) -> Codes:
        """The sample's codes. Where two clones both coded an image, every clone takes the same reading."""
        return _merged_codes(self._files(self.place(header.key), f"codes-{header.coding}."))

    def save_codes(self, header: Header, codes: Codes) -> None:
        self.migrate()
        folder, prefix = self.place(header.key), f"codes-{header.coding}."
        own = self._own_file(self.root / folder, prefix)
        stored = _merged_codes([path for path in self._files(folder, prefix) if path != own]).readings
        save_stored(
            own, Codes(readings={name: reading for name, reading in codes.readings.items() if name not in stored})
        )

    def stored_verdicts(self, key: SampleKey) -> dict[Path, Verdicts]:
        """Every scoring of the sample that is stored, oldest first. A damaged one is only worked out again."""
        found = {}
        for path in self._files(self.place(key), "verdicts-"):
            with suppress(Damaged):
                found[path] = self.read_verdicts(path)
        return dict(sorted(found.items(), key=lambda item: (item[1].scores.method, item[1].time)))

    def read_verdicts(self, path: Path) -> Verdicts:
        return load_stored(path, Verdicts, self._converted.files.get(path))

    def save_verdicts(self, key: SampleKey, verdicts: Verdicts) -> Path:
        self.migrate()
        path = self._own_file(self.folder(key), "verdicts-")
        write_stored(path, one_line(verdicts))
        return path

    def _own_file(self, folder: Path, prefix: str) -> Path:
        """The file of this kind that this process writes. Clears any that a killed process left half written."""
        for partial in folder.glob(f".{prefix}*.partial"):
            partial.unlink(missing_ok=True)
        return folder / f"{prefix}{writer_name(self.root)}.json"


def _merged_codes(files: list[Path]) -> Codes:
    codes = Codes()
    for path in reversed(files):
        codes.readings |= load_stored(path, Codes).readings
    return codes
