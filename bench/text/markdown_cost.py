#!/usr/bin/env python3
"""Times Markdown beside other tools that use no model, and shows how it grows with a page's size.

`speed` converts a folder of PDFs with each tool in turn, in one process or with one job, and gives
the median processor time. The peers are those that `--python` can import, of liteparse,
pdf-inspector and pymupdf4llm. Each one's time is given without that of starting Python and importing
it. They run without OCR, and without a network.

`growth` writes a map of 10,000 and of 100,000 paths, and tables of 1,000 and of 10,000 cells. With
`--count WORKER` it counts that worker's instructions with Valgrind.
"""

import argparse
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from cost import SIDE, Command, Page, growth, run, show

# How each is set up, and how it converts `file`.
PEERS = {
    "liteparse": (
        "import liteparse\n"
        "tool = liteparse.LiteParse(ocr_enabled=False, output_format='markdown', quiet=True)",
        "tool.parse(file).text",
    ),
    "pdf-inspector": ("import pdf_inspector", "pdf_inspector.process_pdf(file).markdown"),
    "pymupdf4llm": (
        "import pymupdf4llm\npymupdf4llm.use_layout(False)",
        "pymupdf4llm.to_markdown(file)",
    ),
}


def peer_command(python: str, name: str, files: list[str]) -> Command:
    setup, convert = PEERS[name]
    program = f"import sys\n{setup}\nfor file in sys.argv[1:]:\n    print({convert})"
    return ["unshare", "--map-root-user", "--net", python, "-c", program, *files]


def speed(spool: Command, python: str, folder: Path, runs: int) -> None:
    files = sorted(map(str, folder.glob("*.pdf")))
    tools: dict[str, tuple[Command, Command | None]] = {"spool": ([*spool, *files], None)}
    for name in PEERS:
        start = peer_command(python, name, [])
        trial = subprocess.run(start, capture_output=True, text=True, check=False)
        if trial.returncode == 0:
            tools[name] = (peer_command(python, name, files), start)
        else:
            print(f"{name} is left out: {trial.stderr.strip().splitlines()[-1]}", file=sys.stderr)

    def seconds(whole: Command, start: Command | None) -> float:
        return run([whole], 1)[1] - (run([start], 1)[1] if start else 0)

    rounds = [{name: seconds(*tool) for name, tool in tools.items()} for _ in range(runs)]
    print(f"| {len(files)} files | Processor | Against spool |\n| --- | --- | --- |")
    for name in tools:
        time = statistics.median(each[name] for each in rounds)
        ratio = statistics.median(each[name] / each["spool"] for each in rounds)
        print(f"| {name} | {time:.2f} s | {ratio:.2f} |")


def map_of_paths(count: int) -> Iterator[str]:
    """Level and upright streets, slanted ones and houses, with a name for every 50."""
    chance = random.Random(1).uniform
    for n in range(count):
        x, y, size = chance(9, SIDE - 200), chance(9, SIDE - 200), chance(5, 150)
        across, up = ((size, 0), (0, size), (size, size / 2), (0, 0))[n % 4]
        if across or up:
            yield f"{x:.1f} {y:.1f} m {x + across:.1f} {y + up:.1f} l S\n"
        else:
            yield f"q 0.8 g {x:.1f} {y:.1f} 12 9 re f Q\n"
        if n % 50 == 0:
            yield show(x, y + 2, f"Street {n}")


def table_without_rules(count: int) -> Iterator[str]:
    for n in range(count):
        yield show(12 + 40 * (n % 25), SIDE - 18 - 10 * (n // 25), f"{n}.5")


def table_of_ruled_cells(count: int) -> Iterator[str]:
    yield from table_without_rules(count)
    for n in range(count):
        yield f"{10 + 40 * (n % 25)} {SIDE - 21 - 10 * (n // 25)} 40 10 re S\n"


PAGES: dict[Page, int] = {
    map_of_paths: 100_000,
    table_without_rules: 10_000,
    table_of_ruled_cells: 10_000,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["speed", "growth"])
    parser.add_argument("--spool", required=True, help="the command")
    parser.add_argument("--python", default=sys.executable, help="with the peers, for speed")
    parser.add_argument("--folder", type=Path, help="of PDFs, for speed")
    parser.add_argument("--count", type=Path, metavar="WORKER", help="instructions, for growth")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    spool = [arguments.spool, "text", "--format", "markdown", "--jobs", "1"]
    if arguments.mode == "growth":
        growth(spool, arguments.runs, arguments.count, PAGES)
    elif arguments.folder is None:
        parser.error("speed needs --folder")
    else:
        speed(spool, arguments.python, arguments.folder, arguments.runs)


if __name__ == "__main__":
    main()
