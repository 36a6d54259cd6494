"""A run's path through the watched files: lines, returns and exceptions, with values."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType

import _grantfence as native
from _grantfence_access import CONTAINERS, KEYS, Shower, Source
from _grantfence_watch import MONITORING

PASS, RETURN, RAISE = range(3)
PLAIN = (*CONTAINERS, *KEYS, frozenset, bool, float)
NAMES_SHOWN, TEXT_MAX = 3, 2000
# These end iterations and tasks, and are no sign of trouble.
ORDINARY = (StopIteration, StopAsyncIteration, GeneratorExit, BlockingIOError)


def to_c(text: str) -> str:
    return text[:TEXT_MAX].encode(errors="replace").decode().replace("\0", "\\x00")


class PathTracer:
    def __init__(self, site_of: Callable[[FrameType], int]) -> None:
        self._site_of, self._short, self._long = site_of, Shower(), Shower()
        self._short.maxstring, self._long.maxstring = 40, TEXT_MAX
        self._short.maxtuple = self._short.maxlist = self._short.maxdict = 4
        self._short.maxset = self._short.maxfrozenset = 4
        self._raised: BaseException | None = None

    def note_line(self, source: Source, frame: FrameType, line: int, site: int) -> None:
        scope = frame.f_locals
        names = dict.fromkeys(path.name for path, use in source.uses.get(line, ()) if use == "load")
        plain = [name for name in names if name in scope and type(scope[name]) in PLAIN]
        values = (f"{name} = {self._short.repr(scope[name])}" for name in plain[:NAMES_SHOWN])
        native.note(site, PASS, to_c(", ".join(values)))

    def note_return(self, frame: FrameType, value: object) -> None:
        if value is not None and type(value) in PLAIN and (site := self._site_of(frame)):
            native.note(site, RETURN, to_c(self._long.repr(value)))

    def note_raise(self, frame: FrameType, error: BaseException) -> None:
        """Only in the innermost watched frame that it passes through."""
        if error is self._raised or isinstance(error, ORDINARY):
            return
        if site := self._site_of(frame):
            self._raised = error
            words = [word for word in error.args if type(word) is str][:1]
            native.note(site, RAISE, to_c(": ".join([type(error).__name__, *words]))[:200])


def follow_exits(tracer: PathTracer | None, tool: int) -> None:
    """Has `tracer` told of every return and exception from now on."""

    def on_return(*event: object) -> None:
        if tracer:
            tracer.note_return(sys._getframe(1), event[-1])

    def on_raise(*event: object) -> None:
        if tracer and isinstance(event[-1], BaseException):
            tracer.note_raise(sys._getframe(1), event[-1])

    if MONITORING is None:
        native.set_exit_hooks(tracer and on_return, tracer and on_raise)
        return
    both = MONITORING.events.PY_RETURN | MONITORING.events.RAISE
    MONITORING.register_callback(tool, MONITORING.events.PY_RETURN, on_return)
    MONITORING.register_callback(tool, MONITORING.events.RAISE, on_raise)
    MONITORING.set_events(tool, MONITORING.get_events(tool) & ~both | (both if tracer else 0))
