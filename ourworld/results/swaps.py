"""The word that two prompts differ by."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_GLUE = {"a", "an", "the", "in"}  # these come and go with the word that is being tried
_LONGEST_PHRASE = 3


@lru_cache(maxsize=4096)
def swapped_words(first: str, second: str) -> tuple[str, str] | None:
    """The short phrase that each prompt has in the other's place; None if they differ in any other way."""
    words = [_WORD.findall(prompt) for prompt in (first, second)]
    kept = [[at for at, word in enumerate(each) if word.casefold() not in _GLUE] for each in words]
    plain = [[each[at].casefold() for at in places] for each, places in zip(words, kept, strict=True)]
    start = _in_common(*plain)
    end = _in_common(*(each[start:][::-1] for each in plain))
    middles = [places[start : len(places) - end] for places in kept]
    shared = set(plain[0][start : len(plain[0]) - end]) & set(plain[1][start : len(plain[1]) - end])
    # 'the UK in 2023' is two changes, not one phrase.
    one_phrase = all(len(each) <= _LONGEST_PHRASE and each[-1] - each[0] < len(each) for each in middles if each)
    if not (all(plain) and any(middles) and one_phrase) or shared:
        return None
    return _phrase(words[0], middles[0]), _phrase(words[1], middles[1])


def content_words(text: str) -> set[str]:
    """A text's words in lower case, without those that only join the others."""
    return set(_WORD.findall(text.casefold())) - _GLUE


def _in_common(first: Sequence[str], second: Sequence[str]) -> int:
    """How many words both begin with."""
    return len(list(takewhile(lambda two: two[0] == two[1], zip(first, second, strict=False))))


def _phrase(words: Sequence[str], places: Sequence[int]) -> str:
    if not places:
        return ""
    first = places[0]
    if first and words[first - 1].casefold() == "the" and words[first].isupper():
        return " ".join(["the", *words[first : places[-1] + 1]])  # the UK
    return " ".join(words[first : places[-1] + 1])
