"""A running native batch: its inputs going in, and its reports coming out."""

from __future__ import annotations

import contextvars
import os
from collections.abc import Iterable
from functools import partial
from typing import Any

from . import _native
from ._engine import SLICE, engine_for, start_daemon
from ._errors import Error
from ._inputs import Fetched, expand, is_one, is_path, local_path, resolve, several
from ._options import Settings
from ._progress import ProgressBar


def prepare(inputs: Any, settings: Settings) -> Iterable[Any] | None:
    """Puts the inputs in the settings if all are paths. Otherwise it gives them back, to be fed."""
    inputs = several(inputs)
    sharded = settings["shard"][1] > 1
    if sharded or isinstance(inputs, list | tuple):
        inputs = list(inputs)
        if all(map(is_path, inputs)):
            settings["inputs"] = list(map(local_path, inputs))
            return None
        if sharded:
            raise ValueError("shard: it needs local paths as the inputs")
        for value in inputs:
            if not is_one(value):
                resolve(value, 0, settings)  # It raises.
    settings["inputs"] = []
    return inputs  # type: ignore[no-any-return]


class Batch:
    """Close it, or its inputs are kept alive by the thread that feeds them."""

    def __init__(self, settings: Settings, to_feed: Iterable[Any] | None) -> None:
        self.job = engine_for(settings).batch(settings, to_feed is not None)
        self.counts: tuple[int, int, int] | None = None
        self._process = os.getpid()
        self._bar = ProgressBar() if settings["progress"] else None
        self._input_errors: list[BaseException] = []
        if to_feed is not None:
            # On a thread, so that an iterable that blocks holds up no page that is ready.
            feed = partial(_feed, self.job, to_feed, settings, self._input_errors)
            start_daemon("spool-inputs", partial(contextvars.copy_context().run, feed))

    def poll(self) -> dict[str, Any] | None:
        """The next report, if there is one. At the end it sets `counts`."""
        outcome = self.job.take()
        if self._bar:
            self._bar.update(*self.job.progress())
        if isinstance(outcome, tuple):
            self.counts = outcome
            if self._input_errors:
                raise self._input_errors.pop()
            return None
        return outcome  # type: ignore[no-any-return]

    def done(self) -> bool:
        return self.counts is not None or self.job.ended()

    def next(self) -> dict[str, Any] | None:
        """Waits for the next report. None at the end."""
        while (report := self.poll()) is None and not self.done():
            self.job.wait(SLICE)
        return report

    def close(self) -> None:
        self.job.cancel()
        if self._bar and self._process == os.getpid():
            self._bar.close()


def _feed(
    job: _native.Job, inputs: Iterable[Any], settings: Settings, errors: list[BaseException]
) -> None:
    try:
        for position, value in enumerate(inputs, 1):
            for found in expand(value, position, settings):
                if isinstance(found, Error):
                    job.supply_error(found.file or "", found.code == "not_found", found.cause)
                elif isinstance(found, Fetched):
                    job.supply_bytes(*found)
                else:
                    job.supply_path(found)
                if not job.wait_for_demand():
                    return
    except BaseException as error:  # The consumer gets it, after the pages of the earlier inputs.
        errors.append(error)
    finally:
        job.end_inputs()
