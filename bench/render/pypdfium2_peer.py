"""Renders with pypdfium2 and Pillow in a pool of processes, as its manual advises.

Usage: pypdfium2_peer.py PLAN.json        compare.py writes the plan.
"""

import json
import multiprocessing
import sys
from pathlib import Path
from typing import Any

import pypdfium2  # type: ignore

PLAN: dict[str, Any] = json.loads(Path(sys.argv[1]).read_text())


def render(piece: tuple[str, int, int]) -> None:
    path, first, last = piece
    document = pypdfium2.PdfDocument(path)
    document.init_forms()
    for number in range(first, last + 1):
        page = document[number - 1]
        scale = PLAN["side"] / max(page.get_size()) if PLAN["side"] else PLAN["dpi"] / 72
        image = page.render(scale=scale, rev_byteorder=True, prefer_bgrx=PLAN["jpeg"]).to_pil()
        stem = Path(PLAN["output"]) / f"{Path(path).stem}-{number}"
        if PLAN["jpeg"]:
            image.save(f"{stem}.jpg", quality=90)
        else:
            image.save(f"{stem}.png")
        page.close()
    document.close()


if __name__ == "__main__":
    if len(PLAN["pieces"]) == 1:
        render(PLAN["pieces"][0])
    else:
        with multiprocessing.get_context("fork").Pool(PLAN["jobs"]) as pool:
            pool.map(render, PLAN["pieces"], chunksize=1)
            pool.close()
            pool.join()
