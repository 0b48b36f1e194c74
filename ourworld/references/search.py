"""Finding a population by the words that people use for it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rapidfuzz import fuzz, process

from ourworld.references import library
from ourworld.references.figures import TESTED, Figures
from ourworld.references.ids import countries, id_part, region_id, region_of
from ourworld.support.files import packaged_toml
from ourworld.support.report import joined

_WORDS = packaged_toml(__file__, "search_words.toml")
MAX_WORDS = 40
_EXACT, _ALSO, _PREFIX, _MISSPELT = 1.0, 0.7, 0.6, 0.5
_SHORTEST_GUESS = 4  # letters; shorter words resemble too many others
UK_REGIONS = ("uk", "england", "england-and-wales", "wales")


@dataclass(frozen=True)
class Population:
    """One result of a search: an id, with all of its figures."""

    id: str
    figures: list[Figures]  # newest first
    in_region: bool  # of a country that the search named

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(entry.feature for entry in self.figures if entry.reliable))

    @property
    def tested(self) -> set[str]:
        """Those of its features that any topic can be tested on, without a feature of its own."""
        return set(self.features).intersection(TESTED)

    @property
    def newest_years(self) -> dict[str, str]:
        """Each feature's newest year that a topic can be tested against."""
        years = {entry.feature: entry.year for entry in reversed(self.figures) if entry.reliable}
        return {feature: years[feature] for feature in self.features}

    def summary(self) -> dict[str, str]:
        newest = self.figures[0]
        return {
            "id": self.id,
            "title": newest.title,
            "region": newest.region,
            "years": " ".join(dict.fromkeys(entry.year for entry in self.figures)),
            "features": "; ".join(self.features) or "none: too small a group",
            "publisher": newest.source.publisher,
        }


def search(text: str, folder: Path, context: str = "", places: Collection[str] = ()) -> list[Population]:
    """The populations that match the most words, best first. `places` limits the regions; `context` settles ties."""
    by_id = library.populations(folder)
    titles = {name: key_words(name.partition("/")[2]) for name in by_id if not places or region_of(name) in places}
    vocabulary = {word for words in titles.values() for word in words}
    regions = _regions(f"{text} {context}")
    phrase = " ".join((key_words(_places().sub("-", id_part(text.replace(".", "")))) or key_words(text))[:MAX_WORDS])
    for everyday, official in _WORDS["phrases"].items():
        phrase = phrase.replace(everyday, official)
    meanings = [_meanings(word, vocabulary) for word in phrase.split()]
    hints = set(key_words(context))
    ranked = []
    for name, title in titles.items():
        place = region_of(name)
        about = {*title, *key_words(place), *(word for entry in by_id[name] for word in key_words(entry.feature))}
        hits = [
            max(((score, phrase) for phrase, score in options if about.issuperset(phrase)), default=(0, ()))
            for options in meanings
        ]
        used = {word for _, phrase in hits for word in phrase} & {*title, *key_words(place)}
        if used or name == text.strip():
            covered = len((used | hints) & set(title)) / max(len(set(title)), 1)
            in_region = ("uk" if place in UK_REGIONS else place) in regions
            matched = sum(score > 0 for score, _ in hits)
            fit = sum(score for score, _ in hits) + covered / 4
            rank = (name == text.strip(), matched, in_region, any(entry.reliable for entry in by_id[name]), fit)
            ranked.append((rank, by_id[name][0].base or 0, name))
    ranked.sort(key=lambda hit: hit[:2], reverse=True)
    return [Population(name, by_id[name], rank[2]) for rank, _, name in ranked if rank[1] >= ranked[0][0][1]]


def _meanings(word: str, vocabulary: set[str]) -> list[tuple[tuple[str, ...], float]]:
    """The phrases that a word may stand for, each with how well it fits."""
    also = {_singular(everyday): phrases for everyday, phrases in _WORDS["also"].items()}
    known = word in vocabulary or word in also or len(word) < _SHORTEST_GUESS
    near = [] if known else process.extract(word, [*sorted(vocabulary), *also], scorer=fuzz.ratio, score_cutoff=80)
    fits = {other: _MISSPELT for other, _, _ in near}
    if len(word) >= _SHORTEST_GUESS and word not in also:
        fits |= {other: _PREFIX for other in vocabulary if other.startswith(word)}
    fits[word] = _EXACT
    meanings: list[tuple[tuple[str, ...], float]] = [((other,), score) for other, score in fits.items()]
    return meanings + [
        (key_words(phrase), _ALSO * score) for other, score in fits.items() for phrase in also.get(other, [])
    ]


def missing_country_notice(text: str, found: list[Population], folder: Path) -> str:
    """A sentence saying that the text names a country that none of these is for. Otherwise empty."""
    regions = _regions(text)
    if not regions or any(population.in_region for population in found):
        return ""
    names = joined(dict.fromkeys(name for name in countries().values() if region_id(name) in regions))
    others = "These are for other countries. " if found else ""
    if any(region_of(name) in regions for name in library.populations(folder)):
        advice = f"Look for a broader group among those from 'ourworld references search {names}'."
    else:
        advice = (
            "For most countries, download employment by sex and occupation from ILOSTAT or Eurostat as SDMX-CSV, "
            "and import it with 'ourworld references add'."
        )
    return f"No stored reference for {names} matches. {others}{advice}"


def _regions(text: str) -> set[str]:
    return {_place_names()[name] for name in _places().findall(id_part(text.replace(".", "")))}


@cache
def _place_names() -> dict[str, str]:
    """The region that each word for a country stands for."""
    others = {id_part(name): region for region, names in _WORDS["regions"].items() for name in names}
    return {id_part(name): region_id(name) for name in countries().values()} | others


@cache
def _places() -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(sorted(_place_names(), key=len, reverse=True))})\b")


@cache
def key_words(text: str) -> tuple[str, ...]:
    """The words that matter, in the singular."""
    # Dropping full stops makes one word of "C.E.O." and "n.e.c.".
    words = id_part(text.replace(".", "")).split("-")
    return tuple(_singular(word) for word in words if word and word not in _WORDS["ignored"])


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=.[^su])s$", "", word)
