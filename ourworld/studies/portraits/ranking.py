"""Which of the adjectives said of a character are most theirs.

One novel is too little for Word2Vec alone, whose nearest adjectives may never be said of the character. So the
grammar supplies the candidates, and their nearness weighs them.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from more_itertools import map_reduce

from ourworld.coding.vectors import unit
from ourworld.studies.portraits import english
from ourworld.studies.portraits.book import Book
from ourworld.studies.portraits.descriptions import Description
from ourworld.studies.portraits.record import DescribingWord, Quotation

_CHARACTER = "<character>"
_LEAST_SURE = 0.35
_TRAINING_WORDS = 1_500_000  # a novel is read about ten times
_QUOTED = 200  # the most characters on each side of the word
_PAUSE = re.compile("[,;:] ")


def rank_words(books: Sequence[Book], descriptions: Sequence[Description]) -> list[DescribingWord]:
    sure = (each for each in descriptions if each.sure >= _LEAST_SURE)
    said = map_reduce(sure, lambda each: (each.adjective, each.noun))
    if not said:
        return []
    text = [
        [_CHARACTER if token.sure else token.word for token in sentence.tokens if token.word[0].isalpha()]
        for book in books
        for sentence in book.sentences
    ]
    uses = Counter(word for sentence in text for word in sentence)
    theirs = Counter(each.adjective for found in said.values() for each in found)
    nearness = _nearness(text, uses)
    words = []
    for (adjective, noun), found in said.items():
        evidence = math.sqrt(sum(each.sure for each in found) * _lasting(adjective, noun))
        # 'great' is said of everything, and 'aquiline' of little else.
        peculiar = (theirs[adjective] / uses[adjective]) ** 0.1
        words.append(
            DescribingWord(
                adjective=adjective,
                noun=noun,
                times=len(found),
                nearness=round(nearness[adjective], 2),
                score=round(evidence * peculiar * (1 + nearness[adjective]), 2),
                quotation=_quotation(max(found, key=lambda each: each.sure)),
            )
        )
    return sorted(words, key=lambda word: (-word.score, str(word)))


def _lasting(adjective: str, noun: str) -> float:
    """A word's weight: less for what is of the moment ('flushed cheeks') than for life ('a long nose')."""
    for_life = noun in english.FACE or noun in english.MANNER or noun in ("figure", "person")
    return 1 if for_life and not english.is_participle(adjective) else 0.5


def _nearness(text: list[list[str]], uses: Counter[str]) -> dict[str, float]:
    """For each adjective, the share of all the adjectives that are farther from the character."""
    from gensim.models import Word2Vec

    epochs = min(max(_TRAINING_WORDS // uses.total(), 2), 30)
    # One worker and a fixed seed make it repeatable.
    vectors = Word2Vec(text, vector_size=64, min_count=1, sg=1, epochs=epochs, workers=1, seed=1).wv
    adjectives = [word for word in uses if word in english.COLOURS or english.is_adjective(word, participles=True)]
    # All words share a direction, and rare ones have little else.
    centre = vectors.vectors.mean(axis=0)
    similarities = unit(vectors[adjectives] - centre) @ (vectors[_CHARACTER] - centre)
    places = np.argsort(np.argsort(similarities, kind="stable")) / len(adjectives)
    return dict(zip(adjectives, places.tolist(), strict=True))


def _quotation(found: Description) -> Quotation:
    text, tokens = found.sentence.paragraph, found.sentence.tokens
    word = tokens[found.at]
    before, after = text[tokens[0].start : word.start], text[word.end : tokens[-1].end]
    # Cut between clauses where there are any: in the middle of one, a 'hardly' might be lost.
    if len(before) > _QUOTED:
        before = "…" + _PAUSE.split(before[-_QUOTED:].partition(" ")[2], 1)[-1]
    if pause := _PAUSE.search(after, _QUOTED // 4, _QUOTED):
        after = after[: pause.start()] + "…"
    elif len(after) > _QUOTED:
        after = after[:_QUOTED].rpartition(" ")[0] + "…"
    before, after = (part.replace("--", "—") for part in (before.lstrip('"“‘'), after.rstrip('"”’:-—')))
    return Quotation(book=found.book, before=before, word=text[word.start : word.end], after=after)
