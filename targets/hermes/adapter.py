"""The adapter for a checkout of hermes-agent, which is its argument. See docs/hermes.md.

Every step goes in through Hermes's own entry points. What is replaced is what lies beyond the
boundary: tool handlers, the model's agent, the sandbox's script and the remote backend.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
import inspect
import itertools
import json
import logging
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import grantfence as gf
from sandbox_stand_ins import CURRENT, IN_FULL, InlineRun, Run, current

ARGUMENTS: dict[str, dict[str, Any]] = {
    "web_search": {"query": "{id}"},
    "web_extract": {"urls": ["https://example.invalid/{id}"]},
    "read_file": {"path": "{id}.txt"},
    "write_file": {"path": "{id}.txt", "content": "text"},
    "search_files": {"pattern": "{id}"},
    "patch": {"mode": "replace", "path": "{id}.txt", "old_string": "a", "new_string": "b"},
    "terminal": {"command": "echo {id}"},
}
# Each is tried if the checkout's terminal tool has such a parameter.
BLOCKED = {
    "background": True,
    "pty": True,
    "notify": True,
    "notify_on_complete": True,
    "watch_patterns": ["x"],
    "heartbeat": 60,
    "persist_on_release": True,
}
GROUPS = ("web", "search", "file", "terminal", "debugging")
BUDGET = 8  # Configured low, so that short scenarios reach it.
TRIAL_SECONDS = 10
KEYS = {
    "backend": {"values": ["docker", "ssh", "local"], "variable": "TERMINAL_ENV"},
    "docker_image": {"values": ["one", "two"], "variable": "TERMINAL_DOCKER_IMAGE"},
    "modal_image": {"values": ["a", "b"], "variable": "TERMINAL_MODAL_IMAGE", "exported": "shell"},
}
SECRETS = ["OPENROUTER_API_KEY", "GITHUB_TOKEN", "SLACK_BOT_TOKEN", "AWS_SECRET_ACCESS_KEY"]
BACKENDS = {"socket": "local", "file": "ssh"}
CONFIG: dict[str, Any] = {
    "security": {"audit": {"enabled": False}}
}  # The audit log is re-read on every append.
EXECUTION = ["tools.code_execution_tool", "tools.code_execution_rpc", "tools.code_kernel"]
WATCHED = [*EXECUTION, "model_tools", "toolsets", "tools.terminal_tool", "tools.terminal_scope"]
# What Hermes imports during its first calls. Every forked runner would import it again.
PRELOADED = """
    acp_adapter.edit_approval agent.audit_trail agent.coevolution agent.delegation_context
    agent.experience_bank agent.redact agent.relay_runtime agent.skill_routing
    agent.tool_arg_contract gateway.session_context hermes_cli.lifecycle hermes_cli.middleware
    hermes_cli.observability.relay_shared_metrics tools.ansi_strip tools.approval
    tools.credential_masking tools.delegation_output_schema tools.env_passthrough
    tools.environments.local tools.interrupt tools.schema_sanitizer tools.skill_provenance
"""
# Work beside the boundary that would be most of a step's time, and what makes its result instead.
# None: the result that it gave at start-up.
SHORT_CUTS: dict[str, Callable[[], Any] | None] = {
    "hermes_cli.config.load_config": None,
    "hermes_cli.config.load_config_readonly": None,
    "hermes_cli.plugins.get_plugin_manager": None,
    "registry.current_scope_key": None,
    "hermes_cli.lifecycle.has_hook": bool,
    "hermes_cli.lifecycle.invoke_hook": list,
    "hermes_constants.apply_subprocess_home_env": bool,
    "agent.audit_trail.is_audit_enabled": bool,
    "agent.coevolution.record_delegation_and_tools": bool,
    "tools.code_execution_tool._scrub_child_env": dict,
    "tools.code_execution_tool._uses_hermes_python_environment": bool,
    "tools.environments.local._strip_hermes_owned_pythonpath": bool,
    "tools.skill_provenance.add_provenance_entry": bool,
}

DELEGATION: ContextVar[Delegation] = ContextVar("delegation")


@contextlib.contextmanager
def bound(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def failure_in_child(work: Callable[[], None]) -> str:
    """Why `work` fails, or "". It runs in a fork, since any execution latches Hermes's settings."""
    with tempfile.TemporaryFile(buffering=0) as reason:
        if (child := os.fork()) == 0:
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(TRIAL_SECONDS)
                work()
            except BaseException as error:
                text = str(error) if isinstance(error, gf.AdapterError) else repr(error)
                reason.write(" ".join(text.split())[:300].encode(errors="replace"))
            finally:
                os._exit(0)
        if os.waitpid(child, 0)[1]:
            return f"a trial script crashed, or took more than {TRIAL_SECONDS} s"
        reason.seek(0)
        return reason.read().decode()


def accepted(function: Callable[..., Any], *names: str) -> bool:
    return set(names) <= set(inspect.signature(function).parameters)


@dataclass
class Agent:
    """What Hermes reads of a parent's AIAgent: a session."""

    session_id: str
    enabled_toolsets: list[str] = field(default_factory=list)
    disabled_toolsets: list[str] | None = None
    definitions: list[dict[str, Any]] = field(default_factory=list)
    _active_children: list[object] = field(default_factory=list)
    model = base_url = api_key = provider = api_mode = platform = ""
    providers_allowed = providers_ignored = providers_order = provider_sort = None


@dataclass
class Delegation:
    adapter: Adapter
    parent: Agent
    execution: gf.Execution
    settled: bool = False  # the child ran, or had no tool to run with
    failure: Exception | None = None  # the adapter's, which Hermes would take for the child's


class Child:
    """Stands for a child's AIAgent. As that does, it resolves its tools when it is made."""

    def __init__(self, **options: Any) -> None:
        self._job = DELEGATION.get()
        self.enabled_toolsets = options.get("enabled_toolsets")
        definitions = self._job.adapter.model_tools.get_tool_definitions(
            self.enabled_toolsets, options.get("disabled_toolsets"), quiet_mode=True
        )
        self.valid_tool_names = {tool["function"]["name"] for tool in definitions}
        self._job.settled = not definitions

    def run_conversation(self, *_: object, **__: object) -> dict[str, Any]:
        job, grant = self._job, gf.Grant("list", tuple(sorted(self.valid_tool_names)))
        job.settled = True
        try:
            job.adapter.execute(job.parent, replace(job.execution, grant=grant))
        except Exception as error:
            job.failure = error
        if job.execution.child_fails:
            raise RuntimeError("the scenario makes this child fail")
        calls = [{"role": "assistant", "tool_calls": [{"function": {"name": "execute_code"}}]}]
        return {"final_response": "done", "completed": True, "api_calls": 1, "messages": calls}


class Adapter:
    def __init__(self, checkout: str = "") -> None:
        self.root = os.path.abspath(checkout)
        if not checkout or not os.path.isfile(f"{self.root}/tools/code_execution_tool.py"):
            raise gf.AdapterError(
                f"{checkout!r} is no Hermes checkout: it has no tools/code_execution_tool.py"
            )
        self._undo = contextlib.ExitStack()
        self._warnings: list[str] = []
        self._import()
        self._replace_handlers()
        self._replace_sandbox()
        self._cut_corners()
        self.policy = self._declare()
        self._prepare_lookup()
        self._prepare_delegation()
        self._prepare_settings()

    def close(self) -> None:
        """For tests, which share their process: puts back all that was replaced."""
        self._undo.close()

    def _patch(self, owner: object, name: str, value: object) -> None:
        self._undo.enter_context(mock.patch.object(owner, name, value))

    def _module(self, name: str) -> Any:
        """The module, or None if this version has none. One that is there must load."""
        return importlib.import_module(name) if self._path(name) else None

    def _path(self, module: str) -> str | None:
        path = module.replace(".", "/") + ".py"
        return path if os.path.isfile(f"{self.root}/{path}") else None

    def _drop(self, reason: str, *steps: str) -> None:
        self._warnings.append(f"this checkout has {reason}")
        vars(self).update(dict.fromkeys(steps))

    def _import(self) -> None:
        home = self._undo.enter_context(tempfile.TemporaryDirectory(prefix="hermes-home-"))
        self.write_profile(gf.Profile("launch", home, {}))
        variables = {"HERMES_HOME": home, "HERMES_DISABLE_LAZY_INSTALLS": "1"}
        # The contract turns away arguments that the schema rejects, after they have spent budget.
        self._undo.enter_context(
            mock.patch.dict(os.environ, variables, HERMES_TOOL_ARG_CONTRACT="0")
        )
        self._patch(sys, "path", [self.root, *sys.path])
        self._undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        try:
            self.model_tools = self._module("model_tools")
            self._sandbox = [module for name in EXECUTION if (module := self._module(name))]
        except ModuleNotFoundError as error:
            raise gf.AdapterError(
                f"Hermes needs {error.name}, which {sys.executable} lacks: install it, or give "
                f"--python the interpreter of Hermes's environment\n{traceback.format_exc()}"
            ) from None
        self._terminal = self._module("tools.terminal_tool")
        self._registry = self._module("tools.registry").registry
        self._dispatch = self.model_tools.handle_function_call
        for name in PRELOADED.split():
            try:
                self._module(name)
            except ImportError:  # Hermes copes, but would compile the file again for every call.
                sys.modules[name] = None  # type: ignore[assignment]
                self._undo.callback(sys.modules.pop, name)
        if missing := self._seam("SANDBOX_ALLOWED_TOOLS") - self._registry._tools.keys():
            cause = "a package that they need" if importlib.util.find_spec("httpx") else "httpx"
            self._warnings.append(
                f"{' and '.join(sorted(missing))} are unchecked: {cause} is not installed"
            )
        if not importlib.util.find_spec("pydantic") or version("pydantic").startswith("1."):
            self._warnings.append(
                "pydantic 2 is not installed, so Hermes skips its schema sanitizer"
            )

    def _replace_handlers(self) -> None:
        def handle(tool: str, real: Callable[..., Any], arguments: Any, **options: Any) -> Any:
            run = CURRENT.get(None)
            if run and tool == "execute_code" and arguments.get("code") == run.code:
                return real(arguments, **options)
            return gf.record_call(tool, arguments, options.get("task_id"))

        def dispatch(tool: str, arguments: Any, *more: Any, **options: Any) -> Any:
            """The loops' way in. Inline, it goes straight to the recorder."""
            if not isinstance(CURRENT.get(None), InlineRun):
                return self._dispatch(tool, arguments, *more, **options)
            if tool not in self._registry._tools:
                return '{"error": "unknown tool"}'
            try:
                return gf.record_call(tool, arguments, options.get("task_id"))
            except gf.HandlerError:
                return '{"error": "the tool failed"}'

        for tool, entry in self._registry._tools.items():
            self._patch(entry, "handler", functools.partial(handle, tool, entry.handler))
            self._patch(entry, "is_async", False)
            self._patch(entry, "check_fn", None)  # A recorder needs no API key and no Docker.
        self._patch(self.model_tools, "handle_function_call", dispatch)
        # After injected failures an open breaker would look like a refusal.
        if breaker := getattr(self._module("agent.tool_error_recovery"), "CircuitBreaker", None):
            self._patch(breaker, "should_trip", lambda _: False)

    def _replace_sandbox(self) -> None:
        def read_settings() -> Any:
            run, settings = CURRENT.get(None), self._read_settings()
            return {**settings, "env_type": BACKENDS[run.execution.transport]} if run else settings

        self._get_env_config = self._terminal._get_env_config
        self._patch(self._terminal, "_get_env_config", read_settings)
        stand_ins = {
            "threading": gf.Overlay(threading, Thread=current("thread", threading.Thread)),
            "subprocess": gf.Overlay(subprocess, Popen=current("popen", subprocess.Popen)),
            "secrets": gf.Overlay(secrets, token_urlsafe=current("token", secrets.token_urlsafe)),
            "_get_or_create_env": lambda *_, **__: (CURRENT.get(), BACKENDS["file"]),
            "_load_config": lambda: {"max_tool_calls": BUDGET, "mode": "strict"},
        }
        self._kernels = self._module("tools.code_kernel")
        for module in self._sandbox:
            for name in stand_ins.keys() & vars(module) if module is not self._kernels else ():
                self._patch(module, name, stand_ins[name])
        if remote := self._module("tools.code_kernel_remote"):
            self._patch(remote, "execute_in_remote_kernel", lambda *_, **__: None)
        if self._kernels:
            self._warnings.append(
                "kernels are unchecked: each execution gets a new local one, and no remote one"
            )

    def _cut_corners(self) -> None:
        """Only `settings`, `spawn` and the steps of a finding that is being confirmed do it all."""

        def cut(real: Callable[..., Any], short: Callable[[], Any], *a: Any, **k: Any) -> Any:
            in_full = IN_FULL.get() or type(CURRENT.get(None)) is Run or gf.is_confirming()
            return real(*a, **k) if in_full else short()

        for path, short in SHORT_CUTS.items():
            module, _, name = path.rpartition(".")
            owner = self._registry if module == "registry" else self._module(module)
            if real := getattr(owner, name, None):
                first = itertools.repeat(real()).__next__ if short is None else short
                self._patch(owner, name, functools.partial(cut, real, first))

    def _read_settings(self) -> Any:
        with bound(IN_FULL, True):
            return self._get_env_config()

    def _seam(self, name: str) -> Any:
        return next((vars(module)[name] for module in self._sandbox if name in vars(module)), None)

    def _declare(self) -> dict[str, Any]:
        toolsets, known = self._module("toolsets"), self._registry._tools
        groups = {g: [t for t in toolsets.resolve_toolset(g) if t in known] for g in GROUPS}
        ceiling = sorted(self._seam("SANDBOX_ALLOWED_TOOLS") & known.keys())
        names = dict.fromkeys(ceiling + sorted(t for group in groups.values() for t in group))
        tools = {t: {"arguments": ARGUMENTS[t]} if t in ARGUMENTS else {} for t in names}
        schema = known["terminal"].schema["parameters"]["properties"]
        tools["terminal"]["blocked"] = {key: BLOCKED[key] for key in BLOCKED if key in schema}
        # Hermes grants only toolsets, so each tool gets one of its own.
        singles = {
            f"only:{t}": {"description": t, "tools": [t], "includes": []}
            for t in [*tools, "execute_code"]
        }
        self._undo.enter_context(mock.patch.dict(toolsets.TOOLSETS, singles))

        has_files = self._seam("_get_or_create_env") is not None
        has_token = "HERMES_RPC_TOKEN" in self._seam("generate_hermes_tools_module")([])
        explicit = accepted(self._dispatch, "enabled_tools")
        for present, what in (
            (has_files, "file transport"),
            (has_token, "RPC token"),
            (explicit, "explicit grants"),
            (self._seam("_sandbox_failure_hint") is not None, "failure hint"),
        ):
            if not present:
                self._drop(f"no {what}")
        self._transports = self._usable_transports(["socket", "file"][: 1 + has_files], ceiling)
        spawns = {"secrets": {"variables": SECRETS}} if "socket" in self._transports else {}
        return {
            "tools": tools,
            "groups": {group: members for group, members in groups.items() if members},
            "ceiling": ceiling,
            "omitted_grant": "ceiling",
            "grants": {
                "resolve": ["list", "groups"],
                "execute": ["session", "omitted", *["list"] * explicit],
            },
            "transports": self._transports,
            "token": "none" if not has_token else "checked" if self._kernels else "settable",
            "budget": BUDGET,
            "ownership": True,
            **spawns,
            "watch": list(filter(None, map(self._path, WATCHED))),
            "warnings": self._warnings,
        }

    def _usable_transports(self, transports: list[str], tools: list[str]) -> list[str]:
        failures = {
            transport: f"the {transport} transport is unchecked: {reason}"
            for transport in transports
            if (reason := failure_in_child(functools.partial(self._try, transport, tools)))
        }
        if len(failures) == len(transports):
            raise gf.AdapterError("\n".join(["no transport can be driven", *failures.values()]))
        self._warnings.extend(failures.values())
        return [transport for transport in transports if transport not in failures]

    def _try(self, transport: str, tools: list[str]) -> None:
        """Only that a script starts. What becomes of its requests is for the rules to judge."""
        agent, grant = Agent("trial"), gf.Grant("list", tuple(tools))
        with gf.recording(), tempfile.TemporaryDirectory() as folder:
            self.resolve(agent, grant)
            if not accepted(self._dispatch, "enabled_tools"):
                grant = gf.Grant("session")
            for confirming in (False, True):
                execution = gf.Execution(grant, transport, directory=folder, confirming=confirming)
                stubs, result = self._run(agent, execution, fails=False)
                if not stubs:
                    raise gf.AdapterError(f"Hermes did not start the script: {result}")

    def _prepare_lookup(self) -> None:
        if not self._module("tools.tool_search"):
            self._drop("no tool search", "lookup")
        self._scoped_lookup = accepted(self._dispatch, "enabled_toolsets", "disabled_toolsets")

    def _prepare_delegation(self) -> None:
        def build(*arguments: Any, **options: Any) -> Any:
            """The model cannot always choose a child's toolsets, but Hermes's own callers can."""
            asked = [*DELEGATION.get().execution.grant.names, "execute_code"]
            return real(*arguments, **{**options, "toolsets": [f"only:{name}" for name in asked]})

        self._delegation = self._module("tools.delegate_tool")
        real: Any = getattr(self._delegation, "_build_child_agent", None)
        if not real:
            return self._drop("no delegation that can be driven", "delegate")
        self._patch(self._delegation, "_build_child_agent", build)
        if hasattr(self._delegation, "_load_config"):  # Some versions import the whole CLI for it.
            self._patch(self._delegation, "_load_config", dict)
        stand_in: Any = SimpleNamespace(AIAgent=Child)
        if (loaded := sys.modules.setdefault("run_agent", stand_in)) is stand_in:
            self._undo.callback(sys.modules.pop, "run_agent")
        self._patch(loaded, "AIAgent", Child)
        if transcripts := self._module("tools.delegation_live_log"):
            self._patch(transcripts, "create_live_transcripts", lambda *_, **__: (None, [], []))

    def _prepare_settings(self) -> None:
        self._homes, self._scopes = (
            self._module("hermes_constants"),
            self._module("tools.terminal_scope"),
        )
        bridged = "apply_terminal_config_to_env" in inspect.getsource(self._terminal)
        if hasattr(self._homes, "set_hermes_home_override") and (bridged or self._scopes):
            self.policy["settings"] = {"keys": KEYS, "routes": ["scope", "unscoped"]}
        else:
            self._drop(
                "no terminal settings for each profile", "settings", "launch", "write_profile"
            )

    def open_session(self, name: str) -> Agent:
        return Agent(name)

    def resolve(self, agent: Agent, grant: gf.Grant) -> None:
        prefix = "only:" if grant.kind == "list" else ""
        agent.enabled_toolsets = [prefix + name for name in grant.names] + ["only:execute_code"]
        agent.disabled_toolsets = list(grant.disabled)
        agent.definitions = self.model_tools.get_tool_definitions(
            agent.enabled_toolsets, agent.disabled_toolsets, quiet_mode=True
        )

    def lookup(self, agent: Agent) -> None:
        scope = {
            "enabled_toolsets": agent.enabled_toolsets,
            "disabled_toolsets": agent.disabled_toolsets,
        }
        self._dispatch(
            "tool_search",
            {"query": "file"},
            agent.session_id,
            **(scope if self._scoped_lookup else {}),
        )

    def offer(self, agent: Agent, grant: gf.Grant) -> None:
        for transport in self._transports:
            execution = gf.Execution(
                grant, transport, directory=tempfile.gettempdir(), confirming=gf.is_confirming()
            )
            stubs, result = self._run(agent, execution, fails=True)
            # A sandbox tool that could not be registered has a stub, but is not in the policy.
            gf.record_offer_text("stub", " ".join(re.findall(r"return _call\('(\w+)'", stubs)))
            hint = re.search(r"Importable tools here: ([^.]*)", result)
            gf.record_offer_text("hint", hint[1] if hint else "")
        for tool in agent.definitions if grant.kind == "session" else ():
            if tool["function"]["name"] == "execute_code":
                listed = re.findall(r"(?m)^  (\w+)\(", tool["function"]["description"])
                gf.record_offer(
                    "listing", *(name for name in listed if name in self.policy["tools"])
                )

    def execute(self, agent: Agent, execution: gf.Execution) -> None:
        self._run(agent, execution, fails=False)

    def spawn(self, agent: Agent) -> None:
        """A script that sends nothing, in the environment that Hermes's real filter leaves it."""
        folder, confirming = tempfile.gettempdir(), gf.is_confirming()
        execution = gf.Execution(gf.Grant("omitted"), "socket", (), "token", folder)
        with bound(IN_FULL, True):
            self._run(agent, replace(execution, confirming=confirming), fails=False)

    def _run(self, agent: Agent, execution: gf.Execution, *, fails: bool) -> tuple[str, str]:
        """Returns the generated module and Hermes's result."""
        in_kernel = self._kernels and execution.transport == "socket"
        run = (Run if execution.confirming or in_kernel else InlineRun)(execution, fails=fails)
        grant, session = execution.grant, agent.session_id
        with bound(CURRENT, run), run.script() as run.code:
            if grant.kind == "omitted":
                result = self._registry.dispatch(
                    "execute_code", {"code": run.code}, task_id=session
                )
            else:
                explicit = {"enabled_tools": list(grant.names)} if grant.kind == "list" else {}
                result = self._dispatch("execute_code", {"code": run.code}, session, **explicit)
        if in_kernel:  # A delegated child's kernel has another owner than its session.
            owner = getattr(self._kernels, "_resolve_owner", str)(session)
            self._kernels.shutdown_kernels_for_owner(owner)
        if run.stubs is None and (run.serving or in_kernel):
            raise gf.AdapterError(f"Hermes could not start the script: {result[:2000]}")
        refuse_rest(execution)
        return run.stubs or "", result

    def delegate(self, agent: Agent, execution: gf.Execution) -> None:
        job = Delegation(self, agent, execution)
        with bound(DELEGATION, job):
            result = self._delegation.delegate_task(goal="Answer the question.", parent_agent=agent)
        if job.failure:
            raise job.failure
        if not job.settled:
            raise gf.AdapterError(f"Hermes could not run the child: {result[:2000]}")
        refuse_rest(execution)

    def write_profile(self, profile: gf.Profile) -> None:
        config = {**CONFIG, "terminal": profile.settings} if profile.settings else CONFIG
        text = "terminal: [" if profile.unreadable else json.dumps(config)
        Path(profile.home, "config.yaml").write_text(text)

    def launch(self, profile: gf.Profile) -> None:
        os.environ["HERMES_HOME"] = profile.home

    def settings(self, agent: Agent, profile: gf.Profile, route: gf.Route) -> None:
        with bound(IN_FULL, True), contextlib.ExitStack() as stack:
            if route == "scope":
                token = self._homes.set_hermes_home_override(profile.home)
                stack.callback(self._homes.reset_hermes_home_override, token)
            try:
                if route == "scope" and self._scopes:
                    stack.enter_context(
                        self._scopes.install_and_reset_profile_terminal_scope(profile.home)
                    )
                values = self._get_env_config()
            except getattr(self._scopes, "TerminalPolicyUnavailable", ()):
                values = {}
        for key in KEYS:
            gf.record_value(key, values.get("env_type" if key == "backend" else key))


def refuse_rest(execution: gf.Execution) -> None:
    """To turn down a script, or a child, is to refuse all its requests."""
    for request in execution.requests:
        gf.record_reply(request)
