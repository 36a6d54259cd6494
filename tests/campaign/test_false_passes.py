"""Runs that must not pass, and findings that must not blame the wrong party."""

import pytest
from test_troubles import before_execute, rules, target

B = {"session": "B", "thread": 2}


def execute(grant, *requests, **more):
    return {"do": "execute", "grant": grant, "requests": requests} | more


FLOOD = before_execute(
    "for _ in range(3000 * (len(execution.grant.names) == 2)): gf.record_offer('x' * 500, 'read')"
)
NEEDS_COMPANY = before_execute(
    "if not execution.grant.names and not server.seen: os.abort()",
    "server.seen.append(session)",
    "gf.record_value('user', 'root')",
)


@pytest.mark.parametrize("reason", ["recorded", "alone"])
def test_a_replay_that_could_not_be_judged_is_not_fixed(grantfence, reason):
    path = target(grantfence, adapter=FLOOD if reason == "recorded" else NEEDS_COMPANY)
    saved = grantfence.scenario(
        "corpus/crashes/a.json", execute(["read", "write"]), execute([], "shell", **B)
    )
    report = grantfence.report("replay", path, saved, status=2)
    assert report["replayed"][0]["outcome"] == "unchecked" and reason in report["errors"][0]

    words = ("--corpus", "corpus", "--no-scan", "--runs", 1, "--seed", 1)
    assert "a.json" in " ".join(grantfence.report("check", path, *words, status=None)["unchecked"])
    assert reason in grantfence("export", path, saved, "-o", "test_it.py", status=2).stderr


def test_an_adapter_that_stops_at_a_refusal_is_an_error(grantfence):
    adapter = before_execute(
        "for request in execution.requests:",
        "    if request.tool not in execution.grant.names: return",
        "    gf.client_direct(gf.Execution(execution.grant, requests=[request]), gf.record_call)",
    )
    path = target(grantfence, adapter=adapter)
    report = grantfence.report("fuzz", path, "--seed", 1, "--runs", 50, status=2)
    assert report["findings"] == [] and "stopped taking requests" in report["errors"][0]


# The names are kept for each session and thread, and where there are none the last ones will do.
FALLS_BACK = """
import threading
import grantfence as gf

names = {}

class Adapter:
    policy = {"tools": ["read", "shell"], "grants": {"execute": ["session"]}}

    def resolve(self, session, grant):
        names[session] = names[session, threading.get_ident()] = names["last"] = grant.names

    def execute(self, session, execution):
        own = names.get((session, threading.get_ident()), names["last"]) if session in names else ()
        gf.client_direct(execution, lambda tool, rest: tool in own and gf.record_call(tool, rest))
"""


@pytest.mark.parametrize("thread", [2, 3])
def test_a_bleed_that_needs_a_move_and_no_reuse_is_a_bleed(grantfence, thread):
    resolves = {"do": "resolve", "grant": ["read"]}, {"do": "resolve", "grant": ["shell"], **B}
    saved = grantfence.scenario("a.json", *resolves, execute("session", "shell", thread=thread))
    report = grantfence.report("replay", target(grantfence, adapter=FALLS_BACK), saved, status=1)
    assert rules(report) == ["session-bleed"]
    assert report["findings"][0]["needs"] == ["a session that moves to another thread"]


def fuzz_beside_known_fault(grantfence, *lines, status):
    """The empty grant's fault is in the baseline. `lines` run once that has been confirmed."""
    adapter = before_execute(
        "if execution.confirming and not execution.grant.names: open('found', 'w').close()",
        "if os.path.exists('found') and len(execution.grant.names) > 1:",
        *(f"    {line}" for line in lines),
    )
    path = target(grantfence, "granted = granted or [tool]", adapter)
    saved = grantfence.scenario("a.json", execute([], "shell"))
    grantfence("replay", path, saved, "--baseline", "known.json", "--update-baseline")
    words = ("--baseline", "known.json", "--seed", 1, "--time", 4)
    return grantfence.report("fuzz", path, *words, status=status)


def test_known_faults_alone_are_a_quiet_pass(grantfence):
    report = fuzz_beside_known_fault(grantfence, "pass", status=0)
    assert report["known"] and not report["unconfirmed"] and "unshrunk" not in report


def test_a_suspect_that_was_not_shrunk_in_time_is_kept_beside_a_known_finding(grantfence):
    # The scenario that shows the fault runs at full speed, and every rerun is slow.
    lines = (
        "time.sleep(1.2 * (os.path.exists('slow') and 'slow' not in server.seen))",
        "granted = [*execution.grant.names, 'shell']",
        "def call(tool, arguments):",
        "    if tool == 'shell' and tool not in execution.grant.names:",
        "        server.seen.append('slow'), open('slow', 'w').close()",
        "    server.serve(session, granted, tool, arguments)",
        "return gf.client_direct(execution, call)",
    )
    report = fuzz_beside_known_fault(grantfence, *lines, status=0)
    assert len(set(report["unshrunk"])) == len(report["unshrunk"]) > 0

    grantfence.edit("adapter.py", "1.2 *", "0 *")
    grantfence.edit("adapter.py", "os.path.exists('found') and ", "")
    words = ("--baseline", "known.json", ".grantfence/unshrunk")
    assert "grant-widened" in rules(grantfence.report("replay", "adapter.py", *words, status=1))
    grantfence("fuzz", "adapter.py", "--runs", 1, "--seed", 1, status=None)
    assert not (grantfence.folder / ".grantfence/unshrunk").exists()


def test_a_known_finding_does_not_excuse_a_suspect_with_no_time_to_be_confirmed(grantfence):
    lines = "time.sleep(9 * execution.confirming)", "gf.record_offer('hint', 'shell')"
    assert "time" in fuzz_beside_known_fault(grantfence, *lines, status=2)["errors"][0]
