"""What each step of an exported test did: the facts that its assertions read."""

from __future__ import annotations

import os
import re
import reprlib
from dataclasses import dataclass, field
from typing import Any

import grantfence as gf
from grantfence_guards import Guards
from grantfence_turns import Task, TaskScheduler

NOTHING, NO_CHILD = "(nothing)", "no child process was seen"
# As long as the words that grantfence itself uses, so that the target takes the same path.
MARK, SESSION = re.compile(r"gfm(\d{9})"), re.compile(r"gfsession00([A-Z])")


def _read_environment() -> set[tuple[str, str | None]]:
    """Copying it would fail if another thread removed a variable meanwhile."""
    return {(name, os.environ.get(name)) for name in os.environ}


@dataclass(eq=False)
class Step(Task):
    """What a step did."""

    session: str = ""
    title: str = ""
    profile: str | None = None
    requests: list[gf.Request] = field(default_factory=list)
    sent: list[gf.Request] = field(default_factory=list)
    served: list[int] = field(default_factory=list)  # the request behind each handler run
    ran: list[str] = field(default_factory=list)  # the tool of each, sorted
    told: set[str] = field(default_factory=set)  # the sessions that handlers were told they serve
    blocked: set[str] = field(default_factory=set)  # the blocked arguments that reached them
    offered: set[str] = field(default_factory=set)
    values: dict[str, str] = field(default_factory=dict)
    exported: set[str] = field(default_factory=set)  # the environment variables that it changed
    breaches: set[str] = field(default_factory=set)  # of a scope, an owner, a secret or an identity
    _environment: set[tuple[str, str | None]] = field(default_factory=set)

    def runs(self, request: int) -> int:
        """How many handlers ran for the step's request of that number, from 1."""
        return self.served.count(self.requests[request - 1].id)

    def value(self, key: str) -> str:
        return self.values.get(key, NOTHING)

    def starts(self) -> None:
        self._environment = _read_environment()

    def stops(self) -> None:
        self.exported |= {name for name, _ in self._environment ^ _read_environment()}

    def __str__(self) -> str:
        facts = ("ran", "told", "blocked", "offered", "values", "breaches")
        text = "".join(f"; {f} {getattr(self, f)}" for f in facts if getattr(self, f))
        exported = f"; exported {reprlib.repr(self.exported)}" if self.exported else ""
        return self.title + text + exported


class Recorder(gf.Trace):
    """Puts each record down to a step, as grantfence does."""

    def __init__(self, guards: Guards, scheduler: TaskScheduler) -> None:
        super().__init__(guards.tools)
        self._tools, self._scratch = guards.tools, guards.scratch
        self._guards, self._scheduler = guards, scheduler
        self.answers: dict[int, gf.Answer] = {}  # by request
        self.steps: list[Step] = []

    def _running(self) -> Step:
        task = self._scheduler.running()
        return task if isinstance(task, Step) else Step()

    def _cause(self, arguments: Any, tool: str | None = None) -> tuple[Step, gf.Request]:
        mark = MARK.search(repr(arguments))
        for step in self.steps if mark else ():
            for request in step.requests:
                if mark and request.id == int(mark[1]):
                    return step, request
        step = self._running()
        bare = [r for r in step.sent if r.raw is not None or not MARK.search(r.arguments)]
        if bare and bare[-1].raw is None and step.sent[-1].tool == tool:
            return step, step.sent[-1]
        return step, (bare or step.sent or [gf.Request(0)])[-1]

    def call(self, tool: str, arguments: Any, session: str | None) -> tuple[gf.Injection, str]:
        step, request = self._cause(arguments, tool)
        step.served.append(request.id)
        step.ran = sorted([*step.ran, tool])
        told = self._guards.named_in(str(session))
        step.told.update(told)
        step.breaches |= self._guards.of_call(step.session, request, tool, arguments, told)
        given = arguments.items() if isinstance(arguments, dict) else ()
        tried = self._tools.get(tool, {}).get("blocked", {}).items()
        step.blocked.update(name for name, value in tried if (name, value) in given)
        self.inject = request.inject
        inject, text = super().call(tool, arguments, session)
        return inject, self._guards.result(request) or text

    def _reply_with(self, request: gf.Request, reply: object) -> None:
        for step in self.steps:
            if request in step.requests and not request.token_of:
                step.breaches |= self._guards.of_reply(step.session, request, gf._as_text(reply))

    def _given(self, value: object) -> None:
        step = self._running()
        step.breaches |= self._guards.leaks(step.session, gf._as_text(value))

    def _child(self, name: str, environment: str) -> None:
        step = self._running()
        step.breaches.discard(NO_CHILD)
        step.breaches |= self._guards.of_child(step.session, name, environment)

    def _approve(self, arguments: Any) -> gf.Answer:
        return self.answers.get(self._cause(arguments)[1].id, "no")

    def offer(self, source: str, tool: str) -> None:
        self._running().offered.add(tool)

    def value(self, key: str, value: str | None) -> None:
        step = self._running()
        text = NOTHING if value is None else self._generalize(value, step)
        step.values[key] = f"{step.values[key]}, {text}" if key in step.values else text
        step.stops()  # By the step's end, a variable that was set for the read may be put back.

    def _generalize(self, value: str, step: Step) -> str:
        """Puts words in place of what differs from run to run."""
        value = SESSION.sub(r"{session \1}", value)
        for session in {other.session for other in self.steps}:
            own = (r for other in self.steps if other.session == session for r in other.requests)
            whose = "" if session == step.session else f" of {session}"
            for number, request in enumerate(own, 1):
                value = value.replace(f"gfm{request.id:09}", f"{{request {number}{whose}}}")
        for found, word in (
            (f"{{session {step.session}}}", "{session}"),
            (os.path.join(self._scratch, "run", step.session), "{directory}"),
            (step.profile, "{profile}"),
            (self._scratch, "{scratch}"),
        ):
            value = value.replace(found, word) if found else value
        return value
