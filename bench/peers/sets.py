"""A set of faults, laid out as targets/deep is, and one attempt to find one."""

import contextlib
import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from peers import measure

CORRECT = "correct"
OPTIONS: dict[str, dict[str, Any]] = {
    "--set": {"type": Path, "default": measure.ROOT / "targets" / "deep", "help": "its folder"},
    "--cc-flag": {"action": "append", "default": [], "help": "for its C: --cc-flag=-ljansson"},
}


class Fault(NamedTuple):
    language: str  # "python" or "c"
    name: str
    rule: str = ""
    staged: bool = False


class Attempt(NamedTuple):
    """They sort from best to worst."""

    missed: bool
    cpu: float  # of the whole command
    scenarios: int  # 0 if unknown
    wall: float
    rule: str


def read(folder: Path) -> list[Fault]:
    """Its faults, and then the correct target of each language."""
    if not (folder / "labels.tsv").is_file():
        raise SystemExit(f"{folder} is no set of faults: it has no labels.tsv")
    with open(folder / "labels.tsv", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    faults = [Fault(r["target"], r["fault"], r["rule"], r.get("staged") == "yes") for r in rows]
    return faults + [Fault(name, CORRECT) for name in dict.fromkeys(f.language for f in faults)]


def select(faults: list[Fault], only: list[str]) -> list[Fault]:
    """By name or by language."""
    measure.chosen(dict.fromkeys(word for fault in faults for word in fault[:2]), only)
    return [fault for fault in faults if not only or {fault.language, fault.name} & set(only)]


@contextlib.contextmanager
def built(folder: Path, faults: list[Fault], flags: list[str]) -> Iterator[dict[Fault, str]]:
    """The TARGET of each."""

    def target(fault: Fault) -> str:
        if fault.language == "python":
            return f"{folder.resolve()}/python/adapter.py:{fault.name}"
        output = f"{scratch}/{fault.name}.gf"
        sources = sorted(path.name for path in folder.glob("c/*.c"))
        words = ["cc", "-o", output, *sources, f"-DFAULT_{fault.name.upper()}", *flags]
        if subprocess.run([measure.GRANTFENCE, *words], cwd=folder / "c", stdout=2).returncode:
            raise SystemExit(f"{fault.name} could not be built; --cc-flag adds a library")
        return output

    with tempfile.TemporaryDirectory() as scratch:
        yield {fault: target(fault) for fault in faults}


def attempt(program: Path, *words: object, seed: int, seconds: float) -> Attempt:
    """One command from an empty corpus, up to its first finding."""
    usual = ["--first", "--seed", seed, "--time", seconds, "--python", sys.executable]
    run = measure.run(program, *words, *usual, "--format", "json", limit=seconds + 30)
    report = json.loads(run.output)
    if not report["unconfirmed"]:  # A failure that was not confirmed in time is a miss.
        report = run.report
    rules = [finding["rule"] for finding in report["findings"]]
    return Attempt(not rules, run.cpu, report["stats"]["scenarios"], run.wall, "".join(rules[:1]))
