"""The tables that `export` prints and the site offers for download."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ourworld.domain.doubt import person_headings
from ourworld.domain.names import EVERYTHING, SampleKey, Selection
from ourworld.domain.weeks import quarter_of
from ourworld.results import crossings, rows, words
from ourworld.results.loading import Results
from ourworld.results.rows import Row
from ourworld.results.word_studies import word_rows
from ourworld.support.errors import OurworldError, suggest

if TYPE_CHECKING:
    from pandas import DataFrame

# A name has the same type in every table. Columns that are not listed here take the type of their values.
_TYPES = {
    name: dtype
    for dtype, names in {
        "Int64": "image person n seed tests passed topics drawn blocked broken nobody uncoded missing collages method "
        "n_against weeks typical_topics",
        "float64": "share low high reference count least most p_value certainty measure score big_four_score doubt "
        "body_score subject_chance gap difference share_against adjusted_p typical_gap typical_low typical_high "
        "difference_low difference_high",
        "boolean": "headline provisional big_four_provisional blunt contradicted graded published prompt_known "
        "withheld found",
        "datetime64[s, UTC]": "time",
    }.items()
    for name in names.split()
}


class Table(NamedTuple):
    about: str
    columns: tuple[str, ...]
    rows: Callable[[Results], Iterator[Row]]
    by_quarter: bool = False  # each row pools a quarter, so a week selects the whole of its quarter
    # 'model' or 'topic', where each row depends on them all. One's rows are then picked from the whole table.
    across: str | None = None


def _columns(names: str) -> tuple[str, ...]:
    return (*SampleKey._fields, *names.split())


TABLES = {
    "people": Table(
        "Each person found, with their codes and what the doubtful ones could be",
        _columns("image source_file person role") + person_headings("body_score", "corrected"),
        rows.person_rows,
    ),
    "shares": Table(
        "Each tested category's share, with its 95% interval and the real share",
        _columns("feature category share low high reference count n least most contradicted"),
        rows.share_rows,
    ),
    "tests": Table(
        "Each verdict, with its reference's source",
        _columns("feature headline n p_value verdict provisional certainty blunt")
        + tuple(f"reference_{name}" for name in rows.CITED),
        rows.test_rows,
    ),
    "grades": Table(
        "Each model's grades and typical gap, by quarter",
        (
            *("quarter", "model", "tests", "passed", "score", "grade", "big_four_score", "big_four_grade"),
            *("topics", "provisional", "big_four_provisional", *rows.TYPICAL),
        ),
        rows.grade_rows,
        by_quarter=True,
    ),
    "words": Table(
        "What each word does to each share, strongest first", words.COLUMNS, word_rows, by_quarter=True, across="model"
    ),
    "gaps": Table(
        "Each topic's shares pooled over a quarter, against the real shares, with its model's typical gap",
        (
            *("quarter", "model", "topic", "feature", "category", "share", "low", "high", "reference", "gap", "n"),
            *("weeks", "headline", *rows.TYPICAL),
        ),
        rows.gap_rows,
        by_quarter=True,
        across="topic",
    ),
    "crossings": Table(
        "Each group's mean age and shares in a quarter, and who is missing; with no topic, compared within topics",
        crossings.COLUMNS,
        crossings.crossing_rows,
        by_quarter=True,
        across="model",
    ),
    "queue": Table(
        "Who to check next, most useful first, with a blank value to fill in",
        _columns("image source_file person feature value stake doubt coding could_be"),
        rows.queue_rows,
    ),
    "lights": Table("Each light", _columns("feature shape light provisional measure n"), rows.light_rows),
    "breakdown": Table(
        "Shares in the finest categories, for subjects and background figures",
        _columns("feature role category share low high count n least most contradicted"),
        rows.breakdown_rows,
    ),
    "codes": Table(
        "The codes for each topic's own features, of an image or of its subject",
        _columns("image source_file feature value corrected could_be person"),
        rows.code_rows,
    ),
    "samples": Table(
        "Each sample's prompt, model revision and coder, and what was left out",
        _columns(
            "kind prompt source revision coder graded published drawn blocked broken nobody uncoded missing "
            "prompt_known collages method"
        ),
        rows.sample_rows,
    ),
    "images": Table(
        "Each image's seed, hash and outcome",
        _columns("image source_file outcome seed sha256 withheld"),
        rows.image_rows,
    ),
    "changes": Table(
        "Each change to a published verdict or light",
        _columns("feature what before after reason time"),
        rows.change_rows,
    ),
}


def columns_of(name: str) -> tuple[str, ...]:
    if name not in TABLES:
        raise OurworldError(f"There is no table '{name}'. {suggest(name, TABLES)}")
    return TABLES[name].columns


def table(name: str, results: Results, selection: Selection = EVERYTHING) -> "DataFrame":
    """One of the export tables, with the same rows and columns as its CSV."""
    import pandas as pd

    columns = columns_of(name)
    values = [[row.get(column) for column in columns] for row in selected_rows(name, results, selection)]
    types = {column: _TYPES[column] for column in columns if column in _TYPES}
    return pd.DataFrame(values, columns=columns, dtype=object).astype(types).infer_objects()


def selected_rows(name: str, results: Results, selection: Selection = EVERYTHING) -> Iterator[Row]:
    """A table's rows, one at a time, so that years of people need not be in memory."""
    keys = [*results.by_key, *(each.key for each in results.retractions if name == "changes")]
    for part in ("model", "topic"):
        wanted, known = getattr(selection, part), sorted({getattr(key, part) for key in keys})
        if wanted and wanted not in known:
            raise OurworldError(f"The archive has no {part} '{wanted}'. {suggest(wanted, known)}")
    if name == "grades" and selection.topic:
        # A part of a grade would look like a grade, and not be.
        raise OurworldError("Grades cover all topics, so --topic does not apply. Try 'ourworld export tests'.")
    if name == "queue":
        return rows.queue_rows(results, selection)
    if (across := TABLES[name].across) and (wanted := getattr(selection, across)):
        whole = selected_rows(name, results, Selection(**selection._asdict() | {across: None}))
        return (row for row in whole if row[across] == wanted)
    samples = results.samples
    if TABLES[name].by_quarter and selection.week:
        samples = [sample for sample in samples if sample.quarter == quarter_of(selection.week)]
        selection = selection._replace(week=None)
    samples = [sample for sample in samples if selection.has(sample.key)]
    retractions = [each for each in results.retractions if selection.has(each.key)]
    return TABLES[name].rows(replace(results, samples=samples, retractions=retractions))
