"""Runs the spool command that is inside the package."""

import os
import signal
import subprocess
import sys

from ._engine import program


def main() -> None:
    command = [program("bin", "spool"), *sys.argv[1:]]
    if sys.platform == "win32":  # It has no exec that keeps the process.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    # Python ignores these two, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
