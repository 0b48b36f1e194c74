"""The front page: the newest articles, the grades, the gaps, the latest week's striking results, and what changed."""

from collections.abc import Iterator, Sequence

from more_itertools import take, unique_everseen

from ourworld.domain.names import MAIN
from ourworld.domain.weeks import quarter_of
from ourworld.results import Sample
from ourworld.results.findings import most_striking
from ourworld.results.sample import main_samples
from ourworld.results.standings import standings_of
from ourworld.results.trends import TrendMark
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.articles.pages import Card
from ourworld.site.context import Site
from ourworld.site.pages.quarters import with_quarter_before
from ourworld.site.sentences import gap_sentences, sample_sentences
from ourworld.site.sentences.trend_sentences import mark_clause, step_sentence

ABOUT = "Who do image generators draw? We count, and check against real statistics."
_STRIKING, _STRIP, _OPENING_STRIP = 6, 8, 15
_RECENT_WEEKS = 4
_ARTICLES = 3


def write(site: Site, articles: Sequence[Card]) -> None:
    site.part("index.md", site.results.samples, _write_page, articles[:_ARTICLES])


def _write_page(site: Site, articles: Sequence[Card]) -> None:
    pictures = articles[0].pictures if articles else None
    leading = articles and (articles, site.strip(site.results.by_key[pictures], _STRIP) if pictures else [])
    if not site.weeks:
        site.page(paths.HOME, "empty.md", "Latest", ABOUT, leading=leading)
        return
    # A week that holds only a study is not the column's latest.
    newest = sorted(site.weeks, reverse=True)
    week = next((week for week in newest if any(sample.graded for sample in site.weeks[week])), newest[0])
    samples, quarterly = site.weeks[week], with_quarter_before(site, quarter_of(week))
    standings, ranked = site.once(standings_of, quarterly), most_striking(samples)
    main = main_samples(ranked) or ranked
    now = {(sample.key.model, sample.key.topic) for sample in samples}
    pictured = [
        sample for sample in site.results.samples if sample.key.week <= week and site.sheets[sample.key].numbers
    ]
    opening = next(iter(most_striking([each for each in pictured if each.key.week == pictured[-1].key.week])), None)
    if opening and opening.key == pictures:
        opening = None  # the article above it shows the same pictures
    others = [sample for sample in main if sample is not opening] or main
    striking = take(_STRIKING, unique_everseen(others, lambda sample: sample.key.topic))
    summary = gap_sentences.quarter_summary(standings) if standings.graded else sample_sentences.whole_finding(main[0])
    site.page(
        paths.HOME,
        "front.md",
        "Latest",
        summary,
        preview=standings.leader_first(main),
        about=ABOUT,
        leading=leading,
        headline=gap_sentences.standings_headline(standings) if standings.graded else site.settings.title,
        summary=gap_sentences.quarter_summary(standings, under_headline=True) if standings.graded else summary,
        week=week,
        samples=quarterly,
        standings=standings,
        opening=opening and (opening, site.strip(opening, _OPENING_STRIP)),
        striking=[(sample, site.strip(sample, _STRIP)) for sample in striking],
        note=site.note(week, paths.HOME),
        changes=list(_changes(site, samples)),
        first_week=not any(
            each.key.week < week and (each.key.model, each.key.topic) in now for each in site.results.samples
        ),
    )


def _changes(site: Site, samples: Sequence[Sample]) -> Iterator[tuple[str, str, str]]:
    """A link, its words and a sentence. A verdict that merely flips from one week to the next is not news."""
    recent = list(site.weeks)[-_RECENT_WEEKS:]
    new: dict[tuple[str, str, str], None] = {}
    for sample in main_samples(samples):
        key, header = sample.key, sample.header
        own = [each for each in site.topics[key.topic] if (each.key.model, each.key.variant) == (key.model, MAIN)]
        steps, marks = site.kept(f"news-{key.topic}-{key.model}", own, _news)
        yield from ((paths.topic(key.topic), header.title, said) for noticed, said in steps if noticed in recent)
        for mark in (mark for week, mark in marks if week == key.week):
            about = {"revision": (paths.model(key.model), header.model_title), "coder": (paths.METHOD, "Method")}
            link, name = about.get(mark, (paths.topic(key.topic), header.title))
            new[link, name, f"This week {mark_clause([mark])}."] = None
    yield from new
    corrected = sum(bool(sample.changes) for week in recent for sample in site.weeks[week])
    retracted = sum(each.was_published and each.key.week >= recent[0] for each in site.results.retractions)
    if corrected + retracted:
        said = f"{w.plural(corrected + retracted, 'recent sample')} changed after publication."
        yield paths.CORRECTIONS, "Corrections", said


def _news(site: Site) -> tuple[list[tuple[str, str]], list[tuple[str, TrendMark]]]:
    """From one model's samples of one topic: each step as a sentence, and each mark, with their weeks."""
    key = site.results.samples[0].key
    every = site.series(key.topic, key.model).values()
    steps = [(step.noticed, step_sentence(series, step)) for series in every for step in series.changes]
    return steps, [(week, mark) for series in every for week, marks in series.marks.items() for mark in marks]
