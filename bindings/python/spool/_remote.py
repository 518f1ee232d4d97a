"""Finding and fetching the files at fsspec URLs."""

from __future__ import annotations

import errno
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ._errors import Error, error_of, require
from ._options import Settings
from ._urls import is_url, is_web, links_of, plain, shown, without_secrets

T = TypeVar("T")

_WILDCARD = re.compile(r"[*?\[]")


class Fetched(NamedTuple):
    name: str
    data: bytes
    folder: str = ""
    """Where it lies below the folder that was named: empty, or ending in a slash."""


class Remote(NamedTuple):
    url: str
    """As the caller gave it, with its secrets."""
    name: str = ""
    """What is shown of a file that was found below `url`."""
    path: str = ""
    """Where that lies in the file system of `url`. Not every such path can be spelled in a URL."""
    folder: str = ""

    @property
    def shown(self) -> str:
        return self.name or shown(self.url)


class _BoundedBuffer(io.BytesIO):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._limit = settings.native.max_memory

    def write(self, chunk: Any, /) -> int:
        if 0 < self._limit < self.tell() + len(chunk):
            raise OSError("it is larger than max_memory")
        return super().write(chunk)


def read_whole(file: Any, settings: Settings) -> bytes:
    data = _BoundedBuffer(settings)
    while chunk := file.read(16 << 20):
        data.write(chunk)
    return data.getvalue()


def failure(name: str, error: BaseException, url: str = "") -> Error:
    """`name` is shown as it is. `url` has the secrets that the error may quote."""
    if isinstance(error, FileNotFoundError):
        return error_of("not_found", "there is no such file", name)
    cause = without_secrets(str(error) or type(error).__name__, url)
    return Error("io", f"cannot read it: {cause}", name)


def _protocols_of(system: Any) -> set[str]:
    return {system.protocol} if isinstance(system.protocol, str) else set(system.protocol)


def is_flat(system: Any) -> bool:
    """Whether it is a store of objects, which has keys and no folders."""
    return not _protocols_of(system).isdisjoint({"s3", "gs", "abfs", "oss"})


def file_system(url: str, settings: Settings) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path within it. Raises `Error`."""
    require("fsspec", "fsspec", "a URL")
    try:
        connect = partial(_connect, url, settings.storage_options)
        system, path = _with_true_cause(url, settings, connect)
    except (ImportError, TypeError):  # No fault of one file, and neither is a wrong URL or option.
        raise
    except ValueError as error:
        raise ValueError(without_secrets(str(error), url)) from None
    except Exception as error:  # Some connect, or open an archive, as they are made.
        raise failure(shown(url), error, url) from None
    system.invalidate_cache(path)  # fsspec remembers listings for as long as the process lives.
    return system, path


def _connect(url: str, options: dict[str, Any]) -> tuple[Any, str]:
    from inspect import signature

    import fsspec

    *outer, last = links_of(url)
    protocol = last.partition("://")[0]
    if is_web(last):
        from ._web import with_timeout

        if not outer:
            return fsspec.filesystem(protocol.lower(), **with_timeout(options)), url
        options = options | {protocol: with_timeout(options.get(protocol, {}))}
    elif "::" in url and not outer:
        # fsspec takes any "::" for a chain, but only a system that opens a file ("fo") starts one.
        kind = fsspec.get_filesystem_class(protocol)
        if "fo" not in signature(kind.__init__).parameters:
            head, slash, key = url.partition("://")[2].partition("/")
            masked = f"{protocol}://{head}{slash}" + key.replace("::", "\0")
            system = kind(**kind._get_kwargs_from_urls(masked) | options)
            return system, kind._strip_protocol(masked).replace("\0", "::")
    system, path = fsspec.core.url_to_fs(url, **options)
    return system, path


def _with_true_cause(url: str, settings: Settings, action: Callable[[], T]) -> T:
    """In a chain, fsspec calls every fault of HTTP a missing file, so this asks the server."""
    *outer, last = links_of(url)
    try:
        return action()
    except Exception:
        if not (outer and is_web(last)):
            raise
    from ._web import check

    check(*_connect(last, settings.storage_options.get(last.partition(":")[0], {})))
    return action()  # The fault may have passed.


# Each store has exceptions of its own, so what follows catches all.


def fetch(remote: Remote, settings: Settings) -> Fetched | Error:
    def read() -> bytes:
        if is_web(remote.url):
            from ._web import download

            return download(system, remote.path or path, partial(_BoundedBuffer, settings))
        with system.open(remote.path or path, "rb") as file:
            return read_whole(file, settings)

    try:
        system, path = file_system(remote.url, settings)
    except Error as error:
        return error_of(error.code, error.cause, remote.shown)
    try:
        return Fetched(remote.shown, _with_true_cause(remote.url, settings, read), remote.folder)
    except Exception as error:
        return failure(remote.shown, error, remote.url)


def find_remote(url: str, settings: Settings) -> list[Remote | Error]:
    """The file at a URL, those that a local folder of the same contents would give, or a glob's."""
    if is_web(url) and ("*" not in url or "?" in url):  # A web server has no folders.
        return [Remote(url)]
    try:
        system, path = file_system(url, settings)
    except Error as error:
        return [error]
    if is_web(url):
        return _find_linked(system, url)
    if is_web(path):  # It is behind a cache.
        return [Remote(url)]
    pattern = ""
    try:
        try:
            if system.info(path)["type"] != "directory":
                return [Remote(url)]
        except OSError as error:
            # To a disk of Windows, a name with a wildcard is not missing but invalid.
            absent = isinstance(error, FileNotFoundError) or error.errno == errno.EINVAL
            if not (absent and (wildcard := _WILDCARD.search(path))):
                raise
            start = path.rfind("/", 0, wildcard.start()) + 1
            path, pattern = path[:start], path[start:]
        found = list(_find_below(system, path, pattern, url))
    except Exception as error:
        return [failure(shown(url), error, url)]
    cause = "no file matches it" if pattern else "there is no PDF file in this folder"
    return found or [error_of("not_found", cause, shown(url))]


def _find_linked(system: Any, url: str) -> list[Remote | Error]:
    """The matches among the links of a web server's index. If none, the "*" is just a character."""
    try:
        links = sorted(link for link in system.glob(url) if is_url(link) and link[-1] != "/")
    except FileNotFoundError:
        links = []
    except Exception as error:
        return [failure(shown(url), error, url)]
    return [Remote(link) for link in links or [url]]


def _find_below(system: Any, top: str, pattern: str, url: str) -> Iterator[Remote | Error]:
    from fsspec.utils import glob_translate

    def name_of(below: str) -> str:
        links = links_of(url)
        first = next(i for i, link in enumerate(links) if "://" in link)
        start = plain(links[first].removesuffix(pattern))
        names = [shown(link) for link in links]
        names[first] = start + ("" if start.endswith("/") else "/") + below
        return "::".join(names)

    wanted = re.compile(glob_translate(pattern) if pattern else r"(?is).*\.pdf\Z")
    steps = pattern.split("/")

    def may_hold_matches(folder: str) -> bool:
        depth = folder.count("/") + 1
        if not pattern or "**" in steps[:depth]:
            return True
        return depth < len(steps) and bool(
            re.match(glob_translate("/".join(steps[:depth])), folder)
        )

    def walk(folder: str) -> Iterator[Remote | Error]:
        entries = _entries(system, folder)
        for path in sorted(entries, key=lambda path: path.split("/")):
            below = path.lstrip("/").removeprefix(top.strip("/")).strip("/")
            # This also keeps a key with ".." from leading out of an output folder.
            if not below or any(step.startswith(".") for step in below.split("/")):
                continue
            if entries[path]["type"] != "directory":
                if wanted.match(below):
                    yield Remote(url, name_of(below), path, below[: below.rfind("/") + 1])
            elif not entries[path].get("islink") and may_hold_matches(below):
                try:
                    yield from walk(path)
                except Exception as error:
                    cause = without_secrets(str(error) or type(error).__name__, url)
                    yield Error("io", f"cannot read the folder: {cause}", name_of(below))

    return walk(top)


def _entries(system: Any, folder: str) -> dict[str, Any]:
    """What a folder holds, by path. Of a flat store it is all the files below it."""
    system.invalidate_cache(folder)
    if is_flat(system):  # Elsewhere `find` skips in silence what it cannot list.
        return dict(system.find(folder, detail=True))
    entries = {entry["name"].rstrip("/"): entry for entry in system.ls(folder, detail=True)}
    entries.pop(folder.rstrip("/"), None)
    if not entries and "ftp" in _protocols_of(system):  # Its `ls` calls a refused folder empty.
        system.ftp.dir(folder, lambda line: None)
    return entries
