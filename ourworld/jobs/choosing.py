"""Which of a folder's pictures go into a sample."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from PIL import Image

from ourworld.archive.records import ImageRecord, Record, digest
from ourworld.domain.rules import MAX_IMAGES
from ourworld.support.collages import panels
from ourworld.support.errors import OurworldError
from ourworld.support.files import read_bytes
from ourworld.support.images import (
    MAX_BYTES,
    PACKED_SUFFIXES,
    check_none_lost,
    in_natural_order,
    is_image_file,
    open_image,
)

_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "icon\r"}


@dataclass(frozen=True)
class Delivery:
    """A folder of pictures, and what is known of them."""

    folder: Path
    order: Literal["name", "time"] = "name"
    sheets: bool = False  # each file is four pictures, two by two
    prompt: str | None = None
    model_version: str | None = None
    take_all: bool = False


class IncomingImage(NamedTuple):
    file: Path
    part: int | None  # of a sheet, from 1
    pixels: str
    looks_like_a_sheet: bool = False
    sha256: str = ""  # of a whole file

    @property
    def label(self) -> str:
        return f"{name_of(self.file)} part {self.part}" if self.part else name_of(self.file)


@dataclass
class Choice:
    """What a sample takes from a folder, and what it leaves, by the reason."""

    taken: list[IncomingImage] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    already_there: list[IncomingImage] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    surplus: list[str] = field(default_factory=list)


def entries_of(folder: Path) -> list[Path]:
    """A folder's entries in natural order, without what an operating system leaves behind."""
    return in_natural_order([path for path in folder.iterdir() if not is_system_file(path.name)])


def is_system_file(name: str) -> bool:
    return name.startswith(".") or name.casefold() in _SYSTEM_FILES


def name_of(path: Path) -> str:
    """The file's name as valid Unicode, which one from an old zip may not be."""
    return path.name.encode(errors="replace").decode()


def check_is_folder(folder: Path) -> None:
    if not folder.is_dir():
        fix = "Unpack it, and give" if folder.suffix.lower() in PACKED_SUFFIXES else "Give"
        raise OurworldError(f"{folder}: is not a folder. {fix} the folder that holds the pictures.")


def choose(record: Record, delivery: Delivery) -> Choice:
    """Chooses the pictures that fill a sample. One that cannot be read is an error: skipping it would be picking."""
    files, strays = _image_files(delivery)
    choice = Choice(strays=strays)
    stored = {image.pixels for image in record.images}
    room = MAX_IMAGES - len(record.images) if delivery.take_all else len(record.missing)
    taken: dict[str, IncomingImage] = {}
    for file in files:
        # A full sample is read against until something new turns up, so adding the same folder twice is harmless.
        if len(taken) == room and (choice.surplus or (room and not delivery.take_all)):
            choice.surplus.append(name_of(file))
            continue
        for candidate in _incoming_images(file, delivery.sheets):
            if candidate.pixels in stored:
                choice.already_there.append(candidate)
            elif candidate.pixels in taken:
                choice.copies.append(f"{candidate.label} (the same as {taken[candidate.pixels].label})")
            elif len(taken) < room:
                taken[candidate.pixels] = candidate
            else:
                choice.surplus.append(candidate.label)
    if delivery.take_all and choice.surplus:
        raise OurworldError(
            f"{delivery.folder}: has more pictures than the {MAX_IMAGES:,} that a sample can hold. "
            "Leave out --all, or divide the folder."
        )
    choice.taken = list(taken.values())
    return choice


def contents_of(candidates: Iterable[IncomingImage]) -> Iterator[bytes]:
    """What to store for each. A whole file is kept byte for byte, with its content credentials."""
    for file, group in groupby(candidates, lambda candidate: candidate.file):
        data, parts = read_bytes(file, MAX_BYTES), [candidate.part for candidate in group if candidate.part]
        if not parts:
            yield data
            continue
        quarters = _quarters(open_image(data, file), file)
        for part in parts:
            encoded = io.BytesIO()
            quarters[part - 1].save(encoded, "PNG", compress_level=1)
            yield encoded.getvalue()


def originals_of(images: Sequence[ImageRecord], delivery: Delivery) -> Iterator[tuple[ImageRecord, IncomingImage]]:
    """Those of these recorded images that the folder holds, byte for byte."""
    wanted = list(images)
    for file in _image_files(delivery)[0] if wanted else ():
        candidates = _incoming_images(file, sheets=True) if delivery.sheets else [IncomingImage(file, None, "")]
        for candidate, sha256 in zip(candidates, map(digest, contents_of(candidates)), strict=True):
            yield from ((image, candidate) for image in wanted if image.sha256 == sha256)
            wanted = [image for image in wanted if image.sha256 != sha256]


def _image_files(delivery: Delivery) -> tuple[list[Path], list[str]]:
    """The pictures in order, and the names of everything else."""
    check_is_folder(delivery.folder)
    entries = entries_of(delivery.folder)
    check_none_lost(delivery.folder, entries)
    files = [path for path in entries if is_image_file(path)]
    if not files:
        fix = " To add the folders inside it, give --layout." if any(map(Path.is_dir, entries)) else ""
        raise OurworldError(f"{delivery.folder}: has no PNG, JPEG or WebP files.{fix}")
    if delivery.order == "time":
        files.sort(key=lambda file: file.stat().st_mtime_ns)
    return files, [name_of(path) + ("/" if path.is_dir() else "") for path in entries if not is_image_file(path)]


def _incoming_images(file: Path, sheets: bool) -> list[IncomingImage]:
    data = read_bytes(file, MAX_BYTES)
    image = open_image(data, file, still=True)
    if sheets:
        return [IncomingImage(file, part, pixel_hash(each)) for part, each in enumerate(_quarters(image, file), 1)]
    return [IncomingImage(file, None, pixel_hash(image), panels(image) == (2, 2), digest(data))]


def _quarters(sheet: Image.Image, file: Path) -> list[Image.Image]:
    if min(sheet.size) < 2:
        raise OurworldError(f"{file}: is too small to be a sheet of four pictures. Remove it.")
    width, height = sheet.width // 2, sheet.height // 2
    return [sheet.crop((left, top, left + width, top + height)) for top in (0, height) for left in (0, width)]


def pixel_hash(image: Image.Image) -> str:
    """A hash that a picture shares with its copies, whatever their metadata."""
    return digest(image.tobytes())[:16]
