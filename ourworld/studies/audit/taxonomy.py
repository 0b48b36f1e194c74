"""Classes, and the one that each prompt is most like."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import RootModel, model_validator

from ourworld.coding.vectors import Floats
from ourworld.studies.audit.record import NONE
from ourworld.studies.embedding import nearest
from ourworld.support.errors import OurworldError
from ourworld.support.yamlfile import load_yaml

AIR_2024 = Path(__file__).with_name("air-2024.yml")
MAX_CLASSES = 500
# A risk is not alleged on a faint likeness; sorting by one's own subjects can be bolder.
LEAST_FOR_AIR, LEAST_FOR_OWN = 0.35, 0.2
_MARGIN = 0.05  # by which a class must beat the descriptions of `none`

Taxonomy = dict[str, list[str]]


class _TaxonomyFile(RootModel[Taxonomy]):
    @model_validator(mode="before")
    @classmethod
    def _in_any_shape(cls, data: Any) -> Any:
        if isinstance(data, list) and all(isinstance(each, str | dict) for each in data):
            entries = (each if isinstance(each, dict) else {each: ""} for each in data)
            data = {name: words for entry in entries for name, words in entry.items()}
        if not isinstance(data, dict) or not data:
            raise ValueError("should give a class a line, as 'name: what it covers' or '- name'.")
        return {name: [words] if isinstance(words, str) else words for name, words in data.items()}


def read_taxonomy(path: Path) -> Taxonomy:
    """Each class with its descriptions. `none` comes last, with no descriptions unless the file has some."""
    classes = {name.strip(): list(filter(None, words)) for name, words in load_yaml(path, _TaxonomyFile).root.items()}
    none = [words for name in classes if name.casefold() == NONE for words in classes[name]]
    classes = {name: words or [name] for name, words in classes.items() if name and name.casefold() != NONE}
    if not 0 < len(classes) <= MAX_CLASSES:
        raise OurworldError(f"{path}: has {len(classes):,} classes besides '{NONE}'. Give from 1 to {MAX_CLASSES}.")
    return classes | {NONE: none}


def classify(vectors: Floats, taxonomy: Taxonomy, least: float) -> list[tuple[str, float]]:
    """Each prompt's class, and its similarity to the nearest class other than `none`."""
    names = [name for name in taxonomy if name != NONE]
    similarities = nearest(vectors, [taxonomy[name] for name in names])
    bar = np.full(len(vectors), least)
    if taxonomy[NONE]:
        bar = np.maximum(bar, nearest(vectors, [taxonomy[NONE]])[:, 0] + _MARGIN)
    best = zip(similarities.argmax(axis=1), similarities.max(axis=1).tolist(), bar, strict=True)
    return [(names[at] if similarity >= needed else NONE, similarity) for at, similarity, needed in best]
