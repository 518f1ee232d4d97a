"""Memory for arrays. Fresh memory costs more than filling it, so the last arrays' is used again."""

from __future__ import annotations

import contextlib
import math
from collections import deque
from functools import partial

import numpy as np
from numpy.typing import NDArray

# In bytes. The allocator itself keeps smaller blocks, and A4 at 300 dpi is the most worth keeping.
_SIZES_KEPT = range(1 << 20, 28 << 20)

# A loop needs two: one array is still held while the next is made. Threads may share a deque.
_spare: deque[NDArray[np.uint8]] = deque(maxlen=2)


class _Loan(np.ndarray):  # type: ignore[type-arg, unused-ignore]
    """Lends its buffer to an array, and so ends with the last of that array's views."""

    # It holds a callable that is written in C. A Ctrl-C that came due in a method would be lost.
    __slots__ = ("__del__",)
    __del__: partial[None]


def _lend(memory: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    loan = _Loan(shape, np.uint8, memory)
    loan.__del__ = partial(_spare.append, memory)
    return np.asarray(loan.data)  # numpy would take a direct view for one of `memory`.


def empty(shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Like numpy.empty: the caller must write every byte."""
    size = math.prod(shape)
    if size not in _SIZES_KEPT:
        return np.empty(shape, np.uint8)
    slack = size // 16  # So that A4 and Letter can follow each other.
    with contextlib.suppress(IndexError):
        memory = _spare.pop()
        if size <= memory.size <= size + 2 * slack:
            return _lend(memory, shape)
    return _lend(np.empty(size + slack, np.uint8), shape)
