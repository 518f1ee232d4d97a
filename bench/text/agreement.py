#!/usr/bin/env python3
"""Measures how much of pdftotext's and MuPDF's word order spool keeps, on a folder of PDFs.

The measure is the share of a peer's runs of four words that spool's text of the same page has too.
Give --spool more than once to compare builds. A low figure says where to look, not who is right.
"""

import argparse
import json
import re
import statistics
import subprocess
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

RUN_LENGTH = 4
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
BROKEN_WORD = re.compile(r"(?<=\w)[-\u00ad\u2010]\s*(?=\w)")

Pages = list[str]
Runs = Counter[tuple[str, ...]]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, check=False).stdout.decode(errors="replace")


def pdftotext(file: Path, pages: int) -> Pages:
    return output_of("pdftotext", "-cropbox", "-l", str(pages), file, "-").split("\f")


def mupdf(file: Path, pages: int) -> Pages:
    return output_of("mutool", "draw", "-q", "-F", "txt", "-o", "-", file, f"1-{pages}").split("\f")


def spool(program: Path, file: Path, pages: int) -> Pages:
    lines = output_of(program, "text", file, "--json", "--jobs", "1", "--pages", f"1-{pages}")
    records = [json.loads(line) for line in lines.split("\n") if line]
    texts = {record.get("page"): record.get("text") or "" for record in records}
    return [texts.get(number + 1, "") for number in range(pages)]


PEERS: dict[str, Callable[[Path, int], Pages]] = {"pdftotext": pdftotext, "MuPDF": mupdf}


def runs_in(text: str) -> Runs:
    """Leaves out punctuation and hyphens, which the tools treat differently by design."""
    words = WORD.findall(BROKEN_WORD.sub("", unicodedata.normalize("NFKC", text)))
    return Counter(tuple(words[at : at + RUN_LENGTH]) for at in range(len(words) - RUN_LENGTH + 1))


def share_kept(ours: Pages, theirs: Pages) -> float | None:
    """None if the peer has no run at all."""
    pairs = [(runs_in(a), runs_in(b)) for a, b in zip(ours, theirs, strict=False)]
    total = sum(peer.total() for _, peer in pairs)
    return sum((own & peer).total() for own, peer in pairs) / total if total else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--spool", type=Path, action="append", required=True, help="the command")
    parser.add_argument("--pages", type=int, default=4, help="how many of each file's first pages")
    arguments = parser.parse_args()

    titles = [f"{peer} {n + 1}" for peer in PEERS for n in range(len(arguments.spool))]
    columns: list[list[float]] = [[] for _ in titles]

    def show(name: str, shares: list[float | None]) -> None:
        cells = ("-" if share is None else f"{share:.1%}" for share in shares)
        print(f"{name[:48]:48}", *(f"{cell:>12}" for cell in cells), flush=True)

    print(" " * 48, *(f"{title:>12}" for title in titles))
    for file in sorted(arguments.folder.glob("*.pdf")):
        builds = [spool(program, file, arguments.pages) for program in arguments.spool]
        peers = [read(file, arguments.pages) for read in PEERS.values()]
        shares = [share_kept(ours, theirs) for theirs in peers for ours in builds]
        show(file.name, shares)
        for column, share in zip(columns, shares, strict=True):
            if share is not None:
                column.append(share)
    for name, average in (("mean", statistics.mean), ("median", statistics.median)):
        show(name, [average(column) if column else None for column in columns])


if __name__ == "__main__":
    main()
