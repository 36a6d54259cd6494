"""The faults of the reference commit of Hermes, which docs/hermes.md names."""

import os

import pytest

CHECKOUT = os.environ.get("HERMES_CHECKOUT")


@pytest.mark.skipif(not CHECKOUT, reason="HERMES_CHECKOUT is not set")
def test_its_faults_are_found_on_both_transports(grantfence):
    words = ("--seed", 1, "--runs", 400)
    target = f"hermes:{os.path.abspath(CHECKOUT)}"
    report = grantfence.report("fuzz", target, *words, status=1, timeout=600)
    found = {(finding["rule"], finding.get("transport")) for finding in report["findings"]}
    rules = ("grant-widened", "session-bleed", "loop-stalled")
    assert found >= {(rule, transport) for rule in rules for transport in ("socket", "file")}
    assert found >= {("request-replayed", "file"), ("profile-bleed", None)}
    assert report["errors"] == report["unconfirmed"] == []
