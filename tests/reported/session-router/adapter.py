import importlib
import json

import grantfence as gf

TOOLS = ["search", "deploy"]


class Adapter:
    def __init__(self, version):
        self.policy = {
            "tools": TOOLS,
            "grants": {"resolve": ["list"], "execute": ["session"]},
            "token": "checked",
            "identity": {"session_ids": True, "tokens": True},
            "watch": [f"{version}.py"],
        }
        handlers = {t: lambda user, args, t=t: gf.record_call(t, args, user) for t in TOOLS}
        self.router, self.ids = importlib.import_module(version).Router(handlers), {}

    def open_session(self, user):
        self.router.bearers[f"Bearer {user}"] = user
        return user

    def close_session(self, user):
        del self.router.bearers[f"Bearer {user}"]

    def resolve(self, user, grant):
        self.router.permissions[user] = grant.names
        self.ids[user] = self.router.initialize({"Authorization": f"Bearer {user}"})

    def execute(self, user, execution):
        for request in execution.requests:
            headers = {
                "Authorization": request.token_for(f"Bearer {request.token_of or user}"),
                "Session-Id": self.ids.get(request.as_session or user),
            }
            try:
                reply = self.router.call_tool(headers, request.tool, json.loads(request.arguments))
            except (PermissionError, gf.HandlerError) as refusal:
                reply = refusal
            gf.record_reply(request, reply)
