"""Runs an adapter that has `async def` steps; docs/async.md describes what it gets.

All sessions share one event loop on one thread, as in a server, and each session is one task. The
loop runs only while the thread that called a step waits for it. Whenever a task is about to wake
in watched code, that thread is told of the place, and may be paused there; the session's tasks are
then held while the loop runs for others.

It needs only the standard library and grantfence_clock.py, so that a test can carry a copy.
"""

from __future__ import annotations

import asyncio
import contextvars
import functools
import gc
import inspect
import os
import queue
import selectors
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple, Protocol

import grantfence_clock as clock

SESSIONLESS = ("start", "write_profile", "launch", "copy_launch_keys")
# While another step is paused, a step that has nothing to run may be waiting for that one.
# It is taken to be after QUIET seconds with no timer near and no thread busy, or at PATIENCE.
QUIET, PATIENCE = 0.002, 0.25
SPINS_MAX = 1000  # rounds of the loop, for a task that polls and so never lets it rest
STOPS_MAX = 64  # for timers, in one wait

_owner: contextvars.ContextVar[_Session] = contextvars.ContextVar("grantfence_session")


Place = tuple[FrameType, int]  # and a line


class Wait(NamedTuple):
    """One step's part in a deadlock: it waits for a lock that the next one holds."""

    claim: Any  # what Scheduler.claim() gave for the step
    waits_at: Place
    taken_at: Place


class Scheduler(Protocol):
    """Decides which step runs."""

    def claim(self) -> Callable[[], object]:
        """On the step's thread. The loop calls the result whenever it takes that step up."""
        return tuple

    def watches(self, frame: FrameType) -> bool:
        return False

    def point(self, frame: FrameType) -> None:
        """On the step's thread: a task is about to go on from `frame`. It may pause here."""
        return

    def blocked(self) -> None:
        """On the step's thread: it cannot go on until a paused step has."""
        return

    def lingers(self, claim: Any, waited: float) -> bool:
        """On the loop's thread: whether a step that has returned awaits a late handler."""
        return False

    def deadlocked(self, waits: list[Wait]) -> None:
        """On the loop's thread, before each of these steps fails."""
        return


class _Unscheduled(Scheduler):
    """Lets each step run to its end."""


@dataclass(eq=False)
class _Session:
    """A task that takes one step after another: a session's, or the process's own."""

    pending: asyncio.Queue[_Step | None] = field(default_factory=asyncio.Queue)
    task: asyncio.Task[None] | None = None
    value: Any = None  # what the adapter's open_session returned


@dataclass(eq=False)
class _Step:
    session: _Session
    work: Callable[[], Any]
    announce: Callable[[], object]
    reports: queue.SimpleQueue[FrameType | str] = field(default_factory=queue.SimpleQueue)
    stopped_at: object = None  # the task of its last point, which need not be the session's own
    started: bool = False
    ended: bool = False
    rested: float = 0  # when
    result: Any = None
    error: BaseException | None = None
    jobs: int = 0  # in a thread pool


def _frames(task: asyncio.Task[Any]) -> Iterator[FrameType]:
    """The frames that a suspended task waits in, outermost first."""
    link: Any = task.get_coro()
    if getattr(link, "cr_await", None) is None:  # It has yet to start.
        return
    while link is not None:
        kind = next((k for k in ("cr", "ag", "gi") if hasattr(link, f"{k}_frame")), None)
        if kind is None:  # What drives an asynchronous generator has no attribute for it.
            inner = gc.get_referents(link)
            link = next((i for i in inner if inspect.isasyncgen(i) or inspect.iscoroutine(i)), None)
            continue
        if frame := getattr(link, f"{kind}_frame"):
            yield frame
        link = getattr(link, "gi_yieldfrom" if kind == "gi" else f"{kind}_await")


def _is_asyncios(frame: FrameType) -> bool:
    return os.path.dirname(frame.f_code.co_filename) == os.path.dirname(asyncio.__file__)


def _note_holder(lock: asyncio.Lock, name: str, value: object) -> None:
    """Stands for Lock.__setattr__, since a lock does not know who holds it."""
    object.__setattr__(lock, name, value)
    if name == "_locked":
        frame, session = sys._getframe(1), _owner.get(None)
        while frame.f_back and _is_asyncios(frame):
            frame = frame.f_back
        held = value and session and (asyncio.current_task(), session, (frame, frame.f_lineno))
        vars(lock)["_holder"] = held


def _awaited_lock(task: asyncio.Task[Any]) -> tuple[Place, Any] | None:
    """Where the task waits for a lock, and that lock's holder."""
    frames = list(_frames(task))
    if not frames or frames[-1].f_code is not asyncio.Lock.acquire.__code__:
        return None
    holder = vars(frames[-1].f_locals["self"]).get("_holder")
    own = [frame for frame in frames if not _is_asyncios(frame)]
    return ((own[-1], own[-1].f_lineno), holder) if own and holder else None


def _another_thread_is_busy() -> bool:
    """Libraries have pools of their own, which the loop hears of only when a job is done."""
    for thread in threading.enumerate():
        if thread.native_id and thread is not threading.current_thread():
            try:
                with open(f"/proc/self/task/{thread.native_id}/stat", "rb") as file:
                    if file.read().rpartition(b") ")[2][:1] in (b"R", b"D"):
                        return True
            except OSError:
                continue
    return False


class _Selector(selectors.DefaultSelector):
    def __init__(self, rest: Callable[..., Any]) -> None:
        super().__init__()
        self._rest = rest

    def select(self, timeout: float | None = None) -> Any:
        return self._rest(super().select, timeout)


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._turns: queue.SimpleQueue[_Step] = queue.SimpleQueue()
        self._steps: list[_Step] = []  # begun and not yet returned
        self._held: list[tuple[contextvars.Context, tuple[Any, ...]]] = []
        self._spins, self._waited = 0, 0.0
        self.process = _Session()
        self.next_timer: float | None = None  # seconds from the end of the last step
        self._sessions: set[_Session] = set()  # since a loop does not keep its tasks alive
        self._base = contextvars.Context()  # what `start` has set, and sessions inherit
        super().__init__(_Selector(self._rest))
        asyncio.Lock.__setattr__ = _note_holder  # type: ignore[assignment]
        threading.Thread(target=self._serve, name="event loop", daemon=True).start()

    def take(self, session: _Session, work: Callable[[], Any]) -> Any:
        """Runs one step. It is all that other threads call."""
        step = _Step(session, work, self._scheduler.claim())
        while True:
            self._turns.put(step)
            report = step.reports.get()
            if isinstance(report, FrameType):
                self._scheduler.point(report)
            elif report == "blocked":
                self._scheduler.blocked()
            elif step.error is not None:
                raise step.error
            else:
                return step.result

    def time(self) -> float:
        own = sys._getframe(1).f_code.co_name == "_run_once"
        return clock.monotonic() if own else super().time()

    def _serve(self) -> None:
        asyncio.set_event_loop(self)
        self._await_turn()
        while True:
            try:
                self.run_forever()
            except BaseException as error:  # sys.exit() in a task
                self._step.error, self._step.ended = error, True

    def _await_turn(self) -> None:
        step = self._step = self._turns.get()
        step.announce()
        self._spins, self._waited = 0, 0.0
        held, self._held = self._held, []
        for context, arguments in held:
            super().call_soon(self._pass, *arguments, context=context)
        if not step.started:
            step.started = True
            self._steps.append(step)
            if step.session.task is None or step.session.task.done():
                step.session.task = self._base.run(
                    lambda: self.create_task(self._take_steps(step.session))
                )
            step.session.pending.put_nowait(step)

    def _tell(self, report: FrameType | str) -> None:
        """Stops the loop until some step's thread wants it again."""
        self._step.reports.put(report)
        self._await_turn()

    async def _take_steps(self, session: _Session) -> None:
        _owner.set(session)
        self._sessions.add(session)
        while step := await session.pending.get():
            try:
                result = step.work()
                step.result = await result if inspect.isawaitable(result) else result
            except BaseException as error:
                step.error = error
            step.ended, self._spins = True, 0
            if session is self.process:
                self._base = contextvars.copy_context()
        self._sessions.remove(session)

    def call_soon(self, callback: Any, *args: Any, context: Any = None) -> asyncio.Handle:
        task = getattr(callback, "__self__", None)
        if not isinstance(task, asyncio.Task):
            return super().call_soon(callback, *args, context=context)
        context = contextvars.copy_context() if context is None else context
        return super().call_soon(self._pass, task, callback, args, context, context=context)

    def _is_held(self, task: object) -> bool:
        session = _owner.get(None)
        paused = (step for step in self._steps if step is not self._step)
        return any(
            task is step.stopped_at or (step.session is session and session is not self.process)
            for step in paused
        )

    def _pass(self, task: Any, callback: Any, args: Any, context: Any, told: bool = False) -> None:
        """Every task wakes through here."""
        if not told and not self._is_held(task):
            watched = [frame for frame in _frames(task) if self._scheduler.watches(frame)]
            if watched:
                told, self._step.stopped_at = True, task
                self._tell(watched[-1])
        if self._is_held(task):
            self._held.append((context, (task, callback, args, context, told)))
            return
        self._step.stopped_at = None
        callback(*args)

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> asyncio.Future[Any]:
        """Starts the job as if its task woke, so that a step can be paused before it too."""
        task, submit = asyncio.current_task(self), super().run_in_executor
        if task is None:
            return submit(executor, func, *args)
        outer = self.create_future()

        def start() -> None:
            if outer.cancelled():
                return
            try:
                inner = submit(executor, func, *args)
            except Exception as error:
                return outer.set_exception(error)
            step = self._step
            step.jobs += 1
            inner.add_done_callback(lambda _: finish(step, inner))
            outer.add_done_callback(lambda _: inner.cancel())

        def finish(step: _Step, inner: asyncio.Future[Any]) -> None:
            step.jobs -= 1
            if inner.cancelled() or outer.cancelled():
                outer.cancel()
            elif (error := inner.exception()) is not None:
                outer.set_exception(error)
            else:
                outer.set_result(inner.result())

        context = contextvars.copy_context()
        super().call_soon(self._pass, task, start, (), context, context=context)
        return outer

    def _rest(self, select: Callable[[float | None], Any], timeout: float | None) -> Any:
        """Before each round of the loop. A `timeout` of 0 means that something is ready."""
        step, others = self._step, len(self._steps) > 1
        self._spins += 1
        if self._spins < SPINS_MAX and ((events := select(0)) or timeout == 0):
            return events
        if step.ended:  # and what it set going has come to rest
            step.rested = step.rested or clock.real_monotonic()
            coming = timeout is not None or step.jobs > 0
            if coming and self._scheduler.lingers(
                step.announce, clock.real_monotonic() - step.rested
            ):
                return select(QUIET if timeout is None else min(timeout, QUIET))
            self._steps.remove(step)
            self.next_timer = timeout
            self._tell("ended")
            return []
        if not others:
            return select(timeout)
        if self._waited < PATIENCE and self._spins < SPINS_MAX:
            coming = step.jobs > 0 or (timeout is not None and timeout < PATIENCE - self._waited)
            began = clock.real_monotonic()
            events = select(QUIET if timeout is None else min(timeout, QUIET))
            self._waited += clock.real_monotonic() - began
            if events or coming or _another_thread_is_busy() or (events := select(0)):
                return events
        # A timer or a held task could yet cancel one of the waits.
        if timeout is None and not self._held:
            self._end_deadlock()
        if not step.ended:
            self._tell("blocked")
        return []

    def _end_deadlock(self) -> None:
        """Fails the steps whose tasks wait in a ring for each other's locks, if there are any."""
        steps = {step.session: step for step in self._steps if not step.ended}
        for first in sorted(asyncio.all_tasks(self), key=asyncio.Task.get_name):
            task = first
            links: list[tuple[_Session, Place, Place]] = []
            while len(links) < len(steps) and (link := _awaited_lock(task)):
                task, session, taken_at = link[1]
                links.append((session, link[0], taken_at))
                if task is first:
                    break
            sessions = [session for session, _, _ in links]
            if task is first and len(sessions) == len(steps.keys() & sessions) > 1:
                # Each link names the holder, whose own wait is the next link.
                ring = [steps[session] for session in sessions[-1:] + sessions[:-1]]
                waits = [Wait(step.announce, *links[i][1:]) for i, step in enumerate(ring)]
                self._scheduler.deadlocked(waits)
                for step in ring:
                    step.error = SystemExit("deadlock: the sessions wait for each other's locks")
                    step.ended = True
                return


class Synchronous:
    """An async adapter with plain steps, each of which returns when its coroutine has."""

    def __init__(self, adapter: object, scheduler: Scheduler | None = None) -> None:
        self._adapter, self._scheduler = adapter, scheduler or _Unscheduled()
        self._loops: dict[int, _Loop] = {}  # by process, since a fork keeps no thread

    def _loop(self) -> _Loop:
        if os.getpid() not in self._loops:
            self._loops[os.getpid()] = _Loop(self._scheduler)
        return self._loops[os.getpid()]

    def open_session(self, name: str) -> _Session:
        session, step = _Session(), getattr(self._adapter, "open_session", None) or str
        session.value = self._loop().take(session, lambda: step(name))
        return session

    def close_session(self, lane: _Session) -> None:  # The parameter's name is public.
        session = lane
        step = getattr(self._adapter, "close_session", None) or str

        def close() -> Any:
            session.pending.put_nowait(None)
            return step(session.value)

        self._loop().take(session, close)

    def advance_clocks(self, nanoseconds: int) -> None:
        """Stops at timers on the way, so that what one of them sets going comes due too."""
        loop, left = self._loop(), nanoseconds
        while left > 0:
            timer = left if loop.next_timer is None else int(loop.next_timer * clock.NANOSECONDS)
            stride = min(left, max(timer, nanoseconds // STOPS_MAX, 1))
            loop.take(loop.process, functools.partial(clock.advance, stride))
            left -= stride

    def __getattr__(self, name: str) -> Any:
        step = getattr(self._adapter, name)
        if not callable(step):
            return step
        if name in SESSIONLESS:
            return lambda *rest: self._loop().take(self._loop().process, lambda: step(*rest))
        return lambda session, *rest: self._loop().take(session, lambda: step(session.value, *rest))
