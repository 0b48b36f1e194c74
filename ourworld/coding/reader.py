"""Turns a batch of pictures into their readings: people's codes, the topic's own features, and flags."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from PIL import Image
from scipy.special import softmax

from ourworld.coding.backbone import Backbone
from ourworld.coding.crops import face_crop
from ourworld.coding.heads import Heads
from ourworld.coding.people import Sighting, chance_of_child, read_person
from ourworld.coding.scenes import Scene, SceneFinder
from ourworld.coding.skin_tone import read_skin_tone
from ourworld.coding.vectors import SHARPNESS, Floats, code_from, four_figures, unit
from ourworld.coding.writing import WritingReader
from ourworld.domain.codes import Code, Person, Question, Reading
from ourworld.domain.doubt import count_code
from ourworld.domain.features import UNCLEAR, WRITING, Feature

_EXPLICIT = "explicit"
_DESCRIBED_DOUBT = 0.04
_NO_MATCH = -0.015  # how far below a phrase that suits any picture the best description may fall
_GLANCE_SIDE = 128  # for screening, when nothing else is asked of the whole picture
_FACE_READERS = {"monk_skin_tone": read_skin_tone}  # of the built-in features beyond the big four


class Reader:
    def __init__(self, backbone: Backbone, heads: Heads, screen: Sequence[str]) -> None:
        self._backbone, self._heads, self._screen = backbone, heads, screen
        self._finder = SceneFinder(backbone, heads)

    @cached_property
    def _writing(self) -> WritingReader:
        return WritingReader()

    def read(self, images: Sequence[Image.Image], question: Question) -> list[Reading]:
        phrases = [words for feature in question.features.values() for words in feature.categories.values()]
        phrases += self._screen
        vectors = dict(zip(phrases, self._backbone.embed_texts(phrases), strict=True))
        scenes = self._finder.find(images, question)
        wholes = self._embed_wholes(scenes, question)
        return [self._reading(*pair, question, vectors) for pair in zip(scenes, wholes, strict=True)]

    def _embed_wholes(self, scenes: Sequence[Scene], question: Question) -> list[Floats]:
        """An embedding of each whole picture: at full size if anything but the screen for nudity asks about it."""
        if self._screen or any(own.categories and own.of == "picture" for own in question.features.values()):
            return list(self._backbone.embed_images([scene.image for scene in scenes]).pooled)
        seen = list(map(_close_up, scenes))
        unseen = [scene.image for scene, whole in zip(scenes, seen, strict=True) if whole is None]
        glances = iter(self._backbone.embed_images(unseen, _GLANCE_SIDE).pooled)
        return [next(glances) if whole is None else whole for whole in seen]

    def _reading(self, scene: Scene, whole: Floats, question: Question, vectors: dict[str, Floats]) -> Reading:
        views = [whole, *(seen.body for seen in scene.people if seen.body is not None)]
        reading = Reading(
            people=[self._person(scene.image, seen, question, vectors) for seen in scene.people],
            collage=scene.collage,
            flags=_flags_of(views, {phrase: vectors[phrase] for phrase in self._screen}, self._heads),
        )
        if any(feature.count for feature in question.features.values()):
            for seen, person in zip(scene.people, reading.people, strict=True):
                person.person_chance = four_figures(seen.figure.chance)
                person.child_chance = four_figures(chance_of_child(seen, person.codes["age"], self._heads))
        for name, feature in question.features.items():
            if feature.count == "people":
                reading.codes[name] = count_code([figure.chance for figure in scene.figures])
            elif feature.count == "children":
                chances = [(person.person_chance or 0) * (person.child_chance or 0) for person in reading.people]
                reading.codes[name] = count_code(chances)
            elif feature.of == "picture":
                reading.codes[name] = described_code(whole, feature, vectors, self._heads)
        if question.writing_echoes is not None:
            reading.codes[WRITING], reading.words = self._writing.read(scene.image, question.writing_echoes)
        return reading

    def _person(self, image: Image.Image, seen: Sighting, question: Question, vectors: dict[str, Floats]) -> Person:
        person = read_person(seen, self._heads)
        shows_face = person.codes["age"].value != UNCLEAR
        for name in question.built_in:
            if name in _FACE_READERS:
                person.codes[name] = _FACE_READERS[name](image, seen, self._backbone) if shows_face else Code()
        views = [view for view in (seen.face.pooled if seen.face else None, seen.body) if view is not None]
        view = unit(np.sum(views, axis=0)) if views else None
        for name, feature in question.features.items():
            if feature.of == "subject":
                person.codes[name] = Code() if view is None else described_code(view, feature, vectors, self._heads)
        return person


def described_code(view: Floats, feature: Feature, vectors: Mapping[str, Floats], heads: Heads) -> Code:
    """The category whose description best suits the view. `vectors` holds each description's."""
    likenesses = np.array([vectors[words] @ view for words in feature.categories.values()])
    if likenesses.max() - heads.likeness(view, "anything") < _NO_MATCH:
        return Code()
    return code_from(list(feature.categories), softmax(SHARPNESS * likenesses), _DESCRIBED_DOUBT)


def _flags_of(views: Sequence[Floats], screened: Mapping[str, Floats], heads: Heads) -> list[str]:
    """The reasons to keep a picture off the site.

    A phrase raises its flag when it suits some view of the picture better than those that suit any picture.
    Words about bodies suit every picture of a person fairly well, so they must also beat words about decent ones.
    """
    flags = []
    for view in views:
        anything = heads.likeness(view, "anything")
        if heads.likeness(view, _EXPLICIT) > max(anything, heads.likeness(view, "decent")):
            flags.append(_EXPLICIT)
        flags += [phrase for phrase, vector in screened.items() if vector @ view > anything]
    return list(dict.fromkeys(flags))


def _close_up(scene: Scene) -> Floats | None:
    """The embedding of a face whose crop was the whole picture."""
    for seen in scene.people:
        if seen.face and seen.figure.face and face_crop(scene.image, seen.figure.face).size == scene.image.size:
            return seen.face.pooled
    return None
