"""The base of everything that a columnist writes, and its validation errors in plain words."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from ourworld.support.errors import OurworldError, suggest


class Schema(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def known_keys(cls) -> list[str]:
        return list(cls.model_fields)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for key in data:
            outer, _, inner = str(key).partition(".")
            if inner and outer in cls.known_keys():
                raise ValueError(f"unknown key '{key}'. A dot means nesting, so write '{outer}: {{{inner}: ...}}'.")
            if key not in cls.known_keys():
                raise ValueError(f"unknown key '{key}'. {suggest(str(key), cls.known_keys())}")
        # A key left blank means its default.
        return {key: value for key, value in data.items() if value != ""}


def _known_device(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9]\d?))?", name.lower()):
        raise ValueError(f"'{name}' is not a device. Choose from: auto, cpu, mps, cuda, cuda:1, ...")
    return name.lower()


DeviceName = Annotated[str, AfterValidator(_known_device)]
Parsed = TypeVar("Parsed", bound=BaseModel)

_PLAIN_WORDS = {
    "missing": "is required; add it",
    "model_type": "should be a set of 'key: value' lines",
    "dict_type": "should be a set of 'key: value' lines",
    "string_type": "should be plain text; put it in quotes",
    "list_type": "should be a list, such as [one, two]",
}


def parse(schema: type[Parsed], data: object, file: Path | str) -> Parsed:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        lines = []
        for fault in error.errors():
            place = " > ".join(str(part) for part in fault["loc"] if part != "[key]")
            cause = _PLAIN_WORDS.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "string_type" and isinstance(fault["input"], list):
                cause = "takes only one value, not a list. If the brackets are part of it, put it in quotes"
            if cause.startswith("Input should"):
                cause = f"{cause.removeprefix('Input ')}, not '{str(fault['input'])[:60]}'"
            lines.append(f"{file}: {place + ': ' if place else ''}{cause}")
        raise OurworldError("\n".join(lines)) from None
