"""Schedules and processor seconds to each concurrent fault, for our search and for others.

With $HERMES_PROPOSED, a checkout that has the proposed fixes (docs/hermes.md), it adds that race.
"""

import json
import os
import statistics
import subprocess
import sys
from typing import Any

from peers import measure

PROGRAMS = measure.BUILD / "bench"
FAULTS = {"narrow-window": "grant", "rebridge-race": "settings", "lock-order": "deadlock"}
STRATEGIES = {
    "ours": "grantfence",
    "pct": "plain PCT",
    "random": "random switching",
    "every-line": "every line",
    "stress": "stress loop",
    "tsan": "ThreadSanitizer alone",
}
MOST_SHARE, LEAST_RATE = 0.1, 0.5

Trials = list[dict[str, Any]]


def lines_of(*words: object) -> Trials:
    done = subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, check=True, timeout=3600)
    return [json.loads(line) for line in done.stdout.splitlines()]


def compete(target: str, kind: str, options: Any) -> dict[str, Trials]:
    names = [name for name in STRATEGIES if name != "tsan" or target.startswith("gateway")]
    words = (target, kind, len(options.seeds), options.seconds, *names)
    trials = lines_of(PROGRAMS / "race-strategies", *words)
    return {name: [trial for trial in trials if trial["strategy"] == name] for name in names}


def median(trials: Trials, key: str) -> float:
    return float(statistics.median(trial[key] for trial in trials))


def cell(trials: Trials) -> str:
    """A trial that found nothing counts with all that it spent."""
    found = sum(trial["found"] for trial in trials)
    figures = f"{median(trials, 'schedules'):,.0f} / {median(trials, 'seconds'):.2f} s"
    return figures if found == len(trials) else f"{found} of {len(trials)} in {figures}"


def switches() -> tuple[str, bool]:
    rounds = lines_of(PROGRAMS / "race-switches", PROGRAMS / "trivial.gf")
    share = statistics.median(one["ours"] / one["bare"] for one in rounds)
    print("\nSchedules a second, of six switches each\n")
    measure.header("grantfence, on a trivial C target", "a bare futex baton")
    measure.row(f"{median(rounds, 'ours'):,.0f}", f"{median(rounds, 'bare'):,.0f}")
    return f"{share:.2f} of a bare baton's rate, of at least {LEAST_RATE}", share >= LEAST_RATE


def main() -> int:
    options = measure.options(__doc__, 5, "processor seconds for each trial")
    subprocess.run(
        ["cmake", "--build", measure.BUILD, "--target", "bench-race"], stdout=sys.stderr, check=True
    )
    targets = {f"{g}:{fault}": FAULTS[fault] for g in ("gateway", "pygateway") for fault in FAULTS}
    if checkout := os.environ.get("HERMES_PROPOSED"):
        targets[f"hermes:{checkout}"] = "settings"
    claims = []
    print("Median schedules / processor seconds to the fault\n")
    measure.header("target", *STRATEGIES.values())
    for target, kind in targets.items():
        if options.only and not set(options.only) & set(target.split(":")):
            continue
        results = compete(target, kind, options)
        name = "hermes" if target.startswith("hermes") else target
        measure.row(name, *(cell(results[s]) if s in results else "" for s in STRATEGIES))
        claims.append((f"{name} is found on every seed", all(t["found"] for t in results["ours"])))
        if name == "hermes":
            ours, every = (
                median(results["ours"], "schedules"),
                median(results["every-line"], "every"),
            )
            claim = f"{ours:.0f} schedules on Hermes, of the {every:.0f} that cover every line"
            claims.append((f"{claim}: at most {MOST_SHARE:.0%}", ours <= every * MOST_SHARE))
    return measure.conclude([*claims, switches()])


if __name__ == "__main__":
    sys.exit(main())
