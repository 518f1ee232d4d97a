"""Why a file or a page failed, and why an optional package is needed."""

from __future__ import annotations

from importlib import import_module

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
        super().__init__(code, cause, file, page)
        self.code = code
        self.cause = cause
        self.file = file
        self.page = page

    def __str__(self) -> str:
        parts = [self.file, self.page and f"page {self.page}", self.cause]
        message = ": ".join(part for part in parts if part)
        if remedy := _REMEDIES.get(self.code):
            message += f"; {remedy}"
        # A file's name may hold escape sequences, or bytes that print() cannot encode.
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)


def require(module: str, package: str, purpose: str) -> None:
    """Says what to install if an optional module is missing."""
    try:
        import_module(module)
    except ModuleNotFoundError as error:
        message = f"{purpose} needs {package}: pip install '{package}'"
        raise ModuleNotFoundError(message, name=error.name) from error
