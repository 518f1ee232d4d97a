#!/usr/bin/env python3
"""Times spool beside its peers: PDFs to image files, from a command's start to its exit.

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
from pathlib import Path
from typing import NamedTuple

import peers
from common import page_of, print_head, print_row

HERE = Path(__file__).resolve().parent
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


class Result(NamedTuple):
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


def library(name: str, job: Job, out: Path, jobs: int) -> list[Command]:
    want = peers.Want("jpeg" if job.jpeg else "png", job.dpi, job.side)
    plan = out.with_name("plan.json")
    plan.write_text(json.dumps([name, want, str(out), list(job.pieces(jobs)), jobs]))
    return [[sys.executable, peers.__file__, str(plan)]] if peers.can_make(name, want) else []


PROGRAMS: dict[str, Tool] = {"mutool": mutool, "pdftoppm": pdftoppm}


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


def compare(job: Job, tools: dict[str, Tool], args: argparse.Namespace, out: Path) -> str:
    """Prints one row, and gives a line of the other figures."""
    results: dict[str, list[Result]] = {name: [] for name in tools}
    stopped: dict[str, float] = {}
    ours = results["spool"]
    pages = sum(job.pages.values())
    for _ in range(args.runs * (7 if pages == 1 else 1)):
        for name, tool in tools.items():
            commands = tool(job, out, args.jobs)
            if not commands or name in stopped:
                continue
            limit = max(1.0, args.patience * ours[0].wall) if ours and args.patience else 0
            if result := run(commands, job, out, args.jobs, limit):
                results[name].append(result)
            else:
                stopped[name] = limit

    print_row(f"{job.title} ({pages:,} pages)", list(tools), results)
    notes = [f"{name} was stopped at {limit:.1f} s" for name, limit in stopped.items()]
    for name, measured in results.items():
        if measured:
            peak = statistics.median(result.peak_bytes for result in measured) / 1e6
            notes.append(f"{name} {measured[0].output_bytes / 1e6:.1f} ({peak:.0f})")
    return f"- {job.title}: {'; '.join(notes)}."


def count_pages(program: Path, folder: Path) -> dict[Path, int]:
    listing = subprocess.run(
        [program, "info", "--json", folder], stdout=subprocess.PIPE, check=True
    )
    records = map(json.loads, listing.stdout.splitlines())
    pages = {Path(record["file"]).resolve(): int(record["page_count"]) for record in records}
    if len({file.stem for file in pages}) < len(pages):
        sys.exit("two of the files have the same name, so their images would clash")
    return pages


def parse_arguments() -> argparse.Namespace:
    cases = ["png", "jpeg", "300dpi", "thumbnails", "start"]
    names = [*peers.PEERS, *PROGRAMS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="of PDFs that every tool opens")
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--patience",
        type=float,
        default=0,
        metavar="N",
        help="stop a tool, for good, once it has taken N times as long as spool",
    )
    parser.add_argument("--spool", type=Path, default=HERE.parents[1] / "build/release/bin/spool")
    parser.add_argument("--other-spool", type=Path, help="another version, as one more tool")
    parser.add_argument(
        "--variant", action="append", default=[], help="as in --variant='--sandbox off'"
    )
    parser.add_argument("--peers", nargs="*", choices=names, default=names)
    return parser.parse_args()


def give_up(_signal: int, _frame: object) -> None:
    raise TimeoutError


def find_tools(args: argparse.Namespace) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    for flags in ["", *args.variant]:
        tools[f"spool {flags}".strip()] = partial(spool, args.spool, flags.split())
    if args.other_spool:
        tools["other spool"] = partial(spool, args.other_spool, [])
    for name in args.peers:
        if name in PROGRAMS and shutil.which(name):
            tools[name] = PROGRAMS[name]
        elif name in peers.PEERS and peers.installed(name):
            tools[name] = partial(library, name)
    return tools


def find_jobs(args: argparse.Namespace, scratch: Path) -> Iterator[Job]:
    for folder in args.folders:
        pages = count_pages(args.spool, folder)
        firsts = dict.fromkeys(pages, 1)
        jobs = {
            "png": Job(f"PNG at 150 dpi, {folder.name}", pages),
            "300dpi": Job(f"PNG at 300 dpi, {folder.name}", pages, dpi=300),
            "jpeg": Job(f"JPEG at 150 dpi, {folder.name}", pages, jpeg=True),
            "thumbnails": Job(f"First pages to PNG of 256 pixels, {folder.name}", firsts, side=256),
        }
        yield from (job for case, job in jobs.items() if case in args.cases)
    if "start" in args.cases:
        simple = scratch / "simple.pdf"
        simple.write_bytes(page_of(["Hello"]))
        yield Job("One line of text to PNG", {simple: 1})


def main() -> None:
    args = parse_arguments()
    signal.signal(signal.SIGALRM, give_up)
    tools = find_tools(args)
    print_head(list(tools))
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        notes = [compare(job, tools, args, out) for job in find_jobs(args, Path(scratch))]
    print("\nMB written (and in the largest process):", *notes, sep="\n")


if __name__ == "__main__":
    main()
