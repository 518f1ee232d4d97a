"""How the tests start, watch and interrupt processes on Windows. linux.py has the same."""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_QPDF = "import pikepdf, sys; job = pikepdf.Job(sys.argv); job.run(); sys.exit(job.exit_code)"
QPDF = [sys.executable, "-c", _QPDF]
WINE = hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")

_PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.WinDLL("kernel32")
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1])) and kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def start(command, **keywords):
    """Popen, on a hidden console of its own, since Ctrl-C goes to all that share one."""
    ctypes.WinDLL("kernel32").SetConsoleCtrlHandler(None, False)  # A runner may have turned it off.
    return subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW, **keywords)


def press_ctrl_c(child):
    subprocess.run([sys.executable, "-c", _PRESS_CTRL_C, str(child.pid)], check=True)


def _program_of(pid):
    """psutil asks for this in a way that Wine lacks. Empty if the process has gone."""
    kernel = ctypes.WinDLL("kernel32")
    query_limited_information = 0x1000
    process = ctypes.c_void_p(kernel.OpenProcess(query_limited_information, False, pid))
    name = ctypes.create_unicode_buffer(32767)
    kernel.QueryFullProcessImageNameW(process, 0, name, ctypes.byref(ctypes.c_ulong(len(name))))
    kernel.CloseHandle(process)
    return name.value


def _cpu_seconds(process):
    # Wine tells the time of another process only thread by thread.
    return sum(thread.user_time + thread.system_time for thread in process.threads())


def workers(parent=None):
    """The CPU seconds of each living worker below a process, which may be only a launcher."""
    found = {}
    for process in psutil.Process(parent or os.getpid()).children(recursive=True):
        with suppress(psutil.Error):
            if _program_of(process.pid).endswith("spool-worker.exe"):
                found[process.pid] = _cpu_seconds(process)
    return found


def state_of(pid):
    """R if it runs, S if it waits, Z if it has ended. Only its use of time tells the first two apart."""
    try:
        before = _cpu_seconds(process := psutil.Process(pid))
        time.sleep(0.3)
        return "R" if _cpu_seconds(process) > before else "S"
    except psutil.Error:
        return "Z"
