"""What the fuzzing benchmarks share: running a program, and printing what it cost."""

import argparse
import json
import math
import os
import queue
import resource
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / "bench" / "peers"
BUILD = Path(os.environ.get("GRANTFENCE_BUILD", ROOT / "build")).resolve()
GRANTFENCE = BUILD / "bin" / "grantfence"
# Where grantfence's workers keep their own files.
MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
_FOLDERS = [ROOT / "bench", ROOT / "harness" / "runtime" / "python", os.environ.get("PYTHONPATH")]
PEER_PATH = {
    "PYTHONPATH": os.pathsep.join(str(folder) for folder in _FOLDERS if folder),
    "PYTHONDONTWRITEBYTECODE": "1",
}
BUSY_MACHINE = 10  # seconds that one processor second may take

Result = TypeVar("Result")


class Run(NamedTuple):
    wall: float
    cpu: float  # of the program and all that it started
    status: int
    output: str

    @property
    def report(self) -> Any:
        report = json.loads(self.output)
        if report["errors"]:
            raise SystemExit("\n".join(report["errors"]))
        return report

    @property
    def phase(self) -> Any:
        return self.report["phases"][-1]


def run(*words: object, limit: float, variables: Mapping[str, str] | None = None) -> Run:
    """Runs a program in an empty folder, and kills it after `limit` processor seconds."""
    with tempfile.TemporaryDirectory(dir=MEMORY) as folder, tempfile.TemporaryFile("w+") as output:
        started = time.monotonic()
        process = subprocess.Popen(
            list(map(str, words)),
            cwd=folder,
            env={**os.environ, "HOME": folder, "TMPDIR": folder, **(variables or {})},
            stdout=output,
            stderr=subprocess.DEVNULL,
        )
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (math.ceil(limit),) * 2)
        timer = threading.Timer(limit * BUSY_MACHINE, os.kill, (process.pid, signal.SIGKILL))
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            timer.cancel()
        wall = time.monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Run(wall, usage.ru_utime + usage.ru_stime, process.returncode, output.read())


def fuzz(target: object, seed: int, seconds: float, *more: object) -> Run:
    """A campaign from an empty corpus."""
    words = ["fuzz", target, "--seed", seed, "--time", seconds, "--format", "json", *more]
    return run(GRANTFENCE, *words, limit=seconds + 30)


def faults_of(gateway: str) -> dict[str, str]:
    """The faults that need no preemption, each with its rule."""
    paths = sorted((ROOT / "corpus" / gateway).glob("*.json"))
    paths = [path for path in paths if '"pause"' not in path.read_text()]
    return {path.stem: json.loads(path.read_text())["about"]["rule"] for path in paths}


def options(
    description: str | None,
    seconds: float,
    meaning: str,
    more: Mapping[str, Mapping[str, Any]] | None = None,
    seeds: int = 5,
) -> argparse.Namespace:
    """`more` holds the benchmark's own options, as arguments for add_argument()."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", type=int, default=seeds, help="runs behind each figure")
    parser.add_argument("--seconds", type=float, default=seconds, help=meaning)
    parser.add_argument("--only", nargs="+", default=[], help="the rows to measure, if not all")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    for name, details in (more or {}).items():
        parser.add_argument(name, **details)
    arguments = parser.parse_args()
    if arguments.seeds < 1 or not 1 <= arguments.jobs <= len(os.sched_getaffinity(0)):
        parser.error("--seeds and --jobs start at 1, and each job needs a processor")
    arguments.seeds = range(1, arguments.seeds + 1)
    return arguments


def chosen(known: Iterable[str], only: list[str]) -> list[str]:
    names = list(known)
    if unknown := [name for name in only if name not in names]:
        raise SystemExit(f'there is no "{unknown[0]}" (there are: {", ".join(names)})')
    return only or names


def each(
    work: Callable[[Any], Result], items: Iterable[Any], jobs: int
) -> Generator[Result, None, None]:
    """The results, in order. Each job and all that it starts keep to processors of their own."""
    processors = sorted(os.sched_getaffinity(0))
    shares: queue.SimpleQueue[list[int]] = queue.SimpleQueue()
    for job in range(jobs):
        shares.put(processors[job::jobs])
    with ThreadPoolExecutor(
        jobs, initializer=lambda: os.sched_setaffinity(0, shares.get())
    ) as pool:
        yield from pool.map(work, items)


def medians(runs: Iterable[Iterable[float]]) -> list[float]:
    """Of each column."""
    return [statistics.median_low(column) for column in zip(*runs, strict=True)]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def header(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def conclude(targets: Iterable[tuple[str, bool]]) -> int:
    """Prints whether each target is met, and returns the exit status."""
    print(f"\n{os.cpu_count()} processors; load {os.getloadavg()[1]:.1f} over five minutes")
    missed = False
    for claim, holds in targets:
        print("met:   " if holds else "MISSED:", claim)
        missed |= not holds
    return int(missed)
