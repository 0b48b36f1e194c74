"""Several populations as one, each weighted by its size: 'us/cooks + us/chefs-and-head-cooks'."""

import re
from collections.abc import Callable, Sequence
from itertools import permutations
from pathlib import Path

from more_itertools import duplicates_everseen

from ourworld.domain.reference import joined_ids, split_ids
from ourworld.references import library
from ourworld.references.figures import Figures
from ourworld.support.errors import OurworldError
from ourworld.support.report import joined

SHOWN = (
    *("id", "title", "region", "year", "feature", "category", "share"),
    *("base", "publisher", "publication", "url", "basis", "note"),
)
_OCCUPATION_CODE = re.compile(r"^occupation code (\d+)$")  # a group's code starts those of its occupations
_BLS_ROUNDING = 5000  # each row's size is rounded to a thousand, so a heading's parts can exceed it a little


def find_combined(wanted: str, folder: Path, is_wanted: Callable[[str], bool] = lambda _: True) -> list[Figures]:
    """The figures of one population, or of several combined, newest first.

    Several are combined for each year and wanted feature that they all have. A year on one of them pins them all.
    """
    parts = [part.casefold().partition("@") for part in split_ids(wanted)]
    if len(parts) < 2:
        return library.find(wanted, folder)
    names = [name.strip() for name, _, _ in parts]
    years = sorted({year.strip() for _, _, year in parts} - {""})
    if len(years) > 1:
        raise OurworldError(f"'{wanted}' mixes the years {joined(years)}. Combine figures of one year.")
    stored = [library.find("@".join([name, *years]), folder) for name in names]
    names = [figures[0].id for figures in stored]  # au/ and australia/ are one
    if twice := next(duplicates_everseen(names), None):
        raise OurworldError(f"'{twice}' is named twice, which would count its people twice. Name it once.")
    found = [{(entry.year, entry.feature): entry for entry in own if is_wanted(entry.feature)} for own in stored]
    shared = [key for key in found[0] if all(key in each for each in found)]
    if not shared:
        lacking = [f"'{name}'" for name, each in zip(names, found, strict=True) if not each]
        when = f" for {years[0]}" if years else ""
        raise OurworldError(
            f"{joined(lacking)}: no such figures{when}, so it cannot be combined with the rest. Leave it out."
            if lacking
            else f"'{wanted}': these share no feature in any one year. See each with 'ourworld references show'."
        )
    faults = {key: _obstacle([each[key] for each in found], folder) for key in shared}
    if all(faults.values()):
        raise OurworldError(f"These cannot be combined: {faults[shared[0]]}")
    return [_combined([each[key] for each in found]) for key in shared if not faults[key]]


def _obstacle(parts: Sequence[Figures], folder: Path) -> str | None:
    """Why a weighted mean of these would be wrong, if it would."""
    first = parts[0]
    for part in parts:
        if not part.base or "unweighted" in part.note.casefold():
            return (
                f"the size of '{part.id}' is not known, so it cannot be weighted. "
                "Import its figures with 'count' or 'base', or give your own 'shares'."
            )
        if (part.source.publisher, part.source.crosswalk) != (first.source.publisher, first.source.crosswalk):
            return f"'{first.id}' and '{part.id}' have different publishers, who may count differently."
        if part.shares.keys() != first.shares.keys():
            return f"'{first.id}' and '{part.id}' have different categories of {part.feature}."
    headings = _bls_headings(first, folder) if first.source.url.startswith("https://www.bls.gov/") else {}
    for outer, inner in permutations(parts, 2):
        is_everyone = outer.id.endswith("/all-workers") and outer.region == inner.region
        code, inner_code = (_OCCUPATION_CODE.search(part.note) for part in (outer, inner))
        is_its_group = code and inner_code and inner_code[1].startswith(code[1])
        if is_everyone or is_its_group or outer.id in headings.get(inner.id, ()):
            return f"'{outer.id}' already includes '{inner.id}'. Leave one out."
    return None


def _bls_headings(member: Figures, folder: Path) -> dict[str, list[str]]:
    """For each row of the member's table, the totals that include it. A total comes just before its parts."""
    headings = {}
    room: dict[str, int] = {}  # the totals above this row, outermost first, and what each has left for subtotals
    for row in library.stored(library.BUNDLED, folder).values():
        if (row.source.url, row.year, row.feature) != (member.source.url, member.year, member.feature):
            continue
        size = row.base or 0
        is_total = row.id == "us/all-workers" or (row.id.endswith("-occupations") and "/other-" not in row.id)
        while is_total and room and room[next(reversed(room))] + _BLS_ROUNDING < size:
            room.popitem()
        headings[row.id] = list(room)
        if room:
            room[next(reversed(room))] -= size
        if is_total:
            room[row.id] = size
    return headings


def _combined(parts: Sequence[Figures]) -> Figures:
    first, total = parts[0], sum(part.base or 0 for part in parts)
    shares = {
        name: round(sum(part.shares[name] * (part.base or 0) for part in parts) / total, 6) for name in first.shares
    }
    sizes = "; ".join(f"{part.title} ({part.base:,})" for part in parts)
    publications = "; ".join(dict.fromkeys(part.source.publication for part in parts))
    return Figures(
        id=joined_ids(part.id for part in parts),
        title=" + ".join(dict.fromkeys(part.title for part in parts)),
        region=joined(dict.fromkeys(part.region for part in parts if part.region)),
        year=first.year,
        feature=first.feature,
        shares=shares,
        base=total,
        # A group too small to test against alone has as small a weight.
        reliable=any(part.reliable for part in parts),
        note=f"{len(parts)} populations combined, each weighted by its size: {sizes}",
        source=first.source.model_copy(update={"publication": publications}),
    )


def shown(wanted: str, folder: Path) -> list[dict[str, object]]:
    """The rows of 'references show': the figures before any crosswalk."""
    return [
        entry.model_dump(exclude={"shares", "source"}) | entry.source.model_dump() | {"category": name, "share": share}
        for entry in find_combined(wanted, folder)
        for name, share in entry.shares.items()
    ]
