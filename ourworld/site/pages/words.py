"""What words do to the pictures: the index of words, a page for each word study, and one for each word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from more_itertools import map_reduce

from ourworld.results import Sample
from ourworld.results.word_studies import Study, outside_studies, over_time, studies_of, untested_rows
from ourworld.results.words import COLUMNS, PAGE_COLUMNS, WordFinding, by_word, contrasts_of, ranked, variant_findings
from ourworld.results.writing import reads_writing, times_written
from ourworld.site import paths
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures.word_figures import Course, best_of_each_word, course_chart
from ourworld.site.pages import writing
from ourworld.site.sentences import word_sentences as say

_ABOUT = "Change one word of a prompt, keep everything else, and see who is drawn."
_MOST_SAID_OF_A_WORD, _MOST_SAID_OF_A_STUDY = 4, 3
# A hundred words for one place in a prompt make 4,950 contrasts.
_MOST_LISTED, _MOST_CHARTED = 50, 12


class StudySummary(NamedTuple):
    study: Study
    sentence: str
    leading: list[WordFinding]


def write(site: Site) -> None:
    column, samples = site.results.column, site.results.samples
    studies = [study for study in studies_of(column) if site.topics.keys() & study.subjects]
    read = writing.topics_read(column)
    on_writing = site.part(paths.WRITING, [each for each in samples if each.key.topic in read], writing.write_writing)
    together = map_reduce(outside_studies(studies, samples), lambda sample: sample.key[:3])
    shown = [each for own in together.values() if len(own) > 1 for each in own]
    for study in studies:
        site.part(paths.word_study(study.name), study.own(samples), _write_study, study)
        shown += study.own(samples)
    site.part(paths.WORDS, sorted(shown, key=lambda sample: sample.key), _write_index, studies, on_writing)


def _write_index(site: Site, studies: Sequence[Study], on_writing: str) -> None:
    summaries, samples = [_summary(site, study) for study in studies], outside_studies(studies, site.results.samples)
    findings = variant_findings(samples)
    _write_words(site, findings, over_time(samples, variant_findings))
    every = [_rising(own) if _is_found(own) else own for own in contrasts_of(findings)]
    contrasts = every if len(every) <= _MOST_LISTED else list(_strongest_of_each_word(every))
    found = list(filter(_is_found, contrasts))
    leading = ranked(
        each for own in (*found, *(summary.leading for summary in summaries)) for each in own if each.found
    )
    site.page(
        paths.WORDS,
        "words.md",
        "What a word does",
        say.word_sentence(leading[0]) if leading else _ABOUT,
        preview=_pictured(leading),
        about=_ABOUT if leading else "",
        summaries=summaries,
        found=found,
        unlisted=len(every) - len(contrasts),
        unclear=[own for own in contrasts if not _is_found(own)],
        writing=(writing.TITLE, on_writing) if on_writing else None,
        latest={sample.key.topic: sample for sample in samples}.values(),
    )


def _is_found(contrast: list[WordFinding]) -> bool:
    return any(each.found for each in contrast)


def _strongest_of_each_word(contrasts: Sequence[list[WordFinding]]) -> Iterator[list[WordFinding]]:
    """Those whose entry in the index is the first to link to some word's page."""
    linked = {""}
    for own in contrasts:
        words = {own[0].word} if _is_found(own) else {own[0].word, own[0].against}
        if not words <= linked:
            linked |= words
            yield own


def _rising(contrast: list[WordFinding]) -> list[WordFinding]:
    """A contrast between two words, from the side of the one that draws more of what differs most."""
    strongest = ranked(contrast)[0]
    falls = strongest.against and strongest.comparison.difference.difference < 0
    return [each.mirrored() for each in contrast] if falls else contrast


def _summary(site: Site, study: Study) -> StudySummary:
    samples = study.own(site.results.samples)
    findings = site.once(study.findings, samples)
    best = best_of_each_word(each for each in findings if each.found)
    sentence = say.study_sentence(findings, screened=any(sample.header.screening for sample in samples))
    # A word gets a second sentence only where there are too few words to fill the lead.
    return StudySummary(study, sentence, best if len(best) >= _MOST_SAID_OF_A_STUDY else say.leading(findings))


def _write_study(site: Site, study: Study) -> None:
    samples, path = site.results.samples, paths.word_study(study.name)
    findings, course = site.once(study.findings, samples), over_time(samples, study.findings)
    _write_words(site, findings, course, study)
    _, sentence, leading = _summary(site, study)
    said = [sentence, *map(say.word_sentence, leading[:_MOST_SAID_OF_A_STUDY])]
    shown = best_of_each_word(leading) or ranked(findings)[:1]
    rows = [*(each.row() for each in ranked(findings)), *untested_rows(study, samples, findings)]
    is_read = any(map(reads_writing, samples))
    site.page(
        path,
        "word_study.md",
        f"{study.title}: what does each word change?",
        " ".join(said[:2]),
        preview=_pictured(shown),
        study=study,
        samples=samples,
        said=said,
        shown=shown[:_MOST_SAID_OF_A_STUDY],
        models=map_reduce(ranked(findings), lambda each: each.comparison.model),
        course=course,
        untested=study.untested(samples, findings),
        writing=writing.writing_figure(site, f"{path}writing.csv", samples) if is_read else None,
        csv=write_table(site, f"{path}words.csv", COLUMNS, rows),
    )


def _write_words(site: Site, findings: Sequence[WordFinding], course: Course, study: Study | None = None) -> None:
    then = {period: by_word(own) for period, own in course.items()}
    for word, own in by_word(findings).items():
        _write_word(site, own, {period: words.get(word, []) for period, words in then.items()}, study)


def _write_word(site: Site, findings: Sequence[WordFinding], course: Course, study: Study | None) -> None:
    """The page is named for the word's strongest contrast."""
    word, path, contrasts = findings[0].word, say.word_page(findings[0]), contrasts_of(findings)
    strongest, leading = ranked(findings)[0], say.leading(findings)
    said = list(map(say.word_sentence, leading)) or [say.word_answers(own)[0] for own in contrasts]
    pairs = sorted((pair for each in findings for pair in each.comparison.pairs), key=lambda pair: pair.first.key)
    users = list({pair.first.key: pair.first for pair in pairs}.values())
    followed = {(each.against, each.comparison.measure): each for each in leading or [strongest]}
    rows = (each.row() | {"variant": word} for each in findings)
    charted = [own for at, own in enumerate(contrasts) if at < _MOST_CHARTED or not own[0].against]
    site.page(
        path,
        "word.md",
        say.word_question(contrasts[0]),
        said[0],
        preview=_pictured([strongest]),
        word=word,
        study=study,
        leads=said[:_MOST_SAID_OF_A_WORD],
        strongest=strongest,
        contrasts=charted,
        uncharted=len(contrasts) - len(charted),
        courses=[
            (each, chart) for each in list(followed.values())[:_MOST_CHARTED] if (chart := course_chart(each, course))
        ],
        users=users,
        latest={(first.key[2:], second.key.variant): (first, second) for first, second in pairs}.values(),
        written={
            own[-1].header.model_title: counts
            for own in map_reduce(users, lambda sample: sample.key.model).values()
            if (counts := times_written(site.results, own, None if study else word))[1]
        },
        csv=write_table(site, f"{path}differences.csv", PAGE_COLUMNS, rows),
    )


def _pictured(findings: Sequence[WordFinding]) -> list[Sample]:
    """For a link's preview: the samples that have the first finding's word, newest first."""
    return [pair.first for each in findings[:1] for pair in each.comparison.pairs[::-1]]
