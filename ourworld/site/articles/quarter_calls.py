"""The calls about a quarter's grades, scorecards and gaps."""

from collections.abc import Callable

from markupsafe import Markup

from ourworld.domain.features import BIG_FOUR
from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.weeks import quarter_before, quarter_of
from ourworld.results import Sample
from ourworld.results.gaps import leading_gaps
from ourworld.results.scorecard import scorecard_of
from ourworld.results.standings import Standing, standings_of
from ourworld.scoring.grades import Grade, percent
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.articles.pinning import Moved, Pinned, Placed, one_model
from ourworld.site.articles.shifts import ShiftedFigure
from ourworld.site.articles.topic_calls import Name, about_feature
from ourworld.site.context import Site
from ourworld.site.sentences import gap_sentences
from ourworld.support.errors import OurworldError, suggest

_GRADES = {"tests": "the tests", "big_four": "the big four"}
_RULINGS = ("verdict", "light", "grading")
_lead_moved = about_feature(None)


def _light_moved(sample: Sample, change: ShiftedFigure) -> bool:
    return change.what in _RULINGS and change.feature in BIG_FOUR


def _either_moved(sample: Sample, change: ShiftedFigure) -> bool:
    return _lead_moved(sample, change) or _light_moved(sample, change)


def _grade_moved(sample: Sample, change: ShiftedFigure) -> bool:
    return change.what in _RULINGS and _either_moved(sample, change)


def _figure(macro: str, moved: Moved, *, looks_back: bool = False) -> Callable[..., Placed]:
    """A call for one of the macros of scorecard.html."""

    def call(pinned: Pinned, *, model: Name = None, quarter: Name = None) -> Placed:
        keys = pinned.in_quarter(quarter, model)
        name = quarter_of(keys[-1].week)

        def draw(site: Site, samples: list[Sample], page: str) -> Markup:
            shown = getattr(site.macros("scorecard.html", page), macro)
            return Markup(shown(samples) if samples[-1].quarter == name else "")

        return Placed(_with_quarter_before(pinned, keys) if looks_back else keys, draw, moved, paths.quarter(name))

    return call


grades = _figure("grades", _either_moved, looks_back=True)
scorecard = _figure("tests", _lead_moved)
big_four = _figure("big_four", _light_moved)
gaps = _figure("gaps", _lead_moved)


def summary(pinned: Pinned, *, model: Name = None, quarter: Name = None) -> Placed:
    def draw(site: Site, samples: list[Sample], page: str) -> str:
        return gap_sentences.summary(site.once(standings_of, samples))

    return Placed(pinned.in_quarter(quarter, model), draw, _lead_moved)


def _of_a_grade(words: Callable[[Grade], str]) -> Callable[..., Placed]:
    def call(pinned: Pinned, model: Name = None, of: str = "tests", *, quarter: Name = None) -> Placed:
        which = of.lower().replace(" ", "_").replace("-", "_")
        if which not in _GRADES:
            raise OurworldError(f"there is no grade of '{of}'. {suggest(of, _GRADES)}")

        def draw(site: Site, samples: list[Sample], page: str) -> str:
            return words(getattr(_standing(site, samples).card, which))

        return Placed(one_model(pinned.in_quarter(quarter, model)), draw, _grade_moved)

    return call


grade = _of_a_grade(lambda found: gap_sentences.grade_name(found) if found.grade else "no grade")
score = _of_a_grade(lambda found: percent(found.score) if found.grade and found.score is not None else "")


def gap(pinned: Pinned, model: Name = None, *, quarter: Name = None) -> Placed:
    def draw(site: Site, samples: list[Sample], page: str) -> str:
        typical = _standing(site, samples).gap
        return gap_sentences.gap_size(typical) if typical else ""

    return Placed(one_model(pinned.in_quarter(quarter, model)), draw, _lead_moved)


def pooled(pinned: Pinned, topic: str, *, model: Name = None, quarter: Name = None) -> Placed:
    def draw(site: Site, samples: list[Sample], page: str) -> str:
        return " ".join(map(gap_sentences.topic_gap, leading_gaps(samples)))

    return Placed(pinned.narrowed(pinned.in_quarter(quarter, model), "topic", topic), draw, _lead_moved)


def home_runs(pinned: Pinned, *, model: Name = None, quarter: Name = None) -> Placed:
    def draw(site: Site, samples: list[Sample], page: str) -> str:
        runs: dict[str, list[str]] = {}
        for record in (each for by_model in site.once(scorecard_of, samples) for each in by_model.values()):
            if record.home_run and record.latest.graded:
                runs.setdefault(record.latest.header.model_title, []).append(w.in_a_sentence(record.latest.header))
        said = [f"{who} had {w.plural(len(own), 'home run')}: {w.joined(own)}." for who, own in sorted(runs.items())]
        return " ".join(said) or "No graded topic was a home run."

    return Placed(pinned.in_quarter(quarter, model), draw, _light_moved)


def movement(pinned: Pinned, *, model: Name = None, quarter: Name = None) -> Placed:
    def draw(site: Site, samples: list[Sample], page: str) -> str:
        return " ".join(map(_movement, site.once(standings_of, samples).models))

    return Placed(_with_quarter_before(pinned, pinned.in_quarter(quarter, model)), draw, _grade_moved)


def _movement(standing: Standing) -> str:
    if not standing.movements:
        return f"{standing.title} has too few like results from last quarter for a comparison."
    moves = [
        f"on {words} is {gap_sentences.movement(moved)}"
        for name, words in _GRADES.items()
        if (moved := standing.movements.get(name))
    ]
    return f"{standing.title}’s score {'; its score '.join(moves)}."


def _standing(site: Site, samples: list[Sample]) -> Standing:
    models = site.once(standings_of, samples).models
    if not models:
        raise OurworldError(f"{samples[-1].key.model} has no graded results in {samples[-1].quarter}.")
    return models[0]


def _with_quarter_before(pinned: Pinned, keys: list[SampleKey]) -> list[SampleKey]:
    before, models = quarter_before(quarter_of(keys[-1].week)), {key.model for key in keys}
    earlier = [key for key in pinned.keys if quarter_of(key.week) == before and key.variant == MAIN]
    return [*(key for key in earlier if key.model in models), *keys]
