"""A publisher's bands of an age or a count, made to cover every number from their start up."""

from itertools import groupby

from ourworld.domain.features import NUMBERS, OTHER, band_name, band_of, gaps_between
from ourworld.domain.reference import Reference
from ourworld.domain.spellings import standard_category
from ourworld.support.values import wrong_sum

MAX_BANDS = 12
_END = NUMBERS.stop


def complete_bands(shares: dict[str, float], feature: str, rest: float) -> Reference:
    """Stretches and joins the bands. `rest`, the share left unsaid, goes to the numbers that they leave out."""
    bands, other = _read_bands(shares, feature)
    gaps = gaps_between(bands)
    notes = []
    if other or rest:
        if not gaps:
            raise ValueError(
                wrong_sum(1 - rest) if rest else f"the bands cover every number, which leaves none for '{OTHER}'."
            )
        if len(gaps) > 1:
            raise ValueError(f"the bands leave out {_names(gaps)}. Give each of those its own share.")
        bands[gaps[0]] = other + rest
    elif inner := [gap for gap in gaps if gap.start > 0 and gap.stop < _END]:
        raise ValueError(f"the bands leave out {_names(inner)}. Make each start where the last one ends.")
    elif gaps:
        lowest, highest = min(bands, key=min), max(bands, key=min)
        # A nurse who looks 17 is a young nurse, but a family with no children is no family of one.
        start = 0 if feature == "age" else lowest.start
        if lowest.start > 0:
            fate = "is left out" if start else "counts in the lowest band"
            notes.append(f"The figures start at {lowest.start}, so anything lower {fate}.")
        if highest.stop < _END:
            notes.append(f"The figures end at {highest[-1]}, so anything higher counts in the highest band.")
        bands = {
            range(start if band == lowest else band.start, _END if band == highest else band.stop): share
            for band, share in bands.items()
        }
    ordered = sorted(bands, key=lambda band: band.start)
    runs = [[band] for band in ordered]
    if feature == "age" and len(ordered) > MAX_BANDS:
        runs = [list(run) for _, run in groupby(ordered, key=lambda band: min(band.start // 10, 9))]
        notes.append(f"The {len(ordered)} published age bands are finer than a picture shows, so are joined by decade.")
    joined = {band_name(range(run[0].start, run[-1].stop)): sum(bands[band] for band in run) for run in runs}
    return Reference(shares=joined, notes=notes)


def _read_bands(shares: dict[str, float], feature: str) -> tuple[dict[range, float], float]:
    found, other = [], 0.0
    for label, share in shares.items():
        name = standard_category(feature, label)
        if name == OTHER:
            other += share
        elif band := band_of(name):
            found.append((band, label, share))
        else:
            raise ValueError(
                f"'{label}' is not a band of {feature}. Write bands like 0-39, 40+ or 2. "
                "If a spreadsheet turned one into a date, format that column as text."
            )
    found.sort(key=lambda entry: entry[0].start)
    gaps_between(band for band, _, _ in found)  # before two spellings of one band could collapse into one key
    bands = {band: share for band, _, share in found}
    # Beside "under 40", people write "over 40" for 40 and over.
    if len(found) > 1 and found[-1][1].strip().casefold().startswith(("over", ">")):
        last, before = found[-1][0], found[-2][0]
        if last.start == before.stop + 1:
            bands[range(before.stop, last.stop)] = bands.pop(last)
    return bands, other


def _names(gaps: list[range]) -> str:
    return " and ".join(map(band_name, gaps))
