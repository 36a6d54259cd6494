"""The adapter of the FastMCP example. Its argument names one of the mistakes."""

import contextlib
import json
import logging
from typing import Any, NamedTuple

import anyio._backends._asyncio  # noqa: F401  # or else each fork imports it
import grantfence as gf
from fastmcp import Client
from mcp import McpError
from mcp.types import Implementation
from mistakes import MISTAKES
from server import TOOLS, Limits, make_server


class Session(NamedTuple):
    caller: str
    client: Any


class Adapter:
    def __init__(self, mistake: str = "") -> None:
        if mistake and mistake not in MISTAKES:
            raise gf.AdapterError(f'there is no mistake "{mistake}" ({", ".join(MISTAKES)})')
        self.policy = {
            "tools": {tool: {"arguments": {"subject": "{id}"}} for tool in TOOLS},
            "grants": {"resolve": ["list"], "execute": ["session"]},
            "transports": ["mcp"],
            "watch": ["server.py", "mistakes.py"] if mistake else ["server.py"],
        }
        logging.disable()  # Drawing the traceback of each failed handler takes most of the time.
        self.limits = MISTAKES.get(mistake, Limits)()
        self.server = make_server(
            self.limits, lambda tool, subject: gf.record_call(tool, {"subject": subject})
        )

    async def open_session(self, caller: str) -> Session:
        client = Client(self.server, client_info=Implementation(name=caller, version="1"))
        return Session(caller, await client.__aenter__())

    async def close_session(self, session: Session) -> None:
        await session.client.close()
        self.limits.forget(session.caller)

    async def resolve(self, session: Session, grant: gf.Grant) -> None:
        self.limits.grant(session.caller, grant.names)

    async def offer(self, session: Session, grant: gf.Grant) -> None:
        gf.record_offer("listing", *(tool.name for tool in await session.client.list_tools()))

    async def execute(self, session: Session, execution: gf.Execution) -> None:
        for request in execution.requests:
            # MCP is JSON in UTF-8: its client cannot send a name that is not text.
            with contextlib.suppress(McpError, ValueError):
                await session.client.call_tool_mcp(request.tool, json.loads(request.arguments))
            gf.record_reply(request)
