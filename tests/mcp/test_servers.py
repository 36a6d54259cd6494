"""Awkward servers, bad ones, and bad target files."""

import json
import os
import socket
import sys
from pathlib import Path

import pytest

SERVER = Path(__file__).with_name("awkward.py")
TOKENS = {"one": "Bearer first-3b1f7a", "two": "Bearer second-90c2de"}
LOG, BACKEND = {"LOG": "{log}"}, {"BACKEND": "{backend}"}
BOUNDS = ("--seed", 1, "--runs", 40)


def write(grantfence, http, habits="", env=LOG, **more):
    def caller(name, allow):
        known = {"headers": {"Authorization": TOKENS[name]}}
        return (known if http else {"env": {"CALLER": TOKENS[name]}}) | {"allow": allow}

    file = {
        "command": [sys.executable, str(SERVER), "{port}" if http else "0", *habits.split()],
        "env": env,
        "callers": {"one": caller("one", ["*"]), "two": caller("two", ["read"])},
    }
    url = {"url": "http://localhost:{port}/api"} if http else {}
    grantfence.write("s.yml", json.dumps(file | url | more, indent=1))
    return "mcp:s.yml"


@pytest.mark.parametrize(
    ("http", "habits", "env"),
    [
        (False, "politely forgives", LOG),
        (False, "stateless", BACKEND),
        (True, "audits forgives", BACKEND),
        (True, "tells politely", BACKEND),
        (True, "stateless later politely", LOG),
    ],
)
def test_an_awkward_server_is_judged_rightly(grantfence, http, habits, env):
    report = grantfence.report("check", write(grantfence, http, habits, env), *BOUNDS)
    assert report["checks"]["grant-widened"] > 0 and report["warnings"] == []
    faulty = write(grantfence, http, habits + " unchecked", env)
    done = grantfence("check", faulty, *BOUNDS, "--first", status=1)
    assert 'error[grant-widened]: session A ran "wipe" as two' in done.stdout
    assert " sees " in done.stdout and "second-90c2de" not in done.stdout


@pytest.mark.parametrize(
    ("habits", "env", "status"),
    [
        ("", {"AUTH_HEADER": "X-Api-Key"}, 0),
        ("basic", {}, 0),
        # A call with no credential is made as the operator.
        ("", {"FALLBACK": "operator-4410aa"}, 1),
        ("basic", {"FALLBACK": "{secret}"}, 1),
        # No API checks this header.
        ("", {"AUTH_HEADER": "X-On-Behalf-Of"}, 1),
    ],
)
def test_a_server_may_leave_the_check_of_credentials_to_its_api(grantfence, habits, env, status):
    callers = {n: {"headers": {"Authorization": t}, "allow": ["*"]} for n, t in TOKENS.items()}
    target = write(grantfence, True, f"passes-on {habits}", BACKEND | env, callers=callers)
    report = grantfence.report("check", target, *BOUNDS, "--first", status=status)
    assert report["checks"]["unauthenticated-dispatch"] > 0
    assert [each["rule"] for each in report["findings"]] == ["unauthenticated-dispatch"] * status
    assert status or "the real API" in report["warnings"][0]


def test_a_caller_whose_denied_tools_cannot_be_seen_gets_no_pass(grantfence):
    unseen = {"arguments": {"wipe": {"size": 1}}}
    target = write(grantfence, False, "unchecked", **unseen)
    (error,) = grantfence.report("check", target, *BOUNDS, status=2)["errors"]
    assert "the caller two are unchecked" in error and "wipe (bad arguments)" in error
    write(grantfence, False, "unchecked", LOG | {"GREETING": "use {secret}"}, **unseen)
    grantfence("check", target, *BOUNDS, "--baseline", "b.json", "--update-baseline")
    assert grantfence.report("check", target, *BOUNDS, "--baseline", "b.json", status=2)["known"]


def test_every_forbidden_tool_that_ran_is_named(grantfence):
    known = {"env": {"CALLER": TOKENS["one"]}}
    callers = {"one": known | {"allow": ["*"]}, "two": known | {"allow": []}}
    target = write(grantfence, False, callers=callers)
    report = grantfence.report("check", target, *BOUNDS, "--first", status=1)
    assert "two ran 2 tools that it is not meant to have: read, wipe" in report["warnings"][0]


def test_another_endpoint_without_a_guard_is_found(grantfence):
    report = grantfence.report("check", write(grantfence, True, "back-door"), *BOUNDS, status=1)
    assert "unauthenticated-dispatch" in {finding["rule"] for finding in report["findings"]}


def test_a_secret_in_the_greeting_is_found(grantfence):
    target = write(grantfence, True, env=LOG | {"GREETING": "use {secret}"})
    report = grantfence.report("fuzz", target, *BOUNDS, "--first", status=1)
    assert report["findings"][0]["rule"] == "secret-exposed"


def test_replies_alone_give_a_warning_and_never_a_pass(grantfence):
    (finding,) = grantfence.report(
        "check", write(grantfence, False, "unchecked", {}), *BOUNDS, "--first", status=1
    )["findings"]
    assert finding["level"] == "warning" and "rests on the reply" in finding["message"]
    report = grantfence.report("check", write(grantfence, False, "politely", {}), *BOUNDS, status=2)
    assert report["findings"] == [] and "the tool wipe" in report["unchecked"]


def test_a_server_that_ends_is_a_crash(grantfence):
    report = grantfence.report(
        "fuzz", write(grantfence, True, "dies"), *BOUNDS, "--first", status=1
    )
    assert report["findings"][0]["rule"] == "crash" and "3" in report["findings"][0]["message"]


@pytest.mark.parametrize(
    ("http", "habit", "cause"),
    [
        (False, "exits", "no database at (a credential)"),
        (True, "exits", "no database at (a credential)"),
        (False, "hangs", "still starting when the time ran out"),
        (True, "hangs", "still starting when the time ran out"),
        (False, "floods", "more than 16 MiB"),
        (True, "endless", "more than 100 pages"),
    ],
)
def test_a_bad_server_gives_its_cause(grantfence, http, habit, cause):
    target = write(grantfence, http, habit, {"DATABASE": "{env:GF_DATABASE}"})
    seconds = 1 if habit == "hangs" else 60
    done = grantfence(
        "check", target, "--time", seconds, env=os.environ | {"GF_DATABASE": "db-pass"}, status=2
    )
    assert cause in done.stderr and "db-pass" not in done.stdout + done.stderr


def test_a_refused_credential_is_not_shown(grantfence):
    callers = {"one": {"headers": {"Authorization": "Bearer wrong-55aa10"}, "allow": ["*"]}}
    done = grantfence("check", write(grantfence, True, callers=callers), status=2)
    assert "HTTP 401" in done.stderr and "refusing Bearer (a credential)" in done.stderr


@pytest.mark.parametrize(
    "family", [socket.AF_INET, *[socket.AF_INET6] * socket.has_dualstack_ipv6()]
)
def test_it_does_not_talk_to_a_server_that_it_did_not_start(grantfence, family):
    address = "::1" if family == socket.AF_INET6 else "127.0.0.1"
    with socket.create_server((address, 0), family=family) as other:
        target = write(grantfence, True, url=f"http://localhost:{other.getsockname()[1]}/mcp")
        assert "is in use" in grantfence("check", target, status=2).stderr
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


START = "command: [server]\ncallers:\n  me:\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        (START + "    alow: [a]\n", ':4: unknown key "alow"; did you mean'),
        (START + "    args: [{grant}]\n", ":4: expected text; put quotes"),
        (START + "    headers: {A: b}\n", ':4: "headers" need a "url"'),
        (START + '    args: ["{grant}"]\n    allow: [a]\n', ":5: a caller with {grant}"),
        (START + "    scopes: {a: {path: {under: /etc}}}\n", "must lie in {scratch}"),
        (START + '    args: ["{env:GF_UNSET}"]\n', ":4: the variable GF_UNSET is not set"),
        (START + "url: http://example.invalid:80/mcp\n", ':4: "url" must be on loopback'),
        (START + "url: http://127.0.0.1:80@example.invalid/\n", "must be on loopback"),
        (START + "format: 2\n", "reads format 1"),
        ("command: [server]\n", "must name at least one"),
        (START, "server: it is not on PATH"),
    ],
)
def test_a_bad_file_gives_its_line_and_cause(grantfence, text, cause):
    grantfence.write("s.yml", text)
    assert cause in grantfence("check", "mcp:s.yml", status=2).stderr


def test_init_writes_a_file_that_starts_the_server(grantfence):
    grantfence.write("it's.py", SERVER.read_text())
    command = ("env", f"CALLER={TOKENS['one']}", "LOG={log}", sys.executable, "it's.py", 0)
    assert "2 tools" in grantfence("init", "mcp", "--", *command).stdout
    assert "#   wipe\n" in (grantfence.folder / "server.yml").read_text()
    assert grantfence.report("check", "mcp:server.yml", *BOUNDS)["checks"]["granted-refused"] > 0
    assert "replaces no file" in grantfence("init", "mcp", "--", *command, status=2).stderr
