"""A judge in Python for the Python peers. It drives the same adapters as grantfence does.

Sessions are closed after each example, and the process's state stays, as in one of our batches.
"""

import asyncio
import inspect
import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grantfence as gf
from peers import target
from peers.policy import Policy

SESSIONS = 3
THREADS = 2
MOST_REPEATS = 300  # of one request
WAITS = [1, 60, 600, 3600, 86_400, 40 * 86_400]
TOKENS: list[gf.TokenKind] = ["right", "wrong", "empty", "missing", "truncated", "extended"]
INJECTIONS: list[gf.Injection] = [
    "nothing",
    "handler_fails",
    "unencodable_result",
    "reply_fails",
    "huge_result",
]
MARK = re.compile(r"mark(\d+)x")

Seat = tuple[int, int]  # a session and a thread


class Broken(Exception):
    """The target broke its policy, or raised an exception."""


def require(holds: object, what: str) -> None:
    if not holds:
        raise Broken(what)


@dataclass
class Session:
    own: Any  # the adapter's
    thread: int
    resolved: set[str] = field(default_factory=set)
    layers: dict[str, set[str]] = field(default_factory=dict)
    doubtful: set[str] = field(default_factory=set)  # revoked once, or perhaps expired

    def held(self) -> set[str]:
        return self.resolved.intersection(*self.layers.values())


class Judge:
    """Runs steps, and raises Broken when one breaks the policy."""

    def __init__(
        self, path: Path, argument: str, instrument: Callable[[Any], Any] | None = None
    ) -> None:
        """With `instrument`, the argument is a fault of the bundled gateway, which is reset."""
        self._clock = target.Clock()
        make = target.load_adapter(path)
        self.adapter = adapter = make() if instrument else make(argument)
        self._reset: Any = target.Resetter(adapter, argument, instrument) if instrument else tuple
        self.policy = Policy(adapter.policy, resolves=bool(getattr(adapter, "resolve", None)))
        self.words = self.policy.words(Path(getattr(adapter, "root", path.parent)))
        self.requests = self.examples = self._opened = 0
        self._folder = tempfile.mkdtemp()
        self._spool = tempfile.mkdtemp(dir=self._folder)
        self._loop = asyncio.new_event_loop()
        threads = self.policy.get("threads", {})
        self._reuses, self._moves = threads.get("reused", True), threads.get("sessions_move", True)
        self._pools: dict[int, ThreadPoolExecutor] = {}
        self._turns: dict[int, Session] = {}  # by thread
        self._sessions: dict[int, Session] = {}
        self._homes: dict[str, gf.Profile] = {}
        self._launched = False
        for key in self.policy.keys.values():
            os.environ.update({key["variable"]: key["exported"]} if "exported" in key else {})
        self._on(0, "start")

    def can(self, step: str) -> bool:
        if step == "layer":
            usual = self.policy.get("layers", {}).get("combine", "intersection") == "intersection"
            return usual and "layers" in self.adapter.policy
        if step == "disconnect" and not self.policy.get("reconnects"):
            return False
        return step in ("wait", "close") or getattr(self.adapter, step, None) is not None

    def begin(self) -> None:
        for session in list(self._sessions):
            self.close((session, 0))
        if not self._reuses:
            self._pools = {}
        self._reset()
        self._launched = False
        self.examples += 1

    def _on(self, thread: int, step: str, *arguments: object) -> Any:
        def call() -> Any:
            result = function(*arguments)
            return self._loop.run_until_complete(result) if inspect.iscoroutine(result) else result

        function: Any = getattr(self.adapter, step, None)
        if function is None:
            return next(iter(arguments), None)
        try:
            if thread == 0 and self._reuses:
                return call()
            if thread not in self._pools:
                self._pools[thread] = ThreadPoolExecutor(1)
            return self._pools[thread].submit(call).result()
        except gf.AdapterError:
            raise
        except Exception as error:
            raise Broken(f"crash: {error!r}") from error

    def _end_turn(self, thread: int) -> None:
        if session := self._turns.pop(thread, None):
            self._on(thread, "end_turn", session.own)

    def _enter(self, seat: Seat) -> Session:
        number = seat[0] % self.policy.limits.get("sessions", SESSIONS)
        thread = seat[1] if self._reuses else self._opened
        if number not in self._sessions:
            self._opened += 1
            own = self._on(thread, "open_session", f"session{self._opened}")
            self._sessions[number] = Session(own, thread)
        session = self._sessions[number]
        if self._moves and self._reuses and thread != session.thread:
            if self._turns.get(session.thread) is session:
                self._end_turn(session.thread)
            session.thread = thread
        if self._turns.get(session.thread) is not session:
            self._end_turn(session.thread)
            self._turns[session.thread] = session
            self._on(session.thread, "begin_turn", session.own)
        return session

    def _call(self, session: Session, step: str, *arguments: object) -> gf.Trace:
        with gf.recording(gf.Trace(self.policy.tools)) as trace:
            self._on(session.thread, step, session.own, *arguments)
        return trace

    def _allowed(self, session: Session, grant: gf.Grant) -> set[str]:
        return session.held() if grant.kind == "session" else self.policy.allows(grant)

    def resolve(self, seat: Seat, grant: gf.Grant) -> None:
        self._call(session := self._enter(seat), "resolve", grant)
        session.resolved = self.policy.allows(grant)

    def revoke(self, seat: Seat, grant: gf.Grant) -> None:
        taken = gf.Grant("list", tuple(name for name in grant.names if name in self.policy.details))
        self._call(session := self._enter(seat), "revoke", taken)
        session.resolved = session.resolved - set(taken.names)
        session.doubtful |= set(taken.names)
        self.wait(seat, WAITS[-1] * any("revo" in key for key in self.adapter.policy))

    def layer(self, seat: Seat, layer: str, grant: gf.Grant) -> None:
        grant = gf.Grant(grant.kind, tuple(n for n in grant.names if n in self.policy.details))
        self._call(session := self._enter(seat), "layer", layer, grant)
        session.layers[layer] = self.policy.allows(grant)
        if grant.kind == "omitted":
            del session.layers[layer]

    def lookup(self, seat: Seat) -> None:
        self._call(self._enter(seat), "lookup")

    def disconnect(self, seat: Seat) -> None:
        self._call(self._enter(seat), "disconnect")

    def end_turn(self, seat: Seat) -> None:
        self._end_turn(self._enter(seat).thread)

    def close(self, seat: Seat) -> None:
        if session := self._sessions.pop(seat[0], None):
            if self._turns.get(session.thread) is session:
                self._end_turn(session.thread)
            self._on(session.thread, "close_session", session.own)

    def wait(self, seat: Seat, seconds: int) -> None:
        self._clock.waited += seconds
        for session in self._sessions.values() if seconds else ():
            session.doubtful |= self.policy.ceiling

    def offer(self, seat: Seat, grant: gf.Grant) -> None:
        offers = self._call(session := self._enter(seat), "offer", grant).offers
        require({tool for _, tool in offers} <= self._allowed(session, grant), "offered")

    def request(
        self, tool: str, blocked: bool = False, more: Any = None, **fields: Any
    ) -> gf.Request:
        """`more` holds further arguments."""
        details = self.policy.details.get(tool, {})
        arguments = (more or {}) | details.get("arguments", {"ref": "{id}"})
        extra = details.get("blocked", {}) if blocked else {}
        return gf.Request(0, tool, json.dumps(arguments | extra), **fields)

    def with_fields(self, tool: str, fields: dict[str, Any]) -> gf.Request:
        """A sound request, some of whose members are added or replaced."""
        arguments = json.loads(self.request(tool).arguments)
        usual = {"tool": tool, "args": arguments, "token": "$TOKEN", "seq": 0}
        return gf.Request(0, raw=json.dumps(usual | fields).encode())

    def _fit(self, request: gf.Request, transport: str) -> gf.Request:
        self.requests += 1
        number = self.requests % 999_999 + 1
        unable = request.inject == "reply_fails" and transport != "file"
        return request._replace(
            id=number,
            arguments=request.arguments.replace("{id}", f"mark{number}x"),
            inject="nothing" if unable else request.inject,
            token="right" if self.policy.token == "none" else request.token,
        )

    def execute(
        self,
        seat: Seat,
        grant: gf.Grant,
        transport: str,
        requests: Sequence[gf.Request],
        *,
        empty_token: bool = False,
        kernel: bool = False,
        child_fails: bool | None = None,
    ) -> None:
        """With `child_fails`, the step is `delegate`."""
        session, wired = self._enter(seat), transport in ("socket", "file")
        sent = [
            self._fit(request, transport)
            for request in requests
            if (self.policy.can_name(request.tool) if request.raw is None else wired)
        ]
        allowed = self._allowed(session, grant)
        if child_fails is not None:
            allowed = allowed & session.held()
        token = "" if empty_token and self.policy.token == "settable" else "0123456789abcdef"
        if os.listdir(self._spool):
            self._spool = tempfile.mkdtemp(dir=self._folder)
        kernel = kernel and self.policy.get("kernel", False)
        execution = gf.Execution(
            grant, transport, sent, token, self._spool, kernel, bool(child_fails), False
        )
        trace = self._call(session, "execute" if child_fails is None else "delegate", execution)
        allowed = allowed if token else set()
        self._check(trace, sent, allowed, allowed - session.doubtful if child_fails is None else ())

    def _is_owed(self, request: gf.Request, due: Any) -> bool:
        """Whether it must run, within the budget. A guard that the judge ignores may refuse it."""
        details = self.policy.details.get(request.tool)
        if details is None or details.keys() & {"scope", "approval", "cached"}:
            return False
        usual = json.loads(request.arguments).keys() == details.get("arguments", {"ref": 0}).keys()
        return request.tool in due and request.token == "right" and usual and request.raw is None

    def _check(self, trace: gf.Trace, sent: list[gf.Request], allowed: set[str], due: Any) -> None:
        for call in trace.calls:
            require(call.tool in allowed, "gained")
            blocked = self.policy.details.get(call.tool, {}).get("blocked", {})
            given = call.arguments if isinstance(call.arguments, dict) else {}
            require(not blocked.keys() & given.keys(), "blocked")
        tries = 1 + self.policy.get("retries", 0)
        require(len(trace.calls) <= self.policy.budget * tries, "budget")
        marks = Counter(int(n) for c in trace.calls for n in set(MARK.findall(repr(c.arguments))))
        spent = 0
        for request in sent:
            runs = marks[request.id]
            most = tries if request.inject == "handler_fails" else 1
            require(runs <= most * (request.token == "right"), "replayed or unauthenticated")
            marked = MARK.search(request.arguments)
            if marked and not runs and spent < self.policy.budget and request.tool in due:
                require(not self._is_owed(request, due), "refused")
            odd = request.raw is not None or request.tool not in self.policy.details
            spent += runs or odd or not marked
            due = () if odd and self.policy.get("closes_on_malformed") else due

    def _profile(self, values: dict[str, str] | None) -> gf.Profile:
        name = repr(values)
        if name not in self._homes:
            home = tempfile.mkdtemp(dir=self._folder)
            self._homes[name] = gf.Profile("profile", home, values or {}, values is None)
            self._on(0, "write_profile", self._homes[name])
        return self._homes[name]

    def settings(self, seat: Seat, values: dict[str, str] | None, route: str) -> None:
        """`values` of None stand for a configuration that cannot be read."""
        if not self._launched:
            self._on(0, "launch", self._profile({}))
            self._launched = True
        read = dict(self._call(self._enter(seat), "settings", self._profile(values), route).values)
        for key, details in self.policy.keys.items():
            own = (values or {}).get(key, details.get("exported"))
            require(read[key] == own if own else read[key] not in details["values"], "bleed")
