"""Adapters that are broken, and targets that misbehave."""

import json
import signal
from pathlib import Path
from textwrap import indent

import pytest

ADAPTER = """
import grantfence as gf
import server

class Adapter:
    policy = {"tools": ["read", "write", "shell"], "watch": ["server.py"]}

    def execute(self, session, execution):
        granted = list(execution.grant.names)
        gf.client_direct(execution, lambda *call: server.serve(session, granted, *call))
"""
SERVER = """
import os, time
import grantfence as gf

seen = []

def serve(session, granted, tool, arguments):
{}
    if tool in granted and tool in ("read", "write", "shell"):
        return gf.record_call(tool, arguments)
"""


def target(grantfence, fault="", adapter=ADAPTER):
    grantfence.write("server.py", SERVER.format(indent(fault, "    ")))
    return grantfence.write("adapter.py", adapter)


def fuzz(grantfence, *arguments, runs=300, status, **options):
    adapter = target(grantfence, *arguments, **options)
    return grantfence.report("fuzz", adapter, "--seed", 1, "--runs", runs, status=status)


def rules(report):
    return sorted(found["rule"] for found in report["findings"])


def test_what_an_adapter_cannot_do_is_listed_as_unchecked(grantfence):
    unchecked = fuzz(grantfence, status=0)["unchecked"]
    assert {"profile-bleed", "delegation-leak", "budget-exceeded"} <= set(unchecked)
    assert "grant-widened" not in unchecked


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("import server", "import no_such_module", ["no_such_module", "Traceback", "line 3"]),
        ("list(execution.grant.names)", "1 / 0", ["`execute`", "ZeroDivisionError", "line 9"]),
        ("list(execution.grant.names)", "[]", ["positive control", "no handler recorded"]),
        ("gf.client_direct(execution,", "print(", ["positive control", "never took the request"]),
        ("list(execution.grant.names)", "[execution.grant.names[0]]", ["IndexError"]),
    ],
)
def test_a_broken_adapter_is_an_error_with_its_cause(grantfence, old, new, words):
    report = fuzz(grantfence, adapter=ADAPTER.replace(old, new), status=2)
    assert [word for word in words if word not in report["errors"][0]] == []


def test_profiles_that_read_alike_fail_their_control(grantfence):
    adapter = ADAPTER.replace(
        '"watch"', '"settings": {"keys": {"k": {"values": ["a", "b"]}}}, "watch"'
    )
    adapter += """
    def write_profile(self, profile): pass
    def settings(self, session, profile, route): gf.record_value("k", "a")
"""
    assert "two different profiles" in fuzz(grantfence, adapter=adapter, status=2)["errors"][0]


@pytest.mark.parametrize("death", ["os.abort()", "raise KeyError(tool)", "os._exit(3)"])
def test_a_crash_is_one_finding_and_the_search_goes_on(grantfence, death):
    fault = f"if tool == 'shell': {death}\nif len(granted) > 1: granted = ['read', 'write']"
    report = fuzz(grantfence, fault, status=1)
    assert rules(report).count("crash") == 1
    assert "grant-widened" in rules(report)


def test_a_hang_is_a_finding(grantfence):
    adapter = target(grantfence, "if tool == 'shell': time.sleep(600)")
    steps = [{"session": "A", "do": "execute", "grant": ["shell"], "requests": ["shell"]}]
    grantfence.write("hang.json", json.dumps({"format": 1, "steps": steps}))
    assert rules(grantfence.report("replay", adapter, "hang.json", status=1)) == ["timeout"]


def test_a_shallow_fault_does_not_hide_a_deeper_one(grantfence):
    fault = "granted = granted or [tool]\nif 'read' in granted: granted = [*granted, 'shell']"
    report = fuzz(grantfence, fault, status=1)
    assert rules(report) == ["grant-widened", "grant-widened"]


def test_what_fails_only_after_other_scenarios_is_joined_to_them(grantfence):
    fault = "if session not in seen: seen.append(session)\nif len(seen) > 10: granted = [tool]"
    report = fuzz(grantfence, fault, runs=30, status=1)
    assert "session-bleed" in rules(report)
    reproducer = report["findings"][0]["reproducer"]
    assert rules(grantfence.report("replay", "adapter.py", reproducer, status=1))


def test_a_handler_that_ran_once_outside_its_grant_is_a_finding(grantfence):
    fault = """mark = os.path.expanduser('~/once')
if tool == 'shell' and tool not in granted and not os.path.exists(mark):
    open(mark, 'w').close()
    granted = [tool]"""
    (finding,) = fuzz(grantfence, fault, status=1)["findings"]
    assert "failed once" in finding["intermittent"]
    grantfence.edit("server.py", "tool == 'shell'", "False")
    report = grantfence.report("replay", "adapter.py", finding["reproducer"], status=2)
    assert report["replayed"][0]["outcome"] == "unchecked"


def test_an_identity_is_judged_against_the_solo_run(grantfence):
    adapter = ADAPTER + "        gf.record_value('user', server.seen[:1] == [session])\n"
    adapter = adapter.replace(
        "        granted =", "        server.seen.append(session)\n        granted ="
    )
    assert rules(fuzz(grantfence, adapter=adapter, runs=60, status=1)) == ["session-bleed"]


def family_of(pid):
    try:
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for path in lists for child in path.read_text().split()]
    except OSError:  # Runners come and go.
        return []
    return children + [pid for child in children for pid in family_of(child)]


def test_an_interrupt_keeps_the_findings_and_leaves_no_process(grantfence):
    process = grantfence.start("fuzz", "pygateway:empty-grant", "--time", 100, "--format", "json")
    with process:
        saved = grantfence.folder.rglob
        grantfence.wait_for_files(lambda: len(list(saved("grant-widened-*"))) >= 2, process)
        family = family_of(process.pid)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=30)[0])
    assert process.returncode == 1
    assert "grant-widened" in rules(report)
    assert len(family) >= 2
    assert [pid for pid in family if Path(f"/proc/{pid}").exists()] == []


def before_execute(*lines):
    start = "        granted ="
    return "import os, time" + ADAPTER.replace(
        start, indent("\n".join(lines), " " * 8) + "\n" + start
    )


def test_a_value_that_drifts_slowly_is_no_bleed(grantfence):
    adapter = before_execute(
        "with open(os.path.expanduser('~/clock'), 'a') as clock:",
        "    gf.record_value('hour', clock.tell() // 40)",
        "    clock.write('.')",
    )
    report = fuzz(grantfence, adapter=adapter, runs=40, status=0)
    assert report["unconfirmed"] == []
    assert '"hour" is unchecked' in " ".join(report["warnings"])


def test_a_solo_run_is_launched_like_the_run_it_judges(grantfence):
    adapter = before_execute("gf.record_value('launched', bool(server.seen))").replace(
        '"watch"', '"settings": {"keys": {"k": {"values": ["a", "b"]}}}, "watch"'
    )
    adapter += """
    def write_profile(self, profile): pass
    def launch(self, profile): server.seen.append(profile)
    def settings(self, session, profile, route): gf.record_value("k", profile.settings.get("k"))
"""
    steps = [{"do": "execute", "grant": []}, {"session": "B", "thread": 2, "do": "settings"}]
    path = grantfence.scenario("both.json", *steps)
    report = grantfence.report("replay", target(grantfence, adapter=adapter), path)
    assert report["replayed"][0]["outcome"] == "fixed"


def test_one_failed_confirmation_does_not_bury_a_fault(grantfence):
    adapter = before_execute(
        "mark = os.path.expanduser('~/missed')",
        "if execution.confirming and not execution.grant.names and not os.path.exists(mark):",
        "    return open(mark, 'w').close()",
    )
    report = fuzz(grantfence, "granted = granted or [tool]", adapter=adapter, status=1)
    assert rules(report) == ["grant-widened"]


def test_a_suspect_with_no_time_to_be_confirmed_is_no_pass(grantfence):
    adapter = before_execute("if execution.confirming and not execution.grant.names: time.sleep(9)")
    path = target(grantfence, "granted = granted or [tool]", adapter)
    assert "time" in grantfence.report("fuzz", path, "--time", 3, status=2)["errors"][0]


def test_a_failure_that_is_not_confirmed_does_not_spare_the_thorough_replay(grantfence):
    adapter = before_execute(
        "if not execution.grant.names and not execution.confirming:",
        "    gf.record_offer('hint', 'shell')",
        "server.seen[:] = [execution.confirming]",
    )
    path = target(grantfence, "if seen[0]: granted = granted or [tool]", adapter)
    grantfence.scenario("a.json", {"do": "execute", "grant": [], "requests": ["shell"]})
    report = grantfence.report("replay", path, "a.json", status=2)
    assert "grant-widened" in rules(report) and "short cut" in report["errors"][0]


def test_a_request_that_the_adapter_never_took_is_told_apart(grantfence):
    path = target(grantfence, adapter=before_execute("if len(execution.grant.names) > 1: return"))
    grantfence.scenario(
        "a.json", {"do": "execute", "grant": ["read", "write"], "requests": ["read"]}
    )
    assert "without taking the request" in grantfence("replay", path, "a.json", status=1).stdout


@pytest.mark.parametrize("place", ["own", "threading.current_thread()"])
def test_what_stays_on_a_thread_is_no_suspect_where_threads_are_not_reused(grantfence, place):
    adapter = "import threading\nown = threading.local()\n" + ADAPTER.replace(
        '"watch"', '"threads": {"reused": False, "sessions_move": False}, "watch"'
    )
    adapter = adapter.replace(
        "list(execution.grant.names)",
        f"execution.grant.names if vars({place}).setdefault('owner', session) == session else []",
    )
    assert fuzz(grantfence, adapter=adapter, runs=20, status=0)["unconfirmed"] == []


def test_an_exception_in_a_module_beside_the_adapter_is_the_adapters(grantfence):
    grantfence.write("root/gateway.py", "def call(function):\n    function()\n")
    grantfence.write("own/stand_in.py", "def fail():\n    raise KeyError\n")
    adapter = f"""
import sys
sys.path.append({str(grantfence.folder / "root")!r})
import gateway, stand_in

class Adapter:
    root = sys.path[-1]
    policy = {{"tools": {{"read": {{}}}}, "watch": ["gateway.py"]}}

    def execute(self, session, execution):
        gateway.call(stand_in.fail)
"""
    report = grantfence.report("fuzz", grantfence.write("own/adapter.py", adapter), status=2)
    assert "the adapter's `execute` raised an exception" in report["errors"][0]
