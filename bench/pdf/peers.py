"""Each peer's plain loop over the pages of one document, as its manual has it.

As a program, it writes images from a pool of processes: peers.py PLAN.json, from to_files.py.
"""

import ctypes
import io
import json
import multiprocessing
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

HAYRO = Path(__file__).resolve().parents[2] / "build/hayro/release/libhayro_peer.so"
ALL = slice(0, sys.maxsize)
Source = str | bytes
Take = Callable[[Any], object]


class Want(NamedTuple):
    kind: str  # array, png, jpeg or text.
    dpi: int = 150
    side: int = 0  # If set, a page is fitted into a square of this many pixels.

    def scale(self, longer_side: float) -> float:
        return self.side / longer_side if self.side else self.dpi / 72


def as_array(pixels: Any, rows: int, channels: int) -> Any:
    return import_module("numpy").frombuffer(pixels, "uint8").reshape(rows, -1, channels)


def pypdfium2(library: Any, want: Want, source: Source, pages: slice, take: Take) -> None:
    document = library.PdfDocument(source)
    document.init_forms()
    for index in range(len(document))[pages]:
        page = document[index]
        if want.kind == "text":
            take(page.get_textpage().get_text_range())
        else:
            scale, jpeg = want.scale(max(page.get_size())), want.kind == "jpeg"
            bitmap = page.render(scale=scale, rev_byteorder=True, prefer_bgrx=jpeg)
            if want.kind == "array":
                take(bitmap.to_numpy())
            else:
                bitmap.to_pil().save(file := io.BytesIO(), want.kind, quality=90)
                take(file.getbuffer())
        page.close()
    document.close()


def pymupdf(library: Any, want: Want, source: Source, pages: slice, take: Take) -> None:
    document = library.open(source) if isinstance(source, str) else library.open(stream=source)
    for index in range(len(document))[pages]:
        page = document[index]
        if want.kind == "text":
            take(page.get_text())
            continue
        scale = want.scale(max(page.rect.width, page.rect.height))
        picture = page.get_pixmap(matrix=library.Matrix(scale, scale))
        if want.kind == "array":
            take(as_array(picture.samples_mv, picture.height, 3))
        else:
            take(picture.tobytes(want.kind, jpg_quality=90))
    document.close()


def pdfboss(library: Any, want: Want, source: Source, pages: slice, take: Take) -> None:
    document = library.Document(**{"path" if isinstance(source, str) else "data": source})
    for index in range(document.page_count)[pages]:
        page = document[index]
        if want.kind == "text":
            take(page.extract_text())
            continue
        scale = want.scale(max(page.width, page.height))
        if want.kind == "array":
            file = page.render(scale, format="ppm")
            width, height = map(int, file[:32].split()[1:3])
            take(as_array(memoryview(file)[-3 * width * height :], height, 3))
        else:
            take(page.render(scale, format=want.kind, quality=90))


SCALE = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_float)
TAKE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)


def hayro(library: Any, want: Want, source: Source, pages: slice, take: Take) -> None:
    def lend(address: int, size: int, rows: int) -> None:
        lent = (ctypes.c_char * size).from_address(address)
        take(as_array(lent, rows, 4) if want.kind == "array" else lent)

    data = Path(source).read_bytes() if isinstance(source, str) else source
    sizes = map(ctypes.c_size_t, (len(data), pages.start, pages.stop))
    library.draw.restype = ctypes.c_bool
    if not library.draw(data, *sizes, want.kind == "png", SCALE(want.scale), TAKE(lend)):
        raise ValueError("hayro cannot open the file")


PEERS = {"pypdfium2": pypdfium2, "PyMuPDF": pymupdf, "pdfboss": pdfboss, "hayro": hayro}


def can_make(name: str, want: Want) -> bool:
    return name != "hayro" or want.kind in ("array", "png")


@cache
def load(name: str) -> Callable[[Want, Source, slice, Take], None]:
    library = ctypes.CDLL(str(HAYRO)) if name == "hayro" else import_module(name.lower())
    return partial(PEERS[name], library)


def installed(name: str) -> bool:
    """Loads nothing, since a child's peak memory starts at its parent's."""
    found = HAYRO.exists() if name == "hayro" else bool(find_spec(name.lower()))
    if not found:
        print(f"{name} is not installed, and is left out", file=sys.stderr)
    return found


def write_piece(name: str, want: Want, folder: str, piece: tuple[str, int, int]) -> None:
    file, first, last = piece
    paths = (Path(folder, f"{Path(file).stem}-{n}.{want.kind}") for n in range(first, last + 1))
    load(name)(want, file, slice(first - 1, last), lambda image: next(paths).write_bytes(image))


def main() -> None:
    name, want, folder, pieces, jobs = json.loads(Path(sys.argv[1]).read_text())
    load(name)
    write = partial(write_piece, name, Want(*want), folder)
    if len(pieces) == 1:
        write(pieces[0])
        return
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        pool.map(write, pieces, chunksize=1)
        pool.close()
        pool.join()


if __name__ == "__main__":
    main()
