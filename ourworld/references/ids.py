"""Makes a reference's id, 'region/population', and gives the English name for a country's code."""

import re
import unicodedata
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global

_OTHER_CODES = {"EL": "GR", "UK": "GB", "KOS": "XK"}  # Eurostat's and ILOSTAT's
_REGION_IDS = {
    **dict.fromkeys(("united-kingdom", "united-kingdom-of-great-britain-and-northern-ireland", "u-k"), "uk"),
    **dict.fromkeys(("united-states", "united-states-of-america", "usa", "u-s"), "us"),
    "": "own",
}


def reference_id(region: str, population: str) -> str:
    return f"{region_id(region)}/{id_part(population)}"


def region_id(region: str) -> str:
    return _REGION_IDS.get(id_part(region), id_part(region))


def region_of(reference: str) -> str:
    return reference.partition("/")[0]


@lru_cache(maxsize=4096)
def id_part(text: str) -> str:
    """The text as it stands in an id: lower case, without accents, and with hyphens between its words."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    plain = re.sub(r"['’]", "", plain.casefold()).replace("+", " plus ").replace("&", " and ")
    return re.sub(r"[\W_]+", "-", plain).strip("-")


@cache
def countries() -> dict[str, str]:
    """Every country's English name, by its two-letter code."""
    return {code: name for code, name in Locale("en").territories.items() if code.isalpha() and code != "ZZ"}


def country_name(code: str) -> str | None:
    """The English name for a code of two letters or three, if it is a country's."""
    code = _OTHER_CODES.get(code.upper(), code.upper())
    successors = get_global("territory_aliases").get(code, [code])
    return countries().get(successors[0]) if len(successors) == 1 and code.isalpha() else None
