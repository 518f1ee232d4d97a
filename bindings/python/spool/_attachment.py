"""A file inside an open PDF."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _native
from ._engine import result, result_async

if TYPE_CHECKING:
    from ._document import Document


class Attachment:
    """An item of `Document.attachments`.

    Attributes:
        name: As the PDF has it, so it is not safe as a path. `spool.extract` makes it so.
        size: In bytes. None if it is damaged or too large, and then `read` says which.
        folders: Those of a portfolio that it is in, from the outermost.
        description: Or None.
        media_type: Such as "text/xml", or None.
        page: From 1, if it is attached to a page or to an annotation on one.
    """

    def __init__(self, document: Document, fields: dict[str, Any]) -> None:
        self.name: str = fields["name"]
        self.size: int | None = fields["size"]
        self.folders: list[str] = fields["folders"]
        self.description: str | None = fields["description"]
        self.media_type: str | None = fields["media_type"]
        self.page: int | None = fields["page"]
        self._document = document
        self._key = (self.name, self.size, fields["too_large"], fields["id"])

    def read(self) -> bytes:
        """All of its bytes.

        Raises:
            Error: It is damaged, or too large.
        """
        return result(self._start)

    async def read_async(self) -> bytes:
        """As `read`, for asyncio."""
        return await result_async(self._start)

    def __repr__(self) -> str:
        return f"<spool.Attachment {self.name!r}, size {self.size}>"

    def _start(self, ticket: _native.Ticket | None) -> _native.Task[bytes]:
        engine, native = self._document._open()
        return engine.read_attachment(native, *self._key, ticket)
