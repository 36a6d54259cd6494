"""Connects grantfence to this project's capability boundary. Run it with `grantfence check`.

It works as it is, on a stand-in. Replace the stand-in with your gateway, following the numbers.
An adapter decides nothing: if it filters a name itself, that is what gets tested.
The manual is docs/python-adapter.md, installed in share/doc/grantfence.
"""

from collections.abc import Callable, Iterable
from typing import Any

import grantfence as gf

# The files whose lines guide the search, and in which a session may be preempted.
WATCH = ["grantfence_adapter.py"]


# 1. Import your gateway in place of this class. This file's folder is on sys.path. For a package
# under src/, first add that: sys.path.insert(0, str(Path(__file__).parent / "src")).
class StandIn:
    def __init__(self) -> None:
        self.handlers: dict[str, Callable[[Any], str]] = {}
        self.grants: dict[str, set[str]] = {}

    def grant(self, session: str, names: Iterable[str]) -> None:
        self.grants[session] = set(names) & set(self.handlers)

    def dispatch(self, session: str, tool: str, arguments: Any) -> str:
        if tool not in self.grants.get(session, ()):
            raise PermissionError(tool)
        return self.handlers[tool](arguments)


class Adapter:
    def __init__(self) -> None:
        # 2. Declare what your gateway should do: docs/policy.md.
        self.policy: dict[str, Any] = {
            # Arguments that the tool accepts. {id} becomes a mark that tells requests apart.
            "tools": {
                "read_file": {"arguments": {"path": "notes-{id}.txt"}},
                "send_mail": {"arguments": {"to": "{id}@example.com"}},
                "terminal": {"arguments": {"command": "echo {id}"}},
            },
            # "session": an execution uses what its session resolved. If your gateway is handed a
            # list for each execution, add "list", and pass it `execution.grant.names`.
            "grants": {"execute": ["session"]},
            "watch": WATCH,
            # Remove this once the stand-in is gone.
            "warnings": ["none of your code ran: grantfence_adapter.py still tests its stand-in"],
        }
        # 3. Put a recorder in place of each tool's handler.
        self.gateway = StandIn()
        for tool in self.policy["tools"]:
            self.gateway.handlers[tool] = self.recorder(tool)

    @staticmethod
    def recorder(tool: str) -> Callable[[Any], str]:
        return lambda arguments: gf.record_call(tool, arguments)

    # 4. Call your gateway from the steps. They may be `async def`: docs/async.md.
    def resolve(self, session: str, grant: gf.Grant) -> None:
        """Gives the session `grant.names`, which may be empty, unknown or repeated."""
        self.gateway.grant(session, grant.names)

    def execute(self, session: str, execution: gf.Execution) -> None:
        """Sends each request. The last argument is the exception by which a gateway refuses."""

        def call(tool: str, arguments: Any) -> None:
            self.gateway.dispatch(session, tool, arguments)

        gf.client_direct(execution, call, PermissionError)

    # 5. The report lists what is still unchecked. Add the steps that your gateway has:
    # open_session, close_session, offer, lookup, delegate, settings.
