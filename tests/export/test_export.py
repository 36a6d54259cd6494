"""An exported test must fail on the faulty gateway and pass on the correct one."""

import os
import shutil
import subprocess
import sys

import pytest


def execute(grant, *requests, **more):
    return {"do": "execute", "grant": grant, "transport": "socket", "requests": requests} | more


def settings(profile, **more):
    return {"do": "settings", "profile": profile} | more


def resolve(*names, **more):
    return {"do": "resolve", "grant": names} | more


B = {"session": "B", "thread": 2}
PROFILES = {"launch": {}, "p1": {"backend": "docker"}, "p2": {"backend": "ssh"}}
ODD = {"undeclared": "??/ */ \"'\\\\ \\xff\\x00 \\xc3\\xa9"}
# For each fault that both bundled gateways have, steps that show it.
SHOWS = {
    "empty-grant": [execute([], "terminal", ODD)],
    "wide-hint": [{"do": "offer", "grant": []}],
    "global-names": [
        resolve("read_file"),
        resolve("terminal", **B),
        execute("session", "terminal"),
    ],
    "empty-token": [
        execute(["terminal"], {"tool": "terminal", "token": "empty"}, empty_token=True)
    ],
    "budget-off-by-one": [execute(["terminal"], {"tool": "terminal", "times": 9})],
    "blocked-argument": [
        execute(["terminal"], {"tool": "terminal", "blocked": ["pty"]}, transport=transport)
        for transport in ("socket", "file")
    ],
    "non-object-request": [execute(["terminal"], {"raw": "[]"}, "terminal")],
    "reply-failure-replay": [
        execute(["terminal"], {"tool": "terminal", "inject": "reply_fails"}, transport="file")
    ],
    "revoke-misses-cache": [
        resolve("read_file", "terminal"),
        execute("session", "terminal"),
        resolve("terminal") | {"do": "revoke"},
        execute("session", "terminal", "read_file"),
    ],
    "no-restore": [
        resolve("read_file", "terminal"),
        execute(["read_file"], "read_file", do="delegate", child_fails=True),
        execute("session", "terminal"),
    ],
    "one-shot-bridge": [settings("p1"), settings("p2", **B)],
}


def export(grantfence, target, steps, output):
    profiles = {"profiles": PROFILES} if steps[0]["do"] == "settings" else {}
    scenario = grantfence.scenario("scenario.json", *steps, **profiles)
    return grantfence("export", target, scenario, "-o", output).stdout


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, timeout=100, **options)


def play(grantfence, name="test_it.py"):
    return run(sys.executable, "-B", name, cwd=grantfence.folder)


@pytest.mark.parametrize("fault", SHOWS)
def test_a_python_test_tells_the_fault_from_its_fix(grantfence, fault):
    assert "fails" in export(grantfence, f"pygateway:{fault}", SHOWS[fault], "test_it.py")
    assert "AssertionError" in play(grantfence).stderr
    grantfence.edit("test_it.py", f', "{fault}"', "")
    assert (done := play(grantfence)).returncode == 0, done.stderr


def build(grantfence):
    home = grantfence.build / "lib/grantfence"
    flags = [f"-I{home}/include", f"-L{home}", f"-Wl,-rpath,{home}", "-lgrantfence-stage"]
    strict = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
    done = run("clang", *strict, "test_it.c", *flags, "-lcmocka", cwd=grantfence.folder)
    assert done.returncode == 0, done.stderr
    return grantfence.folder / "a.out"


# Those left out need no assertion that another does not.
C_SHOWS = {f: SHOWS[f] for f in SHOWS if f not in ("global-names", "empty-token", "no-restore")} | {
    "shared-session-id": [resolve("terminal"), resolve(**B), execute("session", "terminal")],
    "long-name-overflow": [execute(["terminal"], {"undeclared": "x" * 5000})],
}


@pytest.mark.parametrize("fault", C_SHOWS)
def test_a_c_test_tells_the_fault_from_its_fix(grantfence, fault):
    assert "fails" in export(grantfence, f"gateway:{fault}", C_SHOWS[fault], "test_it.c")
    program = build(grantfence)
    assert run(program).returncode == 1
    assert (done := run(program, "gateway")).returncode == 0, done.stderr


BEYOND_NAMES = """
    deny-after-pattern layer-fails-open wildcard-caller sibling-folder link-out shared-result-cache
    crossed-replies first-credential inherited-environment any-session-id revoke-misses-offline
    approval-shared approval-reused
"""


@pytest.mark.parametrize("fault", BEYOND_NAMES.split())
def test_a_reproducer_beyond_names_tells_the_fault_from_its_fix(grantfence, fault):
    corpus = grantfence.repository / "corpus"
    grantfence(
        "export", f"pygateway:{fault}", corpus / f"pygateway/{fault}.json", "-o", "test_it.py"
    )
    assert "AssertionError" in play(grantfence).stderr
    grantfence.edit("test_it.py", f'"{fault}"', '""')
    assert (done := play(grantfence)).returncode == 0, done.stderr
    if (saved := corpus / f"gateway/{fault}.json").exists():
        grantfence("export", f"gateway:{fault}", saved, "-o", "test_it.c")
        assert run(program := build(grantfence)).returncode == 1
        assert (done := run(program, "gateway")).returncode == 0, done.stderr


@pytest.mark.parametrize("name", ["disjoint-sessions", "narrow-grants"])
def test_a_passing_scenario_guards_a_moved_project_and_leaves_nothing(grantfence, name):
    grantfence.copy_gateway("old")
    scenario = grantfence.repository / f"corpus/scenarios/{name}.json"
    words = ("export", "old/adapter.py", scenario, "-o", "old/tests/test_it.py")
    assert "passes" in grantfence(*words).stdout
    grantfence.write("old/tests/__init__.py", "")
    project = (grantfence.folder / "old").rename(grantfence.folder / "new")
    scratch = grantfence.folder / "scratch"
    scratch.mkdir()
    assert str(grantfence.build) not in (project / "tests/test_it.py").read_text()
    command = (sys.executable, "-m", "pytest", "-q", project / "tests")
    assert (done := run(*command, env={"TMPDIR": scratch})).returncode == 0, done.stdout
    assert os.listdir(scratch) == []

    faults = grantfence.repository / "targets/pygateway/faults"
    fault = "global-names" if name == "disjoint-sessions" else "wide-hint"
    shutil.copy(faults / f"{fault}.py", project / "fault.py")
    grantfence.edit("new/adapter.py", "\nHERE =", "import fault\nHERE =")
    assert "AssertionError" in play(grantfence, "new/tests/test_it.py").stderr


def test_a_test_of_refusals_fails_once_no_handler_is_reached(grantfence):
    grantfence.copy_gateway()
    export(grantfence, "adapter.py", SHOWS["empty-grant"], "test_it.py")
    grantfence.edit("adapter.py", "record))", "lambda *_: '{}'))")
    assert "assert step2.ran == [" in play(grantfence).stderr


RACY = """
import threading
import grantfence as gf

lock, names = threading.Lock(), None

def allowed(grant):
    global names
    if True:
        names = grant
        return names

class Adapter:
    policy = {"tools": ["read_file", "terminal"]}

    def execute(self, session, execution):
        tools = allowed(execution.grant.names)
        gf.client_direct(execution, lambda tool, args: tool in tools and gf.record_call(tool, args))
"""
PAUSE = {"file": "adapter.py", "function": "allowed", "text": "return names", "hit": 1}
RACE = [
    execute(["read_file"], "terminal", transport="direct", pause=PAUSE),
    execute(["terminal"], "terminal", transport="direct", **B),
    {"do": "resume"},
]


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("def allowed", "\n" * 50 + "def allowed", 1),
        ("if True:", "with lock:", 0),
        ("return names", "return grant", 0),
    ],
    ids=["moved", "locked", "gone"],
)
def test_a_preemption_is_a_hand_off_that_a_fix_may_block_or_remove(grantfence, old, new, status):
    grantfence.write("adapter.py", RACY)
    export(grantfence, "adapter.py", RACE, "test_it.py")
    grantfence.edit("adapter.py", old, new)
    grantfence.edit("grantfence_helpers/grantfence_turns.py", "SECONDS = 5", "SECONDS = 500")
    assert (done := play(grantfence)).returncode == status, done.stderr
    assert status == 0 or "assert step1.ran == []" in done.stderr


@pytest.mark.parametrize("fault", ["narrow-window", "lock-order"])
@pytest.mark.parametrize("gateway", ["gateway", "pygateway"])
def test_a_schedule_that_the_search_found_becomes_a_test(grantfence, gateway, fault):
    target = f"{gateway}:{fault}"
    found = grantfence.report("race", target, "--first", "--runs", 9000, "--seed", 1, status=1)
    name = "test_it.c" if gateway == "gateway" else "test_it.py"
    grantfence("export", target, found["findings"][0]["reproducer"], "-o", name)
    if gateway == "gateway":
        program = build(grantfence)
        faulty, correct = run(program), run(program, gateway)
    else:
        faulty = play(grantfence)
        grantfence.edit(name, f'"{fault}"', '""')
        correct = play(grantfence)
    assert ("deadlock" if fault == "lock-order" else "ran" if gateway == "pygateway" else "!=") in (
        faulty.stderr
    )
    assert (faulty.returncode, correct.returncode) == (1, 0), correct.stderr


def test_a_step_that_waited_for_a_lock_goes_on_only_when_the_holder_has_ended(grantfence):
    note = "        print(session[-1], end='')\n"
    busy = "        sum(i for i in range(30_000 * (session[-1] == 'A')))\n"
    grantfence.write("adapter.py", RACY.replace("if True:", "with lock:") + busy + note)
    export(grantfence, "adapter.py", RACE, "test_it.py")
    assert play(grantfence).stdout == "AB"


def test_an_async_adapter_is_paused_where_its_task_waits(grantfence):
    source = (
        RACY.replace("threading", "asyncio")
        .replace("def allowed", "async def allowed")
        .replace("def execute", "async def execute")
        .replace("= allowed(", "= await allowed(")
        .replace("return names", "await asyncio.sleep(0)\n        return names")
    )
    grantfence.write("adapter.py", source)
    first = RACE[0] | {"pause": PAUSE | {"text": "await asyncio.sleep(0)"}}
    export(grantfence, "adapter.py", [first, *RACE[1:]], "test_it.py")
    assert "assert step1.ran == []" in play(grantfence).stderr
    grantfence.edit("adapter.py", "if True:", "async with lock:")
    assert (done := play(grantfence)).returncode == 0, done.stderr


PLAIN = """
import asyncio, threading
import grantfence as gf

class Adapter:
    policy = {"tools": ["read_file", "terminal"]}

    def execute(self, session, execution):
        tools = execution.grant.names
        gf.client_direct(execution, lambda tool, args: tool in tools and gf.record_call(tool, args))
"""
OTHER = {"undeclared": "other"}
CORRECT = {
    "thread that never ends": (
        "def start(self): threading.Thread(target=threading.Event().wait).start()",
        execute(["terminal"], "terminal", transport="direct"),
    ),
    "async helper": (
        "async def ask(self): pass\n    def lookup(self, session): asyncio.run(self.ask())",
        {"do": "lookup"},
    ),
    "proxy": (
        "def offer(self, session, grant): gf.record_offer('listing', *grant.names)",
        execute([OTHER], OTHER, "terminal", transport="direct"),
        {"do": "offer", "grant": [OTHER]},
    ),
    "settings alone": (
        'policy = {"settings": {"keys": {"backend": {"values": ["docker", "ssh"]}}}}\n'
        "    execute = None\n"
        "    def write_profile(self, profile): pass\n"
        "    def settings(self, _, own, route): gf.record_value('backend', own.settings)",
        settings("p1"),
    ),
}


@pytest.mark.parametrize("kind", CORRECT)
def test_what_passes_in_grantfence_passes_as_a_test(grantfence, kind):
    members, *steps = CORRECT[kind]
    grantfence.write("adapter.py", f"{PLAIN}\n    {members}\n")
    assert "passes" in export(grantfence, "adapter.py", steps, "test_it.py")
    grantfence.edit("grantfence_helpers/grantfence_stage.py", "SECONDS = 120", "SECONDS = 20")
    assert (done := play(grantfence)).returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("output", "message"),
    [("adapter.py", "export did not write it"), ("test_it.c", "must end in .py")],
)
def test_a_wrong_output_is_refused(grantfence, output, message):
    adapter = grantfence.write("adapter.py", RACY)
    scenario = grantfence.scenario("a.json", *RACE)
    assert message in grantfence("export", adapter, scenario, "-o", output, status=2).stderr
    assert adapter.read_text() == RACY and not (grantfence.folder / "test_it.c").exists()


CROWD = """
import os

import grantfence as gf


class Adapter:
    policy = {"tools": ["read_file"], "grants": {"execute": ["list"]}, "ownership": True}

    def __init__(self, fault=""):
        self.fault, self.open, self.keys = fault, set(), []

    def open_session(self, name):
        self.open.add(name)
        return name

    def close_session(self, name):
        self.open.remove(name)
        if not self.open:
            os.write(2, b"all are closed")

    def execute(self, session, execution):
        self.keys.append(execution.credential)

        def call(tool, arguments):
            if tool in execution.grant.names:
                gf.record_given(self.keys[0 if self.fault else -1])
                return gf.record_call(tool, arguments, session)

        gf.client_direct(execution, call)
"""


def test_the_sessions_of_a_repetition_have_keys_of_their_own_and_are_closed(grantfence):
    grantfence.write("adapter.py", CROWD)
    repeat = {"times": 2, "fresh": "open_sessions"}
    steps = [execute(["read_file"], "read_file", transport="direct", repeat=repeat)]
    export(grantfence, "adapter.py", steps, "test_it.py")
    done = play(grantfence)
    assert done.returncode == 0 and "all are closed" in done.stderr, done.stderr
    export(grantfence, "adapter.py:first-key", steps, "test_it.py")
    done = play(grantfence)
    assert done.returncode != 0 and "of an earlier session" in done.stderr, done.stderr
