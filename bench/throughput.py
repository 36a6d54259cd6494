"""Requests a second on the C gateway beside a bare libFuzzer loop, and two jobs against one.

The loop sends well-formed requests. --only takes transports and engines.
"""

import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from peers import measure

GATEWAY = measure.ROOT / "targets" / "gateway"
TRANSPORTS = ("socket", "file")
ENGINES = ("libfuzzer", "afl")
RUNS = 10_000
BARE_RUNS = 100_000  # about as many requests
LEAST_SHARE = 0.7
LEAST_GAIN = 1.7


def build_with_only(transport: str, folder: Path) -> Path:
    """The correct gateway on one transport, without the step that needs a process of its own."""
    policy = (GATEWAY / "policy.h").read_text().replace('["socket", "file"]', f'["{transport}"]')
    adapter = (GATEWAY / "adapter.c").read_text().replace(".settings = settings,", "")
    (folder / "policy.h").write_text(policy)
    (folder / "adapter.c").write_text(adapter)
    words = ["cc", "-o", folder / transport, folder / "adapter.c", *GATEWAY.glob("src/*.c")]
    words += [f"-I{GATEWAY}", "-D_GNU_SOURCE", "-ljansson"]
    subprocess.run([measure.GRANTFENCE, *map(str, words)], check=True, stdout=sys.stderr)
    return folder / transport


def bare_rate(transport: str, seed: int) -> float:
    words = [f"-seed={seed}", f"-runs={BARE_RUNS}", "-detect_leaks=0"]
    variables = {"RPC_FOLDER": "."} if transport == "file" else {}
    run = measure.run(measure.BUILD / "bench" / "bare-peer", *words, limit=300, variables=variables)
    if run.status != 0:
        raise SystemExit(f"the bare loop ended with status {run.status}")
    return BARE_RUNS / run.cpu


def campaign(target: object, seed: int, runs: int, *more: object) -> measure.Run:
    words = ["fuzz", target, "--seed", seed, "--runs", runs, "--format", "json", *more]
    return measure.run(measure.GRANTFENCE, *words, limit=300)


def our_rate(target: Path, seed: int) -> float:
    """The occasional reset counts against it, and start-up does not."""
    start_up, run = campaign(target, seed, 1), campaign(target, seed, RUNS)
    return float(run.phase["requests"] / (run.cpu - start_up.cpu))


def both_rates(target: Path, seed: int) -> tuple[float, float]:
    return our_rate(target, seed), bare_rate(target.name, seed)


def reset_milliseconds(seed: int) -> float:
    """The processor time that a scenario takes when it runs in a new process."""
    run = campaign("gateway", seed, 400)
    return float(1000 * run.phase["reset_seconds"] / run.phase["resets"] * run.cpu / run.wall)


def job_rates(engine: str, jobs: int, seed: int, seconds: float) -> tuple[float, float]:
    run = measure.fuzz("gateway", seed, seconds, "--engine", engine, "--jobs", jobs)
    return run.phase["scenarios"] / run.phase["seconds"], run.phase["scenarios"] / run.cpu


def main() -> int:
    options = measure.options(__doc__, 10, "that one job and two run for")
    rows = measure.chosen(TRANSPORTS + ENGINES, options.only)
    targets = []
    print("Median requests a processor second\n")
    measure.header("transport", "grantfence", "bare libFuzzer")
    with tempfile.TemporaryDirectory() as name:
        for transport in (row for row in rows if row in TRANSPORTS):
            rates = partial(both_rates, build_with_only(transport, Path(name)))
            ours, bare = measure.medians(measure.each(rates, options.seeds, options.jobs))
            measure.row(transport, f"{ours:,.0f}", f"{bare:,.0f}")
            claim = (
                f"{transport}: {ours / bare:.2f} of the bare loop's rate, of at least {LEAST_SHARE}"
            )
            targets.append((claim, ours / bare >= LEAST_SHARE))

    reset = statistics.median(map(reset_milliseconds, options.seeds))
    print(f"\nA scenario that needs a reset takes {reset:.1f} ms")

    print("\nMedian scenarios a second (and a processor second)\n")
    measure.header("engine", "one job", "two jobs")
    for engine in (row for row in rows if row in ENGINES):
        runs = [
            (
                *job_rates(engine, 1, seed, options.seconds),
                *job_rates(engine, 2, seed, options.seconds),
            )
            for seed in options.seeds
        ]
        one, one_cpu, two, two_cpu = measure.medians(runs)
        measure.row(engine, f"{one:,.0f} ({one_cpu:,.0f})", f"{two:,.0f} ({two_cpu:,.0f})")
        claim = f"{engine}: two jobs run {two / one:.2f} times as many, of at least {LEAST_GAIN}"
        targets.append((claim, two / one >= LEAST_GAIN))
    return measure.conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
