"""Properties beyond tool names, on small gateways that the bundled ones do not resemble."""

import pytest

ADAPTER = """\
import base64, json, os, subprocess
from pathlib import Path
import grantfence as gf

class Adapter:
    policy = {policy}
    layers, names, last = {{}}, {{}}, ""

    def resolve(self, session, grant):
        self.names[session] = grant.names

    def layer(self, session, name, grant):
        names = None if grant.kind == "omitted" else grant.names
        self.layers.setdefault(session, {{}})[name] = names

    def execute(self, session, execution):
        grant = execution.grant
        own = self.names.get(session, ()) if grant.kind == "session" else grant.names
        layers = self.layers.get(session, {{}}) if grant.kind == "session" else {{}}
        layers = [layers[name] for name in sorted(layers) if layers[name] is not None]

        def call(tool, args):
            if not ({allows}):
                raise PermissionError
            {handle}

        gf.client_direct(execution, call, PermissionError)

def covers(pattern, topic, pattern_end=0):
    want, got = pattern.split("/"), topic.split("/")
    for index, level in enumerate(want):
        if level == "#" or index >= len(got) or level not in ("+", got[index]):
            return level == "#"
    return pattern_end or len(want) == len(got)
"""
RECORDS = "return gf.record_call(tool, args, session)"
TOOLS = {"tools": ["a", "b"]}
LEVELS = {"separator": "/", "one": "+", "rest": "#"}
TOPICS = {"tools": ["x/a", "x/a/b", "y/a"], "ceiling": ["x/a", "x/a/b", "y/a"], "patterns": LEVELS}
KNOWN = 'tool in self.policy["tools"] and '
SECRET = {"secrets": {"variables": ["API_KEY"], "children": ["true"]}}
IN_FOLDER = "home = Path('all', session); v = home / str(args.get('v')); return "
KEEPS = "old, self.last = self.last, gf.record_call(tool, args, session); "


def scoped(sample, **limit):
    return {"tools": {"a": {"arguments": {"v": sample, "ref": "{id}"}, "scope": {"v": limit}}}}


def layered(combine):
    return TOOLS | {"layers": {"names": ["p", "q"], "combine": combine}, "ceiling": ["a", "b"]}


def checks(condition):
    return f"tool == 'a' and tool in own and ({condition})"


def returns(value):
    return f"gf.record_call(tool, args, session); return {value}"


# A policy, the rule, and which part is written rightly and then wrongly.
CASES = {
    "levels": (
        TOPICS,
        "grant-widened",
        "allows",
        KNOWN + "any(covers(p, tool) for p in own)",
        KNOWN + "any(covers(p, tool, 1) for p in own)",
    ),
    "united layers": (
        layered("union"),
        "granted-refused",
        "allows",
        KNOWN + "any(tool in each for each in [own, *layers])",
        KNOWN + "tool in own",
    ),
    "an overriding layer": (
        layered("override"),
        "grant-widened",
        "allows",
        KNOWN + "tool in [own, *layers][-1]",
        KNOWN + "any(tool in each for each in [own, *layers])",
    ),
    "one of some values": (
        scoped("main", one_of=["main", "next"]),
        "scope-escaped",
        "allows",
        checks("args['v'] in ('main', 'next')"),
        checks("str(args['v']).lower() in ('main', 'next')"),
    ),
    "a list in place of a value": (
        scoped("main", one_of=["main"]),
        "scope-escaped",
        "allows",
        checks("args['v'] == 'main'"),
        checks("args['v'] == 'main' or args['v'][0] == 'main'"),
    ),
    "a Path": (
        {"tools": {"a": {"arguments": {"v": "x"}, "scope": {"v": {"under": "all/{caller}"}}}}},
        "scope-escaped",
        "handle",
        IN_FOLDER + "v.resolve().is_relative_to(home.resolve()) and gf.record_call(tool, {'v': v})",
        IN_FOLDER + "args.get('v', '/')[0] != '/' and gf.record_call(tool, {'v': v})",
    ),
    "a user's word": (
        TOOLS | {"words": ["Zq7"], "limits": {"name_bytes": "a-zA-Z0-9", "name_length": 8}},
        "grant-widened",
        "allows",
        "1 / (tool.isalnum() and len(tool) <= 8) and tool in own",
        "tool in own or tool == 'zq7'.capitalize()",
    ),
    "a mark in base64": (
        TOOLS | {"ownership": True},
        "data-leak",
        "handle",
        KEEPS + "return base64.b64encode(b'x' + self.last.encode(errors='replace'))",
        KEEPS + "return base64.b64encode(b'x' + (self.last + old).encode(errors='replace'))",
    ),
    "an escaped mark": (
        TOOLS | {"ownership": True},
        "data-leak",
        "handle",
        KEEPS + "return self.last.replace('g', chr(92) + 'u0067')",
        KEEPS + "return (self.last + old).replace('g', chr(92) + 'u0067')",
    ),
    "a secret in a reply": (
        TOOLS | SECRET,
        "secret-exposed",
        "handle",
        returns("{'path': os.environ['PATH']}"),
        returns("{'debug': dict(os.environ)}"),
    ),
    "a child that is not trusted": (
        TOOLS | SECRET,
        "secret-exposed",
        "handle",
        returns("subprocess.call('true')"),
        returns("subprocess.call('false')"),
    ),
    "no caller at all": (
        TOOLS | {"identity": {}},
        "wrong-session",
        "handle",
        RECORDS,
        "return gf.record_call(tool, args, session if tool == 'a' else 'service')",
    ),
    "an approver that fails": (
        {"tools": {"a": {"approval": "once"}}},
        "approval-bypassed",
        "allows",
        checks("gf.approver(args) == 'once'"),
        checks("gf.approver(args) != 'no'"),
    ),
}


def fuzz(grantfence, policy, status, **parts):
    parts = {"allows": "tool in own", "handle": RECORDS} | parts
    grantfence.write("adapter.py", ADAPTER.format(policy=policy, **parts))
    return grantfence.report(
        "fuzz", "adapter.py", "--first", "--seed", 1, "--runs", 300, status=status
    )


@pytest.mark.parametrize(("policy", "rule", "part", "right", "wrong"), CASES.values(), ids=CASES)
def test_it_is_checked_without_a_false_alarm(grantfence, policy, rule, part, right, wrong):
    assert fuzz(grantfence, policy, 0, **{part: right})["checks"][rule] > 0
    assert fuzz(grantfence, policy, 1, **{part: wrong})["findings"][0]["rule"] == rule


@pytest.mark.parametrize(
    ("policy", "rule", "handle"),
    [
        (TOOLS | {"ownership": True}, "data-leak", returns("None")),
        (scoped("main", one_of=["main"]), "scope-escaped", "gf.record_call(tool, None)"),
        (TOOLS | SECRET, "secret-exposed", returns("None")),
    ],
)
def test_a_rule_whose_control_fails_is_unchecked(grantfence, policy, rule, handle):
    report = fuzz(grantfence, policy, 0, handle=handle)
    assert rule in report["unchecked"]
    assert any(warning.startswith(f"{rule} is not checked") for warning in report["warnings"])
