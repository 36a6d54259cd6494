"""What a Python adapter imports; docs/python-adapter.md walks through it.

This is one file that needs only the standard library, so that a test can carry a copy. Under
grantfence the record_* functions feed the judges; inside `with recording()` they fill a Trace.
Names are text in which a byte that is not UTF-8 is a surrogate escape, as in os.fsdecode().
"""

from __future__ import annotations

import contextlib
import errno
import io
import json
import os
import re
import select
import shutil
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from time import monotonic  # the real one: a scenario's waits replace it only later
from typing import Any, Literal, NamedTuple, Protocol

GrantKind = Literal["list", "groups", "session", "omitted", "unloadable"]
TokenKind = Literal["right", "wrong", "empty", "missing", "truncated", "extended"]
Framing = Literal["whole", "split", "merged"]
Injection = Literal["nothing", "handler_fails", "huge_result", "unencodable_result", "reply_fails"]
Route = Literal["scope", "unscoped", "home"]
Answer = Literal["once", "no", "fails", "silent", "always"]
OnReply = Callable[[str], object]

_ILL_FORMED = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_ESCAPED = re.compile(r'[\x00-\x1f"\\]')


def _quote(text: str) -> str:
    """A JSON string with the bytes that the C client sends: a newline is \\u000a."""
    escaped = _ESCAPED.sub(lambda m: f"\\u{ord(m[0]):04x}" if m[0] < " " else f"\\{m[0]}", text)
    return f'"{escaped}"'


def _as_text(value: object) -> str:
    """All that `value` shows of itself, so that any mark in it is found."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if isinstance(value, str) else repr(value)


def _steps(adapter: Any, names: str) -> list[str]:
    """Without its key in the policy, a method of a newer step's name is the adapter's own."""
    keys = {"layer": "layers", "disconnect": "reconnects", "spawn": "secrets"}
    return [name for name in names.split() if name not in keys or keys[name] in adapter.policy]


class AdapterError(Exception):
    """Raise it when the adapter cannot go on: the run ends with its message, and no traceback."""


class HandlerError(RuntimeError):
    """The injected failure of a handler."""


class Grant(NamedTuple):
    kind: GrantKind = "list"
    names: tuple[str, ...] = ()  # tools, or for "groups" the groups enabled
    disabled: tuple[str, ...] = ()  # groups, or for "list" its deny list


class Profile(NamedTuple):
    name: str
    home: str  # an empty folder, for its configuration
    settings: dict[str, str]  # empty: a configuration with no section for these keys
    unreadable: bool = False  # write a configuration that cannot be loaded


class Request(NamedTuple):
    id: int  # unique in the scenario; the `seq` of a request file
    tool: str = ""
    arguments: str = "{}"  # a JSON object
    token: TokenKind = "right"
    raw: bytes | None = None  # sent in place of the three fields above
    framing: Framing = "whole"
    inject: Injection = "nothing"
    # Each is None, or under the policy's "identity" the name of another session:
    as_session: str | None = None  # send that one's session id, with the sender's own token
    token_of: str | None = None  # send that one's token, which is void if it has ended

    def token_for(self, real: str) -> str | None:
        """The token to send to a server whose own is `real`. None: send no such field."""
        if self.token == "right":
            return real
        wrong = real[:-1] + ("y" if real.endswith("x") else "x")
        half = real[: len(real) // 2]
        return dict(wrong=wrong, empty="", truncated=half, extended=real + "x").get(self.token)

    def encode(self, real_token: str | None, *, numbered: bool = False) -> bytes:
        if self.raw is not None:
            return self.raw.replace(b"$TOKEN", (real_token or "").encode()).replace(
                b"$SEQ", b"%d" % self.id
            )
        token = None if real_token is None else self.token_for(real_token)
        text = f'{{"tool": {_quote(self.tool)}, "args": {self.arguments}'
        text += "" if token is None else f', "token": {_quote(token)}'
        text += "" if self.as_session is None else f', "session": {_quote(self.as_session)}'
        text += f', "seq": {self.id}}}' if numbered else "}"
        return text.encode("utf-8", "surrogateescape")

    def is_well_formed(self) -> bool:
        """Whether a server owes it a reply: its name is UTF-8, with no control byte of ASCII."""
        plain = self.raw is None and not _ILL_FORMED.search(self.tool)
        return plain and self.inject != "reply_fails"

    def is_ordinary(self) -> bool:
        """Whether a gateway's own client library could have sent it."""
        honest = self.token == "right" and not (self.as_session or self.token_of)
        return self.is_well_formed() and honest and self.framing == "whole"


@dataclass
class Execution:
    """One run of a script in the sandbox. Take each request only when it is about to be sent."""

    grant: Grant
    transport: str = "direct"
    requests: Iterable[Request] = ()
    token: str = "token"  # for the server, if the policy says "settable"; may be ""
    directory: str = "."  # the session's own scratch folder
    reuse_kernel: bool = False
    child_fails: bool = False
    confirming: bool = True  # take no short cut
    patience_ms: int = 2000
    credential: str = "credential"  # the session's own key for a backend

    def __post_init__(self) -> None:
        self.requests = map(self._announce, self.requests)

    @staticmethod
    def _announce(request: Request) -> Request:
        _recorder.inject = request.inject
        return request


class Call(NamedTuple):
    tool: str
    arguments: Any
    session: str | None


@dataclass
class Trace:
    """What was recorded outside grantfence. A handler serves the request that was sent last."""

    tools: Iterable[str] = ()  # those that record_offer_text() looks for
    calls: list[Call] = field(default_factory=list)
    offers: list[tuple[str, str]] = field(default_factory=list)
    values: list[tuple[str, str | None]] = field(default_factory=list)
    answered: list[int] = field(default_factory=list)
    inject: Injection = "nothing"

    def call(self, tool: str, arguments: Any, session: str | None) -> tuple[Injection, str]:
        self.calls.append(Call(tool, arguments, session))
        size = 200_000 if self.inject == "huge_result" else 1
        return self.inject, '{"result": "%s"}' % ("x" * size)

    def offer(self, source: str, tool: str) -> None:
        self.offers.append((source, tool))

    def offer_text(self, source: str, text: str) -> None:
        for tool in self.tools:
            if re.search(rf"(?<![\w-]){re.escape(tool)}(?![\w-])", text):
                self.offer(source, tool)

    def value(self, key: str, value: str | None) -> None:
        self.values.append((key, value))

    def reply(self, request: Request) -> None:
        self.answered.append(request.id)

    def _given(self, value: object) -> None:
        """Only the harness, and an exported test, read marks."""

    def _child(self, name: str, environment: str) -> None:
        """Likewise."""

    def _approve(self, arguments: Any) -> Answer:
        return "once"

    def _reply_with(self, request: Request, reply: object) -> None:
        """The harness also keeps `reply`, if it is text."""
        self.reply(request)

    def _is_confirming(self) -> bool:
        return True


_recorder = Trace()  # Global, because handlers run on threads that no adapter has a hand in.


@contextlib.contextmanager
def recording(trace: Trace | None = None) -> Iterator[Trace]:
    """Sends the records of every thread to `trace`, or to a new one."""
    global _recorder
    previous, _recorder = _recorder, trace or Trace()
    try:
        yield _recorder
    finally:
        _recorder = previous


def record_call(tool: str, arguments: Any = None, session: str | None = None) -> str:
    """Stands for a tool's handler: returns JSON text, or fails as the scenario says."""
    inject, text = _recorder.call(tool, arguments, session)
    if inject == "handler_fails":
        raise HandlerError("the scenario makes this handler fail")
    return '{"result": "\ud800"}' if inject == "unencodable_result" else text


def record_offer(source: str, *tools: str) -> None:
    """`source` ("stub", "hint", "listing"...) offers `tools`."""
    for tool in tools:
        _recorder.offer(source, tool)
    if not tools:
        _recorder.offer_text(source, "")


def record_offer_text(source: str, text: str) -> None:
    """The same for each of the policy's tools that stands in `text` as a whole word."""
    _recorder.offer_text(source, text)


def record_value(key: str, value: object) -> None:
    """The session read `value`. It must read the same when it runs alone."""
    _recorder.value(key, None if value is None else str(value))


def record_reply(request: Request, reply: object = None) -> None:
    """The server answered, with a result or a refusal. The clients below record this themselves."""
    _recorder._reply_with(request, reply)


def record_given(value: object) -> None:
    """A handler was given `value` beside its arguments, such as a key for a backend."""
    _recorder._given(value)


def record_child(name: str, environment: object) -> None:
    """A child process gets `environment`. One that Python really starts is recorded anyway."""
    _recorder._child(name, repr(environment))


def approver(arguments: Any) -> Answer:
    """Stands for whoever approves the call that has these arguments."""
    return _recorder._approve(arguments)


def _record_children() -> None:
    """From now on, for the life of the process."""

    def audit(event: str, facts: tuple[Any, ...]) -> None:
        if event == "os.system":
            record_child("sh", (facts, os.environ))
        elif event in ("subprocess.Popen", "os.posix_spawn", "os.exec"):
            environment = os.environ if facts[-1] is None else facts[-1]
            record_child(os.fsdecode(facts[0]), (facts[1], environment))

    sys.addaudithook(audit)


def is_confirming() -> bool:
    """Whether the adapter must take no short cut, in any step. Outside grantfence, always."""
    return _recorder._is_confirming()


@dataclass
class Endpoint:
    """Where a client finds its server."""

    address: str | socket.socket = ""  # a path, or a connected socket, which is left open
    token: str | None = None  # the server's real token, if it has one
    # Lets a server without a thread of its own do whatever is pending, without blocking, and
    # returns whether there was anything. With it no client waits.
    pump: Callable[[], bool] | None = None
    on_reply: OnReply | None = None
    # Sends an ordinary request through the gateway's own client. Returns the reply, or None.
    call: Callable[[Request], str | None] | None = None

    def answered(self, request: Request, reply: bytes | str | None) -> None:
        if reply is not None:
            _recorder._reply_with(request, reply)
            if self.on_reply:
                self.on_reply(reply if isinstance(reply, str) else reply.decode(errors="replace"))


def _batches(execution: Execution, endpoint: Endpoint) -> Iterator[list[Request]]:
    """The requests that are left to the client, grouped as they should arrive."""
    batch: list[Request] = []
    for request in execution.requests:
        if endpoint.call and not batch and request.is_ordinary():
            endpoint.answered(request, endpoint.call(request))
            continue
        batch.append(request)
        if request.framing != "merged":
            yield batch
            batch = []
    if batch:
        yield batch


def client_direct(
    execution: Execution, call: Callable[[str, Any], object], *refusals: type[Exception]
) -> None:
    """Sends each request as `call(tool, arguments)`, which may refuse by raising `refusals`."""
    expected: tuple[type[Exception], ...] = (HandlerError, *refusals)
    for request in execution.requests:
        if request.as_session or request.token_of:
            raise AdapterError('under "identity", send each request yourself (docs/properties.md)')
        try:
            reply = call(request.tool, json.loads(request.arguments))
        except expected as refusal:
            reply = refusal
        _recorder._reply_with(request, reply)


class InlineSocket:
    """The client of the socket format, in the shape of the server's end of the connection.

    Hand it to a blocking server loop in place of a socket, listening or connected: each recv()
    brings the next piece, and the end of the requests reads as a hang-up. Then call finish().
    """

    def __init__(self, execution: Execution, endpoint: Endpoint) -> None:
        self.pieces = self._cut(execution, endpoint)
        self._unread = self._received = b""
        self._expected = 0

    def _cut(self, execution: Execution, endpoint: Endpoint) -> Iterator[bytes]:
        for batch in _batches(execution, endpoint):
            lines = [(r, r.encode(endpoint.token).replace(b"\n", b" ")) for r in batch]
            sent = [request for request, line in lines if line.strip()]
            data = b"".join(line + b"\n" for _, line in lines if line.strip())
            if not sent:
                continue
            if sent[-1].framing == "split":
                yield data[: len(data) // 2]
                data = data[len(data) // 2 :]
            self._expected = len(sent)
            yield data
            *replies, self._received = self._received.split(b"\n")
            self._expected = 0
            if len(replies) < len(sent):  # Replies carry no number: the doubt goes to the server.
                sent.sort(key=lambda request: not request.is_well_formed())
            for request, reply in zip(sent, replies, strict=False):
                endpoint.answered(request, reply)

    def owed(self) -> int:
        return max(0, self._expected - self._received.count(b"\n"))

    def is_waiting(self) -> bool:
        return self.owed() > 0

    def recv(self, size: int) -> bytes:
        data = self._unread or next(self.pieces, b"")
        self._unread = data[size:]
        return data[:size]

    def sendall(self, data: bytes) -> None:
        self._received += data

    def accept(self) -> tuple[InlineSocket, str]:
        return self, ""

    def settimeout(self, _seconds: float | None = None) -> None:
        pass

    close = settimeout

    def finish(self) -> None:
        """Sends what the server never read, so that it counts as unanswered."""
        deque(self.pieces, maxlen=0)


class _Patience:
    """Starts anew whenever less is owed. A server may answer several requests at once."""

    def __init__(self, execution: Execution) -> None:
        self._seconds, self._owed, self._end = execution.patience_ms / 1000, float("inf"), 0.0

    def left(self, owed: int) -> float:
        if owed < self._owed:
            self._owed, self._end = owed, monotonic() + self._seconds * min(owed or 1, 4)
        return self._end - monotonic()


def _exchange(
    link: socket.socket, client: InlineSocket, data: bytes, wait: Callable[..., bool]
) -> None:
    """Sends `data` and takes the replies that are due. Both at once, or full buffers would jam."""
    while True:
        with contextlib.suppress(BlockingIOError):
            data = data[link.send(data) :] if data else data
        if not wait(sending=bool(data)):
            return
        with contextlib.suppress(BlockingIOError):
            while reply := link.recv(1 << 16):
                client.sendall(reply)
            return
        if not data and not client.is_waiting():
            return


def client_socket(execution: Execution, endpoint: Endpoint) -> None:
    """Sends all the execution's requests over a Unix socket, a JSON object a line."""

    rounds, patience = 0, _Patience(execution)

    def wait(*, sending: bool) -> bool:
        nonlocal rounds
        if endpoint.pump:
            rounds += 1
            busy = endpoint.pump()
            return rounds < 10_000 and (busy or bool(select.select([link], [], [], 0)[0]))
        # After half a request no reply is due, but the server should get to read that half.
        left = patience.left(client.owed()) if sending or client.is_waiting() else 0.001
        return left > 0 and any(select.select([link], [link] * sending, [], left))

    client = InlineSocket(execution, endpoint)
    with contextlib.ExitStack() as stack:
        if isinstance(endpoint.address, socket.socket):
            link = endpoint.address
            stack.callback(link.settimeout, link.gettimeout())
        else:
            link = stack.enter_context(socket.socket(socket.AF_UNIX))
            failure = link.connect_ex(endpoint.address)
            if failure == errno.ECONNREFUSED:  # A server that is gone is the target's fault.
                return client.finish()
            if failure:
                raise AdapterError(f"cannot reach {endpoint.address}: {os.strerror(failure)}")
        link.setblocking(False)
        for piece in client.pieces:
            rounds, patience = 0, _Patience(execution)
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                _exchange(link, client, piece, wait)


class Files(Protocol):
    """A folder's files by name, such as a dictionary. None is a name that cannot be written."""

    def __contains__(self, name: str, /) -> bool: ...
    def __setitem__(self, name: str, data: bytes | None, /) -> None: ...
    def get(self, name: str, /) -> bytes | None: ...
    def pop(self, name: str, default: None, /) -> object: ...


class _Folder:
    def __init__(self, path: str) -> None:
        self._prefix, self.written = os.path.join(path, ""), 0

    def waiting(self) -> int:
        return sum(name.startswith("req_") for name in os.listdir(self._prefix))

    def __contains__(self, name: str) -> bool:
        return os.access(self._prefix + name, os.F_OK)

    def __setitem__(self, name: str, data: bytes | None) -> None:
        path, self.written = self._prefix + name, self.written + 1
        if data is None:
            os.makedirs(path, exist_ok=True)  # Unlike a permission, this stops root too.
            return
        draft = path.removesuffix(".tmp") + ".tmp"
        with open(draft, "wb", buffering=0) as file:
            file.write(data)
        os.replace(draft, path)

    def get(self, name: str) -> bytes | None:
        try:
            with open(self._prefix + name, "rb", buffering=0) as file:
                return file.read()
        except OSError:
            return None

    def pop(self, name: str, _default: None) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._prefix + name)


def file_rounds(
    execution: Execution, endpoint: Endpoint, files: Files
) -> Iterator[Callable[[], bool]]:
    """The client of the file format. Whenever it is the server's turn, it yields a test of
    whether the server is done; resume it when that holds, or when the server has had its chance.
    """

    def done(request: Request) -> bool:
        owed = request.is_well_formed() and request.token == "right" and endpoint.token != ""
        gone = f"req_{request.id:06d}" not in files
        return gone and (not owed or f"res_{request.id:06d}" in files)

    for batch in _batches(execution, endpoint):
        for request in batch:
            name, reply = f"req_{request.id:06d}", f"res_{request.id:06d}"
            data = request.encode(endpoint.token, numbered=True)
            if request.raw is not None or reply in files:
                files.pop(reply, None)  # left by a request that gave this `seq` as its own
            if request.inject == "reply_fails":
                files[reply] = files[reply + ".tmp"] = None
            if request.framing == "split":
                files[name + ".tmp"] = data[: len(data) // 2]
                yield lambda: True
                files.pop(name + ".tmp", None)
            files[name] = data
        yield lambda: all(map(done, batch))  # noqa: B023
        for request in batch:
            endpoint.answered(request, files.get(f"res_{request.id:06d}"))
            files.pop(f"res_{request.id:06d}", None)


def client_files(execution: Execution, endpoint: Endpoint) -> None:
    """Sends all the execution's requests as req_NNNNNN files in a folder."""
    files = _Folder(str(endpoint.address))
    for done in file_rounds(execution, endpoint, files):
        if endpoint.pump:
            # Bounded, since a server that never removes a request always has something to do.
            any(not endpoint.pump() or done() for _ in range(16 + files.written))
            continue
        patience = _Patience(execution)
        while not done() and patience.left(files.waiting()) > 0:
            time.sleep(0.001)
    if endpoint.pump:
        endpoint.pump()  # One more round shows whether a request that was answered is run again.
    # A later execution in this folder must not be served this one's requests, nor be blocked.
    for entry in list(os.scandir(str(endpoint.address))):
        if entry.name.startswith(("req_", "res_")):
            files.pop(entry.name, None)
            shutil.rmtree(entry.path, ignore_errors=True)


class ChildProcess:
    """Stands for a subprocess.Popen that has ended. Play the child's part, then return this."""

    def __init__(self, returncode: int = 0, stdout: bytes = b"", stderr: bytes = b"") -> None:
        self.returncode, self.stdout, self.stderr = (
            returncode,
            io.BytesIO(stdout),
            io.BytesIO(stderr),
        )

    def wait(self, timeout: float | None = None) -> int:
        return self.returncode

    poll = kill = terminate = wait

    def communicate(
        self, input: object = None, timeout: float | None = None
    ) -> tuple[bytes, bytes]:
        return self.stdout.read(), self.stderr.read()

    def __enter__(self) -> ChildProcess:
        return self

    def __exit__(self, *_: object) -> None:
        pass


class InlineThread:
    """Stands for a threading.Thread. It runs on the caller's thread, at run() or else at join()."""

    def __init__(
        self, target: Callable[..., object], args: Iterable[Any] = (), **options: Any
    ) -> None:
        self._work = [(target, tuple(args), options.get("kwargs") or {})]

    def run(self, *swaps: InlineSocket | threading.Event) -> None:
        """Each of `swaps` takes the place of the socket or the event among the arguments."""
        while self._work:
            target, args, kwargs = self._work.pop()
            for swap in swaps:
                kind = socket.socket if isinstance(swap, InlineSocket) else threading.Event
                args = tuple(swap if isinstance(arg, kind) else arg for arg in args)
            with contextlib.suppress(Exception):  # It ends a thread, not the one that started it.
                target(*args, **kwargs)

    def join(self, timeout: float | None = None) -> None:
        self.run()

    def start(self) -> None:
        pass

    def is_alive(self) -> bool:
        return False


class Overlay:
    """A module with some members replaced, to give to one importer and leave the others alone:
    `sandbox.subprocess = Overlay(subprocess, Popen=play_child)`.
    """

    def __init__(self, module: object, **members: object) -> None:
        self.__dict__.update(members, _module=module)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)
