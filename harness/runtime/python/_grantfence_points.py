"""Preemption in Python: each line of a watched file is a point, as is each `await` that waits."""

from __future__ import annotations

import ast
import functools
import os
import sys
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any

import _grantfence as native
from _grantfence_access import AccessTracer, Source
from _grantfence_compare import set_probes
from _grantfence_locks import Signal
from _grantfence_path import PathTracer, follow_exits
from _grantfence_watch import Watch

TRACE_NOTHING, TRACE_ACCESSES, TRACE_VALUES = range(3)
ENVIRONMENT: Any = type(os.environ)
ACCESSORS = {
    name: getattr(ENVIRONMENT, name) for name in ("__getitem__", "__setitem__", "__delitem__")
}


def is_importing(frame: FrameType | None) -> bool:
    while frame is not None and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


class Points:
    """Its last six methods make it a grantfence_async.Scheduler."""

    def __init__(self, watch: Watch, adapter: str) -> None:
        self._watch, self._adapter = watch, adapter
        self._sources: dict[str, Source] = {}  # by co_filename
        self._sites: dict[tuple[str, int], int] = {}
        self._access_tracer: AccessTracer | None = None
        self._is_target = functools.cache(watch.is_target)
        self._path_tracer: PathTracer | None = None
        self._awaited = False
        Signal.where = self._caller
        native.set_line_hook(self._on_line)

    def prepare(self) -> None:
        """In the parent, or each runner would parse the files again."""
        parsed: dict[str, Source] = {}
        for spelling, path in self._watch.spellings.items():
            if path not in parsed:
                with open(path, "rb") as file, warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    tree = ast.parse(file.read(), path)
                try:
                    parsed[path] = Source(tree)
                    set_probes(spelling, tree)
                except RecursionError:  # Its lines are still points.
                    parsed[path] = Source(ast.Pass())
            self._sources[spelling] = parsed[path]

    def set_tracing(self, depth: int) -> None:
        self._access_tracer = AccessTracer(values=depth == TRACE_VALUES) if depth else None
        self._path_tracer = PathTracer(self._watched_site) if depth == TRACE_VALUES else None
        follow_exits(self._path_tracer, self._watch.tool)
        for name, accessor in ACCESSORS.items():
            setattr(ENVIRONMENT, name, self._watched(accessor) if depth else accessor)

    def _watched(self, accessor: Callable[..., Any]) -> Callable[..., Any]:
        writes = accessor is not ACCESSORS["__getitem__"]

        def watched(environment: object, key: Any, *value: object) -> Any:
            if isinstance(key, str | bytes):
                native.touch_variable(self._caller(), writes, os.fsencode(key).split(b"\0")[0])
            return accessor(environment, key, *value)

        return watched

    def _site(self, frame: FrameType, line: int) -> int:
        path = frame.f_code.co_filename
        site = self._sites.get((path, line))
        if site is None:
            source, function = self._sources.get(path), frame.f_code.co_name
            # Whether a comprehension has a frame of its own depends on the version.
            function = source.functions.get(line, function) if source else function
            site = native.site(os.fsencode(self._watch.name(path)), function, line)
            self._sites[path, line] = site
        return int(site)

    def _watched_site(self, frame: FrameType) -> int:
        watched = frame.f_code.co_filename in self._sources
        return self._site(frame, frame.f_lineno or 0) if watched else 0

    def _caller(self) -> int:
        """The site of the innermost line that is the target's, else of the adapter's."""
        frame: FrameType | None = sys._getframe(2)
        while frame is not None:
            path = frame.f_code.co_filename
            if path == self._adapter or self._is_target(path):
                return self._site(frame, frame.f_lineno or 0)
            frame = frame.f_back
        return 0

    def _on_line(self, line: int, repeated: bool) -> None:
        """A line that runs again at once is one point: versions differ on how often it does."""
        frame = sys._getframe(1)
        site = self._site(frame, line)
        # Other threads would wait for the import's lock out of the scheduler's sight.
        if not repeated and native.reach(site) and not is_importing(frame):
            native.pause()
            _ = frame.f_locals  # Or sys.settrace would write back what shared cells held before.
        source = self._access_tracer and self._sources.get(frame.f_code.co_filename)
        if self._path_tracer and source:
            self._path_tracer.note_line(source, frame, line, site)
        if self._access_tracer and source:
            self._access_tracer.note_line(source, frame, line, site)

    def claim(self) -> Callable[[], object]:
        return functools.partial(native.serve_step, native.identify_step())

    def watches(self, frame: FrameType) -> bool:
        return native.is_active() and frame.f_code.co_filename in self._sources

    def point(self, frame: FrameType) -> None:
        if native.reach(self._site(frame, frame.f_lineno)):
            native.pause()

    def blocked(self) -> None:
        native.blocked(self, 0, True, True)

    def lingers(self, claim: Any, waited: float) -> bool:
        due, self._awaited = native.handlers_are_due(claim.args[0], waited, self._awaited)
        self._awaited &= due
        return bool(due)

    def deadlocked(self, waits: list[Any]) -> None:
        native.deadlock([(w.claim.args[0], *(self._site(*at) for at in w[1:])) for w in waits])
