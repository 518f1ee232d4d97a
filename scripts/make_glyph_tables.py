#!/usr/bin/env python3
"""Writes src/worker/fonts/glyph_tables.inc to standard output.

It reads the data of Debian's packages aglfn and unicode-data, below /usr/share or the given folder.
"""

import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

ROW = 94  # Characters of a string that fit on a line.
FIRST_RADICAL, LAST_RADICAL = 0x2E80, 0x2FD5


def records(file: Path) -> Iterator[list[str]]:
    for line in file.read_text(encoding="utf-8").splitlines():
        if data := line.partition("#")[0].strip():
            yield [field.strip() for field in data.split(";")]


def main() -> None:
    share = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share")
    print("// Made by scripts/make_glyph_tables.py from Adobe's and Unicode's data: see NOTICE.")

    print("\n// The Adobe Glyph List, sorted. A name is followed by its characters in hexadecimal.")
    print(f"constexpr char adobe_glyph_list[][{ROW + 2}] = {{")
    glyphs = sorted(records(share / "aglfn/glyphlist.txt"))
    entries = " ".join(f"{name}={codes.replace(' ', '')}" for name, codes in glyphs)
    for row in textwrap.wrap(entries, ROW - 1):
        print(f'  " {row} ",')
    print("};")

    ideographs = {code: code for code in range(FIRST_RADICAL, LAST_RADICAL + 1)}
    for codes, ideograph in records(share / "unicode/EquivalentUnifiedIdeograph.txt"):
        first, _, last = codes.partition("..")
        for code in range(int(first, 16), min(int(last or first, 16), LAST_RADICAL) + 1):
            ideographs[code] = int(ideograph, 16)
    print("\n// Equivalent_Unified_Ideograph, or the radical itself where it has none.")
    print(f"constexpr char32_t first_radical = 0x{FIRST_RADICAL:X};")
    print("constexpr char32_t ideographs_of_radicals[] = {")
    for row in textwrap.wrap(" ".join(f"0x{code:X}," for code in ideographs.values()), ROW):
        print(f"  {row}")
    print("};")


if __name__ == "__main__":
    main()
