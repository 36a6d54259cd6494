"""Judged requests a second on $HERMES_CHECKOUT, beside a Hypothesis state machine.

Both drive the same adapter. The machine runs one batch of examples in one process, without a
network, and takes no step that would need a process of its own; its start-up is not counted.
"""

import json
import os
import struct
import sys
import tempfile
from typing import NamedTuple

from peers import measure

ADAPTER = measure.ROOT / "targets" / "hermes" / "adapter.py"
BATCH = 256
LEAST_GAIN = 2


class Rates(NamedTuple):
    requests: float  # a processor second, with start-up, resets and shrinking counted against it
    steps: float  # the share of the processor time that the adapter's steps took
    resets: float  # and the share of the search that runs in a new process took


def ours(seed: int, seconds: float) -> Rates:
    with tempfile.TemporaryDirectory() as folder:
        total = os.path.join(folder, "total")
        with open(total, "wb") as file:
            file.write(bytes(8))
        os.environ |= {"STEP_SECONDS": total}
        words = ["--allow-env", "STEP_SECONDS", "--allow-env", "HERMES_CHECKOUT"]
        words += ["--allow-write", folder, "--python", sys.executable]
        run = measure.fuzz(measure.PEERS / "timed.py", seed, seconds, *words)
        with open(total, "rb") as file:
            (steps,) = struct.unpack("d", file.read())
    phase = run.phase
    return Rates(phase["requests"] / run.cpu, steps / run.cpu, phase["reset_seconds"] / run.wall)


def theirs(seed: int) -> float:
    words = ["-m", "peers.machine", "count", ADAPTER, os.environ["HERMES_CHECKOUT"], seed, BATCH]
    offline = ["unshare", "--user", "--map-root-user", "--net", sys.executable, "-B"]
    run = measure.run(*offline, *words, limit=600, variables=measure.PEER_PATH)
    if run.status != 0:
        raise SystemExit(f"the state machine ended with status {run.status}")
    counts = json.loads(run.output.splitlines()[-1])
    return float(counts["requests"] / counts["cpu"])


def main() -> int:
    options = measure.options(__doc__, 30, "the length of each campaign")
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
