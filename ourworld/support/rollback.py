"""Writing several files so that a failure or Ctrl-C leaves all of them as they were."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from ourworld.support.files import write_file


@contextmanager
def rollback() -> Iterator[Callable[[Path], None]]:
    """Call what it yields before writing each file. If the block does not finish, they are put back, last first."""

    def remember(path: Path) -> None:
        if path.exists():
            undo.callback(write_file, path, path.read_bytes(), durable=True)
        else:
            undo.callback(_take_out, path, list(takewhile(lambda folder: not folder.exists(), path.parents)))

    with ExitStack() as undo:
        yield remember
        undo.pop_all()


def _take_out(file: Path, new_folders: list[Path]) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        file.unlink()
    for folder in new_folders:
        with suppress(OSError):
            folder.rmdir()
