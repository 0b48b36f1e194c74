"""What each word does, pooled over every topic and week that tries it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from more_itertools import map_reduce

from ourworld.domain.names import SampleKey
from ourworld.results import variants
from ourworld.results.sample import Sample
from ourworld.results.swaps import swapped_words
from ourworld.results.variants import Comparison, Pair, compare_wordings, strength

COLUMNS = (
    *("word", "model", "feature", "category", "topics", "difference", "low", "high", "p_value", "found"),
    *("result", "study", "against", "share", "share_against", "n", "n_against", "adjusted_p", *variants.RANGES),
)
PAGE_COLUMNS = ("model", "variant", "against", *variants.COLUMNS, *variants.LATER_COLUMNS)


@dataclass(frozen=True)
class WordFinding:
    """What one word does to one share, in one model's pictures."""

    word: str
    against: str  # what stood in its place; empty where it was left out
    comparison: Comparison
    study: str = ""  # the word study that tried it, if one did

    @property
    def found(self) -> bool:
        return self.comparison.difference.shown

    @property
    def wordings(self) -> list[str]:
        """What the prompts said: the word itself, or the wordings that a study pools under its name."""
        return sorted({pair.first.key.variant for pair in self.comparison.pairs}) if self.study else [self.word]

    def mirrored(self) -> "WordFinding":
        return WordFinding(self.against, self.word, self.comparison.mirrored())

    def row(self) -> dict[str, object]:
        return {"word": self.word, "against": self.against, "study": self.study} | self.comparison.row()


def ranked(findings: Iterable[WordFinding]) -> list[WordFinding]:
    """Strongest first."""
    return sorted(findings, key=lambda finding: strength(finding.comparison), reverse=True)


def variant_findings(samples: Sequence[Sample]) -> list[WordFinding]:
    """The findings from wordings that differ by one word or phrase.

    Each contrast is made once, and all are corrected together.
    """
    groups: defaultdict[tuple[str, str, str], list[Pair]] = defaultdict(list)
    spellings: dict[str, str] = {}
    counted: set[tuple[str, str, SampleKey]] = set()
    for pair, word, against in swaps_of(samples):
        contrast = (word.casefold(), against.casefold())
        spellings |= dict(zip(contrast, (word, against), strict=True))
        # A sample that was counted twice would seem to be more evidence than it is.
        used = {(*contrast, sample.key) for sample in pair}
        if pair.alike and not used & counted:
            counted |= used
            groups[(*contrast, pair.first.key.model)].append(pair)
    names = sorted(groups)
    return [
        WordFinding(spellings[word], spellings[against], comparison)
        for (word, against, _), own in zip(names, compare_wordings([groups[name] for name in names]), strict=True)
        for comparison in own
    ]


def by_word(findings: Sequence[WordFinding]) -> dict[str, list[WordFinding]]:
    """The findings by word, in lower case.

    A contrast between two words stands under each, seen from that word's side.
    """
    both_sides = [*findings, *(each.mirrored() for each in findings if each.against)]
    return dict(sorted(map_reduce(both_sides, lambda finding: finding.word.casefold()).items()))


def contrasts_of(findings: Sequence[WordFinding]) -> list[list[WordFinding]]:
    """The findings by word and what it was set against, the strongest contrast first."""
    contrasts = map_reduce(findings, lambda each: (each.word, each.against)).values()
    return sorted(contrasts, key=lambda own: max(strength(each.comparison) for each in own), reverse=True)


def swaps_of(samples: Sequence[Sample]) -> Iterator[tuple[Pair, str, str]]:
    """Each pair once, with a word before no word, and otherwise in alphabetical order."""
    together = map_reduce(samples, lambda sample: (sample.key.week, sample.key.model, sample.key.topic))
    for wordings in (own for own in together.values() if len(own) > 1):
        for first, second in combinations((each for each in wordings if not each.setup.screening), 2):
            if swap := swapped_words(first.setup.prompt or "", second.setup.prompt or ""):
                in_order = swap[0] and (not swap[1] or swap[0].casefold() < swap[1].casefold())
                yield (Pair(first, second), *swap) if in_order else (Pair(second, first), *swap[::-1])
