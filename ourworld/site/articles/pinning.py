"""Which samples an article can see, and what the names in its calls mean."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ourworld.archive.records import Retraction
from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.weeks import parse_quarter, quarter_of
from ourworld.results import Results, Sample
from ourworld.results.changes import ADDED
from ourworld.results.rows import Row
from ourworld.site.articles.corrections import Moved
from ourworld.site.articles.files import week_from
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.wording import feature_name
from ourworld.support.errors import OurworldError, suggest


class Slot(NamedTuple):
    """Where in an article a call is drawn."""

    site: Site  # with only the samples that the call rests on
    page: str
    csv: str  # the file for its figure's table

    @property
    def samples(self) -> list[Sample]:
        return self.site.results.samples

    def macros(self, template: str, **values: Any) -> Any:
        return self.site.macros(template, self.page, **values)

    def table(self, columns: Sequence[str], rows: Iterable[Row]) -> str:
        """Writes the figure's CSV, and returns its path."""
        return write_table(self.site, self.csv, columns, rows)


Name = str | None
Draw = Callable[[Slot], str]  # plain text, unless it is Markup


@dataclass(frozen=True)
class Placed:
    """What a call stands for. Working that out is quick; only `draw` is slow."""

    keys: list[SampleKey]  # the samples that it rests on
    draw: Draw = field(repr=False)
    moved: Moved = field(repr=False)
    evidence: str | None = None  # the page that a figure links to
    definition: object = None  # whatever else it is drawn from, so that it is drawn again when that changes


Caller = Callable[..., Placed]  # takes a Pinned, and then the call's own arguments, all as text


class Known:
    """Every sample that a call could name, including those that are held back or were withdrawn."""

    def __init__(self, results: Results) -> None:
        self.results = results

    @cached_property
    def withdrawn(self) -> dict[SampleKey, Retraction]:
        return {each.key: each for each in sorted(self.results.retractions, key=lambda each: each.time)}

    @cached_property
    def keys(self) -> list[SampleKey]:
        held = self.results.held_weeks
        kept_back = [key for key in self.results.archive.sample_keys() if key.week in held] if held else []
        return sorted({*self.results.by_key, *kept_back})

    @cached_property
    def added(self) -> dict[SampleKey, datetime]:
        """When each sample joined a week that was already out, unless it took a withdrawn one's place."""
        return {
            sample.key: change.time
            for sample in self.results.samples
            for change in sample.history
            if change.reason == ADDED and sample.key not in self.withdrawn
        }


class Pinned:
    """The samples up to an article's week. Once it is `published`, only those that were out by then."""

    def __init__(self, known: Known, week: str, published: datetime | None = None) -> None:
        self.results, self.week, self.published, self.withdrawn = known.results, week, published, known.withdrawn
        keys = [key for key in known.keys if key.week <= week]
        if published:
            weeks = {week for week, time in self.results.first_published.items() if time <= published}
            late = {key for key, time in known.added.items() if time >= published}
            gone = [key for key, each in known.withdrawn.items() if key.week <= week and each.time >= published]
            keys = sorted(key for key in {*keys, *gone} if key.week in weeks and key not in late)
        self.keys = keys

    def samples(self, keys: Iterable[SampleKey]) -> list[Sample]:
        return [sample for key in keys if (sample := self.results.by_key.get(key))]

    def of_topic(self, topic: str, model: Name = None, variant: Name = MAIN) -> list[SampleKey]:
        """In every week. A variant of None means all of them."""
        keys = self.narrowed(self.keys, "topic", topic)
        return self.narrowed(self.narrowed(keys, "variant", variant), "model", model)

    def in_week(self, topic: str, model: Name, variant: Name, week: Name) -> list[SampleKey]:
        """In the week named; or else in the topic's latest."""
        keys = self.of_topic(topic, model, variant)
        if week and week_from(week) > self.week:
            raise OurworldError(f"{week} is after the article's own week, {self.week}. Change 'week' at the top.")
        weeks = list(dict.fromkeys(key.week for key in reversed(keys)))
        chosen = week_from(week) if week else weeks[0]
        if chosen not in weeks:
            nearest = next((each for each in weeks if each < chosen), weeks[-1])
            raise OurworldError(f"'{topic}' has no such results in {chosen}. Did you mean '{nearest}'?")
        return [key for key in keys if key.week == chosen]

    def in_quarter(self, quarter: Name, model: Name = None, variant: Name = MAIN) -> list[SampleKey]:
        """In the quarter named; or else in the article's own."""
        name = parse_quarter(quarter.replace("–", "-")) if quarter else quarter_of(self.week)
        keys = [key for key in self.keys if quarter_of(key.week) == name and variant in (None, key.variant)]
        if not keys:
            quarters = dict.fromkeys(quarter_of(key.week) for key in reversed(self.keys))
            raise OurworldError(f"{name} has no results up to {self.week}. {suggest(name, quarters)}")
        return self.narrowed(keys, "model", model)

    def narrowed(
        self, keys: Sequence[SampleKey], level: Literal["topic", "model", "variant"], name: Name
    ) -> list[SampleKey]:
        """Those with this name, in any case of letters. A topic or a model may be given by a former name."""
        if name is None:
            return list(keys)
        names, history = sorted({getattr(key, level) for key in keys}), self.results.archive.history
        meant = [each for each in names if each.casefold() == name.casefold()]
        meant += [each for each in names if name in history.former_names(level, each)]
        if not meant:
            fault = f"there is no {level} '{name}' in these results up to {self.week}. {suggest(name, names)}"
            later = " To take in results that came after it was published, give it a new date."
            raise OurworldError(fault + later if self.published else fault)
        return [key for key in keys if getattr(key, level) == meant[0]]

    def feature(self, keys: Sequence[SampleKey], name: Name, *, tested: bool = False) -> Name:
        """The feature of these samples that has this name or title. None stands for the topic's lead feature."""
        if not (name and (samples := self.samples(keys))):
            return name
        features = {
            spelling.casefold(): feature
            for sample in samples
            for feature, score in sample.scores.features.items()
            if score.test or not tested
            for spelling in (feature, feature_name(feature, sample.header))
        }
        if name.casefold() not in features:
            what, choices = "test against real figures of" if tested else "feature", sorted(set(features.values()))
            raise OurworldError(f"'{keys[0].topic}' has no {what} '{name}'. {suggest(name, choices)}")
        return features[name.casefold()]


def one_model(keys: list[SampleKey]) -> list[SampleKey]:
    """Refuses to guess which of several models a sentence is about."""
    models = sorted({key.model for key in keys})
    if len(models) > 1:
        raise OurworldError(f'say which model, as in model="{models[0]}". Choose from: {", ".join(models)}.')
    return keys
