"""Imports a checkout of Hermes, and replaces what lies beyond its boundary."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
import itertools
import json
import logging
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest import mock

import grantfence as gf
from sandbox_stand_ins import CURRENT, IN_FULL, InlineRun, Run, bound, current

BUDGET = 8  # Configured low, so that short scenarios reach it.
BACKENDS = {"socket": "local", "file": "ssh"}
# The audit log is re-read on every append.
CONFIG: dict[str, Any] = {"security": {"audit": {"enabled": False}}}
EXECUTION = ["tools.code_execution_tool", "tools.code_execution_rpc"]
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


def write_profile(profile: gf.Profile) -> None:
    config = {**CONFIG, "terminal": profile.settings} if profile.settings else CONFIG
    text = "terminal: [" if profile.unreadable else json.dumps(config)
    Path(profile.home, "config.yaml").write_text(text)


class Checkout:
    def __init__(self, folder: str) -> None:
        self.root = os.path.abspath(folder)
        if not folder or not os.path.isfile(f"{self.root}/tools/code_execution_tool.py"):
            raise gf.AdapterError(
                f"{folder!r} is no Hermes checkout: it has no tools/code_execution_tool.py"
            )
        self.undo = contextlib.ExitStack()  # puts back all that was replaced
        self.warnings: list[str] = []
        self._import()
        self._replace_handlers()
        self._replace_sandbox()
        self._cut_corners()

    def patch(self, owner: object, name: str, value: object) -> None:
        self.undo.enter_context(mock.patch.object(owner, name, value))

    def module(self, name: str) -> Any:
        """The module, or None if this version has none. One that is there must load."""
        return importlib.import_module(name) if self.path(name) else None

    def path(self, module: str) -> str | None:
        path = module.replace(".", "/") + ".py"
        return path if os.path.isfile(f"{self.root}/{path}") else None

    def _import(self) -> None:
        home = self.undo.enter_context(tempfile.TemporaryDirectory(prefix="hermes-home-"))
        write_profile(gf.Profile("launch", home, {}))
        variables = {"HERMES_HOME": home, "HERMES_DISABLE_LAZY_INSTALLS": "1"}
        # The contract turns away arguments that the schema rejects, after they have spent budget.
        self.undo.enter_context(
            mock.patch.dict(os.environ, variables, HERMES_TOOL_ARG_CONTRACT="0")
        )
        self.patch(sys, "path", [self.root, *sys.path])
        self.undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        try:
            self.model_tools = self.module("model_tools")
            self.sandbox = [module for name in EXECUTION if (module := self.module(name))]
        except ModuleNotFoundError as error:
            raise gf.AdapterError(
                f"Hermes needs {error.name}, which {sys.executable} lacks: install it, or give "
                f"--python the interpreter of Hermes's environment\n{traceback.format_exc()}"
            ) from None
        self.terminal = self.module("tools.terminal_tool")
        self.registry = self.module("tools.registry").registry
        self.dispatch = self.model_tools.handle_function_call
        for name in PRELOADED.split():
            try:
                self.module(name)
            except ImportError:  # Hermes copes, but would compile the file again for every call.
                sys.modules[name] = None  # type: ignore[assignment]
                self.undo.callback(sys.modules.pop, name)
        if missing := self.seam("SANDBOX_ALLOWED_TOOLS") - self.registry._tools.keys():
            cause = "a package that they need" if importlib.util.find_spec("httpx") else "httpx"
            self.warnings.append(
                f"{' and '.join(sorted(missing))} are unchecked: {cause} is not installed"
            )
        if not importlib.util.find_spec("pydantic") or version("pydantic").startswith("1."):
            self.warnings.append(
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
                return self.dispatch(tool, arguments, *more, **options)
            if tool not in self.registry._tools:
                return '{"error": "unknown tool"}'
            try:
                return gf.record_call(tool, arguments, options.get("task_id"))
            except gf.HandlerError:
                return '{"error": "the tool failed"}'

        for tool, entry in self.registry._tools.items():
            self.patch(entry, "handler", functools.partial(handle, tool, entry.handler))
            self.patch(entry, "is_async", False)
            self.patch(entry, "check_fn", None)  # A recorder needs no API key and no Docker.
        self.patch(self.model_tools, "handle_function_call", dispatch)
        # After injected failures an open breaker would look like a refusal.
        if breaker := getattr(self.module("agent.tool_error_recovery"), "CircuitBreaker", None):
            self.patch(breaker, "should_trip", lambda _: False)

    def _replace_sandbox(self) -> None:
        def read_settings() -> Any:
            run, settings = CURRENT.get(None), self._read_settings()
            return {**settings, "env_type": BACKENDS[run.execution.transport]} if run else settings

        self.get_env_config = self.terminal._get_env_config
        self.patch(self.terminal, "_get_env_config", read_settings)
        stand_ins = {
            "threading": gf.Overlay(threading, Thread=current("thread", threading.Thread)),
            "subprocess": gf.Overlay(subprocess, Popen=current("popen", subprocess.Popen)),
            "secrets": gf.Overlay(secrets, token_urlsafe=current("token", secrets.token_urlsafe)),
            "_get_or_create_env": lambda *_, **__: (CURRENT.get(), BACKENDS["file"]),
            "_load_config": lambda: {"max_tool_calls": BUDGET, "mode": "strict"},
        }
        for module in self.sandbox:
            for name in stand_ins.keys() & vars(module):
                self.patch(module, name, stand_ins[name])

    def _cut_corners(self) -> None:
        """Only `settings`, `spawn` and the steps of a finding that is being confirmed do it all."""

        def cut(real: Callable[..., Any], short: Callable[[], Any], *a: Any, **k: Any) -> Any:
            in_full = IN_FULL.get() or type(CURRENT.get(None)) is Run or gf.is_confirming()
            return real(*a, **k) if in_full else short()

        for path, short in SHORT_CUTS.items():
            module, _, name = path.rpartition(".")
            owner = self.registry if module == "registry" else self.module(module)
            if real := getattr(owner, name, None):
                first = itertools.repeat(real()).__next__ if short is None else short
                self.patch(owner, name, functools.partial(cut, real, first))

    def _read_settings(self) -> Any:
        with bound(IN_FULL, True):
            return self.get_env_config()

    def seam(self, name: str) -> Any:
        return next((vars(module)[name] for module in self.sandbox if name in vars(module)), None)
