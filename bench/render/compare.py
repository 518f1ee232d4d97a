#!/usr/bin/env python3
"""Times spool beside mutool, pdftoppm and pypdfium2 on a folder of PDFs.

Every tool gets the same number of processes. The tools take turns, and the figures are medians.
A peer that is not installed is left out.
"""

import argparse
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

HERE = Path(__file__).resolve().parent
PEERS = ["mutool", "pdftoppm", "pypdfium2"]
Command = list[str]


@dataclass(frozen=True)
class Job:
    """The same work for every tool: the first `pages[file]` pages of each file."""

    title: str
    pages: dict[Path, int]
    dpi: int = 150
    side: int = 0  # If set, page 1 alone is fitted into a square of this many pixels.
    jpeg: bool = False

    def pieces(self, jobs: int) -> Iterator[tuple[str, int, int]]:
        """Cuts each file into a range of pages for each process, which keeps all of them busy."""
        for file, count in self.pages.items():
            for share in range(jobs):
                first, last = count * share // jobs + 1, count * (share + 1) // jobs
                if first <= last:
                    yield str(file), first, last


# The commands that do a job into a folder with so many processes; none if the tool cannot.
Tool = Callable[[Job, Path, int], list[Command]]


@dataclass(frozen=True)
class Result:
    wall: float
    cpu: float
    peak_bytes: float
    output_bytes: float


def spool(program: Path, flags: Command, job: Job, out: Path, jobs: int) -> list[Command]:
    side = str(job.side)
    size = ["-p", "1", "--width", side, "--height", side] if job.side else ["-r", str(job.dpi)]
    processes = [] if "-j" in flags else ["-j", str(jobs)]
    options = ["-q", "-o", str(out), "-f", "jpeg" if job.jpeg else "png", *size, *processes, *flags]
    return [[str(program), "render", *options, *map(str, job.pages)]]


def mutool(job: Job, out: Path, jobs: int) -> list[Command]:
    if job.jpeg:
        return []
    size = ["-w", str(job.side), "-h", str(job.side)] if job.side else ["-r", str(job.dpi)]
    return [
        ["mutool", "draw", "-q", *size, "-o", f"{out / Path(file).stem}-%d.png", file, f"{a}-{b}"]
        for file, a, b in job.pieces(jobs)
    ]


def pdftoppm(job: Job, out: Path, jobs: int) -> list[Command]:
    size = ["-scale-to", str(job.side)] if job.side else ["-r", str(job.dpi)]
    kind = ["-jpeg", "-jpegopt", "quality=90"] if job.jpeg else ["-png"]
    start = ["pdftoppm", "-cropbox", *size, *kind]
    return [
        [*start, "-f", str(a), "-l", str(b), file, str(out / Path(file).stem)]
        for file, a, b in job.pieces(jobs)
    ]


def pypdfium2(python: str, job: Job, out: Path, jobs: int) -> list[Command]:
    plan = out.with_name("plan.json")
    options = {"dpi": job.dpi, "side": job.side, "jpeg": job.jpeg, "jobs": jobs}
    plan.write_text(json.dumps({**options, "output": str(out), "pieces": list(job.pieces(jobs))}))
    return [[python, str(HERE / "pypdfium2_peer.py"), str(plan)]]


def run(commands: list[Command], job: Job, out: Path, jobs: int, limit: float) -> Result | None:
    """Runs the commands, `jobs` at a time. Gives nothing if they take over `limit` seconds."""
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    waiting = commands[::-1]
    running: dict[int, Command] = {}
    cpu = peak = 0.0
    out.mkdir()
    start = time.perf_counter()
    try:
        signal.setitimer(signal.ITIMER_REAL, limit)
        while waiting or running:
            while waiting and len(running) < jobs:
                line = waiting.pop()
                pid = os.posix_spawnp(line[0], line, os.environ, file_actions=quiet, setpgroup=0)
                running[pid] = line
            pid, status, usage = os.wait4(-1, 0)
            line = running.pop(pid)
            if status != 0:
                sys.exit(f"failed: {' '.join(line)[:500]}")
            cpu += usage.ru_utime + usage.ru_stime
            peak = max(peak, usage.ru_maxrss * 1024)
        wall = time.perf_counter() - start
        signal.setitimer(signal.ITIMER_REAL, 0)
        sizes = [file.stat().st_size for file in out.iterdir() if not file.name.startswith(".")]
        if len(sizes) != sum(job.pages.values()):
            sys.exit(f"{commands[0][0]} wrote {len(sizes)} of {sum(job.pages.values())} pages")
        return Result(wall, cpu, peak, sum(sizes))
    except TimeoutError:
        return None
    finally:
        for pid in running:
            os.killpg(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        shutil.rmtree(out)


def compare(
    job: Job, tools: dict[str, Tool], runs: int, args: argparse.Namespace, out: Path
) -> None:
    """Prints one table. The first tool is the one that the others are measured against."""
    results: dict[str, list[Result]] = {name: [] for name in tools}
    stopped: dict[str, float] = {}
    ours = results[next(iter(tools))]
    for _ in range(runs):
        for name, tool in tools.items():
            commands = tool(job, out, args.jobs)
            if not commands or name in stopped:
                continue
            limit = max(1.0, args.patience * ours[0].wall) if ours and args.patience else 0
            if result := run(commands, job, out, args.jobs, limit):
                results[name].append(result)
            else:
                stopped[name] = limit

    base = statistics.median(result.wall for result in ours)
    print(f"\n{job.title}: {sum(job.pages.values())} pages, {runs} runs\n")
    print("| Tool | Wall s | Against spool | CPU s | Largest process MB | Output MB |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name, measured in results.items():
        if measured:
            columns = zip(*(vars(result).values() for result in measured), strict=True)
            wall, cpu, peak, size = map(statistics.median, columns)
            figures = f"{wall:.3f} | {wall / base:.2f} | {cpu:.3f} | {peak / 1e6:.0f}"
            print(f"| {name} | {figures} | {size / 1e6:.2f} |", flush=True)
        elif name in stopped:
            print(f"| {name} | over {stopped[name]:.1f} | over {stopped[name] / base:.1f} | | | |")


def simple_page() -> bytes:
    content = "BT /F 24 Tf 72 720 Td (Hello) Tj ET"
    fonts = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<<{fonts}>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
    ]
    body, table = "%PDF-1.7\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, value in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{value}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def count_pages(program: Path, folder: Path) -> dict[Path, int]:
    listing = subprocess.run(
        [program, "info", "--json", folder], stdout=subprocess.PIPE, check=True
    )
    records = map(json.loads, listing.stdout.splitlines())
    pages = {Path(record["file"]).resolve(): int(record["page_count"]) for record in records}
    if len({file.stem for file in pages}) < len(pages):
        sys.exit("two of the files have the same name, so their images would clash")
    return pages


def find_peers(python: str, wanted: list[str]) -> dict[str, Tool]:
    peers: dict[str, Tool] = {"mutool": mutool, "pdftoppm": pdftoppm}
    peers = {name: tool for name, tool in peers.items() if shutil.which(name)}
    probe = subprocess.run(
        [python, "-c", "import pypdfium2, PIL"], capture_output=True, check=False
    )
    if probe.returncode == 0:
        peers["pypdfium2"] = partial(pypdfium2, python)
    for name in sorted(set(wanted) - peers.keys()):
        print(f"{name} is not installed, and is left out", file=sys.stderr)
    return {name: tool for name, tool in peers.items() if name in wanted}


def parse_arguments() -> argparse.Namespace:
    cases = ["png", "documents", "small", "jpeg", "300dpi", "thumbnails", "start", "scans"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="PDFs that open without a password")
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--files", type=int, default=1000, help="how many files to make thumbnails of"
    )
    parser.add_argument(
        "--patience",
        type=float,
        default=0,
        metavar="N",
        help="stop a tool, for good, once it has taken N times as long as spool",
    )
    parser.add_argument("--spool", type=Path, default=HERE.parents[1] / "build/release/bin/spool")
    parser.add_argument("--other-spool", type=Path, help="another version, as one more tool")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--python", default=sys.executable, help="one with pypdfium2 and Pillow")
    return parser.parse_args()


def give_up(_signal: int, _frame: object) -> None:
    raise TimeoutError


def main() -> None:
    args = parse_arguments()
    signal.signal(signal.SIGALRM, give_up)
    pages = count_pages(args.spool, args.folder)

    def ours(*flags: str) -> dict[str, Tool]:
        return {" ".join(["spool", *flags]): partial(spool, args.spool, list(flags))}

    peers = find_peers(args.python, args.peers)
    if args.other_spool:
        peers["other spool"] = partial(spool, args.other_spool, [])
    tools = ours() | peers
    with tempfile.TemporaryDirectory() as scratch:
        table = partial(compare, args=args, out=Path(scratch) / "out")
        if "png" in args.cases:
            variants = ours() | ours("--sandbox", "off") | ours("-j", "1")
            table(Job("PNG at 150 dpi", pages), variants | peers, args.runs)
        if "documents" in args.cases:
            for file, count in pages.items():
                table(Job(f"{file.name}, PNG at 150 dpi", {file: count}), tools, args.runs)
        if "small" in args.cases:
            table(Job("Small PNG at 150 dpi", pages), ours("--compression", "small"), args.runs)
        if "jpeg" in args.cases:
            table(Job("JPEG at 150 dpi, quality 90", pages, jpeg=True), tools, args.runs)
        if "300dpi" in args.cases:
            table(Job("PNG at 300 dpi", pages, dpi=300), tools, args.runs)
        scans = {file: count for file, count in pages.items() if file.name.startswith("scan")}
        if "scans" in args.cases and scans:
            for dpi in (150, 300):
                table(Job(f"Files named scan*, PNG at {dpi} dpi", scans, dpi), tools, args.runs)
        if "thumbnails" in args.cases:
            links = {Path(scratch) / f"{number:05}.pdf": 1 for number in range(args.files)}
            for link, file in zip(links, cycle(pages)):
                link.symlink_to(file)
            table(Job("First pages, PNG of 256 pixels", links, side=256), tools, args.runs)
        if "start" in args.cases:
            simple = Path(scratch) / "simple.pdf"
            simple.write_bytes(simple_page())
            for dpi in (72, 150):
                table(Job(f"One line of text at {dpi} dpi", {simple: 1}, dpi), tools, 7 * args.runs)


if __name__ == "__main__":
    main()
