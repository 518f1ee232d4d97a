"""What the tests share besides fixtures."""

import importlib
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import time
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
system = importlib.import_module("windows" if WINDOWS else "linux")
QPDF, WINE = system.QPDF, system.WINE
start, press_ctrl_c = system.start, system.press_ctrl_c
workers, state_of = system.workers, system.state_of

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "examples" / "sample.pdf"
# It only turns a hang into a failure.
PATIENCE = 300
COMMAND = Path(sysconfig.get_path("scripts"), "spool.exe" if WINDOWS else "spool")


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)


needs_tesseract = pytest.mark.skipif(
    WINDOWS and not shutil.which("tesseract"), reason="Tesseract for Windows is not installed"
)


def complaints(stderr):
    """Standard error, less what each process rightly says under Wine: that it has no sandbox."""
    return re.sub(r"(?m)^spool: .*sandbox.*\n", "", stderr) if WINE else stderr


def python(code, *arguments):
    """The command line that runs some code in a new interpreter."""
    return [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]


def run_python(code, *arguments):
    done = subprocess.run(
        python(code, *arguments), capture_output=True, text=True, timeout=PATIENCE
    )
    assert (done.returncode, complaints(done.stderr)) == (0, "")
    return done.stdout


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def busy_worker(parent=None, before=None):
    """Waits until a worker is well into a slow page, and gives its process id."""
    before = before or {}

    def find():
        now = workers(parent)
        return next((pid for pid in now if now[pid] - before.get(pid, 0) > 0.3), None)

    return wait_until(find)


def examples(document):
    """The Python examples of a page of the manual, joined, by their heading."""
    found, heading = {}, ""
    text = (ROOT / document).read_text("utf-8")
    for title, language, code in re.findall(r"^#+ (.*?)$|^```(\w*)\n(.*?)^```", text, re.M | re.S):
        heading = title or heading
        if language == "python":
            found[heading] = found.get(heading, "") + code
    return found
