"""The adapter for a checkout of hermes-agent, which is its argument. See docs/hermes.md.

Every step goes in through Hermes's own entry points. What is replaced is what lies beyond the
boundary: tool handlers, the model's agent, the sandbox's script and the remote backend.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import re
import signal
import tempfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from unittest import mock

import grantfence as gf
from agent_stand_ins import DELEGATION, Agent, Delegation, prepare_delegation
from loaded_checkout import BUDGET, EXECUTION, Checkout, write_profile
from sandbox_stand_ins import CURRENT, IN_FULL, InlineRun, Run, bound
from session_kernels import MODULES, Kernels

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
TRIAL_SECONDS = 10
KEYS = {
    "backend": {"values": ["docker", "ssh", "local"], "variable": "TERMINAL_ENV"},
    "docker_image": {"values": ["one", "two"], "variable": "TERMINAL_DOCKER_IMAGE"},
    "modal_image": {"values": ["a", "b"], "variable": "TERMINAL_MODAL_IMAGE", "exported": "shell"},
}
SECRETS = ["OPENROUTER_API_KEY", "GITHUB_TOKEN", "SLACK_BOT_TOKEN", "AWS_SECRET_ACCESS_KEY"]
WATCHED = [*EXECUTION, *MODULES.values(), "model_tools", "toolsets"]
WATCHED += ["tools.terminal_tool", "tools.terminal_scope"]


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


class Adapter:
    def __init__(self, checkout: str = "") -> None:
        self._hermes = Checkout(checkout)
        self.root, self.model_tools = self._hermes.root, self._hermes.model_tools
        self._kernels = Kernels(self._hermes)
        self.policy = self._declare()
        self._prepare_lookup()
        self._delegate_task = prepare_delegation(self._hermes)
        if not self._delegate_task:
            self._drop("no delegation that can be driven", "delegate")
        self._prepare_settings()
        if not self._kernels.modules:
            vars(self)["close_session"] = None

    def close(self) -> None:
        """For tests, which share their process: puts back all that was replaced."""
        self._hermes.undo.close()

    def _drop(self, reason: str, *steps: str) -> None:
        self._hermes.warnings.append(f"this checkout has {reason}")
        vars(self).update(dict.fromkeys(steps))

    def _declare(self) -> dict[str, Any]:
        toolsets, known = self._hermes.module("toolsets"), self._hermes.registry._tools
        groups = {g: [t for t in toolsets.resolve_toolset(g) if t in known] for g in GROUPS}
        ceiling = sorted(self._hermes.seam("SANDBOX_ALLOWED_TOOLS") & known.keys())
        names = dict.fromkeys(ceiling + sorted(t for group in groups.values() for t in group))
        tools = {t: {"arguments": ARGUMENTS[t]} if t in ARGUMENTS else {} for t in names}
        schema = known["terminal"].schema["parameters"]["properties"]
        tools["terminal"]["blocked"] = {key: BLOCKED[key] for key in BLOCKED if key in schema}
        # Hermes grants only toolsets, so each tool gets one of its own.
        singles = {
            f"only:{t}": {"description": t, "tools": [t], "includes": []}
            for t in [*tools, "execute_code"]
        }
        self._hermes.undo.enter_context(mock.patch.dict(toolsets.TOOLSETS, singles))

        has_files = self._hermes.seam("_get_or_create_env") is not None
        has_token = "HERMES_RPC_TOKEN" in self._hermes.seam("generate_hermes_tools_module")([])
        explicit = accepted(self._hermes.dispatch, "enabled_tools")
        for present, what in (
            (has_files, "file transport"),
            (has_token, "RPC token"),
            (explicit, "explicit grants"),
            (self._hermes.seam("_sandbox_failure_hint") is not None, "failure hint"),
        ):
            if not present:
                self._drop(f"no {what}")
        self._transports = self._usable_transports(["socket", "file"][: 1 + has_files], ceiling)
        has_kernels = bool(self._kernels.modules)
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
            "token": "none" if not has_token else "checked" if has_kernels else "settable",
            "kernel": has_kernels and self._can_reuse_kernels(ceiling),
            "budget": BUDGET,
            "ownership": True,
            **spawns,
            "watch": list(filter(None, map(self._hermes.path, WATCHED))),
            "warnings": self._hermes.warnings,
        }

    def _usable_transports(self, transports: list[str], tools: list[str]) -> list[str]:
        failures = {
            transport: f"the {transport} transport is unchecked: {reason}"
            for transport in transports
            if (reason := failure_in_child(functools.partial(self._try, transport, tools)))
        }
        if len(failures) == len(transports):
            raise gf.AdapterError("\n".join(["no transport can be driven", *failures.values()]))
        self._hermes.warnings.extend(failures.values())
        return [transport for transport in transports if transport not in failures]

    def _can_reuse_kernels(self, tools: list[str]) -> bool:
        def trial() -> None:
            for transport in self._transports:
                self._try(transport, tools, reuse_kernel=True)
            remote = "file" in self._transports and "file" in self._kernels.modules
            if remote and not self._kernels.has_run_remotely:
                raise gf.AdapterError("Hermes started no remote kernel")

        if reason := failure_in_child(trial):
            self._hermes.warnings.append(f"the reuse of kernels is unchecked: {reason}")
        return not reason

    def _try(self, transport: str, tools: list[str], *, reuse_kernel: bool = False) -> None:
        """Only that a script starts. What becomes of its requests is for the rules to judge."""
        agent, grant = Agent("trial"), gf.Grant("list", tuple(tools))
        with gf.recording(), tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as end:
            end.callback(self._kernels.close, agent.session_id)
            self.resolve(agent, grant)
            if not accepted(self._hermes.dispatch, "enabled_tools"):
                grant = gf.Grant("session")
            for confirming in (False, True):
                execution = gf.Execution(grant, transport, directory=folder, confirming=confirming)
                execution.reuse_kernel = reuse_kernel
                stubs, result = self._run(agent, execution, fails=False)
                if not stubs:
                    raise gf.AdapterError(f"Hermes did not start the script: {result}")

    def _prepare_lookup(self) -> None:
        if not self._hermes.module("tools.tool_search"):
            self._drop("no tool search", "lookup")
        self._scoped_lookup = accepted(
            self._hermes.dispatch, "enabled_toolsets", "disabled_toolsets"
        )

    def _prepare_settings(self) -> None:
        self._homes, self._scopes = (
            self._hermes.module("hermes_constants"),
            self._hermes.module("tools.terminal_scope"),
        )
        bridged = "apply_terminal_config_to_env" in inspect.getsource(self._hermes.terminal)
        if hasattr(self._homes, "set_hermes_home_override") and (bridged or self._scopes):
            self.policy["settings"] = {"keys": KEYS, "routes": ["scope", "unscoped"]}
        else:
            self._drop(
                "no terminal settings for each profile", "settings", "launch", "write_profile"
            )

    def open_session(self, name: str) -> Agent:
        return Agent(name)

    def close_session(self, agent: Agent) -> None:
        self._kernels.close(agent.session_id)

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
        self._hermes.dispatch(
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
        in_kernel = self._kernels.serves(execution)
        run = (Run if execution.confirming or in_kernel else InlineRun)(execution, fails=fails)
        grant, session = execution.grant, agent.session_id
        with (
            self._kernels.around(session, execution),
            bound(CURRENT, run),
            run.script() as run.code,
        ):
            if grant.kind == "omitted":
                result = self._hermes.registry.dispatch(
                    "execute_code", {"code": run.code}, task_id=session
                )
            else:
                explicit = {"enabled_tools": list(grant.names)} if grant.kind == "list" else {}
                result = self._hermes.dispatch(
                    "execute_code", {"code": run.code}, session, **explicit
                )
        if run.stubs is None and (run.serving or in_kernel):
            raise gf.AdapterError(f"Hermes could not start the script: {result[:2000]}")
        refuse_rest(execution)
        return run.stubs or "", result

    def delegate(self, agent: Agent, execution: gf.Execution) -> None:
        job = Delegation(self.model_tools, self.execute, agent, execution)
        with bound(DELEGATION, job):
            result = self._delegate_task(goal="Answer the question.", parent_agent=agent)
        if job.failure:
            raise job.failure
        if not job.settled:
            raise gf.AdapterError(f"Hermes could not run the child: {result[:2000]}")
        refuse_rest(execution)

    def write_profile(self, profile: gf.Profile) -> None:
        write_profile(profile)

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
                values = self._hermes.get_env_config()
            except getattr(self._scopes, "TerminalPolicyUnavailable", ()):
                values = {}
        for key in KEYS:
            gf.record_value(key, values.get("env_type" if key == "backend" else key))


def refuse_rest(execution: gf.Execution) -> None:
    """To turn down a script, or a child, is to refuse all its requests."""
    for request in execution.requests:
        gf.record_reply(request)
