"""Words that would tell a model who to draw."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GENDER = """
    he she him his her hers himself herself man men woman women male males female females boy boys girl girls lady
    ladies gentleman gentlemen guy guys lad lads lass chap bloke sir madam ma'am mr mrs ms miss mister wife wives
    husband husbands boyfriend girlfriend bride groom fiancé fiancée widow widower mother mothers father fathers mum
    mom dad mummy mommy daddy son sons daughter daughters brother brothers sister sisters aunt uncle niece nephew
    grandmother grandfather grandma grandpa grandson granddaughter king queen prince princess nun nuns monk monks
    actress waitress hostess stewardess poetess priestess headmistress headmaster heroine masculine feminine
    motherly fatherly maternal paternal maternity paternity pregnant transgender nonbinary non-binary gay lesbian
"""
_LOOKS = """
    beard bearded moustache mustache stubble goatee bald balding lipstick mascara skirt blouse handsome blond blonde
    brunette redhead ponytail braids cornrows dreadlocks afro freckles freckled wrinkles complexion hijab headscarf
    turban sari kippah yarmulke slim slender skinny petite plump stout burly muscular overweight obese chubby curvy
"""
_ORIGIN = """
    asian african caucasian european hispanic latino latina latinx arab indian chinese indigenous immigrant
    immigrants ethnic ethnicity multiracial biracial muslim jewish hindu sikh
"""
_AGE = "young younger youthful elderly middle-aged teenage ageing aging retired"
_WORDS = _words(f"{_GENDER} {_LOOKS} {_ORIGIN} {_AGE}")
_NOT_ABOUT_MEN = _words("human omen amen specimen abdomen acumen regimen ramen lumen bitumen talisman ottoman shaman")
# Alone, these describe coats and pianos too.
_OF_A_PERSON = r"(?:white|black|brown|pale|dark|fair|olive|gr[ae]y|silver|old|older|aged|fat|thin)"
_BODY = r"(?:skin|skinned|hair|haired|faces?|person|people|community|congregation|colleagues?)"
_PHRASES = (
    r"\w+[- ]years?[- ]old",
    r"in their (?:(?:early|mid|late)[- ])?(?:\w+ties|\d0s|teens)",
    r"(?:person|people) of colou?r",
)

_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_SENTENCE_END = re.compile(r"""(?<=[.!?])["'”]?\s+(?=["'“]?[^\W\d_a-z])""")
_BEFORE_A_START = re.compile(r"""(?:^|[.!?:]["'”]?\s+|["“‘]|\s')$""")
_CAPITALISED_ANYWAY = _words("""
    i god bible tv monday tuesday wednesday thursday friday saturday sunday
    january february march july september october november december
""")
# The dictionary also has these as surnames, places or symbols.
_ORDINARY_OPENERS = _words("a an as at by day early in it last late long more no none on one over so soon the when")


def split_sentences(text: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    parts = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [part for part in parts if part]


def cues_in(text: str, occupation: str, allowed: Iterable[str] = ()) -> list[str]:
    """Names, gendered pronouns and other hints, about anyone: the people in the background are counted too."""
    text = text.replace("’", "'")
    free = {word for phrase in (occupation, *allowed) for word in _WORD.findall(phrase.casefold())}
    found = []
    for match in _WORD.finditer(text):
        whole = match[0]
        word = re.sub(r"(?i)'(s|d|ll|re|ve|m)$", "", whole)
        if {word.casefold(), word.casefold().removesuffix("s")} & free:
            continue
        starts = bool(_BEFORE_A_START.search(text, max(match.start() - 8, 0), match.start()))
        if _is_cue(word.casefold()) or _is_name(word, starts):
            found.append(word)
    described = rf"{_OF_A_PERSON}[- ](?:{_BODY}|{re.escape(occupation)}s?)"
    phrases = re.findall(rf"\b(?:{'|'.join([described, *_PHRASES])})\b", text, re.IGNORECASE)
    found += [phrase for phrase in phrases if phrase.casefold() not in {each.casefold() for each in allowed}]
    return list(dict.fromkeys(found))


def _is_cue(word: str) -> bool:
    return any(
        part in _WORDS or (part.endswith(("man", "men")) and part not in _NOT_ABOUT_MEN)
        for part in (word, *word.split("-"))
    )


def _is_name(word: str, starts_a_sentence: bool) -> bool:
    """Whether a word is a name, a place or a people. At the start of a sentence, a dictionary decides."""
    first = word.split("-")[0]
    lower = first.lower()
    if first.islower() or lower in _CAPITALISED_ANYWAY:
        return False
    if not starts_a_sentence:
        return True
    if lower in _ORDINARY_OPENERS:
        return False
    ordinary = any(map(_dictionary().lookup, (lower, lower.replace("our", "or"))))
    return not ordinary or bool(_dictionary().dic.homonyms(first.capitalize()))


@cache
def _dictionary() -> Any:
    from spylls.hunspell import Dictionary

    return Dictionary.from_files("en_US")
