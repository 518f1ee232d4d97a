"""The bar of `progress=True`."""

import sys
import time


class ProgressBar:
    """One line on standard error, redrawn in place, which also works in Jupyter."""

    _WIDTH = 30

    def __init__(self) -> None:
        self._start = self._drawn = time.monotonic()
        self._done = self._expected = 0
        self._open = True

    def update(self, done: int, expected: int) -> None:
        self._done, self._expected = done, max(done, expected)
        if time.monotonic() - self._drawn > 0.1:
            self._draw("")

    def close(self) -> None:
        if self._open:
            self._draw("\n")
            self._open = False

    def _draw(self, end: str) -> None:
        self._drawn = time.monotonic()
        bar = "#" * (self._WIDTH * self._done // max(self._expected, 1))
        rate = self._done / max(self._drawn - self._start, 1e-3)
        line = f"[{bar:{self._WIDTH}}] {self._done}/{self._expected} pages, {rate:.1f} pages/s"
        if self._open and sys.stderr:
            print(f"\r{line:72}", end=end, file=sys.stderr, flush=True)
