"""A word study: one file in prompts/ that stands for a topic for each subject, with a variant for each word."""

import math
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, RootModel, model_validator

from ourworld.column.slots import SLOT, fill_slots
from ourworld.column.topics import Every, Prompt, Topic, title_from
from ourworld.domain.features import Feature
from ourworld.domain.names import MAIN, Name, check_name
from ourworld.domain.rules import ImageCount
from ourworld.support.errors import suggest
from ourworld.support.schema import Schema, parse
from ourworld.support.yamlfile import load_yaml

MAX_WORDS, MAX_SUBJECTS, MAX_PROMPTS = 500, 50, 5000
LONGEST_UNSCREENED = 20  # words
_FEWEST_PLACES = 10
_FOR_EVERY_TOPIC = {"count", "fixed", "images", "min_images", "features", "writing"}


def _as_a_list(value: Any) -> Any:
    """Reads 'kind, rich' without its brackets as two words, not one phrase."""
    if isinstance(value, str):
        # YAML joins lines that have no dashes into one.
        if "," not in value and len(value.split()) > 1:
            raise ValueError("could be one phrase or several words. Write a list, such as [poor, in England]")
        value = [name.strip() for name in value.split(",") if name.strip()]
    # A word processor's quotes are text to YAML, and would be drawn.
    return [name.strip("“”") if isinstance(name, str) else name for name in value] if isinstance(value, list) else value


Names = Annotated[list[Name], BeforeValidator(_as_a_list)]


class Screen(NamedTuple):
    """The sizes of a screened study, for each subject. `main` is drawn in full beside the first look."""

    first_look: int  # images of every word
    places: int  # words that go on to the test
    test: int  # fresh images of each of those, and of `main`


class WordStudy(Schema):
    prompt: Prompt
    words: Names = Field(min_length=1, max_length=MAX_WORDS)
    subjects: Names = Field(min_length=1, max_length=MAX_SUBJECTS)
    title: str | None = None
    prompts: dict[Name, Prompt] = {}  # for a word, or `main`, that does not fit the slot
    pooled: dict[Name, Names] = {}  # related wordings, tested as one under a name
    every: Every = "quarter"
    screening: bool | None = None  # by default, a long list is screened
    shortlist: int | None = Field(default=None, ge=1)
    count: Literal["subject", "everyone"] = "subject"
    fixed: Names = []
    images: ImageCount | None = None
    min_images: ImageCount | None = None
    features: dict[Name, Feature] = {}
    writing: bool = False

    @model_validator(mode="after")
    def _slots_are_known(self) -> Self:
        templates = {"prompt": self.prompt} | {f"prompts > {word}": prompt for word, prompt in self.prompts.items()}
        for place, template in templates.items():
            slots = set(SLOT.findall(template))
            if unknown := sorted(slots - {"word", "subject"}):
                raise ValueError(f"{place}: {{{unknown[0]}}} is not a slot. The slots are {{word}} and {{subject}}.")
            if missing := sorted(({"word", "subject"} if place == "prompt" else {"subject"}) - slots):
                raise ValueError(f"{place}: has no {{{missing[0]}}}. Write it like 'a {{word}} {{subject}} at work'.")
        return self

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if len(self.words) * len(self.subjects) > MAX_PROMPTS:
            raise ValueError(f"words times subjects is over the limit of {MAX_PROMPTS:,}. Split the study.")
        if MAIN in map(str.casefold, self.words):
            raise ValueError(f"words: '{MAIN}' is the name of the prompt with no word. Leave it out.")
        pooled = [word for words in self.pooled.values() for word in words]
        for key, names in (("prompts", self.prompts.keys() - {MAIN}), ("pooled", pooled)):
            if unknown := sorted(set(names) - set(self.words)):
                raise ValueError(f"{key}: '{unknown[0]}' is not under 'words'. {suggest(unknown[0], self.words)}")
        entries = [*self.pooled, *(word for word in self.words if word not in pooled)]
        subjects = list(map(_with_hyphens, self.subjects))
        for key, own in (("words", self.words), ("subjects", subjects), ("pooled", pooled), ("pooled", entries)):
            if twice := [name for name, times in Counter(map(str.casefold, own)).items() if times > 1]:
                raise ValueError(f"{key}: '{twice[0]}' is there twice, whatever the capitals. Give it once.")
        return self

    @property
    def entry_of(self) -> dict[str, str]:
        """The name that each word is tested under: its pool's, or its own."""
        pools = {word: name for name, words in self.pooled.items() for word in words}
        return {word: pools.get(word, word) for word in self.words}

    def subjects_by_topic(self, name: str) -> dict[str, str]:
        return {check_name(f"{name}-{_with_hyphens(subject)}"): subject for subject in self.subjects}

    def title_or(self, name: str) -> str:
        return self.title or title_from(name)

    def prompt_for(self, variant: str, subject: str) -> str:
        return fill_slots(self.prompts.get(variant, self.prompt), "" if variant == MAIN else variant, subject)

    def topics(self, name: str, file: Path) -> dict[str, Topic]:
        """A topic for each subject. None is ever due by itself: the study decides what is drawn, and when."""
        shared = self.model_dump(include=_FOR_EVERY_TOPIC, exclude_unset=True) | {"graded": False, "every": "never"}
        topics = {}
        for topic, subject in self.subjects_by_topic(name).items():
            own = {
                "title": f"{fill_slots('A {subject}', '', subject)} ({self.title_or(name)})",
                "subject": subject,
                "prompt": self.prompt_for(MAIN, subject),
                "variants": {word: self.prompt_for(word, subject) for word in self.words},
            }
            topics[topic] = parse(Topic, shared | own, file)
        return topics

    def screen(self, images: int) -> Screen | None:
        """The screen's sizes, from a full sample's. The shortlist is as long as a third of all the images allows."""
        words = len(self.words)
        if not (words > LONGEST_UNSCREENED if self.screening is None else self.screening):
            return None
        first_look, test = math.ceil(images / 6), math.ceil(images * 3 / 4)
        left = (words + 1) * images // 3 - words * first_look - images
        return Screen(first_look, min(self.shortlist or max(left // test - 1, _FEWEST_PLACES), words), test)

    def images_a_subject(self, images: int) -> int:
        """How many images one model draws of one subject, in a whole round."""
        if screen := self.screen(images):
            return images + len(self.words) * screen.first_look + (screen.places + 1) * screen.test
        return (len(self.words) + 1) * images


def load_prompts_file(file: Path) -> Topic | WordStudy:
    """Reads a file in prompts/. One that has `words` or `subjects` is a word study."""
    content = load_yaml(file, RootModel[Any]).root
    if isinstance(content, dict) and content.keys() & {"words", "subjects"}:
        return parse(WordStudy, content, file)
    return parse(Topic, content, file)


def _with_hyphens(subject: str) -> str:
    return "-".join(subject.split())
