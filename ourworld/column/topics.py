"""A topic: one file in prompts/."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from ourworld.domain.codes import Question
from ourworld.domain.features import FEATURES, PERSON_FEATURES, WRITING, Feature, traits_of
from ourworld.domain.names import MAIN, Name
from ourworld.domain.reference import ReferenceRequest
from ourworld.domain.rules import ImageCount, Thresholds
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.schema import Schema

Every = Literal["week", "quarter", "never"]
MAX_PROMPT = 10_000  # characters
Prompt = Annotated[str, Field(min_length=1, max_length=MAX_PROMPT)]
_NOT_FEATURE_NAMES = (*FEATURES, "role", "withheld")


def check_prompt(prompt: str | None) -> None:
    """Refuses a prompt that is too long, where it was given outside a topic's file."""
    if prompt and len(prompt) > MAX_PROMPT:
        raise OurworldError(f"The prompt has {len(prompt):,} characters, over the limit of {MAX_PROMPT:,}. Shorten it.")


def title_from(name: str) -> str:
    """The title of a topic or a word study whose file gives none."""
    return (name[0].upper() + name[1:]).replace("-", " ").replace("_", " ")


class Variant(Schema):
    prompt: Prompt | None = None
    every: Every | None = None
    references: dict[str, ReferenceRequest] = {}
    fixed: list[str] | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_prompt(cls, data: Any) -> Any:
        return {"prompt": data} if isinstance(data, str) else data


class Topic(Schema):
    prompt: Prompt | None = None  # None where it is not known
    title: str | None = None
    subject: str | None = None
    test: str | None = None
    count: Literal["subject", "everyone"] = "subject"
    every: Every = "week"
    graded: bool = True
    fixed: list[str] = []
    images: ImageCount | None = None
    min_images: ImageCount | None = None
    lights: Thresholds = Thresholds()
    features: dict[Name, Feature] = {}
    writing: bool = False
    references: dict[str, ReferenceRequest] = {}
    variants: dict[Name, Variant] = {}

    @field_validator("test", mode="before")
    @classmethod
    def _one_headline(cls, value: Any) -> Any:
        names = value.split(",") if isinstance(value, str) else value
        if isinstance(names, list) and len(names) > 1:
            raise ValueError(
                "a topic has only one headline test, so name one feature. "
                "The others under 'references' are still compared, and get lights."
            )
        return names[0] if isinstance(names, list) and names else value

    @field_validator("fixed", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _only_prompts_are_generated(self) -> Self:
        for name in self.variant_names:
            if not self.variant(name).prompt and self.variant(name).every != "never":
                place = "prompt" if name == MAIN else f"variants > {name} > prompt"
                raise ValueError(f"{place}: is required; add it. If it is not known, write 'every: never' instead.")
        return self

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for name in self.features:
            if name in _NOT_FEATURE_NAMES:
                raise ValueError(f"features: '{name}' is built in. Give your own feature another name.")
        folded = [name.casefold() for name in (MAIN, *self.variants)]
        if len(set(folded)) < len(folded):
            raise ValueError(f"variants: each needs its own name, whatever the capitals, and '{MAIN}' is taken.")
        used = [("test", self.test)] if self.test else []
        for variant in map(self.variant, self.variant_names):
            used += [("references", name) for name in variant.references]
            used += [("fixed", name) for name in variant.fixed or []]
        for key, name in used:
            if name not in self.feature_names:
                raise ValueError(f"{key}: '{name}' is not a feature. {suggest(name, self.feature_names)}")
            if key != "fixed" and not traits_of(name).tested:
                raise ValueError(f"{key}: '{name}' is described and compared, but never tested. Remove it.")
        if self.test and self.test not in self.references:
            raise ValueError(
                f"test: '{self.test}' has nothing to be tested against. Add it under 'references' "
                "(find one with 'ourworld references search'), or remove 'test'."
            )
        if self.test in self.fixed:
            raise ValueError(f"test: '{self.test}' is also under 'fixed', and a fixed feature cannot be tested.")
        return self

    @property
    def feature_names(self) -> list[str]:
        return [*PERSON_FEATURES, *self.features, *([WRITING] if self.writing else [])]

    @property
    def variant_names(self) -> list[str]:
        return [MAIN, *self.variants]

    def variant(self, name: str) -> Variant:
        """The variant, with what it leaves unsaid taken from the topic."""
        own = Variant(prompt=self.prompt, every=self.every) if name == MAIN else self.variants[name]
        return Variant(
            prompt=own.prompt,
            every=own.every or ("never" if self.every == "never" else "quarter"),
            references=self.references | own.references,
            fixed=self.fixed if own.fixed is None else own.fixed,
        )

    def question(self, prompt: str | None) -> Question:
        return Question(
            subject=self.subject,
            everyone=self.count == "everyone",
            features=self.features,
            writing_echoes=prompt if self.writing and prompt else None,
            built_in=PERSON_FEATURES,
        )
