#!/usr/bin/python3
"""Times `grantfence scan` beside ast-grep and Ruff, and on ten times the files.

    bench/scan.py [FOLDER] [--runs N]

FOLDER defaults to $HERMES_CHECKOUT, or else to Python's standard library. Every tool gets the same
copy of its Python files, and all the cores. The peers are installed from conda-forge into the
build folder. It exits 1 if a target is missed.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("GRANTFENCE_BUILD", ROOT / "build")).resolve()
SCAN = [str(BUILD / "bin" / "grantfence"), "scan", "--format", "json"]
PEERS = {"ast-grep": "0.41.0", "ruff": "0.16.9"}
# What the scanner would leave out, and the peers would not.
LEFT_OUT = [".*", "test", "tests", "test_*", "*_test.py", "tests.py", "conftest.py", "venv"]
LEFT_OUT += ["*-packages", "node_modules", "vendor*", "_vendor", "third[_-]party", "dist", "_build"]

MOST_TIMES_AST_GREP = 1.5
MOST_MEGABYTES = 400
MOST_GROWTH = 12


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def peer(name: str) -> str:
    prefix = BUILD / f"{name}-{PEERS[name]}"
    if not (prefix / "bin" / name).exists():
        if shutil.which("micromamba") is None:
            sys.exit(f"install micromamba, or {name} {PEERS[name]} under {prefix}")
        create = ["micromamba", "create", "-q", "-y", "-p", str(prefix), "-c", "conda-forge"]
        subprocess.run([*create, f"{name}={PEERS[name]}"], stdout=sys.stderr, check=True)
    return str(prefix / "bin" / name)


def copy_sources(source: Path, copy: Path) -> list[Path]:
    for path in sorted(source.rglob("*.py")):
        relative = path.relative_to(source)
        parts = map(Path, relative.parts)
        if path.is_file() and not any(part.match(each) for part in parts for each in LEFT_OUT):
            (copy / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy / relative)
    return sorted(copy.rglob("*.py"))


def run(command: list[str]) -> Cost:
    started = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} exited {child.returncode}")
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median([cost[field] for cost in costs]) for field in range(3)))


def measure(commands: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    """Medians. The commands take turns, so that other load falls on them alike."""
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(runs)]
    return {name: median([each[name] for each in rounds]) for name in commands}


def compare(source: Path, scratch: Path, runs: int) -> dict[str, Cost]:
    folder = scratch / "once"
    files = copy_sources(source, folder)
    if not files:
        sys.exit(f"{source}: no Python files")
    report = subprocess.run([*SCAN, str(folder)], stdout=subprocess.PIPE, check=False).stdout
    scanned = json.loads(report)["stats"]["files"]
    if scanned != len(files):
        sys.exit(
            f"the scanner read {scanned} of {len(files)} files, so the times would not compare"
        )
    lines = sum(path.read_bytes().count(b"\n") for path in files)
    print(f"{source}: {len(files)} files, {lines} lines, {len(os.sched_getaffinity(0))} cores")
    for number in range(10):
        shutil.copytree(folder, scratch / "tenfold" / str(number), copy_function=os.link)

    pattern = ["run", "--lang", "python", "--pattern", "os.environ[$KEY] = $VALUE"]
    ruff = [peer("ruff"), "check", "--isolated", "--no-cache"]
    return measure(
        {
            "grantfence, all rules": [*SCAN, str(folder)],
            "ast-grep, one pattern": [peer("ast-grep"), *pattern, str(folder)],
            "Ruff, default rules": [*ruff, str(folder)],
            "grantfence, ten copies": [*SCAN, str(scratch / "tenfold")],
        },
        runs,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    usual = os.environ.get("HERMES_CHECKOUT") or sysconfig.get_path("stdlib")
    parser.add_argument("folder", nargs="?", type=Path, default=usual)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    if not Path(SCAN[0]).exists():
        sys.exit(f"{SCAN[0]} is not built: run scripts/run version")
    with tempfile.TemporaryDirectory() as scratch:
        costs = compare(options.folder, Path(scratch), max(options.runs, 1))

    print("\n| tool | wall s | CPU s | peak MB |\n|---|---|---|---|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:.0f} |")
    ours, ast_grep, _, tenfold = costs.values()
    targets = [
        ("wall time, as a multiple of ast-grep's", ours.wall / ast_grep.wall, MOST_TIMES_AST_GREP),
        ("CPU time, as a multiple of ast-grep's", ours.cpu / ast_grep.cpu, MOST_TIMES_AST_GREP),
        ("wall time for ten copies, as a multiple", tenfold.wall / ours.wall, MOST_GROWTH),
        ("CPU time for ten copies, as a multiple", tenfold.cpu / ours.cpu, MOST_GROWTH),
        ("peak MB", ours.megabytes, MOST_MEGABYTES),
    ]
    print()
    for name, value, most in targets:
        print(f"{name}: {value:.2f} (at most {most}{'' if value <= most else ': MISSED'})")
    return any(value > most for _, value, most in targets)


if __name__ == "__main__":
    sys.exit(main())
