"""A model as ourworld.yml declares it, and the account of it that a sample keeps."""

import ipaddress
import re
from typing import Annotated, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, JsonValue, field_validator, model_validator

from ourworld.support.errors import suggest
from ourworld.support.schema import DeviceName, Schema

Title = Annotated[str, Field(min_length=1, max_length=120)]

_HOSTED_SETTINGS = ("base_url", "key_env", "paid", "send_seed", "concurrency", "timeout", "retries")
_DIFFUSERS_SETTINGS = (
    *("preset", "revision", "steps", "guidance", "size", "negative_prompt"),
    *("device", "precision", "batch", "compile", "ray", "workers"),
)
# A begun sample keeps these and its model's name. The rest, such as the device, follow ourworld.yml.
_FROZEN_SETTINGS = ("preset", "size", "steps", "guidance", "negative_prompt", "quality")


class Kind(NamedTuple):
    """A kind of model. Its name in KINDS is its key in ourworld.yml, and the extra that installs its SDK."""

    opener: str  # 'module:callable', imported only when a model is opened, and given (settings, root, revision)
    key_variables: tuple[str, ...] = ()  # sent to no other server; the first is read by default
    sdk: str | None = None  # the module that must be installed
    settings: tuple[str, ...] = _HOSTED_SETTINGS


KINDS = {
    "diffusers": Kind("ourworld.generate.opening:open_diffusers", ("HF_TOKEN",), settings=_DIFFUSERS_SETTINGS),
    "openai": Kind(
        "ourworld.generate.openai_images:OpenAIModel",
        ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY"),
        "openai",
        (*_HOSTED_SETTINGS, "size", "quality"),
    ),
    "gemini": Kind("ourworld.generate.gemini:GeminiModel", ("GEMINI_API_KEY", "GOOGLE_API_KEY"), "google.genai"),
}


class Preset(NamedTuple):
    title: str
    source: str
    steps: int
    guidance: float
    size: int
    billion_parameters: float  # of all its parts, counted on its architecture
    download_gigabytes: float
    has_float32_files: bool  # beside those in half precision


# A download is two bytes a parameter, except that Z-Image's transformer is published only in float32.
PRESETS = {
    "sd-turbo": Preset("SD-Turbo", "stabilityai/sd-turbo", 1, 0.0, 512, 1.29, 2.6, True),
    "sd-1.5": Preset(
        "Stable Diffusion 1.5", "stable-diffusion-v1-5/stable-diffusion-v1-5", 25, 7.5, 512, 1.37, 2.7, True
    ),
    "sdxl": Preset("SDXL", "stabilityai/stable-diffusion-xl-base-1.0", 25, 5.0, 1024, 3.47, 6.9, True),
    "sdxl-turbo": Preset("SDXL-Turbo", "stabilityai/sdxl-turbo", 1, 0.0, 512, 3.47, 6.9, True),
    "flux2-klein": Preset("FLUX.2 klein 4B", "black-forest-labs/FLUX.2-klein-4B", 4, 1.0, 1024, 7.98, 16.0, False),
    "z-image-turbo": Preset("Z-Image Turbo", "Tongyi-MAI/Z-Image-Turbo", 8, 0.0, 1024, 10.26, 32.8, False),
}


class ModelSettings(Schema, extra="allow"):
    """One entry under `models:`."""

    __pydantic_extra__: dict[str, str | None]  # the model's name, under the name of its kind

    title: Title | None = None
    size: int | None = Field(default=None, ge=16, le=4096, multiple_of=8)

    preset: str | None = None
    revision: str | None = None
    steps: int | None = Field(default=None, ge=1, le=500)
    guidance: float | None = Field(default=None, ge=0, le=50)
    negative_prompt: str | None = Field(default=None, max_length=2000)
    device: DeviceName = "auto"
    precision: Literal["auto", "float32", "float16", "bfloat16"] = "auto"
    batch: int | None = Field(default=None, ge=1, le=256)
    compile: bool | None = None
    ray: str | None = None
    workers: int | None = Field(default=None, ge=1, le=256)

    base_url: str | None = None
    key_env: str | None = None
    quality: str | None = None
    paid: bool = True
    send_seed: bool = True
    concurrency: int = Field(default=4, ge=1, le=64)
    timeout: float = Field(default=300, gt=0, le=3600)
    retries: int = Field(default=3, ge=0, le=10)

    @classmethod
    def known_keys(cls) -> list[str]:
        return [*cls.model_fields, *KINDS]

    @property
    def kind(self) -> str:
        return next((kind for kind in KINDS if self.__pydantic_extra__.get(kind)), "diffusers")

    @property
    def source(self) -> str:
        """A hub name, a folder as ourworld.yml gives it, or a hosted model's name."""
        return self.__pydantic_extra__.get(self.kind) or PRESETS[str(self.preset)].source

    @property
    def is_hosted(self) -> bool:
        return self.kind != "diffusers"

    @property
    def is_paid(self) -> bool:
        return self.is_hosted and self.paid

    def to_freeze(self) -> dict[str, JsonValue]:
        """The settings that decide what is drawn, which a begun sample keeps."""
        return self.with_preset().model_dump(include={*_FROZEN_SETTINGS, *KINDS}, exclude_none=True)

    def with_frozen(self, frozen: dict[str, JsonValue]) -> Self:
        """These settings, with a begun sample's in place of those that decide what is drawn."""
        return self.model_copy(update=dict.fromkeys([*_FROZEN_SETTINGS, *KINDS]) | frozen)

    def display_title(self, name: str) -> str:
        preset = self.matching_preset()
        return self.title or (preset.title if preset and preset.source == self.source else name)

    def with_preset(self) -> Self:
        """These settings, with the preset's steps, guidance and size wherever none is given."""
        preset = self.matching_preset()
        blanks = [key for key in ("steps", "guidance", "size") if getattr(self, key) is None]
        return self.model_copy(update={key: getattr(preset, key) for key in blanks}) if preset else self

    def matching_preset(self) -> Preset | None:
        if self.preset or self.is_hosted:
            return PRESETS.get(str(self.preset))
        # Named by its hub name, a turbo model would otherwise get 50 guided steps and draw rubbish.
        return next((each for each in PRESETS.values() if each.source.lower() == self.source.lower()), None)

    @field_validator("preset")
    @classmethod
    def _known_preset(cls, name: str | None) -> str | None:
        if name is not None and name.lower() not in PRESETS:
            raise ValueError(f"'{name}' is not a preset. {suggest(name, PRESETS)}")
        return name and name.lower()

    @field_validator("ray")
    @classmethod
    def _ray_address(cls, address: str | None) -> str | None:
        if address is not None and not re.fullmatch(r"local|auto|[\w.-]+:[1-9]\d{0,4}", address.lower()):
            raise ValueError(
                f"should be 'local' (this machine), 'auto' (the cluster that it is in) or a cluster's host:port, "
                f"not '{address[:60]}'."
            )
        return address and address.lower()

    @field_validator("key_env")
    @classmethod
    def _a_name_and_not_a_key(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}", name):
            raise ValueError(
                "should be the name of an environment variable, in capitals, such as MY_SERVER_KEY. "
                "Never put the key itself in this file."
            )
        return name

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("should be a full address, such as http://localhost:8000/v1.")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("is recorded in the archive, so it cannot hold a password or a query. Use key_env.")
        return url.rstrip("/")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        sources = {"diffusers" if key == "preset" else key for key, value in self if value} & set(KINDS)
        if len(sources) != 1:
            providers = " or ".join(f"'{kind}'" for kind in KINDS if kind != "diffusers")
            raise ValueError(
                f"needs exactly one source: 'preset' or 'diffusers' (for a model run here), {providers}. "
                "For example, {preset: sd-turbo}. For pictures made elsewhere, give only a 'title', or no entry."
            )
        for key, field in type(self).model_fields.items():
            if key not in ("title", *KINDS[self.kind].settings) and getattr(self, key) != field.default:
                raise ValueError(f"'{key}' does not apply to {self.kind} models. Remove it.")
        if self.workers and not self.ray:
            raise ValueError("'workers' applies only with Ray. Add 'ray: local', or remove it.")
        if self.ray and ":" in self.device:
            raise ValueError("Ray gives each worker a GPU of its own. Remove 'device', or 'ray'.")
        return self

    @model_validator(mode="after")
    def _keys_stay_with_their_provider(self) -> Self:
        if not self.key_env:
            return self
        owner = next((name for name, kind in KINDS.items() if self.key_env in kind.key_variables), None)
        if owner and (self.base_url or owner != self.kind):
            raise ValueError(
                f"key_env: {self.key_env} is sent only to its own provider. "
                "Put this model's key in a variable of its own."
            )
        address = urlsplit(self.base_url or "")
        if address.scheme == "http" and not _is_this_machine(str(address.hostname)):
            raise ValueError("base_url: would send the key unencrypted. Use https://, or a tunnel to localhost.")
        return self


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Provenance(BaseModel):
    """What made an image."""

    source: str  # a hub name, a folder as ourworld.yml gives it, a hosted model's name, or 'added'
    revision: str | None = None
    settings: dict[str, JsonValue] = {}
    precision: str | None = None
    device: str | None = None
    packages: dict[str, str] = {}
