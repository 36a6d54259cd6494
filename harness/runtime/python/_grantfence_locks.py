"""Locks that tell the scheduler when they would block, so that it can let the holder run."""

from __future__ import annotations

import _thread
import threading
from collections.abc import Callable
from typing import Any

import _grantfence as native

_threading: Any = threading


class Signal:
    """What a Condition waits on: one thread takes it twice, and another releases it."""

    __slots__ = ("__weakref__", "_inner")
    _make: Callable[[], Any] = _thread.allocate_lock
    _has_holder = False
    where: Callable[[], int] = int  # the site of the target's code that is calling

    def __init__(self) -> None:
        self._inner = type(self)._make()

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        site = Signal.where() if native.is_active() else 0
        got = self._inner.acquire(False)
        if not got and blocking and timeout != 0:
            while not got and native.blocked(self, site, timeout > 0, False):
                got = self._inner.acquire(False)
            got = got or self._inner.acquire(True, timeout)
        if got and self._has_holder:
            native.taken(self, site)
        return bool(got)

    def release(self, *_: object) -> None:
        self._inner.release()
        native.released(self)

    __enter__, __exit__ = acquire, release

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner"), name)

    def __repr__(self) -> str:
        return repr(self._inner)


class Lock(Signal):
    __slots__ = ()
    _has_holder = True


class RLock(Lock):
    __slots__ = ()
    _make = _threading._CRLock

    def _release_save(self) -> int:
        count = 0
        while self._inner._is_owned():
            self.release()
            count += 1
        return count

    def _acquire_restore(self, count: int) -> None:
        for _ in range(count):
            self.acquire()


def replace_locks() -> None:
    """Before the target is imported. Conditions, events and queues are made of these."""
    _threading.Lock, _threading._CRLock, _threading._allocate_lock = Lock, RLock, Signal
