"""Races in opening, turns and closing, at a pool's last item, and with two preemptions."""

import subprocess
import sys

import pytest
from test_waits import PROGRAMS, report, steps_of


@pytest.mark.parametrize(
    ("target", "paused", "sessions"),
    [
        ("slots:last-slot", ["open_session"], 8),
        ("lives.py:late-wipe", ["close"], 2),
        ("lives.py:shared-worker", ["begin_turn"], 2),
        ("slots:torn", ["execute", "resolve"], 2),
    ],
)
def test_a_race_is_found_and_shrunk(grantfence, target, paused, sessions):
    words = ("--first", "--seed", 1, "--runs", 600)
    (finding,) = report(grantfence, "race", target, *words, status=1)["findings"]
    steps = steps_of(grantfence, finding)
    assert finding["rule"] == "session-bleed"
    assert [step["do"] for step in steps if "pause" in step] == paused
    assert len({step["session"] for step in steps}) == sessions
    if target.startswith("slots"):
        return
    grantfence("export", f"{PROGRAMS}/{target}", finding["reproducer"], "-o", "t.py")
    words = [sys.executable, "-B", grantfence.folder / "t.py"]
    assert "AssertionError" in subprocess.run(words, capture_output=True, text=True).stderr
    grantfence.edit("t.py", f'"{target.partition(":")[2]}"', '""')
    subprocess.run(words, check=True)


@pytest.mark.parametrize("target", ["slots", "lives.py"])
def test_a_correct_pool_stays_clean(grantfence, target):
    done = report(grantfence, "race", target, "--seed", 1, "--runs", 200, status=0)
    assert done["unconfirmed"] == []
    assert done["checks"]["session-bleed"] > 0
