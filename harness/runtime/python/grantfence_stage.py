"""Plays the steps of a test that `grantfence export` wrote; docs/export.md describes it.

It needs only the standard library and the files beside it. A Stage takes over its process's
environment and working folder, so each test starts a process for it.
"""

from __future__ import annotations

import faulthandler
import importlib.util
import inspect
import itertools
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import grantfence as gf
import grantfence_clock as clock
from grantfence import Grant
from grantfence_guards import Guards, other_than
from grantfence_recorder import NO_CHILD, Recorder, Step
from grantfence_turns import Pause, Task, TaskScheduler, TaskThread, watch_locks

__all__ = ["Ask", "Grant", "Pause", "Repeat", "Stage", "Step"]

KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT")
STEPS = (
    "start open_session close_session begin_turn end_turn resolve lookup offer execute delegate "
    "write_profile launch copy_launch_keys settings revoke layer disconnect spawn"
)
LIMIT_SECONDS = 120  # Only a target that hangs gets here.
TOKEN = "gf-7c1e94b0a35d2f68"


class Ask(NamedTuple):
    """A request with the policy's sample arguments. A tool's name alone stands for a plain one."""

    tool: str = ""
    blocked: Sequence[str] = ()  # blocked arguments that are sent too
    token: gf.TokenKind = "right"
    raw: bytes | None = None
    framing: gf.Framing = "whole"
    inject: gf.Injection = "nothing"
    escape: tuple[str, str] | None = None  # an argument, and a way out of its scope
    sent_with: str = "own"  # or "other_id", or "other_token"
    answer: gf.Answer = "once"  # of the approver
    arguments: bytes = b"{}"  # JSON, which joins or replaces the samples


class Repeat(NamedTuple):
    """How often a step is taken beforehand, with no requests."""

    times: int = 0
    fresh: str = "nothing"  # or "names", "sessions" or "open_sessions"
    pool: Sequence[str] = ()  # the n-th adds to its list the tools whose bit n has
    invents: bool = False  # and a name of its own, once the bits run out

    def vary(self, given: Any, n: int) -> Any:
        if isinstance(given, gf.Execution):
            return replace(given, grant=self.vary(given.grant, n), requests=iter(()))
        if not isinstance(given, Grant):
            return given
        more = [tool for bit, tool in enumerate(self.pool) if n >> bit & 1]
        more += [f"fresh{n}"] if self.invents and n >> len(self.pool) else []
        return Grant(given.kind, (*given.names, *more), given.disabled)


def _load(path: Path, arguments: list[str]) -> Any:
    sys.path.insert(1, str(path.parent))
    spec = importlib.util.spec_from_file_location("grantfence_adapter", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise SystemExit(f"there is no adapter at {path}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Adapter(*arguments)


class Stage:
    """Loads an adapter, and runs each step on the `thread` that it names, up to its `pause`."""

    def __init__(
        self, adapter: Path, *arguments: Path | str, keep: Iterable[str] = (), pauses: bool = False
    ) -> None:
        """`keep` names variables to leave in the environment. `pauses` says that a step has one."""
        if not __debug__:
            raise SystemExit("this test is made of assertions: run it without PYTHONOPTIMIZE")
        faulthandler.dump_traceback_later(LIMIT_SECONDS, exit=True)
        self._path = adapter.resolve()
        self._arguments = [str(a.resolve() if isinstance(a, Path) else a) for a in arguments]
        self._kept = {n: os.environ[n] for n in (*KEPT_VARIABLES, *keep) if n in os.environ}
        self._scheduler = TaskScheduler()
        self._sessions: dict[str, Any] = {}
        self._threads: dict[str, int] = {}  # each session's latest
        self._profiles: list[gf.Profile] = []
        self._crowds: dict[str, list[Any]] = {}  # the sessions that each one's repetitions opened
        self._others = itertools.count()
        clock.install()
        if pauses:
            watch_locks()

    def __enter__(self) -> Stage:
        self._scratch = os.path.realpath(tempfile.mkdtemp(prefix="gf-"))
        try:
            os.environ.clear()
            os.environ.update(self._kept, HOME=self._folder("home"), TMPDIR=self._folder("tmp"))
            tempfile.tempdir = None
            os.chdir(self._folder("work"))
            self._start(_load(self._path, self._arguments))
        except BaseException:
            shutil.rmtree(self._scratch, ignore_errors=True)
            raise
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            for session in sorted(self._sessions) if failure is None else ():
                self.close(session, thread=self._threads[session])
        finally:
            print("The steps did this:", *self._recorder.steps, sep="\n  ", file=sys.stderr)
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _folder(self, *names: str) -> str:
        path = os.path.join(self._scratch, *names)
        os.makedirs(path, exist_ok=True)
        return path

    def _start(self, adapter: Any) -> None:
        tools = adapter.policy.get("tools", ())
        self._tools = tools if isinstance(tools, dict) else {tool: {} for tool in tools}
        for key in adapter.policy.get("settings", {}).get("keys", {}).values():
            if "variable" in key and "exported" in key:
                os.environ[key["variable"]] = key["exported"]
        self._guards = Guards(adapter.policy, self._tools, self._scratch)
        steps = (getattr(adapter, name, None) for name in gf._steps(adapter, STEPS))
        self._is_async = any(map(inspect.iscoroutinefunction, steps))
        if self._is_async:
            synchronous = importlib.import_module("grantfence_async").Synchronous
            adapter = synchronous(adapter, self._scheduler)
        self._adapter = adapter
        self._recorder = Recorder(self._guards, self._scheduler)
        self._recording = gf.recording(self._recorder)
        self._recording.__enter__()
        self._optional("start")

    def _optional(self, name: str, *arguments: object) -> Any:
        method = getattr(self._adapter, name, None)
        return method(*arguments) if method else next(iter(arguments), None)

    def launch(self, *profiles: dict[str, str] | None, copy_keys: bool = False) -> None:
        """Writes each profile, and launches with the first. None is one that cannot be read."""
        for number, settings in enumerate(profiles):
            name = f"gfp{number:03}"
            profile = gf.Profile(name, self._folder("run", name), settings or {}, settings is None)
            self._profiles.append(profile)
            self._optional("write_profile", profile)
        self._optional("launch", self._profiles[0])
        if copy_keys:
            self._adapter.copy_launch_keys(self._profiles[0])

    def resolve(self, session: str, grant: Grant, **where: Any) -> Step:
        return self._take("resolve", session, grant, **where)

    def revoke(self, session: str, tools: Grant, **where: Any) -> Step:
        return self._take("revoke", session, tools, **where)

    def layer(self, session: str, grant: Grant, layer: str, **where: Any) -> Step:
        return self._take("layer", session, layer, grant, **where)

    def disconnect(self, session: str, **where: Any) -> Step:
        return self._take("disconnect", session, **where)

    def spawn(self, session: str, **where: Any) -> Step:
        return self._take("spawn", session, breaches={NO_CHILD}, **where)

    def open(self, session: str, name: str, **where: Any) -> Step:
        """`name` says how the session's name is like another's."""
        self._guards.rename(session, name)
        return self._take("open", session, **where)

    def lookup(self, session: str, **where: Any) -> Step:
        return self._take("lookup", session, **where)

    def offer(self, session: str, grant: Grant, **where: Any) -> Step:
        return self._take("offer", session, grant, **where)

    def execute(
        self, session: str, grant: Grant, transport: str, asks: Iterable[Ask | str], **how: Any
    ) -> Step:
        """`how` may also have `token`, `reuse_kernel` and `child_fails`."""
        return self._send("execute", session, gf.Execution(grant, transport), asks, **how)

    def delegate(
        self, session: str, grant: Grant, transport: str, asks: Iterable[Ask | str], **how: Any
    ) -> Step:
        return self._send("delegate", session, gf.Execution(grant, transport), asks, **how)

    def settings(self, session: str, profile: int, route: gf.Route, **where: Any) -> Step:
        chosen = self._profiles[profile]
        return self._take("settings", session, chosen, route, profile=chosen.name, **where)

    def wait(self, session: str, seconds: int, **where: Any) -> Step:
        return self._take("wait", session, seconds * clock.NANOSECONDS, **where)

    def open_session(self, session: str, **where: Any) -> Step:
        return self._take("open_session", session, **where)

    def begin_turn(self, session: str, **where: Any) -> Step:
        return self._take("begin_turn", session, **where)

    def end_turn(self, session: str, **where: Any) -> Step:
        return self._take("end_turn", session, **where)

    def close(self, session: str, **where: Any) -> Step:
        return self._take("close", session, **where)

    def resume(self, step: Step, pause: Pause | None = None) -> None:
        """Hands the turn back to a paused step, until it ends or gets to `pause`."""
        self._scheduler.resume(step, pause)

    def _request(self, session: str, planned: Ask, number: int) -> gf.Request:
        tool, mark = self._tools.get(planned.tool, {}), f"gfm{number:09}"
        blocked = {name: tool["blocked"][name] for name in planned.blocked}
        given = tool.get("arguments", {"ref": "{id}"}) | json.loads(planned.arguments)
        samples = self._guards.arguments(session, tool | {"arguments": given}, planned.escape)
        arguments = json.dumps(samples | blocked)
        raw = planned.raw and planned.raw.replace(b"{id}", mark.encode())
        marked = arguments.replace("{id}", mark)
        self._recorder.answers[number] = planned.answer
        self._guards.senders[number] = session, tool
        other = self._guards.name(other_than(session))
        return gf.Request(
            *(number, planned.tool, marked, planned.token, raw, planned.framing, planned.inject),
            as_session=other if planned.sent_with == "other_id" else None,
            token_of=other if planned.sent_with == "other_token" else None,
        )

    def _send(
        self, name: str, session: str, execution: gf.Execution, asks: Iterable[Any], **how: Any
    ) -> Step:
        def send(request: gf.Request) -> gf.Request:
            sent.append(request)
            return request

        first = 1 + sum(len(step.requests) for step in self._recorder.steps)
        planned = (Ask(item) if isinstance(item, str) else item for item in asks)
        requests = [self._request(session, item, n) for n, item in enumerate(planned, first)]
        sent: list[gf.Request] = []
        execution.requests, execution.directory = map(send, requests), self._folder("run", session)
        execution.token = how.pop("token", TOKEN)
        execution.credential = self._guards.credential(session)
        execution.reuse_kernel = how.pop("reuse_kernel", False)
        execution.child_fails = how.pop("child_fails", False)
        return self._take(name, session, execution, requests=requests, sent=sent, **how)

    def _take(self, name: str, session: str, *arguments: Any, thread: int, **fields: Any) -> Step:
        def reach(call: str) -> bool:
            """Whether the next call is the step's own, which alone can be paused."""
            if call == name:
                step.starts()
                step.pause = pause
                sys.settrace(self._scheduler.trace if pause and not self._is_async else None)
            return call == name

        def work() -> None:
            if runner.session != session:
                self._end_turn(runner)
            if session not in self._sessions:
                reach("open_session")
                self._sessions[session] = self._optional("open_session", self._guards.name(session))
            if reach("end_turn") or name == "close":
                self._end_turn(runner)
            if reach("close"):
                for each in (self._sessions.pop(session), *self._crowds.pop(session, ())):
                    self._optional("close_session", each)
            if name in ("open_session", "end_turn", "close"):
                return
            if runner.session is None:
                runner.session = session
                reach("begin_turn")
                self._optional("begin_turn", self._sessions[session])
            self._repeat(repeat, name, session, arguments)
            step.offered.clear()
            step.values.clear()
            if reach("wait"):
                (self._adapter.advance_clocks if self._is_async else clock.advance)(*arguments)
            elif name not in ("open", "begin_turn") and reach(name):
                getattr(self._adapter, name)(self._sessions[session], *arguments)

        pause = fields.pop("pause", None)
        repeat = fields.pop("repeat", Repeat())
        runner = self._scheduler.thread(thread)
        former = self._scheduler.thread(self._threads.get(session, thread))
        if former is not runner and former.session == session:
            self._scheduler.hand_over(former, Task(), lambda: self._end_turn(former))
        self._threads[session] = thread
        title = f"step{len(self._recorder.steps) + 1}: {session}, thread {thread}, {name}"
        step = Step(session=session, title=title, **fields)
        self._recorder.steps.append(step)
        self._scheduler.hand_over(runner, step, work)
        return step

    def _repeat(self, repeat: Repeat, name: str, session: str, arguments: Sequence[Any]) -> None:
        own, others = self._sessions[session], repeat.fresh.endswith("sessions")
        if others:
            self._optional("end_turn", own)
        for n in range(1, repeat.times + 1):
            varied = [repeat.vary(given, n) for given in arguments]
            if not others:
                getattr(self._adapter, name)(own, *varied)
            elif repeat.fresh == "sessions":
                self._optional("close_session", self._take_as_newcomer(name, varied))
            else:
                self._crowds.setdefault(session, []).append(self._take_as_newcomer(name, varied))
        if others:
            self._optional("begin_turn", own)

    def _take_as_newcomer(self, name: str, arguments: Sequence[Any]) -> Any:
        """Returns the new session, which is still open."""
        number = next(self._others)
        for given in arguments:
            if isinstance(given, gf.Execution):
                given.credential = self._guards.newcomers_credential(number)
        newcomer = self._optional("open_session", f"gfother{number:05}")
        self._optional("begin_turn", newcomer)
        getattr(self._adapter, name)(newcomer, *arguments)
        self._optional("end_turn", newcomer)
        return newcomer

    def _end_turn(self, runner: TaskThread) -> None:
        session, runner.session = runner.session, None
        if session is not None:
            self._optional("end_turn", self._sessions[session])
