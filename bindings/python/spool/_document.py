"""spool.open: random access to one PDF."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, overload

from . import _native
from ._attachment import Attachment
from ._engine import engine_for, result, result_async, results
from ._errors import Error, WarningLog
from ._inputs import Input, resolve
from ._keywords import ImageOptions, OpenOptions, TextOptions
from ._options import IMAGE_KEYWORDS, OPEN_KEYWORDS, TEXT_KEYWORDS, Settings, settle
from ._page import Page, make_page
from ._remote import Remote
from ._results import DocumentMatch, OutlineEntry, PartReader
from ._values import FieldValues, Values, field_values, rows_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def open(input: Input, **options: Unpack[OpenOptions]) -> Document:
    """Opens a path, bytes, `(name, bytes)`, a binary file or an fsspec URL.

    It takes these keywords of `spool.pages`: password, password_file, storage_options, jobs,
    timeout, max_memory, max_pixels, font_dir, sandbox, cancel_grace and nice.

    Raises:
        Error: The file does not open. If it is missing, this is a `FileNotFoundError` too.
    """
    return open_with(input, settle("open", OPEN_KEYWORDS, options))


def open_with(input: Input | Remote | Error, settings: Settings) -> Document:
    found = resolve(input, 1, settings)
    if isinstance(found, Error):
        raise found
    if isinstance(found, str):
        return Document(found, os.path.join(os.getcwd(), found), settings)
    return Document(found.name, found.data, settings)


def _version_of(source: str | bytes) -> tuple[int, int] | None:
    try:
        status = os.stat(source) if isinstance(source, str) else None
    except OSError:
        return None
    return status and (status.st_size, status.st_mtime_ns)


class Document(Sequence["DocumentPage"]):
    """An open PDF, which is a sequence of its pages. `spool.open` makes one.

    Any thread may use it. After a fork or pickling it opens its file again, when it needs to.

    Attributes:
        file: The input, as it was named.
        metadata: Those of Title, Author, Subject, Keywords, Creator, Producer, CreationDate and
            ModDate that are set.
        outline: The table of contents.
        encrypted: True also if it opened without a password.
        pdf_version: Such as "1.7".
        warnings: Why its pages may be wrong, such as "xfa"; or "outline_truncated".
    """

    def __init__(self, file: str, source: str | bytes, settings: Settings) -> None:
        self.file = file
        self._source: str | bytes | None = source
        self._version = _version_of(source)
        self._settings = settings
        self._opened: tuple[int, _native.Engine, _native.Document] | None = None
        _, native = self._open(again=False)
        self._count = native.page_count()
        self.metadata = native.metadata()
        self.outline: list[OutlineEntry] = native.outline()
        self.encrypted = native.encrypted()
        self.pdf_version = native.pdf_version()
        self.warnings = tuple(native.warnings())
        self._log = WarningLog()
        self._log.add(file, None, self.warnings)
        if native.outline_truncated():
            self.warnings += ("outline_truncated",)

    @cached_property
    def attachments(self) -> list[Attachment]:
        """The files inside it, also those of annotations and of a portfolio."""
        engine, native = self._open()
        return [Attachment(self, found) for found in result(partial(engine.attachments, native))]

    def close(self) -> None:
        """Lets go of the file. Pages that have been made, or are under way, are not affected."""
        self._source = self._opened = None

    def find(
        self, phrase: str | Iterable[str], **options: Unpack[TextOptions]
    ) -> list[DocumentMatch]:
        """The places of a phrase, or of several, on all pages. It uses every core.

        It ignores case, and looks across line ends, hyphens and ligatures. Boxes are in points.

        Raises:
            Error: A page cannot be read.
        """
        settings = settle("find", TEXT_KEYWORDS, options).replace(image=False, find=phrase)
        return [
            DocumentMatch(*match, page.number)
            for page in self._made_pages(settings)
            for match in page.matches or ()
        ]

    def _made_pages(self, settings: Settings) -> Iterator[Page]:
        made = results(partial(page._start, settings) for page in self)
        return (page._page_of(one, settings) for page, one in zip(self, made, strict=True))

    def fill(self, values: Values, flatten: bool = False) -> bytes:
        """A new PDF whose form has these values, by their fields' full names.

        `flatten` makes them part of the pages, and removes the form. This document never changes.

        Raises:
            Error: Its code is "invalid_value" if the form refuses a name or a value.
        """
        return result(partial(self._start_fill, field_values(values), flatten))

    async def fill_async(self, values: Values, flatten: bool = False) -> bytes:
        """As `fill`, for asyncio."""
        return await result_async(partial(self._start_fill, field_values(values), flatten))

    def fill_each(self, rows: Iterable[Values], flatten: bool = False) -> Iterator[bytes]:
        """As `fill` for each row, in order and on all cores. It reads only a few rows ahead.

        Raises:
            Error: A row has failed, after all before it were given. They count from 1.
        """
        starts = (
            partial(self._start_fill, field_values(row, f"row {number}: "), flatten)
            for number, row in enumerate(rows_of(rows), 1)
        )
        given = 0
        try:
            for copy in results(starts):
                given += 1
                yield copy
        except Error as error:
            raise Error(error.code, f"row {given + 1}: {error.cause}", error.file) from None

    def _start_fill(
        self, values: FieldValues, flatten: bool, ticket: _native.Ticket | None
    ) -> _native.Task[bytes]:
        engine, native = self._open()
        return engine.fill(native, values, bool(flatten), ticket)

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> DocumentPage: ...
    @overload
    def __getitem__(self, index: slice) -> list[DocumentPage]: ...
    def __getitem__(self, index: int | slice) -> DocumentPage | list[DocumentPage]:
        indexes = range(self._count)
        if isinstance(index, slice):
            return [DocumentPage(self, i) for i in indexes[index]]
        if not -self._count <= operator.index(index) < self._count:
            raise IndexError(f"index {index} is out of range for {self._count} pages")
        return DocumentPage(self, indexes[index])

    def __enter__(self) -> Document:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": None}

    def __repr__(self) -> str:
        return f"<spool.Document {self.file!r}, {self._count} pages>"

    def _open(self, again: bool = True) -> tuple[_native.Engine, _native.Document]:
        """The document in this process's workers."""
        source, opened = self._source, self._opened
        if source is None:
            raise ValueError(f"{self!r} is closed")
        if opened is None or opened[0] != os.getpid():
            engine = engine_for(self._settings)
            native = result(partial(engine.open, self.file, source, self._settings.native))
            if again and _version_of(source) != self._version:
                raise Error("io", "the file has changed since it was opened", self.file)
            opened = self._opened = (os.getpid(), engine, native)
        return opened[1:]


class DocumentPage(PartReader):
    """A page of a `Document`, yet to be drawn.

    Attributes:
        number: From 1.
    """

    def __init__(self, document: Document, index: int) -> None:
        self._document = document
        self._known_info: Page | None = None
        self.number = index + 1

    def render(self, **options: Unpack[ImageOptions]) -> Page:
        """Draws the page. It takes the keywords of `spool.pages` for picture, text and parts."""
        return self._make(settle("render", IMAGE_KEYWORDS, options).in_memory())

    async def render_async(self, **options: Unpack[ImageOptions]) -> Page:
        """As `render`, for asyncio. Cancelling the task cancels the page."""
        return await self._make_async(settle("render_async", IMAGE_KEYWORDS, options).in_memory())

    def text(self, **options: Unpack[TextOptions]) -> str:
        """The page's text. For its facts and warnings too, use `render(image=False)`."""
        settings = settle("text", TEXT_KEYWORDS, options)
        return self._make(settings.replace(image=False, text=True)).text

    async def text_async(self, **options: Unpack[TextOptions]) -> str:
        """As `text`, for asyncio."""
        settings = settle("text_async", TEXT_KEYWORDS, options)
        return (await self._make_async(settings.replace(image=False, text=True))).text

    @property
    def size(self) -> tuple[float, float]:
        """The width and height in points, as the page is shown."""
        return self._document._open()[1].page_size(self.number - 1)

    @property
    def label(self) -> str | None:
        """What the document calls the page, such as "iv"."""
        return self._info.label

    @property
    def rotation(self) -> int:
        """The page's own rotation, in degrees clockwise."""
        return self._info.rotation

    def __repr__(self) -> str:
        document = self._document
        return f"<spool.DocumentPage {document.file!r} page {self.number} of {len(document)}>"

    def _repr_png_(self) -> bytes:
        """The picture that Jupyter shows."""
        return self.render(dpi=96, max_side=2000, format="png").to_bytes()

    @property
    def _info(self) -> Page:
        if self._known_info is None:
            self._known_info = self._make(Settings().replace(image=False))
        return self._known_info

    def _part(self, name: str, options: TextOptions) -> list[Any]:
        page = self._make(settle(name, TEXT_KEYWORDS, options).replace(image=False, parts=name))
        if getattr(page, f"{name}_truncated", False):
            raise Error("too_large", f"it has too many {name}", page.file, page.number)
        return list(getattr(page, name))

    def _make(self, settings: Settings) -> Page:
        return self._page_of(result(partial(self._start, settings)), settings)

    async def _make_async(self, settings: Settings) -> Page:
        return self._page_of(await result_async(partial(self._start, settings)), settings)

    def _start(
        self, settings: Settings, ticket: _native.Ticket | None
    ) -> _native.Task[_native.Page]:
        engine, native = self._document._open()
        return engine.page(native, self.number - 1, settings.native, ticket)

    def _page_of(self, made: _native.Page, settings: Settings) -> Page:
        document = self._document
        place = {"file": document.file, "number": self.number, "page_count": len(document)}
        page = make_page({"_made": made, **place}, settings)
        document._log.add(page.file, page.number, page.warnings)
        return page
