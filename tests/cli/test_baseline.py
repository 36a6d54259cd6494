"""Baselines and --since, on a project with an old fault."""

import json
import re
import shutil

import pytest
from cli_faults import EMPTY_GRANT, PREFIX_MATCH, WIDE_HINT, mend, rules

RUNS = ("--runs", 120)
STATIC_FAULT = """ALL_TOOLS = {"terminal"}
def allowed(enabled_tools):
    return set(enabled_tools) & ALL_TOOLS or ALL_TOOLS
"""


@pytest.fixture(scope="module")
def adopted(shared_grantfence):
    shared_grantfence.copy_gateway()
    shared_grantfence.edit(*EMPTY_GRANT)
    shared_grantfence.write("gateway/old.py", STATIC_FAULT)
    shared_grantfence.write("grantfence.yml", "target: adapter.py\nbaseline: known.json\n")
    shared_grantfence("check", "--update-baseline", *RUNS, "--seed", 1)
    shutil.rmtree(shared_grantfence.folder / ".grantfence/queue")
    return shared_grantfence.folder


@pytest.fixture
def project(adopted, grantfence):
    shutil.copytree(adopted, grantfence.folder, dirs_exist_ok=True)
    return grantfence


def entries(project):
    return json.loads((project.folder / "known.json").read_text())["findings"]


def test_known_findings_stay_known_with_another_seed_and_moved_lines(project):
    shutil.rmtree(project.folder / ".grantfence")
    project.edit("gateway/grants.py", "\nGROUPS = {", "\n" * 50 + "\nGROUPS = {")
    report = project.report("check", *RUNS, "--seed", 2)
    assert {"grant-widened", "advertised-ungranted"} < set(rules(report["known"]))
    assert len(report["known"]) == len(entries(project))


def test_a_known_finding_hides_no_new_one_of_its_rule(project):
    project.edit(*PREFIX_MATCH)
    report = project.report("check", *RUNS, "--seed", 3, status=1)
    assert "grant-widened" in rules(report["findings"]) and "grant-widened" in rules(
        report["known"]
    )
    for finding in report["findings"]:
        tool, grant = re.search(r'"(\w+)" .* grant \[(.+)\]', finding["message"]).groups()
        assert tool.startswith(tuple(grant.split(", ")))


def test_scan_shares_the_baseline_of_check_whatever_it_is_given(project):
    for paths in ((), ("gateway",), ("gateway/old.py",)):
        assert "gateway/old.py" in {f["path"] for f in project.report("scan", *paths)["known"]}


def test_part_of_a_scan_is_not_held_against_the_baseline(project):
    report = project.report("check", "--time", "0.000001", status=2)
    assert "the scan ran out of time: give it more with --time" in report["errors"]
    assert report["findings"] == report["known"] == []


def test_checking_less_is_no_pass(project):
    project.edit("adapter.py", "def offer(", "def describe(")
    project.edit("adapter.py", '["socket", "file"]', '["socket"]')
    error = project("check", "--runs", 1, "--seed", 1, status=2).stderr
    assert "the transport file" in error and "advertised-ungranted" in error


def test_an_entry_goes_only_when_it_is_proved_fixed_and_keeps_its_reason(project):
    shutil.rmtree(project.folder / ".grantfence")
    project.edit("known.json", '"level"', '"reason": "next release", "level"')
    before = entries(project)
    project("check", "--update-baseline", "--runs", 1, "--seed", 1, "--no-scan")
    assert entries(project) == before

    mend(project, EMPTY_GRANT)
    project.write("gateway/old.py", "")
    project("check", "--update-baseline", "--runs", 1, "--seed", 1)
    assert not any("reproducer" in e or e["path"] == "gateway/old.py" for e in entries(project))


def test_an_entry_that_no_longer_applies_does_not_stop_an_update(project):
    project.edit("known.json", '"do": "offer"', '"do": "execute", "transport": "pigeon"')
    project.edit("known.json", '"socket",\n            "requests"', '"pigeon", "requests"')
    before = entries(project)
    project("check", "--update-baseline", "--runs", 1, "--seed", 1)
    assert entries(project) == before


def test_a_failed_run_leaves_the_baseline_alone(project):
    before = (project.folder / "known.json").read_bytes()
    project.edit("adapter.py", "import json", "import no_such_module")
    assert "not updated" in project("check", "--update-baseline", *RUNS, status=2).stderr
    assert (project.folder / "known.json").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 3}', "upgrade"),
        ('{"format": "1"}', '"format" must be 1'),
        ('{"format": 1, "findings": [{"rule": "crash"}]}', 'finding 1 has no "fingerprint"'),
        ('{"format": 1, "findings": [\n<<<<<<< HEAD\n', "known.json: line 2"),
    ],
)
def test_a_damaged_baseline_is_named_and_not_replaced(grantfence, text, message):
    path = grantfence.write("known.json", text)
    done = grantfence("check", "gateway", "--baseline", path.name, "--update-baseline", status=2)
    assert message in done.stderr and path.read_text() == text


def test_since_labels_each_finding_and_fails_only_on_a_new_one(project):
    project.write("grantfence.yml", "target: adapter.py\n")
    project.commit()
    words = ("check", "--since", "HEAD", "--runs", 30, "--seed", 1)
    assert "grant-widened" in rules(project.report(*words)["older"])

    mend(project, EMPTY_GRANT)
    project.edit(*WIDE_HINT)
    report = project.report(*words, status=1)
    assert rules(report["findings"]) == ["advertised-ungranted"]
    assert {finding["since"] for finding in report["findings"]} == {"introduced"}
    assert "grant-widened" in rules(report["fixed"])


def test_since_takes_a_fault_in_a_new_tool_for_a_new_one(project):
    project.write("grantfence.yml", "target: adapter.py\n")
    mend(project, EMPTY_GRANT)
    shutil.rmtree(project.folder / ".grantfence")
    project.edit("adapter.py", "def offer", "def unused")
    project.commit()
    project.edit("gateway/grants.py", '["terminal"]', '["terminal", "zap"]')
    project.edit("gateway/grants.py", "intersection(names)", 'intersection([*names, "zap"])')
    words = ("--since", "HEAD", "--no-scan", "--runs", 30, "--seed", 1)
    assert "grant-widened" in rules(project.report("check", *words, status=1)["findings"])


def test_since_works_for_a_bare_scan_and_names_a_missing_commit(project):
    project.write("grantfence.yml", "scan: gateway\n")
    project.commit()
    assert project.report("scan", "--since", "HEAD")["older"]
    assert "shallow clone" in project("scan", "--since", "origin/main", status=2).stderr
