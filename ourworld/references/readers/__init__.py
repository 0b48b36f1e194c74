"""The readers of statistics. A new one is a file here and a line in READERS."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ourworld.references.figures import Figures
from ourworld.references.ids import reference_id
from ourworld.references.readers import bls, census, emp04, jsa, lists, nomis, plain, sdmx
from ourworld.support.errors import OurworldError
from ourworld.support.tables import Sheet, read_sheets

# By what they read, in the order tried. Each gives nothing for a file that is not of its kind.
READERS: dict[str, Callable[[Path, Sequence[Sheet]], Iterable[Figures]]] = {
    "a table with the columns population, feature, category, and share or count": plain.read,
    "employment from ILOSTAT and Eurostat, as SDMX-CSV": sdmx.read,
    "Census 2021 data sets, and Nomis's bulk files and API downloads": census.read,
    "Nomis's query and table finder downloads": nomis.read,
    "Jobs and Skills Australia's occupation profiles": jsa.read,
    "ONS EMP04": emp04.read,
    "BLS tables 11 and 11b": bls.read,
    "a list with a column for the occupation and one for each percentage, such as '% women'": lists.read,
}


def read_figures(path: Path) -> list[Figures]:
    """Each set of figures in the file, once. The year is empty where the file does not say."""
    sheets = read_sheets(path)
    if not any(sheet.rows for sheet in sheets):
        raise OurworldError(f"{path}: is empty. Check that it is the right file.")
    found = next(filter(None, (list(read(path, sheets)) for read in READERS.values())), None)
    if not found:
        raise OurworldError(f"{path}: has no figures that 'references add' can find. It reads: {'; '.join(READERS)}.")
    once: dict[tuple[str, str, str], Figures] = {}
    for entry in found:
        entry = entry.model_copy(update={"id": entry.id or reference_id(entry.region, entry.title)})
        if once.setdefault(entry.key, entry).shares != entry.shares:
            raise OurworldError(
                f"{path}: gives two different sets of figures for the {entry.feature} of '{entry.title}'. "
                "Remove or rename one."
            )
    return list(once.values())
