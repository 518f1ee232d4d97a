"""What stands in for exec on Windows, where that starts a new process and ends the old one."""

import ctypes
import signal
import struct
import subprocess
import sys
from ctypes.wintypes import HANDLE
from typing import NoReturn

assert sys.platform == "win32"

_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000


def run_in_our_place(command: list[str]) -> NoReturn:
    """The command gets our standard streams and Ctrl-C, and we get its exit status."""
    _end_children_with_us()
    # The console tells the command too. A handler is not inherited, as ignoring might be.
    for number in signal.SIGINT, signal.SIGBREAK:
        signal.signal(number, lambda *_: None)
    status = subprocess.call(command, close_fds=False)
    sys.exit(ctypes.c_int(status).value)  # A crash's status is too large for sys.exit.


def _end_children_with_us() -> None:
    """Or whoever kills this process would leave the command running. It is no fault if it fails."""
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = HANDLE
    job = HANDLE(kernel.CreateJobObjectW(None, None))  # It closes when this process ends.
    limits = struct.pack("16xI124x", _KILL_ON_JOB_CLOSE)  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
    kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, limits, len(limits))
    kernel.AssignProcessToJobObject(job, HANDLE(kernel.GetCurrentProcess()))
