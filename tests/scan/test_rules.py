"""Each rule finds its faulty cases, and is silent on their fixes and on look-alikes."""

import pytest
from scan_cases import CORRECT, FAULTY, scan

SLACK = 2  # lines between the mark and a place of the finding


def each_case(cases, limit):
    known = pytest.mark.xfail(reason=limit, raises=AssertionError, strict=True)
    return pytest.mark.parametrize(
        "case",
        [
            pytest.param(
                case, id=f"{case.rule}/{case.name}", marks=[known] * (limit in case.limits)
            )
            for case in cases
        ],
    )


@each_case(FAULTY, "(missed)")
def test_a_fault_is_one_finding(grantfence, case):
    marked = [
        (path, number)
        for path, lines in case.files("!-").items()
        for number, line in enumerate(lines, 1)
        if line.startswith(("!", "~"))
    ]
    is_note = "(note)" in case.limits
    findings = scan(grantfence, case.sources("!-"), *["--all"] * is_note)
    findings = [each for each in findings if each["rule"] == case.rule]
    assert [each["level"] == "note" for each in findings] == [is_note]
    assert any(
        place["path"].endswith(path) and abs(place["line"] - number) <= SLACK
        for place in [findings[0], *findings[0].get("related", [])]
        for path, number in marked
    )


@each_case(CORRECT, "(false alarm)")
def test_correct_code_has_no_finding(grantfence, case):
    assert scan(grantfence, case.sources("+")) == []
