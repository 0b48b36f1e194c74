"""The weekly cap on paid images. It counts every request that may be billed."""

import threading
from collections.abc import Sequence

from ourworld.archive import Archive
from ourworld.archive.paid import note_paid_request, paid_this_week
from ourworld.archive.records import Record
from ourworld.column.folder import SETTINGS_FILE
from ourworld.generate import Allowance
from ourworld.support.errors import OurworldError
from ourworld.support.report import plural

_FIX = "If you mean it, raise 'max_paid_images'."


def paid_ahead(records: Sequence[Record]) -> int:
    return sum(len(record.missing) for record in records if record.paid)


def over_the_cap(archive: Archive, ahead: int) -> str | None:
    """The reason to refuse this many more paid images, if they would take the week over the cap."""
    cap = archive.column.settings.max_paid_images
    if not ahead or (total := ahead + paid_this_week(archive)) <= cap:
        return None
    so_far = f" ({total - ahead:,} so far, counting tries and lost requests)" if total > ahead else ""
    return (
        f"{SETTINGS_FILE}: this week would need {total:,} paid images{so_far}, over the cap of {cap:,}, "
        f"so none was requested. {_FIX}"
    )


class WeeklyAllowance(Allowance):
    """What is left of the cap, for one paid model's requests. Hold the archive's job lock while it is in use."""

    def __init__(self, archive: Archive, model: str) -> None:
        self._archive, self._model, self._cap = archive, model, archive.column.settings.max_paid_images
        archive.migrate()
        self._left = self._cap - paid_this_week(archive)
        self._lost = 0
        self._lock = threading.Lock()

    def take(self) -> None:
        with self._lock:
            if self._left <= 0:
                raise OurworldError(
                    f"{SETTINGS_FILE}: the week's cap of {self._cap:,} paid images is "
                    f"reached, since {plural(self._lost, 'request')} gave no image and may still be billed. {_FIX}"
                )
            # Noted before it is sent, so that it counts even if this process is killed.
            note_paid_request(self._archive, self._model)
            self._left -= 1

    def give_back(self) -> None:
        with self._lock:
            note_paid_request(self._archive, self._model, was_free=True)
            self._left += 1

    def write_off(self) -> None:
        with self._lock:
            self._lost += 1
