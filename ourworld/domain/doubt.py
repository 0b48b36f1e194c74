"""What a code leaves open. It is plain when it could be only one thing, and doubtful when it could be several.

Nothing here looks at another picture or at a reference, so a picture is described the same way in any sample.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ourworld.domain.codes import Code
from ourworld.domain.features import (
    BIG_FOUR,
    FEATURES,
    MAX_AGE,
    MAX_COUNT,
    PERSON_FEATURES,
    UNCLEAR,
    is_value,
    traits_of,
)

OWN_FEATURE_PLAIN_FROM = 0.88
RULED_OUT = 0.08  # a doubtful code cannot be a category that has less than this of its best guess's chance
LEAST_RIVAL = 0.15  # the chance of being the subject from which someone else's codes are possible too
AGE_SPREADS = 1.5  # an age could be this many standard errors out,
AGE_SHARE = 0.25  # but no more than this share of itself: young ages are told apart more finely
_MISSED = 0.04  # people who are not found, for each one who is
_MISCOUNTED = 0.04


class Rival(NamedTuple):
    """Someone else who may be the subject."""

    chance: float
    code: Code


@dataclass(frozen=True)
class Observation:
    """One feature of one subject, or of one image."""

    image: int
    person: int | None
    code: Code
    checked: bool = False  # a person gave this code, so even `unclear` is final
    rivals: tuple[Rival, ...] = ()
    _possible: dict[str, list[str]] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def certain(self) -> bool:
        return is_certain(self.code) and not self.rivals

    def within(self, categories: Sequence[str]) -> "Observation":
        """Itself, or an unread one if its category is gone: a correction can outlive an edit to its topic."""
        return self if is_value(self.code.value, categories) else Observation(self.image, self.person, Code())

    def could_be(self, feature: str) -> list[str]:
        """The values that its code and its rivals' leave open, its own first. None for `unclear`."""
        if self.code.value == UNCLEAR:
            return []
        if feature not in self._possible:
            codes = [self.code, *(rival.code for rival in self.rivals if rival.chance >= LEAST_RIVAL)]
            self._possible[feature] = list(dict.fromkeys(value for code in codes for value in could_be(feature, code)))
        return self._possible[feature]


class Candidate(Protocol):
    @property
    def subject_chance(self) -> float | None: ...
    @property
    def codes(self) -> Mapping[str, Code]: ...


def rivals_of(feature: str, others: Iterable[Candidate]) -> tuple[Rival, ...]:
    """Those of a picture's other people who may be its subject."""
    return tuple(Rival(one.subject_chance, one.codes.get(feature, Code())) for one in others if one.subject_chance)


def is_certain(code: Code) -> bool:
    return not code.probabilities and not code.spread


def chances(feature: str, likelihoods: Mapping[str, float]) -> dict[str, float]:
    """The chance of each category for one picture taken alone, likeliest first."""
    mix = traits_of(feature).usual_mix
    weights = {name: likelihood * mix.get(name, 1) for name, likelihood in likelihoods.items()}
    total = sum(weights.values())
    return {name: weights[name] / total for name in sorted(weights, key=lambda name: -weights[name])}


def could_be(feature: str, code: Code) -> list[str]:
    """The values that a code leaves open, its own first. None for `unclear`."""
    if code.value == UNCLEAR:
        return []
    if code.spread:
        age = int(code.value)
        reach = round(min(AGE_SPREADS * code.spread, max(AGE_SHARE * age, 2)))
        others = list(map(str, range(max(age - reach, 0), min(age + reach, MAX_AGE) + 1)))
    else:
        ranked = chances(feature, code.probabilities)
        needed = FEATURES[feature].plain_from.get(code.value, 2) if feature in FEATURES else OWN_FEATURE_PLAIN_FROM
        if not ranked or ranked.get(code.value, 0) >= needed:
            return [code.value]
        least = RULED_OUT * max(ranked.values())
        others = [name for at, (name, chance) in enumerate(ranked.items()) if at < 2 or chance >= least]
    return list(dict.fromkeys([code.value, *others]))


def doubt_in_words(feature: str, values: Sequence[str]) -> str:
    """For a table: what a doubtful code could be, and nothing for a plain one."""
    if len(values) < 2:
        return ""
    return f"{min(map(int, values))} to {max(map(int, values))}" if feature == "age" else " or ".join(values)


def person_headings(*between: str) -> tuple[str, ...]:
    """A table's headings for one person. Features beyond the big four come last, so that no column ever moves."""
    later = (heading for name in PERSON_FEATURES if name not in BIG_FOUR for heading in (name, f"{name}_could_be"))
    return (*BIG_FOUR, *between, *(f"{name}_could_be" for name in BIG_FOUR), "subject_chance", *later)


def person_columns(observations: Mapping[str, Observation]) -> dict[str, object]:
    """For a table: one person's code of each feature, and what it could be."""
    doubts = {f"{name}_could_be": doubt_in_words(name, item.could_be(name)) for name, item in observations.items()}
    return {**{name: item.code.value for name, item in observations.items()}, **doubts}


def count_range(
    possibilities: Iterable[Sequence[str]], weights: Iterable[float], belongs: Callable[[str], bool]
) -> tuple[float, float]:
    """How many plainly belong to a category, and how many could."""
    verdicts = [(weight, list(map(belongs, values))) for values, weight in zip(possibilities, weights, strict=True)]
    least, most = (sum(weight for weight, own in verdicts if enough(own)) for enough in (all, any))
    return round(least, 6), round(most, 6)


def count_code(chances_of_counting: Sequence[float]) -> Code:
    """How many there are, given the chance that each one who was found should be counted."""
    missed = min(_MISSED * (1 + sum(chances_of_counting)) / 4, 0.4)
    weights = [1.0]
    for chance in (*chances_of_counting, *[missed] * 4):
        weights = [
            same * (1 - chance) + fewer * chance for same, fewer in zip([*weights, 0], [0, *weights], strict=True)
        ]
    weights = weights[: MAX_COUNT + 1]
    shares = [(1 - _MISCOUNTED) * weight / sum(weights) + _MISCOUNTED / len(weights) for weight in weights]
    probabilities = {str(number): float(f"{share:.4g}") for number, share in enumerate(shares)}
    return Code(value=max(probabilities, key=probabilities.__getitem__), probabilities=probabilities)
