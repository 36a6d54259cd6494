"""The threads of an exported test. One runs at a time, and each hands the turn back when its step
ends or gets to its pause, so no test depends on timing.
"""

from __future__ import annotations

import linecache
import os
import queue
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

PATIENCE_SECONDS = 5  # For a step that waits for a paused one on anything but a watched lock.
TEXT_MAX = 200  # bytes of a line that a pause keeps


class Pause(NamedTuple):
    """Stops a step before a line runs for the `hit`th time. If none does, the step just ends."""

    file: str
    function: str
    text: str
    hit: int = 1

    def covers(self, frame: FrameType) -> bool:
        code = frame.f_code
        # Whether a comprehension has a frame of its own depends on the version.
        if code.co_name != self.function and not code.co_name.startswith("<"):
            return False
        return f"/{Path(code.co_filename).resolve().as_posix()}".endswith(f"/{self.file}")

    def is_at(self, frame: FrameType) -> bool:
        text = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
        shown = text.strip().encode(errors="surrogateescape")[:TEXT_MAX]
        return shown == self.text.encode(errors="surrogateescape") and self.covers(frame)


@dataclass(eq=False)
class Task:
    pause: Pause | None = None
    hits: int = 0
    line: int = 0  # the last that it ran in its pause's file
    paused: bool = False
    done: bool = False
    failure: BaseException | None = None
    go_on: threading.Event = field(default_factory=threading.Event)

    def stops(self) -> None:
        """Called on its thread whenever it pauses or ends."""

    def starts(self) -> None:
        """And whenever it begins or goes on."""


class TaskThread(threading.Thread):
    def __init__(self, changed: threading.Condition) -> None:
        super().__init__(daemon=True)
        self.changed, self.task = changed, Task(done=True)
        self.session: str | None = None  # the one whose turn is open here
        self.waits_for: WatchedLock | None = None
        self.work: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self.start()

    def run(self) -> None:
        while True:
            work = self.work.get()
            try:
                self.task.starts()
                work()
                self.task.stops()
            except BaseException as error:
                self.task.failure = error
            sys.settrace(None)
            with self.changed:
                self.task.done = True
                self.changed.notify_all()


class TaskScheduler:
    """Its last six methods are those of grantfence_async.Scheduler."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._current = Task()
        self.threads: dict[int, TaskThread] = {}

    def thread(self, thread: int) -> TaskThread:
        if thread not in self.threads:
            self.threads[thread] = TaskThread(self._changed)
        return self.threads[thread]

    def running(self) -> Task:
        """The task that the calling thread works for, though the target may have started it."""
        thread = threading.current_thread()
        return thread.task if isinstance(thread, TaskThread) else self._current

    def hand_over(self, runner: TaskThread, task: Task, work: Callable[[], object]) -> None:
        runner.task = task
        runner.work.put(work)
        self._await(task)

    def resume(self, task: Task, pause: Pause | None) -> None:
        with self._changed:
            task.pause, task.paused = pause, False
            task.go_on.set()
        self._await(task)

    def _await(self, task: Task) -> None:
        self._current = task
        with self._changed:
            while not self._changed.wait_for(lambda: task.done or task.paused, PATIENCE_SECONDS):
                self.blocked()
        if task.failure is not None:
            raise task.failure

    def trace(self, frame: FrameType, event: str, _: object) -> Any:
        """For sys.settrace(). A line that runs again at once counts once: versions differ on it."""
        task = self.running()
        name = os.path.basename(frame.f_code.co_filename)
        if event == "line" and task.pause and name == os.path.basename(task.pause.file):
            former, task.line = task.line, frame.f_lineno
            if former != task.line:
                self.point(frame)
                _ = frame.f_locals  # Or what shared cells held before the pause is written back.
        return self.trace

    def claim(self) -> Callable[[], object]:
        task = self.running()
        return lambda: setattr(self, "_current", task)

    def watches(self, frame: FrameType) -> bool:
        pause = self.running().pause
        return pause is not None and pause.covers(frame)

    def point(self, frame: FrameType) -> None:
        task = self.running()
        if task.pause is None or not task.pause.is_at(frame):
            return
        task.hits += 1
        if task.hits < task.pause.hit:
            return
        task.stops()
        with self._changed:
            task.go_on.clear()
            task.pause, task.hits, task.paused = None, 0, True
            self._changed.notify_all()
        task.go_on.wait()
        task.paused = False
        task.starts()

    def blocked(self) -> None:
        for runner in list(self.threads.values()):
            runner.task.go_on.set()

    def lingers(self, claim: object, waited: float) -> bool:
        return False

    def deadlocked(self, waits: object) -> None:
        """The steps fail, and that says all."""


class WatchedLock:
    """One of the target's locks. Waiting for a paused step's lock lets that step go on."""

    def __init__(self, real: Any) -> None:
        self._real = real
        self._holders: list[threading.Thread] = []  # one thread, as often as it has taken it

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        thread = threading.current_thread()
        taken = self._real.acquire(False) or (blocking and self._wait(thread, timeout))
        if taken:
            self._holders.append(thread)
        return bool(taken)

    def _wait(self, thread: threading.Thread, timeout: float) -> Any:
        if not isinstance(thread, TaskThread):
            return self._real.acquire(True, timeout)
        thread.task.stops()
        with thread.changed:
            woken: list[TaskThread] = []
            lock: WatchedLock | None = self
            while lock and isinstance(holder := next(iter(lock._holders), None), TaskThread):
                if holder is thread and lock is not self and timeout < 0:
                    raise SystemExit("deadlock: the sessions wait for each other's locks")
                woken += [holder] * holder.task.paused
                holder.task.go_on.set()
                lock = None if holder is thread or holder.waits_for is lock else holder.waits_for
            thread.waits_for = self if timeout < 0 else None
            thread.changed.notify_all()
            # They have the turn until they end or wait too, so that still only one thread runs.
            thread.changed.wait_for(
                lambda: all(runner.task.done or runner.waits_for for runner in woken),
                PATIENCE_SECONDS,
            )
        thread.task.starts()
        try:
            return self._real.acquire(True, timeout)
        finally:
            thread.waits_for = None

    def release(self) -> None:
        del self._holders[-1:]
        self._real.release()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


def watch_locks() -> None:
    """Locks that the standard library makes for itself stay as they are."""
    library = os.path.dirname(threading.__file__)

    def watched(real: Callable[[], Any]) -> type:
        def make(_: type) -> Any:
            maker = sys._getframe(1).f_code.co_filename
            own = maker.startswith((library, "<frozen")) and "-packages" not in maker
            return real() if own else WatchedLock(real())

        return type("Lock", (), {"__new__": make})  # a class, since annotations use it as one

    vars(threading).update(Lock=watched(threading.Lock), RLock=watched(threading.RLock))
