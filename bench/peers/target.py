"""How the Python peers load an adapter, and what they do to its process."""

import importlib.util
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Clock:
    """Moves `time` and `monotonic` on. Make it before the target is imported."""

    def __init__(self) -> None:
        self.waited = 0
        for name in ("time", "monotonic"):
            self._replace(name, 1)
            self._replace(f"{name}_ns", 10**9)

    def _replace(self, name: str, unit: int) -> None:
        real = getattr(time, name)
        setattr(time, name, lambda: real() + self.waited * unit)


def load_adapter(path: Path) -> Any:
    sys.path.insert(0, str(path.parent))
    # Or bench/faults.py would hide a target's folder of that name.
    sys.path[:] = [each for each in sys.path if Path(each) != Path(__file__).parents[1]]
    spec = importlib.util.spec_from_file_location("adapter", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Adapter


class Resetter:
    """Puts the bundled Python gateway back as it was loaded, with its fault, so that a failure can
    be shrunk. It is cheaper than a fork."""

    def __init__(self, adapter: Any, fault: str, instrument: Callable[[Any], Any]) -> None:
        folder = Path(sys.modules["adapter"].__file__ or "").parent
        source = (folder / "faults" / f"{fault}.py").read_text() if fault else ""
        self._fault = instrument(compile(source, f"{fault}.py", "exec"))
        modules = [module for name, module in sys.modules.items() if name.startswith("gateway.")]
        self._modules = [(module, dict(vars(module))) for module in modules]
        keys = adapter.policy["settings"]["keys"].values()
        self._variables = {key["variable"]: key.get("exported") for key in keys}

    def __call__(self) -> None:
        for module, names in self._modules:
            vars(module).update(names)
        for name, value in self._variables.items():
            os.environ.pop(name, None)
            os.environ.update({name: value} if value else {})
        exec(self._fault, {"__name__": __name__})
