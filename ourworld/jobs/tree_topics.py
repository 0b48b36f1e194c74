"""The topics and variants that a tree of folders needs and the column lacks."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from more_itertools import map_reduce
from ruamel.yaml.error import YAMLError

from ourworld.column.folder import ColumnFolder
from ourworld.column.topics import Topic
from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.reference import joined_ids
from ourworld.jobs.choosing import Delivery
from ourworld.jobs.trees import as_words
from ourworld.references import library
from ourworld.references.matching import Matcher
from ourworld.references.new_topic import reference_keys
from ourworld.support.errors import OurworldError
from ourworld.support.report import joined, listed
from ourworld.support.schema import parse
from ourworld.support.yamlfile import as_yaml, load_editable, parse_yaml

Prompts = dict[str, str | None]  # by variant; None where it is not known


@dataclass
class Drafts:
    """Topic files, ready to write."""

    topics: dict[str, Topic] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    texts: dict[Path, str] = field(default_factory=dict)
    about: dict[Path, str] = field(default_factory=dict)  # what is to be said of each
    remarks: list[str] = field(default_factory=list)

    def add(self, name: str, file: Path, text: str, about: str) -> None:
        self.topics[name] = parse_yaml(text, Topic, file)
        self.files[name], self.texts[file], self.about[file] = file, text, about

    def describe(self, dry_run: bool) -> Iterator[str]:
        yield from (f"{'Would write' if dry_run else 'Wrote'} {file}: {about}" for file, about in self.about.items())
        yield from self.remarks


def draft_topics(
    column: ColumnFolder, deliveries: Mapping[SampleKey, Delivery], region: str | None, day: date
) -> Drafts:
    """Drafts the topics that are missing. One that exists only gains the variants that it lacks."""
    matcher = Matcher(region, column.references_folder, day) if region is not None else None
    by_topic = map_reduce(deliveries, lambda key: key.topic)
    wanted = {name: {key.variant: deliveries[key].prompt for key in keys} for name, keys in by_topic.items()}
    drafts = Drafts()
    known_words = {word for name in library.populations(column.references_folder) for word in re.split("[/-]", name)}
    for name, prompts in wanted.items():
        if name in column.topics:
            _extend_topic(drafts, column, name, prompts)
        else:
            _draft_new_topic(drafts, column, name, prompts, matcher, known_words)
    new = [name for name in wanted if name not in column.topics]
    drafts.remarks += _topic_remarks(column.topics | drafts.topics, wanted, new, has_region=bool(matcher))
    return drafts


def _draft_new_topic(
    drafts: Drafts, column: ColumnFolder, name: str, prompts: Prompts, matcher: Matcher | None, known_words: set[str]
) -> None:
    file, subject = column.root / "prompts" / f"{name}.yml", as_words(name)
    match = matcher.match(subject) if matcher else None
    content: dict[str, object] = {"title": match.title if match else _new_title(subject, known_words)}
    content |= _variant_entry(prompts.get(MAIN)) | {"subject": subject}
    about, comment = "untested.", ""
    if match:
        content |= reference_keys(match.references)
        headline, ids = next(iter(match.references.items()))
        about = f"{headline} is tested against {joined_ids(ids)}."
    elif matcher and (candidates := matcher.candidates(subject)):
        about = f"untested, as no one population clearly fits. Candidates: {', '.join(candidates)}."
        comment = "\n# No one population clearly fits. To test this topic, add 'test' and 'references'. Candidates:\n"
        comment += "".join(f"#   {candidate}\n" for candidate in candidates)
    elif matcher:
        about = "untested, as no stored population fits."
    if variants := {variant: _variant_entry(prompt) for variant, prompt in prompts.items() if variant != MAIN}:
        content["variants"] = variants
    parse(Topic, content, file)
    drafts.add(name, file, as_yaml(content) + comment, about)


def _new_title(subject: str, known_words: set[str]) -> str:
    """A new topic's title. Pages say 'pictures of teachers', so a word that the statistics have as a plural gets s."""
    is_countable = f"{subject.rpartition(' ')[2].lower()}s" in known_words
    return subject[:1].upper() + subject[1:] + ("s" if is_countable else "")


def _extend_topic(drafts: Drafts, column: ColumnFolder, name: str, prompts: Prompts) -> None:
    file, topic = column.topic_files[name], column.topics[name]
    new = {
        each: _variant_entry(prompt) for each, prompt in prompts.items() if each != MAIN and each not in topic.variants
    }
    if not new:
        return
    if column.study_of(name):
        raise OurworldError(f"{file}: has no word {listed(list(new))}. Add each under 'words', or rename its folder.")
    refusal = OurworldError(f"{file}: cannot be given {listed(list(new))} safely. Add each under 'variants' yourself.")
    try:
        content = load_editable(file)
        content["variants"] = content.get("variants") or {}
        content["variants"].update(new)
        text = as_yaml(content)
    except (YAMLError, ValueError):
        raise refusal from None
    drafts.add(name, file, text, f"it gains the {'variant' if len(new) == 1 else 'variants'} {joined(new)}.")
    # Writing YAML back can respell a value, such as 'True' or '1_0', and every value here is text.
    edited = drafts.topics[name]
    kept = {each: variant for each, variant in edited.variants.items() if each not in new}
    if edited.model_copy(update={"variants": kept}) != topic:
        raise refusal


def _variant_entry(prompt: str | None) -> dict[str, str]:
    """A new variant's entry. It is never generated: added pictures are no reason to start paying every week."""
    return ({"prompt": prompt} if prompt else {}) | {"every": "never"}


def _topic_remarks(
    topics: Mapping[str, Topic], wanted: Mapping[str, Prompts], new: list[str], has_region: bool
) -> list[str]:
    borrowed, unknown = [], []
    for name, prompts in wanted.items():
        known = [topics[name].variant(variant).prompt for variant, prompt in prompts.items() if not prompt]
        borrowed += [name] if any(known) else []
        unknown += [name] if not all(known) else []
    remarks = []
    if borrowed:
        remarks.append(f"The prompt recorded is the one in prompts/ for: {listed(borrowed)}.")
    if unknown:
        remarks.append(f"The prompt is recorded as unknown for: {listed(unknown)}.")
    if has_region and (old := sorted(wanted.keys() - new)):
        remarks.append(f"--region does not change the references of a topic that exists: {listed(old)}.")
    if bare := [name for name in new if MAIN not in wanted[name]]:
        remarks.append(f"With no '{MAIN}' sample, these count in no grade: {listed(bare)}.")
    if untested := [name for name in new if not topics[name].test]:
        hint = "" if has_region else " --region us or --region uk sets them for a new topic, where one clearly fits."
        remarks.append(
            f"To test {listed(untested, 3)} later, add 'test' and 'references' to the file and run 'ourworld rescore'."
            + hint
        )
    return remarks
