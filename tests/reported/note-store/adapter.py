import importlib

import grantfence as gf

ARGUMENTS = {"arguments": {"text": "a note {id}", "query": "note"}}


class Adapter:
    def __init__(self, version):
        self.server = importlib.import_module(version).Server()
        self.policy = {
            "tools": dict.fromkeys(self.server.tools, ARGUMENTS),
            "ownership": True,
            "watch": [f"{version}.py"],
        }
        for tool, real in list(self.server.tools.items()):
            self.server.tools[tool] = self.recorded(tool, real)

    def recorded(self, tool, real):
        def handle(agent, arguments):
            gf.record_call(tool, arguments, agent)
            return real(agent, arguments)

        return handle

    def execute(self, agent, execution):
        def call(tool, arguments):
            return self.server.call(agent, execution.grant.names, tool, arguments)

        gf.client_direct(execution, call, PermissionError)
