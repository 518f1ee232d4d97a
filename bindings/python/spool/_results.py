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


class Word(Record, unpacks=4):
    """A word of the text. It is also a dict of its fields, for pyarrow, pandas and json."""

    __slots__ = ()
    text: str
    box: Box
    line: int
    """From 0 through the page."""
    block: int
    """From 0 through the page."""
    font: str
    size: float
    """In points, whatever the box is in."""
    bold: bool
    italic: bool
    start: int
    """Where it starts in `page.text`."""
    end: int


class Character(Record):
    """A character of the text, or a letter with its marks."""

    __slots__ = ()
    text: str
    box: Box
    start: int
    """Its place in `page.text`."""


class Cell(Record):
    """A cell of a table. Rows and columns count from 0."""

    __slots__ = ()
    row: int
    column: int
    row_span: int
    column_span: int
    head: bool
    """It names its column or its row."""
    text: str
    box: Box


class Block(Record):
    """A heading, a paragraph, a table or the like."""

    __slots__ = ()
    kind: str
    text: str
    box: Box
    level: int | MaybeNone
    """Of a heading, from 1 to 6. Of a list item, its depth from 1."""
    cells: list[Cell]
    """Of a table, row by row."""
    start: int
    """Its place in `page.text`."""
    end: int


class PlacedImage(Record):
    """Where the page shows an image."""

    __slots__ = ()
    box: Box
    width: int
    """In the image's own pixels."""
    height: int
    dpi: float


class FormField(Record):
    """A field of a form."""

    __slots__ = ()
    name: str
    """In full, with dots between its parts."""
    kind: str
    """One of text, check_box, radio, choice, signature and button."""
    value: str | bool | list[str]
    """A check box's is a bool, and that of a choice of several a list."""
    options: list[str]
    read_only: bool
    box: Box
    label: str
    """What the form calls it for people, as in a tooltip."""
    hidden: bool


class Annotation(Record):
    """A comment or a mark."""

    __slots__ = ()
    kind: str
    """Such as "highlight" or "free_text"."""
    text: str
    author: str
    box: Box
    quoted: str
    """The page's text that it marks."""


class Match(Record):
    """A place where the page has a phrase of `find`."""

    __slots__ = ()
    text: str
    start: int
    """Where it starts in `page.text`."""
    end: int
    boxes: list[Box]
    """One for each line."""


class DocumentMatch(Match):
    """A match, with the number of its page from 1."""

    __slots__ = ()
    page: int


class Link(Record, unpacks=3):
    """A link. It is also a dict of its fields."""

    __slots__ = ()
    box: Box
    page: int | None
    """The number, from 1, of the page that it leads to."""
    uri: str | None
    kind: str
    """One of page, uri, file and named."""
    left: float | None
    """Where on that page it leads, in points from the top left."""
    top: float | None
    zoom: float | None
    """1 is actual size."""
    target: str | None
    """The other file, or the name of the action."""


class OutlineEntry(Record, unpacks=3):
    """A bookmark, which leads somewhere as a `Link` does. It is also a dict of its fields."""

    __slots__ = ()
    title: str
    page: int | None
    """From 1. None if it leads to no page of the document."""
    children: list[OutlineEntry]
    kind: str | None
    uri: str | None
    left: float | None
    top: float | None
    zoom: float | None
    target: str | None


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
    characters: list[Character] | MaybeNone = None
    """With `parts=["characters"]`."""
    blocks: list[Block] | MaybeNone = None
    """With `parts=["blocks"]`."""
    images: list[PlacedImage] | MaybeNone = None
    """With `parts=["images"]`."""
    fields: list[FormField] | MaybeNone = None
    """With `parts=["fields"]`."""
    annotations: list[Annotation] | MaybeNone = None
    """With `parts=["annotations"]`."""
    matches: list[Match] | MaybeNone = None
    """With `find`, in the order of the text."""


class Links(list[Link]):
    """The links that have a page or a URI, as in `spool info`. Calling it gives all links."""

    def __init__(self, links: list[Link]) -> None:
        super().__init__(link for link in links if link.page or link.uri)
        self._all = links

    def __call__(self) -> list[Link]:
        return self._all


class PartReader:
    """The calls that read one part of a page. Their boxes are in points."""

    def words(self, **options: Unpack[TextOptions]) -> list[Word]:
        """The page's words, in the order of its text. It takes `order` and `crop`."""
        return self._part("words", options)

    def characters(self, **options: Unpack[TextOptions]) -> list[Character]:
        """The characters of the page's text, without its white space."""
        return self._part("characters", options)

    def blocks(self, **options: Unpack[TextOptions]) -> list[Block]:
        """The page's headings, paragraphs, tables and so on, in the order of its text."""
        return self._part("blocks", options)

    def images(self, **options: Unpack[TextOptions]) -> list[PlacedImage]:
        """The images that the page shows, in the order of drawing."""
        return self._part("images", options)

    def fields(self, **options: Unpack[TextOptions]) -> list[FormField]:
        """The form fields on the page, each once."""
        return self._part("fields", options)

    def annotations(self, **options: Unpack[TextOptions]) -> list[Annotation]:
        """The page's comments and marks."""
        return self._part("annotations", options)

    @property
    def links(self) -> Links:
        """The page's links, as `links` or `links()`. It raises `Error` if there are too many."""
        return Links(self._part("links", {}))

    def _part(self, name: str, options: TextOptions) -> list[Any]:
        raise NotImplementedError
