"""Downloads over HTTP. Through fsspec's `open`, every fault would read as a missing file."""

from __future__ import annotations

import asyncio
import io
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import aiohttp

_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
# Seconds before each further try. A server's Retry-After may lengthen one, up to the limit.
_PAUSES = (0.25, 1.0)
_LONGEST_PAUSE = 10.0
# In seconds. aiohttp's own limit is on the whole download, which a large file may rightly pass.
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=30, sock_read=300)


def with_timeout(options: dict[str, Any]) -> dict[str, Any]:
    """The storage options of HTTP, with our limits unless they have their own."""
    return options | {"client_kwargs": {"timeout": _TIMEOUT, **options.get("client_kwargs", {})}}


def download(system: Any, url: str, new_buffer: Callable[[], io.BytesIO]) -> bytes:
    """Gets the file in one request, which needs no ranges, and tries again after a passing fault."""
    pauses = iter(_PAUSES)
    while True:
        try:
            system.get_file(url, buffer := new_buffer())
            return buffer.getvalue()
        except (aiohttp.ClientError, asyncio.TimeoutError) as error:
            if not _may_pass(error) or (pause := next(pauses, None)) is None:
                raise OSError(_cause_of(error)) from None
            asked = (getattr(error, "headers", None) or {}).get("Retry-After", "")
            time.sleep(min(max(pause, int(asked) if asked.isdecimal() else 0), _LONGEST_PAUSE))


def check(system: Any, url: str) -> None:
    """Raises what `download` would, if the server does not start to send the file."""

    class Started(Exception):
        pass

    class Nowhere(io.BytesIO):
        def write(self, chunk: Any, /) -> int:
            raise Started

    with suppress(Started):
        download(system, url, Nowhere)


def _may_pass(error: Exception) -> bool:
    if isinstance(error, aiohttp.ClientResponseError):
        return error.status in _PASSING_STATUSES
    return not isinstance(error, aiohttp.ClientSSLError | aiohttp.InvalidURL)


def _cause_of(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientResponseError) and error.status >= 400:
        return f"the server answered {error.status} {error.message}".strip()
    return str(error) or type(error).__name__
