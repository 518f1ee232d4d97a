#!/usr/bin/env python3
"""Times spool beside its peers from Python: PDFs to arrays, and to text, in the calling process.

spool uses every core, and a peer one, but for the tool "pypdfium2, a pool".
Each run is a new interpreter. Its imports are not timed, but the start of spool's workers is, and
CPU time is that of the whole process tree. The tools take turns, and the figures are medians. Every
row of each array is read, so that memory that is only mapped is paid for too.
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
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import peers
from common import page_of, print_head, print_row
from peers import Source, Take, Want

JOBS = len(os.sched_getaffinity(0))


class Job(NamedTuple):
    files: list[str]  # With none, 1,000 PDFs of five lines, as bytes.
    want: Want
    first_pages: bool = False


def sources(job: Job) -> list[Source]:
    line = "Invoice {}, item {}: twelve boxes of paper, to be paid within thirty days"
    return [*job.files] or [page_of([line.format(n, i) for i in range(5)]) for n in range(1000)]


def with_spool(spool: Any, job: Job, inputs: list[Source], take: Take) -> None:
    pages = "1" if job.first_pages else None
    if job.want.kind == "text":
        for page in spool.pages(inputs, pages=pages, text=True, image=False):
            take(page.text)
        return
    size = {"max_side": job.want.side} if job.want.side else {"dpi": job.want.dpi}
    for page in spool.pages(inputs, pages=pages, **size):
        take(page.to_numpy())


def with_pdf2image(module: Any, job: Job, inputs: list[Source], take: Take) -> None:
    for file in inputs:
        for image in module.convert_from_path(file, job.want.dpi, thread_count=JOBS):
            take(import_module("numpy").asarray(image))


def with_peer(loop: Any, job: Job, inputs: list[Source], take: Take) -> None:
    for source in inputs:
        loop(job.want, source, slice(0, 1) if job.first_pages else peers.ALL, take)


def results_of_piece(want: Want, piece: tuple[Source, slice]) -> list[Any]:
    results: list[Any] = []
    peers.load("pypdfium2")(want, *piece, results.append)
    return results


def with_pool(pdfium: Any, job: Job, inputs: list[Source], take: Take) -> None:
    step = 8  # Pages a task: enough to pay for opening the file, and for the pipe.
    if job.first_pages or not job.files:
        pieces, chunk = [(file, slice(0, 1)) for file in inputs], 1 if job.files else step
    else:
        starts = [(f, n) for f in inputs for n in range(0, len(pdfium.PdfDocument(f)), step)]
        pieces, chunk = [(file, slice(start, start + step)) for file, start in starts], 1
    with multiprocessing.get_context("fork").Pool(JOBS) as pool:
        for results in pool.imap(partial(results_of_piece, job.want), pieces, chunk):
            for result in results:
                take(result)


# The module of each, and its loop.
OTHERS: dict[str, tuple[str, Callable[[Any, Job, list[Source], Take], None]]] = {
    "spool": ("spool", with_spool),
    "spool, fast path off": ("spool", with_spool),
    "spool.pdf2image": ("spool.pdf2image", with_pdf2image),
    "pdf2image": ("pdf2image", with_pdf2image),
    "pypdfium2, a pool": ("pypdfium2", with_pool),
}


def can_do(name: str, job: Job) -> bool:
    return job.want == Want("array") if "pdf2image" in name else peers.can_make(name, job.want)


def family() -> list[int]:
    """This process and its living children."""
    lists = Path("/proc/self/task").glob("*/children")
    return [os.getpid(), *(int(pid) for file in lists for pid in file.read_text().split())]


def cpu_seconds() -> float:
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    # These are the ids that clock_getcpuclockid gives, which Python lacks.
    living = sum(time.clock_gettime(~pid << 3 | 2) for pid in family())
    return living + ended.ru_utime + ended.ru_stime


def peak_megabytes(pid: int) -> float:
    after = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2]  # Empty if it has ended.
    return int(after.split()[0]) * 1024 / 1e6 if after else 0


def measure(name: str, job: Job, pause: float) -> dict[str, float]:
    if name in OTHERS:
        tool = partial(OTHERS[name][1], import_module(OTHERS[name][0]))
    else:
        tool = partial(with_peer, peers.load(name))
    import_module("numpy")
    inputs, pages = sources(job), 0

    def take(result: Any) -> None:
        nonlocal pages
        pages += 1
        if job.want.kind == "array":
            result[:, ::512].max()
        if pause:
            time.sleep(pause)

    cpu, start = cpu_seconds(), time.perf_counter()
    tool(job, inputs, take)
    figures = {"wall": time.perf_counter() - start, "cpu": cpu_seconds() - cpu, "pages": pages}
    caller, *children = map(peak_megabytes, family())
    return figures | {"caller": caller, "child": max(children, default=0)}


def in_new_process(name: str, job: Job, pause: float = 0) -> Any:
    line = [sys.executable, __file__, "--measure"]
    switch = {"SPOOL_FAST_IMAGES": "off"} if "fast path off" in name else {}
    order = json.dumps([name, *job, pause]).encode()
    output = subprocess.check_output(line, input=order, env=os.environ | switch)
    return json.loads(output.splitlines()[-1])


def speed(jobs: dict[str, Job], tools: list[str], runs: int) -> None:
    print_head(tools)
    for title, job in jobs.items():
        names = [name for name in tools if can_do(name, job)]
        results = [{name: in_new_process(name, job) for name in names} for _ in range(runs)]
        (pages,) = {figures["pages"] for run in results for figures in run.values()}
        turns = {name: [(run[name]["wall"], run[name]["cpu"]) for run in results] for name in names}
        print_row(f"{title} ({pages:,} pages)", tools, turns)


def memory(files: list[str]) -> None:
    print("\n| Pages | Pause for each | Peak MB of the caller | Of the largest worker |")
    print("| ---: | ---: | ---: | ---: |")
    for pause, repeats in itertools.product((0, 0.03), (1, 11)):
        found = in_new_process("spool", Job(files * repeats, Want("array")), pause)
        print(f"| {found['pages']} | {pause} s | {found['caller']:.0f} | {found['child']:.0f} |")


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
        name, files, want, first_pages, pause = json.load(sys.stdin)
        print(json.dumps(measure(name, Job(files, Want(*want), first_pages), pause)))
        return
    cases = ["arrays", "thumbnails", "text", "tiny", "memory", "import", "interrupt"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="of PDFs that every tool opens")
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument(
        "--tools", nargs="+", choices=[*OTHERS, *peers.PEERS], default=["spool", *peers.PEERS]
    )
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    jobs, everything = {}, []
    for folder in args.folders:
        if not (files := sorted(map(str, folder.glob("*.pdf")))):
            parser.error(f"there is no PDF in {folder}")
        everything += files
        if "arrays" in args.cases:
            jobs[f"Arrays at 150 dpi, {folder.name}"] = Job(files, Want("array"))
        if "thumbnails" in args.cases:
            small = Job(files, Want("array", side=256), first_pages=True)
            jobs[f"First pages to 256 pixels, {folder.name}"] = small
        if "text" in args.cases:
            jobs[f"Text, {folder.name}"] = Job(files, Want("text"))
    if "tiny" in args.cases:
        jobs["Five-line PDFs to 256 pixels"] = Job([], Want("array", side=256))
        jobs["Five-line PDFs to text"] = Job([], Want("text"))
    if jobs:
        speed(
            jobs,
            [name for name in args.tools if name in OTHERS or peers.installed(name)],
            args.runs,
        )
    if "memory" in args.cases:
        memory(everything)
    if "import" in args.cases:
        import_time()
    if "interrupt" in args.cases:
        interrupt_time(everything)


if __name__ == "__main__":
    main()
