"""The `c2scope` program. Its start-up time counts, so it imports only what Python has loaded already."""

import _signal  # type: ignore[import-not-found]
import os
import sys

from c2scope import _core


def main() -> None:
    # Python's own handler would wait for the core to return, and then print a traceback.
    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    # The core has flushed its output, and taking the interpreter apart would only cost time.
    os._exit(_core.main(["c2scope", *sys.argv[1:]]))
