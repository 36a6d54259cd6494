"""targets/fastmcp, on the FastMCP that scripts/install-examples installs."""

import os
from pathlib import Path

import pytest


@pytest.fixture
def run(grantfence):
    python = Path(os.environ.get("GRANTFENCE_FASTMCP", grantfence.build / "fastmcp/bin/python"))
    if not python.exists():
        pytest.skip("FastMCP is missing: run scripts/install-examples")
    adapter = grantfence.repository / "targets/fastmcp/adapter.py"

    def run(command, mistake, *words, status):
        target = f"{adapter}:{mistake}" if mistake else adapter
        return grantfence.report(command, target, "--python", python, *words, status=status)

    return run


def test_a_server_that_limits_each_caller_is_clean(run):
    report = run("check", "", "--no-scan", "--runs", 40, "--seed", 1, status=0)
    assert report["unconfirmed"] == []
    assert report["stats"]["schedules"] > 0
    for rule in ("grant-widened", "session-bleed", "advertised-ungranted"):
        assert report["checks"][rule] > 0


@pytest.mark.parametrize(
    ("command", "mistake", "rule"),
    [
        ("fuzz", "listing-only", "grant-widened"),
        ("fuzz", "shared-cache", "session-bleed"),
        ("race", "shared-caller", "session-bleed"),
    ],
)
def test_a_common_mistake_is_found(run, command, mistake, rule):
    report = run(command, mistake, "--first", "--runs", 2000, "--seed", 1, status=1)
    assert [finding["rule"] for finding in report["findings"]] == [rule]
