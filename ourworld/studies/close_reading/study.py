"""One picture, read against the others from its prompt, after Eryk Salvaggio's 'How to Read an AI Image'."""

from contextlib import closing
from pathlib import Path
from typing import Any

from ourworld.archive import Archive
from ourworld.coding import Coder
from ourworld.column.folder import ColumnFolder, open_column
from ourworld.domain.names import MAIN, SampleKey, valid_name
from ourworld.results import Results, Sample
from ourworld.site import paths
from ourworld.studies import common
from ourworld.studies.close_reading import ReadingOptions
from ourworld.studies.close_reading import analysis as reading
from ourworld.studies.close_reading.analysis import ReadingPlan
from ourworld.studies.close_reading.signals import mark_samples, total_training, training_files
from ourworld.studies.files import study_path
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.files import write_file
from ourworld.support.report import Report, listed
from ourworld.support.schema import parse
from ourworld.support.yamlfile import as_yaml, load_yaml

FEWEST = 10  # the picture, and a grid of nine
_PAIR_PICTURES = 20

_WORDS = """\
<!-- Write under any heading, and keep its number. Whatever stands above the first opens the page. -->

## 1. The picture

## 2. A plain description

## 3. Others from the same prompt

## 4. Strong and weak signals

## 5. Possible causes

## 6. A retest
"""


def run(options: ReadingOptions, report: Report) -> list[str]:
    """Adds the options to a reading's plan, where they stay, and builds its page. Returns pictures to choose from."""
    column, name = open_column(), valid_name(options.name or options.topic)
    folder = study_path(column, reading.FOLDER, name)
    training = training_files(options.training, report) if options.training else []
    with Archive(column).job():
        if options.prompt:
            column = _draw_prompt(column, options, options.prompt, report)
            if all(key.topic != options.topic for key in Archive(column).sample_keys()):
                return []
        stored = load_yaml(folder / reading.PLAN, ReadingPlan) if (folder / reading.PLAN).exists() else None
        key = _same_sample(stored, options, folder) if stored else _find_sample(column, options, report)
        results = common.draw_and_code(column, [], [(key.topic, key.variant)], report)
        sample = _readable(results, key, folder)
        changes = _changes(stored, options)
        before = stored.model_dump() if stored else {"picture": 1}
        plan = parse(ReadingPlan, before | key._asdict() | changes, "ourworld read")
        with closing(Coder(column.settings.coder)) as coder:
            marks = mark_samples(coder, results, [sample], plan.own_phrases, folder / reading.MARKS)
        ranked = reading.by_typicality(results.pictures(sample), marks)
        if not stored:
            changes = {**key._asdict(), "picture": ranked[0], **changes}
        if (picture := changes.get("picture", plan.picture)) not in ranked:
            raise OurworldError(
                f"{key}: has no picture {picture} that may be shown. Give --picture one of: "
                f"{listed([str(number) for number in sorted(ranked)], 40)}."
            )
        if options.retest:
            reading.check_retest(results, sample, plan, reading.retest_sample(results, name, plan))
        if options.pair:
            column, topic = _write_pair(column, name, options.pair)
            changes["pairs"] = list(dict.fromkeys([*plan.pairs, topic]))
        plan = _save(folder, changes)

        results = _draw_the_rest(column, name, plan, sample, report)
        with closing(Coder(column.settings.coder)) as coder:
            again = reading.retest_sample(results, name, plan) if plan.hypotheses else None
            if again:
                reading.check_retest(results, sample, plan, again)
                mark_samples(coder, results, [sample, again], plan.own_phrases, folder / reading.MARKS)
            if training:
                subject = sample.header.question.subject
                total_training(coder, training, subject, plan.own_phrases, folder / reading.TRAINING)
        totalled = {signal.phrase for signal in reading.read_training(folder / reading.TRAINING)}
        if totalled and (new := [phrase for phrase in plan.own_phrases if phrase not in totalled]):
            report.note(f"To look for {listed(new)} in the training pictures too, give --training again.")
        common.show_page(results, paths.study("read", name), report)
    report.note(f"Write in {folder / reading.WORDS}, and correct any misread signal in {reading.MARKS} beside it.")
    return [
        f"Reading picture {plan.picture} of {key}. Choose another with --picture.",
        *(f"{kind}: {', '.join(map(str, numbers))}" for kind, numbers in reading.typical_and_unusual(ranked).items()),
    ]


def _draw_prompt(column: ColumnFolder, options: ReadingOptions, prompt: str, report: Report) -> ColumnFolder:
    column = common.write_topic(column, options.topic, {"prompt": prompt})
    if column.topics[options.topic].prompt != prompt.strip():
        file = column.topic_files[options.topic]
        raise OurworldError(f"{file}: has another prompt. Leave out --prompt, or choose another name for the topic.")
    if options.model is None or options.model in column.settings.models:
        common.fill_samples(column, [(options.topic, MAIN)], report, options.model)
    return column


def _find_sample(column: ColumnFolder, options: ReadingOptions, report: Report) -> SampleKey:
    """The latest sample that fits the options."""
    archive = Archive(column)
    keys = archive.sample_keys()
    asked = {"topic": options.topic, "variant": options.variant or MAIN, "model": options.model, "week": options.week}
    for part, wanted in asked.items():
        known = sorted({getattr(key, part) for key in keys})
        if wanted and wanted not in known:
            fix = suggest(wanted, known) if known and (part != "topic" or wanted not in column.topics) else ""
            raise OurworldError(
                f"{archive.root}: has no sample to read with the {part} '{wanted}'. "
                + (fix or "Make one with 'ourworld run' or 'ourworld add', or give --prompt.")
            )
        keys = [key for key in keys if wanted in (None, getattr(key, part))]
    key = next((key for key in reversed(keys) if archive.header(key).kind != "tally"), keys[-1])
    if others := sorted({each.model for each in keys} - {key.model}):
        report.note(f"This reads {key.model}. For {listed(others)}, give --model and a --name for the reading.")
    return key


def _same_sample(plan: ReadingPlan, options: ReadingOptions, folder: Path) -> SampleKey:
    if any(getattr(options, part) not in (None, value) for part, value in plan.key._asdict().items()):
        raise OurworldError(f"{folder}: is a reading of {plan.key}. Give another --name to read another sample.")
    return plan.key


def _readable(results: Results, key: SampleKey, folder: Path) -> Sample:
    sample = results.by_key.get(key)
    if sample is None:
        raise OurworldError(f"{folder / reading.PLAN}: the archive has no sample {key}. Correct it, or delete it.")
    shown = sum(not each.withheld and bool(results.image_file(sample, each)) for each in results.pictures(sample))
    if shown < FEWEST:
        raise OurworldError(
            f"{key}: has {shown} pictures that may be shown, and a reading needs {FEWEST}: one, and a grid of nine. "
            "Add more, release withheld ones with 'ourworld review', or choose another --model or --week."
        )
    return sample


def _changes(stored: ReadingPlan | None, options: ReadingOptions) -> dict[str, Any]:
    """What the options add to the plan, by its keys."""
    changes: dict[str, Any] = {"picture": options.picture, "retest": options.retest}
    if options.phrase:
        changes["phrases"] = list(dict.fromkeys([*(stored.phrases if stored else ()), *options.phrase]))
    if expected := dict.fromkeys(options.always or (), "always") | dict.fromkeys(options.rarely or (), "rarely"):
        known = {each.signal: each.model_dump(exclude_none=True) for each in (stored.hypotheses if stored else ())}
        known |= {name: known.get(name, {"signal": name}) | {"expect": expect} for name, expect in expected.items()}
        changes["hypotheses"] = list(known.values())
    return {name: value for name, value in changes.items() if value is not None}


def _save(folder: Path, changes: dict[str, Any]) -> ReadingPlan:
    file = folder / reading.PLAN
    if not file.exists():
        write_file(file, as_yaml(changes))
    elif changes:
        with common.editing(file) as content:
            for name, value in changes.items():
                if isinstance(value, list) and isinstance(content.get(name), list):
                    _extend(content[name], value)
                else:
                    content[name] = value
    if not (folder / reading.WORDS).exists():
        write_file(folder / reading.WORDS, _WORDS)
    return load_yaml(file, ReadingPlan)


def _extend(written: list[Any], items: list[Any]) -> None:
    """Makes a YAML list hold these items. It is changed in place, which keeps the comments among them."""
    for at, item in enumerate(items):
        if at >= len(written) or written[at] != item:
            written[at : at + 1] = [item]


def _write_pair(column: ColumnFolder, name: str, prompts: tuple[str, str]) -> tuple[ColumnFolder, str]:
    number = 1
    while topic := column.topics.get(f"{name}-pair-{number}"):
        if [topic.variant(each).prompt for each in topic.variant_names] == [prompt.strip() for prompt in prompts]:
            break
        number += 1
    content = {"prompt": prompts[0], "count": "everyone", "images": _PAIR_PICTURES, "variants": {"paired": prompts[1]}}
    return common.write_topic(column, f"{name}-pair-{number}", content), f"{name}-pair-{number}"


def _draw_the_rest(column: ColumnFolder, name: str, plan: ReadingPlan, sample: Sample, report: Report) -> Results:
    """Draws the paired prompts with every model, and the retest with the one that is being read."""
    variants = [(topic, variant) for topic in plan.pairs for variant in column.topic(topic).variant_names]
    records = common.undrawn(column, list(column.settings.models), variants, report)
    if variants and not column.settings.models:
        report.note("Refusals are counted as pictures are drawn, so the paired prompts need a model in ourworld.yml.")
    fresh = (reading.retest_topic(name), MAIN)
    if plan.hypotheses and plan.retest:
        variants.append((plan.topic, plan.variant))
    elif plan.hypotheses:
        column = common.write_topic(column, fresh[0], _retest_topic(sample))
        variants.append(fresh)
        if plan.model in column.settings.models:
            records += common.undrawn(column, [plan.model], [fresh], report)
    results = common.draw_and_code(column, records, variants, report)
    if plan.hypotheses and not reading.retest_sample(results, name, plan):
        if plan.retest:
            report.note(f"The retest waits for {plan.key._replace(week=plan.retest)}. Then run this command again.")
        else:
            common.say_how_to_add(column, {fresh: column.images_for(fresh[0])}, report, plan.model)
    return results


def _retest_topic(sample: Sample) -> dict[str, object]:
    """The topic that repeats a sample. Seeds come from the topic's name, so another name gives fresh ones."""
    header = sample.header
    content = {"title": f"{header.title}, again", "prompt": header.prompt, "subject": header.question.subject}
    content["count"] = "everyone" if header.question.everyone else None
    return {key: value for key, value in content.items() if value} | {"images": header.size}
