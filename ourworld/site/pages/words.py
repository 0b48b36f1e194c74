"""The index of words, and the pages that it leads to."""

from collections.abc import Sequence

from more_itertools import map_reduce

from ourworld.results.word_studies import Study, outside_studies, over_time, studies_of
from ourworld.results.words import WordFinding, by_word, contrasts_of, ranked, variant_findings
from ourworld.site import paths
from ourworld.site.context import Site
from ourworld.site.pages import writing
from ourworld.site.pages.word import write_word
from ourworld.site.pages.word_studies import write_study
from ourworld.site.sentences import word_sentences

_ABOUT = "Change one word of a prompt, keep everything else, and see who is drawn."


def write(site: Site) -> None:
    column = site.results.column
    studies = [study for study in studies_of(column) if site.topics.keys() & study.subjects]
    others = outside_studies(studies, site.results.samples)
    read = [sample for sample in others if (topic := column.topics.get(sample.key.topic)) and topic.writing]
    on_writing = site.part(paths.WRITING, read, writing.write_page)
    varied = [
        each for own in map_reduce(others, lambda sample: sample.key[:3]).values() if len(own) > 1 for each in own
    ]
    samples = [*varied, *(sample for study in studies for sample in study.own(site.results.samples))]
    site.part(paths.WORDS, sorted(samples, key=lambda sample: sample.key), _write_pages, studies, on_writing)


def _write_pages(site: Site, studies: Sequence[Study], on_writing: str) -> None:
    summaries = [write_study(site, study) for study in studies]
    samples = outside_studies(studies, site.results.samples)
    findings = variant_findings(samples)
    course = {period: by_word(then) for period, then in over_time(samples, variant_findings).items()}
    for word, own in by_word(findings).items():
        write_word(site, own, {period: words.get(word, []) for period, words in course.items()})
    contrasts = contrasts_of(findings)
    found = [_rising(own) for own in contrasts if any(each.found for each in own)]
    leading = ranked(
        each for own in (*found, *(summary.leading for summary in summaries)) for each in own if each.found
    )
    site.page(
        paths.WORDS,
        "words.md",
        "What a word does",
        word_sentences.word_sentence(leading[0]) if leading else _ABOUT,
        preview=[pair.first for each in leading[:1] for pair in each.comparison.pairs[::-1]],
        about=_ABOUT if leading else "",
        summaries=summaries,
        found=found,
        unclear=[own for own in contrasts if not any(each.found for each in own)],
        writing=(writing.TITLE, on_writing) if on_writing else None,
        latest={sample.key.topic: sample for sample in samples}.values(),
    )


def _rising(contrast: list[WordFinding]) -> list[WordFinding]:
    """A contrast between two words, from the side of the one that draws more of what differs most."""
    strongest = ranked(contrast)[0]
    falls = strongest.against and strongest.comparison.difference.difference < 0
    return [each.mirrored() for each in contrast] if falls else contrast
