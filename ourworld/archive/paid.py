"""The ledger of paid requests: archive/paid/<week>/, with a file for each command that made any."""

import os
from contextlib import suppress

from ourworld.archive import format_1
from ourworld.archive.records import Record, now
from ourworld.archive.root import ArchiveRoot
from ourworld.archive.storage import RECORD, Damaged, writer_name

_FOLDER = "paid"
_SENT, _FREE = "sent", "free"


def note_paid_request(archive: ArchiveRoot, model: str, *, was_free: bool = False) -> None:
    """Call it before a request is sent, and again with `was_free` if the provider turned it down."""
    archive.migrate()
    path = archive.root / _FOLDER / archive.column.this_week / f"{writer_name(archive.root)}.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(f"{_FREE if was_free else _SENT} {now().isoformat()} {model}\n".encode())
        file.flush()
        os.fsync(file.fileno())


def paid_this_week(archive: ArchiveRoot) -> int:
    """The requests that may be billed: the ledger's, and the images that format 1 bought before there was one."""
    root, week = archive.root, archive.column.this_week
    lines = [line for file in (root / _FOLDER / week).glob("*.txt") for line in file.read_bytes().splitlines()]
    total = sum(line.startswith(_SENT.encode()) - line.startswith(_FREE.encode()) for line in lines)
    for path in (*root.glob(f"{week}/*/*/*/{RECORD}"), *root.glob(f"retracted/{week}/*/*/*/*/{RECORD}")):
        with suppress(Damaged):
            record = format_1.load_record(path, Record)
            total += sum(not image.in_ledger for image in record.images) if record.paid else 0
    return total
