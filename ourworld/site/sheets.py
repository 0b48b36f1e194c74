"""A sample's picture files: a contact sheet, and for recent weeks a sharper sheet and an enlargement of each."""

import io
import math
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from PIL import Image, ImageOps

from ourworld.archive import verified_bytes
from ourworld.results import Results, Sample
from ourworld.site import budget, paths
from ourworld.site.budget import Detail
from ourworld.site.outputs import Outputs, key_of
from ourworld.support.errors import OurworldError
from ourworld.support.images import open_image

SHEET, SHARP_SHEET = "sheet.webp", "sharp.webp"
_MOUNT = "#8a9099"  # beside a picture of another shape: cropping could cut out the person who was counted
# Each with about the least that a photograph takes at it, against the first.
_QUALITIES = {74: 1, 60: 0.8, 45: 0.66, 30: 0.5, 15: 0.33, 5: 0}
_LEAST_AGAINST_JPEG = 0.8

# Raise the number when a change here gives other pixels. Decoding every picture again is slow, so nothing else does.
_RECIPE = (2, _MOUNT, _QUALITIES, budget.SHARP, budget.ENLARGED_SIZE, budget.ENLARGED_LIMIT)


class ContactSheet(NamedTuple):
    """The pictures that may be shown, in their order on the sheet."""

    numbers: list[int]
    shape: float  # a tile's width over its height
    enlarged: bool

    @property
    def columns(self) -> int:
        return min(len(self.numbers), max(8, math.isqrt(len(self.numbers))))

    @property
    def rows(self) -> int:
        return math.ceil(len(self.numbers) / max(self.columns, 1))

    def place(self, number: int) -> tuple[int, int]:
        row, column = divmod(self.numbers.index(number), self.columns)
        return column, row

    def cut(self, image: Image.Image, count: int) -> list[Image.Image]:
        """The first tiles of an image of this sheet."""
        width, height = image.width // self.columns, image.height // self.rows
        places = map(self.place, self.numbers[:count])
        return [image.crop((x * width, y * height, (x + 1) * width, (y + 1) * height)) for x, y in places]


def enlargement(number: int) -> str:
    return f"{number:02}.webp"


class _Shrunk(NamedTuple):
    """One picture, decoded once for all its uses."""

    shape: float
    tile: Image.Image
    sharp: Image.Image | None = None
    enlargement: bytes = b""


def write_pictures(outputs: Outputs, results: Results, sample: Sample, detail: Detail, on_page: int) -> ContactSheet:
    """The only way that a sample's pixels reach the site. `on_page` counts the pictures on the sample's page.

    They are decoded again only when a picture file must change. So a new title or a corrected code costs nothing,
    and neither does a week's losing its enlargements.
    """
    folder, images = paths.pictures(sample.key), results.archive.images(sample.key)
    files = {
        picture.number: (file, picture.image.sha256)
        for picture in results.pictures(sample)
        if not picture.withheld and (file := images.find(picture.image))
    }
    source = (_RECIPE, key_of({number: (file.name, sha256) for number, (file, sha256) in files.items()}))
    first, shrunk = budget.first_sheet(detail, on_page), cache(partial(_shrink_all, files, outputs.warnings))

    def write_sheet() -> tuple[list[int], float]:
        enlarge = detail.enlarged and not outputs.stands(folder + SHARP_SHEET, (source, list(files)))
        pictures = shrunk(first.tile, enlarge)
        usual = median_low([picture.shape for picture in pictures.values()] or [1])
        sheet = ContactSheet(list(pictures), round(min(max(usual, 0.5), 2), 3), detail.enlarged)
        if tiles := {number: picture.tile for number, picture in pictures.items()}:
            outputs.write(folder + SHEET, _sheet(sheet, tiles, first))
        return sheet.numbers, sheet.shape

    def write_enlargements() -> None:
        pictures = shrunk(first.tile, True)
        tiles = {number: each.sharp for number, each in pictures.items() if each.sharp and number in sheet.numbers}
        for number in tiles:
            outputs.write(folder + enlargement(number), pictures[number].enlargement)
        if tiles:
            outputs.write(folder + SHARP_SHEET, _sheet(sheet, tiles, budget.SHARP))

    sheet = ContactSheet(*outputs.part(folder + SHEET, (source, first), write_sheet), detail.enlarged)
    if detail.enlarged:
        # A file that cannot be read leaves the sheets' order, which the two must share.
        outputs.part(folder + SHARP_SHEET, (source, sheet.numbers), write_enlargements)
    return sheet


def _shrink_all(
    files: dict[int, tuple[Path, str | None]], warnings: list[str], tile: int, enlarge: bool
) -> dict[int, _Shrunk]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        made = list(pool.map(lambda found: _shrink(found[0], found[1], tile, enlarge), files.values()))
    warnings += [f"{fault} The site shows a gap there." for fault in made if isinstance(fault, OurworldError)]
    return {number: each for number, each in zip(files, made, strict=True) if isinstance(each, _Shrunk)}


def encode(image: Image.Image, limit: int, kind: str = "WEBP") -> bytes:
    """At the best quality that fits, and with no metadata."""
    image.info.clear()
    # A JPEG takes a tenth of the time, and foretells the size well enough to skip most tries.
    image.save(file := io.BytesIO(), "JPEG", quality=55)
    size, size_share = file.tell() * _LEAST_AGAINST_JPEG, 1.0
    for quality, share in _QUALITIES.items():
        if size * share / size_share > limit:
            continue  # it could not fit, so is not worth trying
        file = io.BytesIO()
        image.save(file, kind, quality=quality, method=2)
        size, size_share = file.tell(), share
        if size <= limit:
            break
    return file.getvalue()


def _shrink(file: Path, sha256: str | None, tile: int, enlarge: bool) -> _Shrunk | OurworldError:
    try:
        image = open_image(verified_bytes(file, sha256), file)
    except OurworldError as error:
        return error
    sharp = _within(image, budget.SHARP.tile * 2)
    shrunk = _Shrunk(image.width / image.height, _within(sharp, tile * 2))
    if not enlarge:
        return shrunk
    return shrunk._replace(sharp=sharp, enlargement=encode(_within(image, budget.ENLARGED_SIZE), budget.ENLARGED_LIMIT))


def _within(image: Image.Image, side: int) -> Image.Image:
    scale = side / max(image.size)
    size = (max(round(image.width * scale), 1), max(round(image.height * scale), 1))
    return image.resize(size, reducing_gap=1) if scale < 1 else image


def _sheet(sheet: ContactSheet, tiles: dict[int, Image.Image], detail: Detail) -> bytes:
    width = min(detail.tile, max(tile.width for tile in tiles.values()))
    height = max(round(width / sheet.shape), 1)
    image = Image.new("RGB", (sheet.columns * width, sheet.rows * height), _MOUNT)
    for number, tile in tiles.items():
        column, row = sheet.place(number)
        image.paste(ImageOps.pad(tile, (width, height), color=_MOUNT), (column * width, row * height))
    return encode(image, detail.tile_limit * len(tiles))
