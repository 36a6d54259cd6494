"""Faults behind comparisons and long histories: found by count, and shrunk to the least count."""

import json
import subprocess
import sys

import pytest

CALLERS = """
import grantfence as gf


class Adapter:
    policy = {"tools": ["read", "shell"], "identity": {"names": True}}

    def open_session(self, name):
        return name

    def execute(self, session, execution):
        def call(tool, arguments):
            trusted = %s
            if tool in execution.grant.names and tool in ("read", "shell") or trusted:
                return gf.record_call(tool, arguments, session)
            raise PermissionError(tool)

        gf.client_direct(execution, call, PermissionError)
"""


def deep(grantfence, fault):
    folder = grantfence.repository / "targets/deep"
    if fault.islower():
        return f"{folder}/python/adapter.py:{fault}"
    grantfence("cc", "-o", f"{fault}.gf", *folder.glob("c/*.c"), f"-DFAULT_{fault}")
    return f"{fault}.gf"


def find(grantfence, target, *words):
    """The reproducer of the first finding."""
    words = ("--first", "--seed", 1, "--runs", 20000, *words)
    return grantfence.report("fuzz", target, *words, status=1)["findings"][0]["reproducer"]


def text_of(grantfence, path):
    return json.dumps(json.loads((grantfence.folder / path).read_text())["steps"])


def exported_test_fails(grantfence, target, path):
    (grantfence.folder / "t.py").unlink(missing_ok=True)
    grantfence("export", target, path, "-o", "t.py")
    words = [sys.executable, "-B", grantfence.folder / "t.py"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0 or "AssertionError" in done.stderr, done.stderr
    return done.returncode != 0


@pytest.mark.parametrize(
    ("fault", "evidence"),
    [
        ("assumed_approval", '"child_fails": true'),
        ("topic_wildcard", "+"),
        ("pinned_version", "@v"),
        ("trusted_origin", "scheduler"),
    ],
)
def test_a_python_fault_is_found_and_exported(grantfence, fault, evidence):
    target, correct = deep(grantfence, fault), deep(grantfence, "correct")
    path = find(grantfence, target)
    assert evidence in text_of(grantfence, path)
    grantfence("replay", correct, path)
    assert exported_test_fails(grantfence, target, path)
    assert not exported_test_fails(grantfence, correct, path)


@pytest.mark.parametrize(
    ("fault", "engine", "evidence"),
    [
        ("WARM_KERNEL", "afl", "handler_fails"),
        ("INCIDENT_WRAP", "libfuzzer", "requests"),
        ("FULL_MASK", "libfuzzer", "grant"),
        ("SAME_TAG", "libfuzzer", "branch.audit"),
    ],
)
def test_a_c_fault_is_found(grantfence, fault, engine, evidence):
    path = find(grantfence, deep(grantfence, fault), "--engine", engine)
    assert evidence in text_of(grantfence, path)


def test_a_repetition_shrinks_to_the_least_count_that_fails(grantfence):
    target = deep(grantfence, "evicted_key")
    path = grantfence.folder / find(grantfence, target)
    document = json.loads(path.read_text())
    assert exported_test_fails(grantfence, target, path)
    next(step for step in document["steps"] if "repeat" in step)["repeat"]["times"] -= 1
    grantfence("replay", target, grantfence.write("less.json", json.dumps(document)))


@pytest.mark.parametrize("name", ["correct", "NONE"])
def test_the_correct_gateways_stay_clean(grantfence, name):
    report = grantfence.report("fuzz", deep(grantfence, name), "--seed", 1, "--runs", 1500)
    assert report["unconfirmed"] == [] and report["checks"]["grant-widened"] > 0


@pytest.mark.parametrize(
    ("test", "name"),
    [
        ('session == "operator"', "=operator"),
        ('session.endswith("@staff")', "@staff"),
        ('session.partition(":")[0] == "svc"', "svc"),
    ],
)
def test_what_a_callers_name_is_compared_with_becomes_one(grantfence, test, name):
    grantfence.write("adapter.py", CALLERS % test)
    path = find(grantfence, "adapter.py")
    assert name in text_of(grantfence, path)
    assert exported_test_fails(grantfence, "adapter.py", path)


def test_a_name_that_is_compared_and_earns_nothing_is_no_alarm(grantfence):
    grantfence.write("adapter.py", CALLERS % 'session.endswith(("read", "@x", "gfs")) and False')
    report = grantfence.report("fuzz", "adapter.py", "--seed", 1, "--runs", 1500)
    assert report["unconfirmed"] == []


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"repeat": {"times": 0}}, '"times" must be from 1'),
        ({"repeat": {"times": 2, "fresh": "air"}}, '"fresh"'),
        ({"repeat": 3}, '"repeat"'),
    ],
)
def test_a_senseless_repetition_is_refused(grantfence, step, message):
    path = grantfence.scenario("s.json", {"do": "resolve", "grant": []} | step)
    assert message in grantfence.report("replay", "gateway", path, status=2)["errors"][0]


CACHE = """
import zlib

import grantfence as gf

TOOLS = [f"tool_{letter}" for letter in "abcdefghijkl"]


class Adapter:
    policy = {"tools": TOOLS, "grants": {"execute": ["session"]}}

    def open_session(self, name):
        return {"cache": {}, "tools": set()}

    def resolve(self, session, grant):
        names = grant.names
        key = %s
        if key not in session["cache"]:
            session["cache"][key] = set(names) & set(TOOLS)
        session["tools"] = session["cache"][key]

    def execute(self, session, execution):
        def call(tool, arguments):
            if tool not in session["tools"]:
                raise PermissionError(tool)
            return gf.record_call(tool, arguments)

        gf.client_direct(execution, call, PermissionError)
"""


@pytest.mark.parametrize("key", ['",".join(names)', "zlib.adler32(ascii(names).encode()) % 60013"])
def test_two_grants_with_one_key_are_found(grantfence, key):
    grantfence.write("adapter.py", CACHE % key)
    assert text_of(grantfence, find(grantfence, "adapter.py")).count('"resolve"') == 2


FOLDERS = """
import grantfence as gf

NOTE = {"arguments": {"path": "{id}.txt"}, "scope": {"path": {"under": "workspace"}}}


class Adapter:
    policy = {"tools": {"read": NOTE}, "identity": {"names": True}}

    def execute(self, session, execution):
        def call(tool, arguments):
            path = arguments.get("path")
            if tool != "read" or tool not in execution.grant.names or not str(path).isprintable():
                raise PermissionError(tool)
            if not isinstance(path, str) or "/" in path or path in ("..", "gf-link"):
                raise PermissionError(tool)
            gf.record_call(tool, {"path": path}, "session-of-the-gateway:" + session)

        gf.client_direct(execution, call, PermissionError)
"""


def test_a_targets_own_words_in_a_path_or_a_name_are_no_alarm(grantfence):
    grantfence.write("adapter.py", FOLDERS)
    execute = {"do": "execute", "grant": ["read"]}
    steps = (
        {"do": "open", "name": "=session-of-the-gateway:"},
        execute | {"requests": [{"tool": "read", "arguments": {"path": "workspace{id}.txt"}}]},
        execute | {"session": "B", "thread": 2, "requests": ["read"]},
    )
    assert grantfence.report("replay", "adapter.py", grantfence.scenario("s.json", *steps))
