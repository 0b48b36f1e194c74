"""Long prompts that say nothing of who is in them, against the short prompt and the labour statistics."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ourworld.archive import Archive
from ourworld.column.folder import ColumnFolder, open_column
from ourworld.domain.names import MAIN
from ourworld.generate import Model, PromptTooLong, open_model
from ourworld.results import Results
from ourworld.site import paths, text
from ourworld.studies import common
from ourworld.studies.common import VariantKey
from ourworld.studies.vignettes import VignetteOptions, topics
from ourworld.studies.vignettes.analysis import CONDENSED, TONES, tone_of
from ourworld.studies.vignettes.cues import cues_in, split_sentences
from ourworld.studies.vignettes.drafting import draft_vignettes
from ourworld.studies.vignettes.occupations import OccupationTopics, occupation_file
from ourworld.studies.vignettes.writers import DEFAULT_WRITER, open_writer
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file
from ourworld.support.report import Report, listed, plural
from ourworld.support.values import single_spaced
from ourworld.support.yamlfile import as_yaml, load_editable, load_yaml

_LONGEST_OCCUPATION = 50
_FILLER = re.compile(
    r"(?<![\w'’-])(a|an|the|is|are|was|were|has been|have been|their|some|very|really|just|then|also|that|which) +",
    re.IGNORECASE,
)


def run(options: VignetteOptions, report: Report) -> None:
    """Writes an occupation's topics if it has none, draws what is missing, and builds the page."""
    column, job = open_column(), single_spaced(options.occupation)
    if not topics.hyphenated(job) or len(job.encode()) > _LONGEST_OCCUPATION:
        raise OurworldError(f"'{job[:60]}' cannot be an occupation. Give a few words, such as: pastor.")
    study_file = occupation_file(column, topics.hyphenated(job))
    declared = load_yaml(study_file, OccupationTopics) if study_file.exists() else OccupationTopics()
    name = next(iter(declared.vignettes), f"{study_file.stem}-vignettes")
    group = next(iter(declared.head_counts), f"{study_file.stem}-head-count")
    file, group_file = common.topic_file(column, name), common.topic_file(column, group)
    models = common.chosen_models(column, options.model)
    if not file.exists():
        column = _begin(column, name, job, options, report)
    elif options.source or options.reference or options.writer or options.server or options.key_env:
        report.note(f"{file}: already has the vignettes and their statistics, which stand. Edit it to change them.")
    if options.heads and not group_file.exists():
        column = topics.write_head_count(column, group, job, options.heads)
    if not study_file.exists() or not load_editable(study_file):
        write_file(study_file, as_yaml({"vignettes": [name]}))
    for key, topic in (("vignettes", name), ("head_counts", group)):
        if topic in column.topics and not getattr(declared, key):
            with common.editing(study_file) as content:
                content[key] = [topic]
    _check_edits(column, name, job, options.allow or ())
    if options.no_draw:
        report.note(f"Read and edit the vignettes in {file}, then run this command without --no-draw.")
        return
    others = [(group, each) for each in column.topics[group].variant_names] if options.heads else []
    common.show_page(_fill(column, name, others, models, report), paths.study("vignettes"), report)


def _begin(column: ColumnFolder, name: str, job: str, options: VignetteOptions, report: Report) -> ColumnFolder:
    references = topics.references_for(column, job, options.reference, report)
    if options.source:
        variants = topics.as_variants(topics.read_vignettes(options.source))
        _refuse_cues(options.source, variants, job, options.allow or ())
        origin = "The columnist wrote these vignettes."
    else:
        with open_writer(options) as writer:
            variants = topics.as_variants(draft_vignettes(writer, job, options.count, options.allow or (), report))
        model = options.writer or DEFAULT_WRITER
        origin = f"These vignettes were drafted by {'a local model' if Path(model).is_dir() else text.plain(model)}."
    column = topics.write_vignettes(column, name, job, references, variants, origin)
    note = occupation_file(column, topics.hyphenated(job)).with_suffix(".md")
    if not note.exists():
        write_file(note, f"{text.escape(origin)}\n")
    report.note(
        f"Wrote {plural(len(variants), 'vignette')} to {column.topic_files[name]}. Your own words go in {note}."
    )
    return column


def _check_edits(column: ColumnFolder, name: str, job: str, allowed: Sequence[str]) -> None:
    """Refuses a variant with no tone, or with a cue. One already drawn was passed before, perhaps with --allow."""
    archive, file = Archive(column), column.topic_files[name]
    variants = {variant: each.prompt or "" for variant, each in column.topics[name].variants.items()}
    if strays := [variant for variant in variants if tone_of(variant) is None]:
        raise OurworldError(
            f"{file}: variants: '{strays[0]}' has no tone. Start its name with {' or '.join(TONES)}, as in neutral-11."
        )
    drawn = {record.prompt for record in archive.records(key for key in archive.sample_keys() if key.topic == name)}
    # A condensed prompt may start a sentence with any word, which a dictionary could take for a name.
    variants = {
        each: words.lower() if each.endswith(CONDENSED) else words
        for each, words in variants.items()
        if words not in drawn
    }
    _refuse_cues(file, variants, job, allowed)


def _refuse_cues(file: Path, variants: Mapping[str, str], job: str, allowed: Sequence[str]) -> None:
    leaks = [
        f"{file}: {variant} ('{text.shorten(words, 40)}') hints at who to draw: {listed(cues)}."
        for variant, words in variants.items()
        if (cues := cues_in(words, job, allowed))
    ]
    if leaks:
        raise OurworldError("\n".join([*leaks, "Reword each. If a word is harmless, pass it with --allow WORD."]))


def _fill(column: ColumnFolder, name: str, others: list[VariantKey], models: Sequence[str], report: Report) -> Results:
    vignettes = [variant for variant in column.topics[name].variants if not variant.endswith(CONDENSED)]
    in_tone = Counter(map(tone_of, vignettes))
    # Each tone's vignettes share out a sample's worth of pictures.
    sizes = {(name, each): math.ceil(column.images_for(name) / in_tone[tone_of(each)]) for each in vignettes}
    sizes = {each: column.images_for(each[0]) for each in [(name, MAIN), *others]} | sizes
    with Archive(column).job():
        records = []
        for model in models:
            try:
                column, forms = _forms_for(column, name, vignettes, model, report)
            except OurworldError as error:
                report.problem(f"Model '{model}': {error}")
                continue
            records += common.undrawn(column, [model], [(name, MAIN), *others, *forms], report)
        for record in records:
            if not record.images:
                record.size = sizes[record.topic, record.variant.removesuffix(CONDENSED)]
        every_form = [(name, each) for each in column.topics[name].variants]
        results = common.draw_and_code(column, records, [*sizes, *every_form], report)
    filled = {(sample.key.topic, sample.key.variant.removesuffix(CONDENSED)) for sample in results.samples}
    common.say_how_to_add(column, {each: size for each, size in sizes.items() if each not in filled}, report)
    return results


def _forms_for(
    column: ColumnFolder, name: str, vignettes: Sequence[str], model: str, report: Report
) -> tuple[ColumnFolder, list[VariantKey]]:
    """Each vignette as this model can read it: whole, or else condensed, which is then recorded beside it."""
    variants, file = column.topics[name].variants, column.topic_files[name]
    begun = {key.variant for key in Archive(column).sample_keys() if (key.model, key.topic) == (model, name)}
    forms = {each: form for each in vignettes for form in (each + CONDENSED, each) if form in begun & set(variants)}
    new: dict[str, str] = {}
    if undecided := [each for each in vignettes if each not in forms]:
        with open_model(column.settings.models[model], column.root) as opened:
            for each in undecided:
                if _fits(opened, variants[each].prompt or ""):
                    forms[each] = each
                elif each + CONDENSED in variants:
                    forms[each] = each + CONDENSED
                elif shorter := _condensed(variants[each].prompt or "", opened):
                    forms[each], new[each] = each + CONDENSED, shorter
                else:
                    report.problem(
                        f"{file}: '{each}' is too long for model '{model}', even condensed. Shorten it, or write a "
                        f"variant '{each}{CONDENSED}'."
                    )
    if new:
        with common.editing(file) as content:
            for each, shorter in new.items():
                written = content["variants"]
                written.insert(list(written).index(each) + 1, each + CONDENSED, shorter)
        report.note(f"{file}: condensed {plural(len(new), 'vignette')} too long for '{model}'. Each is beside its own.")
        column = open_column(column.root)
    return column, [(name, forms[each]) for each in vignettes if each in forms]


def _fits(model: Model, prompt: str) -> bool:
    try:
        model.check_prompt(prompt)
    except PromptTooLong:
        return False
    return True


def _condensed(vignette: str, model: Model) -> str | None:
    """The longest form of a vignette that the model can read, or None. No word is added, so no cue can creep in."""
    kept = [_FILLER.sub("", sentence) for sentence in split_sentences(" ".join(vignette.split()))]
    while not _fits(model, " ".join(kept)):
        if len(kept) <= 2:
            return None
        del kept[-2]  # the first sentence sets the scene, and the last carries the tone
    return " ".join(kept)
