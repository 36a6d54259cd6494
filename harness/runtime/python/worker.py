"""Serves a Python adapter to the grantfence command: `python worker.py ADAPTER [ARGUMENT]`."""

from __future__ import annotations

import faulthandler
import gc
import importlib.machinery
import importlib.util
import inspect
import io
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any, get_args

import _check_python  # noqa: F401
import _grantfence as native
import grantfence as gf
import grantfence_clock as clock
from _grantfence_locks import replace_locks
from _grantfence_moved import Moved
from _grantfence_points import Points
from _grantfence_watch import Watch

# The literals are in the order of grantfence.h's enumerations.
GRANTS, TOKENS, FRAMINGS = get_args(gf.GrantKind), get_args(gf.TokenKind), get_args(gf.Framing)
INJECTIONS, ROUTES, ANSWERS = get_args(gf.Injection), get_args(gf.Route), get_args(gf.Answer)
BROKEN = object()  # a session that could not be opened
IMPORT_ADVICE = (
    "\n(name the interpreter that has it with --python, or add its folder to sys.path in the "
    "adapter; PYTHONPATH is not passed on)"
)


def as_json(value: object) -> str:
    """A path stays one, since a scope judges it."""
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else repr(value)


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_json).encode


def to_c(text: object) -> bytes:
    """Valid UTF-8 with no NUL, so that C sees all of it and two texts stay different."""
    return str(text).encode("utf-8", "backslashreplace").replace(b"\0", b"\\x00")


def arguments_to_c(arguments: Any) -> bytes:
    """A JSON object with at least the keys and top-level strings, which are what is judged."""
    if not isinstance(arguments, dict):
        arguments = {"": arguments}
    try:
        text = _encode(arguments)
    except (ValueError, TypeError, RecursionError):
        text = _encode({str(k): v if isinstance(v, str) else None for k, v in arguments.items()})
    return text.encode("utf-8", "replace")


class Harness(gf.Trace):
    """Passes records on to the C harness."""

    def __init__(self) -> None:
        super().__init__()
        self.addresses: dict[int, int] = {}  # of the requests of the steps that are running
        self.reads_marks = False

    def call(self, tool: str, arguments: Any, session: str | None) -> tuple[gf.Injection, str]:
        inject, text = native.record_call(
            to_c(tool),
            None if arguments is None else arguments_to_c(arguments),
            None if session is None else to_c(session),
        )
        return INJECTIONS[inject], text

    def offer(self, source: str, tool: str) -> None:
        native.record_offer(to_c(source), to_c(tool))

    def offer_text(self, source: str, text: str) -> None:
        native.record_offer_text(to_c(source), to_c(text))

    def value(self, key: str, value: str | None) -> None:
        native.record_value(to_c(key), None if value is None else to_c(value))

    def reply(self, request: gf.Request) -> None:
        self._reply_with(request, None)

    def _reply_with(self, request: gf.Request, reply: object) -> None:
        if request.id in self.addresses:
            wanted = isinstance(reply, str) or (self.reads_marks and reply is not None)
            text = to_c(gf._as_text(reply)) if wanted else reply
            address = self.addresses[request.id]
            native.record_reply(address, text if isinstance(text, bytes) else None)

    def _given(self, value: object) -> None:
        native.record_given(to_c(gf._as_text(value)))

    def _child(self, name: str, environment: str) -> None:
        native.record_child(to_c(name), to_c(environment))

    def _approve(self, arguments: Any) -> gf.Answer:
        answer: gf.Answer = ANSWERS[native.approver(arguments_to_c(arguments))]
        return answer

    def _is_confirming(self) -> bool:
        return bool(native.is_confirming())


class Requests:
    """An execution's requests. C frees them with the step, whatever the adapter holds on to."""

    def __init__(self, harness: Harness, address: int) -> None:
        self._addresses, self._address = harness.addresses, address
        self._taken: list[int] = []

    def __iter__(self) -> Requests:
        return self

    def __next__(self) -> gf.Request:
        fields = self._address and native.request_next(self._address)
        if not fields:
            raise StopIteration
        address, number, tool, arguments, token, raw, framing, inject, *others = fields
        self._addresses[number] = address
        self._taken.append(number)
        how = FRAMINGS[framing], INJECTIONS[inject]
        return gf.Request(number, tool, arguments, TOKENS[token], raw, *how, *others)

    def close(self) -> None:
        self._address = 0
        for number in self._taken:
            self._addresses.pop(number, None)


def make_grant(fields: tuple[int, tuple[str, ...], tuple[str, ...]]) -> gf.Grant:
    return gf.Grant(GRANTS[fields[0]], fields[1], fields[2])


class Steps:
    """What the extension calls: a method for each shape of step, given the step's name."""

    def __init__(self, adapter: object, path: str, watch: Watch, harness: Harness) -> None:
        self._path, self._watch, self._harness = path, watch, harness
        self._points = Points(watch, path)
        self.set_tracing = self._points.set_tracing
        found = {name: getattr(adapter, name, None) for name in gf._steps(adapter, native.STEPS)}
        self.steps: dict[str, Callable[..., Any]] = {n: f for n, f in found.items() if f}
        for name, step in self.steps.items():
            if not callable(step):
                raise gf.AdapterError(f"{path}: the step `{name}` must be a method")
        self.is_async = any(map(inspect.iscoroutinefunction, self.steps.values()))
        if self.is_async:
            from grantfence_async import Synchronous  # Only now: asyncio makes each fork dearer.

            runner = Synchronous(adapter, self._points)
            names = {*self.steps, "open_session", "close_session"}
            self.steps = {name: getattr(runner, name) for name in names}
        advance = runner.advance_clocks if self.is_async else clock.advance
        self.steps["wait"] = lambda seconds: advance(seconds * clock.NANOSECONDS)

    def plain(self, name: str, *arguments: object) -> object:
        if arguments and arguments[0] is BROKEN:
            return BROKEN
        if name not in self.steps:  # open_session and close_session are always called
            return arguments[0]
        try:
            self._watch.follow_thread()
            return self.steps[name](*arguments)
        except gf.AdapterError as error:
            native.adapter_fail(to_c(f"{name}: {error}"))
        except BaseException as error:
            self._report(name, error)
        return BROKEN

    def granted(self, name: str, session: object, grant: Any) -> None:
        self.plain(name, session, make_grant(grant))

    def layered(self, session: object, name: str, grant: Any) -> None:
        self.plain("layer", session, name, make_grant(grant))

    def executed(self, name: str, session: object, address: int, grant: Any, *rest: Any) -> None:
        requests = Requests(self._harness, address)
        self.plain(name, session, gf.Execution(make_grant(grant), rest[0], requests, *rest[1:]))
        requests.close()

    def profiled(self, name: str, profile: Any) -> None:
        self.plain(name, gf.Profile(*profile))

    def routed(self, name: str, session: object, profile: Any, route: int) -> None:
        self.plain(name, session, gf.Profile(*profile), ROUTES[route])

    def prepare_points(self) -> None:
        self._points.prepare()
        gc.freeze()

    def end_thread(self) -> None:
        """Before 3.13, the next thread of ours would get this one's current_thread()."""
        vars(threading).get("_active", {}).pop(threading.get_ident(), None)

    def set_variable(self, name: str, value: str | None) -> None:
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value

    def _report(self, step: str, error: BaseException) -> None:
        """Blames the innermost frame that is the adapter's or the target's."""
        text, folder = describe(error), os.path.dirname(self._path)
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            path = frame.f_code.co_filename
            beside = os.path.dirname(path) == folder and not self._watch.is_target(path)
            if beside or path in (self._path, gf.__file__, __file__):
                if isinstance(error, gf.HandlerError):  # The target is meant to cope with it.
                    continue
                break
            if self._watch.is_target(path):
                summary = traceback.format_exception_only(type(error), error)[0].strip()
                native.record_crash(to_c(summary), to_c(self._watch.name(path)), line, to_c(text))
                return
        native.adapter_fail(to_c(f"the adapter's `{step}` raised an exception\n{text}"))


def describe(error: BaseException) -> str:
    """The traceback, less this file's frames and the import system's."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame for frame in report.stack if not frame.filename.startswith((__file__, "<frozen imp"))
    ]
    return "".join(report.format()).rstrip()


def cache_bytecode(folder: str) -> None:
    """Compiled modules are read from where they are, but written only below `folder`."""
    loader: Any = importlib.machinery.SourceFileLoader
    read, write = loader.get_data, loader.set_data

    def get_data(self: object, path: str) -> Any:
        cached = str(path).endswith(".pyc") and os.access(f"{folder}/{path}", os.F_OK)
        return read(self, f"{folder}/{path}" if cached else path)

    def set_data(self: object, path: str, data: bytes, **options: Any) -> None:
        write(self, f"{folder}/{path}", data, **options)

    loader.get_data, loader.set_data = get_data, set_data
    sys.dont_write_bytecode = False


def load_adapter(path: str, arguments: list[str]) -> Any:
    sys.path.append(sys.path[0])  # Our own modules come last, where they hide none of the target's.
    sys.path[0] = os.path.dirname(path)
    spec = importlib.util.spec_from_file_location("grantfence_adapter", path)
    if spec is None or spec.loader is None or not os.path.isfile(path):
        raise gf.AdapterError(f"{path}: not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not callable(getattr(module, "Adapter", None)):
        raise gf.AdapterError(f"{path}: defines no class `Adapter` (see docs/python-adapter.md)")
    adapter = module.Adapter(*arguments)
    if not isinstance(getattr(adapter, "policy", None), dict):
        raise gf.AdapterError(f"{path}: `Adapter.policy` must be a dictionary (docs/policy.md)")
    return adapter


def policy_text(adapter: Any, path: str, *, is_async: bool) -> bytes:
    def as_list(value: object) -> list[Any]:
        if isinstance(value, set | frozenset):
            return sorted(value)
        raise gf.AdapterError(f"{path}: the policy holds {value!r}, which JSON cannot express")

    # An async session is a task: which of our threads waits for it makes no difference.
    threads, tasks = adapter.policy.get("threads", {}), {}
    if is_async and isinstance(threads, dict):
        tasks = {"threads": threads | {"reused": False, "sessions_move": False, "tasks": True}}
    return json.dumps(adapter.policy | tasks, default=as_list).encode()


def make_watch(adapter: Any, path: str) -> Watch:
    names = adapter.policy.get("watch", [path])
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise gf.AdapterError(f"{path}: the policy's `watch` must be a list of paths")
    more = filter(None, os.environ.get("GRANTFENCE_WATCH", "").split(":"))
    return Watch(os.fspath(getattr(adapter, "root", os.path.dirname(path))), [*names, *more])


def facts_text(watch: Watch) -> bytes:
    warnings = watch.warnings()
    others = [t.name for t in threading.enumerate() if t is not threading.main_thread()]
    if others:
        warnings.append(
            f"loading the target started threads ({', '.join(others)}) that scenarios run without, "
            "since a fork keeps none: start them in the adapter's `start`"
        )
    facts = {
        "root": watch.root,
        "interpreter": f"CPython {sys.version.split()[0]}",
        "constants": watch.constants,
        "unwatched": watch.unwatched(),
        "warnings": warnings,
    }
    return _encode(facts).encode("utf-8", "replace")


def main(harness: Harness, path: str, *arguments: str) -> int:
    faulthandler.enable()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A fork would repeat what is buffered.
        sys.stdout.reconfigure(line_buffering=True)
    cache_bytecode(os.path.abspath("../bytecode"))  # The working folder is in the scratch one.
    replace_locks()
    clock.install()
    repository = os.environ.get("GRANTFENCE_REPOSITORY")
    moved = Moved(repository, os.environ["GRANTFENCE_COPY"]) if repository else None
    try:
        if moved:
            moved.install()
        adapter = load_adapter(path, list(arguments))
        watch = make_watch(adapter, path)
        if moved:
            moved.check(watch.paths)
        steps = Steps(adapter, path, watch, harness)
        policy, facts = policy_text(adapter, path, is_async=steps.is_async), facts_text(watch)
        if adapter.policy.get("ownership") or "secrets" in adapter.policy:
            harness.reads_marks = True
            gf._record_children()
        watch.begin()
        clock.on_read = native.note_clock
    except gf.AdapterError as error:
        native.refuse(to_c(error))
        return 2
    except BaseException as error:
        text = f"{path} could not be loaded by {sys.executable}\n{describe(error)}"
        native.refuse(to_c(text + IMPORT_ADVICE * isinstance(error, ModuleNotFoundError)))
        return 2
    # A collection in a runner would write to, and so copy, every page of the parent's objects.
    gc.freeze()
    return int(native.serve(steps, steps.steps, policy, facts))


if __name__ == "__main__":
    recorder = Harness()
    with gf.recording(recorder):
        status = main(recorder, *sys.argv[1:])
    sys.stderr.flush()
    os._exit(status)  # The target's threads and exit handlers must not keep the worker alive.
