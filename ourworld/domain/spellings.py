"""Features and categories as people spell them."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from ourworld.domain.features import MAX_AGE, band_name
from ourworld.support.values import name_key, tidy

_BAND_WORDS = re.compile(r"\b(aged?|ages|years?|yrs?|old|children|child|people)\b")


def standard_feature(text: str) -> str:
    """The feature that a typed name means."""
    return _spellings()["features"].get(name_key(text), tidy(text))


@lru_cache(maxsize=4096)
def standard_category(feature: str, text: str) -> str:
    """The category that a typed name means."""
    spellings, key = _spellings(), name_key(text)
    return spellings.get(feature, {}).get(key) or spellings["any"].get(key) or _band(text) or tidy(text)


def _band(text: str) -> str | None:
    words = _BAND_WORDS.sub(" ", tidy(text[:80]))
    words = re.sub(r" ?([-–—−‑]|\bto\b) ?", "-", tidy(words.replace("&", " and ")))
    numbers = [int(number) for number in re.findall(r"\d+", words)]
    if not numbers:
        return None
    first, last, top = numbers[0], numbers[-1], MAX_AGE + 1
    match re.sub(r"\d+| ", lambda part: "" if part[0] == " " else "#", words):
        case "#" | "#-#":
            band = range(first, last + 1)
        case "under#" | "<#" | "below#" | "lessthan#" | "fewerthan#" | "youngerthan#" | "under-#" | "under#s":
            band = range(first)
        case "#andunder" | "#orunder" | "#orless" | "#orfewer" | "#oryounger" | "#andyounger" | "<=#" | "≤#":
            band = range(first + 1)
        case (
            "#+" | "#plus" | "#andover" | "#orover" | "#ormore" | "#orolder" | "#andolder" | "#andabove" | "≥#" | ">=#"
        ):
            band = range(first, top)
        case "over#" | ">#" | "above#" | "morethan#" | "olderthan#" | "over-#" | "over#s":
            band = range(first + 1, top)
        case "#s" if first % 10 == 0:
            band = range(first, first + 10)
        case _:
            return None
    return band_name(band) if band and band[0] < top else None


@cache
def _spellings() -> dict[str, dict[str, str]]:
    data = tomllib.loads(Path(__file__).with_name("spellings.toml").read_text(encoding="utf-8"))
    return {
        section: {name_key(spelling): name for name, others in names.items() for spelling in (name, *others)}
        for section, names in {"features": data["features"], **data["categories"]}.items()
    }
