"""An adapter around the Hermes adapter. It adds up the processor time of the steps in a file."""

import mmap
import os
import struct
import sys
import time
from collections.abc import Callable
from pathlib import Path
from runpy import run_path
from typing import Any

STEPS = ("resolve", "lookup", "offer", "execute", "delegate")


class Adapter:
    def __init__(self) -> None:
        path = Path(__file__).resolve().parents[2] / "targets" / "hermes" / "adapter.py"
        sys.path.append(str(path.parent))
        self._inner = run_path(str(path))["Adapter"](os.environ["HERMES_CHECKOUT"])
        self.settings = None  # It needs a process of its own, so neither side takes this step.
        self.policy = self._inner.policy | {"threads": {"reused": False, "sessions_move": False}}
        with open(os.environ["STEP_SECONDS"], "r+b") as file:
            self._total = mmap.mmap(file.fileno(), 8)
        vars(self).update({step: self._timed(getattr(self._inner, step)) for step in STEPS})

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def _timed(self, step: Callable[..., None]) -> Callable[..., None]:
        def timed(*arguments: object) -> None:
            started = time.process_time()
            step(*arguments)
            (total,) = struct.unpack("d", self._total)
            self._total[:] = struct.pack("d", total + time.process_time() - started)

        return timed
