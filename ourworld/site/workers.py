"""Other processes, which share the work of a large build."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor

COUNT = min(os.cpu_count() or 1, 4)  # each takes about 250 MB


@contextmanager
def workers() -> Iterator["Executor"]:
    """A pool of processes that outlive neither the block nor this process."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A forked process hangs on its first chart if this one has drawn any.
    pool = ProcessPoolExecutor(COUNT, get_context("spawn"), _follow_parent, gc.get_threshold())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent(*thresholds: int) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
