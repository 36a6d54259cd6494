import asyncio
import importlib
import json

import grantfence as gf


class Adapter:
    def __init__(self, version):
        self.code = importlib.import_module(version)
        self.policy = {"tools": ["search", "fetch"], "ownership": True, "watch": [f"{version}.py"]}
        self.app = self.code.App({tool: self.handler(tool) for tool in self.policy["tools"]})

    def handler(self, tool):
        async def handle(arguments):
            await asyncio.sleep(0)  # A real one waits for its backend.
            return gf.record_call(tool, arguments)

        return handle

    async def open_session(self, name):
        return self.code.Client(self.app)

    async def execute(self, client, execution):
        for request in execution.requests:
            arguments = json.loads(request.arguments)
            reply = await client.call(execution.grant.names, request.tool, arguments)
            if reply is not None:
                gf.record_reply(request, reply)
