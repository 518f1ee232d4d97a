#!/usr/bin/env python3
"""Damages copies of the PDFs in a folder, and counts the changed pages that warn or fail.

    bench/damage/detection.py build/release/bin/spool FOLDER [--files 100] [--keep DIR]

Each file gets a hole (a block of zeros), a cut (a block left out, or the end lost) and noise. A page
has changed if its picture or its text has. Pages that warn of damage beforehand are left out.
"""

import argparse
import hashlib
import json
import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BLOCK = 4096
SIGNS_OF_DAMAGE = {"damaged_content", "broken_image", "truncated_file"}


@dataclass(frozen=True)
class Page:
    digest: str
    flagged: bool


def block_in(data: bytes, chance: random.Random) -> int:
    return chance.randrange(len(data) // BLOCK) * BLOCK


def hole(data: bytes, chance: random.Random) -> bytes:
    at = block_in(data, chance)
    return data[:at] + bytes(BLOCK) + data[at + BLOCK :]


def cut(data: bytes, chance: random.Random) -> bytes:
    at = block_in(data, chance)
    return data[:at] + (data[at + BLOCK :] if chance.random() < 0.75 else b"")


def noise(data: bytes, chance: random.Random) -> bytes:
    size = chance.choice([1, 16, 256, BLOCK])
    at = chance.randrange(len(data) - size)
    return data[:at] + chance.randbytes(size) + data[at + size :]


DAMAGES: list[Callable[[bytes, random.Random], bytes]] = [hole, cut, noise]


def read_pages(spool: str, pdf: Path, count: int) -> dict[int, Page]:
    """The first pages that spool makes. Those that fail are left out."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--pages", f"1-{count}", "--dpi", "36", "--text", "--json", "-j", "1"]
        done = subprocess.run(
            [spool, "render", pdf, "-o", folder, *options], capture_output=True, check=False
        )
        pages = {}
        for record in map(json.loads, done.stdout.splitlines()):
            if record["status"] == "ok" and record.get("output"):
                picture = Path(record["output"])
                both = picture.read_bytes() + picture.with_suffix(".txt").read_bytes()
                flagged = bool(SIGNS_OF_DAMAGE.intersection(record["warnings"]))
                pages[record["page"]] = Page(hashlib.sha256(both).hexdigest(), flagged)
        return pages


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("spool")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=100)
    parser.add_argument("--pages", type=int, default=4, help="how many of each file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the files that change in silence")
    arguments = parser.parse_args()

    files = [f for f in sorted(arguments.folder.rglob("*.pdf")) if f.stat().st_size > 4 * BLOCK]
    random.Random(arguments.seed).shuffle(files)
    counts: Counter[tuple[str, str]] = Counter()
    used = 0
    for file in files:
        if used == arguments.files:
            break
        pages = read_pages(arguments.spool, file, arguments.pages)
        sound = {number: page for number, page in pages.items() if not page.flagged}
        if not sound:
            continue
        used += 1
        for damage in DAMAGES:
            kind = damage.__name__
            data = damage(file.read_bytes(), random.Random(f"{arguments.seed} {kind} {file.name}"))
            with tempfile.TemporaryDirectory() as folder:
                (copy := Path(folder, file.name)).write_bytes(data)
                after = read_pages(arguments.spool, copy, max(sound))
            for number, before in sound.items():
                page = after.get(number)
                if page is None:
                    outcome = "failed"
                elif page.digest == before.digest:
                    outcome = "same, warned" if page.flagged else "same"
                else:
                    outcome = "warned" if page.flagged else "silent"
                counts[kind, outcome] += 1
                if outcome == "silent":
                    print(f"{file}: page {number} changed in silence after {kind}", flush=True)
                    if arguments.keep:
                        arguments.keep.mkdir(exist_ok=True)
                        (arguments.keep / f"{kind}-{file.name}").write_bytes(data)

    outcomes = ["failed", "warned", "silent", "same, warned", "same"]
    print(f"\n{used} files" + "".join(f"\t{outcome}" for outcome in outcomes))
    for kind in (damage.__name__ for damage in DAMAGES):
        print(kind + "".join(f"\t{counts[kind, outcome]}" for outcome in outcomes))
    failed, warned, silent = (
        sum(counts[damage.__name__, outcome] for damage in DAMAGES) for outcome in outcomes[:3]
    )
    print(f"{failed + warned} of {failed + warned + silent} changed pages warn or fail")
    return 0 if 9 * silent <= failed + warned else 1


if __name__ == "__main__":
    raise SystemExit(main())
