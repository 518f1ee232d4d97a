#!/usr/bin/env python3
"""Times spool beside pypdfium2, PyMuPDF and pdf2image: PDFs to RGB arrays in the calling process.

Each run is a new interpreter, and its imports are not timed. The tools take turns, and the figures
are medians. Every row of each array is read, so that memory that is only mapped is paid for too.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import resource
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

DPI = 150
JOBS = len(os.sched_getaffinity(0))
Arrays = Iterator[Any]


def with_spool(spool: Any, files: list[str], ordered: bool = True) -> Arrays:
    for page in spool.pages(files, dpi=DPI, ordered=ordered):
        yield page.to_numpy()


def pdfium_loop(pdfium: Any, files: list[str]) -> Arrays:
    for file in files:
        document = pdfium.PdfDocument(file)
        document.init_forms()
        for page in document:
            yield page.render(scale=DPI / 72, rev_byteorder=True).to_numpy()
            page.close()
        document.close()


OPEN_IN_POOL: dict[str, Any] = {}


def pdfium_task(task: tuple[str, int]) -> Any:
    """Each process of the pool keeps its current document open."""
    file, index = task
    if file not in OPEN_IN_POOL:
        OPEN_IN_POOL.clear()
        OPEN_IN_POOL[file] = import_module("pypdfium2").PdfDocument(file)
        OPEN_IN_POOL[file].init_forms()
    page = OPEN_IN_POOL[file][index]
    array = page.render(scale=DPI / 72, rev_byteorder=True).to_numpy()
    page.close()
    return array


def pdfium_pool(pdfium: Any, files: list[str]) -> Arrays:
    with multiprocessing.get_context("fork").Pool(JOBS) as pool:
        tasks = [(file, i) for file in files for i in range(len(pdfium.PdfDocument(file)))]
        yield from pool.imap(pdfium_task, tasks)


def with_pymupdf(pymupdf: Any, files: list[str]) -> Arrays:
    for file in files:
        for page in pymupdf.open(file):
            pixels = page.get_pixmap(dpi=DPI)
            yield np.frombuffer(pixels.samples_mv, np.uint8).reshape(pixels.h, pixels.w, 3)


def with_pdf2image(module: Any, files: list[str]) -> Arrays:
    for file in files:
        yield from map(np.asarray, module.convert_from_path(file, DPI, thread_count=JOBS))


TOOLS: dict[str, tuple[str, Callable[[Any, list[str]], Arrays]]] = {
    "spool": ("spool", with_spool),
    "spool, ordered=False": ("spool", lambda spool, files: with_spool(spool, files, False)),
    "pypdfium2, a loop": ("pypdfium2", pdfium_loop),
    "pypdfium2, a pool": ("pypdfium2", pdfium_pool),
    "PyMuPDF, a loop": ("pymupdf", with_pymupdf),
    "pdf2image, a thread for each core": ("pdf2image", with_pdf2image),
    "spool.pdf2image": ("spool.pdf2image", with_pdf2image),
}


def family() -> list[Path]:
    """This process and its living children, in /proc."""
    lists = Path("/proc/self/task").glob("*/children")
    children = [Path("/proc", pid) for file in lists for pid in file.read_text().split()]
    return [Path("/proc/self"), *children]


def cpu_seconds() -> float:
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    stats = [(process / "stat").read_text().rpartition(") ")[2].split() for process in family()]
    ticks = sum(int(fields[11]) + int(fields[12]) for fields in stats)
    return ticks / os.sysconf("SC_CLK_TCK") + ended.ru_utime + ended.ru_stime


def peak_megabytes(process: Path) -> float:
    after = (process / "status").read_text().partition("VmHWM:")[2]  # Empty if it has ended.
    return int(after.split()[0]) * 1024 / 1e6 if after else 0


def measure(name: str, files: list[str], limit: int | None) -> dict[str, float]:
    module_name, tool = TOOLS[name]
    module = import_module(module_name)
    cpu, start, pages = cpu_seconds(), time.perf_counter(), 0
    for array in itertools.islice(tool(module, files), limit):
        assert array.shape[2] == 3
        array[:, ::512].max()
        pages += 1
    wall = time.perf_counter() - start
    caller, *children = map(peak_megabytes, family())
    figures = {"pages": pages, "wall": wall, "cpu": cpu_seconds() - cpu}
    return figures | {"caller": caller, "child": max(children, default=0)}


def in_new_process(name: str, files: list[str], limit: int | None = None) -> Any:
    line = [sys.executable, __file__, "--measure"]
    output = subprocess.check_output(line, input=json.dumps([name, files, limit]).encode())
    return json.loads(output.splitlines()[-1])


def speed(files: list[str], names: list[str], runs: int) -> None:
    results = [{name: in_new_process(name, files) for name in names} for _ in range(runs)]
    (pages,) = {figures["pages"] for run in results for figures in run.values()}

    def median(name: str, figure: str) -> float:
        return float(statistics.median(run[name][figure] for run in results))

    print(f"\n{pages} pages at {DPI} dpi on {JOBS} cores, {runs} runs\n")
    print("| Tool | Wall s | Against spool | CPU s |\n| --- | ---: | ---: | ---: |")
    for name in names:
        wall, cpu = median(name, "wall"), median(name, "cpu")
        print(f"| {name} | {wall:.2f} | {wall / median(names[0], 'wall'):.2f} | {cpu:.1f} |")


def memory(files: list[str]) -> None:
    print("\n| Pages | Peak MB of the caller | Of the largest worker |\n| ---: | ---: | ---: |")
    for pages in 300, 3000:
        figures = in_new_process("spool", files * (pages // len(files) + 1), pages)
        print(f"| {figures['pages']} | {figures['caller']:.0f} | {figures['child']:.0f} |")


def import_time() -> None:
    code = "import time; t = time.perf_counter(); import spool; print(time.perf_counter() - t)"
    times = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(21)]
    print(f"\nimport spool: {statistics.median(times) * 1000:.0f} ms")


def interrupt_time(files: list[str]) -> None:
    """From the signal to the handler, while the workers are busy with large pages."""
    spool, times = import_module("spool"), []
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for run in range(20):
        delay = 0.1 + run / 400
        due = time.perf_counter() + delay
        signal.setitimer(signal.ITIMER_REAL, delay)
        try:
            for _ in spool.pages(itertools.cycle(files), dpi=600):
                pass
        except KeyboardInterrupt:
            times.append(time.perf_counter() - due)
    print(f"\nKeyboardInterrupt, the slowest of {len(times)}: {max(times) * 1000:.0f} ms")


def main() -> None:
    if sys.argv[1:] == ["--measure"]:
        print(json.dumps(measure(*json.load(sys.stdin))))
        return
    cases = ["speed", "memory", "import", "interrupt"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="PDFs that open without a password")
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--tools", nargs="+", choices=list(TOOLS), default=list(TOOLS))
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    files = sorted(map(str, args.folder.glob("*.pdf")))
    if not files:
        parser.error(f"there is no PDF in {args.folder}")
    if "speed" in args.cases:
        speed(files, args.tools, args.runs)
    if "memory" in args.cases:
        memory(files)
    if "import" in args.cases:
        import_time()
    if "interrupt" in args.cases:
        interrupt_time(files)


if __name__ == "__main__":
    main()
