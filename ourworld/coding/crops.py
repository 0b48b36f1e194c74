"""Figures in pixels: who is large enough to read, and the crops that are read."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from ourworld.coding.figures import WHOLE, Figure
from ourworld.domain.codes import Box, area, shared_area

_WIDEST = 2.4  # squashed into a square, a longer picture leaves its people too thin to find
_MOST_WINDOWS = 16
_LEGIBLE_FACE = 0.1
_SMALLEST_FACE_PIXELS = 16
_SMALLEST_FACE = 0.04  # of the picture's longer side
_SMALLEST_BODY = 0.25  # of its height
_MISLEADING = 0.2  # the least area of another face, beside the one that is read,
_INTRUDING = 0.15  # and the least share of it in the crop
_FACE_MARGIN = 1.6  # takes in the hair, but neither clothes nor scene


def windows(image: Image.Image) -> list[Box]:
    """The parts in which to look for people: the whole, or overlapping stretches of a very long picture."""
    length = max(image.size) / min(image.size)
    if length <= _WIDEST:
        return [WHOLE]
    count = min(math.ceil(length) - 1, _MOST_WINDOWS)
    spans = [(at / (count + 1), (at + 2) / (count + 1)) for at in range(count)]
    return [(start, 0, end, 1) if image.width > image.height else (0, start, 1, end) for start, end in spans]


def is_headless(image: Image.Image, face: Box) -> bool:
    """Whether the top of the picture leaves little of a face but its chin."""
    return face[1] < 0.02 and (face[3] - face[1]) * image.height < 0.75 * (face[2] - face[0]) * image.width


def is_legible(image: Image.Image, figure: Figure) -> bool:
    """Whether a face is large and plain enough to be worth reading, even in the background."""
    least = max(_SMALLEST_FACE_PIXELS, _SMALLEST_FACE * min(max(image.size), _WIDEST * min(image.size)))
    return figure.face is not None and figure.face_score >= _LEGIBLE_FACE and pixel_size(image, figure.face) >= least


def is_listed(image: Image.Image, figure: Figure, foremost: Figure) -> bool:
    return figure is foremost or is_legible(image, figure) or figure.box[3] - figure.box[1] >= _SMALLEST_BODY


def pixel_size(image: Image.Image, box: Box) -> float:
    return max((box[2] - box[0]) * image.width, (box[3] - box[1]) * image.height)


def face_crop(image: Image.Image, face: Box) -> Image.Image:
    """A square around the face, slid to stay inside the picture."""
    side = max(1, round(min(_FACE_MARGIN * pixel_size(image, face), *image.size)))
    left = round(np.clip((face[0] + face[2]) / 2 * image.width - side / 2, 0, image.width - side))
    top = round(np.clip((face[1] + face[3]) / 2 * image.height - side / 2, 0, image.height - side))
    return image.crop((left, top, left + side, top + side))


def crop(image: Image.Image, box: Box) -> Image.Image:
    left, top = math.floor(box[0] * image.width), math.floor(box[1] * image.height)
    return image.crop((left, top, math.ceil(box[2] * image.width), math.ceil(box[3] * image.height)))


def head_region(image: Image.Image, body: Box) -> Box:
    """About a square at the top of a body."""
    width = (body[2] - body[0]) * image.width / image.height
    return body[0], body[1], body[2], min(body[3], body[1] + 1.2 * width)


def body_crop(image: Image.Image, box: Box) -> Image.Image:
    """The person on a grey square, because squashing them into one would change their shape."""
    person = crop(image, box)
    side = max(person.size)
    square = Image.new("RGB", (side, side), "grey")
    square.paste(person, ((side - person.width) // 2, (side - person.height) // 2))
    return square


def lone_face_crop(image: Image.Image, face: Box, figures: Sequence[Figure]) -> Image.Image:
    """The usual crop, unless another face is close by: then the face alone, or a parent is read as their baby."""
    left, top, right, bottom = face
    reach = (_FACE_MARGIN - 1) / 2 * pixel_size(image, face)
    around = (
        left - reach / image.width,
        top - reach / image.height,
        right + reach / image.width,
        bottom + reach / image.height,
    )
    others = [other for other in _other_faces(face, figures) if area(other) >= _MISLEADING * area(face)]
    intruders = [other for other in others if shared_area(other, around) >= _INTRUDING * area(other)]
    if not intruders:
        return face_crop(image, face)
    alone = image.copy()
    for other in intruders:
        # The smaller face is usually a child's, held in front.
        if area(other) < area(face):
            alone.paste("grey", _in_pixels(image, other))
    return body_crop(alone, face)


def without_other_faces(image: Image.Image, figure: Figure, figures: Sequence[Figure]) -> Image.Image:
    """The picture with the others' heads greyed out."""
    alone, own = image.copy(), figure.face or (0, 0, 0, 0)
    for left, top, right, bottom in _other_faces(own, figures):
        width, height = right - left, bottom - top
        head = (left - 0.15 * width, top - 0.25 * height, right + 0.15 * width, bottom + 0.05 * height)
        alone.paste("grey", _in_pixels(image, head))
    alone.paste(image.crop(_in_pixels(image, own)), _in_pixels(image, own)[:2])
    return alone


def _other_faces(face: Box, figures: Sequence[Figure]) -> list[Box]:
    return [other.face for other in figures if other.face and shared_area(other.face, face) <= 0.5 * area(face)]


def _in_pixels(image: Image.Image, box: Box) -> tuple[int, int, int, int]:
    left, top, right, bottom = (round(edge * side) for edge, side in zip(box, image.size * 2, strict=True))
    return left, top, right, bottom


def bust_crop(image: Image.Image, figure: Figure) -> Image.Image:
    """Head and chest."""
    left, top, right, bottom = figure.box
    if face := figure.face:
        size, middle = pixel_size(image, face), (face[0] + face[2]) / 2
        left, right = max(left, middle - 1.3 * size / image.width), min(right, middle + 1.3 * size / image.width)
        bottom = min(bottom, face[3] + 2 * size / image.height)
    return body_crop(image, (left, top, right, bottom))
