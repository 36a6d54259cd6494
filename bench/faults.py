"""Times each fault of the C gateway from an empty corpus, on our engines and plain libFuzzer."""

import statistics
import sys
from typing import NamedTuple

from peers import measure

RUNS = 10_000  # after which a fault counts as missed
MOST_SECONDS = 5
MOST_SHARE = 1 / 5
RIVALS = {
    "libFuzzer": (measure.GRANTFENCE, "libfuzzer"),
    "AFL++": (measure.GRANTFENCE, "afl"),
    "plain libFuzzer": (measure.BUILD / "bench" / "bytes-peer", "libfuzzer"),
}


class Cost(NamedTuple):
    cpu: float  # of the whole command: start-up, controls, shrinking and confirming too
    wall: float
    scenarios: float
    found: bool


def try_once(rival: str, fault: str, seed: int, limit: float) -> Cost:
    program, engine = RIVALS[rival]
    words = ["fuzz", f"gateway:{fault}", "--first", "--engine", engine, "--seed", seed]
    run = measure.run(program, *words, "--runs", RUNS, "--format", "json", limit=limit)
    return Cost(run.cpu, run.wall, run.phase["scenarios"], bool(run.report["findings"]))


def middle(rival: str, fault: str, seeds: range, limit: float) -> Cost:
    """Once most seeds have missed, the median is no less than the cheapest of those."""
    costs: list[Cost] = []
    for seed in seeds:
        costs.append(try_once(rival, fault, seed, limit))
        if len(misses := [cost for cost in costs if not cost.found]) > len(seeds) // 2:
            return min(misses)
    cpu, wall, scenarios, _ = measure.medians(costs)
    return Cost(cpu, wall, scenarios, found=True)


def main() -> int:
    options = measure.options(__doc__, 120, "that one command may take")
    table: dict[str, list[Cost]] = {rival: [] for rival in RIVALS}
    print("Median processor seconds for the whole command (scenarios run)\n")
    measure.header("fault", *RIVALS)
    faults = measure.chosen(measure.faults_of("gateway"), options.only)
    rows = measure.each(
        lambda fault: [middle(rival, fault, options.seeds, options.seconds) for rival in RIVALS],
        faults,
        options.jobs,
    )
    for fault, costs in zip(faults, rows, strict=True):
        for rival, cost in zip(RIVALS, costs, strict=True):
            table[rival].append(cost)
        cells = (
            f"{c.cpu:.2f} ({c.scenarios:.0f})" if c.found else f"missed in {c.cpu:.2f}"
            for c in costs
        )
        measure.row(fault, *cells)

    means = {
        field: [statistics.geometric_mean(getattr(c, field) for c in table[r]) for r in RIVALS]
        for field in ("cpu", "wall", "scenarios")
    }
    measure.row("geometric mean", *(f"{mean:.2f}" for mean in means["cpu"]))
    measure.row("by the clock", *(f"{mean:.2f}" for mean in means["wall"]))
    measure.row("of the scenarios", *(f"{mean:.0f}" for mean in means["scenarios"]))
    ours = table["libFuzzer"] + table["AFL++"]
    slowest = max(cost.wall for cost in ours)
    share = means["cpu"][0] / means["cpu"][2]  # A miss counts as the time that it was given.
    return measure.conclude(
        [
            ("every fault is found on each engine", all(cost.found for cost in ours)),
            (
                f"the slowest takes {slowest:.2f} s by the clock, of {MOST_SECONDS}",
                slowest < MOST_SECONDS,
            ),
            (
                f"{share:.2f} of plain libFuzzer's time, of at most {MOST_SHARE}",
                share <= MOST_SHARE,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
