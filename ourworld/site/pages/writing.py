"""Pictures with writing in them, against those without."""

from collections.abc import Sequence
from typing import NamedTuple

from ourworld.column.folder import ColumnFolder
from ourworld.results import Sample
from ourworld.results.writing import COLUMNS, WritingFinding, reads_writing, writing_findings
from ourworld.site import paths
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.sentences.word_sentences import writing_sentences

TITLE = "Does writing get in the way?"


class WritingFigure(NamedTuple):
    findings: list[WritingFinding]
    said: list[str]
    csv: str


def topics_read(column: ColumnFolder) -> set[str]:
    """The topics of this page. A word study has its own."""
    return {name for name, topic in column.topics.items() if topic.writing and not column.study_of(name)}


def writing_figure(site: Site, csv: str, samples: Sequence[Sample]) -> WritingFigure:
    findings = writing_findings(site.results, samples)
    write_table(site, csv, COLUMNS, (each.row() for each in findings))
    return WritingFigure(findings, writing_sentences(findings, site.model_title), csv)


def write_writing(site: Site) -> str:
    """Returns its leading sentence, or nothing where no picture was read for writing."""
    samples = list(filter(reads_writing, site.results.samples))
    if not samples:
        return ""
    figure = writing_figure(site, f"{paths.WRITING}writing.csv", samples)
    site.page(
        paths.WRITING,
        "writing.md",
        TITLE,
        figure.said[0],
        writing=figure,
        latest={sample.key.topic: sample for sample in samples}.values(),
    )
    return figure.said[0]
