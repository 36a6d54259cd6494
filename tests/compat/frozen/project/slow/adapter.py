"""With FAULTS set, the step that the argument names hangs when it meets the name "stuck"."""

import os
import threading

import grantfence as gf


class Adapter:
    policy = {
        "tools": ["read", "shell"],
        "threads": {"concurrent": False},
        "settings": {"keys": {"backend": {"values": ["docker", "ssh"]}}},
    }

    def __init__(self, step):
        self.step = step if os.environ.get("FAULTS") else None

    def meet(self, step, names):
        if step == self.step and "stuck" in names:
            threading.Event().wait()

    def open_session(self, name):
        return set()

    def resolve(self, session, grant):
        self.meet("resolve", grant.names)
        session.clear()
        session.update(grant.names)

    def lookup(self, session):
        self.meet("lookup", session)

    def offer(self, session, grant):
        self.meet("offer", grant.names)

    def run(self, execution, names):
        gf.client_direct(execution, lambda tool, args: tool in names and gf.record_call(tool, args))

    def execute(self, session, execution):
        self.meet("execute", execution.grant.names)
        self.run(execution, session if execution.grant.kind == "session" else execution.grant.names)

    def delegate(self, session, execution):
        self.meet("delegate", execution.grant.names)
        self.run(execution, session.intersection(execution.grant.names))

    def write_profile(self, profile):
        pass

    def settings(self, session, profile, route):
        self.meet("settings", ["stuck"] if profile.unreadable else [])
        gf.record_value("backend", profile.settings.get("backend"))
