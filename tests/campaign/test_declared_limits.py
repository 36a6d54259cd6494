"""What a policy rules out is not held against the gateway."""

import pytest

ADAPTER = """
import grantfence as gf

TOOLS = ["read", "write", "shell", "mail"]
live, scratch = set(), []


class Adapter:
    policy = {"tools": TOOLS, %s}

    def open_session(self, name):
        live.add(name)
        return name

    def close_session(self, name):
        live.discard(name)

    def execute(self, name, execution):
        names = execution.grant.names
        %s
        def call(tool, arguments):
            if tool in TOOLS and tool in granted:
                gf.record_call(tool, arguments)

        gf.client_direct(execution, call)
"""


@pytest.mark.parametrize(
    ("declaration", "line"),
    [
        ('"limits": {"sessions": 2}', "granted = names if len(live) <= 2 else []"),
        ('"limits": {"names": 3}', "granted = names[:3]"),
        ('"limits": {"odd_names": False}', 'granted = ",".join(names).split(",")'),
        ('"threads": {"concurrent": False}', "scratch[:] = names; granted = scratch"),
    ],
)
def test_a_finding_goes_once_the_policy_rules_its_scenario_out(grantfence, declaration, line):
    words = ("check", "adapter.py", "--no-scan", "--seed", 1, "--runs", 400)
    grantfence.write("adapter.py", ADAPTER % ("", line))
    assert grantfence.report(*words, status=1)["findings"]

    grantfence.write("adapter.py", ADAPTER % (declaration, line))
    report = grantfence.report(*words, status=0)
    assert {entry["outcome"] for entry in report["replayed"]} == {"inapplicable"}
    assert report["checks"]["grant-widened"] > 0


def test_steps_that_never_overlap_have_no_schedules(grantfence):
    source = ADAPTER % ('"threads": {"concurrent": False}', "granted = names")
    report = grantfence.report("race", grantfence.write("adapter.py", source), status=2)
    assert "no schedules to explore" in report["errors"][0]


def test_an_adapter_that_sends_no_request_is_told_so(grantfence):
    offer = "def offer(self, _, grant): gf.record_offer('list', *set(grant.names) & set(TOOLS))"
    source = (ADAPTER % ("", "")).replace("def execute", offer + "\n    def exec")
    report = grantfence.report("fuzz", grantfence.write("adapter.py", source), "--runs", 20)
    assert "has no `execute` step" in " ".join(report["warnings"])
