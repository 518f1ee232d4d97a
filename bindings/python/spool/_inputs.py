"""The kinds of input. The native batch reads paths and folders; the others are fetched here."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, Protocol

from ._errors import Error, error_of, require
from ._keywords import Path
from ._options import Settings, path_of
from ._urls import is_url, is_web, shown, without_secrets


class Readable(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


Buffer = bytes | bytearray | memoryview
Input = Path | Buffer | Readable | tuple[Path, Buffer | Readable]
Inputs = Input | Iterable[Input]


class Fetched(NamedTuple):
    name: str
    data: bytes
    folder: str = ""
    """Where it lies below the folder that was named: empty, or ending in a slash."""


class Remote(NamedTuple):
    url: str
    size: int
    folder: str = ""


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


def expand(value: Any, position: int, settings: Settings) -> Iterator[str | Fetched | Error]:
    """The local path or the PDFs that an input stands for. `position` counts from 1."""
    if isinstance(value, Fetched | Error):
        yield value
    elif is_url(value):
        for found in find_remote(value, settings):
            yield found if isinstance(found, Error) else fetch(found, settings)
    else:
        yield resolve(value, position, settings)


def resolve(value: Any, position: int, settings: Settings) -> str | Fetched | Error:
    """The same for an input that is one PDF."""
    if is_url(value):
        return fetch(Remote(value, 0), settings)
    if is_path(value):
        return path_of("inputs", value)
    name = getattr(value, "name", None)
    if _is_named(value):
        name, value = path_of("inputs", value[0]), value[1]
    if not isinstance(name, str) or name in ("", "-"):
        name = f"input-{position}"
    elif is_url(name):
        name = shown(name)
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
        return Fetched(name, _read(value, settings))
    except OSError as error:
        return _failure(name, error)


class _BoundedBuffer(io.BytesIO):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._limit = settings.native.max_memory

    def write(self, chunk: Any, /) -> int:
        if 0 < self._limit < self.tell() + len(chunk):
            raise OSError("it is larger than max_memory")
        return super().write(chunk)


def _read(file: Readable, settings: Settings) -> bytes:
    data = _BoundedBuffer(settings)
    while chunk := file.read(16 << 20):
        data.write(chunk)
    return data.getvalue()


def _failure(name: str, error: BaseException) -> Error:
    """`name` may be a URL with its secrets."""
    first = error
    while isinstance(first, FileNotFoundError) and first.__cause__:
        first = first.__cause__
    if type(first).__module__.startswith("aiohttp"):
        error = first  # In a chain of URLs, fsspec calls every fault of HTTP a missing file.
    file = shown(name) if is_url(name) else name
    if isinstance(error, FileNotFoundError):
        return error_of("not_found", "there is no such file", file)
    cause = without_secrets(str(error) or type(error).__name__, name)
    return Error("io", f"cannot read it: {cause}", file)


def file_system(url: str, settings: Settings) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path within it. Raises `Error`."""
    require("fsspec", "fsspec", "a URL")
    import fsspec

    try:
        system, path = fsspec.core.url_to_fs(url, **settings.storage_options)
    except OSError as error:  # Some connect, or open an archive, as they are made.
        raise _failure(url, error) from None
    system.invalidate_cache(path)  # fsspec remembers listings for as long as the process lives.
    return system, path


# Each store has exceptions of its own, so these two catch all. A missing package or a wrong
# storage option is no fault of one file, and is raised by file_system.


def fetch(remote: Remote, settings: Settings) -> Fetched | Error:
    try:
        system, path = file_system(remote.url, settings)
    except Error as error:
        return error
    try:
        if is_web(remote.url):
            from ._web import download

            data = download(system, path, partial(_BoundedBuffer, settings))
        else:
            with system.open(path, "rb") as file:
                data = _read(file, settings)
        return Fetched(shown(remote.url), data, remote.folder)
    except Exception as error:
        return _failure(remote.url, error)


def find_remote(url: str, settings: Settings) -> list[Remote | Error]:
    """The file at a URL, or those that a local folder of the same contents would give."""
    if is_web(url):  # A web server has no folders.
        return [Remote(url, 0)]
    try:
        system, path = file_system(url, settings)
    except Error as error:
        return [error]
    try:
        if (info := system.info(path))["type"] != "directory":
            return [Remote(url, info["size"] or 0)]
        listed = system.find(path, detail=True)
    except Exception as error:
        return [_failure(url, error)]
    start, chained, rest = url.partition("::") if url.count("://") > 1 else (url, "", "")
    start += "" if start.endswith("/") else "/"
    found: list[Remote | Error] = []
    for name in sorted(listed, key=lambda name: name.split("/")):
        below = name.removeprefix(path).lstrip("/")
        # This also keeps a key with ".." from leading out of an output folder.
        hidden = any(part.startswith(".") for part in below.split("/"))
        if below.lower().endswith(".pdf") and not hidden:
            folder = below[: below.rfind("/") + 1]
            found.append(Remote(start + below + chained + rest, listed[name]["size"] or 0, folder))
    return found or [error_of("not_found", "there is no PDF file in this folder", shown(url))]
