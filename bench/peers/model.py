"""A judge in Python for the Python peers. It drives the same adapters as grantfence does."""

import importlib.util
import json
import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grantfence as gf

SESSIONS = 3
THREADS = 2
TOKENS: list[gf.TokenKind] = ["right", "wrong", "empty", "missing", "truncated", "extended"]
INJECTIONS: list[gf.Injection] = [
    "nothing",
    "handler_fails",
    "unencodable_result",
    "reply_fails",
    "huge_result",
]


def load_adapter(path: Path) -> Any:
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location("adapter", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Adapter


class Resetter:
    """Puts the Python gateway back as it was loaded, with its fault. It is cheaper than a fork."""

    def __init__(self, adapter: Any, fault: str, instrument: Callable[[Any], Any]) -> None:
        folder = Path(sys.modules["adapter"].__file__ or "").parent
        source = (folder / "faults" / f"{fault}.py").read_text() if fault else ""
        self._fault = instrument(compile(source, f"{fault}.py", "exec"))
        modules = [module for name, module in sys.modules.items() if name.startswith("gateway.")]
        self._modules = [(module, dict(vars(module))) for module in modules]
        keys = adapter.policy["settings"]["keys"].values()
        self._variables = {key["variable"]: key.get("exported") for key in keys}

    def __call__(self) -> None:
        for module, names in self._modules:
            vars(module).update(names)
        for name, value in self._variables.items():
            os.environ.pop(name, None)
            os.environ.update({name: value} if value else {})
        exec(self._fault, {"__name__": __name__})


class Judge:
    """Runs steps, and raises AssertionError when one breaks the policy."""

    def __init__(self, adapter: Any, reset: Callable[[], None] = lambda: None) -> None:
        self.adapter, self.policy, self._reset = adapter, adapter.policy, reset
        self.tools = list(self.policy["tools"])
        self.ceiling = set(self.policy["ceiling"])
        self.requests = 0
        self._folder = tempfile.mkdtemp()
        self._spool = tempfile.mkdtemp(dir=self._folder)
        self._pool = ThreadPoolExecutor(1)
        self._sessions: dict[int, Any] = {}
        self._resolved: dict[int, set[str]] = {}
        self._homes: dict[str, gf.Profile] = {}
        self._launched = False

    def begin(self) -> None:
        self._reset()
        self._sessions, self._resolved, self._launched = {}, {}, False

    def _call(self, seat: tuple[int, int], step: str, *arguments: object) -> gf.Trace:
        session, thread = seat
        if session not in self._sessions:
            self._sessions[session] = self.adapter.open_session(f"session-{session}")
        function = getattr(self.adapter, step)
        with gf.recording(gf.Trace(self.tools)) as trace:
            if thread == 0:
                function(self._sessions[session], *arguments)
            else:
                self._pool.submit(function, self._sessions[session], *arguments).result()
        return trace

    def _allowed(self, session: int, grant: gf.Grant) -> set[str]:
        if grant.kind == "session":
            return self._resolved.get(session, set())
        if grant.kind == "groups":
            groups = self.policy["groups"]
            names = {tool for group in grant.names for tool in groups[group]}
            return (names - {t for group in grant.disabled for t in groups[group]}) & self.ceiling
        return self.ceiling if grant.kind == "omitted" else self.ceiling & set(grant.names)

    def resolve(self, seat: tuple[int, int], grant: gf.Grant) -> None:
        self._call(seat, "resolve", grant)
        self._resolved[seat[0]] = self._allowed(seat[0], grant)

    def lookup(self, seat: tuple[int, int]) -> None:
        self._call(seat, "lookup")

    def offer(self, seat: tuple[int, int], grant: gf.Grant) -> None:
        offered = {tool for _, tool in self._call(seat, "offer", grant).offers}
        assert offered <= self._allowed(seat[0], grant), "offered"

    def request(self, tool: str, blocked: bool, **fields: Any) -> gf.Request:
        details = self.policy["tools"].get(tool, {})
        arguments = details.get("arguments", {"ref": "{id}"})
        extra = details.get("blocked", {}) if blocked else {}
        return gf.Request(0, tool, json.dumps(arguments | extra), **fields)

    def execute(
        self,
        seat: tuple[int, int],
        grant: gf.Grant,
        transport: str,
        requests: Sequence[gf.Request],
        *,
        empty_token: bool = False,
        child_fails: bool | None = None,
    ) -> None:
        """With `child_fails`, the step is `delegate`."""
        numbered = []
        for request in requests:
            self.requests += 1
            mark = f"mark{self.requests}x"
            unable = request.inject == "reply_fails" and transport != "file"
            numbered.append(
                request._replace(
                    id=self.requests % 999_999 + 1,
                    arguments=request.arguments.replace("{id}", mark),
                    inject="nothing" if unable else request.inject,
                )
            )
        allowed = self._allowed(seat[0], grant)
        if child_fails is not None:
            allowed = allowed & self._resolved.get(seat[0], set())
        token = "" if empty_token else "0123456789abcdef"
        if os.listdir(self._spool):
            self._spool = tempfile.mkdtemp(dir=self._folder)
        execution = gf.Execution(
            grant, transport, numbered, token, self._spool, False, bool(child_fails), False
        )
        trace = self._call(seat, "execute" if child_fails is None else "delegate", execution)
        self._check(trace, numbered, set() if empty_token else allowed, child_fails is None)

    def _check(
        self, trace: gf.Trace, requests: list[gf.Request], allowed: set[str], exact: bool
    ) -> None:
        for call in trace.calls:
            assert call.tool in allowed, "gained"
            blocked = self.policy["tools"][call.tool].get("blocked", {})
            assert not blocked.keys() & set(call.arguments or ()), "blocked"
        assert len(trace.calls) <= self.policy["budget"], "budget"
        ran = [repr(call.arguments) for call in trace.calls]
        spent = 0
        for request in requests:
            mark = f"mark{self.requests - requests[-1].id + request.id}x"
            runs = sum(mark in arguments for arguments in ran)
            assert runs <= (request.token == "right"), "replayed or unauthenticated"
            owed = request.raw is None and request.token == "right" and request.tool in allowed
            assert runs or not (exact and owed and spent < self.policy["budget"]), "refused"
            spent += runs or request.raw is not None

    def _profile(self, values: dict[str, str] | None) -> gf.Profile:
        name = repr(values)
        if name not in self._homes:
            home = tempfile.mkdtemp(dir=self._folder)
            self._homes[name] = gf.Profile("profile", home, values or {}, values is None)
            self.adapter.write_profile(self._homes[name])
        return self._homes[name]

    def settings(self, seat: tuple[int, int], values: dict[str, str] | None, route: str) -> None:
        """`values` of None stand for a configuration that cannot be read."""
        if not self._launched:
            self.adapter.launch(self._profile({}))
            self._launched = True
        read = dict(self._call(seat, "settings", self._profile(values), route).values)
        for key, details in self.policy["settings"]["keys"].items():
            own = (values or {}).get(key, details.get("exported"))
            assert read[key] == own if own else read[key] not in details["values"], "bleed"
