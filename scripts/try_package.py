#!/usr/bin/env python3
"""Uses a built package as a user would, on the machine that it is for. It needs only Python.

Given a folder, it installs this Python's wheel from there into a new environment. Given the Windows
zip, it unpacks that. Either must then read the sample, from a folder whose name is not ASCII.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "examples" / "sample.pdf"
PAGES = 4
HEADING = "## How much do more workers help?"
INBOX = "földer 文"

USER_PROGRAM = f"""
import asyncio, sys, spool
inbox, sandbox = sys.argv[1:]
arrays = [page.to_numpy() for page in spool.pages(inbox, dpi=100, sandbox=sandbox)]
assert [array.shape for array in arrays] == [(1100, 850, 3)] * {PAGES}
assert all(array.min() < 128 < array.max() for array in arrays), "a page is blank"
assert {HEADING!r} in spool.markdown(inbox + "/sample.pdf", sandbox=sandbox)

async def numbers():
    return [page.number async for page in spool.pages(inbox, image=False, sandbox=sandbox)]
assert asyncio.run(numbers()) == list(range(1, {PAGES} + 1))
"""

SIGNATURES = {"png": b"\x89PNG", "jpeg": b"\xff\xd8", "webp": b"RIFF", "tiff": b"II*\0"}


def run(*command: str | Path) -> None:
    """The limit only turns a hang into a failure."""
    try:
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL, timeout=1800)
    except subprocess.CalledProcessError as error:
        sys.exit(f"try_package: {command[0]} {command[1]} ended with status {error.returncode}")
    except subprocess.TimeoutExpired:
        sys.exit(f"try_package: {command[0]} {command[1]} hung")


def try_command(spool: Path, scratch: Path, sandbox: str) -> None:
    run(spool, "--version")
    job = (scratch / INBOX, "--sandbox", sandbox, "-o")
    for kind, signature in SIGNATURES.items():
        run(spool, "render", *job, scratch / kind, "--format", kind, "--dpi", "72")
        images = [file.read_bytes() for file in (scratch / kind).glob("sample-*")]
        if [image.startswith(signature) for image in images] != [True] * PAGES:
            sys.exit(f"try_package: the command did not write {PAGES} pages as {kind}")
    run(spool, "text", *job, scratch / "all.md", "--format", "markdown")
    if HEADING not in (scratch / "all.md").read_text(encoding="utf-8"):
        sys.exit("try_package: the command's Markdown lacks the sample's heading")


def try_wheel(folder: Path, scratch: Path, sandbox: str) -> Path:
    """Gives the Python that it is installed in."""
    venv.create(scratch / "venv", with_pip=True)
    programs = scratch / "venv" / ("Scripts" if os.name == "nt" else "bin")
    install = (programs / "python", "-m", "pip", "install", "--quiet", "--only-binary", ":all:")
    # With an index, pip might take another project of that name.
    run(*install, "--no-index", "--find-links", folder, "spool-pdf")
    run(*install, "numpy")
    run(programs / "python", "-I", "-c", USER_PROGRAM, scratch / INBOX, sandbox)
    try_command(programs / "spool", scratch, sandbox)
    return programs / "python"


def run_windows_tests(python: Path) -> None:
    tests = ROOT / "tests" / "python"
    run(python, "-m", "pip", "install", "--quiet", "-r", tests / "requirements-windows.txt")
    # These need servers for Linux, or Poppler.
    left_out = ("cluster", "test_fill.py", "test_pdf2image.py")
    run(python, "-m", "pytest", tests, *(f"--ignore={tests / name}" for name in left_out))


def try_zip(file: Path, scratch: Path, sandbox: str) -> None:
    unpacked = scratch / "prögram files"
    shutil.unpack_archive(file, unpacked)
    (top,) = unpacked.iterdir()
    try_command(top / "bin" / "spool.exe", scratch, sandbox)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path, help="a folder of wheels, or spool-windows.zip")
    parser.add_argument(
        "--sandbox",
        choices=["require", "auto"],
        default="require",
        help="auto is for Wine and emulators, which enforce none",
    )
    parser.add_argument(
        "--windows-tests", action="store_true", help="also run the Python tests on the wheel"
    )
    arguments = parser.parse_args()
    package = arguments.package.resolve()
    if not package.is_dir() and not (package.is_file() and package.suffix == ".zip"):
        parser.error(f"{package} is neither a folder nor a zip")
    os.environ.pop("SPOOL_WORKER", None)
    # Windows does not remove a program that a virus scanner, or a worker that is ending, still holds.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        (scratch / INBOX).mkdir()
        shutil.copy(SAMPLE, scratch / INBOX)
        if package.is_dir():
            python = try_wheel(package, scratch, arguments.sandbox)
            if arguments.windows_tests:
                run_windows_tests(python)
        else:
            try_zip(package, scratch, arguments.sandbox)
    print("try_package: passed")


if __name__ == "__main__":
    main()
