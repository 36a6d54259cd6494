import importlib

import grantfence as gf

TOOL = {"arguments": {"path": "{id}.txt"}, "scope": {"path": {"under": "agents/{caller}"}}}


class Adapter:
    def __init__(self, version):
        self.code = importlib.import_module(version)
        tools = dict.fromkeys(self.code.FILE_TOOLS, TOOL)
        self.policy = {"tools": tools, "watch": [f"{version}.py"]}
        for tool in tools:
            self.code.FILE_TOOLS[tool] = lambda path, _, t=tool: gf.record_call(t, {"path": path})

    def open_session(self, name):
        return self.code.Workspace("agents", name)

    def execute(self, workspace, execution):
        def call(tool, arguments):
            return self.code.dispatch(workspace, execution.grant.names, tool, arguments)

        gf.client_direct(execution, call, PermissionError, ValueError)
