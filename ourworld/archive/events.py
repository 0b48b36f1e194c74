"""What happened to the column as a whole: holds, releases, renames, retractions and publications."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from ourworld.archive.records import Change, Header, Inputs, Retraction, Versioned, digest, new_id, now
from ourworld.domain.names import MAIN, Name, SampleKey
from ourworld.domain.scores import FeatureScore, Scores
from ourworld.domain.weeks import Week


class Hold(Versioned):
    """Keeps a week off the site until a release names this very hold."""

    week: Week
    nonce: str = Field(default_factory=new_id)

    @property
    def token(self) -> str:
        """Stands for the hold in the published site, without spelling out its week."""
        return f"{self.nonce}-{digest(f'{self.nonce} {self.week}'.encode())[:16]}"


def holds_week(token: str, week: str) -> bool:
    return Hold(week=week, nonce=token.partition("-")[0]).token == token


class Release(Versioned):
    tokens: list[str]
    time: datetime = Field(default_factory=now)


class Rename(Versioned):
    order: int
    level: Literal["model", "topic"]
    old: Name
    new: Name
    id: str = Field(default_factory=new_id)
    time: datetime = Field(default_factory=now)


class FeatureResult(BaseModel):
    verdict: str | None = None
    light: str | None = None
    is_circle: bool = False
    count: str | None = None


class SampleResult(BaseModel):
    """What a sample tells readers."""

    features: dict[str, FeatureResult] = {}
    headline: str | None = None
    graded: bool = False

    @classmethod
    def of(cls, header: Header, scores: Scores) -> Self:
        features = {
            name: FeatureResult(
                verdict=score.test.verdict if score.test else None,
                light=("green" if score.light.green else "red") if score.light else None,
                is_circle=bool(score.light and score.light.shape == "circle"),
                count=_count_in_words(score),
            )
            for name, score in scores.features.items()
        }
        headline = header.rules.headline if header.rules.headline in features else None
        return cls(features=features, headline=headline, graded=header.rules.graded and header.variant == MAIN)

    def differences(self, after: "SampleResult") -> dict[tuple[str, str], tuple[str | None, str | None]]:
        """The value before and after, by feature and by what changed: 'verdict', 'light', 'count' or 'grading'."""
        pairs = {}
        for name in self.features | after.features:
            old, new = (each.features.get(name, FeatureResult()) for each in (self, after))
            pairs[name, "verdict"] = old.verdict, new.verdict
            # A triangle only repeats its verdict.
            if old.is_circle or new.is_circle:
                pairs[name, "light"] = old.light, new.light
            if self.features:
                pairs[name, "count"] = old.count, new.count
        headlines = [name for name in (self.headline, after.headline) if name]
        for name in (headlines or list(after.features)[:1]) if self.features else ():
            pairs[name, "grading"] = self._part_in_grade(name), after._part_in_grade(name)
        return {about: pair for about, pair in pairs.items() if pair[0] != pair[1]}

    def _part_in_grade(self, feature: str) -> str:
        if not self.graded:
            return "not graded"
        return "the headline" if feature == self.headline else "not the headline"


def _count_in_words(score: FeatureScore) -> str | None:
    counts = []
    for share in score.shares:
        least, most = (round(share.count if end is None else end) for end in (share.least, share.most))
        doubt = f" ({least} to {most})" if least != most else ""
        counts.append(f"{share.category} {round(share.count)}{doubt}")
    return f"{', '.join(counts)} of {score.n}" if counts else None


def images_and_coded(scores: Scores) -> tuple[int, int]:
    """How many images a sample has, and how many of them are coded."""
    return scores.asked, scores.drawn - scores.uncoded


class PublishedSample(BaseModel):
    """A sample as the public last saw it. It holds nothing private, since it travels with the site."""

    number: int  # of the publication that showed it so; 0 for those of format 1
    time: datetime
    sample_id: str = ""
    fingerprint: str = ""
    inputs: Inputs = Inputs()
    method: int = 0
    images: int = 0
    coded: int = 0
    pictures: int = 0  # that were shown
    result: SampleResult | None = None  # None where format 1 had lost it
    history: list[Change] = []


def public_name(folder: str) -> str:
    """A hash that names a sample in a publication, since its folder may spell a name that was never public."""
    return digest(folder.encode())[:16]


class Publication(Versioned):
    """What the public has seen. An event holds only what was new; `including` adds them up."""

    weeks: dict[Week, datetime] = {}  # when each first went out
    samples: dict[str, PublishedSample] = {}  # by public name
    events: list[str] = []  # the files of the decisions, retractions and renames that the site allowed for
    articles: dict[str, datetime] = {}  # when each edition, and each wording, first went out

    @property
    def number(self) -> int:
        return max((sample.number for sample in self.samples.values()), default=0)

    def including(self, others: Iterable["Publication"]) -> "Publication":
        weeks, samples, events = dict(self.weeks), dict(self.samples), set(self.events)
        articles = dict(self.articles)
        for other in others:
            articles |= {name: min(time, articles.get(name, time)) for name, time in other.articles.items()}
            weeks |= {week: min(time, weeks.get(week, time)) for week, time in other.weeks.items()}
            samples |= {name: _later(samples.get(name, sample), sample) for name, sample in other.samples.items()}
            events.update(other.events)
        return Publication(
            weeks=dict(sorted(weeks.items())),
            samples=dict(sorted(samples.items())),
            events=sorted(events),
            articles=dict(sorted(articles.items())),
        )

    def beyond(self, known: "Publication") -> "Publication":
        """The part of this that `known` lacks."""
        whole = known.including([self])
        return Publication(
            weeks={week: time for week, time in whole.weeks.items() if known.weeks.get(week) != time},
            samples={name: sample for name, sample in whole.samples.items() if known.samples.get(name) != sample},
            events=sorted(set(self.events) - set(known.events)),
            articles={name: time for name, time in whole.articles.items() if known.articles.get(name) != time},
        )


def _later(one: PublishedSample, other: PublishedSample) -> PublishedSample:
    if one == other:
        return one
    earlier, later = sorted([one, other], key=lambda each: (each.number, each.time, each.model_dump_json()))
    return later.model_copy(update={"history": joined_changes(later.history, earlier.history)})


def joined_changes(changes: list[Change], more: list[Change]) -> list[Change]:
    missing = [change for change in more if change not in changes]
    return sorted([*changes, *missing], key=lambda change: change.time) if missing else changes


Event = Hold | Release | Rename | Retraction | Publication


@dataclass(frozen=True)
class History:
    """The events, added up. The order in which they arrived makes no difference."""

    holds: dict[str, str]  # the week of each token, released or not
    released: set[str]  # tokens
    renames: list[Rename]  # in the order that they apply
    retractions: dict[str, list[Retraction]]  # by folder, earliest first
    faults: list[str]

    @property
    def held_weeks(self) -> set[str]:
        return {week for token, week in self.holds.items() if token not in self.released}

    def renamed(self, key: SampleKey, but_for: Iterable[str] = ()) -> SampleKey:
        """The key under today's names. `but_for` holds the ids of renames to pass over."""
        for rename in self.renames:
            if rename.id not in but_for and getattr(key, rename.level) == rename.old:
                key = key._replace(**{rename.level: rename.new})
        return key

    def former_names(self, level: str, name: str) -> list[str]:
        """This name, and every one that may have become it."""
        names = [name]
        for rename in reversed(self.renames):
            if rename.level == level and rename.new in names and rename.old not in names:
                names.append(rename.old)
        return names

    def may_be_renamed(self, place: SampleKey) -> bool:
        return any(getattr(place, rename.level).casefold() == rename.old.casefold() for rename in self.renames)
