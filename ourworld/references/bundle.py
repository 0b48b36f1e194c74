"""Rebuilds the bundled library from the agencies' files: python -m ourworld.references.bundle FOLDER"""

import sys
from pathlib import Path

from ourworld.references import library
from ourworld.references.readers import read_figures
from ourworld.support.files import write_file

# Where two give the same figures the later counts, so the agencies' own files follow the table that quotes them.
FILES = (
    "uk_figures.csv",
    "uk/emp04sep2018.xls",
    "us/cpsaat11_2021_cp1252.csv",
    "us/cpsaat11_2022.xlsx",
    "us/cpsaat11_2023.xlsx",
    "us/cpsaat11b_2023.xlsx",
    "us/cpsaat11b_2025.xlsx",
    "au/occupation_profiles_november_2025.xlsx",
)


def bundled_files(statistics: Path) -> dict[str, str]:
    """The text of each file of the library, by its name."""
    paths = [statistics / name for name in FILES]
    return {
        f"{number:04}-{path.stem}.json": library.to_json(read_figures(path), path.name)
        for number, path in enumerate(paths, 1)
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    files = bundled_files(Path(sys.argv[1]))
    for old in library.stored_files(library.BUNDLED):
        old.unlink()
    for name, text in files.items():
        write_file(library.BUNDLED / name, text)
