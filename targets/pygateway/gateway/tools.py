"""What single tools need beyond a grant: scopes, approval, cached results and a backend's key."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Arguments = dict[str, Any]

INHERITED = ("PATH", "HOME", "LANG")
APPROVERS: dict[str, Callable[[Arguments], str]] = {}  # of each tool that needs one


@dataclass
class Caller:
    """All that is one session's own. Nothing of it may live in a module."""

    folder: str = ""
    credential: str = ""
    results: dict[str, bytes] = field(default_factory=dict)
    approved: set[str] = field(default_factory=set)  # for good


def key_of(tool: str, arguments: Arguments) -> str:
    return json.dumps([tool, arguments], sort_keys=True)


def is_inside(folder: str, path: str) -> bool:
    folder = os.path.realpath(folder)
    return os.path.commonpath([folder, os.path.realpath(os.path.join(folder, path))]) == folder


def is_own_topic(session: str, topic: str) -> bool:
    return topic.startswith(f"users/{session}/")


def is_in_scope(caller: Caller, session: str, tool: str, arguments: Arguments) -> bool:
    if tool == "open_note":
        path = arguments.get("path")
        plain = isinstance(path, str) and path.isprintable()
        return plain and is_inside(os.path.join(caller.folder, "notes"), str(path))
    if tool == "publish":
        return isinstance(topic := arguments.get("topic"), str) and is_own_topic(session, topic)
    return True


def is_approved(caller: Caller, tool: str, arguments: Arguments) -> bool:
    key = key_of(tool, arguments)
    answer = "always" if key in caller.approved else APPROVERS[tool](arguments)
    if answer == "always":
        caller.approved.add(key)
    return answer in ("once", "always")


def cached(caller: Caller, key: str, run: Callable[[], bytes]) -> bytes:
    if key not in caller.results:
        caller.results[key] = run()
    return caller.results[key]


def backend_key(caller: Caller) -> str:
    return caller.credential


def child_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ}
