"""The command `halograph`, which becomes the program that the package holds."""

import os
import signal
import sys

from halograph._library import FOLDER


def main() -> None:
    """Replaces this process, so that the program gets the launcher's signals itself."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec keeps that.
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(FOLDER, "bin", "halograph"), ["halograph", *sys.argv[1:]])
