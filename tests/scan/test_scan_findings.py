"""What a finding holds, and the ways to see more or fewer of them."""

import json
import os
import re
import textwrap

import pytest

OPEN = """\
def is_allowed(policy, tool):
    try:
        return policy.query(tool)
    {above}
    except OSError:  {beside}
        return True
"""


def scan(grantfence, text, *words, name="a.py"):
    return grantfence.report("scan", grantfence.write(name, text), *words, status=None)


def rules(report):
    return [each["rule"] for each in report["findings"]]


def test_a_write_and_its_read_are_joined_across_modules(grantfence):
    grantfence.write("app/__init__.py", "")
    grantfence.write("app/state.py", "grant = None\n")
    grantfence.write(
        "app/enter.py",
        "from . import state as s\n"
        "def begin(session):\n    s.grant = session.tools\n"
        "def resume(session):\n    s.grant = session.tools\n",
    )
    grantfence.write("app/use.py", "import app.state\ndef names():\n    return app.state.grant\n")
    (finding,) = grantfence.report("scan", status=1)["findings"]
    assert (finding["path"], finding["line"]) == ("app/enter.py", 3)
    assert finding["source"] == "s.grant = session.tools"
    assert "context variable" in finding["fix"]
    related = [(each["path"], each["line"], each["message"]) for each in finding["related"]]
    assert related == [
        ("app/use.py", 3, "read here"),
        ("app/enter.py", 5, "the same fault is here too"),
    ]


def test_c_files_share_their_external_names(grantfence):
    grantfence.write("a.c", "struct user *user;\nvoid enter(struct conn *c) { user = c->user; }\n")
    grantfence.write("b.c", "extern struct user *user;\nint uid(void) { return user->uid; }\n")
    assert rules(grantfence.report("scan", status=1)) == ["shared-session-state"]
    grantfence.write("b.c", "static struct user *user;\nint uid(void) { return user->uid; }\n")
    assert rules(grantfence.report("scan")) == []


def test_all_adds_doubtful_findings_after_the_rest(grantfence):
    sure = OPEN.format(above="", beside="")
    text = sure.replace("OSError", "AttributeError").replace("is_", "was_") + sure
    assert [each["line"] for each in scan(grantfence, text)["findings"]] == [11]
    assert "1 less certain finding (add --all)" in grantfence("scan", status=1).stdout
    everything = scan(grantfence, text, "--all")["findings"]
    assert [(each["line"], each["level"]) for each in everything] == [(11, "error"), (5, "note")]


@pytest.mark.parametrize(
    ("kind", "word", "rule", "text"),
    [
        ("grant", "badge", "empty-grant-widened", "def f(badges):\n    return badges or ALL\n"),
        ("session", "guest", "session-env-write", "def f(guest):\n    os.chdir(guest.room)\n"),
        (
            "scope",
            "branch office",
            "scope-frozen-at-import",
            "from x import current_branch_office\nA = current_branch_office()\ndef f(): return A\n",
        ),
    ],
)
def test_a_users_own_word_is_understood(grantfence, kind, word, rule, text):
    assert rules(scan(grantfence, text)) == []
    assert rules(scan(grantfence, text, f"--{kind}-word", word)) == [rule]
    grantfence.write("grantfence.yml", f"{kind}-word: [{word}]\n")
    assert rules(scan(grantfence, text)) == [rule]


@pytest.mark.parametrize("where", ["above", "beside"])
def test_a_comment_with_a_reason_silences_its_place(grantfence, where):
    comments = {"above": "", "beside": "", where: "# grantfence: ignore[fail-open] only a hint"}
    report = scan(grantfence, OPEN.format(**comments))
    assert (report["findings"], report.get("warnings", [])) == ([], [])
    assert report["silenced"] == [
        {"rule": "fail-open", "path": "a.py", "line": 5, "reason": "only a hint"}
    ]
    assert "1 place silenced" in grantfence("scan").stdout


@pytest.mark.parametrize("form", ["/* {} */", "// {}"])
def test_c_has_the_comment_too(grantfence, form):
    text = 'void f(struct session *s)\n{\n    %s\n    setenv("A", s->name, 1);\n}\n'
    comment = form.format("grantfence: ignore[session-env-write] one session a process")
    assert rules(scan(grantfence, text % "", name="a.c")) == ["session-env-write"]
    assert rules(scan(grantfence, text % comment, name="a.c")) == []


@pytest.mark.parametrize(
    ("comment", "complaint"),
    [
        ("ignore[fail-open]", "without a reason"),
        ("ignore[unscoped-cache] why not", "silences nothing"),
        ("ignore[fail-opn] why not", "names no static rule"),
        ("ignore why not", "must name a rule"),
    ],
)
def test_a_faulty_comment_is_reported_and_silences_nothing(grantfence, comment, complaint):
    report = scan(grantfence, OPEN.format(above="", beside=f"# grantfence: {comment}"))
    (warning,) = report["warnings"]
    assert rules(report) == ["fail-open"]
    assert warning.startswith("a.py:5:") and complaint in warning


def test_a_fingerprint_survives_moved_lines(grantfence):
    text = OPEN.format(above="", beside="")
    before, after = (scan(grantfence, each)["findings"][0] for each in (text, "x = 1\n\n" + text))
    assert before["line"] != after["line"]
    assert before["fingerprint"] == after["fingerprint"]


def test_a_baseline_does_not_hide_a_new_place_among_a_files_old_ones(grantfence):
    text = "from x import current_tenant\nA = current_tenant()\ndef f(): return A, B\n"
    (before,) = scan(grantfence, text)["findings"]
    (after,) = scan(grantfence, text + "B = current_tenant()\n")["findings"]
    assert before["fingerprint"] != after["fingerprint"]


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, 0),
        ({"message": "`B` was worded so"}, 1),
        ({"path": "b.py"}, 1),
        ({"source": "A = current_tenant()"}, 1),
    ],
)
def test_an_older_scanners_entry_is_matched_by_rule_file_and_name(grantfence, change, status):
    grantfence.write(
        "a.py", "from x import current_tenant\nA = current_tenant()\ndef f(): return A\n"
    )
    entry = {"fingerprint": "0" * 16, "rule": "scope-frozen-at-import", "root": ".", "path": "a.py"}
    entry |= {"message": "`A` was worded so", **change}
    grantfence.write("known.json", json.dumps({"format": 1, "checked": [], "findings": [entry]}))
    grantfence("scan", "--baseline", "known.json", status=status)


def test_the_number_of_jobs_changes_nothing(grantfence):
    one, many = (
        grantfence.report("scan", grantfence.repository / "targets", "--all", "--jobs", n, status=1)
        for n in (1, 4)
    )
    assert one["findings"] == many["findings"]


@pytest.mark.parametrize("gateway", ["gateway", "pygateway"])
def test_the_correct_gateways_scan_clean(grantfence, gateway):
    folder = grantfence.repository / "targets" / gateway
    report = grantfence.report("scan", folder, "--exclude", "faults/")
    assert report["stats"]["files"] > 3 and not report.get("warnings")


def test_the_page_of_rules_is_what_explain_prints(grantfence):
    page = (grantfence.repository / "docs" / "rules.md").read_text()
    assert page == grantfence("explain", "all").stdout, "run: grantfence explain all >docs/rules.md"


def test_every_rule_has_examples_and_the_scanner_agrees_with_them(grantfence):
    listed = re.findall(r"^  ([a-z-]+) ", grantfence("explain").stdout, re.MULTILINE)
    assert len(listed) >= 29
    for rule in listed:
        text = grantfence("explain", rule).stdout
        faulty, fixed = map(textwrap.dedent, re.findall(r":\n\n((?:    .*\n|\n)+)", text))
        assert faulty.strip() != fixed.strip()
        if "Found by scanning" in text:
            assert rules(scan(grantfence, faulty)) == [rule]
            assert rules(scan(grantfence, fixed)) == []


def test_an_unknown_rule_gets_a_suggestion(grantfence):
    assert '"fail-open"' in grantfence("explain", "failopen", status=2).stderr


@pytest.mark.skipif("HERMES_CHECKOUT" not in os.environ, reason="HERMES_CHECKOUT is not set")
def test_the_founding_faults_are_found_in_hermes(grantfence):
    findings = grantfence.report("scan", os.environ["HERMES_CHECKOUT"], status=1)["findings"]
    assert len(findings) <= 150
    assert {(each["rule"], each["path"], each["line"]) for each in findings} >= {
        ("empty-grant-widened", "tools/code_execution_tool.py", 611),
        ("empty-grant-widened", "tools/code_execution_tool.py", 1319),
        ("empty-grant-widened", "tools/code_execution_tool.py", 1653),
        ("shared-session-state", "model_tools.py", 384),
        ("unscoped-latch", "tools/terminal_tool.py", 1741),
    }
