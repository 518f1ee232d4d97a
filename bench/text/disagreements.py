#!/usr/bin/env python3
"""Lists the pages of a folder's PDFs on which pdftotext and MuPDF agree against spool.

A page is listed if spool gives it no warning, and lacks words that both peers have, or has
characters that neither has. Order and hyphens do not count. The peers can both be wrong, as they
are about hidden text, so look at the page.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agreement import mupdf, output_of, pdftotext

UNCOUNTED = re.compile(r"[-\u00ad\u2010\u200b-\u200f\u202a-\u202e\ufeff\x00-\x08\x0e-\x1f]")
BROKEN_WORD = re.compile(r"[-\u00ad\u2010]\n+")
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
SHOWN = 8  # Examples of each kind of difference.


def characters(text: str) -> Counter[str]:
    return Counter("".join(unicodedata.normalize("NFKD", UNCOUNTED.sub("", text)).split()))


def words(text: str) -> Counter[str]:
    joined = UNCOUNTED.sub("", BROKEN_WORD.sub("", text))
    return Counter(WORD.findall(unicodedata.normalize("NFKC", joined)))


def differences(ours: str, first: str, second: str) -> dict[str, Counter[str]]:
    """Words count only where the peers have just the same ones, since they often split them."""
    found = {
        "lacks": (characters(first) & characters(second)) - characters(ours),
        "adds": characters(ours) - (characters(first) | characters(second)),
    }
    if characters(first) != characters(second):
        del found["adds"]
    if words(first) == words(second):
        found["lacks words"] = words(first) - words(ours)
    return {kind: items for kind, items in found.items() if items}


def report(program: Path, file: Path, pages: int, saved: Path | None) -> Iterator[str]:
    """`saved` is where the peers' texts of this file are kept from one run to the next."""
    if saved and saved.exists():
        peers = json.loads(saved.read_text())
    else:
        peers = [pdftotext(file, pages), mupdf(file, pages)]
        if saved:
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_text(json.dumps(peers))
    lines = output_of(program, "text", file, "--json", "--jobs", "1", "--pages", f"1-{pages}")
    for record in (json.loads(line) for line in lines.split("\n") if line):
        number = record.get("page")
        if record.get("text") is None or record.get("warnings") or number > min(map(len, peers)):
            continue
        found = differences(record["text"], *(peer[number - 1] for peer in peers))
        if found:
            listed = (
                f"{kind} {items.total()}: {' '.join(item for item, _ in items.most_common(SHOWN))!r}"
                for kind, items in found.items()
            )
            yield f"{file} page {number}: {'; '.join(listed)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it is searched at any depth")
    parser.add_argument("--spool", type=Path, required=True, help="the command")
    parser.add_argument("--pages", type=int, default=2, help="how many of each file's first pages")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the peers' texts")
    arguments = parser.parse_args()
    for file in sorted(arguments.folder.rglob("*.pdf")):
        name = f"{file.relative_to(arguments.folder)}.{arguments.pages}.json"
        saved = arguments.cache / name if arguments.cache else None
        for line in report(arguments.spool, file, arguments.pages, saved):
            print(line, flush=True)


if __name__ == "__main__":
    main()
