"""convert_from_path and convert_from_bytes."""

from __future__ import annotations

import io
import os
import threading
import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from .._document import DocumentPage
from .._errors import Error, require
from .._keywords import Path
from .._page import Page
from .._pages import pages
from ._info import open_options, open_or_raise
from .exceptions import PDFPopplerTimeoutError, PDFSyntaxError
from .generators import counter_generator, uuid_generator

if TYPE_CHECKING:
    from PIL.Image import Image

Size = float | tuple[float | None, ...] | None
_FORMATS = {"jpg": "jpeg", "jpeg": "jpeg", "png": "png", "tif": "tiff", "tiff": "tiff"}
_EXTENSIONS = {"jpeg": "jpg", "tiff": "tif"}
_SIGNS_OF_DAMAGE = ("broken_image", "damaged_content", "truncated_file")


def convert_from_path(
    pdf_path: Path | bytes,
    dpi: float = 200,
    output_folder: Path | None = None,
    first_page: int | None = None,
    last_page: int | None = None,
    fmt: str = "ppm",
    jpegopt: Mapping[str, Any] | None = None,
    thread_count: int = 1,
    userpw: str | None = None,
    ownerpw: str | None = None,
    use_cropbox: bool = False,
    strict: bool = False,
    transparent: bool = False,
    single_file: bool = False,
    output_file: Any = None,
    poppler_path: Path | None = None,
    grayscale: bool = False,
    size: Size = None,
    paths_only: bool = False,
    use_pdftocairo: bool = False,
    timeout: float | None = None,
    hide_annotations: bool = False,
) -> list[Image]:
    """The pages as Pillow images, or with `paths_only` and `output_folder` their files' paths.

    The arguments are pdf2image's. Every core is used, so `thread_count` affects only the names of
    files. `poppler_path` is ignored. `use_pdftocairo` chooses that program's formats and sizes.
    """
    require("PIL", "pillow", "spool.pdf2image")
    import PIL.Image as pillow

    deadline = None if timeout is None else time.monotonic() + timeout
    format = "png" if use_pdftocairo and fmt == "ppm" else fmt.lower().removeprefix(".")
    format = _FORMATS.get(format, "ppm")
    transparent = bool(transparent) and format in ("png", "tiff")
    cairo = bool(use_pdftocairo) or transparent or format == "tiff"
    opening = open_options(userpw, ownerpw, timeout)

    with open_or_raise(pdf_path, opening) as document:
        first = max(first_page or 1, 1)
        chosen = document[first - 1 : None if last_page is None else max(last_page, 0)]
        chosen = chosen[:1] if single_file else chosen
        scales = {page.number: _scale(page, size, dpi, cairo) for page in chosen}
        digits = len(str(len(document)))

    # Pillow encodes what spool's own encoders do not offer.
    saving = _jpeg_options(jpegopt) if format == "jpeg" else {}
    gray_as_rgb = bool(grayscale) and format != "ppm" and not cairo
    by_pillow = gray_as_rgb or len(saving) > 1 or bool(grayscale and transparent)
    options: dict[str, Any] = {
        **opening,
        "format": None if by_pillow or format == "ppm" else format,  # Pixels make a PPM sooner.
        "quality": saving.get("quality"),
        "box": "crop" if use_cropbox else "media",
        "gray": bool(grayscale),
        "rgb": not (grayscale or transparent),
        "transparent": transparent,
        "no_annotations": bool(hide_annotations),
    }

    extension = "pgm" if format == "ppm" and grayscale else _EXTENSIONS.get(format, format)
    stems = _stems(list(scales), output_file, thread_count, single_file, digits)
    results: dict[int, Any] = {}
    for number, page in _draw(pdf_path, scales, options, deadline):
        if strict and (signs := [w for w in page.warnings if w in _SIGNS_OF_DAMAGE]):
            raise PDFSyntaxError(f"Syntax Error: page {number}: {', '.join(signs)}")
        if by_pillow:
            image = page.to_pil().convert("RGB") if gray_as_rgb else page.to_pil()
            image.save(file := io.BytesIO(), format, dpi=image.info["dpi"], **saving)
            data = file.getvalue()
        else:
            data = page.to_bytes()
        if output_folder is None:
            results[number] = pillow.open(io.BytesIO(data))
        else:
            path = os.path.join(output_folder, f"{stems[number]}.{extension}")
            with open(path, "wb") as output:
                output.write(data)
            results[number] = path if paths_only else pillow.open(path)
    return [results[number] for number in scales]


def convert_from_bytes(
    pdf_file: bytes,
    dpi: float = 200,
    output_folder: Path | None = None,
    first_page: int | None = None,
    last_page: int | None = None,
    fmt: str = "ppm",
    jpegopt: Mapping[str, Any] | None = None,
    thread_count: int = 1,
    userpw: str | None = None,
    ownerpw: str | None = None,
    use_cropbox: bool = False,
    strict: bool = False,
    transparent: bool = False,
    single_file: bool = False,
    output_file: Any = None,
    poppler_path: Path | None = None,
    grayscale: bool = False,
    size: Size = None,
    paths_only: bool = False,
    use_pdftocairo: bool = False,
    timeout: float | None = None,
    hide_annotations: bool = False,
) -> list[Image]:
    """As `convert_from_path`, for a PDF in memory."""
    arguments = dict(locals())
    return convert_from_path(bytes(memoryview(arguments.pop("pdf_file"))), **arguments)


# The keywords of spool.pages that set a page's size.
Scale = tuple[tuple[str, Any], ...]


def _scale(page: DocumentPage, size: Size, dpi: float, cairo: bool) -> Scale:
    if isinstance(size, tuple) and len(size) == 1:
        size = size[0]
    if isinstance(size, int | float):
        return (("width", int(size)), ("height", int(size)))
    if size is None or size == (None, None):
        return (("dpi", float(dpi)),)
    if not isinstance(size, tuple) or len(size) != 2:
        raise ValueError(f"size: {size!r} is neither a number nor a tuple of one or two")
    width, height = (max(int(side or 0), 0) for side in size)
    try:
        if not cairo and page.rotation % 180:  # pdftoppm sizes a page before it turns it.
            width, height = height, width
    except Error as error:
        raise _translate(error) from error
    if width and height:
        return (("width", width), ("height", height), ("stretch", True))
    return (("width", width),) if width else (("height", height),)


def _jpeg_options(jpegopt: Mapping[str, Any] | None) -> dict[str, Any]:
    given = jpegopt or {}
    switches = {key: True for key in ("progressive", "optimize") if given.get(key) in (True, "y")}
    return {"quality": max(int(given.get("quality", 75)), 1), **switches}


def _stems(
    numbers: list[int], output_file: Any, thread_count: int, single_file: bool, digits: int
) -> dict[int, str]:
    """pdf2image deals the pages to its threads in runs, and each run has a name of its own."""
    if output_file is None:
        names = uuid_generator()
    elif isinstance(output_file, Iterator):
        names = output_file
    else:
        names = iter([str(output_file)]) if single_file else counter_generator(output_file)
    stems: dict[int, str] = {}
    for runs_left in range(min(max(thread_count, 1), len(numbers)), 0, -1):
        name = next(names)
        length = -(-(len(numbers) - len(stems)) // runs_left)
        for number in numbers[len(stems) : len(stems) + length]:
            stems[number] = name if single_file else f"{name}-{number:0{digits}}"
    return stems


def _draw(
    pdf: Path | bytes, scales: dict[int, Scale], options: dict[str, Any], deadline: float | None
) -> Iterator[tuple[int, Page]]:
    for keywords in set(scales.values()):
        left = {number for number, scale in scales.items() if scale == keywords}
        with pages(pdf, pages=sorted(left), **(options | dict(keywords))) as stream:
            timer = threading.Timer((deadline or 0) - time.monotonic(), stream.close)
            if deadline is not None:
                timer.start()
            try:
                for page in stream:
                    assert page.number
                    left.remove(page.number)
                    yield page.number, page
            except Error as error:
                raise _translate(error) from error
            finally:
                timer.cancel()
        if left:
            raise PDFPopplerTimeoutError("the conversion took longer than its timeout")


def _translate(error: Error) -> Exception:
    if error.code == "timeout":
        return PDFPopplerTimeoutError(str(error))
    return PDFSyntaxError(str(error))
