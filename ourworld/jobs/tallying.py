"""Published counts, as samples with no images."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from more_itertools import map_reduce

from ourworld.archive import Archive
from ourworld.archive.records import Record
from ourworld.column.folder import ColumnFolder
from ourworld.column.topics import Topic, check_prompt
from ourworld.domain.features import OTHER, UNCLEAR, band_name, band_of, categories_of, gaps_between
from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.reference import Reference
from ourworld.domain.rules import Rules
from ourworld.domain.spellings import standard_category, standard_feature
from ourworld.jobs.correcting import key_in
from ourworld.jobs.freezing import SampleFactory, checked_key, names_in_use, names_of
from ourworld.jobs.renaming import refuse_if_renamed_by_hand
from ourworld.jobs.tally_references import given_reference, is_given, rules_for_tally
from ourworld.results.sample import load_sample
from ourworld.support.errors import OurworldError, faults_at, suggest
from ourworld.support.report import Report, plural
from ourworld.support.tables import Row, read_table
from ourworld.support.values import match_name, parse_count, parse_flag, parse_shares

MAX_TALLY = 10_000
_WIDER_ETHNIC_GROUPS = ("asian", "mixed")
_REQUIRED = (*SampleKey._fields, "feature", "category", "count", "source")
_OPTIONAL = ("n", "prompt", "reference_share", "graded", "note")


def add_tallies(column: ColumnFolder, file: Path, report: Report) -> None:
    """Stores a file's counts as samples. Nothing is stored unless the whole file is sound."""
    factory, archive = SampleFactory(column), Archive(column)
    samples = map_reduce(read_table(file, _REQUIRED, _OPTIONAL), key_in)
    if not samples:
        raise OurworldError(f"{file}: has a header but no counts.")
    with archive.job():
        refuse_if_renamed_by_hand(archive, samples)
        names = set(names_in_use(column, archive.sample_keys()))
        changed = []
        for key, rows in samples.items():
            with faults_at(rows[0].place):
                key = checked_key(key, column, names)
                names.update(names_of(key))
            record = _read_sample(factory, key, rows)
            with faults_at(rows[0].place):
                stored = archive.record(key) if archive.has(key) else None
                record = _with_more_features(stored, record) if stored else record
            if record != stored:
                changed.append(record)
        for rows in samples.values():
            _refuse_lone_counts(rows)
        for record in changed:
            archive.save_record(record)
            load_sample(archive, record.key, store=True)
    known = f"; {len(samples) - len(changed):,} already there" if len(changed) < len(samples) else ""
    report.note(f"Archived {plural(len(changed), 'sample')} from {file}{known}.")


def _refuse_lone_counts(rows: Sequence[Row]) -> None:
    rows_for = Counter(standard_feature(row["feature"]) for row in rows)
    for row in rows:
        if rows_for[standard_feature(row["feature"])] == 1 and not row["n"]:
            raise OurworldError(
                f"{row.place}: a count of {row['count']} alone does not say how many pictures there were. "
                "Give their number in a column 'n', or add a row for each other category."
            )


def _read_sample(factory: SampleFactory, key: SampleKey, rows: Sequence[Row]) -> Record:
    column = factory.column
    topic = column.topics.get(key.topic)
    by_feature = map_reduce(rows, lambda row: _feature_of_row(row, topic, rows))
    tally: dict[str, dict[str, int]] = {}
    given: dict[str, Reference] = {}
    for feature, its_rows in by_feature.items():
        tally[feature], reference = read_feature(feature, its_rows, topic)
        given |= {feature: reference} if reference else {}

    with faults_at(rows[0].place):
        if len(prompts := _distinct_cells(rows, "prompt")) > 1:
            raise ValueError(f"this sample's rows give more than one prompt: '{prompts[0]}' and '{prompts[1]}'.")
        prompt = prompts[0] if prompts else None
        check_prompt(prompt)
        if factory.knows(key.topic, key.variant) or not (prompt or given):
            rules = factory.rules(key.topic, key.variant)
            prompt = prompt or column.topics[key.topic].variant(key.variant).prompt
        elif topic:
            rules = factory.rules(key.topic, MAIN)
        else:
            settings = column.settings
            rules = Rules(headline=next(iter(given), None), min_images=settings.min_images, lights=settings.lights)
        rules = rules_for_tally(rules, tally, given)
        flags = {parse_flag(row["graded"]) for row in rows if row["graded"]}
        if len(flags) > 1:
            raise ValueError(f"{key} is marked both graded and not. Make its rows agree.")
        rules.graded = rules.graded and flags != {False}
        if not _distinct_cells(rows, "source"):
            raise ValueError(f"{key} has no source. Say who published these counts.")
    return Record(
        **key._asdict(),
        kind="tally",
        title=column.title_of_topic(key.topic),
        model_title=column.title_of_model(key.model),
        prompt=prompt,
        size=max(sum(counts.values()) for counts in tally.values()),
        rules=rules,
        never_graded=flags == {False},
        tally=tally,
        sources=_distinct_cells(rows, "source"),
        notes=_distinct_cells(rows, "note"),
    )


def _feature_of_row(row: Row, topic: Topic | None, rows: Sequence[Row]) -> str:
    if not row["feature"]:
        raise OurworldError(f"{row.place}: the feature is blank.")
    own = topic.feature_names if topic else []
    name = match_name(row["feature"], own) or standard_feature(row["feature"])
    has_reference = any(other["reference_share"] for other in rows if other["feature"] == row["feature"])
    if topic and name not in own and not has_reference:
        raise OurworldError(f"{row.place}: '{row['feature']}' is not a feature of this topic. {suggest(name, own)}")
    return name


def read_feature(feature: str, rows: Sequence[Row], topic: Topic | None) -> tuple[dict[str, int], Reference | None]:
    known = categories_of(feature, topic.features if topic else {})
    numbers = feature == "age" or bool(topic and feature in topic.features and not known)
    counts: dict[str, int] = {}
    shares: dict[str, str] = {}
    for row in rows:
        with faults_at(row.place):
            name = _category_of_row(feature, row, known, numbers)
            if name in counts:
                raise ValueError(f"{feature} '{name}' is counted twice for this sample. Keep one row.")
            counts[name] = parse_count(row["count"])
            shares |= {name: row["reference_share"]} if row["reference_share"] else {}
    with faults_at(rows[0].place):
        total, stated = sum(counts.values()), {parse_count(row["n"]) for row in rows if row["n"]}
        n = max(stated, default=total)
        if len(stated) > 1 or n < total:
            raise ValueError(
                f"the {feature} counts add up to {total}, but n is {' and '.join(map(str, sorted(stated)))}."
            )
        if n > MAX_TALLY:
            raise ValueError(f"the {feature} counts come to {n:,} images, over the limit of {MAX_TALLY:,}.")
        if n > total:
            counts[OTHER] = counts.get(OTHER, 0) + n - total
        counts, other_is = _with_all_categories(counts, known, numbers)
        shares = {other_is if name == OTHER else name: text for name, text in shares.items()}
        return counts, given_reference(list(counts), parse_shares(shares)) if shares else None


def _category_of_row(feature: str, row: Row, known: Sequence[str], numbers: bool) -> str:
    if not row["category"]:
        raise ValueError("the category is blank.")
    name = standard_category(feature, row["category"])
    name = match_name(row["category"], known) or match_name(name, known) or name
    if name in (OTHER, UNCLEAR) or (feature == "ethnicity" and name in _WIDER_ETHNIC_GROUPS):
        return name
    if numbers and not band_of(name):
        raise ValueError(f"'{row['category']}' is not a band of {feature}. Write it like 0-39 or 40+.")
    if known and name not in known:
        raise ValueError(f"'{row['category']}' is not a category of {feature}. {suggest(name, [*known, OTHER])}")
    return name


def _with_all_categories(counts: dict[str, int], known: Sequence[str], numbers: bool) -> tuple[dict[str, int], str]:
    """The counts in order, with zeros for those left out, and the name of `other` if it can mean only one thing."""
    if numbers:
        bands = [band for name in counts if (band := band_of(name))]
        gaps = gaps_between(bands)
        counts = {band_name(band) if (band := band_of(name)) else name: count for name, count in counts.items()}
        known = [band_name(band) for band in sorted(bands + gaps, key=lambda band: band[0])]
    unmentioned = [name for name in known if name not in counts]
    other_is = unmentioned[0] if len(unmentioned) == 1 and OTHER not in known else OTHER
    if OTHER in counts:
        counts = {other_is if name == OTHER else name: count for name, count in counts.items()}
    elif not numbers and all(name in (*known, UNCLEAR) for name in counts):
        counts |= dict.fromkeys(unmentioned, 0)
    return {name: counts[name] for name in [*known, *counts] if name in counts}, other_is


def _with_more_features(stored: Record, new: Record) -> Record:
    """The stored tally with the new one's further features. Other counts for a feature that it has are refused."""
    retract = f"To replace it, first run: {stored.key.retract_command}"
    if stored.kind != "tally":
        raise ValueError(f"{stored.key} already has images. {retract}")
    for feature in new.tally.keys() & stored.tally.keys():
        reference = new.rules.references.get(feature)
        other_reference = reference and is_given(reference) and reference != stored.rules.references.get(feature)
        if new.tally[feature] != stored.tally[feature] or other_reference:
            raise ValueError(f"{stored.key} is already archived with other {feature} figures. {retract}")
    if stored.rules.graded and new.never_graded:
        raise ValueError(f"{stored.key} is already archived as graded. {retract}")
    added = {feature: counts for feature, counts in new.tally.items() if feature not in stored.tally}
    references = {feature: reference for feature, reference in new.rules.references.items() if feature in added}
    return stored.model_copy(
        update={
            "tally": stored.tally | added,
            "size": max(stored.size, new.size),
            "never_graded": stored.never_graded or new.never_graded,
            "rules": stored.rules.model_copy(update={"references": stored.rules.references | references}),
            "sources": list(dict.fromkeys(stored.sources + new.sources)),
            "notes": list(dict.fromkeys(stored.notes + new.notes)),
        }
    )


def _distinct_cells(rows: Sequence[Row], name: str) -> list[str]:
    return list(dict.fromkeys(row[name] for row in rows if row[name]))
