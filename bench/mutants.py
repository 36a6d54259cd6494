"""Mutants of the boundary code of both gateways, and of $HERMES_CHECKOUT, whose faults are mended.

Each gets one `check --first` from an empty corpus for each seed, until one finds it. A mutant that
stops the check with status 2, as a failed positive control does, is counted apart as noticed. The
rate leaves out the survivors in peers/equivalent.tsv, which were read and model-labelled; every
other survivor counts as a miss. --only takes subjects and the ids of mutants.
"""

import csv
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from peers import measure
from peers.mutate import Mutant, mutants_of

LEAST_FOUND = 0.95
C_FLAGS = ["-D_GNU_SOURCE"]
C_FILES = "access cache catalog config dispatch file_loop gate grant guard kernel offer request"
C_FILES += " scope session socket_loop spool"
HERMES_FILE = "tools/code_execution_tool.py"
HERMES_WHOLE = ("_rpc_server_loop", "_rpc_poll_loop", "generate_hermes_tools_module")
HERMES_GRANTS = ("execute_code", "_execute_remote", "_sandbox_failure_hint")


class Subject(NamedTuple):
    name: str
    root: Path
    files: list[str]


class Outcome(NamedTuple):
    kind: str  # "found", "noticed" or "survived"
    detail: str


def subjects() -> list[Subject]:
    targets, checkout = measure.ROOT / "targets", os.environ.get("HERMES_CHECKOUT")
    python = [f"gateway/{name}.py" for name in ("grants", "profiles", "rpc", "tools")]
    return [
        Subject("gateway", targets / "gateway", [f"src/{name}.c" for name in C_FILES.split()]),
        Subject("pygateway", targets / "pygateway", python),
        *([Subject("hermes", Path(checkout).resolve(), [HERMES_FILE])] if checkout else []),
    ]


def is_boundary(mutant: Mutant) -> bool:
    """Of Hermes: its two loops, its stubs, and the lines that work out a script's tools."""
    if mutant.file != HERMES_FILE or mutant.function in HERMES_WHOLE:
        return True
    return mutant.function in HERMES_GRANTS and "_tools" in mutant.old


def cc(*words: object) -> None:
    subprocess.run(
        [measure.GRANTFENCE, "cc", *map(str, words), *C_FLAGS, "-w"], check=True, stdout=2
    )


def compile_once(subject: Subject, folder: Path) -> dict[str, Path]:
    """The objects of a C subject, by source."""
    sources = [subject.root / "adapter.c", *subject.root.glob("src/*.c")]
    objects = {str(s.relative_to(subject.root)): folder / f"{s.stem}.gfo" for s in sources}
    for source, output in objects.items():
        cc("-c", "-o", output, subject.root / source)
    return objects


def prepare(subject: Subject, objects: dict[str, Path], mutant: Mutant | None, copy: Path) -> str:
    """Returns the TARGET."""
    unneeded = shutil.ignore_patterns(".git", "node_modules", "tests", "faults", "website")
    shutil.copytree(subject.root, copy, ignore=unneeded)
    if mutant:
        (copy / mutant.file).write_bytes(mutant.source)
    if subject.name == "hermes":
        return f"{measure.PEERS}/mended.py:{copy}"
    if subject.name == "pygateway":
        return f"{copy}/adapter.py"
    inputs = objects | ({mutant.file: copy / mutant.file} if mutant else {})
    cc("-o", copy / "built.gf", *inputs.values(), "-ljansson")
    return f"{copy}/built.gf"


def check(
    subject: Subject, objects: dict[str, Path], options: Namespace, mutant: Mutant | None
) -> Outcome:
    scenarios = 0
    with tempfile.TemporaryDirectory() as folder:
        target = prepare(subject, objects, mutant, Path(folder, subject.name))
        words = ["check", target, "--no-scan", "--first", "--runs", options.runs]
        words += ["--time", options.seconds, "--python", sys.executable, "--format", "json"]
        for seed in options.seeds:
            run = measure.run(
                measure.GRANTFENCE, *words, "--seed", seed, limit=options.seconds + 30
            )
            if run.status not in (0, 1, 2):
                raise SystemExit(f"check ended with status {run.status} on {mutant and mutant.id}")
            report = json.loads(run.output)
            scenarios += report["stats"]["scenarios"]
            if run.status == 2:
                return Outcome("noticed", "".join(report["errors"][:1]).partition("\n")[0])
            if run.status == 1:
                return Outcome("found", f"{report['findings'][0]['rule']}, {scenarios} scenarios")
    return Outcome("survived", f"{scenarios} scenarios")


def sample(subject: Subject, options: Namespace) -> tuple[list[Mutant], int]:
    """And how many there are. A larger sample holds every smaller one of its seed."""
    every = [m for file in subject.files for m in mutants_of(subject.root, file, C_FLAGS)]
    every = list(filter(is_boundary, every))
    if options.only and subject.name not in options.only:
        return [mutant for mutant in every if mutant.id in options.only], len(every)
    every.sort(key=lambda mutant: random.Random(f"{options.sample_seed} {mutant.id}").random())
    return every[: options.sample or None], len(every)


def measure_subject(subject: Subject, options: Namespace, equivalent: set[str]) -> Counter[str]:
    mutants, total = sample(subject, options)
    counts = Counter(made=total, tried=len(mutants))
    if not mutants:
        return counts
    with tempfile.TemporaryDirectory() as folder:
        objects = compile_once(subject, Path(folder)) if subject.name == "gateway" else {}
        run = partial(check, subject, objects, options)
        if (unchanged := run(None)).kind != "survived":
            raise SystemExit(f"{subject.name} does not pass as it is: {unchanged.detail}")
        results = measure.each(
            lambda mutant: Outcome("equivalent", "") if mutant.id in equivalent else run(mutant),
            mutants,
            options.jobs,
        )
        for mutant, (kind, detail) in zip(mutants, results, strict=True):
            counts[kind] += 1
            if kind == "survived" or options.verbose:
                place = f"{subject.name}/{mutant.file}:{mutant.line} {mutant.function}"
                print(f"{mutant.id} {place}, {mutant.kind}: {kind} ({detail})")
            if kind == "survived":
                for sign, text in (("-", mutant.old), ("+", mutant.new)):
                    print(*(f"    {sign}{line}" for line in text.splitlines()), sep="\n")
    return counts


def main() -> int:
    more: dict[str, dict[str, Any]] = {
        "--sample": {"type": int, "default": 60, "help": "mutants of each subject; 0 for all"},
        "--sample-seed": {"type": int, "default": 1, "help": "picks them"},
        "--runs": {"type": int, "default": 5000, "help": "scenarios for each search"},
        "--verbose": {"action": "store_true", "help": "list every mutant"},
        "--recheck": {"action": "store_true", "help": "run those labelled equivalent too"},
    }
    options = measure.options(__doc__, 60, "that one check may take", more, seeds=1)
    with open(measure.PEERS / "equivalent.tsv", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        equivalent = set() if options.recheck else {row["id"] for row in rows}
    if not os.environ.get("HERMES_CHECKOUT"):
        print("Hermes is skipped: HERMES_CHECKOUT is not set")
    named = [subject for subject in subjects() if subject.name in options.only]
    wanted = named if len(named) == len(options.only) > 0 else subjects()
    table = {subject.name: measure_subject(subject, options, equivalent) for subject in wanted}
    if not any(counts["tried"] for counts in table.values()):
        raise SystemExit(f"no subject or mutant is named {' or '.join(options.only)}")

    print()
    columns = ("made", "tried", "noticed", "equivalent", "found", "survived")
    measure.header("subject", *columns)
    claims = []
    for name, counts in table.items():
        measure.row(name, *(counts[column] for column in columns))
        if real := counts["found"] + counts["survived"]:
            share = counts["found"] / real
            claim = f"{name}: {share:.0%} of {real} are found, of at least {LEAST_FOUND:.0%}"
            claims.append((claim, share >= LEAST_FOUND))
    return measure.conclude(claims)


if __name__ == "__main__":
    sys.exit(main())
