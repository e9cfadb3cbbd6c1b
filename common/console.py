"""What a command, and each worker process that it starts, does to its standard streams."""

import io
import logging
import sys


def set_up_console(level: int = logging.INFO) -> None:
    """Show machiyomi's log lines from `level` up on stderr, and let no character fail to print.

    Redirected output on Windows is in the system's code page, such as cp1252. What that lacks is
    written as an escape, as Python already does on stderr.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("machiyomi").setLevel(level)
