"""Every call that an article can make, and what those of one article stand for."""

import inspect
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from ourworld.domain.names import SampleKey
from ourworld.site.articles import quarter_calls, question_calls, topic_calls, word_calls
from ourworld.site.articles.corrections import CorrectionNote, moved_by, shifts_since
from ourworld.site.articles.files import Article
from ourworld.site.articles.pinning import Known, Pinned, Placed
from ourworld.site.articles.syntax import Call
from ourworld.support.errors import OurworldError, faults_at, raise_all, suggest

WORDS = topic_calls.WORDS | quarter_calls.WORDS | word_calls.WORDS | question_calls.WORDS
FIGURES = topic_calls.FIGURES | quarter_calls.FIGURES | word_calls.FIGURES | question_calls.FIGURES
CAPTION = "caption"  # an argument of every figure


class Use(NamedTuple):
    """One call of an article."""

    call: Call
    placed: Placed
    corrections: list[CorrectionNote]


@dataclass(frozen=True)
class PlacedArticle:
    article: Article
    uses: list[Use] = field(default_factory=list)
    held: list[str] = field(default_factory=list)  # the held weeks that it uses
    published: datetime | None = field(default=None, repr=False)

    @property
    def keys(self) -> list[SampleKey]:
        return sorted({key for use in self.uses for key in use.placed.keys})


def place_calls(article: Article, known: Known) -> PlacedArticle:
    """Checks every name in the article's calls, and raises all their faults as one error."""
    week, results = article.about.week, known.results
    published = None if article.about.draft else results.archive.published.articles.get(article.edition)
    if week in results.held_weeks and week not in results.weeks:
        return PlacedArticle(article, held=[str(week)])
    if not article.calls:
        return PlacedArticle(article, held=sorted(results.held_weeks & {week}), published=published)
    if week is None or not any(key.week >= week for key in (*known.keys[-1:], *known.withdrawn)):
        example = f"such as 'week: {known.keys[-1].week if known.keys else results.column.this_week}'"
        cause = f"{week} has no results yet" if week else "a call needs to know which week the article is about"
        raise OurworldError(
            f"{article.file}, line {article.calls[0].line}: {cause}. "
            f"At the top, give the last week that it may use, {example}."
        )
    pinned, uses, faults = Pinned(known, week, published), [], []
    for call in article.calls:
        try:
            with faults_at(f"{article.file}, line {call.line}"):
                placed = _placed(call, pinned)
            uses.append(Use(call, placed, _corrections(placed, pinned)))
        except OurworldError as error:
            # The call worked when it was published, so a retraction has broken it, and must still be able to go out.
            if article.wording in results.archive.published.articles and (gone := _withdrawals(pinned.keys, pinned)):
                uses.append(Use(call, Placed([], lambda slot: "", moved_by(())), gone))
            else:
                faults.append(str(error))
    if faults and (unseen := [each for each in results.held_weeks - set(results.weeks) if each < week]):
        return PlacedArticle(article, held=sorted(unseen))  # what it names may lie in those
    raise_all(faults, "Mend that, and the article can be built.")
    weeks = {week, *(key.week for use in uses for key in use.placed.keys)}
    return PlacedArticle(article, uses, sorted(weeks & results.held_weeks), published)


def _placed(call: Call, pinned: Pinned) -> Placed:
    function = WORDS.get(call.name) or FIGURES.get(call.name)
    if function is None:
        raise OurworldError(f"there is no call '{call.name}'. {suggest(call.name, [*WORDS, *FIGURES])}")
    if call.name in FIGURES and not call.stands_alone:
        raise OurworldError(f"{call.name}() is a figure, so it needs a line of its own.")
    signature = inspect.signature(function)
    _, *parameters = signature.parameters.values()
    names = [each.name for each in parameters] + ([CAPTION] if call.name in FIGURES else [])
    for name, _value in call.named:
        if name not in names:
            raise OurworldError(f"{call.name}() has no '{name}'. {suggest(name, names)}")
    named = {name: value for name, value in call.named if name != CAPTION}
    try:
        bound = signature.bind(pinned, *call.values, **named)
    except TypeError:
        bound = None
    if bound is None or len(dict(call.named)) < len(call.named):
        ordered = [each for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        needed = ", ".join(f'"{each.name.upper()}"' for each in ordered if each.default is each.empty)
        others = [name for name in names if f'"{name.upper()}"' not in needed]
        raise OurworldError(
            f'write {call.name}({needed}). Give anything more by name, once, as in {others[0]}="...": '
            f"{', '.join(others)}."
        )
    return function(*bound.args, **bound.kwargs)


def _corrections(placed: Placed, pinned: Pinned) -> list[CorrectionNote]:
    if pinned.published is None:
        return []
    changes = [
        CorrectionNote(change.time, sample.key, change)
        for sample in pinned.samples(placed.keys)
        for change in shifts_since(pinned.results, sample, pinned.published)
        if placed.moved(sample, change)
    ]
    return sorted([*_withdrawals(placed.keys, pinned), *changes], key=lambda each: each.time)


def _withdrawals(keys: list[SampleKey], pinned: Pinned) -> list[CorrectionNote]:
    since, retractions = pinned.published, filter(None, map(pinned.withdrawn.get, keys))
    return [CorrectionNote(each.time, each.key, each) for each in retractions if since and each.time >= since]
