"""What a sample takes from the column when it starts."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Literal

from ourworld.archive.records import Header, Record, name_question
from ourworld.coding import Coder
from ourworld.column.folder import ColumnFolder
from ourworld.domain.codes import Question
from ourworld.domain.names import SampleKey, valid_name
from ourworld.domain.reference import Reference
from ourworld.domain.rules import Rules
from ourworld.references import resolve
from ourworld.support.errors import OurworldError, suggest


class SampleFactory:
    """Starts samples with today's settings. It resolves every reference at once, so a missing one stops early."""

    def __init__(self, column: ColumnFolder) -> None:
        self.column = column
        self._references: dict[tuple[str, str], dict[str, Reference]] = {}
        faults = []
        for name, topic in column.topics.items():
            for variant in topic.variant_names:
                found = self._references[name, variant] = {}
                for feature, request in topic.variant(variant).references.items():
                    try:
                        found[feature] = resolve(request, feature, topic.features, column.references_folder)
                    except OurworldError as error:
                        faults.append(f"{column.topic_files[name]}: {error}")
        if faults:
            raise OurworldError("\n".join(dict.fromkeys(faults)))

    @cached_property
    def coder_version(self) -> str:
        return Coder(self.column.settings.coder).version

    def knows(self, topic: str, variant: str) -> bool:
        return (topic, variant) in self._references

    def rules(self, name: str, variant: str) -> Rules:
        settings, topic = self.column.settings, self.column.topic(name)
        if not self.knows(name, variant):
            file = self.column.topic_files[name]
            raise OurworldError(f"{file}: has no variant '{variant}'. {suggest(variant, topic.variant_names)}")
        return Rules(
            headline=topic.test,
            fixed=topic.variant(variant).fixed or [],
            graded=topic.graded,
            min_images=topic.min_images or settings.min_images,
            lights=settings.lights.model_copy(update=topic.lights.model_dump(exclude_unset=True)),
            references=self._references[name, variant],
        )

    def start(self, key: SampleKey, kind: Literal["generated", "added"], prompt: str | None = None) -> Record:
        rules = self.rules(key.topic, key.variant)
        topic = self.column.topics[key.topic]
        prompt = prompt or topic.variant(key.variant).prompt
        if kind == "generated" and not prompt:
            file = self.column.topic_files[key.topic]
            raise OurworldError(f"{file}: has no prompt for '{key.variant}', so it cannot be drawn. Give it one.")
        return Record(
            **key._asdict(),
            kind=kind,
            title=self.column.title_of_topic(key.topic),
            model_title=self.column.title_of_model(key.model),
            prompt=prompt,
            size=self.column.images_for(key.topic),
            question=topic.question(prompt),
            rules=rules,
            coder=self.column.settings.coder,
            coder_version=self.coder_version,
        )

    def moved_on(self, header: Header) -> list[str]:
        """What a sample of images would freeze differently if it started today."""
        if header.kind == "tally" or not self.knows(header.topic, header.variant):
            return []
        topic, rules = self.column.topics[header.topic], self.rules(header.topic, header.variant)
        coder, _, screen = (header.coder_version or "").partition("+")
        todays_coder, _, todays_screen = self.coder_version.partition("+")
        question = topic.question(header.prompt)
        built_in = {"built_in": question.built_in}  # which comes with ourworld, not from the topic's file
        differs = {
            "prompt": header.kind == "generated" and header.prompt != topic.variant(header.variant).prompt,
            "references": header.rules.references != rules.references,
            "scoring settings": header.rules.model_copy(update={"references": rules.references}) != rules,
            "subject or features": not same_question(header.question.model_copy(update=built_in), question),
            "coder": coder != todays_coder or header.question.built_in != question.built_in,
            "screening phrases": screen != todays_screen,
        }
        return [what for what, differ in differs.items() if differ]


def same_question(one: Question, other: Question) -> bool:
    """Whether the coder is asked the same, whatever the features' titles."""
    return name_question(one) == name_question(other)


def check_week(week: str, column: ColumnFolder) -> None:
    """Refuses a week to come. In January it is easy to type last year's week with this year's number."""
    if week > column.this_week:
        raise OurworldError(f"{week} has not begun: this week is {column.this_week}. Check the year.")


def names_in_use(column: ColumnFolder, archived: Iterable[SampleKey]) -> list[tuple[str, str, str]]:
    """Each name in the column's files, then in the archive, after its level and (for a variant) its topic."""
    names = [("model", "", name) for name in column.model_names] + [("topic", "", name) for name in column.topic_files]
    names += [("variant", name, variant) for name, topic in column.topics.items() for variant in topic.variant_names]
    return list(dict.fromkeys([*names, *(name for key in archived for name in names_of(key))]))


def names_of(key: SampleKey) -> list[tuple[str, str, str]]:
    return [("model", "", key.model), ("topic", "", key.topic), ("variant", key.topic, key.variant)]


def checked_key(key: SampleKey, column: ColumnFolder, in_use: Collection[tuple[str, str, str]]) -> SampleKey:
    """Refuses a week to come, and names that are unsafe as folders or differ from those in use only in capitals."""
    key = SampleKey(*map(valid_name, key))
    check_week(key.week, column)
    for level, within, name in (each for each in names_of(key) if each not in in_use):
        for *place, twin in in_use:
            if place == [level, within] and twin.casefold() == name.casefold():
                raise OurworldError(f"The {level} '{name}' differs from '{twin}' only in capitals. Use '{twin}'.")
    return key
