#!/usr/bin/env python3
"""Times spool beside pypdf and PyMuPDF: filled copies of one form, as bytes in the calling process.

Each tool fills the same text fields with the same values, on one core and on all. pypdf and
PyMuPDF get a pool of processes for that. The last copy of each is checked with poppler.
"""

import argparse
import io
import multiprocessing
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

spool, pymupdf, pypdf = map(import_module, ("spool", "pymupdf", "pypdf"))

Row = dict[str, str]
PEOPLE = {
    "latin": ["Anna Weber", "René Dupont"],
    "mixed": ["Łucja Żółć", "Νίκος Πέτρου", "山田太郎"],
}


def with_pypdf(form: bytes, row: Row) -> bytes:
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(form))
    writer.update_page_form_field_values(None, row, auto_regenerate=False)
    writer.write(out := io.BytesIO())
    return out.getvalue()


def with_pymupdf(form: bytes, row: Row) -> bytes:
    with pymupdf.open(stream=form) as document:
        for page in document:
            for widget in page.widgets():
                if widget.field_name in row:
                    widget.field_value = row[widget.field_name]
                    widget.update()
        return bytes(document.tobytes())


def in_pool(fill: Callable[[Row], bytes], jobs: int, rows: list[Row]) -> Iterator[bytes]:
    if jobs == 1:
        yield from map(fill, rows)
        return
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        yield from pool.imap(fill, rows, chunksize=16)


def with_spool(form: bytes, jobs: int, rows: list[Row]) -> Iterator[bytes]:
    with spool.open(form, jobs=jobs) as document:
        yield from document.fill_each(rows)


def names_to_fill(form: bytes, most: int, length: int) -> list[str]:
    """Text fields that take a value of this length."""
    document = spool.open(form)
    names = {
        field.name: None for page in document for field in page.fields() if field.kind == "text"
    }
    found: list[str] = []
    for name in names:
        try:
            document.fill({name: "x" * length})
        except spool.Error:
            continue
        found.append(name)
        if len(found) == most:
            break
    return found


def values_shown(copy: bytes, values: Iterable[str]) -> int:
    done = subprocess.run(["pdftotext", "-raw", "-", "-"], input=copy, capture_output=True)
    text = "".join(done.stdout.decode().split())
    return sum("".join(value.split()) in text for value in values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", type=Path)
    parser.add_argument("--copies", type=int, default=10_000)
    parser.add_argument("--peer-copies", type=int, help="fewer for pypdf and PyMuPDF, to save time")
    parser.add_argument("--fields", type=int, default=20)
    parser.add_argument("--letters", choices=PEOPLE, default="latin")
    options = parser.parse_args()

    form, people = options.form.read_bytes(), PEOPLE[options.letters]
    names = names_to_fill(form, options.fields, length=24)
    rows = [
        {name: f"{people[(n + i) % len(people)]} {n}/{i:02}" for i, name in enumerate(names)}
        for n in range(options.copies)
    ]
    tools = {
        f"spool {spool.__version__}": partial(with_spool, form),
        f"PyMuPDF {pymupdf.__version__}": partial(in_pool, partial(with_pymupdf, form)),
        f"pypdf {pypdf.__version__}": partial(in_pool, partial(with_pypdf, form)),
    }
    print(f"{options.form.name}: {len(form):,} bytes, {len(names)} fields filled\n")
    print("| Tool | Cores | Copies | Seconds | Copies a second | Bytes | Values shown |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for jobs in sorted({1, len(os.sched_getaffinity(0))}):
        for tool, fill in tools.items():
            some = rows if tool.startswith("spool") else rows[: options.peer_copies]
            start, last = time.perf_counter(), b""
            for copy in fill(jobs, some):
                last = copy
            seconds = time.perf_counter() - start
            print(
                f"| {tool} | {jobs} | {len(some):,} | {seconds:.2f} | {len(some) / seconds:,.0f} "
                f"| {len(last):,} | {values_shown(last, some[-1].values())} of {len(names)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
