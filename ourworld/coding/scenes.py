"""Finds the people in a batch of pictures, chooses the subjects, and embeds their faces and bodies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from PIL import Image
from scipy.special import softmax

from ourworld.coding.backbone import Backbone
from ourworld.coding.crops import (
    body_crop,
    bust_crop,
    crop,
    head_region,
    is_headless,
    is_legible,
    is_listed,
    lone_face_crop,
    pixel_size,
    without_other_faces,
)
from ourworld.coding.detector import Detector
from ourworld.coding.figures import Figure, face_within, find_figures, foreground, is_collage, outside_frames
from ourworld.coding.heads import BACKGROUND_SIDE, SUBJECT_SIDE, Heads
from ourworld.coding.people import Sighting
from ourworld.coding.subjects import candidates, merits_of_name, merits_of_prominence, wanted_by
from ourworld.coding.vectors import Embeddings
from ourworld.domain.codes import Question
from ourworld.domain.doubt import LEAST_RIVAL
from ourworld.support.collages import panels

_BODY_SIDE = 128
_MOST_PEOPLE = 30
_LEAST_CHANCE = 0.02  # of being the subject, under which it is not kept


@dataclass
class Scene:
    image: Image.Image
    figures: list[Figure]  # everyone found, the most prominent first
    people: list[Sighting]  # those large enough to list, subjects first
    collage: bool = False


class SceneFinder:
    def __init__(self, backbone: Backbone, heads: Heads) -> None:
        self._backbone, self._heads = backbone, heads

    @cached_property
    def _detector(self) -> Detector:
        return Detector(self._backbone.device)

    def find(self, images: Sequence[Image.Image], question: Question) -> list[Scene]:
        scenes = []
        for image, found in zip(images, self._detector.detect(images), strict=True):
            figures = find_figures(found)
            collage = is_collage(figures, *panels(image))
            # A collage's panels look like frames.
            figures = figures if collage else outside_frames(figures, found)
            scenes.append(Scene(image, figures, _sightings(image, figures), collage and not question.everyone))
        if question.everyone:
            for scene in scenes:
                near = foreground([seen.figure for seen in scene.people])
                for seen in scene.people:
                    seen.is_subject = seen.figure in near
        else:
            self._choose_subjects([scene for scene in scenes if scene.people and not scene.collage], question.subject)
        for scene in scenes:
            scene.people.sort(key=lambda seen: not seen.is_subject)
        self._embed_bodies(scenes)
        self._find_small_faces(scenes)
        self._embed_faces(scenes)
        return scenes

    def _choose_subjects(self, scenes: Sequence[Scene], subject: str | None) -> None:
        fields = [candidates([seen.figure for seen in scene.people]) for scene in scenes]
        wanted = None
        if subject and any(len(field) > 1 for field in fields):
            wanted = wanted_by(subject, self._backbone.embed_texts, self._heads)
        for scene, field in zip(scenes, fields, strict=True):
            if len(field) == 1:
                scene.people[0].is_subject = True
                continue
            merits = merits_of_prominence(field)
            if wanted:
                crops = [bust_crop(without_other_faces(scene.image, one, field), one) for one in field]
                merits += merits_of_name(self._backbone.embed_images(crops, _BODY_SIDE).pooled, wanted, self._heads)
            chances = softmax(merits)
            scene.people[int(chances.argmax())].is_subject = True
            for seen, chance in zip(scene.people, chances.tolist(), strict=False):
                seen.subject_chance = round(chance, 3) if chance >= _LEAST_CHANCE else None

    def _embed_bodies(self, scenes: Sequence[Scene]) -> None:
        crops = [
            (seen, body_crop(scene.image, seen.figure.box))
            for scene in scenes
            for seen in scene.people
            if _matters(seen) and (len(scene.people) > 1 or seen.figure.shows_torso)
        ]
        bodies = self._backbone.embed_images([view for _, view in crops], _BODY_SIDE).pooled
        for (seen, _), body in zip(crops, bodies, strict=True):
            seen.body = body

    def _find_small_faces(self, scenes: Sequence[Scene]) -> None:
        """In a wide scene the detector finds a body but misses its face, so it looks again, closer."""
        for scene in scenes:
            for seen in scene.people:
                if seen.is_subject and seen.figure.face is None:
                    region = head_region(scene.image, seen.figure.box)
                    (found,) = self._detector.detect([crop(scene.image, region)])
                    if face := face_within(region, found):
                        seen.figure, seen.face_pixels = replace(seen.figure, face=face), pixel_size(scene.image, face)

    def _embed_faces(self, scenes: Sequence[Scene]) -> None:
        for closely, side in ((True, SUBJECT_SIDE), (False, BACKGROUND_SIDE)):
            crops = [
                (seen, lone_face_crop(scene.image, seen.figure.face, scene.figures))
                for scene in scenes
                for seen in scene.people
                if seen.figure.face and _matters(seen) == closely and (closely or is_legible(scene.image, seen.figure))
            ]
            faces = self._backbone.embed_images([view for _, view in crops], side)
            for (seen, _), *face in zip(crops, *faces, strict=True):
                seen.face = Embeddings(*face)


def _matters(seen: Sighting) -> bool:
    """Whether their codes may be the ones that count."""
    return seen.is_subject or (seen.subject_chance or 0) >= LEAST_RIVAL


def _sightings(image: Image.Image, figures: list[Figure]) -> list[Sighting]:
    listed = [figure for figure in figures if is_listed(image, figure, figures[0])][:_MOST_PEOPLE]
    return [
        Sighting(figure, pixel_size(image, figure.face), is_headless(image, figure.face))
        if figure.face
        else Sighting(figure, 0)
        for figure in listed
    ]
