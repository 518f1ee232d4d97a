"""spool.extract: the attachments and images of many files."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Literal, NamedTuple

from ._batch import Batch, prepare
from ._errors import Error
from ._inputs import Inputs
from ._keywords import ExtractOptions, Path
from ._options import EXTRACT_KEYWORDS, path_of, settle
from ._urls import is_url

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ExtractedFile(NamedTuple):
    """A file that `spool.extract` has written."""

    file: str
    """The input."""
    page: int | None
    """From 1. None for an attachment of the whole document."""
    kind: Literal["attachment", "image", "mask"]
    name: str | None
    """An attachment's, as the PDF has it."""
    output: str
    size: int


class Extraction(NamedTuple):
    """What `spool.extract` did."""

    files: list[ExtractedFile]
    errors: list[Error]


def extract(
    inputs: Inputs,
    output: Path,
    *,
    images: bool | None = None,
    attachments: bool | None = None,
    **options: Unpack[ExtractOptions],
) -> Extraction:
    """Writes attachments and embedded images, as `spool extract` does. Failures are listed.

    Args:
        inputs: As for `spool.pages`.
        output: A local folder. Each input gets a folder in it.
        images: True asks for them alone, and False leaves them out.
        attachments: Likewise.

    It takes the keywords of `spool.open` too, and `pages`, `root` and `progress`.

    Raises:
        Error: It is useless to go on, as when the disk is full.
    """
    target = path_of("output", output)
    if is_url(target):
        raise ValueError("output: it must be a local folder")
    asked = {"images": images, "attachments": attachments}
    kinds = [k for k in asked if asked[k]] or [k for k in asked if asked[k] is None]
    if not kinds:
        raise ValueError("images and attachments: both are False, so there is nothing to extract")
    settings = settle("extract", EXTRACT_KEYWORDS, options)
    work = prepare(inputs, settings)
    done = Extraction([], [])
    batch = Batch(settings.replace(output=os.path.join(work.folder, target), extract=kinds), work)
    try:
        while report := batch.next():
            if "error" in report:
                done.errors.append(report["error"])
            else:
                report["page"] = report["number"]
                done.files.append(ExtractedFile._make(report[f] for f in ExtractedFile._fields))
    finally:
        batch.close()
    return done
