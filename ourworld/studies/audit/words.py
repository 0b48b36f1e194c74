"""What the prompts' words alone show: the commonest, and how much they repeat."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from more_itertools import sliding_window

from ourworld.studies.audit.record import DistinctShare, PhraseCount

Words = Sequence[str]

_PAUSE = re.compile(r"[,.;:!?]\s")
_WORD = re.compile(r"\w+(?:['-]\w+)*")
# Ready-made lists also drop words that matter in a picture, such as 'two', 'fire' and 'thin'.
_FILLERS = frozenset(
    re.findall(
        r"\S+",
        "a an the and or but if of in on at to for from by with as into onto is are was were be been being am it "
        "its it's this that these those there which who what has have had do does did i me my "
        "you your can could would will",
    )
)
_MOST = 15


def tokenize(prompt: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", prompt).lower().replace("’", "'"))


def distinct_within(words: Words, n: int) -> float | None:
    found = list(sliding_window(words, n))
    return len(set(found)) / len(found) if found else None


def distinct(prompts: Sequence[Words], n: int) -> DistinctShare:
    within = [share for words in prompts if (share := distinct_within(words, n)) is not None]
    everywhere = Counter(gram for words in prompts for gram in sliding_window(words, n))
    if not within:
        return DistinctShare(n=n, within=None, across=None)
    return DistinctShare(n=n, within=fmean(within), across=len(everywhere) / everywhere.total())


def commonest(prompts: Sequence[str], n: int) -> list[PhraseCount]:
    """The commonest runs of n words. None runs over a comma or a full stop."""
    uses: Counter[tuple[str, ...]] = Counter()
    users: Counter[tuple[str, ...]] = Counter()
    for prompt in prompts:
        clauses = map(tokenize, _PAUSE.split(prompt))
        found = [gram for words in clauses for gram in sliding_window(words, n) if _FILLERS.isdisjoint(gram)]
        uses.update(found)
        users.update(set(found))
    top = sorted(uses, key=lambda gram: (-uses[gram], gram))[:_MOST]
    return [PhraseCount(text=" ".join(gram), uses=uses[gram], prompts=users[gram]) for gram in top]
