"""spool.markdown: one PDF as one string."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ._inputs import Input, is_one, resolve
from ._keywords import MarkdownOptions
from ._options import MARKDOWN_KEYWORDS, settle
from ._pages import Pages

if TYPE_CHECKING:
    from typing_extensions import Unpack


def markdown(input: Input, **options: Unpack[MarkdownOptions]) -> str:
    """A PDF as GitHub's Markdown, as `spool text -f markdown` writes it. It uses every core.

    Args:
        input: A path, bytes, `(name, bytes)`, a binary file or an fsspec URL.
        pages: Which pages, from 1: "1-3,7,10-", "last", 5 or [1, 2].
        no_running_heads: Leaves out running heads and feet, such as page numbers.

    It takes the keywords of `spool.open` and `DocumentPage.text` too. For many files, or for each
    page by itself, use `spool.pages(inputs, image=False, text_format="markdown")`.

    Raises:
        Error: The file or one of its pages cannot be read.
    """
    settings = settle("markdown", MARKDOWN_KEYWORDS, options)
    settings = settings.replace(image=False, text=True, text_format="markdown")
    if not is_one(input):
        raise TypeError(f"input: expected one PDF, got {type(input).__name__}; use spool.pages")
    found = resolve(input, 1, settings)
    if isinstance(found, str) and os.path.isdir(found):
        raise ValueError(f"input: {found!r} is a folder; use spool.pages or spool.render")
    inputs: list[Any] = [found]
    with Pages(inputs, settings) as pages:
        texts = [page.text.rstrip("\n") for page in pages]
    return "\n".join(f"{text}\n" for text in texts if text)
