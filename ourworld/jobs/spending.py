"""The weekly cap on paid images. It counts every request that may be billed."""

import threading
from collections.abc import Sequence

from ourworld.archive import Archive
from ourworld.archive.records import Record
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder
from ourworld.generate import Allowance
from ourworld.support.errors import OurworldError
from ourworld.support.report import plural

_FIX = "If you mean it, raise 'max_paid_images'."


def paid_this_week(column: ColumnFolder, archive: Archive) -> int:
    return archive.paid_requests(column.this_week)


def paid_ahead(records: Sequence[Record]) -> int:
    return sum(len(record.missing) for record in records if record.paid)


def check_spending(column: ColumnFolder, archive: Archive, ahead: int) -> None:
    """Refuse work that would take the week over the cap."""
    if ahead and (total := ahead + paid_this_week(column, archive)) > column.settings.max_paid_images:
        so_far = f" ({total - ahead:,} so far, counting tries and lost requests)" if total > ahead else ""
        raise OurworldError(
            f"{SETTINGS_FILE}: this week would need {total:,} paid images{so_far}, over the cap of "
            f"{column.settings.max_paid_images:,}, so none was requested. {_FIX}"
        )


class WeeklyAllowance(Allowance):
    """What is left of the cap, for one paid model's requests. Hold the archive's job lock while it is in use."""

    def __init__(self, column: ColumnFolder, archive: Archive, model: str) -> None:
        self._column, self._archive, self._model = column, archive, model
        archive.migrate()
        self._left = column.settings.max_paid_images - paid_this_week(column, archive)
        self._lost = 0
        self._lock = threading.Lock()

    def take(self) -> None:
        with self._lock:
            if self._left <= 0:
                raise OurworldError(
                    f"{SETTINGS_FILE}: the week's cap of {self._column.settings.max_paid_images:,} paid images is "
                    f"reached, since {plural(self._lost, 'request')} gave no image and may still be billed. {_FIX}"
                )
            # Noted before it is sent, so that it counts even if this process is killed.
            self._archive.note_paid_request(self._model)
            self._left -= 1

    def give_back(self) -> None:
        with self._lock:
            self._archive.note_paid_request(self._model, was_free=True)
            self._left += 1

    def write_off(self) -> None:
        with self._lock:
            self._lost += 1
