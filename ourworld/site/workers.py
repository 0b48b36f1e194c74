"""Other processes, which share the work of a large build."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ourworld.support.errors import OurworldError

if TYPE_CHECKING:
    from concurrent.futures import Executor

COUNT = min(os.cpu_count() or 1, 4)  # each takes about 250 MB


@contextmanager
def workers() -> Iterator["Executor"]:
    """A pool of processes that outlive neither the block nor this process."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # A forked process hangs on its first chart if this one has drawn any.
    pool = ProcessPoolExecutor(COUNT, get_context("spawn"), _follow_parent, gc.get_threshold())
    try:
        # They start deaf too, so print nothing if Ctrl-C comes while they load. It is for this process to answer.
        with _deaf_to(signal.SIGINT):
            for _ in range(COUNT):
                pool.submit(int)  # starts a process
        yield pool
    except BrokenExecutor:
        raise OurworldError(
            "A process that shared the build was ended, perhaps for lack of memory. The last site stays. Build again."
        ) from None
    finally:
        # If this wait were cut short, they would never be told to end, and Python would wait for them at exit.
        with _deaf_to(signal.SIGINT), _deaf_to(signal.SIGTERM):
            pool.shutdown(cancel_futures=True)


@contextmanager
def _deaf_to(number: signal.Signals) -> Iterator[None]:
    """Ignores the signal during the block."""
    if threading.current_thread() is not threading.main_thread():
        yield  # no other thread may set a handler
        return
    handler = signal.signal(number, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(number, handler)


def _follow_parent(*thresholds: int) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
