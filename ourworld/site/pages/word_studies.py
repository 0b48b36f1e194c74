"""A word study's page, and a page for each word that it tested."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ourworld.results.word_studies import Study, over_time, untested_rows
from ourworld.results.words import COLUMNS, WordFinding, ranked
from ourworld.results.writing import reads_writing
from ourworld.site import paths
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures import word_figures
from ourworld.site.pages.word import write_word
from ourworld.site.pages.writing import writing_figure
from ourworld.site.sentences import word_sentences

_MOST_SAID = 3


class Summary(NamedTuple):
    """A study, as the index of words shows it."""

    study: Study
    sentence: str
    leading: list[WordFinding]


def write_study(site: Site, study: Study) -> Summary:
    samples, path = study.own(site.results.samples), paths.word_study(study.name)
    findings, course = study.findings(samples), over_time(samples, study.findings)
    _write_words(site, study, findings, course)
    screening = [sample for sample in samples if sample.header.screening]
    sentence = word_figures.study_sentence(findings, screened=bool(screening))
    best = word_figures.best_of_each_word([each for each in findings if each.found])
    shown = best or ranked(findings)[:1]
    # A word gets a second sentence only where there are too few words to fill the lead.
    leading = best if len(best) >= _MOST_SAID else word_sentences.leading(findings)
    rows = [*(each.row() for each in ranked(findings)), *untested_rows(study, samples, findings)]
    site.page(
        path,
        "word_study.md",
        f"{study.title}: what does each word change?",
        " ".join([sentence, *map(word_sentences.word_sentence, leading[:1])]),
        preview=[pair.first for each in shown[:1] for pair in each.comparison.pairs[::-1]],
        study=study,
        samples=samples,
        said=[sentence, *map(word_sentences.word_sentence, leading[:_MOST_SAID])],
        shown=shown[:_MOST_SAID],
        models=word_figures.by_model(findings),
        course=course,
        untested=study.untested(samples, findings),
        screening=screening,
        writing=writing_figure(site, path, samples) if any(map(reads_writing, samples)) else None,
        csv=write_table(site, f"{path}words.csv", COLUMNS, rows),
    )
    return Summary(study, sentence, leading)


def _write_words(site: Site, study: Study, findings: Sequence[WordFinding], course: word_figures.Course) -> None:
    words: defaultdict[str, list[WordFinding]] = defaultdict(list)
    courses: defaultdict[str, dict[str, list[WordFinding]]] = defaultdict(dict)
    for each in findings:
        words[each.word].append(each)
    for period, then in course.items():
        for each in then:
            courses[each.word].setdefault(period, []).append(each)
    for word, own in words.items():
        write_word(site, own, courses[word], study)
