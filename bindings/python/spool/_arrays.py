"""Memory for arrays. Fresh memory costs more than filling it, so the last arrays' is used again."""

from __future__ import annotations

import contextlib
import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

# In bytes. The allocator itself keeps smaller blocks, and A4 at 300 dpi is the most worth keeping.
_SIZES_KEPT = range(1 << 20, 28 << 20)

# A loop needs two: one array is still held while the next is made. Threads may share a deque.
_spare: deque[NDArray[np.uint8]] = deque(maxlen=2)


class _Loan:
    """The base of an array and of all its views, so it ends with the last of them."""

    def __init__(self, memory: NDArray[np.uint8], shape: tuple[int, ...]) -> None:
        self._memory, self._spare = memory, _spare  # The module may go first, at exit.
        self.__array_interface__ = memory.__array_interface__ | {"shape": shape}

    def __del__(self) -> None:
        self._spare.append(self._memory)


def empty(shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Like numpy.empty: the caller must write every byte."""
    size = math.prod(shape)
    if size not in _SIZES_KEPT:
        return np.empty(shape, np.uint8)
    slack = size // 16  # So that A4 and Letter can follow each other.
    with contextlib.suppress(IndexError):
        memory = _spare.pop()
        if size <= memory.size <= size + 2 * slack:
            return np.asarray(_Loan(memory, shape))
    return np.asarray(_Loan(np.empty(size + slack, np.uint8), shape))
