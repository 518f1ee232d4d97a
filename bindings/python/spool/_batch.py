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
from ._inputs import Fetched, expand, is_path, is_url, local_path, resolve, several
from ._options import Settings
from ._progress import ProgressBar


def prepare(inputs: Any, settings: Settings) -> Iterable[Any] | None:
    """Puts the inputs in the settings if all are paths. Otherwise it gives them back, to be fed.

    It takes all that the caller may change later: the current folder, and what a list holds.
    """
    settings["base"] = _current_base()
    inputs = several(inputs)
    sharded = settings["shard"][1] > 1
    if sharded or isinstance(inputs, list | tuple):
        inputs = list(inputs)
        if all(map(is_path, inputs)):
            settings["inputs"] = list(map(local_path, inputs))
            return None
        if sharded:
            raise ValueError("shard: it needs local paths as the inputs")
        inputs = [
            value if is_url(value) or is_path(value) else resolve(value, position, settings)
            for position, value in enumerate(inputs, 1)
        ]
    settings["inputs"] = []
    return inputs  # type: ignore[no-any-return]


def _current_base() -> str:
    """The current folder, spelled so oddly that it can be told from a part of the caller's path."""
    try:
        folder = os.getcwd()
    except FileNotFoundError:
        folder = os.devnull  # Nothing lies below this either.
    return os.path.join(folder, os.curdir, os.curdir, "")


def _below(base: str, path: str) -> str:
    return path and os.path.join(base, path)


class Batch:
    """Close it, or its inputs are kept alive by the thread that feeds them."""

    def __init__(self, settings: Settings, to_feed: Iterable[Any] | None) -> None:
        self._base: str = settings["base"]
        folder = os.path.normpath(self._base)
        paths: Settings = {key: _below(folder, settings[key]) for key in ("output", "root")}
        paths["inputs"] = [_below(self._base, path) for path in settings["inputs"]]
        self.job = engine_for(settings).batch(settings | paths, to_feed is not None)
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
        try:
            outcome = self.job.take()
        except Error as error:
            raise self._as_named(error) from None
        if self._bar:
            self._bar.update(*self.job.progress())
        if isinstance(outcome, tuple):
            self.counts = outcome
            if self._input_errors:
                raise self._input_errors.pop()
            return None
        if outcome:
            outcome["file"] = outcome["file"].removeprefix(self._base)
            if "error" in outcome:
                outcome["error"] = self._as_named(outcome["error"])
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

    def _as_named(self, error: Error) -> Error:
        """The error, with its inputs spelled as the caller gave them."""
        file = error.file and error.file.removeprefix(self._base)
        return Error(error.code, error.cause.replace(self._base, ""), file, error.page)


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
                    job.supply_path(_below(settings["base"], found))
                if not job.wait_for_demand():
                    return
    except BaseException as error:  # The consumer gets it, after the pages of the earlier inputs.
        errors.append(error)
    finally:
        job.end_inputs()
