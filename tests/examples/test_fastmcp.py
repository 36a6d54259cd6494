"""targets/fastmcp, on the FastMCP that scripts/install-examples installs."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

MISTAKES = {
    "shared-caller": ("race", "session-bleed"),
    "shared-cache": ("fuzz", "session-bleed"),
    "listing-only": ("fuzz", "grant-widened"),
}


@pytest.fixture(scope="module")
def reports(shared_grantfence):
    """By mistake, and the correct server's under "". FastMCP is slow, so they run side by side."""
    grantfence = shared_grantfence
    python = Path(os.environ.get("GRANTFENCE_FASTMCP", grantfence.build / "fastmcp/bin/python"))
    if not python.exists():
        pytest.skip("FastMCP is missing: run scripts/install-examples")
    adapter = grantfence.repository / "targets/fastmcp/adapter.py"

    def run(mistake):
        words = ["check", adapter, "--no-scan", "--runs", 25]
        if mistake:
            words = [MISTAKES[mistake][0], f"{adapter}:{mistake}", "--first", "--runs", 2000]
        words += ["--python", python, "--seed", 1, "--corpus", f"corpus-{mistake}"]
        return grantfence.report(*words, status=1 if mistake else 0)

    with ThreadPoolExecutor(2) as pool:
        return {mistake: pool.submit(run, mistake) for mistake in ("", *MISTAKES)}


def test_a_server_that_limits_each_caller_is_clean(reports):
    report = reports[""].result()
    assert report["unconfirmed"] == []
    assert report["stats"]["schedules"] > 0
    for rule in ("grant-widened", "session-bleed", "advertised-ungranted"):
        assert report["checks"][rule] > 0


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_common_mistake_is_found(reports, mistake):
    findings = reports[mistake].result()["findings"]
    assert [finding["rule"] for finding in findings] == [MISTAKES[mistake][1]]
