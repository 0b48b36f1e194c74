"""Work in background threads, so that the caller's writing never holds up a GPU and a stop loses nothing finished."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

from more_itertools import flatten, map_reduce

from ourworld.generate.model import ImageRequest, Outcome
from ourworld.support.errors import OurworldError

Finished = Outcome | Future[Outcome]


class Backlog:
    """The requests that no worker has yet taken, with equal prompts together."""

    def __init__(self, requests: Sequence[ImageRequest]) -> None:
        self._waiting = deque(flatten(map_reduce(requests, lambda request: request.prompt).values()))
        self._lock = threading.Lock()
        self.stopped = False

    def __len__(self) -> int:
        return len(self._waiting)

    def take(self, count: int) -> list[ImageRequest]:
        with self._lock:
            return [] if self.stopped else [self._waiting.popleft() for _ in range(min(count, len(self)))]

    def put_back(self, requests: Sequence[ImageRequest]) -> None:
        with self._lock:
            self._waiting.extendleft(reversed(requests))

    def postpone(self, prompt: str) -> None:
        """Move this prompt's requests to the end."""
        with self._lock:
            self._waiting = deque(sorted(self._waiting, key=lambda request: request.prompt == prompt))

    def wait(self, seconds: float) -> bool:
        """Sleep, and say whether to go on. It polls, because a signal handler cannot safely set an event."""
        until = time.monotonic() + seconds
        while not self.stopped and (left := until - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))
        return not self.stopped


Worker = Callable[[Backlog], Iterable[Finished]]


def stream(requests: Sequence[ImageRequest], workers: Sequence[Worker], *, lead: int) -> Generator[Outcome, None, None]:
    """Run each worker in a thread, at most `lead` outcomes ahead of the caller.

    A worker that fails retires and the others carry on; its error is raised once they have finished.
    """
    backlog = Backlog(requests)
    finished: SimpleQueue[Finished | None] = SimpleQueue()
    room = threading.Semaphore(lead)
    errors: list[BaseException] = []

    def work(worker: Worker) -> None:
        try:
            for outcome in worker(backlog):
                finished.put(outcome)
                room.acquire()
        except BaseException as error:
            errors.append(error)
        finally:
            finished.put(None)

    threads = [threading.Thread(target=work, args=(worker,), daemon=True) for worker in workers]
    working, delivered = len(threads), 0
    with _stopping_gently(backlog) as held_signals:
        for thread in threads:
            thread.start()
        try:
            while working:
                if (outcome := finished.get()) is None:
                    working -= 1
                    continue
                yield outcome.result() if isinstance(outcome, Future) else outcome
                delivered += 1
                room.release()
        finally:
            backlog.stopped = True
            room.release(len(requests) + 1)
            # Workers leave the model before it is freed, unless a second Ctrl-C says not to wait.
            for thread in [] if held_signals and working else threads:
                thread.join()
    if delivered < len(requests):
        raise errors[0] if errors else OurworldError("Stopped. Run again to make the images that are left.")


@contextmanager
def _stopping_gently(backlog: Backlog) -> Iterator[list[int]]:
    """Hold back Ctrl-C and SIGTERM until the work in hand has reached the caller. A second one acts at once."""
    held: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield held
        return

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def hold(number: int, _frame: object) -> None:
        backlog.stopped = True
        held.append(number)
        restore()
        if number == signal.SIGINT and os.isatty(2):
            # Buffered writing is not safe in a signal handler.
            os.write(2, b"\nStopping once the images in hand are stored. Press Ctrl-C again to stop now.\n")

    handlers: dict[int, Any] = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    previous = {number: handler for number, handler in handlers.items() if handler not in (signal.SIG_IGN, None)}
    for number in previous:
        signal.signal(number, hold)
    try:
        yield held
    finally:
        restore()
    if held:
        signal.raise_signal(held[0])
