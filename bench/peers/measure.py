"""What the fuzzing benchmarks share: running a program, and printing what it cost."""

import argparse
import json
import math
import os
import resource
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / "bench" / "peers"
BUILD = Path(os.environ.get("GRANTFENCE_BUILD", ROOT / "build")).resolve()
GRANTFENCE = BUILD / "bin" / "grantfence"
# Where grantfence's workers keep their own files.
MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
_FOLDERS = [ROOT / "bench", ROOT / "harness" / "python", os.environ.get("PYTHONPATH")]
PEER_PATH = {"PYTHONPATH": os.pathsep.join(str(folder) for folder in _FOLDERS if folder)}
BUSY_MACHINE = 10  # seconds that one processor second may take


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


def options(description: str | None, seconds: float, meaning: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", type=int, default=5, help="runs behind each median")
    parser.add_argument("--seconds", type=float, default=seconds, help=meaning)
    parser.add_argument("--only", nargs="+", default=[], help="the faults to try, if not all")
    arguments = parser.parse_args()
    arguments.seeds = range(1, arguments.seeds + 1)
    return arguments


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
