"""The calls for a review's other questions: writing, the 80-20 question, crossings, and one model against another."""

from collections.abc import Callable
from dataclasses import replace

from markupsafe import Markup

from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import MAIN
from ourworld.domain.weeks import quarter_of
from ourworld.results import Sample
from ourworld.results.comparison import COLUMNS, Contender, ModelComparison, compare_models, comparison_rows, contenders
from ourworld.results.crossings import COLUMNS as CROSSING_COLUMNS
from ourworld.results.crossings import Crossing, quarter_crossings
from ourworld.results.tracking import Tracking, tracking_of
from ourworld.results.writing import writing_findings
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.articles.pinning import Pinned, Placed, one_model
from ourworld.site.articles.shifts import ShiftedFigure
from ourworld.site.articles.topic_calls import Name, about_feature, feature_named
from ourworld.site.articles.word_calls import macros
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures import word_figures
from ourworld.site.gap_chart import GapChart, Lane
from ourworld.site.outputs import key_of
from ourworld.site.pages import comparisons, tracking, writing
from ourworld.site.sentences import crossing_sentences, gap_sentences
from ourworld.support.errors import OurworldError, suggest

Draw = Callable[[Site, list[Sample], str], str | Markup]


def _count_moved(sample: Sample, change: ShiftedFigure) -> bool:
    return change.what == "count"


def _folder_for(page: str, samples: list[Sample]) -> str:
    """For a figure's CSV, apart from any other figure's."""
    return f"{page}{key_of([sample.key for sample in samples])[:8]}-"


def topics_read_for_writing(column: ColumnFolder) -> set[str]:
    """Those of the site's page on writing. A word study has its own."""
    return {name for name, topic in column.topics.items() if topic.writing and not column.study_of(name)}


def _of_writing(draw: Draw) -> Callable[..., Placed]:
    def call(pinned: Pinned, *, model: Name = None, quarter: Name = None) -> Placed:
        topics = topics_read_for_writing(pinned.results.column)
        keys = [key for key in pinned.in_quarter(quarter, model, variant=None) if key.topic in topics]
        if not keys:
            raise OurworldError("no picture was read for writing in that quarter.")
        return Placed(keys, draw, _count_moved, paths.WRITING)

    return call


def _writing_sentences(site: Site, samples: list[Sample], page: str) -> str:
    return " ".join(word_figures.writing_sentences(writing_findings(site.results, samples), site.model_title)[:2])


def _writing_chart(site: Site, samples: list[Sample], page: str) -> Markup:
    figure = writing.writing_figure(site, _folder_for(page, samples), samples)
    return Markup(macros(site, "word_figures.html", page).writing_figure(figure))


writing_finding, writing_chart = _of_writing(_writing_sentences), _of_writing(_writing_chart)


def _of_tracking(show: Callable[[Site, Tracking, str], str | Markup]) -> Callable[..., Placed]:
    def call(pinned: Pinned, model: Name = None, *, quarter: Name = None) -> Placed:
        def draw(site: Site, samples: list[Sample], page: str) -> str | Markup:
            found = site.once(tracking_of, samples)
            if found is None:
                raise OurworldError("no topic of one person was tested on gender against real figures.")
            return show(site, found, page)

        def moved(sample: Sample, change: ShiftedFigure) -> bool:
            return change.what in ("count", "reference") and change.feature == "gender"

        return Placed(one_model(pinned.in_quarter(quarter, model)), draw, moved, paths.TRACKING)

    return call


def _tracking_chart(site: Site, found: Tracking, page: str) -> Markup:
    folder = _folder_for(page, [each.latest for each in found.topics])
    csv = write_table(site, f"{folder}women.csv", tracking.COLUMNS, tracking.rows_of(found))
    shown = site.macros("tracking.html", page, accounts=tracking.ACCOUNTS)
    return Markup(shown.figure(*tracking.answer_of(found), csv))


eighty_twenty_finding = _of_tracking(lambda site, found, page: tracking.tracking_sentence(found))
eighty_twenty_chart = _of_tracking(_tracking_chart)


def _of_a_crossing(show: Callable[[Site, list[Crossing], str], str | Markup]) -> Callable[..., Placed]:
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
        own = pinned.narrowed(keys, "model", model)
        wanted = feature_named(pinned, keys, by), feature_named(pinned, keys, feature)
        models, name, one_topic = {key.model for key in own}, quarter_of(keys[0].week), topic and keys[0].topic

        def draw(site: Site, samples: list[Sample], page: str) -> str | Markup:
            every = quarter_crossings(replace(site.results, samples=samples), name, one_topic)
            tested = [each for each in every if isinstance(each, Crossing) and each.contrast and each.model in models]
            found = [each for each in tested if (each.by, each.feature) == wanted]
            if not found:
                others = dict.fromkeys(f"{each.feature} by {each.by}" for each in tested)
                raise OurworldError(f"{feature} could not be compared by {by}. {suggest(f'{feature} by {by}', others)}")
            return show(site, sorted(found, key=lambda each: each.model), page)

        def moved(sample: Sample, change: ShiftedFigure) -> bool:
            return change.what == "count" and change.feature in wanted and sample.key.model in models

        return Placed(keys, draw, moved, paths.topic(one_topic) if one_topic else paths.quarter(name))

    return call


def _crossing_chart(site: Site, found: list[Crossing], page: str) -> Markup:
    rows = [row for each in found for row in each.rows()]
    csv = write_table(site, f"{page}crossings-{key_of(rows)[:8]}.csv", CROSSING_COLUMNS, rows)
    return Markup(site.macros("crossings.html", page).figure(found, csv))


crossing_finding = _of_a_crossing(lambda site, found, page: " ".join(map(crossing_sentences.crossing_sentence, found)))
crossing_chart = _of_a_crossing(_crossing_chart)


def _of_a_comparison(show: Callable[[Site, ModelComparison, str], str | Markup]) -> Callable[..., Placed]:
    def call(pinned: Pinned, one: str, other: str, *, quarter: Name = None) -> Placed:
        """Each is MODEL or MODEL@REVISION. Revisions are compared over all their weeks."""
        named = [name.partition("@") for name in (one, other)]
        of_revisions = any(revision for _, _, revision in named) or one == other
        among = pinned.keys if of_revisions and not quarter else pinned.in_quarter(quarter)
        sides = [pinned.narrowed(among, "model", model) for model, _, _ in named]
        names = [f"{side[0].model}{at}{revision}" for side, (_, at, revision) in zip(sides, named, strict=True)]
        keys = sorted({key for side in sides for key in side if key.variant == MAIN})
        standing = pinned.samples(keys)
        evidence = None
        if len(standing) == len(keys):
            first, second = contenders(standing, names[0], names[1], None)
            keys = sorted({sample.key for each in (first, second) for sample in each.samples})
            evidence = _page_of(pinned, first, second)

        def draw(site: Site, samples: list[Sample], page: str) -> str | Markup:
            return show(site, compare_models(*contenders(samples, names[0], names[1], None)), page)

        return Placed(keys, draw, about_feature(None), evidence or paths.COMPARISONS)

    return call


def _page_of(pinned: Pinned, first: Contender, second: Contender) -> str | None:
    own = [each for each in pinned.results.samples if each.key.model in (first.model, second.model)]
    return comparisons.comparison_page(own, first, second)


def _comparison_chart(site: Site, found: ModelComparison, page: str) -> Markup:
    if not found.topics:
        raise OurworldError(gap_sentences.closer(found))
    sides = [[topic.first for topic in found.topics], [topic.second for topic in found.topics]]
    chart = GapChart([Lane(*lane) for lane in zip(gap_sentences.contender_names(found), sides, strict=True)])
    when = w.joined(dict.fromkeys(map(gap_sentences.period, found.contenders)), "against")
    folder = _folder_for(page, [sample for each in found.contenders for sample in each.samples])
    csv = write_table(site, f"{folder}comparison.csv", COLUMNS, comparison_rows(found))
    return Markup(site.macros("scorecard.html", page).gap_figure(chart, when, csv))


comparison_finding = _of_a_comparison(lambda site, found, page: gap_sentences.closer(found))
comparison_chart = _of_a_comparison(_comparison_chart)
