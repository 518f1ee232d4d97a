"""PDF pages as numpy arrays, images and text, on every core and safe from bad files.

For example::

    for page in spool.pages("inbox/", dpi=150, text=True):
        page.to_numpy(), page.text

`pages` streams the pages of many files, `open` gives random access to one, `markdown` gives one as
a string, and `render` writes image files. `spool.pdf2image` stands in for pdf2image, and
`spool.ray` reads on a Ray cluster.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from ._attachment import Attachment
from ._box import Box
from ._document import Document, DocumentPage
from ._document import open as open
from ._errors import Error, NotFoundError
from ._extract import ExtractedFile, Extraction, extract
from ._markdown import markdown
from ._native import version as _version
from ._page import Page
from ._pages import Pages, pages
from ._render import Summary, render
from ._results import (
    Annotation,
    Block,
    Cell,
    Character,
    DocumentMatch,
    FormField,
    Link,
    Match,
    OutlineEntry,
    PlacedImage,
    Word,
)

__version__: str = _version

# `open` is left out, so that a star import does not hide the built-in.
__all__ = [
    "Annotation",
    "Block",
    "Attachment",
    "Box",
    "Cell",
    "Character",
    "Document",
    "DocumentMatch",
    "DocumentPage",
    "Error",
    "ExtractedFile",
    "Extraction",
    "FormField",
    "Link",
    "Match",
    "NotFoundError",
    "OutlineEntry",
    "Page",
    "Pages",
    "PlacedImage",
    "Summary",
    "Word",
    "markdown",
    "extract",
    "pages",
    "render",
]

# Tracebacks then have the public names.
Error.__module__ = NotFoundError.__module__ = __name__

if TYPE_CHECKING:
    from . import pdf2image as pdf2image
    from . import ray as ray
else:

    def __getattr__(name):
        if name in ("pdf2image", "ray"):
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
