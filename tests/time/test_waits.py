"""Time passes at no cost: what it breaks is found, and what rightly expires is no finding."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
YEAR = 366 * 86400
RESOLVE = {"do": "resolve", "grant": ["read", "shell"]}
REVOKE = {"do": "revoke", "grant": ["shell"]}
SHELL = {"do": "execute", "grant": "session", "requests": ["shell"]}
PAUSE = {"file": "leases.py", "function": "resolve", "text": "pass"}


def wait(seconds, **more):
    return {"do": "wait", "seconds": seconds} | more


def report(grantfence, command, target, *words, status):
    program, _, fault = target.partition(":")
    if program != "slots":
        return grantfence.report(command, f"{PROGRAMS}/{target}", *words, status=status)
    words = (grantfence.build / "tests/time/slots.gf", "--allow-env", "FAULT", *words)
    return grantfence.report(command, *words, status=status, env=os.environ | {"FAULT": fault})


def steps_of(grantfence, finding):
    return json.loads((grantfence.folder / finding["reproducer"]).read_text())["steps"]


@pytest.mark.parametrize(
    ("target", "rule", "seconds"),
    [
        ("slots:lapses", "grant-widened", 3600),
        ("slots:late", "stale-grant", 46),
        ("leases.py:lapses", "grant-widened", 900),
        ("leases.py:sliding", "stale-grant", 61),
        ("leases.py:ends", "granted-refused", 900),
        ("timers.py:refresh", "stale-grant", 500),
    ],
)
def test_a_fault_is_found_and_shrunk_to_the_least_wait(grantfence, target, rule, seconds):
    words = ("--first", "--seed", 1, "--runs", 1000)
    (finding,) = report(grantfence, "fuzz", target, *words, status=1)["findings"]
    assert finding["rule"] == rule
    assert "time that passes" in finding["needs"]
    assert sum(step.get("seconds", 0) for step in steps_of(grantfence, finding)) == seconds


@pytest.mark.parametrize("target", ["slots", "leases.py", "leases.py:meant-to-end", "timers.py"])
def test_what_rightly_expires_or_is_revoked_late_is_no_finding(grantfence, target):
    done = report(grantfence, "fuzz", target, "--seed", 1, "--runs", 200, status=0)
    assert done["unconfirmed"] == []
    assert done["checks"]["stale-grant"] > 0


def test_timed_waits_take_as_long_as_they_ask(grantfence):
    path = grantfence.scenario("s.json", wait(YEAR), {"do": "lookup"}, RESOLVE, SHELL)
    assert report(grantfence, "replay", "slots:timed-waits", path, status=0)["unconfirmed"] == []


def test_every_python_clock_moves_and_keeps_its_type(grantfence):
    script = """
import copy, datetime, pickle, time
from datetime import date, datetime as moment
import grantfence_clock as clock
clock.install()
seconds = [time.time, time.monotonic, time.perf_counter, lambda: time.clock_gettime(0)]
nanoseconds = [time.time_ns, time.monotonic_ns, time.perf_counter_ns]
readers = seconds + [lambda read=read: read() / 1e9 for read in nanoseconds] + [
    lambda: moment.now().timestamp(), lambda: moment.utcnow().timestamp(),
    lambda: moment.today().timestamp(), lambda: time.mktime(time.localtime()),
    lambda: int(time.strftime("%s")), lambda: date.today().toordinal() * 86400]
before, used = [read() for read in readers], time.process_time()
clock.advance(100 * 86400 * clock.NANOSECONDS)
assert {round((read() - then) / 864000) for read, then in zip(readers, before)} == {10}
assert time.process_time() - used < 1000 and type(moment.now()) is moment
assert pickle.loads(pickle.dumps(time.time)) is copy.deepcopy(time.time) is time.time
"""
    folder = grantfence.build / "lib/grantfence/python"
    subprocess.run([sys.executable, "-B", "-c", script], cwd=folder, check=True)


@pytest.mark.parametrize(
    ("target", "steps"),
    [
        ("leases.py:sliding", [RESOLVE, SHELL, REVOKE, wait(59), SHELL, wait(2), SHELL]),
        ("timers.py:refresh", [RESOLVE, REVOKE, wait(41), SHELL, wait(500), SHELL]),
    ],
)
def test_an_exported_test_waits(grantfence, target, steps):
    grantfence(
        "export", f"{PROGRAMS}/{target}", grantfence.scenario("s.json", *steps), "-o", "t.py"
    )
    words = [sys.executable, "-B", grantfence.folder / "t.py"]
    assert "AssertionError" in subprocess.run(words, capture_output=True, text=True).stderr
    grantfence.edit("t.py", f'"{target.partition(":")[2]}"', '""')
    subprocess.run(words, check=True)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{"do": "wait"}], '`wait` needs "seconds"'),
        ([wait(0)], '"seconds" must be from 1 to'),
        ([wait(3 * YEAR), wait(2 * YEAR)], "past their limit of 1,464 days"),
        ([RESOLVE | {"pause": PAUSE}, wait(1, session="B", thread=2)], "while a step is paused"),
        ([RESOLVE, {"do": "open_session"}], "must be its session's first"),
    ],
)
def test_a_senseless_step_is_refused(grantfence, steps, message):
    path = grantfence.scenario("s.json", *steps)
    assert message in str(report(grantfence, "replay", "slots", path, status=2)["errors"])
