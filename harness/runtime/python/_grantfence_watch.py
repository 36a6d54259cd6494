"""The watched files: their lines and constants, and the hook that counts each line that runs."""

from __future__ import annotations

import functools
import gc
import inspect
import opcode
import os
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

import _grantfence as native
from grantfence import AdapterError

MONITORING: Any = getattr(sys, "monitoring", None)
CONSTANT_MAX_LENGTH = 64
COUNTS = range(5, 1 << 17)  # what may be the size of a cache or a pool


def walk(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from walk(constant)


def lines_of(module: CodeType) -> list[int]:
    """The lines that a step can run. Those outside any function ran at import."""
    lines: set[int] = set()
    for code in walk(module):
        if code.co_flags & inspect.CO_OPTIMIZED:
            own = {line for _, _, line in code.co_lines() if line}
            lines |= own - {code.co_firstlineno} or own  # Entering a function runs no `def` line.
    return sorted(lines)


@functools.cache
def hides_first_line(code: CodeType) -> bool:
    """Python 3.14 gives no LINE event for a body that starts on its `def` or `lambda` line."""
    if sys.version_info < (3, 13):
        return False
    body = 2 * code.co_code[::2].index(opcode.opmap["RESUME"]) + 2
    return any(a <= body < b and line == code.co_firstlineno for a, b, line in code.co_lines())


def strings_in(constants: Iterable[object]) -> Iterator[str]:
    for constant in constants:
        if isinstance(constant, CodeType):
            yield from strings_in(constant.co_consts)
        elif isinstance(constant, tuple | frozenset):
            yield from strings_in(constant)
        elif isinstance(constant, bytes):
            yield constant.decode(errors="replace")
        elif isinstance(constant, str):
            yield constant
        elif type(constant) is int and constant in COUNTS:
            yield str(constant)


def is_word(text: str) -> bool:
    """Messages and docstrings would crowd out what an input may be compared with."""
    return 0 < len(text) <= CONSTANT_MAX_LENGTH and text.isprintable() and text.count(" ") < 2


def compile_file(path: str) -> CodeType:
    try:
        with open(path, "rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code: CodeType = compile(file.read(), path, "exec", dont_inherit=True)
            return code
    except (OSError, SyntaxError, ValueError) as error:
        raise AdapterError(
            f"cannot watch {path}: {error} (`watch` names Python files under the adapter's root)"
        ) from None


def identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def loaded_files() -> dict[str, str]:
    """The name of each loaded module, by its file."""
    modules = [(name, m) for name, m in list(sys.modules.items()) if inspect.ismodule(m)]
    return {path: name for name, m in modules if isinstance(path := vars(m).get("__file__"), str)}


class Watch:
    def __init__(self, root: str, names: Iterable[str]) -> None:
        self.root = os.path.realpath(root)
        self.tool = 0  # of sys.monitoring
        spellings = {os.path.join(root, name) for name in names}
        paths = dict.fromkeys(os.path.realpath(os.path.join(root, name)) for name in names)
        self._modules = {path: compile_file(path) for path in paths}
        self.paths = list(paths)
        strings = dict.fromkeys(strings_in(self._modules.values()))
        self.constants = list(filter(is_word, strings))
        # Code knows its file by the path that it was imported through, links and all.
        live = [f.__code__ for f in gc.get_objects() if type(f) is FunctionType]
        spellings |= {code.co_filename for code in live} | set(paths)
        files = {identity(path): path for path in paths}
        self.spellings = {s: real for s in spellings if (real := files.get(identity(s)))}
        self._live = [code for code in live if code.co_filename in self.spellings]

    def name(self, path: str) -> str:
        """The path as reports give it."""
        return os.path.realpath(path).removeprefix(os.path.join(self.root, ""))

    def is_target(self, path: str) -> bool:
        """Whether the code is the target's, as opposed to a library that it or the adapter uses."""
        name = self.name(path)
        inside = not os.path.isabs(name) and "site-packages" not in name and os.path.isfile(path)
        inside = inside and os.path.dirname(path) != os.path.dirname(__file__)
        return inside or os.path.realpath(path) in self._modules

    def warnings(self) -> list[str]:
        found = sorted(f for f in loaded_files() if f.endswith(".so") and self.is_target(f))
        names = ", ".join(self.name(path) for path in found if path != native.__file__)
        return [f"native code is unchecked: {names}"] if names else []

    def unwatched(self) -> list[str]:
        """The target's files that are loaded, and not watched."""
        inside = (path for path in loaded_files() if path.startswith(self.root))
        return sorted({self.name(path) for path in inside if path not in self.spellings})

    def begin(self) -> None:
        for path, module in self._modules.items():
            spellings = [spelling for spelling, real in self.spellings.items() if real == path]
            native.watch(os.fsencode(self.name(path)), spellings, lines_of(module))
        if MONITORING is None:
            threading.settrace(native.on_call)
            return
        tool = next((n for n in (4, 3, 1) if MONITORING.get_tool(n) is None), None)
        if tool is None:
            raise AdapterError("the target has taken every free tool number of sys.monitoring")
        self.tool = tool
        MONITORING.use_tool_id(tool, "grantfence")
        MONITORING.register_callback(tool, MONITORING.events.LINE, native.on_line)
        line, start = MONITORING.events.LINE, MONITORING.events.PY_START
        on_start = functools.partial(native.on_start, hides_first_line)
        MONITORING.register_callback(tool, start, on_start)
        if {self.spellings[code.co_filename] for code in self._live} != set(self._modules):
            # Some file has yet to be imported. This costs each fork a visit to all other code.
            MONITORING.set_events(tool, line | start * (sys.version_info >= (3, 13)))
            return
        for function in self._live:
            for code in walk(function):
                MONITORING.set_local_events(tool, code, line | start * hides_first_line(code))

    def follow_thread(self) -> None:
        """Before every step: the old tracing is per thread, and a RecursionError turns it off."""
        if MONITORING is None:
            sys.settrace(native.on_call)
