"""The image files, which git ignores. A clone may have any of them, or others left by a sample that it never had."""

import os
from collections.abc import Iterable
from pathlib import Path

from ourworld.archive.records import ImageRecord, digest
from ourworld.archive.storage import Damaged, write_stored
from ourworld.support.files import read_bytes
from ourworld.support.images import MAX_BYTES


class ImageFolder:
    """One sample's images. A file is staged, then recorded, and only then takes its name."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def path_of(self, image: ImageRecord) -> Path:
        return self._path / f"{image.number:02}{image.suffix}"

    def staged_path_of(self, image: ImageRecord) -> Path:
        return self._path / f".{image.number:02}{image.suffix}.staged"

    def find(self, image: ImageRecord) -> Path | None:
        """The image's file. None when there never was one, or this clone lacks it."""
        places = (self.staged_path_of(image), self.path_of(image)) if image.sha256 else ()
        return next((path for path in places if path.exists()), None)

    def names(self) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self._path) if name[0] != "." or name.endswith(".staged"))  # noqa: PTH208
        except FileNotFoundError:
            return []

    def lost(self, images: Iterable[ImageRecord]) -> list[ImageRecord]:
        """The images whose file is gone, or is not what was recorded."""
        files = ((image, self.find(image)) for image in images if image.sha256)
        return [image for image, file in files if not file or digest(file.read_bytes()) != image.sha256]

    def restore(self, image: ImageRecord, data: bytes) -> None:
        self.stage(image, data)
        self.settle(image)

    def stage(self, image: ImageRecord, data: bytes) -> None:
        write_stored(self.staged_path_of(image), data)

    def settle(self, image: ImageRecord) -> None:
        """Gives a recorded image's staged file its name. Another picture that had the name is hidden, not lost."""
        staged, path = self.staged_path_of(image), self.path_of(image)
        if not staged.exists():
            return
        if digest(staged.read_bytes()) != image.sha256:
            path = staged  # staged here for an image that another machine then recorded
        if path.exists() and (found := digest(path.read_bytes())) != image.sha256:
            path.replace(self._path / f".unrecorded-{found[:16]}{image.suffix}")
        if path != staged:
            staged.replace(path)


def verified_bytes(file: Path, sha256: str | None) -> bytes:
    """The file's content, if it is the image that was recorded. Any other was never screened or counted."""
    data = read_bytes(file, MAX_BYTES)
    if digest(data) != sha256:
        raise Damaged(f"{file}: is not the image that was recorded. Restore it from a backup.")
    return data
