"""The types of what is read from a PDF.

The values come from the lists of fields in include/spool/pdf/parts.hpp. A new field or part is
declared here alone to be an attribute of Page, and a test holds the two together.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._box import Box
from ._keywords import TextOptions
from ._record import Record

if TYPE_CHECKING:
    from typing_extensions import Unpack

# In a union, it stands for a None that the caller knows of, having chosen the options. A type
# checker then neither demands a test for None nor rejects one.
MaybeNone = Any


class Word(Record):
    """A word of the text. It is also a dict of its fields, for pyarrow, pandas and json."""

    __slots__ = ()
    text: str
    box: Box
    line: int
    """From 0 through the page."""
    block: int
    """From 0 through the page."""


class Link(Record):
    """A link, which has either a page or a URI. It is also a dict of its fields."""

    __slots__ = ()
    box: Box
    page: int | None
    """The number, from 1, of the page that it leads to."""
    uri: str | None


class OutlineEntry(Record):
    """A bookmark. It is also a dict of its fields."""

    __slots__ = ()
    title: str
    page: int | None
    """From 1. None if it leads to no page of the document."""
    children: list[OutlineEntry]


class Content:
    """What is read from a page. What was not asked for is None, as is all of a page that failed."""

    size: tuple[float, float] | MaybeNone = None
    """The width and height of the whole page in points, after its own rotation."""
    label: str | None = None
    """What the document calls the page, such as "iv"."""
    rotation: int | MaybeNone = None
    """The page's own rotation, in degrees clockwise."""
    needs_ocr: bool | MaybeNone = None
    """True if the page shows writing that its text does not hold. It comes with the text."""
    image_coverage: float | MaybeNone = None
    """The share of the page that images cover, from 0 to 1. It comes with the text."""
    image_dpi: float | None = None
    """The resolution of the largest image, if there is one. It comes with the text."""
    invisible_chars: int | MaybeNone = None
    """Characters that are drawn without ink, as in an OCR layer. It comes with the text."""
    unmapped_chars: int | MaybeNone = None
    """Glyphs whose letters the file does not name. It comes with the text."""
    hidden_chars: int | MaybeNone = None
    """Characters that no reader sees, and that the text leaves out. It comes with the text."""
    text: str | MaybeNone = None
    """With `text`, `words`, `only="needs-ocr"` or `image=False`."""
    words: list[Word] | MaybeNone = None
    """With `words=True` or `parts=["words"]`, in the order of the text."""
    links: list[Link] | MaybeNone = None
    """With `parts=["links"]`."""
    links_truncated: bool | MaybeNone = None
    """True if the page has more links than spool reads."""


class Links(list[Link]):
    """A list that gives itself when it is called, so that `links()` reads like the other parts."""

    def __call__(self) -> list[Link]:
        return self


class PartReader:
    """The calls that read one part of a page. Their boxes are in points."""

    def words(self, **options: Unpack[TextOptions]) -> list[Word]:
        """The page's words, in the order of its text. It takes `order` and `crop`."""
        return self._part("words", options)

    @property
    def links(self) -> Links:
        """The page's links, as `links` or `links()`. It raises `Error` if there are too many."""
        return Links(self._part("links", {}))

    def _part(self, name: str, options: TextOptions) -> list[Any]:
        raise NotImplementedError
