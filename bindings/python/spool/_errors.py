"""Why a file or a page failed or may be wrong, and why an optional package is needed."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable
from importlib import import_module

from . import _native

_REMEDIES = {
    "password_required": "give it with password=",
    "too_large": "shrink it with max_side=",
    "timeout": "raise the limit with timeout=",
    "out_of_memory": "raise the limit with max_memory=",
    "name_clash": "tell them apart with root= or name=",
}


class Error(Exception):
    """A file or a page failed.

    Attributes:
        code: A word to branch on, as the command prints it: "not_pdf", "timeout" and so on.
        cause: What went wrong, without the file and the page.
        file: The input, as it was named or found.
        page: The page's number, from 1. None if the whole file failed.
    """

    def __init__(
        self, code: str, cause: str, file: str | None = None, page: int | None = None
    ) -> None:
        Exception.__init__(self, code, cause, file, page)  # OSError would parse them.
        self.code = code
        self.cause = cause
        self.file = file
        self.page = page

    def __str__(self) -> str:
        parts = [self.file, self.page and f"page {self.page}", self.cause]
        message = ": ".join(part for part in parts if part)
        only_for_a_page = self.code == "too_large" and self.page is None
        if (remedy := _REMEDIES.get(self.code)) and not only_for_a_page:
            message += f"; {remedy}"
        return _printable(message)


class NotFoundError(Error, FileNotFoundError):
    """The `Error` whose code is "not_found". It is a `FileNotFoundError` too."""

    def __init__(
        self, code: str, cause: str, file: str | None = None, page: int | None = None
    ) -> None:
        super().__init__(code, cause, file, page)
        self.errno, self.strerror, self.filename = errno.ENOENT, os.strerror(errno.ENOENT), file


def error_of(code: str, cause: str, file: str | None = None, page: int | None = None) -> Error:
    return (NotFoundError if code == "not_found" else Error)(code, cause, file, page)


class WarningLog:
    """Tells the logger "spool" of each kind of warning once for each file."""

    def __init__(self) -> None:
        self._told: dict[tuple[str, str], object] = {}

    def add(self, file: str, page: int | None, warnings: Iterable[str]) -> None:
        for warning in warnings:
            # One step, so that of two threads only one is the first.
            if self._told.setdefault((file, warning), mine := object()) is mine:
                import logging

                place = _printable(f"{file}: page {page}" if page else file)
                meaning = _native.meaning_of(warning)
                logging.getLogger("spool").warning("%s: %s (%s)", place, meaning, warning)


def _printable(text: str) -> str:
    """A file's name may hold escape sequences, or bytes that print() cannot encode."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def require(module: str, package: str, purpose: str) -> None:
    """Says what to install if an optional module is missing."""
    try:
        import_module(module)
    except ModuleNotFoundError as error:
        message = f"{purpose} needs {package}: pip install '{package}'"
        raise ModuleNotFoundError(message, name=error.name) from error
