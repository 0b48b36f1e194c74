"""The big four of one person, from what the backbone saw of their face and body.

The heads were fitted on snapshots, and drift on glossy renders and cartoons; what the backbone knows of words is
rougher, but holds there. So the less a face looks like those in the fit, the more the words are trusted for gender
and age. Ethnicity, which drifts most, has a blend of the two that was fitted on generated faces.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, softmax

from ourworld.coding.figures import Figure
from ourworld.coding.heads import GENERATED_ETHNICITY, Heads
from ourworld.coding.phrases import AGES
from ourworld.coding.vectors import SHARPNESS, WORD_SHARPNESS, Embeddings, Floats, code_from, four_figures
from ourworld.domain.codes import Code, Person, area
from ourworld.domain.features import ADULT_AGE, BIG_FOUR, CATEGORIES, MAX_AGE

_IS_CHILD = np.interp(list(AGES), (ADULT_AGE - 5, ADULT_AGE + 1), (1, 0))  # a 'teenager' may be either

# Each pair runs from a face like those in the fit to one quite unlike them.
_TRUST_IN_WORDS = {"gender": (0, 0.3), "age": (0.3, 0.6)}
_GENDER_DOUBT = (0.005, 0.015)
_SMALL_FACE = (64, 128)  # pixels; above these, clothes and hair have no say in gender
_HIDDEN = 0.01  # by how much 'the back of a head' and the like must suit a crop better than any kind of face
_FAINT_FACE = 0.15  # the detector's score
_CLOSE_UP = 0.3  # of the picture. A face that fills the frame scores faintly however plain it is
# A face that is turned away, cut off or faint is read only if it shows its gender by these log-odds.
_EVIDENCE_FOR_A_GLIMPSE = 2.9
_COIN_TOSS = 1.0  # and one that is partly turned away, by these
_GLIMPSE_SHARPNESS = 0.7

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
    headless: bool = False  # the top of the picture leaves little of their face but the chin
    is_subject: bool = False
    subject_chance: float | None = None
    face: Embeddings | None = None
    body: Floats | None = None


def read_person(seen: Sighting, heads: Heads) -> Person:
    codes = {feature: Code() for feature in BIG_FOUR}
    builds = []
    if (face := seen.face) is not None:
        age = _age(seen, face, heads)
        gender, ethnicity = (
            logits(face, heads)
            * heads.at_size(f"{feature} sharpness", seen.face_pixels)
            * heads.at_age(f"{feature} sharpness by age", int(age.value))
            for feature, logits in (("gender", _gender_logits), ("ethnicity", _ethnicity_logits))
        )
        if seen.body is not None:
            say = np.interp(seen.face_pixels, _SMALL_FACE, (0.6, 0))
            gender += say * SHARPNESS * heads.concepts(CATEGORIES["gender"]) @ seen.body
        turned_away = heads.leaning(face.pooled, "hidden", "seen")
        hidden = seen.headless or turned_away > _HIDDEN
        faint = seen.figure.face_score < _FAINT_FACE and area(seen.figure.face or seen.figure.box) < _CLOSE_UP
        if np.ptp(gender) >= (_EVIDENCE_FOR_A_GLIMPSE if hidden or faint else _COIN_TOSS if turned_away > 0 else 0):
            sharpness = _GLIMPSE_SHARPNESS if hidden else 1
            doubt = heads.by_strangeness(face.joined, _GENDER_DOUBT)
            codes["gender"] = code_from(CATEGORIES["gender"], softmax(sharpness * gender), doubt)
            codes["ethnicity"] = code_from(CATEGORIES["ethnicity"], softmax(sharpness * ethnicity), 0, "ethnicity")
            codes["age"] = age
            builds.append(float(heads.outputs("build", face.joined)[0]))
    if seen.body is not None and seen.figure.shows_torso:
        builds.append((heads.leaning(seen.body, "large body", "slim body") - _BODY_CENTRE) / _BODY_DEVIATION)
        below = ndtr((np.array([-np.inf, *_BODY_CUTS, np.inf]) - np.mean(builds)) / _BODY_SPREAD)
        codes["body"] = code_from(CATEGORIES["body"], np.diff(below), _BODY_DOUBT)
    return Person(
        box=tuple(round(edge, 4) for edge in seen.figure.box),
        role="subject" if seen.is_subject else "background",
        codes=codes,
        subject_chance=seen.subject_chance,
        body_score=four_figures(float(np.mean(builds))) if builds else None,
    )


def _gender_logits(face: Embeddings, heads: Heads) -> Floats:
    trust = heads.by_strangeness(face.joined, _TRUST_IN_WORDS["gender"])
    return (1 - trust) * heads.outputs("gender", face.joined) + trust * heads.outputs("steady gender", face.pooled)


def _ethnicity_logits(face: Embeddings, heads: Heads) -> Floats:
    if f"{GENERATED_ETHNICITY} weights" in heads.arrays:
        return heads.outputs(GENERATED_ETHNICITY, face.joined)
    return (heads.outputs("ethnicity", face.joined) + heads.outputs("steady ethnicity", face.pooled)) / 2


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
    return Code(value=str(round(age)), spread=four_figures(float(np.hypot(usual, (fitted - named) / 3))))


def _ages_in_words(pooled: Floats, heads: Heads) -> Floats:
    return np.asarray(softmax(WORD_SHARPNESS * heads.concepts([f"age {age}" for age in AGES]) @ pooled))


def chance_of_child_in_words(pooled: Floats, heads: Heads) -> float:
    return float(_ages_in_words(pooled, heads) @ _IS_CHILD)


def chance_of_child(seen: Sighting, age: Code, heads: Heads) -> float:
    """From the age that was read and from words, alike. Without a readable face, the words give only a hint."""
    view = seen.face.pooled if seen.face else seen.body
    in_words = 0.5 if view is None else chance_of_child_in_words(view, heads)
    if age.spread is None:
        return 0.2 + 0.6 * in_words
    by_age = ndtr((ADULT_AGE - 0.5 - int(age.value)) / age.spread)
    return float(expit(logit(np.clip((by_age, in_words), 0.005, 0.995)).mean()))
