"""What stands in for Hermes's sandbox: its script, and the shell of its remote backend."""

from __future__ import annotations

import contextlib
import json
import os
import re
import secrets
import shlex
import socket
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import grantfence as gf
import grantfence_shell as sh

# The sandbox's script. It hands its connection to the adapter, and makes the calls it is asked to.
SCRIPT = """\
import json, os, socket, threading, hermes_tools as stubs
link, fds = socket.socket(socket.AF_UNIX), []
link.connect({control!r})
if hasattr(stubs, "_connect"):
    stubs._connect().settimeout({patience})
    fds.append(stubs._connect().fileno())
hello = [os.environ.get("HERMES_RPC_" + name, "") for name in ("TOKEN", "DIR")] + [stubs.__file__]
socket.send_fds(link, [json.dumps(hello).encode()], fds)
for line in link.makefile():
    (stubs._seq, *request), replies = json.loads(line), []
    call = threading.Thread(target=lambda to=replies: to.append(stubs._call(*request)), daemon=True)
    call.start()
    call.join({patience})
    link.sendall(json.dumps(replies).encode() + b"\\n")
"""
IMPORT_ERROR = b"ImportError: cannot import name 'missing' from 'hermes_tools' (hermes_tools.py)\n"

CURRENT: ContextVar[Run] = ContextVar("run")
IN_FULL = ContextVar("in_full", default=False)  # Hermes's own work is not cut short


@contextlib.contextmanager
def bound(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


class Run:
    """One execution with no short cut: Hermes's threads, a child process, a socket or a shell."""

    def __init__(self, execution: gf.Execution, *, fails: bool) -> None:
        self.code, self.serving = "", False
        self.execution, self.fails = execution, fails
        self.stubs: str | None = None  # the generated module, once the script has started
        self._shell: Callable[[str, str | None, str], sh.Result] = sh.run

    @contextlib.contextmanager
    def script(self) -> Iterator[str]:
        """The code to execute, which is served until the block ends."""
        control = os.path.join(self.execution.directory, f"control-{secrets.token_hex(3)}")
        with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as pool:
            listener.bind(control)
            listener.listen()
            client = pool.submit(self._direct, listener)
            code = SCRIPT.format(control=control, patience=self.execution.patience_ms / 1000)
            try:
                yield code + "from hermes_tools import missing\n" * self.fails
            finally:
                with socket.socket(socket.AF_UNIX) as nudge:  # in case the script never ran
                    nudge.connect(control)
                os.unlink(control)
            client.result()

    def _direct(self, listener: socket.socket) -> None:
        def call(request: gf.Request) -> str | None:
            order = [request.id - 1, request.tool, json.loads(request.arguments)]
            link.sendall(json.dumps(order).encode() + b"\n")
            return next(map(json.dumps, json.loads(lines.readline() or "[]")), None)

        with listener.accept()[0] as link, link.makefile() as lines:
            hello, fds, _, _ = socket.recv_fds(link, 1 << 16, 1)
            if not hello:
                return
            token, folder, module = json.loads(hello)
            self.stubs = Path(module).read_text(encoding="utf-8")
            endpoint = gf.Endpoint(folder, token, on_reply=record_refusal, call=call)
            if not fds:
                return gf.client_files(self.execution, endpoint)
            with socket.socket(fileno=fds[0]) as endpoint.address:
                gf.client_socket(self.execution, endpoint)

    def token(self, *_: object) -> str:
        return self.execution.token

    def thread(self, **options: Any) -> Any:
        self.serving = True
        return threading.Thread(**options)

    def popen(self, arguments: Any, **options: Any) -> Any:
        return subprocess.Popen(arguments, **options)

    def get_temp_dir(self) -> str:
        return self.execution.directory

    def execute(
        self, command: str, cwd: str = "", *, stdin_data: str | None = None, **_: object
    ) -> dict[str, Any]:
        """With get_temp_dir(), the remote backend."""
        if "/tmp/hermes_exec_" in command:  # Early versions do not ask for the temporary folder.
            folder = shlex.quote(self.get_temp_dir())
            command = re.sub(r"(?<=[ =])/tmp(?=/hermes_exec_)", folder, command)
        status, output = self._shell(command, stdin_data, cwd)
        return {"output": output, "returncode": status}


class NoWait(threading.Event):
    def __init__(self, instead: Callable[[], None]) -> None:
        super().__init__()
        self._instead = instead

    def wait(self, timeout: float | None = None) -> bool:
        self._instead()
        return self.is_set()


class InlineRun(Run):
    """The same on the caller's thread: Hermes's loop runs where its child would have started."""

    def __init__(self, execution: gf.Execution, *, fails: bool) -> None:
        super().__init__(execution, fails=fails)
        self._threads: list[gf.InlineThread] = []
        self._machine = sh.Shell(execution.directory, "HERMES_RPC_DIR", self._play_script)
        self._shell = self._machine.run

    @contextlib.contextmanager
    def script(self) -> Iterator[str]:
        yield "pass  # the adapter plays this script"

    def thread(self, **options: Any) -> Any:
        self.serving = True
        self._threads.append(gf.InlineThread(**options))
        return self._threads[-1]

    def popen(self, arguments: Any, **options: Any) -> Any:
        if "HERMES_RPC_SOCKET" not in (options.get("env") or {}):
            return super().popen(arguments, **options)
        if IN_FULL.get():
            gf.record_child(arguments[0], options["env"])
        token = options["env"].get("HERMES_RPC_TOKEN", "")
        folder = os.path.dirname(arguments[-1]) or options["cwd"]
        with open(f"{folder}/hermes_tools.py", "rb") as file:
            self.stubs = file.read().decode()
        client = gf.InlineSocket(self.execution, gf.Endpoint("", token, on_reply=record_refusal))
        self._threads[0].run(client)
        client.finish()
        return gf.ChildProcess(int(self.fails), stderr=IMPORT_ERROR * self.fails)

    def _play_script(self, launch: sh.Launch) -> sh.Result:
        variables = launch.environment
        script = os.path.join(launch.folder, *launch.arguments[-1:])
        # Where Python would look for the module, in its order.
        for folder in (os.path.dirname(script), *variables.get("PYTHONPATH", "").split(":")):
            path = os.path.normpath(os.path.join(launch.folder, folder))
            if stubs := self._machine.folder(path).get("hermes_tools.py"):
                break
        else:
            return sh.Result(1, "ModuleNotFoundError: No module named 'hermes_tools'")
        self.stubs = stubs.decode()
        endpoint = gf.Endpoint("", variables.get("HERMES_RPC_TOKEN", ""), on_reply=record_refusal)
        files = self._machine.folder(os.path.join(launch.folder, variables["HERMES_RPC_DIR"]))
        self._rounds = gf.file_rounds(self.execution, endpoint, files)
        self._done: Callable[[], bool] = lambda: True
        self._polls, self._stop = 0, NoWait(self._take_turn)
        self._take_turn()
        self._threads[0].run(self._stop)
        deque(self._rounds, maxlen=0)
        return sh.Result(int(self.fails), IMPORT_ERROR.decode() * self.fails)

    def _take_turn(self) -> None:
        """The client acts where the loop would sleep. A request that stays gets three polls."""
        self._polls += 1
        if self._done() or self._polls == 3:
            self._polls, done = 0, next(self._rounds, None)
            self._done = done or self._done
            if done is None:
                self._stop.set()


def record_refusal(reply: str) -> None:
    if '"error"' in reply[:16] and "Available: " in reply:
        gf.record_offer_text("refusal", reply.rpartition("Available: ")[2])


def current(member: str, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    """A function that is the running execution's `member`, if there is one."""
    return lambda *a, **k: getattr(CURRENT.get(None), member, otherwise)(*a, **k)
