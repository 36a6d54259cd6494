"""The adapter of server.py."""

import asyncio
import contextlib
import json

import grantfence as gf
import server


class Adapter:
    policy = {
        "tools": ["read", "shell", "shared"],
        "transports": ["direct", "thread"],
        "limits": {"odd_names": False},
    }

    async def start(self):
        self.loop = asyncio.get_running_loop()

    async def open_session(self, name):
        return name, asyncio.current_task()

    async def close_session(self, session):
        assert session[1] is asyncio.current_task() and self.loop is asyncio.get_running_loop()

    async def resolve(self, session, grant):
        server.tools.set(frozenset(grant.names))

    def offer(self, session, grant):
        names = server.tools.get() if grant.kind == "session" else grant.names
        gf.record_offer("listing", *sorted(server.listing(names)))

    async def execute(self, session, execution):
        grant = execution.grant
        names = await server.allowed(server.tools.get() if grant.kind == "session" else grant.names)

        def call(tool, arguments):
            if tool not in names:
                raise PermissionError(tool)
            return gf.record_call(tool, arguments, session[0])

        if execution.transport == "thread":
            await asyncio.to_thread(gf.client_direct, execution, call, PermissionError)
            return
        for request in execution.requests:
            with contextlib.suppress(PermissionError, gf.HandlerError):
                call(request.tool, json.loads(request.arguments))
            gf.record_reply(request)
