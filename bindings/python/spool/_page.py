"""A page that has been drawn or read."""

from __future__ import annotations

import io
import math
from typing import TYPE_CHECKING, Any, NamedTuple

from ._errors import Error, require
from ._options import Settings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image


class Word(NamedTuple):
    """A word and its box, (x0, y0, x1, y1) from the top left.

    The box is in pixels of the page's image, or in points with `image=False`.
    """

    text: str
    box: tuple[float, float, float, float]
    line: int
    block: int


class Page:
    """A page's image and text, or why they could not be made.

    It needs nothing else to stay alive, and can be pickled. What was not asked for is None.
    """

    file: str = ""
    """The input, as it was named or found."""
    number: int | None = None
    """From 1. None if the whole file failed."""
    page_count: int | None = None
    """The number of pages in the file. None if it did not open."""
    error: Error | None = None
    """Set only with `errors="yield"`."""
    warnings: tuple[str, ...] = ()
    """Why the page may be wrong although it was made, such as "missing_font"."""
    width: int | None = None
    height: int | None = None
    dpi: float | None = None
    text: str | None = None
    words: list[Word] | None = None
    needs_ocr: bool | None = None
    """True if the page shows writing that its text does not hold."""
    image_coverage: float | None = None
    """The share of the page that images cover, from 0 to 1."""
    image_dpi: float | None = None
    """The resolution of the largest image on the page."""
    invisible_chars: int | None = None
    unmapped_chars: int | None = None

    _data: Any = None  # The bytes of an image file.
    _format = "ppm"
    _mode = "RGB"  # As Pillow names it.

    def to_numpy(self) -> NDArray[np.uint8]:
        """The pixels, as a read-only array of shape (height, width, 3) in RGB order.

        The shape is (height, width) with `gray` or `mono`, and (height, width, 4) with
        `transparent`. The array is a view of the memory in which the worker returned the page,
        unless `format`, `mono` or `transparent` was set.
        """
        require("numpy", "numpy", "to_numpy()")
        import numpy

        data, height, width = self._image()
        if self._format != "ppm":
            image = self.to_pil()
            array = numpy.asarray(image.convert("L") if self._mode == "1" else image)
        elif self._mode == "1":
            rows = numpy.frombuffer(self._rows(), numpy.uint8).reshape(height, -1)
            array = (numpy.unpackbits(rows, axis=1, count=width) ^ 1) * numpy.uint8(255)
        else:
            shape = (height, width, 3) if self._mode == "RGB" else (height, width)
            start = len(data) - math.prod(shape)
            array = numpy.frombuffer(data, numpy.uint8, offset=start).reshape(shape)
        array.flags.writeable = False
        return array

    def to_pil(self) -> Image:
        """The pixels as a Pillow image of mode "RGB", or else "L", "1" or "RGBA"."""
        require("PIL", "pillow", "to_pil()")
        import PIL.Image as pillow

        data, height, width = self._image()
        if self._format == "ppm":
            layout = "1;I" if self._mode == "1" else self._mode
            image = pillow.frombytes(self._mode, (width, height), self._rows(), "raw", layout)
        else:
            image = pillow.open(io.BytesIO(data)).convert(self._mode, dither=pillow.Dither.NONE)
        image.info["dpi"] = (self.dpi, self.dpi)
        return image

    def to_bytes(self) -> bytes:
        """The contents of an image file in the `format` that was asked for, by default PPM."""
        return bytes(self._image()[0])

    def _image(self) -> tuple[memoryview, int, int]:
        if self.error:
            raise self.error
        if self.height is None or self.width is None:
            raise ValueError(f"{self!r} has no image, because of image=False or only=")
        return memoryview(self._data), self.height, self.width

    def _rows(self) -> memoryview:
        """What follows the header of a PPM file."""
        data, height, width = self._image()
        row = (width + 7) // 8 if self._mode == "1" else width * len(self._mode)
        return data[-row * height :]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        array = self.to_numpy()
        return array.astype(dtype or array.dtype, copy=bool(copy))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_data": self._data and bytes(self._data)}

    def __repr__(self) -> str:
        place = f" page {self.number} of {self.page_count}" if self.number else ""
        size = f", {self.width} x {self.height}" if self.width else ""
        notes = [f"error: {self.error.code}"] if self.error else self.warnings
        return f"<spool.Page {self.file!r}{place}{size}{''.join(f', {n}' for n in notes)}>"

    def _repr_png_(self) -> bytes | None:
        """The picture that Jupyter shows."""
        if self._data is None or self._format == "png":
            return self._data and self.to_bytes()
        file = io.BytesIO()
        try:
            self.to_pil().save(file, "png", compress_level=1)
        except ModuleNotFoundError:
            return None
        return file.getvalue()


def make_page(fields: dict[str, Any], settings: Settings) -> Page:
    """From what the native module gives for a page."""
    page = Page()
    words = fields.pop("words", None)
    vars(page).update(fields, warnings=tuple(fields["warnings"]))
    if words is not None and settings["words"]:
        page.words = list(map(Word._make, words))
    page._format = settings["format"]
    if settings["transparent"]:
        page._mode = "RGBA"
    elif settings["mono"] or settings["gray"]:
        page._mode = "1" if settings["mono"] else "L"
    return page
