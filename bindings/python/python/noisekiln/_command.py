"""The `noisekiln` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would wait until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # As in src/main.rs, which says why.
    if sys.platform == "linux" and not {"XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"} & set(os.environ):
        os.environ["NODEVICE_SELECT"] = "1"
    return _native.run_command(["noisekiln", *sys.argv[1:]])
