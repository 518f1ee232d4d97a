"""A page that has been drawn or read."""

from __future__ import annotations

import io
import os
from typing import TYPE_CHECKING, Any

from . import _native
from ._box import Box, Frame, box_class, frame_of
from ._errors import Error, require
from ._keywords import Path
from ._options import Settings, path_of
from ._results import Character, Content, MaybeNone

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image


class Page(Content):
    """A page's picture, text and parts, or why they could not be made.

    It needs nothing else to stay alive, and can be pickled. What was not asked for is None.
    """

    file: str = ""
    """The input, as it was named or found."""
    number: int | MaybeNone = None
    """From 1. None if the whole file failed."""
    page_count: int | MaybeNone = None
    """The number of pages in the file. None if it did not open."""
    error: Error | None = None
    """Set only with `errors="yield"`."""
    warnings: tuple[str, ...] = ()
    """Why the page may be wrong although it was made, such as "missing_font"."""
    width: int | MaybeNone = None
    """Of the picture, in pixels."""
    height: int | MaybeNone = None
    """Of the picture, in pixels."""
    dpi: float | MaybeNone = None
    """The picture's resolution, after `width`, `height` and `max_side`."""

    _data: Any = None  # The bytes of an image file,
    _ink: _native.Page | None = None  # or else what makes the pixels, and a PPM file of them.
    _format = "ppm"
    _mode = "RGB"  # As Pillow names it.
    _quality: int | None = None  # For save().
    _vertical_dpi: float | None = None  # With `stretch`.
    _frame: Frame | None = None
    _selectable: _native.Selectable | None = None

    def to_numpy(self) -> NDArray[np.uint8]:
        """The pixels, as a new array of shape (height, width, 3) in RGB order.

        The shape is (height, width) with `gray` or `mono`, and (height, width, 4) with
        `transparent`. The array is yours: writing to it changes neither the page nor other arrays.
        """
        require("numpy", "numpy", "to_numpy()")
        import numpy

        from . import _arrays

        height, width = self._sides()
        if self._format != "ppm":
            image = self.to_pil()
            return numpy.array(image.convert("L") if self._mode == "1" else image)
        if self._mode == "1":
            rows = numpy.frombuffer(self._rows(), numpy.uint8).reshape(height, -1)
            array = numpy.unpackbits(rows, axis=1, count=width)
            array -= 1  # Black is 1, and 0 wraps round to 255.
            return array
        shape = (height, width, 3) if self._mode == "RGB" else (height, width)
        array = _arrays.empty(shape)
        if self._ink is None:
            array[...] = numpy.frombuffer(self._rows(), numpy.uint8).reshape(shape)
        else:
            self._ink.copy_pixels(array, self._mode == "L")
        return array

    def to_pil(self) -> Image:
        """The pixels as a Pillow image of mode "RGB", or else "L", "1" or "RGBA"."""
        require("PIL", "pillow", "to_pil()")
        import PIL.Image as pillow

        height, width = self._sides()
        if self._format == "ppm":
            layout = "1;I" if self._mode == "1" else self._mode
            image = pillow.frombytes(self._mode, (width, height), self._rows(), "raw", layout)
        else:
            image = pillow.open(io.BytesIO(self._file()))
            image = image.convert(self._mode, dither=pillow.Dither.NONE)
        image.info["dpi"] = (self.dpi, self._vertical_dpi or self.dpi)
        return image

    def to_bytes(self) -> bytes:
        """The contents of an image file in the `format` that was asked for, by default PPM."""
        return bytes(self._file())

    def save(self, path: Path) -> None:
        """Writes the picture to a file, in the format that the extension names.

        A page that has that `format` already is written as it is. Any other is encoded with Pillow.

        Raises:
            ValueError: The extension names no format, or one that cannot hold a transparent page.
        """
        extension = os.path.splitext(path_of("path", path))[1]
        if not extension[1:]:
            raise ValueError(f"path: {os.fspath(path)!r} needs an extension, such as .png")
        wanted = Settings().replace(format=extension[1:], transparent=self._mode == "RGBA").native
        mode = self._mode if wanted.mode == "RGB" else wanted.mode  # .pgm and .pbm have their own.
        if (wanted.format, mode) == (self._format, self._mode):
            data = self._file()
        else:
            image, encoded = self.to_pil(), io.BytesIO()
            lossy = (
                {"quality": self._quality or wanted.quality}
                if wanted.format in ("jpeg", "webp")
                else {}
            )
            image.convert(mode).save(encoded, wanted.format, dpi=image.info["dpi"], **lossy)
            data = encoded.getbuffer()
        with open(path, "wb") as file:
            file.write(data)

    def to_points(self, x: float, y: float) -> tuple[float, float]:
        """From the picture's pixels to points on the whole page, as it is before `rotate`."""
        return self._measured().to_points(x, y)

    def to_pixels(self, x: float, y: float) -> tuple[float, float]:
        """The reverse of `to_points`."""
        return self._measured().to_pixels(x, y)

    def character_at(self, x: float, y: float, reach: float = 0) -> Character | None:
        """The nearest character within `reach`. Like the next two, it needs that part."""
        index = self._selection().index_at(x, y, reach)
        return None if index is None else self.characters[index]

    def place_at(self, x: float, y: float) -> int:
        """Where in `text` a caret would go: before or after the nearest character."""
        return self._selection().place_at(x, y)

    def boxes_between(self, start: int, end: int) -> list[Box]:
        """A box for each line of `text[start:end]`."""
        selection = self._selection()
        start, end, _ = slice(start, end).indices(len(self.text))
        return selection.boxes_between(start, max(start, end), box_class(self._measured()))

    def _measured(self) -> Frame:
        if self._frame is None:
            raise self.error or ValueError(f"{self!r} has no size")
        return self._frame

    def _selection(self) -> _native.Selectable:
        if self.characters is None:
            raise self.error or ValueError(f'{self!r} was made without parts=["characters"]')
        if self._selectable is None:
            self._selectable = _native.Selectable(self.text, self.characters)
        return self._selectable

    def _has_picture(self) -> bool:
        return not self.error and (self._data is not None or self._ink is not None)

    def _sides(self) -> tuple[int, int]:
        if self.error:
            raise self.error
        if self.height is None or self.width is None:
            raise ValueError(f"{self!r} has no image, because of image=False or only=")
        return self.height, self.width

    def _file(self) -> bytes | memoryview:
        self._sides()
        return memoryview(self._data) if self._ink is None else self._ink.to_ppm(self._mode == "L")

    def _rows(self) -> memoryview:
        """What follows the header of a PPM file."""
        height, width = self._sides()
        row = (width + 7) // 8 if self._mode == "1" else width * len(self._mode)
        return memoryview(self._file())[-row * height :]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        array = self.to_numpy()
        return array.astype(dtype or array.dtype, copy=False)

    def __getstate__(self) -> dict[str, Any]:
        data = self.to_bytes() if self._has_picture() else None
        return vars(self) | {"_data": data, "_ink": None, "_selectable": None}

    def __repr__(self) -> str:
        place = f" page {self.number} of {self.page_count}" if self.number else ""
        size = f", {self.width} x {self.height}" if self.width else ""
        notes = [f"error: {self.error.code}"] if self.error else self.warnings
        return f"<spool.Page {self.file!r}{place}{size}{''.join(f', {n}' for n in notes)}>"

    def _repr_png_(self) -> bytes | None:
        """The picture that Jupyter shows."""
        if not self._has_picture():
            return None
        if self._format == "png":
            return self.to_bytes()
        file = io.BytesIO()
        try:
            self.to_pil().save(file, "png", compress_level=1)
        except ModuleNotFoundError:
            return None
        return file.getvalue()


def make_page(fields: dict[str, Any], settings: Settings) -> Page:
    """From what the native module gives for a report."""
    page, options = Page(), settings.native
    page._format, page._mode = options.format or page._format, options.mode
    page._quality = options.quality
    if (made := fields.pop("_made", None)) is not None:
        page._frame = frame_of(made, options)
        if not options.is_default("stretch"):
            page._vertical_dpi = 72 * page._frame.units[1] / page._frame.size[1]
        fields |= made.attributes(box_class(page._frame) if options.has_parts else Box)
        if "width" in fields:
            fields["_data" if options.format else "_ink"] = made
    vars(page).update(fields)
    return page
