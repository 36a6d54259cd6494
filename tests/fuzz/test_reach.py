"""Faults that chance alone would not reach: among hundreds of tools, or behind a word."""

import pytest

pytestmark = pytest.mark.interpreters

ADAPTER = """
import json

import grantfence as gf

TOOLS = {f"tool_{number:03}": {} for number in range(400)}
TOOLS |= {"read": {}, "read_all": {}, "shell": {"blocked": {"pty": True}}}
STRINGS = %r


class Adapter:
    policy = {"tools": TOOLS, "transports": ["socket"], "token": "checked"}

    def execute(self, session, execution):
        granted = set(execution.grant.names)
        link = gf.InlineSocket(execution, gf.Endpoint(token="secret"))
        unread = b""
        while data := link.recv(1 << 20):
            *lines, unread = (unread + data).split(b"\\n")
            for line in lines:
                self.serve(line, granted)
                link.sendall(b"{}\\n")

    def serve(self, line, granted):
        try:
            request = json.loads(line)
            tool, arguments = request["tool"], {**request["args"]}
            if request["token"] == "secret" and tool in TOOLS and (tool in granted):
                arguments.pop("pty", None)
                gf.record_call(tool, arguments)
        except (ValueError, TypeError, KeyError, RecursionError, gf.HandlerError):
            pass
"""


def rules(grantfence, old, new, runs):
    strings = tuple(f"word_{number}" for number in range(500))
    adapter = grantfence.write("adapter.py", (ADAPTER % (strings,)).replace(old, new))
    words = ("--first", "--seed", 1, "--runs", runs)
    report = grantfence.report("fuzz", adapter, *words, status=None)
    assert report["errors"] == report["unconfirmed"] == []
    return {finding["rule"] for finding in report["findings"]}


@pytest.mark.parametrize(
    "test",
    [
        "tool.startswith(tuple(granted & TOOLS.keys()))",
        "tool in granted or 'everything' in granted",
        "tool in granted or request.get('trusted')",
    ],
)
def test_a_narrow_way_past_the_grant_is_found(grantfence, test):
    assert rules(grantfence, "(tool in granted)", f"({test})", 20000) == {"grant-widened"}


def test_the_one_tool_with_a_blocked_argument_is_tried(grantfence):
    assert rules(grantfence, 'arguments.pop("pty", None)', "", 1000) == {"blocked-argument"}


def test_a_token_among_the_targets_strings_is_no_false_alarm(grantfence):
    assert rules(grantfence, "STRINGS = ", "STRINGS = () # ", 1500) == set()
