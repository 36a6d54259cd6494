"""The clocks that a Python target sees: the real ones, plus all that this process has waited.

It needs only the standard library, so that a test can carry a copy.
"""

from __future__ import annotations

import datetime
import functools
import gc
import sys
import time
from collections.abc import Callable
from typing import Any

NANOSECONDS = 10**9

real_monotonic = time.monotonic
_waited = 0  # nanoseconds
on_read: Callable[[], object] = tuple


def advance(nanoseconds: int) -> None:
    global _waited
    _waited += nanoseconds


def _lead() -> int:
    on_read()
    return _waited


def monotonic() -> float:
    """For an event loop's own use, which says nothing of the target: it calls no `on_read`."""
    return real_monotonic() + _waited / NANOSECONDS


class _Function:
    """Like the built-in that it replaces, it is no method in a class, and is never copied."""

    def __init__(self, name: str, call: Callable[..., Any]) -> None:
        self._name, self._call = name, functools.partial(call, getattr(time, name))
        functools.update_wrapper(self, getattr(time, name))

    def __call__(self, *arguments: Any) -> Any:
        return self._call(*arguments)

    def __reduce__(self) -> str:
        return self._name


def _lead_of(clock: int) -> int:
    """Negative clocks are the processor time of other threads and processes."""
    still = clock < 0 or clock in (time.CLOCK_PROCESS_CPUTIME_ID, time.CLOCK_THREAD_CPUTIME_ID)
    return 0 if still else _lead()


def _replace_functions() -> None:
    calls: dict[str, Callable[..., Any]] = {
        "clock_gettime": lambda real, clock: real(clock) + _lead_of(clock) / NANOSECONDS,
        "clock_gettime_ns": lambda real, clock: real(clock) + _lead_of(clock),
        "strftime": lambda real, form, *at: real(form, *(at or [time.localtime()])),
        "asctime": lambda real, *at: real(*(at or [time.localtime()])),
    }
    for name in ("time", "monotonic", "perf_counter"):
        calls[name] = lambda real: real() + _lead() / NANOSECONDS
        calls[f"{name}_ns"] = lambda real: real() + _lead()
    for name in ("gmtime", "localtime", "ctime"):
        calls[name] = lambda real, at=None: real(time.time() if at is None else at)
    vars(time).update({name: _Function(name, call) for name, call in calls.items()})


def _replace_methods() -> None:
    """In the classes themselves: a subclass in their place would fail checks of a value's type."""

    def now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
        return cls.fromtimestamp(time.time(), tz)

    def utcnow(cls: Any) -> Any:
        return now(cls, datetime.timezone.utc).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(time.time())

    methods: list[tuple[type, Any]] = [
        (datetime.datetime, now),
        (datetime.datetime, utcnow),
        (datetime.date, today),
    ]
    for kind, method in methods:
        (members,) = gc.get_referents(vars(kind))
        members[method.__name__] = classmethod(method)
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()


def install() -> None:
    """Before the target is imported, so that `from time import monotonic` gets these too. What was
    imported that way earlier keeps the real clock."""
    if not isinstance(time.time, _Function):
        _replace_functions()
        _replace_methods()
