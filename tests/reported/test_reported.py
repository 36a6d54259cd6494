"""Small model-written gateways, each with the mechanism of a public report, and its fix."""

import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RULES = {
    "reply-table": "data-leak",
    "session-router": "session-hijack",
    "work-folders": "scope-escaped",
    "stdio-launcher": "secret-exposed",
    "note-store": "data-leak",
    "member-rights": "stale-grant",
}
BOUNDS = ("--no-scan", "--seed", 1, "--runs", 120)


@pytest.mark.parametrize(("case", "rule"), RULES.items())
def test_the_fault_is_found_and_exported_and_its_fix_is_clean(grantfence, case, rule):
    faulty, fixed = (f"{HERE / case}/adapter.py:{version}" for version in ("faulty", "fixed"))
    findings = grantfence.report("check", faulty, *BOUNDS, status=1)["findings"]
    assert {finding["rule"] for finding in findings} == {rule}
    assert grantfence.report("check", fixed, *BOUNDS)["checks"][rule] > 0
    for target, status in ((faulty, 1), (fixed, 0)):
        test = f"test_{status}.py"
        grantfence("export", target, findings[0]["reproducer"], "-o", test)
        assert subprocess.call([sys.executable, test], cwd=grantfence.folder) == status
