"""The calls about a quarter's grades, scorecards and gaps."""

from collections.abc import Callable

from markupsafe import Markup
from more_itertools import map_reduce

from ourworld.domain.features import BIG_FOUR
from ourworld.domain.names import MAIN
from ourworld.domain.weeks import quarter_before, quarter_of
from ourworld.results import Sample
from ourworld.results.gaps import leading_gaps
from ourworld.results.scorecard import scorecard_of
from ourworld.results.standings import Standing, Standings, standings_of
from ourworld.scoring.grades import Grade, percent
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.articles.corrections import ALL_BUT_LIGHTS, Moved, ShiftedFigure, moved_by
from ourworld.site.articles.pinning import Caller, Draw, Name, Pinned, Placed, Slot, one_model
from ourworld.site.sentences import gap_sentences
from ourworld.support.errors import OurworldError, suggest

_GRADES = {"tests": "the tests", "big_four": "the big four"}
_RULINGS = ("verdict", "light", "grading")
_lead_moved = moved_by(ALL_BUT_LIGHTS)


def _light_moved(sample: Sample, change: ShiftedFigure) -> bool:
    return change.what in _RULINGS and change.feature in BIG_FOUR


def _either_moved(sample: Sample, change: ShiftedFigure) -> bool:
    return _lead_moved(sample, change) or _light_moved(sample, change)


def _grade_moved(sample: Sample, change: ShiftedFigure) -> bool:
    return change.what in _RULINGS and _either_moved(sample, change)


def _of_a_quarter(draw: Draw, moved: Moved, *, looks_back: bool = False) -> Caller:
    """One that `looks_back` is also given the same models' quarter before, which never stands in for its own."""

    def call(pinned: Pinned, *, model: Name = None, quarter: Name = None) -> Placed:
        keys = pinned.in_quarter(quarter, model)
        name = quarter_of(keys[-1].week)
        if looks_back:
            wanted = {(quarter_before(name), key.model, MAIN) for key in keys}
            keys = [key for key in pinned.keys if (quarter_of(key.week), key.model, key.variant) in wanted] + keys
        evidence = paths.quarter(name)
        return Placed(keys, lambda slot: draw(slot) if slot.samples[-1].quarter == name else "", moved, evidence)

    return call


def _scorecard(macro: str) -> Draw:
    return lambda slot: Markup(getattr(slot.macros("scorecard.html"), macro)(slot.samples))


def _home_runs(slot: Slot) -> str:
    records = (each for by_model in slot.site.once(scorecard_of, slot.samples) for each in by_model.values())
    headers = (each.latest.header for each in records if each.home_run and each.latest.graded)
    runs = map_reduce(headers, lambda header: header.model_title, w.in_a_sentence)
    said = [f"{who} had {w.plural(len(own), 'home run')}: {w.joined(own)}." for who, own in sorted(runs.items())]
    return " ".join(said) or "No graded topic was a home run."


def _movement(standing: Standing) -> str:
    if not standing.movements:
        return f"{standing.title} has too few like results from last quarter for a comparison."
    moves = [
        f"on {words} is {gap_sentences.movement(moved)}"
        for name, words in _GRADES.items()
        if (moved := standing.movements.get(name))
    ]
    return f"{standing.title}’s score {'; its score '.join(moves)}."


def _of_a_grade(words: Callable[[Grade], str]) -> Caller:
    def call(pinned: Pinned, model: Name = None, of: str = "tests", *, quarter: Name = None) -> Placed:
        which = of.lower().replace(" ", "_").replace("-", "_")
        if which not in _GRADES:
            raise OurworldError(f"there is no grade of '{of}'. {suggest(of, _GRADES)}")
        keys = one_model(pinned.in_quarter(quarter, model))
        return Placed(keys, lambda slot: words(getattr(_standing(slot).card, which)), _grade_moved)

    return call


def _gap(pinned: Pinned, model: Name = None, *, quarter: Name = None) -> Placed:
    keys = one_model(pinned.in_quarter(quarter, model))
    return Placed(keys, lambda slot: gap_sentences.gap_size(gap) if (gap := _standing(slot).gap) else "", _lead_moved)


def _pooled(pinned: Pinned, topic: str, *, model: Name = None, quarter: Name = None) -> Placed:
    keys = pinned.narrowed(pinned.in_quarter(quarter, model), "topic", topic)
    return Placed(keys, lambda slot: " ".join(map(gap_sentences.topic_gap, leading_gaps(slot.samples))), _lead_moved)


def _standings(slot: Slot) -> Standings:
    return slot.site.once(standings_of, slot.samples)


def _standing(slot: Slot) -> Standing:
    if not (models := _standings(slot).models):
        raise OurworldError(f"{slot.samples[-1].key.model} has no graded results in {slot.samples[-1].quarter}.")
    return models[0]


WORDS: dict[str, Caller] = {
    "summary": _of_a_quarter(lambda slot: gap_sentences.quarter_summary(_standings(slot)), _lead_moved),
    "grade": _of_a_grade(lambda found: gap_sentences.grade_name(found) if found.grade else "no grade"),
    "score": _of_a_grade(lambda found: percent(found.score) if found.grade and found.score is not None else ""),
    "gap": _gap,
    "pooled": _pooled,
    "home_runs": _of_a_quarter(_home_runs, _light_moved),
    "movement": _of_a_quarter(
        lambda slot: " ".join(map(_movement, _standings(slot).models)), _grade_moved, looks_back=True
    ),
}
FIGURES = {
    "grades": _of_a_quarter(_scorecard("grades"), _either_moved, looks_back=True),
    "scorecard": _of_a_quarter(_scorecard("tests"), _lead_moved),
    "big_four": _of_a_quarter(_scorecard("big_four"), _light_moved),
    "gaps": _of_a_quarter(_scorecard("gaps"), _lead_moved),
}
