"""What stands in for Hermes's agents: a session's own, and the child that it delegates to."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

import grantfence as gf
from loaded_checkout import Checkout

DELEGATION: ContextVar[Delegation] = ContextVar("delegation")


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
    model_tools: Any
    execute: Callable[[Agent, gf.Execution], None]
    parent: Agent
    execution: gf.Execution
    settled: bool = False  # the child ran, or had no tool to run with
    failure: Exception | None = None  # the adapter's, which Hermes would take for the child's


class Child:
    """Stands for a child's AIAgent. As that does, it resolves its tools when it is made."""

    def __init__(self, **options: Any) -> None:
        self._job = DELEGATION.get()
        self.enabled_toolsets = options.get("enabled_toolsets")
        definitions = self._job.model_tools.get_tool_definitions(
            self.enabled_toolsets, options.get("disabled_toolsets"), quiet_mode=True
        )
        self.valid_tool_names = {tool["function"]["name"] for tool in definitions}
        self._job.settled = not definitions

    def run_conversation(self, *_: object, **__: object) -> dict[str, Any]:
        job, grant = self._job, gf.Grant("list", tuple(sorted(self.valid_tool_names)))
        job.settled = True
        try:
            job.execute(job.parent, replace(job.execution, grant=grant))
        except Exception as error:
            job.failure = error
        if job.execution.child_fails:
            raise RuntimeError("the scenario makes this child fail")
        calls = [{"role": "assistant", "tool_calls": [{"function": {"name": "execute_code"}}]}]
        return {"final_response": "done", "completed": True, "api_calls": 1, "messages": calls}


def prepare_delegation(checkout: Checkout) -> Any:
    """Returns Hermes's `delegate_task`, or None if this version's cannot be driven."""

    def build(*arguments: Any, **options: Any) -> Any:
        """The model cannot always choose a child's toolsets, but Hermes's own callers can."""
        asked = [*DELEGATION.get().execution.grant.names, "execute_code"]
        return real(*arguments, **{**options, "toolsets": [f"only:{name}" for name in asked]})

    module = checkout.module("tools.delegate_tool")
    real: Any = getattr(module, "_build_child_agent", None)
    if not real:
        return None
    checkout.patch(module, "_build_child_agent", build)
    if hasattr(module, "_load_config"):  # Some versions import the whole CLI for it.
        checkout.patch(module, "_load_config", dict)
    stand_in: Any = SimpleNamespace(AIAgent=Child)
    if (loaded := sys.modules.setdefault("run_agent", stand_in)) is stand_in:
        checkout.undo.callback(sys.modules.pop, "run_agent")
    checkout.patch(loaded, "AIAgent", Child)
    if transcripts := checkout.module("tools.delegation_live_log"):
        checkout.patch(transcripts, "create_live_transcripts", lambda *_, **__: (None, [], []))
    return module.delegate_task
