"""Under --since, the adapter runs in a copy of an earlier commit. An editable install, a link or an
absolute path would still lead to today's files, so imports are sent to the copy.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from typing import Any

from _grantfence_watch import loaded_files
from grantfence import AdapterError


class Moved:
    """A finder for sys.meta_path."""

    def __init__(self, repository: str, copy: str) -> None:
        self._repository, self._copy = os.path.join(os.path.realpath(repository), ""), copy

    def _map(self, path: str) -> str:
        """What the commit lacks stays: a virtual environment, or a file that is new."""
        real = os.path.join(os.path.realpath(path), "")
        moved = os.path.join(self._copy, real.removeprefix(self._repository)).rstrip("/")
        return moved if real.startswith(self._repository) and os.path.exists(moved) else path

    def install(self) -> None:
        sys.path[:] = map(self._map, sys.path)
        sys.meta_path.insert(0, self)

    def find_spec(self, *arguments: Any) -> ModuleSpec | None:
        others = (f for f in sys.meta_path if f is not self and hasattr(f, "find_spec"))
        spec = next(filter(None, (finder.find_spec(*arguments) for finder in others)), None)
        if spec and spec.origin and spec.has_location and hasattr(spec.loader, "path"):
            spec.origin = vars(spec.loader)["path"] = self._map(spec.origin)
            spec.cached = None
            if spec.submodule_search_locations:
                spec.submodule_search_locations = [*map(self._map, spec.submodule_search_locations)]
        return spec

    def check(self, watched: list[str]) -> None:
        loaded = {os.path.realpath(path): name for path, name in loaded_files().items()}
        idle = [path for path in watched if path not in loaded]
        for path, name in loaded.items():
            tail = "/" + name.replace(".", "/") + ".py"
            copied = name not in sys.stdlib_module_names and any(p.endswith(tail) for p in idle)
            if copied or self._map(path) != path:
                raise AdapterError(
                    f"the adapter loaded {path}, which is not that commit's; make it import the "
                    "code from the checkout, or use --baseline"
                )
