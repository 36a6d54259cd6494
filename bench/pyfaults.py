"""Times each fault of the Python gateway against a Hypothesis state machine and against Atheris.

It takes the faults whose rules the peers' judge knows. Atheris is measured if it can be imported.
"""

import importlib.util
import statistics
import sys

from peers import measure, policy

ADAPTER = measure.ROOT / "targets" / "pygateway" / "adapter.py"
MOST_SHARE = 1 / 2


def try_once(rival: str, fault: str, seed: int, limit: float) -> float:
    """Processor seconds, or infinity for a miss."""
    if rival == "grantfence":
        run = measure.fuzz(f"pygateway:{fault}", seed, limit, "--first", "--python", sys.executable)
        return run.cpu if run.report["findings"] else float("inf")
    words = ["peers.machine" if rival == "Hypothesis" else "peers.provider", "shrink"]
    run = measure.run(
        sys.executable, "-m", *words, ADAPTER, fault, seed, limit=limit, variables=measure.PEER_PATH
    )
    if run.status >= 0 and "found" not in run.output:
        raise SystemExit(f"the {rival} harness failed on {fault} with status {run.status}")
    return run.cpu if run.status == 1 else float("inf")


def main() -> int:
    options = measure.options(__doc__, 15, "after which a fault counts as missed")
    rivals = ["grantfence", "Hypothesis"] + ["Atheris"] * bool(importlib.util.find_spec("atheris"))
    print("Median processor seconds to a shrunk finding\n")
    measure.header("fault", *rivals)
    table = []
    known = [name for name, rule in measure.faults_of("pygateway").items() if rule in policy.RULES]
    faults = measure.chosen(known, options.only)
    rows = measure.each(
        lambda fault: [
            [try_once(r, fault, seed, options.seconds) for r in rivals] for seed in options.seeds
        ],
        faults,
        options.jobs,
    )
    for fault, runs in zip(faults, rows, strict=True):
        table.append(measure.medians(runs))
        measure.row(fault, *(f"{t:.2f}".replace("inf", "missed") for t in table[-1]))

    # A miss counts as the limit, which flatters whoever missed.
    ours, *theirs = (
        statistics.geometric_mean(min(t, options.seconds) for t in column)
        for column in zip(*table, strict=True)
    )
    measure.row("geometric mean", *(f"{mean:.2f}" for mean in (ours, *theirs)))
    if "Atheris" not in rivals:
        print("\nAtheris was not measured: this interpreter cannot import it")
    share = ours / min(theirs)
    return measure.conclude(
        [
            ("every fault is found", all(row[0] < float("inf") for row in table)),
            (
                f"{share:.2f} of the better peer's time, of at most {MOST_SHARE}",
                share <= MOST_SHARE,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
