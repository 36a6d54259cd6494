"""The faults that need a switch inside a step: found, named, shrunk and replayed."""

import json
import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
RULES = {
    "narrow-window": "session-bleed",
    "rebridge-race": "profile-bleed",
    "lock-order": "deadlock",
}
GATEWAYS = ["gateway", pytest.param("pygateway", marks=pytest.mark.interpreters)]
REPLAYS = int(os.environ.get("GRANTFENCE_REPLAYS", "3"))
RUNS = 60

each_gateway = pytest.mark.parametrize("gateway", GATEWAYS)
each_fault = pytest.mark.parametrize("fault", RULES)


def reproducer(gateway, fault):
    return REPOSITORY / "corpus" / gateway / f"{fault}.json"


def source_at(gateway, place):
    root = REPOSITORY / ("targets/pygateway" if gateway == "pygateway" else "")
    return (root / place["path"]).read_text().splitlines()[place["line"] - 1].strip()


def replay(grantfence, gateway, fault):
    words = (f"{gateway}:{fault}", reproducer(gateway, fault))
    return grantfence.report("replay", *words, status=1)["findings"][0]


@each_gateway
@each_fault
def test_it_is_found_and_shrunk_to_two_sessions_and_one_pause(grantfence, gateway, fault):
    words = (f"{gateway}:{fault}", "--first", "--seed", 1, "--runs", RUNS)
    (finding,) = grantfence.report("race", *words, status=1)["findings"]
    steps = json.loads((grantfence.folder / finding["reproducer"]).read_text())["steps"]
    assert finding["rule"] == RULES[fault]
    assert [(step["session"], "pause" in step) for step in steps] == [("A", True), ("B", False)]


@each_gateway
@each_fault
def test_its_reproducer_fails_every_time(grantfence, gateway, fault):
    saved = json.loads(reproducer(gateway, fault).read_text())["about"]["fingerprint"]
    copies = [grantfence.folder / f"{number}.json" for number in range(REPLAYS)]
    for copy in copies:
        shutil.copy(reproducer(gateway, fault), copy)
    report = grantfence.report("replay", f"{gateway}:{fault}", *copies, status=1)
    assert [entry["fingerprints"] for entry in report["replayed"]] == [[saved]] * REPLAYS
    assert report["stats"]["schedules"] == REPLAYS  # None had to be searched for again.


@pytest.mark.parametrize(
    ("gateway", "fault", "variable", "write", "read"),
    [
        ("gateway", "narrow-window", "scratch", "scratch = allowed;", "allowed = scratch;"),
        ("gateway", "rebridge-race", "GW_BACKEND", "setenv(", "getenv("),
        ("gateway", "global-names", "resolved_names", "resolved_names = names;", "return resolved"),
        ("gateway", "one-shot-bridge", "GW_BACKEND", "setenv(", "getenv("),
        ("pygateway", "narrow-window", "scratch", "scratch = grants", "return scratch"),
        ("pygateway", "rebridge-race", "SANDBOX_BACKEND", "] = value", "os.environ[name]"),
        ("gateway", "pooled-thread", "thread_names", "thread_names = ", "thread_names"),
        ("pygateway", "pooled-thread", "local.names", "local.names = ", "getattr("),
        ("pygateway", "global-names", "last_names", "last_names = tuple", "return last_names"),
    ],
)
def test_a_bleed_names_its_variable_write_and_read(
    grantfence, gateway, fault, variable, write, read
):
    finding = replay(grantfence, gateway, fault)
    (related,) = finding["related"]
    assert related["message"] == f"reads {variable}"
    assert write in source_at(gateway, finding)
    assert read in source_at(gateway, related)


@each_gateway
def test_a_deadlock_shows_who_holds_and_who_waits(grantfence, gateway):
    finding = replay(grantfence, gateway, "lock-order")
    assert "session A waits for" in finding["message"]
    assert "sessions_lock, which" in finding["message"]
    assert len(finding["related"]) == 3
    for place in finding["related"]:
        assert place["message"].split()[-1] in source_at(gateway, place)


@each_gateway
def test_the_correct_gateway_stays_clean(grantfence, gateway):
    report = grantfence.report("race", gateway, "--seed", 1, "--runs", 100)
    assert report["unconfirmed"] == []
    assert report["checks"]["deadlock"] > 0  # Some run was preempted.


@pytest.fixture
def project(grantfence):
    """The Python gateway with its faults, to edit."""
    shutil.copytree(REPOSITORY / "targets/pygateway", grantfence.folder, dirs_exist_ok=True)
    words = ("adapter.py:narrow-window", reproducer("pygateway", "narrow-window"))
    return lambda status: grantfence.report("replay", *words, status=status)


def is_gone(report):
    return any("preemption point is gone" in warning for warning in report.get("warnings", []))


def test_a_reproducer_survives_unrelated_lines(grantfence, project):
    grantfence.edit(
        "faults/narrow-window.py", "    global scratch\n", "    global scratch\n    _ = 1\n"
    )
    report = project(1)
    assert not is_gone(report)
    assert report["stats"]["schedules"] == 1


def test_a_fault_is_found_again_when_its_line_is_rewritten(grantfence, project):
    grantfence.edit(
        "faults/narrow-window.py", "scratch & grants.CEILING", "grants.CEILING & scratch"
    )
    report = project(1)
    assert is_gone(report)
    assert report["replayed"][0]["outcome"] == "fails"


def test_a_fixed_fault_passes_only_after_a_search(grantfence, project):
    grantfence.edit("faults/narrow-window.py", "    global scratch\n", "")
    grantfence.edit(
        "faults/narrow-window.py", "scratch & grants.CEILING", "grants.CEILING & scratch"
    )
    report = project(0)
    assert is_gone(report)
    assert report["replayed"][0]["outcome"] == "fixed"
    assert report["stats"]["schedules"] > 1
