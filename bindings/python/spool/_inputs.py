"""The kinds of input. The native batch reads paths and folders; the others become bytes here."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from ._errors import Error
from ._keywords import Path
from ._options import Settings, path_of
from ._remote import Fetched, Remote, failure, fetch, find_remote, read_whole
from ._urls import is_url, shown


class Readable(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


Buffer = bytes | bytearray | memoryview
Input = Path | Buffer | Readable | tuple[Path, Buffer | Readable]
Inputs = Input | Iterable[Input]


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and not is_url(value)


def _is_file(value: object) -> bool:
    return hasattr(value, "read") and not isinstance(value, os.PathLike)


def _is_named(value: object) -> bool:
    return (
        isinstance(value, tuple)
        and len(value) == 2
        and isinstance(value[0], str | os.PathLike)
        and (isinstance(value[1], Buffer) or _is_file(value[1]))
    )


def is_one(value: object) -> bool:
    # A path may have a read method of its own, and a file object is an iterable of lines.
    simple = isinstance(value, str | os.PathLike | Buffer)
    return simple or hasattr(value, "read") or _is_named(value)


def several(inputs: Any) -> Iterable[Any]:
    if is_one(inputs):
        return [inputs]
    if not isinstance(inputs, Iterable):
        raise _wrong_kind(inputs)
    return inputs


def _wrong_kind(value: object) -> TypeError:
    kinds = "a path, a URL, bytes, a binary file, (name, bytes) or (name, file)"
    return TypeError(f"inputs: expected {kinds}, got {type(value).__name__}")


def _well_formed(name: str) -> str:
    """On Windows the library takes only UTF-8, which cannot spell half a surrogate pair."""
    return name.encode(errors="backslashreplace").decode() if sys.platform == "win32" else name


def expand(value: Any, position: int, settings: Settings) -> Iterator[str | Fetched | Error]:
    """The local path or the PDFs that an input stands for. `position` counts from 1."""
    if is_url(value):
        for found in find_remote(value, settings):
            yield found if isinstance(found, Error) else fetch(found, settings)
    else:
        yield resolve(value, position, settings)


def resolve(value: Any, position: int, settings: Settings) -> str | Fetched | Error:
    """The same for an input that is one PDF."""
    if isinstance(value, Fetched | Error):
        return value
    if is_url(value) or isinstance(value, Remote):
        return fetch(value if isinstance(value, Remote) else Remote(value), settings)
    if is_path(value):
        path = path_of("inputs", value)
        if (whole := _well_formed(path)) != path:
            return Error("io", "its name is not valid Unicode; give it as an open file", whole)
        return path
    name = getattr(value, "name", None)
    if _is_named(value):
        name, value = path_of("inputs", value[0]), value[1]
    if not isinstance(name, str) or name in ("", "-"):
        name = f"input-{position}"
    elif is_url(name):
        name = shown(name)
    name = _well_formed(name)
    if isinstance(value, Buffer):
        return Fetched(name, bytes(value))
    if not hasattr(value, "read"):
        raise _wrong_kind(value)
    if isinstance(value, io.TextIOBase):
        raise TypeError("inputs: the file is open as text; open it with 'rb'")
    try:
        # A PDF is a whole file, wherever the last reader or writer left off.
        if getattr(value, "seekable", bool)():
            value.seek(0)
        return Fetched(name, read_whole(value, settings))
    except OSError as error:
        return failure(name, error)
