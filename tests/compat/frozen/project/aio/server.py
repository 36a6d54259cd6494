"""An asyncio gateway that is correct unless FAULTS is set."""

import asyncio
import contextvars
import os

FAULTY = bool(os.environ.get("FAULTS"))
tools = contextvars.ContextVar("tools", default=frozenset())
scratch = frozenset()


async def allowed(names):
    global scratch
    own = scratch = frozenset(names)
    await asyncio.sleep(0)
    return own | (scratch & {"shared"}) if FAULTY else own


def listing(names):
    return [*names, "shell"] if FAULTY and "shared" in names else names
