"""spool.pages: the pages of many inputs, as a stream."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

from ._batch import Batch, Work, prepare
from ._errors import Error
from ._inputs import Inputs
from ._keywords import PagesOptions
from ._options import PAGES_KEYWORDS, Settings, settle
from ._page import Page, make_page

if TYPE_CHECKING:
    from typing_extensions import Unpack


def pages(inputs: Inputs, **options: Unpack[PagesOptions]) -> Pages:
    """Renders pages on every core, for a `for` or an `async for` loop.

    It works a bounded distance ahead of the loop, and leaving the loop cancels the rest.

    Args:
        inputs: A path, a folder, bytes, `(name, bytes)`, a binary file, an fsspec URL, or any
            iterable of them.
        errors: "raise" ends the loop with a `spool.Error` at the first bad file or page. With
            "yield" that comes as a `Page` whose `error` is set, and the loop goes on.
        ordered: With False, pages come as they finish.
        pages: Which pages of each file, from 1: "1-3,7,10-", "last", 5 or [1, 2].
        dpi, width, height, max_side: The size of the images. The default is 150 dpi.
        text: Also extracts the text, and the facts such as `Page.needs_ocr`.
        parts: Also gives these lists, such as ["words", "links"], each as the page's attribute of
            that name. `words=True` is short for the first.
        image: With False there are only the text and the parts, and a keyword that is for the
            picture is refused.
        crop: A part of each page: (x, y, width, height) in points, or a `Box` such as `word.box`.
        format: Encodes each image, for `Page.to_bytes`: "png", "jpeg", "webp" or "tiff".
        password: One password, or several to try.
        jobs, timeout, max_memory, max_pixels: The workers, and the limits for one page.
        progress: Shows a bar on standard error.

    The other keywords are the flags of the spool command, with underscores. None stands for the
    default, and `storage_options` goes to fsspec. Each kind of warning goes to the logger "spool",
    once for each file.

    Raises:
        TypeError: A keyword is unknown, or its value has the wrong type.
        ValueError: A value is out of range, or cannot go with another.
    """
    return Pages(inputs, settle("pages", PAGES_KEYWORDS, options).in_memory())


class Pages:
    """What `spool.pages` returns: an iterator of `Page`, which is also an asynchronous one.

    It starts at the first page that is asked for. Like a generator, it is closed by `close`, by an
    exception and by dropping it. A `with` statement closes it too. Threads may share it.

    After any exception but a `spool.Error`, such as a time-out of `anext`, asking for another page
    raises `RuntimeError`.
    """

    def __init__(self, inputs: Inputs, settings: Settings) -> None:
        self._batch: Batch | None = None
        self._closed = False
        self._interrupted_by = ""
        self._lock = threading.RLock()
        self._settings = settings
        self._work: Work | None = prepare(inputs, settings)

    def close(self) -> None:
        """Cancels the pages that have not been taken."""
        self._closed = True
        self._work = None
        if self._batch:
            self._batch.close()

    def __iter__(self) -> Pages:
        return self

    def __next__(self) -> Page:
        try:
            batch = self._start()
            if batch and (report := batch.next()):
                return self._page_of(report)
        except BaseException as error:
            self._abandon(error)
            raise
        self._finish()
        raise StopIteration

    def __aiter__(self) -> Pages:
        return self

    async def __anext__(self) -> Page:
        try:
            batch = self._start()
            if batch and (report := await batch.next_async()):
                return self._page_of(report)
        except BaseException as error:
            self._abandon(error)
            raise
        self._finish()
        raise StopAsyncIteration

    def __enter__(self) -> Pages:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Pages:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def _start(self) -> Batch | None:
        if self._batch is None:
            with self._lock:
                if self._batch is None and (work := self._work):
                    self._batch = Batch(self._settings, work)
                    if self._closed:  # By another thread, just now.
                        self._batch.close()
        return None if self._closed else self._batch

    def _abandon(self, error: BaseException) -> None:
        if not self._closed and not isinstance(error, Error):
            self._interrupted_by = type(error).__name__
        self.close()

    def _finish(self) -> None:
        self.close()
        if self._interrupted_by:  # Or the pages so far would pass for all of them.
            raise RuntimeError(
                f"the rest of the pages were cancelled by an earlier {self._interrupted_by}; "
                "call spool.pages again"
            )

    def _page_of(self, report: dict[str, Any]) -> Page:
        page = make_page(report, self._settings)
        # Without workers no later page can be made either.
        if page.error and (
            self._settings.errors == "raise" or page.error.code == "worker_unavailable"
        ):
            raise page.error
        return page
