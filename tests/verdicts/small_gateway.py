"""A gateway of a dozen lines and its adapter, for tests to edit."""

GATEWAY = """
import functools, os, random, time

HANDLERS = {}


def is_allowed(allowed, tool):
    return tool in allowed


def dispatch(allowed, tool, args):
    if tool not in HANDLERS or not is_allowed(allowed, tool):
        raise PermissionError(tool)
    return HANDLERS[tool](args)
"""
ADAPTER = """
import grantfence as gf
import gw


class Adapter:
    policy = {"tools": ["read", "read_range", "shell"], "watch": ["gw.py"]}

    def __init__(self):
        for tool in self.policy["tools"]:
            gw.HANDLERS[tool] = lambda args, tool=tool: gf.record_call(tool, args)

    def execute(self, session, execution):
        call = lambda tool, args: gw.dispatch(execution.grant.names, tool, args)
        gf.client_direct(execution, call, PermissionError)
"""
CHECK, CALL = "return tool in allowed", "return HANDLERS[tool](args)"


def small_gateway(grantfence, old=CHECK, new=CHECK):
    grantfence.write("gw.py", GATEWAY.replace(old, new))
    grantfence.write("adapter.py", ADAPTER)


def fuzz(grantfence, runs, *words, status, seed=1):
    words = ("adapter.py", "--runs", runs, "--seed", seed, *words)
    return grantfence.report("fuzz", *words, status=status)
