"""Each rule finds its faulty cases, and is silent on their fixes and on look-alikes.

cases/RULE.txt holds small programs, each under `=== NAME`. A line that starts with `-` is only in
the faulty version, and one with `+` only in the fixed one. `!` is like `-`, and marks where the
finding must point; `~` marks such a line that is in both versions. A case with no marks is correct
code that resembles the fault. One with no `+` has no fixed version. `>>> FILE` starts one file of a
case that has several. The cases are model-written and model-labelled.
"""

from pathlib import Path

import pytest

MARKS = ("!", "~", "-", "+")
SLACK = 2  # lines between the mark and a place of the finding


def read_cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for section in ("\n" + path.read_text()).split("\n=== ")[1:]:
            name, *lines = section.splitlines()
            yield path.stem, name, lines


def version(lines, marks):
    """The lines that have no mark, or one of `marks`."""
    return [line for line in lines if not line.startswith(("!", "-", "+")) or line[0] in marks]


def split_files(name, lines):
    """Each file's lines, by its path."""
    files, path = {}, name
    for line in lines:
        if line.startswith(">>> "):
            path = f"{name}/{line.removeprefix('>>> ')}"
        else:
            files.setdefault(path, []).append(line)
    return files


def scan(grantfence, files):
    paths = [
        grantfence.write(path, "".join(line[line.startswith(MARKS) :] + "\n" for line in lines))
        for path, lines in files.items()
    ]
    report = grantfence.report("scan", *paths, status=None)
    assert report["stats"]["files"] == len(files)
    return report["findings"]


def cases_with(wanted):
    return [
        pytest.param(rule, name, lines, id=f"{rule}/{name}")
        for rule, name, lines in read_cases()
        if wanted({line[:1] for line in lines})
    ]


@pytest.mark.parametrize(("rule", "name", "lines"), cases_with(lambda marks: marks & {"!", "~"}))
def test_a_fault_is_one_finding(grantfence, rule, name, lines):
    files = split_files(name, version(lines, "!-"))
    marked = [
        (path, number)
        for path, faulty in files.items()
        for number, line in enumerate(faulty, 1)
        if line.startswith(("!", "~"))
    ]
    findings = [each for each in scan(grantfence, files) if each["rule"] == rule]
    assert len(findings) == 1
    assert any(
        place["path"].endswith(path) and abs(place["line"] - number) <= SLACK
        for place in [findings[0], *findings[0].get("related", [])]
        for path, number in marked
    )


@pytest.mark.parametrize(
    ("rule", "name", "lines"), cases_with(lambda marks: "+" in marks or not marks & {"!", "~"})
)
def test_correct_code_has_no_finding(grantfence, rule, name, lines):
    assert scan(grantfence, split_files(name, version(lines, "+"))) == []
