"""A box on a page, and the way from a picture's pixels back to the page's points."""

from __future__ import annotations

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


class Frame(NamedTuple):
    """What a page's boxes are measured in."""

    size: tuple[float, float]  # In points, after `turns`.
    turns: int
    page_box: str
    units: tuple[float, float]  # The size in the boxes' own unit.
    corner: tuple[float, float]  # Where the picture starts, in that unit.

    def to_points(self, x: float, y: float, turns: int = 0) -> tuple[float, float]:
        """In points of the page after that many turns."""
        x = (x + self.corner[0]) * self.size[0] / self.units[0]
        y = (y + self.corner[1]) * self.size[1] / self.units[1]
        return _turned(x, y, self.size, turns - self.turns)

    def to_pixels(self, x: float, y: float) -> tuple[float, float]:
        x, y = _turned(x, y, self.size[::-1] if self.turns % 2 else self.size, self.turns)
        return (
            x * self.units[0] / self.size[0] - self.corner[0],
            y * self.units[1] / self.size[1] - self.corner[1],
        )


def _turned(x: float, y: float, size: tuple[float, float], turns: int) -> tuple[float, float]:
    width, height = size
    for _ in range(turns % 4):
        x, y, width, height = height - y, x, height, width
    return x, y


class _FramedBox(Box):
    """Each frame has a subclass, so that a box is no larger or slower than a tuple."""

    __slots__ = ()
    _frame: Frame

    def __reduce__(self) -> tuple[Any, ...]:
        return _framed, (self._frame, *self)


@lru_cache(maxsize=256)
def box_class(frame: Frame) -> type[Box]:
    return type("Box", (_FramedBox,), {"__slots__": (), "_frame": frame})


def _framed(frame: Frame, *edges: float) -> Box:
    return box_class(frame)(*edges)


def frame_of(page: _native.Page, options: _native.Options) -> Frame:
    """For a page that was made with these options."""
    turns = options.rotate // 90 % 4
    size = page.size()[::-1] if turns % 2 else page.size()
    x0, y0, x1, y1 = page.extent(options)
    return Frame(size, turns, options.box, (x1 - x0, y1 - y0), (-x0, -y0))


def as_crop(box: Box, options: _native.Options) -> tuple[float, float, float, float]:
    """The box as x, y, width and height, in points of the page as these options turn it."""
    x0, y0, x1, y1 = box
    if isinstance(box, _FramedBox):
        frame, turns = box._frame, options.rotate // 90
        if frame.page_box != options.box:
            raise ValueError(
                f"crop: the box was measured with box={frame.page_box!r}, so it needs that"
            )
        corners = frame.to_points(x0, y0, turns), frame.to_points(x1, y1, turns)
        (x0, x1), (y0, y1) = (sorted(edges) for edges in zip(*corners, strict=True))
    x0, y0 = max(x0, 0), max(y0, 0)
    return x0, y0, x1 - x0, y1 - y0
