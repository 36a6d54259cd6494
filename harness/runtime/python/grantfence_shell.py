"""A stand-in for a remote machine, for a gateway that drives its sandbox with shell commands.

Shell runs common file commands in memory, and everything else in a real `sh`. It does not run the
sandbox's script: it calls the adapter, which plays the script's part. That is a short cut, so use
run() while a finding is confirmed.
"""

from __future__ import annotations

import binascii
import errno
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import grantfence as gf

ARGUMENT_MAX = 128 * 1024  # Linux's limit on one argument, such as the command of `sh -c`

# The `python3` that a real shell finds first. It reports how it was started, and then waits, since
# the rest of the command may remove what the script needs.
_PYTHON = """\
#!/bin/sh
[ -n "${{{variable}+set}}" ] || exec {python} "$@"
exec {python} -IS -c '
import json, os, sys
os.write({link}, json.dumps([os.getcwd(), dict(os.environ), sys.argv[1:]]).encode() + b"\\n")
status, output = json.loads(open({link}, "rb").readline())
os.write(1, output.encode())
sys.exit(status)' "$@"
"""
_PATH = r"(?:/[\w@%+=:,-][\w@%+=:,.-]*)+"
_ASSIGNMENT = r"([A-Za-z_]\w*)=(?:'([^'\n]*)'|([\w@%+=:,./-]*))"
_LAUNCH = re.compile(
    rf"(?P<subshell>\( )?cd (?P<folder>{_PATH}) && "
    r"(?:set -a && \. \./(?P<file>[\w.]+) && set \+a && )?"
    rf"(?P<variables>(?:{_ASSIGNMENT} )*)(?:exec )?python3 (?P<script>[\w.]+)(?(subshell) \))"
)
_VARIABLES = re.compile(rf"(?:{_ASSIGNMENT}[ \n])*")


class Result(NamedTuple):
    status: int = 0
    output: str = ""  # standard output and standard error together


class Launch(NamedTuple):
    """How the script was started."""

    folder: str
    environment: dict[str, str]
    arguments: list[str]


_DONE, _FAILED = Result(), Result(1)


def run(command: str, stdin: str | None = None, cwd: str | None = None) -> Result:
    """Runs `command` in a real shell, whose `python3` is this interpreter."""
    with _start(command, cwd, os.path.dirname(sys.executable), subprocess.PIPE) as shell:
        output, _ = shell.communicate((stdin or "").encode())
    return Result(shell.returncode, output.decode(errors="replace"))


def _start(
    command: str, cwd: str | None, programs: str, stdin: Any, **options: Any
) -> subprocess.Popen[bytes]:
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.Popen(
        command,
        shell=True,
        cwd=cwd or None,
        env={"PATH": programs + os.pathsep + os.defpath},
        stdin=stdin,
        stderr=subprocess.STDOUT,
        **options,
    )


class Shell:
    """The machine of one execution, whose files lie in new folders below `root`.

    When a command starts `python3` or `python` with `variable` in its environment, `play` is called
    in its place, and may itself run commands. The first command that is not known here moves the
    files to the disk, and from then on every command goes to a real shell.
    """

    def __init__(self, root: str, variable: str, play: Callable[[Launch], Result]) -> None:
        self._root, self._variable, self._play = os.path.join(root, ""), variable, play
        self._folders: dict[str, dict[str, bytes | None]] = {}  # None: cannot be written
        self._stdin = ""
        self.on_disk = False

    def folder(self, path: str) -> gf.Files:
        """The files of a folder, wherever they are kept, as gf.file_rounds() takes them."""
        return _Files(self, path)

    def run(self, command: str, stdin: str | None = None, cwd: str | None = None) -> Result:
        if len(command) >= ARGUMENT_MAX:
            raise OSError(errno.E2BIG, os.strerror(errno.E2BIG))
        if not self.on_disk:
            if result := self._run_in_memory(command, stdin or "") or self._launch(command):
                return result
            self._move_to_disk()
        return self._run_on_disk(command, stdin or "", cwd)

    def _run_in_memory(self, command: str, stdin: str) -> Result | None:
        """None, with nothing done, unless every part of the command is known."""
        steps = []
        for part in [command] if command.endswith("|| true") else command.split(" && "):
            pattern, action = _COMMANDS.get(part.partition(" ")[0], (None, None))
            match = pattern and pattern.fullmatch(part)
            if not match or part.count(" /") != part.count(" " + self._root):
                return None
            steps.append((action, match.groups()))
        self._stdin, output = stdin, ""
        for action, words in steps:
            status, more = action(self, *words)
            output += more
            if status:
                break
        return Result(status, output)

    def _launch(self, command: str) -> Result | None:
        """Spares the usual ways of starting a script the cost of a real shell."""
        match = _LAUNCH.fullmatch(command)
        if not match or match["folder"] not in self._folders:
            return None
        sourced = self._folders[match["folder"]].get(match["file"]) if match["file"] else b""
        text = (sourced or b"").decode(errors="replace") + match["variables"]
        if sourced is None or not _VARIABLES.fullmatch(text):
            return None
        variables = {name: bare or quoted for name, quoted, bare in re.findall(_ASSIGNMENT, text)}
        if self._variable not in variables:
            return None
        return self._play(Launch(match["folder"], variables, [match["script"]]))

    def _move_to_disk(self) -> None:
        self.on_disk = True
        for folder, files in self._folders.items():
            os.makedirs(folder, exist_ok=True)
            for name, data in files.items():
                Path(folder, name).mkdir() if data is None else Path(folder, name).write_bytes(data)

    def _run_on_disk(self, command: str, stdin: str, cwd: str | None) -> Result:
        ours, theirs = socket.socketpair()
        with ours, theirs, tempfile.TemporaryDirectory(dir=self._root) as scratch:
            python, link = shlex.quote(sys.executable), theirs.fileno()
            program, given, output = (Path(scratch, name) for name in ("python3", "in", "out"))
            program.write_text(_PYTHON.format(variable=self._variable, python=python, link=link))
            program.chmod(0o700)
            Path(scratch, "python").symlink_to(program)
            given.write_bytes(stdin.encode())
            # Files, since nobody would serve a pipe while the script is played.
            with given.open("rb") as source, output.open("wb") as sink:
                shell = _start(command, cwd, scratch, source, stdout=sink, pass_fds=[link])
            theirs.close()
            with shell, ours, ours.makefile("rb") as reports:
                for report in reports:
                    result = self._play(Launch(*json.loads(report)))
                    ours.sendall(json.dumps(result).encode() + b"\n")
            return Result(shell.returncode, output.read_bytes().decode(errors="replace"))

    def _find(self, path: str) -> tuple[dict[str, bytes | None], str]:
        folder, _, name = path.rpartition("/")
        return self._folders.get(folder, {}), name

    def _make_folders(self, paths: str) -> Result:
        for path in paths.split():
            while len(path) >= len(self._root):
                self._folders.setdefault(path, {})
                path = path.rpartition("/")[0]
        return _DONE

    def _store(self, path: str, data: bytes | None) -> Result:
        folder, _, name = path.rpartition("/")
        if folder + "/" == self._root:
            self._folders.setdefault(folder, {})
        files = self._folders.get(folder)
        if data is None or files is None or files.get(name, b"") is None:
            return _FAILED
        files[name] = data
        return _DONE

    def _decode(self, path: str) -> Result:
        encoded, self._stdin = self._stdin, ""
        return self._echo(encoded, path, None)

    def _echo(self, encoded: str | None, path: str, word: str | None) -> Result:
        if encoded is None:
            return Result(0, f"{word}\n")
        try:
            return self._store(path, binascii.a2b_base64(encoded))
        except ValueError:
            return _FAILED

    def _move(self, source: str, target: str) -> Result:
        files, name = self._find(source)
        result = self._store(target, files.get(name))
        if not result.status and source != target:
            del files[name]
        return result

    def _list(self, start: str) -> Result:
        files, prefix = self._find(start)
        folder = start.removesuffix(prefix)
        return Result(0, "".join(f"{folder}{n}\n" for n in sorted(files) if n.startswith(prefix)))

    def _read(self, path: str) -> Result:
        files, name = self._find(path)
        data = files.get(name)
        return _FAILED if data is None else Result(0, data.decode(errors="replace"))

    def _remove(self, recursive: str, path: str) -> Result:
        files, name = self._find(path)
        if not recursive and (files.get(name, b"") is None or path in self._folders):
            return _FAILED
        files.pop(name, None)
        for folder in list(self._folders) if recursive else ():
            if f"{folder}/".startswith(f"{path}/"):
                del self._folders[folder]
        return _DONE


# By first word. Files in memory have no modes, so umask and chmod do nothing.
_COMMANDS: dict[str, tuple[Any, Any]] = {
    name: (re.compile(f"{name} {rest}"), action)
    for name, rest, action in (
        ("command", r"-v python3 >/dev/null 2>&1", lambda _: _DONE),
        ("umask", r"[0-7]+", lambda _: _DONE),
        ("chmod", rf"[67][0-7][0-7](?: {_PATH})+", lambda _: _DONE),
        ("mkdir", rf"-p((?: {_PATH})+)", Shell._make_folders),
        ("echo", rf"(?:'([^']*)' \| base64 -d > ({_PATH})|(\w+))", Shell._echo),
        ("base64", rf"-d > ({_PATH})", Shell._decode),
        ("mv", rf"(?:-f )?({_PATH}) ({_PATH})", Shell._move),
        ("ls", rf"-1 ({_PATH})\* 2>/dev/null \|\| true", Shell._list),
        ("cat", rf"({_PATH})", Shell._read),
        ("rm", rf"-(r?)f ({_PATH})", Shell._remove),
    )
}


class _Files:
    """A folder that follows its shell's files to the disk, even in the middle of a script."""

    def __init__(self, shell: Shell, path: str) -> None:
        self._shell = shell
        self._disk: gf.Files = gf._Folder(path)
        self._memory: gf.Files = shell._folders.get(path, {})

    def _files(self) -> gf.Files:
        return self._disk if self._shell.on_disk else self._memory

    def __contains__(self, name: str) -> bool:
        return name in self._files()

    def __setitem__(self, name: str, data: bytes | None) -> None:
        self._files()[name] = data

    def get(self, name: str) -> bytes | None:
        return self._files().get(name)

    def pop(self, name: str, default: None) -> object:
        return self._files().pop(name, default)
