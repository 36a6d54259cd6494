"""Times each fault of the C gateway from an empty corpus, on our engines and plain libFuzzer."""

import statistics
import sys
from typing import NamedTuple

from peers import measure

MOST_SECONDS = 5
MOST_SHARE = 1 / 5
RIVALS = {
    "libFuzzer": (measure.GRANTFENCE, "libfuzzer"),
    "AFL++": (measure.GRANTFENCE, "afl"),
    "plain libFuzzer": (measure.BUILD / "bench" / "bytes-peer", "libfuzzer"),
}


class Cost(NamedTuple):
    wall: float  # of the whole command
    search: float  # without start-up, controls, shrinking and confirming
    scenarios: float
    found: bool


def try_once(rival: str, fault: str, seed: int, limit: float) -> Cost:
    program, engine = RIVALS[rival]
    run = measure.fuzz(
        f"gateway:{fault}", seed, limit, "--first", "--engine", engine, program=program
    )
    search = run.phase["seconds"] - run.phase["shrink_seconds"]
    return Cost(run.wall, search, run.phase["scenarios"], bool(run.report["findings"]))


def middle(costs: list[Cost]) -> Cost:
    wall, search, scenarios, found = map(statistics.median_low, zip(*costs, strict=True))
    return Cost(wall, search, scenarios, bool(found))


def main() -> int:
    options = measure.options(__doc__, 20, "after which a fault counts as missed")
    table: dict[str, list[Cost]] = {rival: [] for rival in RIVALS}
    print("Median seconds for the whole command (scenarios run)\n")
    measure.header("fault", *RIVALS)
    for fault in options.only or measure.faults_of("gateway"):
        runs = [
            [try_once(r, fault, seed, options.seconds) for r in RIVALS] for seed in options.seeds
        ]
        costs = [middle(list(column)) for column in zip(*runs, strict=True)]
        for rival, cost in zip(RIVALS, costs, strict=True):
            table[rival].append(cost)
        cells = (f"{c.wall:.2f} ({c.scenarios})" if c.found else "missed" for c in costs)
        measure.row(fault, *cells)

    means = {
        field: [statistics.geometric_mean(getattr(c, field) for c in table[r]) for r in RIVALS]
        for field in ("wall", "search", "scenarios")
    }
    measure.row("geometric mean", *(f"{mean:.3f}" for mean in means["wall"]))
    measure.row("of the search alone", *(f"{mean:.3f}" for mean in means["search"]))
    measure.row("of the scenarios", *(f"{mean:.0f}" for mean in means["scenarios"]))
    ours = table["libFuzzer"] + table["AFL++"]
    slowest = max(cost.wall for cost in ours)
    shares = {field: values[0] / values[2] for field, values in means.items()}
    return measure.conclude(
        [
            ("every fault is found on each engine", all(cost.found for cost in ours)),
            (f"the slowest takes {slowest:.2f} s, of {MOST_SECONDS}", slowest < MOST_SECONDS),
            (
                f"{shares['wall']:.2f} of plain libFuzzer's time, of at most {MOST_SHARE} "
                f"({shares['search']:.2f} in the search alone)",
                shares["wall"] <= MOST_SHARE,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
