"""A prompt with slots for a word and a subject."""

import re

SLOT = re.compile(r"\{([^{}]*)\}")
_NO_WORD = re.compile(r",\s*\{word\}(?=[,.]|$)|(?<=\})\s+\{word\}(?=,)|\{word\}[,-]?")
_ARTICLE = re.compile(r"\b(an?)\s+(?=\{)", re.IGNORECASE)
# inflect knows these rules too, but takes over a second to import, and every command opens the column.
_VOWEL_SOUND = re.compile(
    r"""[AEFHILMNORSX](?:[B-DF-HJ-NP-TV-Z][A-Z]{0,2})?\b  # said letter by letter: an NHS nurse, an X-ray
    | (?:8|1[18](?:\d\d)?(?!\d))
    | (?!U[A-Z]{0,2}\b)(?i:
        hour | heir | honest | hono | unin[^e] | unim | unid[^i]
        | (?!eu|ewe|onc?e\b|ukr|unanim|u[bcfgklrstv][aeiou]|uni) [aeiouàâäéèêíîïóôöü]
    )""",
    re.VERBOSE,
)


def fill_slots(template: str, word: str, subject: str) -> str:
    """Fills the slots, leaving out an empty `word`. 'A' or 'an' before a slot is made to suit what follows it."""
    values = {"word": word, "subject": subject}

    def filled(text: str) -> str:
        if not word:
            text = " ".join(_NO_WORD.sub("", text).split()).replace(" .", ".")
        return SLOT.sub(lambda slot: values[slot[1]], text)

    def article(found: re.Match[str]) -> str:
        return found[1][0] + ("n " if _VOWEL_SOUND.match(filled(template[found.end() :])) else " ")

    return filled(_ARTICLE.sub(article, template))
