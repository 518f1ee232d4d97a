#!/usr/bin/env python3
"""Checks the rules of docs/internals/architecture.md for which folder may include which."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# Each part lists its folders, top first, and the parts that it may use. A file may include its own
# folder, later folders of its part, and those parts. Public headers are open to all.
PARTS: dict[str, tuple[list[str], list[str]]] = {
    "cli": (["", "manual", "arguments", "report", "io"], ["os", "base"]),
    "capi": (["desktop", ""], ["os", "base"]),
    "pdf": (
        ["view", "print"]
        + ["batch", "batch/resume", "batch/output", "batch/naming", "batch/inputs"]
        + ["api", "options", "supervise", "schedule", "source", "wire"],
        ["protocol", "os", "base"],
    ),
    "worker": (
        ["", "forms", "embedded", "parts", "text/page", "text", "paint", "draw", "draw/appearances", "images", "images/parse"]
        + ["pdfium", "objects"]
        + ["objects/crypto", "file", "fonts", "layout/text", "layout/structure", "layout/tags"]
        + ["layout/tables", "layout/page", "layout/order", "layout"],
        ["protocol", "image", "os", "base"],
    ),
    "image": (["damage", "jpeg", ""], ["protocol", "os", "base"]),
    "protocol": ([""], ["os", "base"]),
    "core": (
        ["compose", "api", "callback", "group", "waiting", "executor", "task", "queue", "cancel"]
        + ["dispatch", "reactor", "trace", "time", "report", "sync", "base"],
        ["os", "base"],
    ),
    "os": (["windows", "linux", "posix", ""], ["base"]),
    "base": ([""], []),
}
SYSTEM_FOLDERS = {"os/linux", "os/posix", "os/windows"}
MOST_FILES = 20

# Any other <name.h> counts as a system header.
LIBRARY_HEADER = re.compile(
    r"(spool|fmt|hwy|isa-l|nettle|webp|fontconfig|sheenbidi|SheenBidi)/.*"
    r"|(jpeglib|jerror|libdeflate|tiffio|xxhash|utf8proc|fribidi|stb_truetype|stddef|stdint)\.h"
)
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)


def is_system_header(name: str) -> bool:
    return name == "csignal" or (name.endswith(".h") and not LIBRARY_HEADER.fullmatch(name))


def may_include(folder: str, target: str) -> bool:
    part, _, inside = folder.partition("/")
    target_part, _, target_inside = target.partition("/")
    folders, uses = PARTS[part]
    if target_part != part:
        return target_part in uses and target not in SYSTEM_FOLDERS
    return target_inside in folders[folders.index(inside) :]


def faults(root: Path) -> Iterator[str]:
    sizes: Counter[Path] = Counter()
    for path in sorted([*(root / "src").rglob("*"), *(root / "include").rglob("*")]):
        if path.suffix not in {".cpp", ".hpp", ".h"}:
            continue
        name = path.relative_to(root)
        public = name.parts[0] == "include"
        folder = "/".join(name.parent.parts[1:])
        part, _, inside = folder.partition("/")
        if not public:
            sizes[name.parent] += 1
            if part not in PARTS or inside not in PARTS[part][0]:
                yield f"{name}: its folder has no place in {Path(__file__).name}"
                continue
        for bracket, header in INCLUDE.findall(path.read_text(encoding="utf-8")):
            if bracket == '"':
                if public or not may_include(folder, header.rpartition("/")[0]):
                    yield f"{name}: may not include {header}"
            elif folder not in SYSTEM_FOLDERS | {"spool/adapters"} and is_system_header(header):
                yield f"{name}: {header} is a system header; call it through src/os"
    for crowded, size in sizes.items():
        if size > MOST_FILES:
            yield f"{crowded}: {size} source files, and the most is {MOST_FILES}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    found = list(faults(root))
    print("\n".join(found) or "layout: clean")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
