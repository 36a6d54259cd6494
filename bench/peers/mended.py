"""The Hermes adapter for a checkout whose faults are mended, which is its argument.

The mended Hermes keeps its resolved names for each thread, so each session has a thread of its own.
Its settings are left out.
"""

import sys
from pathlib import Path
from runpy import run_path
from typing import Any


class Adapter:
    def __init__(self, checkout: str) -> None:
        path = Path(__file__).resolve().parents[2] / "targets" / "hermes" / "adapter.py"
        sys.path.append(str(path.parent))
        self._inner = run_path(str(path))["Adapter"](checkout)
        self.settings = None
        self.policy = self._inner.policy | {"threads": {"reused": False, "sessions_move": False}}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)
