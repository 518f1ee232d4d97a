"""A native batch: its inputs going in, and its reports coming out."""

from __future__ import annotations

import contextvars
import os
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from . import _native
from ._engine import SLICE, engine_for, result_async, start_daemon
from ._errors import Error, WarningLog
from ._inputs import expand, is_path, resolve, several
from ._options import Settings
from ._progress import ProgressBar
from ._remote import Fetched, Remote
from ._urls import is_url

Report = dict[str, Any]

# In bytes: how much of a list is copied to the batch at a time, and what any input counts for.
_MOST_AHEAD = 1 << 20
_LEAST_WEIGHT = 4096


class Work(NamedTuple):
    inputs: Iterable[Any]
    folder: str
    """Where relative paths start."""
    all_paths: bool
    """The inputs are a list of local paths, so they need no thread to fetch them."""


def prepare(inputs: Any, settings: Settings) -> Work:
    """Takes all that the caller may change later: the current folder, and what a list holds."""
    try:
        folder = os.getcwd()
    except FileNotFoundError:
        folder = os.devnull  # Nothing lies below this either.
    inputs = several(inputs)
    if not (settings.native.sharded or isinstance(inputs, list | tuple)):
        return Work(inputs, folder, False)
    inputs = list(inputs)
    all_paths = all(map(is_path, inputs))
    if settings.native.sharded and not all_paths:
        raise ValueError("shard: it needs local paths as the inputs")
    taken = [
        value if is_url(value) or isinstance(value, Remote) else resolve(value, position, settings)
        for position, value in enumerate(inputs, 1)
    ]
    return Work(taken, folder, all_paths)


class Batch:
    """Close it, or its inputs are kept alive by the thread that feeds them."""

    def __init__(self, settings: Settings, work: Work) -> None:
        options = settings.replace(keep_open=not work.all_paths).native
        self._native = _native.Batch(engine_for(settings), options, settings.progress)
        self.counts: tuple[int, int, int] | None = None
        self._closed = False
        self._process = os.getpid()
        self._bar = ProgressBar() if settings.progress else None
        self._log = WarningLog()
        self._input_errors: list[BaseException] = []
        if work.all_paths:
            for path in work.inputs:
                _add(self._native, path, work.folder)
        else:
            # On a thread, so that an iterable that blocks holds up no page that is ready.
            feed = partial(_feed, self._native, work, settings, self._input_errors)
            start_daemon("spool-inputs", partial(contextvars.copy_context().run, feed))

    def next(self) -> Report | None:
        """Waits for the next report. None at the end, which sets `counts`."""
        while not self._is_answer(report := self._native.next(SLICE)):
            pass
        return report

    async def next_async(self) -> Report | None:
        while not self._is_answer(report := await result_async(self._native.next_task)):
            pass
        return report

    def close(self) -> None:
        """Cancels the rest. Nothing is written once it has returned."""
        self._closed = True
        self._native.abandon()
        if self._bar and self._process == os.getpid():
            self._bar.close()

    def _is_answer(self, report: Report | None) -> bool:
        """Takes note of what the batch gave. False if that only means that it is not ready."""
        if self._bar:
            self._bar.update(*self._native.progress())
        if report:
            self._log.add(report["file"], report["number"], report["warnings"])
        elif not self._closed:
            if not self._native.ended():
                return False
            self.counts = self._native.summary()
            if self._input_errors:
                raise self._input_errors.pop()
        return True


def _add(batch: _native.Batch, found: str | Fetched | Error, folder: str) -> None:
    if isinstance(found, Error):
        batch.add_failure(found.file or "", found.code == "not_found", found.cause)
    elif isinstance(found, Fetched):
        batch.add(found.data, found.name, found.folder)
    elif found:
        batch.add(os.path.join(folder, found), found, "")
    else:  # Joined to the folder, it would stand for all that is in it.
        batch.add_failure("", True, "the name is empty")


def _feed(
    batch: _native.Batch, work: Work, settings: Settings, errors: list[BaseException]
) -> None:
    ahead = 0
    try:
        for position, value in enumerate(work.inputs, 1):
            if isinstance(value, Fetched) and isinstance(work.inputs, list):
                # These are in memory anyway, and waking for each costs more than a small file.
                _add(batch, value, work.folder)
                ahead += len(value.data) + _LEAST_WEIGHT
                if ahead >= _MOST_AHEAD:
                    ahead = 0
                    if not batch.wait_for_room():
                        return
                continue
            for found in expand(value, position, settings):
                _add(batch, found, work.folder)
                if not batch.wait_for_room():
                    return
    except BaseException as error:  # The consumer gets it, after the pages of the earlier inputs.
        errors.append(error)
    finally:
        batch.close()
