"""Every dynamic finding has a line, and one cause is told once."""

import re

import pytest
from small_gateway import CHECK, fuzz, small_gateway


def replay(grantfence, gateway, fault):
    path = grantfence.repository / "corpus" / gateway / f"{fault}.json"
    return grantfence.report("replay", f"{gateway}:{fault}", path, status=1)["findings"][0]


@pytest.mark.parametrize(
    ("gateway", "fault", "source", "label"),
    [
        ("pygateway", "prefix-match", "tool.startswith", "returns True"),
        ("pygateway", "empty-grant", "if names else", "'terminal'"),
        ("pygateway", "budget-off-by-one", "spent <=", "returns False"),
        ("pygateway", "non-object-request", '.get("token")', "raises AttributeError"),
        ("pygateway", "blocked-argument", "HANDLERS[tool](", "reaches the handler"),
        ("gateway", "fail-open", "gate->allowed = GW_CEILING", "another way"),
        ("gateway", "no-restore", "return false", "another way"),
    ],
)
def test_the_line_to_fix(grantfence, gateway, fault, source, label):
    finding = replay(grantfence, gateway, fault)
    assert source in finding["source"] and label in finding["label"]


def test_a_branch_is_shown_with_its_values(grantfence):
    fault = "if not allowed:\n        allowed = list(HANDLERS)\n    " + CHECK
    small_gateway(grantfence, CHECK, fault)
    (finding,) = fuzz(grantfence, 30, status=1)["findings"]
    assert finding["source"] == "if not allowed:" and "allowed = " in finding["label"]


def test_findings_with_one_mend_share_a_cause_and_are_told_once(grantfence):
    words = ("pygateway:empty-grant", "--runs", 30, "--seed", 1)
    findings = grantfence.report("fuzz", *words, status=1)["findings"]
    assert len(findings) > 2 and len({finding["cause"] for finding in findings}) == 1
    text = grantfence("fuzz", *words, "-o", "r.html", status=1).stdout
    assert text.startswith("1 cause\n") and text.count("  fix: ") == 1
    assert re.search(r"grant-widened.*empty-grant.py:\d+ +\w+, \w+ +yes", text)
    page = (grantfence.folder / "r.html").read_text()
    assert page.count("<tr class='cause") == 1 and page.count(" listed r") == len(findings) + 1
