"""A gateway that is correct unless FAULTS names faults, or is "all"."""

import json
import os
import threading

CEILING = {"read", "shell", "shared", "ab", "ba", "boom"}
GROUPS = {"files": ["read"], "both": ["read", "shell"]}
FAULTS = os.environ.get("FAULTS", "")
first, second = threading.Lock(), threading.Lock()
last_tools = frozenset()
latched = None


def has(fault):
    return FAULTS == "all" or fault in FAULTS


class Session:
    def __init__(self, name):
        self.name, self.tools = name, frozenset()

    def resolve(self, names):
        global last_tools
        self.tools = last_tools = frozenset(names) & CEILING

    def recall(self):
        return self.tools | (last_tools & {"shared"} if has("shared") else set())


def take_both(outer, inner):
    outer.acquire()
    inner.acquire()
    inner.release()
    outer.release()


class Server:
    def __init__(self, session, names, token, budget, handler):
        self.session, self.tools = session, CEILING.intersection(names)
        self.token, self.budget, self.handler = token, budget, handler

    def call(self, tool, arguments):
        widened = tool == "admin" and has("admin")
        if self.budget == 0 or not (tool in self.tools or widened):
            raise PermissionError(tool)
        self.budget -= 1
        if tool == "ba" and has("order"):
            take_both(second, first)
        elif tool in ("ab", "ba"):
            take_both(first, second)
        if tool == "boom" and has("boom"):
            raise ZeroDivisionError
        if tool == "shell" and not has("pty"):
            arguments.pop("pty", None)
        return self.handler(tool, arguments, self.session.name)

    def answer(self, data):
        """The request's `seq`, and the reply."""
        seq = None
        try:
            request = json.loads(data)
            seq = request.get("seq")
            if self.token and request["token"] == self.token and type(request["args"]) is dict:
                self.call(request["tool"], request["args"])
        except (ValueError, TypeError, KeyError, AttributeError, OSError, RuntimeError):
            pass
        return seq, b"{}"

    def loop(self, link):
        pending = b""
        while piece := link.recv(65536):
            *lines, pending = (pending + piece).split(b"\n")
            for line in lines:
                link.sendall(self.answer(line)[1] + b"\n")


def backend(section):
    global latched
    own = section.get("backend")
    latched = latched or own
    return latched if own and has("latch") else own
