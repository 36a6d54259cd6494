"""No files of the runtime or the drivers call or include each other in a circle."""

import graphlib
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

FOLDERS = ("harness/runtime/", "harness/driver/")


def part_of(path):
    """A source file and its header are one part."""
    return str(Path(path).with_suffix(""))


def object_files(grantfence):
    for entry in json.loads((grantfence.build / "compile_commands.json").read_text()):
        source = entry["file"].removeprefix(f"{grantfence.repository}/")
        built = Path(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])
        if source.startswith(FOLDERS) and built.exists():
            yield part_of(source), built


def calls(grantfence):
    definers, used = {}, defaultdict(set)
    for part, built in object_files(grantfence):
        listing = subprocess.check_output(["nm", "-P", "-g", built], text=True)
        for name, kind, *_ in map(str.split, listing.splitlines()):
            if kind == "U":
                used[part].add(name)
            elif kind != "w":
                definers[name] = part
    return {(part, definers[name]) for part in used for name in used[part] & definers.keys()}


def includes(grantfence, *folders):
    return {
        (part_of(path.relative_to(grantfence.repository)), part_of(header))
        for folder in folders
        for path in (grantfence.repository / folder).rglob("*.[ch]")
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
    }


def find_circle(edges):
    graph = graphlib.TopologicalSorter()
    for user, used in edges:
        if user != used:
            graph.add(user, used)
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_no_files_call_or_include_each_other_in_a_circle(grantfence):
    edges = calls(grantfence)
    assert ("harness/runtime/executor", "harness/runtime/scheduler") in edges
    assert find_circle(edges | includes(grantfence, *FOLDERS)) is None
    assert find_circle(edges | {("harness/runtime/pool", "harness/runtime/executor")})


def test_triage_sees_only_the_interface_of_the_drivers(grantfence):
    used = {header for _, header in includes(grantfence, "harness/triage")}
    assert {header for header in used if header.startswith(FOLDERS)} == {"harness/driver/driver"}


@pytest.mark.parametrize(
    ("file", "header", "allowed"),
    [
        ("harness/model/x.c", "base/text.h", True),
        ("harness/model/x.c", "base/file.h", False),
        ("harness/driver/x.c", "harness/runtime/protocol/channel.h", True),
        ("harness/driver/x.c", "harness/runtime/executor.h", False),
        ("tsan/alarms/x.c", "harness/model/trace.h", False),
        ("scan/rules/x.c", "harness/model/trace.h", False),
        ("targets/x/x.c", "base/text.h", False),
    ],
)
def test_the_layout_check_refuses_a_forbidden_include(grantfence, file, header, allowed):
    grantfence.write(file, f'#include "{header}"\n')
    command = [grantfence.repository / "scripts/layout", grantfence.folder]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, f"{file}:1:" in done.stdout) == (int(not allowed), not allowed)
