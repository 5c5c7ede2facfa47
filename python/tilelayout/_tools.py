"""The command-line tools of a wheel."""

import os
import signal
import sys
from functools import partial
from typing import NoReturn

from ._cache import find_root


def _run(name: str) -> NoReturn:
    # Python ignores this signal, and a program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(find_root() / "bin" / name, [name, *sys.argv[1:]])


tile_compile = partial(_run, "tile-compile")
tile_fuzz = partial(_run, "tile-fuzz")
tile_layout = partial(_run, "tile-layout")
tile_lsp_server = partial(_run, "tile-lsp-server")
tile_opt = partial(_run, "tile-opt")
tile_run = partial(_run, "tile-run")
