"""The exceptions of pdf2image. The `spool.Error` behind one is its `__cause__`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any


def _theirs(name: str) -> Any:
    """Where pdf2image is installed too, a handler that still names its class catches ours."""
    try:
        return getattr(import_module("pdf2image.exceptions"), name)
    except (ImportError, AttributeError):
        return Exception


if TYPE_CHECKING:
    _PageCount = Exception
    _Syntax = Exception
    _Timeout = Exception
else:
    _PageCount = _theirs("PDFPageCountError")
    _Syntax = _theirs("PDFSyntaxError")
    _Timeout = _theirs("PDFPopplerTimeoutError")


class PopplerNotInstalledError(Exception):
    """Never raised, as spool needs no Poppler."""


class PDFInfoNotInstalledError(PopplerNotInstalledError):
    """Never raised, as spool needs no Poppler."""


class PDFPageCountError(_PageCount):
    """The file does not open: it is missing, locked, damaged or no PDF."""


class PDFSyntaxError(_Syntax):
    """A page cannot be drawn. With `strict`, also a page with signs of damage."""


class PDFPopplerTimeoutError(_Timeout):
    """The call took longer than its `timeout`."""
