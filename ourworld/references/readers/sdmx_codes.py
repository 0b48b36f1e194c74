"""What ILOSTAT's and Eurostat's codes and labels mean, in the words that the other readers use."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ourworld.domain.features import OTHER, band_of
from ourworld.domain.spellings import standard_category
from ourworld.support.files import packaged_toml
from ourworld.support.values import single_spaced, tidy

_ISCO_TITLES: dict[str, str] = packaged_toml(__file__, "isco08.toml")
TOTAL = "Total"
# ILOSTAT's codes start with their variable, and its labels too: 'SEX_F', 'Sex: Female'.
_VARIABLES = {"sex": r"sex", "age": r"age\b|age_", "occupation": r"oc[u2]\b|oc[u2]_|isco|occupation"}
_TOTAL = re.compile(r"(.*[_ ])?total|(sex)?_?t|emp(_lfs)?|employed persons")
_UNPLACED = re.compile(r".*_x|nrp|unk|no response|unknown|(x\W+)?not elsewhere classified")
_ISCO = re.compile(r"(?:oc|oc[u2]_isco(\d\d)_)(\d{1,4})")


class Cell(NamedTuple):
    """A code, a label or both."""

    code: str
    label: str = ""


@lru_cache(maxsize=4096)
def split_cell(text: str) -> Cell:
    """Splits 'OC22: Health professionals' into its code and label. Text with no code stands for both."""
    text = single_spaced(unicodedata.normalize("NFKC", text)).removesuffix(".")
    found = re.fullmatch(r"([A-Z0-9_-]+|[a-z]{1,4}): ?(.*)", text)
    return Cell(found[1], found[2]) if found else Cell(text, text)


def variable_of(heading: str, cell: Cell) -> str:
    """The heading, unless it or its values say that this is sex, age or occupation."""
    text = tidy(cell.code if heading.startswith("classif") and heading[-1].isdigit() else heading)
    return next((name for name, pattern in _VARIABLES.items() if re.match(f"(classif)?({pattern})", text)), heading)


@lru_cache(maxsize=4096)
def category_of(variable: str, cell: Cell) -> str | None:
    """The cell's category. None for the people whom the survey could not place, who are still in its totals."""
    code, label = tidy(cell.code), single_spaced(cell.label).rpartition(": ")[2]
    if _TOTAL.fullmatch(code) or tidy(label) == "total":
        return TOTAL
    if _UNPLACED.fullmatch(code) or _UNPLACED.fullmatch(tidy(label)):
        return None
    if variable == "sex":
        name = standard_category("gender", code.removeprefix("sex_").rpartition(": ")[2])
        return {"woman": "women", "man": "men", "o": OTHER}.get(name, name)
    if variable == "age":
        return _age(code, label)
    if variable == "occupation":
        return _occupation(code, cell, label)
    return label if cell.label != cell.code or not cell.code.isupper() else f"{variable} {label}"


def _age(code: str, label: str) -> str:
    words = tidy(label).removeprefix("from ")
    if found := re.fullmatch(r"(?:.*_)?y_?(ge|lt)?(\d+(?:-\d+)?)", code):
        words = {"ge": f"{found[2]}+", "lt": f"under {found[2]}"}.get(found[1], found[2])
    if not band_of(band := standard_category("age", words)):
        raise ValueError(f"'{label}' is not a band of age. If a spreadsheet made it a date, download the file again.")
    return TOTAL if band in ("15+", "16+") else f"aged {band}"


def _occupation(code: str, cell: Cell, label: str) -> str:
    """ISCO-08's own title where it is known, so that codes and labels in any language give one id."""
    if skill := re.fullmatch(r"ocu_skill_l(.+)", code):
        return f"Occupations at skill level {skill[1]}"
    coded, worded = _ISCO.fullmatch(code), re.match(r"(\d{1,4})(?:\.| -) (.*)", label)
    number = coded[2] if coded else worded[1] if worded else ""
    edition = re.search(r"isco-?(88|68)", tidy(f"{cell.code} {cell.label}"))
    title = worded[2] if worded else f"Group {number}" if coded and cell.label == cell.code else label
    return f"{title} (ISCO-{edition[1]})" if edition else _ISCO_TITLES.get(number, title)
