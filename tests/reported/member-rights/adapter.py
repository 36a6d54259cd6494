import functools
import importlib

import grantfence as gf

TOOLS = ["read", "write", "delete"]


class Adapter:
    def __init__(self, version):
        self.policy = {
            "tools": TOOLS,
            "grants": {"resolve": ["list"], "execute": ["session"]},
            "watch": [f"{version}.py"],
        }
        handlers = {tool: functools.partial(gf.record_call, tool) for tool in TOOLS}
        self.project = importlib.import_module(version).Project("p1", handlers)

    def resolve(self, user, grant):
        self.project.set_permissions(user, grant.names)

    def revoke(self, user, tools):
        self.project.set_permissions(user, self.project.members.get(user, set()) - {*tools.names})

    def execute(self, user, execution):
        gf.client_direct(execution, functools.partial(self.project.call, user), PermissionError)
