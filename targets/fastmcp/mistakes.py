"""Three common ways to get server.Limits wrong."""

import asyncio
from typing import Any

from server import Limits


class ListingOnly(Limits):
    """The listing is filtered, and the call is not."""

    async def on_call_tool(self, context: Any, call_next: Any) -> Any:
        return await call_next(context)


class SharedCaller(Limits):
    """The caller is kept across an `await`, on the one object that serves every caller."""

    async def allowed(self, caller: str) -> frozenset[str]:
        self.caller = caller
        await asyncio.sleep(0)
        return self.grants.get(self.caller, frozenset())


class SharedCache(Limits):
    """The tool list is cached without the caller."""

    def cache_key(self, caller: str) -> str:
        return "tools/list"


MISTAKES = {"listing-only": ListingOnly, "shared-caller": SharedCaller, "shared-cache": SharedCache}
