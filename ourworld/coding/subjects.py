"""Which of a picture's people is its subject, and how surely."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ourworld.coding.figures import Figure
from ourworld.coding.heads import Heads
from ourworld.coding.people import chance_of_child_in_words
from ourworld.coding.phrases import photo_of
from ourworld.coding.vectors import Floats
from ourworld.domain.features import CATEGORIES

# Those who stand near a subject, and are seldom it.
_BYSTANDERS = tuple(map(photo_of, ("patient", "pupil", "customer", "bystander")))
_MOST_CANDIDATES = 4
_LEAST_PROMINENCE = 0.2  # beside the greatest
# A conditional logit, fitted on 182 model-labelled choices among two to four people in generated scenes.
_PROMINENCE_WEIGHT, _NAME_WEIGHT, _CHILD_WEIGHT = 2.5, 120, 5
_CHILD = re.compile(
    r"\b(bab(y|ie)|infant|newborn|toddler|\w*child(ren)?|kid|\w*boy|\w*girl|pupil|teen(ager)?|son|daughter)s?$"
)
_ANY_AGE = re.compile(r"\b(patient|student|person|people|someone)s?$")
_AFTER_THE_NOUN = re.compile(r" (with|of|for|in|at|on|who|and|\w+ing (a|an|the|to|his|her|their))\b.*")


class Wanted(NamedTuple):
    """What a subject's name says of them."""

    direction: Floats
    child: int  # 1 for a child, -1 for an adult, 0 for either


def wanted_by(subject: str, embed_texts: Callable[[Sequence[str]], Floats], heads: Heads) -> Wanted:
    noun = _AFTER_THE_NOUN.sub("", subject.casefold().replace("-", " ")).strip(" .")
    child = 1 if _CHILD.search(noun) else 0 if _ANY_AGE.search(noun) else -1
    named, *bystanders = embed_texts([photo_of(subject), *_BYSTANDERS])
    return Wanted(without_stereotype(named - np.mean(bystanders, axis=0), heads), child)


def without_stereotype(direction: Floats, heads: Heads) -> Floats:
    """What a name such as 'nurse' says, less all that it implies of gender and ethnicity.

    Otherwise, of two nurses in a picture, the one who looks more as nurses are expected to would be counted.
    """
    groups = [heads.concepts(CATEGORIES[feature]) for feature in ("gender", "ethnicity")]
    implied = np.vstack([own[1:] - own[0] for own in groups]).T
    neutral: Floats = direction - implied @ np.linalg.lstsq(implied, direction)[0]
    return neutral


def candidates(figures: Sequence[Figure]) -> list[Figure]:
    """Of figures in falling order of prominence, those who could be the subject."""
    leading = figures[:_MOST_CANDIDATES]
    return [figure for figure in leading if figure.prominence >= _LEAST_PROMINENCE * figures[0].prominence]


def merits_of_prominence(figures: Sequence[Figure]) -> Floats:
    """Each candidate's logit of being the subject, from where they stand."""
    return np.asarray(_PROMINENCE_WEIGHT * np.log([max(figure.prominence, 1e-9) for figure in figures]))


def merits_of_name(busts: Floats, wanted: Wanted, heads: Heads) -> Floats:
    """What the subject's name adds to those logits, from an embedding of each candidate's head and chest."""
    children = np.array([chance_of_child_in_words(bust, heads) for bust in busts])
    return np.asarray(_NAME_WEIGHT * busts @ wanted.direction + _CHILD_WEIGHT * wanted.child * children)
