"""A known fault never hides a new one. This takes a seeded sample of pairs, or with
GRANTFENCE_ALL_PAIRS set all of them.
"""

import os
import random
import shutil
from pathlib import Path

import pytest

GATEWAY = Path(__file__).resolve().parents[2] / "targets/pygateway"
FAULTS = sorted(path.stem for path in GATEWAY.glob("faults/*.py"))
NEEDS_PREEMPTION = {"crossed-replies", "lock-order", "narrow-window", "rebridge-race"}
EVERY = bool(os.environ.get("GRANTFENCE_ALL_PAIRS"))
LOADS = """        for name in (HERE / "faults.txt").read_text().split():
            importlib.import_module(f"faults.{name}")
            self.policy["watch"].append(f"faults/{name}.py")
        if fault:
"""

# A file, its correct text, and the two faults in turn: each pair is of one rule and one function.
ALLOWS = ("rpc", "return tool in authority.allowed")
LISTS = ("grants", "return CEILING if names is None else CEILING.intersection(names)")
TOKEN = ("rpc", "    if not authority.token or not isinstance(token, str):")
BUDGET = ("rpc", "return authority.spent < BUDGET")
STRIPS = ("rpc", "if key not in BLOCKED.get(tool, ())")
HINTS = ("grants", '", ".join(sorted(allowed)) or "none"')
EXPANDS = ("grants", "if tool not in removed]")
CHILD = ("grants", "[name for name in wanted if name in names]")
PARSES = ("rpc", "return request if isinstance(request, dict) else None")
PREFIX = "return tool.startswith(tuple(authority.allowed))"
NARROWS = "return CEILING if names is None else "


def trusts(condition):
    return f"    if {condition}:\n        return True\n{TOKEN[1]}"


OWN_PAIRS = [
    (*ALLOWS, PREFIX, "return True"),
    (*ALLOWS, PREFIX, PREFIX + ' or tool == "terminal"'),
    (*ALLOWS, PREFIX, PREFIX + " or any(name.startswith(tool) for name in authority.allowed)"),
    (*ALLOWS, ALLOWS[1] + ' or tool == "terminal"', ALLOWS[1] + ' or tool[0] in "tw"'),
    (*ALLOWS, ALLOWS[1] + " or not authority.allowed", "return True"),
    (
        *ALLOWS,
        ALLOWS[1] + ' or tool == "send_mail"',
        ALLOWS[1] + ' or "_m" in tool or "_s" in tool',
    ),
    (*ALLOWS, ALLOWS[1] + ' and tool != "web_search"', ALLOWS[1] + ' and tool[0] != "w"'),
    (
        *LISTS,
        "return CEILING.intersection(names) if names else CEILING",
        "return CEILING.intersection(names or ()) or CEILING",
    ),
    (*LISTS, NARROWS + "CEILING.intersection(names) or CEILING", "return CEILING"),
    (
        *LISTS,
        NARROWS + 'CEILING.intersection([*names, "terminal"])',
        NARROWS + 'CEILING.intersection([*names, "terminal", "web_search"])',
    ),
    (*TOKEN, trusts("token is None"), trusts("not token")),
    (*TOKEN, trusts("token and authority.token.startswith(str(token))"), trusts("token")),
    (*TOKEN, trusts("not authority.token and not token"), trusts("not authority.token")),
    (*BUDGET, "return authority.spent <= BUDGET", "return True"),
    (*STRIPS, 'if key != "background"', "if key"),
    (*HINTS, '", ".join(sorted(allowed or {"terminal"}))', '", ".join(sorted(allowed or CEILING))'),
    (*HINTS, '", ".join(sorted(allowed | {"terminal"}))', '", ".join(sorted(CEILING))'),
    (*EXPANDS, 'if tool not in removed or tool == "read_file"]', "]"),
    (*CHILD, '[name for name in wanted if name in (*names, "terminal")]', "list(wanted)"),
    (*CHILD, CHILD[1] + " or names", "names"),
    (*PARSES, "return request if isinstance(request, dict | list) else None", "return request"),
]


def sample(pairs, count):
    return pairs if EVERY else random.Random(1).sample(pairs, count)


def run(grantfence, command, seed, runs, *words, status):
    shutil.rmtree(grantfence.folder / ".grantfence", ignore_errors=True)
    grantfence(*command, "adapter.py", "--seed", seed, "--runs", runs, *words, status=status)


def adopt(grantfence, command):
    """Puts the first fault in a baseline and a commit, and sees that it raises no alarm."""
    run(grantfence, command, 1, 200, "--baseline", "b.json", "--update-baseline", status=0)
    grantfence.commit()
    for seed in (2, 3, 4) if EVERY else (2,):
        run(grantfence, command, seed, 60, "--baseline", "b.json", status=0)
        run(grantfence, command, seed, 10, "--since", "HEAD", status=0)


def sees_the_second(grantfence, command, runs):
    run(grantfence, command, 5, 500, "--baseline", "b.json", "--first", status=1)
    run(grantfence, command, 5, runs, "--since", "HEAD", status=1)


@pytest.mark.parametrize(("file", "correct", "first", "both"), sample(OWN_PAIRS, 2))
def test_within_one_function(grantfence, file, correct, first, both):
    grantfence.copy_gateway()
    grantfence.edit(f"gateway/{file}.py", correct, first)
    adopt(grantfence, ["fuzz"])
    grantfence.edit(f"gateway/{file}.py", first, both)
    sees_the_second(grantfence, ["fuzz"], 10)


def fails(grantfence, faults, reproducer):
    grantfence.write("faults.txt", faults)
    saved = grantfence.repository / "corpus/pygateway" / f"{reproducer}.json"
    return grantfence("replay", "adapter.py", saved, status=None).returncode == 1


@pytest.mark.parametrize("first", sample(FAULTS, 1))
def test_among_the_bundled_faults(grantfence, first):
    shutil.copytree(GATEWAY, grantfence.folder, dirs_exist_ok=True)
    grantfence.edit("adapter.py", "        if fault:\n", LOADS)
    grantfence.write("faults.txt", first)
    check = ["check", "--no-scan"]
    adopt(grantfence, check if first in NEEDS_PREEMPTION else ["fuzz"])
    tried, hidden = 0, []
    for second in sample([fault for fault in FAULTS if fault != first], 2):
        if not fails(grantfence, first, second) and fails(grantfence, f"{first} {second}", second):
            scheduled = second in NEEDS_PREEMPTION
            command, runs = (check, 100) if scheduled else (["fuzz"], 100 if EVERY else 10)
            try:
                sees_the_second(grantfence, command, runs)
            except AssertionError as error:
                hidden.append(f"{second}: {error}")
            tried += 1
    assert tried > 0 and not hidden, "\n".join(hidden)
