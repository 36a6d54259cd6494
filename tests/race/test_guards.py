"""However a target keeps its sessions apart, the scheduler neither hangs it nor blames it."""

import os
import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
RUNS = int(os.environ.get("GRANTFENCE_SCHEDULES", "300"))
WAYS = ("condition", "semaphore", "local", "thread", "turn")
UNSEEN = ("pipe", "raw-lock")  # Each wait for one of these costs the scheduler its patience.


def race(grantfence, language, way, *words, status):
    words = ("--seed", 1, *words)
    if language == "python":
        return grantfence.report("race", f"{PROGRAMS}/guarded.py:{way}", *words, status=status)
    target, variables = grantfence.build / "tests/race/guarded.gf", {**os.environ, "GUARD": way}
    words = (target, "--allow-env", "GUARD", *words)
    return grantfence.report("race", *words, status=status, env=variables, timeout=3600)


@pytest.mark.parametrize(
    ("language", "way"),
    [("c", way) for way in (*WAYS, "mutex", "rwlock", "spin", "pipe")]
    + [("c", way) for way in ("spinlock", "clock", "c11", "c11-thread")]
    + [
        pytest.param("python", way, marks=pytest.mark.interpreters)
        for way in (
            *WAYS,
            "lock",
            "rlock",
            "queue",
            "context",
            "keyed",
            "import",
            "raw-lock",
            "slow-thread",
        )
    ],
)
def test_a_correct_target_stays_clean(grantfence, language, way):
    runs = RUNS // 10 if way in UNSEEN else RUNS
    report = race(grantfence, language, way, "--runs", runs, status=0)
    assert report["unconfirmed"] == []
    assert report["stats"]["schedules"] == runs
    assert way in ("turn", *UNSEEN) or report["checks"]["deadlock"] > 0  # Some run was preempted.


@pytest.mark.parametrize(
    ("language", "way", "variable", "write"),
    [
        ("c", "none", "current->allowed[i]", "current->allowed[i] = wanted.allowed[i];"),
        ("c", "copy", "shared memory", "memcpy(current, &wanted, sizeof wanted);"),
        *(
            pytest.param("python", *row, marks=pytest.mark.interpreters)
            for row in [
                ("attribute", "Desk.allowed", "desk.allowed = names"),
                ("slot", "Slotted.allowed", "desk.allowed = names"),
                ("table", "TABLE", "TABLE[key] = names"),
                ("list", "LIST", "LIST.extend(names)"),
                ("closure", "kept", "kept = names"),
            ]
        ),
    ],
)
def test_unguarded_state_is_found_and_named(grantfence, language, way, variable, write):
    report = race(grantfence, language, way, "--runs", 12, status=1)
    (bleed,) = (finding for finding in report["findings"] if finding["rule"] == "session-bleed")
    source = (PROGRAMS / Path(bleed["path"]).name).read_text().splitlines()
    assert source[bleed["line"] - 1].strip() == write
    assert bleed["related"][0]["message"] == f"reads {variable}"


def test_the_report_says_what_was_covered(grantfence):
    note = race(grantfence, "c", "mutex", "--runs", 400, status=0)["phases"][-1]["note"]
    whole, sampled = re.fullmatch(
        r"all (\d+) schedules with up to 2 preemptions of \d+ scenarios, and (\d+) sampled", note
    ).groups()
    assert int(whole) + int(sampled) == 400
