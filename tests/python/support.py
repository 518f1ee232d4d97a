"""What the tests share besides fixtures."""

import os
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "examples" / "sample.pdf"
# It only turns a hang into a failure.
PATIENCE = 300


def python(code, *arguments):
    """The command line that runs some code in a new interpreter."""
    return [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]


def run_python(code, *arguments):
    done = subprocess.run(
        python(code, *arguments), capture_output=True, text=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def workers(parent=None):
    """The CPU seconds of each living worker that a process has started, by its process id."""
    found = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, _, rest = file.read_text().rpartition(") ")
        except OSError:
            continue
        fields = rest.split()
        if name.endswith("(spool-worker") and fields[0] != "Z":
            if int(fields[1]) == (parent or os.getpid()):
                ticks = int(fields[11]) + int(fields[12])
                found[int(file.parent.name)] = ticks / os.sysconf("SC_CLK_TCK")
    return found


def busy_worker(parent=None, before=None):
    """Waits until a worker is well into a slow page, and gives its process id."""
    before = before or {}

    def find():
        now = workers(parent)
        return next((pid for pid in now if now[pid] - before.get(pid, 0) > 0.3), None)

    return wait_until(find)


def state_of(pid):
    """R if it runs, S if it waits, Z if it has ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return "Z"


def examples(document):
    """The Python examples of a page of the manual, joined, by their heading."""
    found, heading = {}, ""
    text = (ROOT / document).read_text()
    for title, language, code in re.findall(r"^#+ (.*?)$|^```(\w*)\n(.*?)^```", text, re.M | re.S):
        heading = title or heading
        if language == "python":
            found[heading] = found.get(heading, "") + code
    return found
