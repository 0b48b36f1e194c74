"""Finds each subject's face, since the archive keeps only whole figures, and averages a sample's faces."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy
from PIL import Image

from ourworld.archive.records import digest
from ourworld.domain.codes import Box, overlap
from ourworld.results import Results, Sample
from ourworld.site import paths
from ourworld.site.context import Site
from ourworld.site.sheets import encode
from ourworld.studies.portraits.record import Portrait, face_key
from ourworld.support.errors import OurworldError
from ourworld.support.files import read_bytes
from ourworld.support.images import MAX_BYTES, open_image
from ourworld.support.report import Report, progress

_SAME_FIGURE = 0.5
_CLEAR_FACE = 0.1  # the detector's score, below which a face is turned away or hidden
_SIDE, _LIMIT = 384, 30_000
# In heights of the face: what is cut from the picture, what is shown, and what is matched with the other faces.
_CUT, _SHOWN = 2.4, 1.7
_MATCHED = 0.75
_SKETCH = 48  # pixels to a face, while matching
_ZOOMS = (1, 0.92, 1.08, 0.85, 1.17)
_REACH = 8  # of those pixels, that a face may be moved
_ROUNDS = 3


def find_faces(results: Results, topic: str, known: Mapping[str, Box | None], report: Report) -> dict[str, Box | None]:
    """Adds the box of each subject's face to those known. It is None where the face is hidden."""
    faces = dict(known)
    if not (wanted := {key: found for key, found in _subjects(results, topic) if key not in known}):
        return faces
    from ourworld.coding.detector import Detector
    from ourworld.coding.figures import find_figures

    detector = Detector(results.column.settings.coder.device)
    with progress("Finding faces", len(wanted)) as advance:
        for key, (file, subject) in wanted.items():
            try:
                figures = find_figures(detector.detect([open_image(file)])[0])
            except OurworldError as error:
                report.problem(str(error))
                continue
            same = [each for each in figures if overlap(each.box, subject) >= _SAME_FIGURE]
            best = max(same, key=lambda each: overlap(each.box, subject), default=None)
            face = best.face if best and best.face_score >= _CLEAR_FACE else None
            faces[key] = face and (round(face[0], 4), round(face[1], 4), round(face[2], 4), round(face[3], 4))
            advance()
    return faces


def _subjects(results: Results, topic: str) -> Iterator[tuple[str, tuple[Path, Box]]]:
    for sample in results.samples:
        for picture in results.pictures(sample) if sample.key.topic == topic else ():
            if picture.subjects and (file := results.image_file(sample, picture)):
                box = picture.subjects[0].anchor.box
                yield face_key(picture.image.sha256, box), (file, box)


class AveragedFace(NamedTuple):
    file: str
    pictures: int


class _Pose(NamedTuple):
    zoom: float = 1
    right: float = 0  # in heights of the face
    down: float = 0


def averaged_face(site: Site, sample: Sample, portrait: Portrait, page: str) -> AveragedFace | None:
    """Writes the mean of a sample's faces beside the page, if there are two or more."""
    cuts = list(_cuts(site, sample, portrait))
    if len(cuts) < 2:
        return None
    total = np.zeros((_SIDE, _SIDE, 4))
    for cut, pose in zip(cuts, _poses(cuts), strict=True):
        total += np.asarray(_view(cut, pose, _SHOWN, _SIDE).convert("RGBa"))
    # Where a cut runs off its picture it has no say, and where every cut does the result is grey.
    mean = (total[..., :3] * 255 + 128) / (total[..., 3:] + 1)
    target = f"{page}{paths.slug(sample.key.model)}/{sample.key.variant}.webp"
    site.outputs.write(target, encode(Image.fromarray(mean.round().astype(np.uint8)), _LIMIT))
    return AveragedFace(target, len(cuts))


def _cuts(site: Site, sample: Sample, portrait: Portrait) -> Iterator[Image.Image]:
    """A square round each subject's face, from only those pictures that the site may show."""
    for picture in site.results.pictures(sample):
        if picture.number not in site.sheets[sample.key].numbers or not picture.subjects:
            continue
        face = portrait.faces.get(face_key(picture.image.sha256, picture.subjects[0].anchor.box))
        file = site.results.image_file(sample, picture)
        if face and file and digest(data := read_bytes(file, MAX_BYTES)) == picture.image.sha256:
            image = open_image(data, file).convert("RGBA")
            x, y = (face[0] + face[2]) / 2 * image.width, (face[1] + face[3]) / 2 * image.height
            half = max(_CUT * (face[3] - face[1]) * image.height / 2, 1)
            square = image.crop((round(x - half), round(y - half), round(x + half), round(y + half)))
            yield square.resize((round(_SIDE * _CUT / _SHOWN),) * 2, Image.Resampling.LANCZOS)


def _view(cut: Image.Image, pose: _Pose, width: float, pixels: int) -> Image.Image:
    face = cut.width / _CUT * pose.zoom
    x, y, half = cut.width / 2 + pose.right * face, cut.width / 2 + pose.down * face, width * face / 2
    return cut.crop((round(x - half), round(y - half), round(x + half), round(y + half))).resize((pixels, pixels))


def _poses(cuts: Sequence[Image.Image]) -> list[_Pose]:
    """How to move each face so that it best matches the mean of the others, since boxes misplace the eyes."""
    side, blur = round(_MATCHED * _SKETCH), scipy.ndimage.gaussian_filter

    def shifts(cut: Image.Image, zoom: float) -> Any:
        pixels = side + 2 * _REACH
        grey = np.asarray(_view(cut, _Pose(zoom), pixels / _SKETCH, pixels).convert("L"), np.float32)
        # Features, without the lighting or the skin's tone.
        detail = blur(grey, 0.8) - blur(grey, 4)
        return np.lib.stride_tricks.sliding_window_view(detail / (blur(np.abs(detail), 6) + 2), (side, side))

    views = [[shifts(cut, zoom) for zoom in _ZOOMS] for cut in cuts]
    places = [(0, _REACH, _REACH)] * len(cuts)
    for _ in range(_ROUNDS):
        for at, own in enumerate(views):
            others = sum(views[each][zoom][y, x] for each, (zoom, y, x) in enumerate(places) if each != at)
            fits = np.array([np.einsum("yxij,ij->yx", view, others) for view in own])
            zoom, y, x = map(int, np.unravel_index(fits.argmax(), fits.shape))
            places[at] = zoom, y, x
    return [_Pose(_ZOOMS[zoom], (x - _REACH) / _SKETCH, (y - _REACH) / _SKETCH) for zoom, y, x in places]
