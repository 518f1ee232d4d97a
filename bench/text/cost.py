#!/usr/bin/env python3
"""Times spool's text beside pdftotext -bbox-layout, and shows how it grows with a page's size.

`speed` runs both on a folder of PDFs with the same number of processes. `growth` writes awkward
pages of 10,000 and 100,000 characters. The figures are medians, and the tools take turns. spool
sends the text, the words with their boxes and the facts of each page, as JSON.

`growth --count WORKER` counts that worker's instructions with Valgrind instead. Unlike times, counts
do not depend on the machine's load or on the size of its caches.
"""

import argparse
import math
import os
import random
import resource
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = list[str]
Page = Callable[[int], Iterator[str]]
SIDE = 14000  # Of the awkward pages, in points.
FONTS = (
    "/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    "/H<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R>>"
)


def run(commands: list[Command], jobs: int) -> tuple[float, float]:
    """The seconds on the clock and on the processors, for `jobs` commands at a time."""

    def processor_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def run_one(command: Command) -> None:
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)

    clock, processor = time.perf_counter(), processor_seconds()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(run_one, commands))
    return time.perf_counter() - clock, processor_seconds() - processor


def speed(spool: Command, folder: Path, jobs: int, runs: int) -> None:
    files = sorted(folder.glob("*.pdf"), key=lambda file: -file.stat().st_size)
    tools = {
        "spool": [[*spool, "--jobs", str(jobs), *map(str, files)]],
        "pdftotext -bbox-layout": [["pdftotext", "-bbox-layout", str(f), "-"] for f in files],
    }
    rounds = [{name: run(commands, jobs) for name, commands in tools.items()} for _ in range(runs)]
    print(f"| {len(files)} files, {jobs} jobs | Clock | Processor |\n| --- | --- | --- |")
    for name in tools:
        clock, processor = (statistics.median(r[name][n] for r in rounds) for n in (0, 1))
        print(f"| {name} | {clock:.2f} s | {processor:.2f} s |")


def show(x: float, y: float, text: str, size: float = 5, angle: float = 0, font: str = "F") -> str:
    cos, sin = math.cos(angle), math.sin(angle)
    matrix = f"{cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {x:.3f} {y:.3f}"
    return f"BT /{font} {size:.3f} Tf {matrix} Tm ({text}) Tj ET\n"


def letter(n: int) -> str:
    return chr(ord("a") + n % 26)


def prose_in_columns(count: int) -> Iterator[str]:
    for n in range(count // 25):
        yield show(10 + 70 * (n % 5), SIDE - 10 - 6 * (n // 5), "and the line goes on here")


def table_of_digits(count: int) -> Iterator[str]:
    across = math.isqrt(count)
    for n in range(count):
        yield show(10 + 20 * (n % across), SIDE - 10 - 8 * (n // across), str(n % 10))


def scattered_and_turned(count: int) -> Iterator[str]:
    chance = random.Random(1).uniform
    for n in range(count):
        yield show(chance(9, SIDE - 9), chance(9, SIDE - 9), letter(n), chance(3, 9), chance(0, 7))


def one_line_drawn_backwards(count: int) -> Iterator[str]:
    for n in range(count):
        yield show(SIDE - 10 - 0.12 * n, 100, letter(n), 0.2)


def one_right_to_left_line(count: int) -> Iterator[str]:
    for n in range(count // 10):
        yield show(10 + 1.2 * n, 100, "aaa 12 bb ", 0.2, font="H")


def all_in_one_place(count: int) -> Iterator[str]:
    chance = random.Random(1).uniform
    for n in range(count):
        yield show(chance(100, 105), chance(100, 105), letter(n))


def staircase(count: int) -> Iterator[str]:
    for n in range(count // 2):
        yield show(10 + 0.25 * n, SIDE - 10 - 0.25 * n, letter(n), 0.1)
        yield show(10 + 0.25 * n, 10 + 0.25 * n, letter(n), 0.1)


def a_layer_for_each_digit(count: int) -> Iterator[str]:
    for shown in table_of_digits(count):
        yield f"/OC /L BDC {shown} EMC\n"


PAGES: list[Callable[[int], Iterator[str]]] = [
    prose_in_columns,
    table_of_digits,
    scattered_and_turned,
    one_line_drawn_backwards,
    one_right_to_left_line,
    all_in_one_place,
    staircase,
    a_layer_for_each_digit,
]


def pdf_of(content: str) -> bytes:
    def stream(data: str) -> str:
        return f"<</Length {len(data)}>>\nstream\n{data}\nendstream"

    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {SIDE} {SIDE}]/Contents 4 0 R"
        f"/Resources<</Font<<{FONTS}>>/Properties<</L<</Type/OCG/Name(L)>>>>>>>>",
        stream(content),
        stream("1 beginbfchar <61> <05D0> endbfchar"),
    ]
    out, table = "%PDF-1.7\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(out):010} 00000 n \n"
        out += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{out}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(out)}\n%%EOF\n".encode()


def instructions(command: Command, worker: Path) -> float:
    """In millions."""
    with tempfile.TemporaryDirectory() as folder:
        counts, wrapper, lock = (str(Path(folder, name)) for name in ("counts", "worker", "lock"))
        # spool kills its child at the end. Valgrind reports only on an exit, so it is a grandchild.
        counter = ["setsid", "flock", lock, "valgrind", "-q", "--tool=cachegrind", "--cache-sim=no"]
        counter += [f"--cachegrind-out-file={counts}", str(worker.resolve())]
        Path(wrapper).write_text(f"#!/bin/sh\n{shlex.join(counter)} 2>/dev/null &\nwait\n")
        Path(wrapper).chmod(0o700)
        unlimited = ["--sandbox=off", "--max-memory=0", "--timeout=24h"]
        run([["env", f"SPOOL_WORKER={wrapper}", *command, *unlimited]], 1)
        run([["flock", lock, "true"]], 1)
        return int(Path(counts).read_text().split("summary:")[1]) / 1e6


def growth(spool: Command, runs: int, worker: Path | None, pages: Mapping[Page, int]) -> None:
    """Compares each page at its size with the same at a tenth."""
    unit = "M" if worker else "ms"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "page.pdf")
        command = [*spool, str(file)]

        def cost(content: str) -> float:
            file.write_bytes(pdf_of(content))
            if worker:
                return instructions(command, worker)
            return 1000 * statistics.median(run([command], 1)[1] for _ in range(runs))

        start = cost(show(10, 10, "a"))
        measure = "The worker's instructions" if worker else "Processor time"
        print(f"{measure}, less {start:.0f} {unit} for a page of one letter.")
        print("For n log n the ratio is 12.5, and for n squared it is 100.\n")
        print("| Page | A tenth | Whole | Ratio |\n| --- | --- | --- | --- |")
        for page, size in pages.items():
            small, large = (cost("".join(page(n))) - start for n in (size // 10, size))
            name = f"{page.__name__.replace('_', ' ').capitalize()}, {size:,}"
            print(f"| {name} | {small:.0f} {unit} | {large:.0f} {unit} | {large / small:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["speed", "growth"])
    parser.add_argument("--spool", required=True, help="the command")
    parser.add_argument("--count", type=Path, metavar="WORKER", help="instructions, for growth")
    parser.add_argument("--only", default="", help="a part of the names of the pages, for growth")
    parser.add_argument("--folder", type=Path, help="of PDFs, for speed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    spool = [arguments.spool, "text", "--words", "--json"]
    if arguments.mode == "growth":
        pages: dict[Page, int] = {page: 100_000 for page in PAGES if arguments.only in page.__name__}
        growth(spool, arguments.runs, arguments.count, pages)
    elif arguments.folder is None:
        parser.error("speed needs --folder")
    else:
        speed(spool, arguments.folder, arguments.jobs, arguments.runs)


if __name__ == "__main__":
    main()
