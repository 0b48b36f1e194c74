"""A columnist's own table: population, feature, category, and a share or a count."""

import re
from collections.abc import Sequence
from pathlib import Path

from more_itertools import map_reduce

from ourworld.domain.spellings import standard_category, standard_feature
from ourworld.references.crosswalks import check_complete, in_our_categories
from ourworld.references.figures import TESTED, Figures, Source, shares_of
from ourworld.references.ids import id_part, reference_id
from ourworld.references.readers.cells import count_in, is_suppressed, is_total
from ourworld.support.errors import OurworldError
from ourworld.support.tables import Row, Sheet, find_headers, table_rows
from ourworld.support.values import name_key, parse_count, parse_shares, single_spaced, tidy

REQUIRED = ("population", "feature", "category")
_CITATION = ("publisher", "publication", "url", "basis")
_OPTIONAL = ("share", "count", "region", "year", *_CITATION, "base", "note")
_ALIASES = {
    "dimension": "feature",
    "percent": "share",
    "percentage": "share",
    "proportion": "share",
    "source": "publisher",
    "link": "url",
    "base_n": "base",
    "notes": "note",
}


def _is_header(row: list[str]) -> bool:
    """Whether the row has two of the columns, which is enough to tell a table that it lacks the third."""
    ours = {*REQUIRED, "dimension", "share", "count"}.intersection(map(name_key, row))
    return len(ours) >= 2 and not ours.isdisjoint(("population", "feature", "dimension"))


def read(path: Path, sheets: Sequence[Sheet]) -> list[Figures]:
    if not find_headers(sheets, _is_header):
        return []
    groups = map_reduce(table_rows(path, sheets, REQUIRED, _OPTIONAL, _ALIASES), _key)
    return [entry for key, rows in groups.items() if (entry := _figures(*key, rows))]


def _key(row: Row) -> tuple[str, str, str]:
    """The id, year and feature of the figures that the row is a part of."""
    if blank := next((column for column in REQUIRED if not id_part(row[column])), None):
        raise OurworldError(f"{row.place}: has no {blank}. Fill it in on every row.")
    year = "" if is_suppressed(row["year"]) else re.sub(r"[.,]0+$", "", row["year"])
    return reference_id(row["region"], _title(row)), year, standard_feature(row["feature"])


def _title(row: Row) -> str:
    return re.sub(r" \(SOC \d+\)$", "", single_spaced(row["population"]))


def _figures(name: str, year: str, feature: str, rows: list[Row]) -> Figures | None:
    first = rows[0]
    filled = {column: next((row[column] for row in rows if row[column]), "") for column in _OPTIONAL}
    try:
        shares, counted = _shares(feature, rows)
        if not shares:
            return None
        # A page that quotes a publisher often gives only some of the categories.
        if not tidy(filled["basis"]).startswith("quoted"):
            check_complete(shares, feature)
        if feature in TESTED:
            in_our_categories(shares, feature, {})
        base = parse_count(filled["base"]) if filled["base"] else counted
    except ValueError as error:
        raise OurworldError(f"{first.place}: {_title(first)}, {feature}: {error}") from None
    return Figures(
        id=name,
        title=_title(first),
        region=first["region"],
        year=year,
        feature=feature,
        shares=shares,
        base=base,
        note=re.sub(r"; count \d+$", "", filled["note"]),
        source=Source(**{column: filled[column] for column in _CITATION}),
    )


def _shares(feature: str, rows: list[Row]) -> tuple[dict[str, float], int | None]:
    column = "share" if any(row["share"] for row in rows) else "count"
    if not any(row[column] for row in rows):
        raise ValueError("has no figures. Give them in a column named 'share' or 'count'.")
    texts, total = {}, None
    for row in rows:
        name = standard_category(feature, row["category"])
        if name in texts:
            raise OurworldError(
                f"{row.place}: gives '{row['category']}' a second time for {_title(row)}. "
                "Remove one, or tell them apart with a 'year' or 'region' column."
            )
        if is_total(name):
            total = row[column]
        else:
            texts[name] = row[column]
    withheld = [name for name, text in texts.items() if is_suppressed(text)]
    given = {name: text for name, text in texts.items() if name not in withheld}
    if column == "share":
        if withheld and len(given) == 1 and feature != "gender":
            raise ValueError(f"'{withheld[0]}' has no share. Give it one, or remove its row.")
        return parse_shares(given), None
    if withheld:
        raise ValueError(f"'{withheld[0]}' has no count, so the shares cannot be worked out. Give it one.")
    counts = {name: count_in(text) or 0 for name, text in given.items()}
    counted = sum(counts.values())
    if total and abs((count_in(total) or counted) - counted) > 0.01 * counted:
        raise ValueError(f"the counts add up to {counted:,}, not the total of {total}. Check the figures.")
    if len(counts) < 2 or not counted:
        raise ValueError("counts give shares only when every category has one. Add the other categories.")
    return shares_of(counts), counted
