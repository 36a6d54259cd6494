"""Each writer, on made-up reports."""

import copy
import json
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

FORMATS = ["text", "json", "sarif", "junit", "html"]
WRITE = {"path": "tools.py", "line": 4, "message": "writes names"}
READ = {"path": "tools.py", "line": 8, "message": "reads names"}
BLEED = {
    "rule": "session-bleed",
    "level": "error",
    "message": 'session A ran "terminal", which only session B was granted',
    "fingerprint": "3f2a",
    "path": "tools.py",
    "line": 4,
    "related": [READ],
    "transport": "socket",
    "reproducer": "crashes/a.json",
    "replay": "grantfence replay adapter.py crashes/a.json",
    "fix": "keep names with the session",
    "needs": ["no explicit grant"],
    "story": [
        {"step": 1, "session": "A", "thread": 1, "text": "resolves [read_file]"},
        {"step": 2, "session": "B", "thread": 2, "text": "resolves [terminal]", **WRITE},
        {"step": 3, "session": "A", "thread": 1, "text": "executes with no grant", **READ},
        {"text": "the handler ran", "broken": True},
    ],
}
SOURCE = """\
names = []
def resolve(grant):
    global names
    names = grant


def allowed():
    return names
"""
HOSTILE = "<b id=x>&amp;</b>'\"]]>\x1b[2J\r\u202e\uffff{0}[a](b)\nerror[forged]: %s%n"


@pytest.fixture
def render(grantfence):
    grantfence.write("checkout/tools.py", SOURCE)

    def run(form, findings=(BLEED,), **fields):
        target = {"name": "adapter.py", "root": str(grantfence.folder / "checkout")}
        report = {"findings": findings, "targets": [target], **fields}
        path = grantfence.write("made-up.json", json.dumps(report))
        program = grantfence.build / "tests" / "reports" / "render"
        done = subprocess.run([program, form, path], cwd=path.parent, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    return run


def hostile_report():
    finding = copy.deepcopy(BLEED)
    for key in ("transport", "reproducer", "replay", "fix", "detail", "path", "source", "label"):
        finding[key] = HOSTILE
    finding |= {"message": HOSTILE + "<FF>", "needs": [HOSTILE], "fingerprint": "'><b id=x>"}
    for moment in finding["story"]:
        moment |= {"text": HOSTILE, "session": HOSTILE, "path": HOSTILE, "message": HOSTILE}
    return {
        "findings": [finding],
        "unconfirmed": [finding | {"fingerprint": "2"}],
        "known": [finding | {"fingerprint": "3", "reason": HOSTILE}],
        "errors": [HOSTILE],
        "warnings": [HOSTILE],
        "unchecked": [HOSTILE],
        "command": "replay",
        "replayed": [{"path": HOSTILE, "outcome": "fails", "reason": HOSTILE}],
        "phases": [{"name": HOSTILE, "seconds": 1, "note": HOSTILE}],
        "coverage": {"timeline": [[0, 1]], "unreached": [{"path": HOSTILE, "lines": [1]}]},
    }


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append({"tag": tag, **dict(attrs)})

    def handle_data(self, data):
        self.text += data

    def of_class(self, name):
        return [tag for tag in self.tags if name in tag.get("class", "").split()]


def test_a_text_finding_tells_its_story_in_columns(render):
    assert render("text").startswith("""\
error[session-bleed]: session A ran "terminal", which only session B was granted
  1  A  thread 1  resolves [read_file]
  2  B  thread 2  resolves [terminal]     writes names  tools.py:4
  3  A  thread 1  executes with no grant  reads names   tools.py:8
                  the handler ran
  needs: no explicit grant
  fix: keep names with the session (grantfence explain session-bleed)
  replay: grantfence replay adapter.py crashes/a.json

1 finding
""")


def test_the_summary_says_what_was_and_was_not_checked(render):
    text = render("text", [], checks={"crash": 3, "deadlock": 0}, unchecked=["deadlock"])
    assert "  checked      crash\n  not checked  deadlock\n" in text


def test_the_summary_counts_the_suspects_that_were_not_shrunk(render):
    text = render("text", unshrunk=["c/unshrunk/1.json", "c/unshrunk/2.json"])
    assert "not shrunk   2 suspects" in text and "c/unshrunk\n" in text


def test_json_always_has_the_fixed_fields(render):
    report = json.loads(render("json", []))
    assert report["format"] == 1
    assert [report[key] for key in ("findings", "unchecked", "unconfirmed", "errors")] == [[]] * 4
    assert {"scenarios", "schedules", "files", "seconds"} <= report["stats"].keys()


@pytest.mark.parametrize("form", FORMATS)
def test_nothing_can_steer_a_terminal(render, form):
    assert not set(render(form, **hostile_report())) & {"\x1b", "\r", "\u202e"}


def test_text_from_a_target_cannot_forge_a_finding(render):
    assert "\nerror[forged]" not in render("text", **hostile_report())


def test_text_from_a_target_adds_no_markup_to_the_page(render):
    page = Page(render("html", **hostile_report()))
    assert not [tag for tag in page.tags if tag.get("id") == "x"]
    assert "<b id=x>&amp;</b>" in page.text
    assert "\\xff" in page.text


def test_text_from_a_target_leaves_junit_well_formed(render):
    root = ElementTree.fromstring(render("junit", **hostile_report()))
    assert root.find(".//b") is None
    assert root.find(".//failure").get("message").startswith("<b id=x>&amp;</b>'\"]]>")


def sarif_run(text):
    return json.loads(text)["runs"][0]


def test_text_from_a_target_is_no_link_or_placeholder_in_sarif(render):
    (result,) = sarif_run(render("sarif", **hostile_report()))["results"]
    assert "{{0}}\\[a\\](b)" in result["message"]["text"]
    assert uri_of(result).startswith("%3Cb%20id")


def uri_of(result):
    return result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]


def test_sarif_has_what_github_needs(render):
    run = sarif_run(render("sarif"))
    (rule,), (result,) = run["tool"]["driver"]["rules"], run["results"]
    assert rule["id"] == result["ruleId"] == "session-bleed"
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert result["partialFingerprints"] == {"grantfence/v1": "3f2a"}
    assert uri_of(result) == "tools.py"


def test_sarif_has_a_thread_flow_for_each_session(render):
    flows = sarif_run(render("sarif"))["results"][0]["codeFlows"][0]["threadFlows"]
    orders = {flow["id"]: [step["executionOrder"] for step in flow["locations"]] for flow in flows}
    assert orders == {"A": [1, 3, 4], "B": [2]}


def test_sarif_paths_start_at_the_top_of_the_repository(render, grantfence):
    (grantfence.folder / ".git").mkdir()
    assert uri_of(sarif_run(render("sarif"))["results"][0]) == "checkout/tools.py"


def test_a_sarif_result_with_no_source_line_points_at_its_reproducer(render):
    finding = {key: value for key, value in BLEED.items() if key not in ("path", "line")}
    assert uri_of(sarif_run(render("sarif", [finding]))["results"][0]) == "crashes/a.json"


def test_a_sarif_result_does_not_point_into_a_folder_that_changes(render):
    finding = {key: value for key, value in BLEED.items() if key not in ("path", "line")}
    results = sarif_run(render("sarif", [finding | {"reproducer": "/elsewhere/x/crashes/a.json"}]))
    assert uri_of(results["results"][0]) == ".grantfence/crashes/a.json"


@pytest.mark.parametrize("report", [{}, {"findings": []}, hostile_report()])
def test_sarif_fits_the_schema(render, report):
    """The schema is that of the OASIS SARIF 2.1.0 standard, unchanged."""
    schema = json.loads(Path(__file__).with_name("sarif-schema-2.1.0.json").read_text())
    jsonschema.validate(json.loads(render("sarif", **report)), schema)


def test_junit_cases_are_unique_and_counted(render):
    findings = [BLEED, BLEED | {"fingerprint": "77"}]
    known = [BLEED | {"fingerprint": "88"}]
    text = render("junit", findings, known=known, checks={"crash": 1}, unchecked=["deadlock"])
    suite = ElementTree.fromstring(text).find("testsuite")
    names = {(case.get("classname"), case.get("name")) for case in suite.iter("testcase")}
    assert len(names) == 6
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == list("6202")


def test_the_page_loads_and_runs_nothing(render):
    page = Page(render("html"))
    assert not [tag for tag in page.tags if tag["tag"] == "script" or {"src", "href"} & tag.keys()]
    assert any("default-src 'none'" in tag.get("content", "") for tag in page.tags)


def test_the_page_draws_a_lane_for_each_session_and_marks_the_leak(render):
    page = Page(render("html"))
    counts = [len(page.of_class(name)) for name in ("lane", "leaks", "arrow", "broken")]
    assert counts == [2, 2, 1, 1]


def test_a_session_that_reads_its_own_write_gets_no_arrow(render):
    finding = copy.deepcopy(BLEED)
    finding["story"][1]["session"] = "A"
    assert Page(render("html", [finding])).of_class("arrow") == []


def test_the_page_quotes_the_source_around_each_place(render):
    assert "3    global names\n4    names = grant\n" in Page(render("html")).text


def test_the_page_quotes_no_file_outside_the_checkout(render, grantfence):
    grantfence.write("private.txt", "not for the page\n")
    assert "not for the" not in render("html", [BLEED | {"path": "../private.txt", "line": 1}])


def test_the_page_charts_coverage_and_lists_unreached_lines(render):
    unreached = [{"path": "tools.py", "lines": [1, 2, 3, 7]}]
    coverage = {"reached": 9, "total": 13, "timeline": [[0, 4], [2, 9]], "unreached": unreached}
    page = Page(render("html", coverage=coverage))
    assert len(page.of_class("line")) == 1
    assert "9 of 13 points" in page.text
    assert "1\N{EN DASH}3, 7" in page.text


def test_no_format_hides_an_error(render):
    text = {form: render(form, [], errors=["the control failed"]) for form in FORMATS}
    assert all("the control failed" in each for each in text.values())
    assert "cannot be trusted" in text["text"]
    assert "cannot be trusted" in text["html"]
    assert json.loads(text["json"])["status"] == 2
    assert sarif_run(text["sarif"])["invocations"][0]["executionSuccessful"] is False
    assert ElementTree.fromstring(text["junit"]).get("errors") == "1"
