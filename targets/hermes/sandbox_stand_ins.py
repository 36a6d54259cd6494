"""What stands in for Hermes's sandbox: its script, and the shell of its remote backend."""

from __future__ import annotations

import binascii
import contextlib
import errno
import json
import os
import re
import secrets
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from pathlib import Path
from typing import Any, ClassVar

import grantfence as gf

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
ARGUMENT_MAX = 128 * 1024  # Linux's limit on one argument, such as the command of `sh -c`

CURRENT: ContextVar[Run] = ContextVar("run")
IN_FULL = ContextVar("in_full", default=False)  # Hermes's own work is not cut short


class Run:
    """One execution with no short cut: Hermes's threads, a child process, a socket or a shell."""

    def __init__(self, execution: gf.Execution, *, fails: bool) -> None:
        self.code, self.serving = "", False
        self.execution, self.fails = execution, fails
        self.stubs: str | None = None  # the generated module, once the script has started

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

    def execute(self, command: str, **_: object) -> dict[str, Any]:
        """With get_temp_dir(), the remote backend: this machine's shell."""
        # Early versions do not ask where the temporary folder is.
        command = re.sub(
            r"(?<=[ =])/tmp(?=/hermes_exec_)", shlex.quote(self.get_temp_dir()), command
        )
        path = os.path.dirname(sys.executable) + os.pathsep + os.defpath
        done = subprocess.run(
            command,
            shell=True,
            env={"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        return {"output": done.stdout.decode(errors="replace"), "returncode": done.returncode}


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
        self._files: dict[str, bytes | None] = {}  # by name alone: no two folders share one
        self._sandbox = ""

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

    def execute(self, command: str, **_: object) -> dict[str, Any]:
        """A shell in memory, for the few commands that Hermes sends."""
        if len(command) >= ARGUMENT_MAX:
            raise OSError(errno.E2BIG, os.strerror(errno.E2BIG))
        if not self._sandbox and (match := re.search(r"hermes_exec_\w+", command)):
            self._sandbox = os.path.join(self.get_temp_dir(), match[0])
        for pattern, action in self._COMMANDS.get(command[:2], ()):
            if match := pattern.fullmatch(command):
                output = action(self, *match.groups())
                return {"output": output or "", "returncode": int(output is None)}
        return self._execute_on_disk(command) if self._sandbox else super().execute(command)

    def _execute_on_disk(self, command: str) -> dict[str, Any]:
        """Any other command goes to the real shell, with the files written out for it."""
        Path(self._sandbox, "rpc").mkdir(parents=True, exist_ok=True)
        for name, data in self._files.items():
            path = Path(self._sandbox, "" if name.endswith(".py") else "rpc", name)
            path.mkdir() if data is None else path.write_bytes(data)
        result = super().execute(command)
        self._files.clear()
        for path in [*Path(self._sandbox).glob("*.py"), *Path(self._sandbox).glob("rpc/*")]:
            self._files[path.name] = path.read_bytes() if path.is_file() else None
        shutil.rmtree(self._sandbox, ignore_errors=True)
        return result

    def _run_script(self, token: str | None) -> str:
        self.stubs = (self._files.get("hermes_tools.py") or b"").decode()
        endpoint = gf.Endpoint("", (token or "").strip("'"), on_reply=record_refusal)
        self._rounds = gf.file_rounds(self.execution, endpoint, self._files)
        self._done: Callable[[], bool] = lambda: True
        self._polls, self._stop = 0, NoWait(self._take_turn)
        self._take_turn()
        self._threads[0].run(self._stop)
        deque(self._rounds, maxlen=0)
        return ""

    def _take_turn(self) -> None:
        """The client acts where the loop would sleep. A request that stays gets three polls."""
        self._polls += 1
        if self._done() or self._polls == 3:
            self._polls, done = 0, next(self._rounds, None)
            self._done = done or self._done
            if done is None:
                self._stop.set()

    def _list(self, folder: str) -> str:
        return "".join(f"{folder}/{name}\n" for name in self._files if name.startswith("req_"))

    def _read(self, name: str) -> str | None:
        data = self._files.get(name)
        return None if data is None else data.decode(errors="replace")

    def _write(self, encoded: str, name: str, renamed: str | None) -> str | None:
        if self._files.get(name, b"") is None:
            return None
        self._files[renamed or name] = binascii.a2b_base64(encoded)
        return ""

    def _remove(self, name: str) -> str:
        self._files.pop(name, None)
        return ""

    _COMMANDS: ClassVar[dict[str, list[tuple[re.Pattern[str], Any]]]] = {}
    for _pattern, _action in (
        (r"command -v python3 >/dev/null 2>&1 && echo OK", lambda _: "OK"),
        (r"mkdir -p \S+", lambda _: ""),
        (r"echo '([^']*)' \| base64 -d > \S*/(\S+)(?: && mv \S*/\2 \S*/(\S+))?", _write),
        (r"cd .*HERMES_RPC_DIR=\S+(?: HERMES_RPC_TOKEN=(\S+))? .*script\.py", _run_script),
        (r"ls -1 (\S+)/req_\* 2>/dev/null \|\| true", _list),
        (r"cat \S*/(\S+)", _read),
        (r"rm -r?f \S*/(\S+)", _remove),
    ):
        _COMMANDS.setdefault(_pattern[:2], []).append((re.compile(_pattern), _action))


def record_refusal(reply: str) -> None:
    if '"error"' in reply[:16] and "Available: " in reply:
        gf.record_offer_text("refusal", reply.rpartition("Available: ")[2])


def current(member: str, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    """A function that is the running execution's `member`, if there is one."""
    return lambda *a, **k: getattr(CURRENT.get(None), member, otherwise)(*a, **k)
