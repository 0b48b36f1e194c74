"""ourworld.yml."""

import re
from datetime import time
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, field_validator, model_validator

from ourworld.column.models import ModelSettings, Title
from ourworld.domain.codes import CoderSettings
from ourworld.domain.names import Name
from ourworld.domain.rules import ImageCount, Thresholds
from ourworld.support.errors import suggest
from ourworld.support.schema import Schema

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_ADDRESS = re.compile(r"https?://[^\s/?#<>\"'\\@]+(/[^\s<>\"\\]*)?", re.IGNORECASE)
_EMAIL = re.compile(r"(mailto:)?([\w.+-]+@[\w-]+(\.[\w-]+)+)")


class SiteSettings(Schema):
    url: str | None = None  # where the site is published; link previews and the feed need whole addresses
    feedback: str | None = None
    budget_mb: float = Field(default=600, ge=1, le=1_000_000)  # GitHub Pages is reported to time out near 700

    @field_validator("url")
    @classmethod
    def _a_folder_on_the_web(cls, url: str | None) -> str | None:
        if url is not None and (not _ADDRESS.fullmatch(url) or re.search("[?#']", url)):
            raise ValueError("should be the site's full address, such as https://example.org/column/.")
        return url and url.rstrip("/") + "/"

    @field_validator("feedback")
    @classmethod
    def _a_page_or_a_mailbox(cls, address: str | None) -> str | None:
        if address is None or _ADDRESS.fullmatch(address):
            return address
        if email := _EMAIL.fullmatch(address):
            return f"mailto:{email[2]}"
        raise ValueError("should be an e-mail address, or a page's full address starting with https://.")


class ScheduleSettings(Schema):
    day: Weekday = "monday"
    at: time = time(6)
    timezone: str | None = None  # also decides when a week turns; the machine's own by default
    publish: bool = False
    stuck_minutes: float = Field(default=120, gt=0, le=10_080)  # a run that stores nothing for this long is ended

    @field_validator("day", mode="before")
    @classmethod
    def _any_capitals(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @field_validator("at", mode="before")
    @classmethod
    def _pad_the_hour(cls, value: Any) -> Any:
        return value.zfill(5) if isinstance(value, str) else value

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            return name and ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError(
                f"'{name}' is not a time zone. {suggest(str(name), sorted(available_timezones()))}"
            ) from None


class PublishSettings(Schema):
    folder: str | None = None  # publish here, instead of to a branch
    remote: str = "origin"
    branch: str = "gh-pages"


def _is_only_a_title(entry: object) -> bool:
    return isinstance(entry, dict) and list(entry) == ["title"]


class Settings(Schema):
    title: str = "Our World in AI"
    images: ImageCount = 40
    min_images: ImageCount = 20
    images_folder: str | None = None
    max_paid_images: int = Field(default=2000, ge=0)  # per week
    lights: Thresholds = Thresholds()
    models: dict[Name, ModelSettings] = {}
    # Titles of models whose pictures are made elsewhere: the entries under `models` that have nothing else.
    added_models: Annotated[dict[Name, Title], Field(validation_alias="models")] = {}
    paused: list[str] = []  # topics that are not generated
    coder: CoderSettings = CoderSettings()
    site: SiteSettings = SiteSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    publish: PublishSettings = PublishSettings()

    @classmethod
    def known_keys(cls) -> list[str]:
        return [key for key in cls.model_fields if key != "added_models"]

    @field_validator("models", mode="before")
    @classmethod
    def _those_that_draw(cls, models: Any) -> Any:
        if not isinstance(models, dict):
            return models
        return {name: entry for name, entry in models.items() if not _is_only_a_title(entry)}

    @field_validator("added_models", mode="before")
    @classmethod
    def _those_with_only_a_title(cls, models: Any) -> Any:
        entries = models.items() if isinstance(models, dict) else ()
        return {name: entry["title"] for name, entry in entries if _is_only_a_title(entry)}

    @model_validator(mode="after")
    def _models_differ(self) -> Self:
        names = [*self.models, *self.added_models]
        if len({name.casefold() for name in names}) < len(names):
            raise ValueError("models: each needs its own name, whatever the capitals.")
        return self
