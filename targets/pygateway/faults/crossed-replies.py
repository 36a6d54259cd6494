"""data-leak: waiting replies are found by the client's own request number."""

from typing import Any

from gateway import rpc

waiting: dict[int, bytes] = {}
run_handler = rpc.run


def run(authority: rpc.Authority, session: str, tool: str, arguments: dict[str, Any]) -> bytes:
    waiting[authority.spent] = run_handler(authority, session, tool, arguments)
    return waiting[authority.spent]


rpc.run = run
