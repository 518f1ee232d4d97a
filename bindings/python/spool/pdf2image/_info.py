"""pdfinfo's lines, from what spool knows of a document."""

from __future__ import annotations

import os
import re
from datetime import datetime, timedelta, timezone
from typing import Any

from .._document import Document, DocumentPage, open
from .._errors import Error
from .._keywords import OpenOptions, Path
from .exceptions import PDFPageCountError, PDFPopplerTimeoutError


def pdfinfo_from_path(
    pdf_path: Path,
    userpw: str | None = None,
    ownerpw: str | None = None,
    poppler_path: Path | None = None,
    rawdates: bool = False,
    timeout: float | None = None,
    first_page: int | None = None,
    last_page: int | None = None,
) -> dict[str, Any]:
    """The document's metadata, and Pages, Encrypted, Page size, Page rot, File size, PDF version.

    With `last_page` it has the size and rotation of each page. `poppler_path` is ignored.
    """
    with open_or_raise(pdf_path, open_options(userpw, ownerpw, timeout)) as document:
        return _describe(document, os.path.getsize(pdf_path), rawdates, first_page, last_page)


def pdfinfo_from_bytes(
    pdf_bytes: bytes,
    userpw: str | None = None,
    ownerpw: str | None = None,
    poppler_path: Path | None = None,
    rawdates: bool = False,
    timeout: float | None = None,
    first_page: int | None = None,
    last_page: int | None = None,
) -> dict[str, Any]:
    """As `pdfinfo_from_path`, for a PDF in memory."""
    with open_or_raise(pdf_bytes, open_options(userpw, ownerpw, timeout)) as document:
        return _describe(document, len(pdf_bytes), rawdates, first_page, last_page)


def open_options(userpw: str | None, ownerpw: str | None, timeout: float | None) -> OpenOptions:
    return {"password": [word for word in (userpw, ownerpw) if word], "timeout": timeout}


def open_or_raise(pdf: Path | bytes, options: OpenOptions) -> Document:
    try:
        return open(pdf, **options)
    except Error as error:
        if error.code == "worker_unavailable":
            raise
        if error.code == "timeout":
            raise PDFPopplerTimeoutError(str(error)) from error
        raise PDFPageCountError(f"Unable to get page count.\n{error}") from error


def _describe(
    document: Document, size: int, rawdates: bool, first: int | None, last: int | None
) -> dict[str, Any]:
    info: dict[str, Any] = {
        key: _local_time(value) if key.endswith("Date") and not rawdates else value.strip()
        for key, value in document.metadata.items()
    }
    info["Pages"] = len(document)
    info["Encrypted"] = "yes" if document.encrypted else "no"
    for page in document[max(first or 1, 1) - 1 : last or 1]:
        name = f"Page {page.number:4}" if last else "Page"
        try:
            info[f"{name} size"] = _paper(page)
            info[f"{name} rot"] = str(page.rotation)
        except Error:
            continue  # A damaged page does not hide what is known of the rest.
    info["File size"] = f"{size} bytes"
    info["PDF version"] = document.pdf_version
    return info


def _paper(page: DocumentPage) -> str:
    width, height = page.size[::-1] if page.rotation % 180 else page.size
    size = f"{width:g} x {height:g} pts"
    short, long = sorted((width, height))
    if abs(short - 612) < 1 and abs(long - 792) < 1:
        return f"{size} (letter)"
    for number in range(7):
        # A0 is a square metre, and each size is half of the one before.
        side = 72 / 0.0254 * 2 ** (0.25 - number / 2)
        if max(abs(long - side), abs(short - side / 2**0.5)) < side * 0.003:
            return f"{size} (A{number})"
    return size


def _local_time(date: str) -> str:
    """From a PDF's D:YYYYMMDDHHmmSS+HH'mm', of which all but the year is optional."""
    found = re.match(r"(?:D:)?(\d{4})" + r"(\d\d)?" * 5 + r"(?:([+-])(\d\d)'?(\d\d)?)?", date)
    if not found:
        return date
    year, month, day, hour, minute, second, _, zone_hours, zone_minutes = (
        int(part) if part and part.isdigit() else 0 for part in found.groups()
    )
    offset = timedelta(hours=zone_hours, minutes=zone_minutes) * (-1 if found[7] == "-" else 1)
    try:
        time = datetime(year, month or 1, day or 1, hour, minute, second, 0, timezone(offset))
        time = time.astimezone()
    except (ValueError, OverflowError):
        return date
    return f"{time.ctime()} {time.tzname()}"
