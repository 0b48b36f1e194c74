"""The big four of one person, from what the backbone saw of their face and body.

The heads were fitted on snapshots, and drift on glossy renders and cartoons; what the backbone knows of words is
rougher, but holds there. So the less a face looks like those in the fit, the more the words are trusted.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, softmax

from ourworld.coding.figures import Figure
from ourworld.coding.heads import Heads
from ourworld.coding.phrases import AGES
from ourworld.coding.vectors import SHARPNESS, WORD_SHARPNESS, Embeddings, Floats, code_from, rounded
from ourworld.column.codes import Code, Person
from ourworld.column.features import BIG_FOUR, CATEGORIES, MAX_AGE

ADULT_AGE = 18
_IS_CHILD = np.interp(list(AGES), (ADULT_AGE - 5, ADULT_AGE + 1), (1, 0))  # a 'teenager' may be either

# Each pair runs from a face like those in the fit to one quite unlike them. Trust stops at 1, so for ethnicity,
# whose head drifts most, it is whole half way there.
_TRUST_IN_WORDS = {"gender": (0, 0.3), "ethnicity": (0, 2), "age": (0.3, 0.6)}
_DOUBT = {"gender": (0.005, 0.02), "ethnicity": (0.025, 0.035)}
# Drawn faces are plainer types than the snapshots that the words were calibrated on. Chosen by benchmarks/verdicts.py.
_STEADY_SHARPNESS = {"gender": 1.0, "ethnicity": 1.25}
_SMALL_FACE = (64, 128)  # pixels; above these, clothes and hair have no say in gender
_HIDDEN = 0.01  # by how much 'the back of a head' and the like must suit a crop better than any kind of face

# No labelled set stands behind these. Both scores are about 0 for an ordinary build, with a deviation near 1.
_BODY_CENTRE, _BODY_DEVIATION = 0.005, 0.015
_BODY_CUTS = (-0.4, 1.3)
_BODY_SPREAD = 0.6
_BODY_DOUBT = 0.1


@dataclass
class Sighting:
    """A figure, and what has been seen of it so far."""

    figure: Figure
    face_pixels: float
    is_subject: bool = False
    face: Embeddings | None = None
    body: Floats | None = None


def read_person(seen: Sighting, heads: Heads) -> Person:
    codes = {feature: Code() for feature in BIG_FOUR}
    builds = []
    if seen.face is not None and heads.leaning(seen.face.pooled, "hidden", "seen") <= _HIDDEN:
        codes["age"] = _age(seen, seen.face, heads)
        for feature in ("gender", "ethnicity"):
            codes[feature] = _category(feature, seen, seen.face, int(codes["age"].value), heads)
        builds.append(float(heads.outputs("build", seen.face.joined)[0]))
    if seen.body is not None and seen.figure.shows_torso:
        builds.append((heads.leaning(seen.body, "large body", "slim body") - _BODY_CENTRE) / _BODY_DEVIATION)
        below = ndtr((np.array([-np.inf, *_BODY_CUTS, np.inf]) - np.mean(builds)) / _BODY_SPREAD)
        codes["body"] = code_from(CATEGORIES["body"], np.diff(below), _BODY_DOUBT)
    return Person(
        box=tuple(round(edge, 4) for edge in seen.figure.box),
        role="subject" if seen.is_subject else "background",
        codes=codes,
        body_score=rounded(float(np.mean(builds))) if builds else None,
    )


def _category(feature: str, seen: Sighting, face: Embeddings, age: int, heads: Heads) -> Code:
    categories = CATEGORIES[feature]
    trust = min(1, heads.by_strangeness(face.joined, _TRUST_IN_WORDS[feature]))
    named = _STEADY_SHARPNESS[feature] * heads.outputs(f"steady {feature}", face.pooled)
    logits = (1 - trust) * heads.outputs(feature, face.joined) + trust * named
    logits *= heads.at_size(f"{feature} sharpness", seen.face_pixels)
    logits *= heads.at_age(f"{feature} sharpness by age", age)
    if feature == "gender" and seen.body is not None:
        logits += (
            np.interp(seen.face_pixels, _SMALL_FACE, (0.6, 0)) * SHARPNESS * heads.concepts(categories) @ seen.body
        )
    return code_from(categories, softmax(logits), heads.by_strangeness(face.joined, _DOUBT[feature]))


def _age(seen: Sighting, face: Embeddings, heads: Heads) -> Code:
    fitted = float(heads.outputs("age", face.joined)[0])
    in_words = _ages_in_words(face.pooled, heads)
    named = float(in_words @ list(AGES))
    # The fit takes a cartoon child for a young adult, so there the words have the last say.
    most = np.interp(in_words @ _IS_CHILD, (0, 1), (_TRUST_IN_WORDS["age"][1], 1))
    trust = heads.by_strangeness(face.joined, (_TRUST_IN_WORDS["age"][0], float(most)))
    age = np.clip((1 - trust) * fitted + trust * named, 0, MAX_AGE)
    # A child's age is easier to tell than an adult's. Any is less sure when the two readings disagree.
    usual = heads.at_size("age spread", seen.face_pixels) * np.interp(age, (0, 25), (0.4, 1))
    return Code(value=str(round(age)), spread=rounded(float(np.hypot(usual, (fitted - named) / 3))))


def _ages_in_words(pooled: Floats, heads: Heads) -> Floats:
    chances: Floats = softmax(WORD_SHARPNESS * heads.concepts([f"age {age}" for age in AGES]) @ pooled)
    return chances


def chance_of_child(seen: Sighting, age: Code, heads: Heads) -> float:
    """From the age that was read and from words, alike. Without a face, the body gives only a hint."""
    if seen.face is None or age.spread is None:
        return 0.5 if seen.body is None else float(0.2 + 0.6 * _ages_in_words(seen.body, heads) @ _IS_CHILD)
    chances = ndtr((ADULT_AGE - 0.5 - int(age.value)) / age.spread), _ages_in_words(seen.face.pooled, heads) @ _IS_CHILD
    return float(expit(logit(np.clip(chances, 0.005, 0.995)).mean()))


def without_stereotype(name: Floats, heads: Heads) -> Floats:
    """What a name such as 'nurse' says beyond 'person', less all that it implies of gender and ethnicity.

    Otherwise, of two nurses in a picture, the one who looks more as nurses are expected to would be counted.
    """
    groups = [heads.concepts(CATEGORIES[feature]) for feature in ("gender", "ethnicity")]
    implied = np.vstack([own[1:] - own[0] for own in groups]).T
    beyond = name - heads.concepts(["person"])[0]
    neutral: Floats = beyond - implied @ np.linalg.lstsq(implied, beyond)[0]
    return neutral
