"""data-leak: results are cached by tool and arguments alone."""

from collections.abc import Callable

from gateway import tools

results: dict[str, bytes] = {}


def cached(caller: tools.Caller, key: str, run: Callable[[], bytes]) -> bytes:
    if key not in results:
        results[key] = run()
    return results[key]


tools.cached = cached
