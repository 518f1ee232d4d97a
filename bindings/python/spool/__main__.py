"""Runs the spool command that is inside the package."""

import os
import signal
import sys

from ._engine import program


def main() -> None:
    command = [program("bin", "spool"), *sys.argv[1:]]
    if sys.platform == "win32":
        from ._windows import run_in_our_place

        run_in_our_place(command)
    else:
        # Python ignores these two, and the command would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        os.execv(command[0], command)


if __name__ == "__main__":
    main()
