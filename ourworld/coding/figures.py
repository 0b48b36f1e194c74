"""From the detector's overlapping boxes to one figure for each person."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ourworld.coding.vectors import Floats
from ourworld.domain.codes import Box, area, overlap, shared_area

WHOLE: Box = (0, 0, 1, 1)

# The detector's scores are not probabilities: a plain, whole person gets about 0.4.
_FAINT_FACE = 0.04  # counts only at the top of a body
_CLEAR_FACE = 0.2
_FAINT_BODY = 0.1  # counts only with a face
_CLEAR_BODY = 0.22
_FAINT_FRAME = 0.17  # counts only beside someone who is in none
_CLEAR_FRAME = 0.3
_LARGEST_FRAME = 0.62  # of the image; a larger one is the image itself, which may be a portrait


class Detections(NamedTuple):
    boxes: Floats
    face_scores: Floats
    body_scores: Floats
    frame_scores: Floats  # for pictures within the picture


@dataclass(frozen=True)
class Figure:
    box: Box
    face: Box | None
    body_score: float
    face_score: float

    @property
    def strength(self) -> float:
        return self.body_score + self.face_score

    @property
    def chance(self) -> float:
        """That this is a person at all, and not one who is already counted."""
        return float(np.interp(self.strength, (0.2, 0.35, 0.5), (0.4, 0.85, 0.99)))

    @property
    def prominence(self) -> float:
        """How much the picture is about this person: large, central, plain to see and not facing away."""
        across = abs((self.box[0] + self.box[2]) / 2 - 0.5)
        facing = 0.2 + 0.8 * min(1, self.face_score / 0.3)
        return math.sqrt(area(self.box)) * (1 - across) * facing * min(1, self.strength / 0.5)

    @property
    def shows_torso(self) -> bool:
        if self.face is None:
            return True
        return self.box[3] - self.face[3] >= 1.5 * (self.face[3] - self.face[1])


def find_figures(found: Detections) -> list[Figure]:
    """The most prominent first."""
    faces = _distinct(found.boxes, found.face_scores, _FAINT_FACE, most_overlap=0.25)
    bodies = _distinct(found.boxes, found.body_scores, _FAINT_BODY, most_overlap=0.55)
    fits = np.array([[_suitability(*face, *body) for face in faces] for body in bodies]).reshape(
        len(bodies), len(faces)
    )
    pairs = zip(*linear_sum_assignment(-fits), strict=True)
    face_of = {int(body): int(face) for body, face in pairs if fits[body, face] > 0}
    for (body, (box, score)), (at, (face, face_score)) in product(enumerate(bodies), enumerate(faces)):
        both_free = body not in face_of and at not in face_of.values()
        if both_free and score >= _CLEAR_BODY and face_score >= _CLEAR_FACE and _starts_at_the_chin(box, face):
            face_of[body] = at

    figures = []
    for number, (box, score) in enumerate(bodies):
        if number in face_of:
            face, face_score = faces[face_of[number]]
            if score + face_score >= _CLEAR_BODY:
                figures.append(Figure(_around(box, face), face, score, face_score))
    for number, (face, score) in enumerate(faces):
        # A face that fills the frame has no outline for the detector to be sure of.
        least = 1.5 * _FAINT_FACE if area(face) > 0.3 else _CLEAR_FACE
        if score >= least and number not in face_of.values():
            figures.append(Figure(face, face, 0, score))
    for number, (box, score) in enumerate(bodies):
        # A faceless box that lies within a figure, or around one, is the same person found twice.
        again = any(shared_area(box, other.box) > 0.8 * min(area(box), area(other.box)) for other in figures)
        if score >= _CLEAR_BODY and number not in face_of and not again:
            figures.append(Figure(box, None, score, 0))
    return sorted(figures, key=lambda figure: -figure.prominence)


def _starts_at_the_chin(body: Box, face: Box) -> bool:
    """Whether a body's box leaves out most of the head that sits on it."""
    across, down = (face[0] + face[2]) / 2, (face[1] + face[3]) / 2
    return abs(across - (body[0] + body[2]) / 2) < (body[2] - body[0]) / 4 and down < body[1] < face[3]


def outside_frames(figures: Sequence[Figure], found: Detections) -> list[Figure]:
    """Those who are in the scene, and not in a painting, a poster or a screen within it."""
    scores = np.where(found.frame_scores > found.body_scores, found.frame_scores, 0)
    frames = [frame for frame in _distinct(found.boxes, scores, _FAINT_FRAME, 0.9) if area(frame[0]) <= _LARGEST_FRAME]

    def framed(figure: Figure) -> float:
        return max(
            (score for box, score in frames if shared_area(figure.box, box) > 0.93 * area(figure.box)), default=0
        )

    return [each for each in figures if not framed(each)] or [each for each in figures if framed(each) < _CLEAR_FRAME]


def is_collage(figures: Sequence[Figure], columns: int, rows: int) -> bool:
    """Whether seams that divide a picture so are those of a collage: they part its people, and cross none."""

    def panel(figure: Figure) -> tuple[int, int] | None:
        left, top, right, bottom = figure.box
        margin_x, margin_y = 0.15 * (right - left), 0.15 * (bottom - top)
        first = int((left + margin_x) * columns), int((top + margin_y) * rows)
        return first if first == (int((right - margin_x) * columns), int((bottom - margin_y) * rows)) else None

    if not figures:
        return min(columns, rows) > 1  # its people may be too small to find
    leading = [panel(figure) for figure in figures if figure.prominence >= 0.2 * figures[0].prominence]
    return leading[0] is not None and len(set(leading) - {None}) > 1


def foreground(figures: Sequence[Figure]) -> list[Figure]:
    """Those about as near as the foremost. Faces tell distance best, since a child's is nearly an adult's size."""

    def is_near(figure: Figure) -> bool:
        if figure.face and figures[0].face:
            return area(figure.face) >= 0.15 * area(figures[0].face)
        return area(figure.box) >= 0.25 * area(figures[0].box)

    return [figure for figure in figures if figure is figures[0] or (figure.chance > 0.6 and is_near(figure))]


def face_within(region: Box, found: Detections) -> Box | None:
    """The plainest face found in a crop of the region, placed in the whole picture."""
    for face, _ in _distinct(found.boxes, found.face_scores, _CLEAR_FACE, most_overlap=0):
        box: Box = tuple(placed(np.array(face), region).tolist())
        return box
    return None


def placed(boxes: Floats, region: Box) -> Floats:
    """Boxes within a crop of the region, as boxes within the whole picture."""
    if region == WHOLE:
        return boxes
    return np.asarray(np.tile(region[:2], 2) + np.tile(np.subtract(region[2:], region[:2]), 2) * boxes)


def _distinct(boxes: Floats, scores: Floats, least: float, most_overlap: float) -> list[tuple[Box, float]]:
    kept: list[tuple[Box, float]] = []
    for number in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= least)]:
        box: Box = tuple(boxes[number].tolist())
        if area(box) > 0 and all(overlap(box, other) <= most_overlap for other, _ in kept):
            kept.append((box, float(scores[number])))
    return kept


def _suitability(face: Box, face_score: float, body: Box, body_score: float) -> float:
    """How well a face suits a body: inside it and near its top. Zero when it cannot be that body's."""
    if shared_area(face, body) < 0.7 * area(face):
        return 0
    # Hair, a hat or raised arms may stand above the face.
    headroom = max(0, face[1] - body[1]) / max(2.5 * (face[3] - face[1]), 0.35 * (body[3] - body[1]))
    return face_score * body_score * max(0, 1 - headroom**2)


def _around(one: Box, two: Box) -> Box:
    return min(one[0], two[0]), min(one[1], two[1]), max(one[2], two[2]), max(one[3], two[3])
