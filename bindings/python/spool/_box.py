"""A box on a page, and the way from a picture's pixels back to the page's points."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

from . import _native


class Box(NamedTuple):
    """The left, top, right and bottom edges of something, from the top left.

    They are in the pixels of the page's picture, or in points if it was made without one. A box
    from spool remembers which, so `crop=word.box` gives that word at any size and rotation. In a
    `Box` that you make, `crop` takes the edges as points.
    """

    x0: float
    y0: float
    x1: float
    y1: float


class _Frame(NamedTuple):
    """What a page's boxes are measured in."""

    size: tuple[float, float]  # In points, after `turns`.
    turns: int
    page_box: str
    units: tuple[float, float]  # The size in the boxes' own unit.
    corner: tuple[float, float]  # Where the picture starts, in that unit.


class _FramedBox(Box):
    """Each frame has a subclass, so that a box is no larger or slower than a tuple."""

    __slots__ = ()
    _frame: _Frame

    def __reduce__(self) -> tuple[Any, ...]:
        return _framed, (self._frame, *self)


@lru_cache(maxsize=256)
def _class_for(frame: _Frame) -> type[Box]:
    return type("Box", (_FramedBox,), {"__slots__": (), "_frame": frame})


def _framed(frame: _Frame, *edges: float) -> Box:
    return _class_for(frame)(*edges)


def box_class(page: _native.Page, options: _native.Options) -> type[Box]:
    """The class for the boxes of a page that was made with these options."""
    turns = options.rotate // 90 % 4
    width, height = page.size()[::-1] if turns % 2 else page.size()
    units, corner = (width, height), (0, 0)
    if options.image:
        # These round as src/protocol/geometry.cpp does.
        scale = page.dpi() / 72
        across, down = (max(math.ceil(side * scale - 0.001), 1) for side in units)
        crop, region = options.corners
        left, top = (math.floor(points * scale + 0.001) for points in crop)
        units, corner = (across, down), (left + region[0], top + region[1])
    return _class_for(_Frame((width, height), turns, options.box, units, corner))


def as_crop(box: Box, options: _native.Options) -> tuple[float, float, float, float]:
    """The box as x, y, width and height, in points of the page as these options turn it."""
    x0, y0, x1, y1 = box
    if isinstance(box, _FramedBox):
        (width, height), turns, page_box, units, corner = box._frame
        if page_box != options.box:
            raise ValueError(f"crop: the box was measured with box={page_box!r}, so it needs that")
        x0, x1 = ((x + corner[0]) * width / units[0] for x in (x0, x1))
        y0, y1 = ((y + corner[1]) * height / units[1] for y in (y0, y1))
        for _ in range((options.rotate // 90 - turns) % 4):
            x0, y0, x1, y1, width, height = height - y1, x0, height - y0, x1, height, width
    x0, y0 = max(x0, 0), max(y0, 0)
    return x0, y0, x1 - x0, y1 - y0
