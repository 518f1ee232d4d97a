"""How the tests start, watch and interrupt processes on Linux. windows.py has the same."""

import os
import signal
import subprocess
from pathlib import Path

QPDF = ["qpdf"]
WINE = False
start = subprocess.Popen


def press_ctrl_c(child):
    child.send_signal(signal.SIGINT)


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


def state_of(pid):
    """R if it runs, S if it waits, Z if it has ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return "Z"
