"""Reads files: the repository's own, a folder's, and CSV."""

import csv
import io
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def snapshot(folder="archive"):
    """Each file's bytes and time, to show later that nothing was written."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
