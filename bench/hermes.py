"""Judged requests a second on $HERMES_CHECKOUT, beside a Hypothesis state machine.

Both drive the same adapter without its `settings` step, and neither's start-up is counted. The
machine runs one batch in one process, with no network. Shrinking counts against grantfence, so use
a checkout whose faults are mended.
"""

import json
import os
import struct
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from peers import measure

ADAPTER = measure.ROOT / "targets" / "hermes" / "adapter.py"
BATCH = 256
RUNS = 16 * BATCH  # enough to outweigh the spread of the start-up, which is subtracted
LEAST_GAIN = 2


class Cost(NamedTuple):
    requests: int
    cpu: float
    steps: float  # of that, in the adapter's steps
    resets: float  # and in the scenarios that began a new process


def campaign(seed: int, runs: int, limit: float) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        total = Path(folder, "total")
        total.write_bytes(bytes(8))
        words = ["fuzz", measure.PEERS / "timed.py", "--seed", seed, "--runs", runs]
        words += ["--allow-env", "STEP_SECONDS", "--allow-env", "HERMES_CHECKOUT"]
        words += ["--allow-write", folder, "--python", sys.executable, "--format", "json"]
        variables = {"STEP_SECONDS": str(total)}
        run = measure.run(measure.GRANTFENCE, *words, limit=limit, variables=variables)
        (steps,) = struct.unpack("d", total.read_bytes())
    for finding in run.report["findings"] + run.report["unconfirmed"]:
        print("shrinking this counts against grantfence:", finding["message"])
    return Cost(
        run.phase["requests"], run.cpu, steps, run.phase["reset_seconds"] / run.wall * run.cpu
    )


def ours(seed: int, limit: float) -> tuple[float, float, float]:
    """Requests a processor second, and the shares of the steps and of the resets."""
    cost, start_up = campaign(seed, RUNS, limit), campaign(seed, 1, limit)
    cpu = cost.cpu - start_up.cpu
    return (
        (cost.requests - start_up.requests) / cpu,
        (cost.steps - start_up.steps) / cpu,
        (cost.resets - start_up.resets) / cpu,
    )


def theirs(seed: int) -> float:
    words = ["-m", "peers.machine", "count", ADAPTER, os.environ["HERMES_CHECKOUT"], seed, BATCH]
    offline = ["unshare", "--user", "--map-root-user", "--net", sys.executable, "-B"]
    run = measure.run(*offline, *words, limit=600, variables=measure.PEER_PATH)
    if run.status != 0:
        raise SystemExit(f"the state machine ended with status {run.status}")
    counts = json.loads(run.output.splitlines()[-1])
    return float(counts["requests"] / counts["cpu"])


def main() -> int:
    options = measure.options(__doc__, 600, "that one campaign may take")
    if not os.environ.get("HERMES_CHECKOUT"):
        print("skipped: HERMES_CHECKOUT is not set")
        return 0
    os.environ["HERMES_CHECKOUT"] = os.path.abspath(os.environ["HERMES_CHECKOUT"])
    runs = [(*ours(seed, options.seconds), theirs(seed)) for seed in options.seeds]
    rate, steps, resets, peer = measure.medians(runs)
    print("Median requests a processor second\n")
    measure.header("grantfence", "Hypothesis", "in Hermes and its adapter", "in resets", "the rest")
    shares = (f"{share:.0%}" for share in (steps, resets, 1 - steps - resets))
    measure.row(f"{rate:,.0f}", f"{peer:,.0f}", *shares)
    claim = f"{rate / peer:.1f} times the state machine's rate, of at least {LEAST_GAIN}"
    return measure.conclude([(claim, rate / peer >= LEAST_GAIN)])


if __name__ == "__main__":
    sys.exit(main())
