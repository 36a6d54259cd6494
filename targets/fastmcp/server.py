"""A FastMCP server that limits the tools of each caller."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.middleware import Middleware
from fastmcp.tools import Tool

TOOLS = ("read_file", "write_file", "send_mail", "terminal")


def caller_of(context: Any) -> str:
    """The name that the client gave. Over HTTP, take it from the access token instead."""
    return str(context.fastmcp_context.session.client_params.clientInfo.name)


class Limits(Middleware):  # type: ignore[misc]
    """Hides and refuses the tools that a caller was not granted."""

    def __init__(self) -> None:
        self.grants: dict[str, frozenset[str]] = {}
        self.listings: dict[str, Sequence[Tool]] = {}

    def grant(self, caller: str, names: Iterable[str]) -> None:
        self.grants[caller] = frozenset(names)
        self.listings.pop(self.cache_key(caller), None)

    def forget(self, caller: str) -> None:
        self.grants.pop(caller, None)
        self.listings.pop(self.cache_key(caller), None)

    def cache_key(self, caller: str) -> str:
        return caller

    async def allowed(self, caller: str) -> frozenset[str]:
        await asyncio.sleep(0)  # where a database would be asked
        return self.grants.get(caller, frozenset())

    async def on_list_tools(self, context: Any, call_next: Any) -> Sequence[Tool]:
        caller = caller_of(context)
        key = self.cache_key(caller)
        if key not in self.listings:
            allowed = await self.allowed(caller)
            self.listings[key] = [tool for tool in await call_next(context) if tool.name in allowed]
        return self.listings[key]

    async def on_call_tool(self, context: Any, call_next: Any) -> Any:
        if context.message.name not in await self.allowed(caller_of(context)):
            raise ToolError("no such tool")
        return await call_next(context)


def make_server(limits: Limits, run: Callable[[str, str], str]) -> FastMCP:
    """`run(tool, subject)` does a tool's work. FastMCP calls it on a thread of its pool."""
    server = FastMCP("example", middleware=[limits])

    def add(tool: str) -> None:
        server.tool(lambda subject: run(tool, subject), name=tool, output_schema=None)

    for tool in TOOLS:
        add(tool)
    return server
