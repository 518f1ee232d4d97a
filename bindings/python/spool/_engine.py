"""The process's renderers, and the two ways to wait for their tasks."""

from __future__ import annotations

import itertools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from . import _native
from ._options import Settings, Texts

if TYPE_CHECKING:
    import asyncio

    T = TypeVar("T")
    Start = Callable[[_native.Ticket | None], _native.Task[T]]

# A blocking wait returns to the interpreter this often, so that signal handlers run.
SLICE = 0.05


def program(*place: str) -> str:
    """The path of a program that is inside the package."""
    path = os.path.join(os.path.dirname(_native.__file__), *place)
    return path + ".exe" if sys.platform == "win32" else path


def engine_for(settings: Settings) -> _native.Engine:
    """Calls with the same limits share their workers."""
    folder = "bin" if sys.platform == "win32" else "libexec/spool"
    worker = os.environ.get("SPOOL_WORKER") or program(folder, "spool-worker")
    texts = settings.renderer_texts() | {"worker_path": (os.fsencode(worker),)}
    with _process.lock:
        return _engine(frozenset(texts.items()))


# An engine that drops out ends its workers once its last task, batch and document have gone.
@lru_cache(maxsize=4)
def _engine(texts: frozenset[tuple[str, Texts]]) -> _native.Engine:
    return _native.Engine(_native.Options(dict(texts)))


def result(start: Start[T]) -> T:
    """Starts a task and waits for it. If the wait is interrupted, the task is cancelled."""
    task = start(None)
    try:
        while not task.wait(SLICE):
            pass
        return task.result()
    finally:
        task.cancel()


def results(starts: Iterable[Start[T]]) -> Iterator[T]:
    """The same for many tasks, in order. Those under way are cancelled if one fails."""
    ahead = 4 * (os.cpu_count() or 1)  # Enough to keep the workers busy.
    started: deque[_native.Task[T]] = deque()
    left = iter(starts)
    failure = None
    try:
        while True:
            try:
                started.append(next(left)(None))
            except StopIteration:
                break
            except Exception as error:  # It has its turn after those before it.
                failure = error
                break
            if len(started) == ahead:
                yield result(lambda _: started.popleft())
        while started:
            yield result(lambda _: started.popleft())
        if failure is not None:
            raise failure
    finally:
        started.clear()


async def result_async(start: Start[T]) -> T:
    """As `result`, for asyncio. It holds no thread meanwhile."""
    import asyncio

    process = _process
    process.start_notifier()
    number = next(process.counter)
    future = process.futures[number] = asyncio.get_running_loop().create_future()
    task = None
    try:
        task = start(process.tickets.ticket(number))
        await future
        return task.result()
    finally:
        del process.futures[number]
        if task:
            task.cancel()


class _Process:
    """All the state that the child of a fork must have afresh."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.counter = itertools.count()
        self.tickets = _native.Tickets()
        self.futures: dict[int, asyncio.Future[None]] = {}
        self._notifier: threading.Thread | None = None

    def start_notifier(self) -> None:
        with self.lock:
            self._notifier = self._notifier or start_daemon("spool-notifier", self._notify)

    def _notify(self) -> None:
        while True:
            for ticket in self.tickets.take():
                if future := self.futures.get(ticket):
                    try:
                        future.get_loop().call_soon_threadsafe(_wake, future)
                    except RuntimeError:
                        pass  # The loop has been closed, so nobody waits.


def _wake(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


def start_daemon(name: str, body: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=body, name=name, daemon=True)
    thread.start()
    return thread


def _after_fork() -> None:
    global _process
    # A thread of the parent may be waiting on the old tickets, so they must never be destroyed.
    _inherited.append(_process)
    _process = _Process()
    _engine.cache_clear()


_process = _Process()
_inherited: list[_Process] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
