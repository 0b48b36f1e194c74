"""The population that a subject's name clearly stands for in a region, where there is one."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce

from ourworld.domain.reference import ReferenceRequest
from ourworld.references import library
from ourworld.references.figures import TESTED
from ourworld.references.ids import country_name, region_id, region_of
from ourworld.references.resolving import resolve
from ourworld.references.search import UK_REGIONS, key_words, search
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.files import packaged_toml

MAX_CANDIDATES = 5
# An agency withholds its smallest rows. A year will do if the rest hold this much of the occupation.
_LEAST_COVERED = 0.9


class Match(NamedTuple):
    title: str
    references: dict[str, list[str]]  # feature -> ids, each with its year


class Matcher:
    """Matches whole titles and the names in occupations.toml. A near miss is only ever a candidate."""

    def __init__(self, region: str, folder: Path, day: date) -> None:
        self._folder, self._day = folder, day
        self._figures = library.populations(folder)
        regions = map_reduce(self._figures, region_of)
        self._region = region_id(region if region_id(region) in regions else country_name(region) or region)
        if self._region not in regions:
            raise OurworldError(
                f"No stored reference is for the region '{region}'. {suggest(region, sorted(regions))} "
                "Import another region's figures with 'ourworld references add'."
            )
        self._titled = map_reduce(regions[self._region], lambda name: key_words(name.partition("/")[2]))

    def match(self, subject: str) -> Match | None:
        """The references that the subject clearly stands for, if any."""
        words = key_words(subject)
        if words in _occupations(self._region):
            title, ids = _occupations(self._region)[words]
        elif words and len(ids := self._titled.get(words, [])) == 1:
            title = self._figures[ids[0]][0].title
        else:
            return None
        references = {feature: pinned for feature in TESTED if (pinned := self._nearest(ids, feature))}
        return Match(title, references) if references else None

    def candidates(self, subject: str) -> list[str]:
        """Ids that may fit, likeliest first."""
        places = UK_REGIONS if self._region in UK_REGIONS else (self._region,)
        return [hit.id for hit in search(subject, self._folder, places=places) if hit.tested][:MAX_CANDIDATES]

    def _nearest(self, ids: Sequence[str], feature: str) -> list[str]:
        """Those of the populations that have figures in the usable year nearest to the day."""
        figures = (entry for name in ids for entry in self._figures[name] if entry.feature == feature)
        by_year = map_reduce(figures, lambda entry: entry.year)
        sizes = {name: next((entry.base for entry in self._figures[name] if entry.base), 1) for name in ids}
        for year in sorted(by_year, key=self._days_from):
            pinned = [f"{entry.id}@{year}" if year else entry.id for entry in by_year[year]]
            covered = sum(sizes[entry.id] for entry in by_year[year]) / sum(sizes.values())
            if covered >= _LEAST_COVERED and self._can_test(pinned, feature):
                return pinned
        return []

    def _days_from(self, year: str) -> float:
        found = re.search(r"[1-9]\d{3}", year)
        if not found:
            return float("inf")
        return 0 if int(found[0]) == self._day.year else abs((date(int(found[0]), 7, 2) - self._day).days)

    def _can_test(self, ids: list[str], feature: str) -> bool:
        try:
            resolve(ReferenceRequest.model_validate(ids), feature, {}, self._folder)
        except OurworldError:
            return False
        return True


def stands_for(subject: str, reference: str) -> bool:
    """Whether the subject is the population's whole title, or an everyday name for it."""
    region, _, population = reference.partition("/")
    words = key_words(subject)
    return words == key_words(population) or _occupations(region).get(words, ("", []))[1] == [reference]


@cache
def _occupations(region: str) -> dict[tuple[str, ...], tuple[str, list[str]]]:
    """The title and the ids of each everyday name, by its words."""
    regions = packaged_toml(__file__, "occupations.toml")
    return {
        key_words(title): (title, [f"{region}/{population}" for population in populations])
        for title, populations in regions.get(region, {}).items()
    }
