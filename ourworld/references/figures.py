"""Statistics as their publishers give them, in the one form that every reader makes and the library stores."""

from itertools import accumulate
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ourworld.domain.features import CATEGORIES, NUMBERS, PERSON_FEATURES, band_of, traits_of

_ROUNDING = 0.0005
FROM_THE_FILE = "publisher's file"
TESTED = tuple(feature for feature in PERSON_FEATURES if traits_of(feature).tested)  # against statistics


class Source(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    publisher: str = ""
    publication: str = ""
    url: str = ""
    basis: str = ""
    crosswalk: str = ""  # a section of crosswalks.toml, for an agency with its own way of counting


class Figures(BaseModel):
    """One population's shares for one feature in one year. They may be partial, or overlap."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    id: str = ""  # a reader may leave it to be made from the region and the title
    title: str
    region: str = ""
    year: str = ""
    feature: str
    shares: dict[str, float] = Field(min_length=1)
    base: int | None = None  # how many people the shares describe
    reliable: bool = True  # false where the survey met too few people to test anything against
    note: str = ""
    source: Source = Source()

    @property
    def key(self) -> tuple[str, str, str]:
        return self.id, self.year, self.feature

    def agrees_with(self, other: "Figures") -> bool:
        """Whether both could come from the same counts, but for rounding or a different choice of bands."""
        ours, theirs = _running_totals(self.shares), _running_totals(other.shares)
        if ours and theirs and self.shares.keys() != other.shares.keys():
            shared = (ours.keys() & theirs.keys()) - {NUMBERS.stop}
        else:
            ours, theirs = self.shares, other.shares
            shared = ours.keys() | theirs.keys()
        return bool(shared) and all(abs(ours.get(name, 0) - theirs.get(name, 0)) < _ROUNDING for name in shared)


def _running_totals(shares: dict[str, float]) -> dict[Any, float]:
    """For bands, the share below the end of each. Empty for other categories."""
    ends = {band.stop: share for name, share in shares.items() if (band := band_of(name))}
    if len(ends) < len(shares):
        return {}
    return dict(zip(sorted(ends), accumulate(ends[end] for end in sorted(ends)), strict=True))


def shares_of(counts: dict[str, int]) -> dict[str, float]:
    total = sum(counts.values())
    return {name: round(count / total, 6) for name, count in counts.items()}


def with_other_sex(shares: dict[str, float]) -> dict[str, float]:
    """The shares of gender, with the rest given to a sex that has none."""
    return dict.fromkeys(CATEGORIES["gender"], round(1 - sum(shares.values()), 6)) | shares
