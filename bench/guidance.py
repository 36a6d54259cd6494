"""Scenarios to each staged fault, guided and blind, on each engine.

Blind is the same command, seeds, generator and mutator, with the target's coverage and comparisons
hidden (peers/blind.c). A blind miss counts as the scenarios that it ran, so its ratio is a bound.
--only takes any fault of the set, staged or not.
"""

import statistics
import sys
from typing import Any

from peers import measure, sets

ENGINES = ["libfuzzer", "afl"]
PROGRAMS = {"guided": measure.GRANTFENCE, "blind": measure.BUILD / "bench" / "blind-peer"}
MOST_SHARE = 1 / 10


def main() -> int:
    more: dict[str, dict[str, Any]] = {
        "--runs": {"type": int, "default": 100_000, "help": "scenarios for each attempt"},
        "--engines": {"nargs": "+", "choices": ENGINES, "default": ENGINES, "help": "if not both"},
    }
    options = measure.options(__doc__, 60, "for each attempt", sets.OPTIONS | more)
    faults = [fault for fault in sets.read(options.set) if fault.name != sets.CORRECT]
    faults = [f for f in sets.select(faults, options.only) if f.staged or f.name in options.only]
    if not faults:
        raise SystemExit('no fault has "yes" under "staged" in labels.tsv: name some with --only')

    def median(engine: str, fault: sets.Fault, side: str) -> tuple[bool, int]:
        """Whether it missed, and its scenarios. It stops once most seeds have missed."""
        words = ["fuzz", targets[fault], "--engine", engine, "--runs", options.runs]
        results: list[tuple[bool, int]] = []
        for seed in options.seeds:
            if sum(missed for missed, _ in results) <= len(options.seeds) // 2:
                attempt = sets.attempt(PROGRAMS[side], *words, seed=seed, seconds=options.seconds)
                results.append((attempt.missed, attempt.scenarios))
        misses = [result for result in results if result[0]]
        middle = len(options.seeds) // 2
        return min(misses) if len(misses) > middle else sorted(results)[middle]

    print("Median scenarios\n")
    measure.header("engine", "fault", *PROGRAMS, "ratio")
    claims = []
    with sets.built(options.set, faults, options.cc_flag) as targets:
        for engine in options.engines:
            tasks = [(engine, fault, side) for fault in faults for side in PROGRAMS]
            results = list(measure.each(lambda task: median(*task), tasks, options.jobs))
            shares, lost = [], False
            for fault, guided, blind in zip(faults, results[::2], results[1::2], strict=True):
                shares.append(guided[1] / blind[1])
                lost |= guided[0]
                cells = (f"{'missed in ' * missed}{count:,}" for missed, count in (guided, blind))
                ratio = "" if guided[0] else f"{'under ' * blind[0]}{shares[-1]:.3f}"
                measure.row(engine, fault.name, *cells, ratio)
            share = statistics.geometric_mean(shares)
            claims += [
                (f"{engine}: the guided search finds each", not lost),
                (
                    f"{engine}: {share:.3f} of the blind scenarios, of at most {MOST_SHARE}",
                    share <= MOST_SHARE,
                ),
            ]
    return measure.conclude(claims)


if __name__ == "__main__":
    sys.exit(main())
