"""What every study of pictures needs: a topic, its samples, and the site."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ourworld.archive import Archive
from ourworld.archive.records import Record
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder, open_column
from ourworld.column.topics import Topic
from ourworld.domain.names import SampleKey, valid_name
from ourworld.jobs.coding import code_records
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.generating import generate_missing
from ourworld.jobs.planning import start_generated
from ourworld.results import Results, load_results
from ourworld.studies import build_with_studies
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.files import write_file
from ourworld.support.report import Report, plural
from ourworld.support.schema import parse
from ourworld.support.yamlfile import as_yaml, load_editable

VariantKey = tuple[str, str]  # a topic and one of its variants
Variants = Sequence[VariantKey]


def topic_file(column: ColumnFolder, name: str) -> Path:
    """Where a study's topic is, or will be. A weekly topic's name is refused, so no study can alter a grade."""
    name = valid_name(name)
    for taken, file in column.topic_files.items():
        topic = None if column.study_of(taken) else column.topics[taken]
        is_its_own = topic and taken == name and not topic.graded and topic.every == "never"
        if taken.casefold() == name.casefold() and not is_its_own:
            raise OurworldError(
                f"{file}: has the name that this study needs. Rename it, or if it is the study's own, restore "
                "'graded: false' and 'every: never'."
            )
    return column.topic_files.get(name, column.root / "prompts" / f"{name}.yml")


def write_topic(column: ColumnFolder, name: str, content: Mapping[str, object], comment: str = "") -> ColumnFolder:
    """Writes an ungraded topic, and returns the column with it. A file already there is the columnist's, and stays."""
    file = topic_file(column, name)
    if file.exists():
        return column
    content = {"title": column.title_of_topic(name), "graded": False, "every": "never", **content}
    parse(Topic, content, file)
    write_file(file, "".join(f"# {line}\n" for line in comment.splitlines()) + as_yaml(content))
    return open_column(column.root)


@contextmanager
def editing(file: Path) -> Iterator[Any]:
    """Yields a YAML file's content to change, then saves it with the columnist's comments and order."""
    content = load_editable(file)
    yield content
    write_file(file, as_yaml(content))


def chosen_models(column: ColumnFolder, only: str | None) -> list[str]:
    """The models that a study draws with: all of the column's, or the one that --model names."""
    models = list(column.settings.models)
    if only and only not in models:
        raise OurworldError(f"{SETTINGS_FILE}: has no model '{only}'. {suggest(only, models)}")
    return [only] if only else models


def fill_samples(column: ColumnFolder, variants: Variants, report: Report, model: str | None) -> Results:
    """Draw each variant once with each model, code and score it, and say how to add what could not be drawn."""
    with Archive(column).job():
        records = undrawn(column, chosen_models(column, model), variants, report)
        results = draw_and_code(column, records, variants, report)
    filled = {(sample.key.topic, sample.key.variant) for sample in results.samples}
    say_how_to_add(column, {each: column.images_for(each[0]) for each in variants if each not in filled}, report)
    return results


def undrawn(column: ColumnFolder, models: Sequence[str], variants: Variants, report: Report) -> list[Record]:
    """The samples still to begin or finish. One from any week will do, unless its prompt has since been edited."""
    archive, factory = Archive(column), SampleFactory(column)
    latest = {(each.model, each.topic, each.variant): each for each in _records(archive, variants)}
    records = []
    for key in (SampleKey(column.this_week, model, *variant) for model in models for variant in variants):
        stored = latest.get((key.model, key.topic, key.variant))
        if stored and "prompt" not in factory.moved_on(stored):
            if stored.kind == "generated" and stored.missing:
                records.append(stored)
        elif stored and stored.key == key:
            report.problem(
                f"{key}: was drawn from an earlier wording. To draw it again this week, first run: "
                f"{key.retract_command}"
            )
        else:
            records.append(start_generated(factory, key))
    return records


def _records(archive: Archive, variants: Variants) -> Iterable[Record]:
    return archive.records([key for key in archive.sample_keys() if (key.topic, key.variant) in variants])


def draw_and_code(column: ColumnFolder, records: list[Record], variants: Variants, report: Report) -> Results:
    """Draws what the records lack, then codes and scores these variants' samples, however they came to the archive."""
    archive = Archive(column)
    with archive.job():
        generate_missing(column, archive, records, report)
        code_records(archive, _records(archive, variants), report, column.settings.coder.device)
        results = load_results(column)
    for fault in results.faults:
        report.problem(fault)
    return results


def say_how_to_add(
    column: ColumnFolder, sizes: Mapping[VariantKey, int], report: Report, model: str | None = None
) -> None:
    """Says how many pictures of each variant to make elsewhere, and the command that archives them."""
    lines = [
        f"No pictures yet for {plural(len(sizes), 'prompt')}. Make them with {model or 'any model'}, add each folder "
        "as below, and run this command again."
    ]
    for (topic, variant), size in sizes.items():
        prompt = " ".join((column.topics[topic].variant(variant).prompt or "an unknown prompt").split())
        options = shlex.join(["--topic", topic, "--variant", variant, "--model", model or "NAME"])
        lines += [f"  # {plural(size, 'picture')} of: {prompt}", f"  ourworld add FOLDER {options}"]
    if sizes:
        report.note("\n".join(lines))


def show_page(results: Results, page: str, report: Report) -> None:
    """Build the site, and say where the study's page is. `page` is from `paths.study`."""
    with results.archive.job():
        built = build_with_studies(results)
    for warning in built.warnings:
        report.note(warning)
    for problem in built.problems:
        report.problem(problem)
    report.note(f"The page is {built.folder / page}/. See it with 'ourworld serve'.")
