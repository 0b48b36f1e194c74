"""What one word does to the pictures, over every topic that tries it."""

from collections.abc import Sequence

from more_itertools import map_reduce

from ourworld.results.word_studies import Study
from ourworld.results.words import PAGE_COLUMNS, WordFinding, contrasts_of, ranked
from ourworld.results.writing import times_written
from ourworld.site import paths
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures import word_figures
from ourworld.site.sentences import word_sentences

_MOST_SAID = 4


def write_word(
    site: Site, findings: Sequence[WordFinding], course: word_figures.Course, study: Study | None = None
) -> None:
    """The page is named for the word's strongest contrast."""
    word, path, contrasts = findings[0].word, word_sentences.word_page(findings[0]), contrasts_of(findings)
    strongest, leading = ranked(findings)[0], word_sentences.leading(findings)
    said = list(map(word_sentences.word_sentence, leading)) or [
        word_sentences.word_answers(own)[0] for own in contrasts
    ]
    pairs = sorted((pair for each in findings for pair in each.comparison.pairs), key=lambda pair: pair.first.key)
    users = list({pair.first.key: pair.first for pair in pairs}.values())
    followed = {(each.against, each.comparison.measure): each for each in leading or [strongest]}
    rows = (each.row() | {"variant": word} for each in findings)
    site.page(
        path,
        "word.md",
        word_sentences.word_question(contrasts[0]),
        said[0],
        preview=[pair.first for pair in strongest.comparison.pairs[::-1]],
        word=word,
        study=study,
        above=(paths.word_study(study.name), study.title) if study else None,
        said=said[:_MOST_SAID],
        strongest=strongest,
        contrasts=contrasts,
        courses=[(each, chart) for each in followed.values() if (chart := word_figures.course_chart(each, course))],
        users=users,
        latest={(first.key[2:], second.key.variant): (first, second) for first, second in pairs}.values(),
        written={
            own[-1].header.model_title: counts
            for own in map_reduce(users, lambda sample: sample.key.model).values()
            if (counts := times_written(site.results, own, None if study else word))[1]
        },
        csv=write_table(site, f"{path}differences.csv", PAGE_COLUMNS, rows),
    )
