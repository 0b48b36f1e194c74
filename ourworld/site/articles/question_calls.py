"""The calls for a review's other questions: writing, the 80-20 question, crossings, and one model against another."""

from collections.abc import Callable, Sequence

from markupsafe import Markup

from ourworld.domain.names import MAIN
from ourworld.domain.weeks import quarter_of
from ourworld.results import Sample
from ourworld.results.comparison import COLUMNS, ModelComparison, compare_models, comparison_rows, contenders
from ourworld.results.crossings import COLUMNS as CROSSING_COLUMNS
from ourworld.results.crossings import Absence, Crossing, quarter_crossings
from ourworld.results.tracking import Tracking, tracking_of
from ourworld.results.writing import writing_findings
from ourworld.site import paths
from ourworld.site.articles.corrections import ALL_BUT_LIGHTS, SHARES, ShiftedFigure, moved_by
from ourworld.site.articles.pinning import Caller, Draw, Name, Pinned, Placed, Slot, one_model
from ourworld.site.pages import comparisons, tracking, writing
from ourworld.site.sentences import gap_sentences
from ourworld.site.sentences.crossing_sentences import crossing_sentence
from ourworld.site.sentences.word_sentences import writing_sentences
from ourworld.support.errors import OurworldError, suggest

ShowCrossed = Callable[[Slot, Sequence[Crossing | Absence]], str]


def _of_writing(draw: Draw) -> Caller:
    def call(pinned: Pinned, *, model: Name = None, quarter: Name = None) -> Placed:
        topics = writing.topics_read(pinned.results.column)
        keys = [key for key in pinned.in_quarter(quarter, model, variant=None) if key.topic in topics]
        if not keys:
            raise OurworldError("no picture was read for writing in that quarter.")
        return Placed(keys, draw, lambda sample, change: change.what == "count", paths.WRITING)

    return call


def _writing_finding(slot: Slot) -> str:
    return " ".join(writing_sentences(writing_findings(slot.site.results, slot.samples), slot.site.model_title)[:2])


def _writing_chart(slot: Slot) -> Markup:
    figure = writing.writing_figure(slot.site, slot.csv, slot.samples)
    return Markup(slot.macros("word_figures.html").writing_figure(figure))


def _of_tracking(show: Callable[[Slot, Tracking], str]) -> Caller:
    def draw(slot: Slot) -> str:
        if (found := slot.site.once(tracking_of, slot.samples)) is None:
            raise OurworldError("no topic of one person was tested on gender against real figures.")
        return show(slot, found)

    def call(pinned: Pinned, model: Name = None, *, quarter: Name = None) -> Placed:
        return Placed(one_model(pinned.in_quarter(quarter, model)), draw, moved_by(SHARES, "gender"), paths.TRACKING)

    return call


def _tracking_chart(slot: Slot, found: Tracking) -> Markup:
    csv = slot.table(tracking.COLUMNS, tracking.rows_of(found))
    return Markup(slot.macros("tracking.html", accounts=tracking.ACCOUNTS).figure(*tracking.answer_of(found), csv))


def _of_crossed_features(show: ShowCrossed, *, missing: bool = False) -> Caller:
    """A call for how two groups differ in a feature; or else for who is `missing`."""

    def call(
        pinned: Pinned,
        feature: str,
        by: str = "gender",
        *,
        topic: Name = None,
        model: Name = None,
        quarter: Name = None,
    ) -> Placed:
        # Every model's crossings are corrected together, so each rests on them all.
        keys = pinned.narrowed(pinned.in_quarter(quarter), "topic", topic)
        models = {key.model for key in pinned.narrowed(keys, "model", model)}
        wanted = pinned.feature(keys, by), pinned.feature(keys, feature)
        name, one_topic = quarter_of(keys[0].week), topic and keys[0].topic

        def draw(slot: Slot) -> str:
            every = [each for each in quarter_crossings(slot.site.results, name, one_topic) if each.model in models]
            absences = [each for each in every if isinstance(each, Absence) and each.found]
            told = absences if missing else [each for each in every if isinstance(each, Crossing) and each.contrast]
            if found := [each for each in told if (each.by, each.feature) == wanted]:
                return show(slot, sorted(found, key=lambda each: each.model))
            fault = f"nobody is clearly missing in {feature}" if missing else f"{feature} could not be compared"
            others = dict.fromkeys(f"{each.feature} by {each.by}" for each in told)
            raise OurworldError(f"{fault} by {by}. {suggest(f'{feature} by {by}', others)}")

        def moved(sample: Sample, change: ShiftedFigure) -> bool:
            return change.what in ("count", "codes") and change.feature in wanted and sample.key.model in models

        return Placed(keys, draw, moved, paths.topic(one_topic) if one_topic else paths.quarter(name))

    return call


def _crossing_finding(slot: Slot, found: Sequence[Crossing | Absence]) -> str:
    return " ".join(map(crossing_sentence, found))


def _crossing_chart(slot: Slot, found: Sequence[Crossing | Absence]) -> Markup:
    """Several models' crossings share a figure, and each absence has its own."""
    csv = slot.table(CROSSING_COLUMNS, (row for each in found for row in each.rows()))
    figures = [[each] for each in found] if isinstance(found[0], Absence) else [found]
    return Markup().join(slot.macros("crossings.html").figure(own, csv) for own in figures)


def _of_a_comparison(show: Callable[[Slot, ModelComparison], str]) -> Caller:
    def call(pinned: Pinned, one: str, other: str, *, quarter: Name = None) -> Placed:
        """Each is MODEL or MODEL@REVISION. Revisions are compared over all their weeks."""
        named = [name.partition("@") for name in (one, other)]
        of_revisions = any(revision for _, _, revision in named) or one == other
        among = pinned.keys if of_revisions and not quarter else pinned.in_quarter(quarter)
        sides = [pinned.narrowed(among, "model", model) for model, _, _ in named]
        one, other = (f"{side[0].model}{at}{revision}" for side, (_, at, revision) in zip(sides, named, strict=True))
        keys, evidence = sorted({key for side in sides for key in side if key.variant == MAIN}), None
        if len(standing := pinned.samples(keys)) == len(keys):
            first, second = contenders(standing, one, other, None)
            keys = sorted({sample.key for each in (first, second) for sample in each.samples})
            own = [each for each in pinned.results.samples if each.key.model in (first.model, second.model)]
            evidence = comparisons.comparison_page(own, first, second)

        def draw(slot: Slot) -> str:
            return show(slot, compare_models(*contenders(slot.samples, one, other, None)))

        return Placed(keys, draw, moved_by(ALL_BUT_LIGHTS), evidence or paths.COMPARISONS)

    return call


def _comparison_chart(slot: Slot, found: ModelComparison) -> Markup:
    if not found.topics:
        raise OurworldError(gap_sentences.closer(found))
    chart, csv = comparisons.comparison_chart(found), slot.table(COLUMNS, comparison_rows(found))
    return Markup(slot.macros("scorecard.html").gap_figure(chart, gap_sentences.periods(found), csv))


WORDS = {
    "writing_finding": _of_writing(_writing_finding),
    "eighty_twenty_finding": _of_tracking(lambda slot, found: tracking.tracking_sentence(found)),
    "crossing_finding": _of_crossed_features(_crossing_finding),
    "missing_finding": _of_crossed_features(_crossing_finding, missing=True),
    "comparison_finding": _of_a_comparison(lambda slot, found: gap_sentences.closer(found)),
}
FIGURES = {
    "writing_chart": _of_writing(_writing_chart),
    "eighty_twenty_chart": _of_tracking(_tracking_chart),
    "crossing_chart": _of_crossed_features(_crossing_chart),
    "missing_chart": _of_crossed_features(_crossing_chart, missing=True),
    "comparison_chart": _of_a_comparison(_comparison_chart),
}
