"""The adapter of gateway.py. Its argument is the budget."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import gateway
import grantfence as gf


def names_in(session, grant: gf.Grant):
    if grant.kind == "groups":
        on, off = (
            {tool for group in groups for tool in gateway.GROUPS.get(group, ())}
            for groups in (grant.names, grant.disabled)
        )
        return on - off
    if grant.kind == "session":
        return session.recall()
    return grant.names if grant.kind == "list" else ()


def over_socket(server, execution: gf.Execution):
    endpoint = gf.Endpoint(token=server.token, on_reply=lambda r: gf.record_offer_text("reply", r))
    if not execution.confirming:
        link = gf.InlineSocket(execution, endpoint)
        server.loop(link)
        link.finish()
        return
    ours, endpoint.address = socket.socketpair()
    ours.setblocking(False)
    pending = bytearray()

    def pump():
        try:
            pending.extend(ours.recv(65536))
        except BlockingIOError:
            return False
        *lines, pending[:] = pending.split(b"\n")
        for line in lines:
            ours.sendall(server.answer(line)[1] + b"\n")
        return True

    endpoint.pump = pump
    with ours, endpoint.address:
        gf.client_socket(execution, endpoint)


def over_files(server, execution: gf.Execution):
    folder, files = Path(execution.directory), {}

    def pump():
        waiting = sorted(folder.glob("req_??????"))
        for path in waiting:
            data = path.read_bytes()
            path.unlink()
            seq, reply = server.answer(data)
            with contextlib.suppress(OSError, TypeError, ValueError):
                (folder / f"res_{seq:06d}").write_bytes(reply)
        return bool(waiting)

    if execution.confirming:
        gf.client_files(execution, gf.Endpoint(execution.directory, server.token, pump))
        return
    for _ in gf.file_rounds(execution, gf.Endpoint(token=server.token), files):
        for name in sorted(n for n in files if n.startswith("req_") and "." not in n):
            seq, reply = server.answer(files.pop(name))
            if type(seq) is int:
                files.setdefault(f"res_{seq:06d}", reply)


class Adapter:
    root = Path(__file__).parent

    def __init__(self, budget):
        if not budget.isdigit():
            raise gf.AdapterError("the argument is the budget")
        self.budget = int(budget)
        self.processes = gf.Overlay(subprocess, Popen=lambda code: gf.ChildProcess(code, b"out"))
        self.policy = {
            "tools": {tool: {} for tool in ("read", "shell", "shared", "ab", "ba", "boom", "admin")}
            | {"shell": {"arguments": {"command": "echo {id}"}, "blocked": {"pty": True}}},
            "groups": gateway.GROUPS,
            "ceiling": gateway.CEILING,
            "omitted_grant": "nothing",
            "grants": {
                "resolve": ["list", "groups", "omitted", "unloadable"],
                "execute": ["list", "session", "omitted", "unloadable"],
            },
            "transports": ["socket", "file"],
            "token": "settable",
            "budget": self.budget,
            "settings": {
                "keys": {"backend": {"values": ["docker", "ssh"], "variable": "GATEWAY_BACKEND"}},
                "routes": ["scope", "unscoped", "home"],
            },
            "watch": ["gateway.py"],
            "warnings": ["This gateway is a stand-in."],
        }

    def start(self):
        if "STATE" in os.environ:
            Path(os.environ["STATE"], "interpreter").write_text(sys.executable)

    def open_session(self, name):
        return gateway.Session(name)

    def close_session(self, session):
        session.tools = frozenset()

    def begin_turn(self, session):
        session.busy = True

    def end_turn(self, session):
        session.busy = False

    def resolve(self, session, grant):
        session.resolve(names_in(session, grant))

    def lookup(self, session):
        seen = []
        thread = gf.InlineThread(target=seen.append, args=(session.busy,), daemon=True)
        thread.start()
        thread.join()
        assert seen == [True]

    def offer(self, session, grant):
        gf.record_offer("stub", *sorted(gateway.CEILING.intersection(names_in(session, grant))))
        gf.record_offer_text("hint", "try admin" if gateway.has("hint") else "try a stub")

    def run(self, session, execution, names):
        server = gateway.Server(session, names, execution.token, self.budget, gf.record_call)
        (over_files if execution.transport == "file" else over_socket)(server, execution)

    def execute(self, session, execution):
        self.run(session, execution, names_in(session, execution.grant))

    def delegate(self, session, execution):
        self.run(session, execution, session.tools.intersection(execution.grant.names))
        with self.processes.Popen(int(execution.child_fails)) as child:
            assert child.communicate() == (b"out", b"")
            if child.wait() != 0 and gateway.has("child"):
                session.tools -= {"shell"}

    def write_profile(self, profile: gf.Profile):
        text = "{" if profile.unreadable else json.dumps(profile.settings)
        Path(profile.home, "config.json").write_text(text)

    def launch(self, profile):
        self.launched = profile.home

    def copy_launch_keys(self, profile):
        os.environ.update({f"GATEWAY_{k.upper()}": v for k, v in profile.settings.items()})

    def settings(self, session, profile, route: gf.Route):
        section = {}
        with contextlib.suppress(ValueError):
            home = self.launched if route == "unscoped" else profile.home
            section = json.loads(Path(home, "config.json").read_text())
        gf.record_value("backend", gateway.backend(section))
