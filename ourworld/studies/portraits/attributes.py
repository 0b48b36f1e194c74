"""From a book's words to what a portrait can be asked to show."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from more_itertools import unique_everseen

from ourworld.studies.embedding import embed, nearest
from ourworld.studies.portraits.record import Attribute, DescribingWord, looks
from ourworld.support.files import packaged_toml
from ourworld.support.report import joined

_LEAST_SIMILARITY = 0.68
_MOST = 10  # so that the prompt fits in Stable Diffusion's 75 tokens


class _CatalogueEntry(NamedTuple):
    attribute: Attribute
    group: str
    nouns: list[str]
    words: list[str]


def choose_attributes(words: Sequence[DescribingWord]) -> list[Attribute]:
    """The best supported attributes, one to a group. Each word that supports one is marked with it."""
    if not words:
        return []
    choices = _catalogue()
    similarities = nearest(embed([word.adjective for word in words]), [choice.words for choice in choices])
    support: defaultdict[str, float] = defaultdict(float)
    for word, row in zip(words, similarities, strict=True):
        fitting = [at for at, choice in enumerate(choices) if (word.noun or "-") in choice.nouns]
        best = max(fitting, key=row.__getitem__, default=None)
        if best is not None and row[best] >= _LEAST_SIMILARITY:
            word.attribute = choices[best].attribute.name
            support[word.attribute] += word.score
    by_name = {choice.attribute.name: choice for choice in reversed(choices)}
    ranked = [by_name[name] for name in sorted(support, key=lambda name: -support[name])]
    chosen = [choice.attribute for choice in unique_everseen(ranked, lambda choice: choice.group)][:_MOST]
    for word in words:
        word.attribute = word.attribute if any(each.name == word.attribute for each in chosen) else None
    return chosen


def write_prompt(gender: str | None, attributes: Sequence[Attribute]) -> str:
    """The prompt. It leaves out the name, which would bring in every film and cover that the model has seen."""
    who = " ".join([*(each.name for each in attributes if each.feature == "age"), gender or "person"])
    rest = joined(looks(attributes))
    return f"a portrait of {'an' if who[0] in 'aeiou' else 'a'} {who}{' with ' if rest else ''}{rest}"


def _catalogue() -> list[_CatalogueEntry]:
    choices = []
    for group, entries in packaged_toml(__file__, "attributes.toml").items():
        nouns, feature = entries.pop("of").split(), entries.pop("feature", None)
        choices += [
            _CatalogueEntry(Attribute(name=name, feature=feature), group, nouns, words.split())
            for name, words in entries.items()
        ]
    return choices
