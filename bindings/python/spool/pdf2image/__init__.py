"""Stands in for the pdf2image package: changing the import is the whole migration.

    from spool.pdf2image import convert_from_path

It has the same arguments, defaults, image modes, sizes, file names and exceptions. It needs
Pillow, and no Poppler.
"""

from . import exceptions, generators
from ._convert import convert_from_bytes, convert_from_path
from ._info import pdfinfo_from_bytes, pdfinfo_from_path

__all__ = [
    "convert_from_bytes",
    "convert_from_path",
    "exceptions",
    "generators",
    "pdfinfo_from_bytes",
    "pdfinfo_from_path",
]
