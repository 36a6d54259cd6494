"""Which files a scan reads, and how it copes with odd ones."""

import codecs
import json
import os

import pytest

FAULT = """\
def offered(tools, allowed):
    if not allowed:
        return tools
    return [tool for tool in tools if tool in allowed]
"""


def paths_found(grantfence, *words):
    """Copies of one fault are one finding, whose other places are related to it."""
    findings = grantfence.report("scan", *words, status=1)["findings"]
    return sorted({place["path"] for each in findings for place in [each, *each["related"]]})


def places(report):
    return [(each["rule"], each["line"]) for each in report["findings"]]


SKIPPED = ["tests/a.py", "test_a.py", ".venv/a.py", "env/a.py", "vendor/a.py", "node_modules/a.py"]


def test_tests_environments_and_vendored_code_are_scanned_only_when_named(grantfence):
    for name in ["app.py", *SKIPPED]:
        grantfence.write(name, FAULT)
    grantfence.write("env/pyvenv.cfg", "")
    assert paths_found(grantfence) == ["app.py"]
    assert paths_found(grantfence, "tests", "test_a.py", "env") == [
        "env/a.py",
        "test_a.py",
        "tests/a.py",
    ]


def test_gitignore_is_honoured_at_every_level(grantfence):
    for name in ["a.py", "made/a.py", "x_gen.py", "y_gen.py", "deep/a.py", "deep/b/c.py"]:
        grantfence.write(f"src/{name}", FAULT)
    grantfence.write(".git/HEAD", "")
    grantfence.write(".gitignore", "made/\r\n*_gen.py\r\n!y_gen.py\r\nsrc/**/c.py\r\n")
    grantfence.write("src/deep/.gitignore", "/a.py\n")
    assert paths_found(grantfence, "src") == ["a.py", "y_gen.py"]


def test_exclude_leaves_out_and_lets_back_in(grantfence):
    for name in ["a.py", "old/a.py", "vendor/a.py"]:
        grantfence.write(name, FAULT)
    words = ["--exclude", "old/", "--exclude", "!vendor/"]
    assert paths_found(grantfence, *words) == ["a.py", "vendor/a.py"]


def test_links_and_pipes_do_no_harm(grantfence, tmp_path):
    grantfence.write("src/a.py", FAULT)
    for link, target in [("up", ".."), ("b.py", "a.py"), ("c.py", "c.py"), ("d.py", "gone")]:
        (tmp_path / "src" / link).symlink_to(target)
    os.mkfifo(tmp_path / "src" / "pipe.py")
    assert paths_found(grantfence, ".", "src/a.py") == ["src/a.py"]


NAMED = "# coding: {}\n" + FAULT.replace("tools", "outils_privés")
CLEAN = NAMED.format("utf-8")
FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "latin-1": NAMED.format("latin-1").encode("latin-1"),
    "cp1252": NAMED.format("cp1252").encode("cp1252"),
    "tabs": CLEAN.replace("    ", "\t").encode(),
    "no last line feed": CLEAN.rstrip().encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_saved_another_way_gives_the_same_report(grantfence, tmp_path, form):
    path = tmp_path / "privé.py"
    path.write_bytes(CLEAN.encode())
    clean = grantfence.report("scan", status=1)
    path.write_bytes(FORMS[form])
    other = grantfence.report("scan", status=1)
    assert places(clean) == [("empty-grant-widened", 3)]
    assert (other["findings"], other.get("warnings")) == (clean["findings"], clean.get("warnings"))


def test_code_around_a_syntax_error_is_scanned_and_the_file_listed(grantfence):
    grantfence.write("a.py", "x = = 1\n" + FAULT + "def broken(:\n")
    report = grantfence.report("scan", status=1)
    assert places(report) == [("empty-grant-widened", 3)]
    assert report["warnings"] == ["a.py:1: parsed only in part; the code around it was scanned"]


def test_common_macros_do_not_count_as_syntax_errors(grantfence):
    lines = ["#include <a.h> ", "#include <b.h> ", "static _Thread_local struct user *user;"]
    lines += ["EXPORTED int size(struct list *list)", "{"]
    lines += ["    list_for_each(item, list)", "        count++;", "    return count;", "}"]
    grantfence.write("a.c", "\n".join(lines) + "\n")
    assert not grantfence.report("scan").get("warnings")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("x = 1\n" * 800_000, "larger than 4 MiB", id="large"),
        pytest.param("x = " + "[" * 20_000 + "]" * 20_000, "nested more than 500", id="brackets"),
        pytest.param("x = " + "a + " * 20_000 + "a", "nested more than 500", id="sum"),
        pytest.param("x = 1\0", "NUL", id="binary"),
    ],
)
def test_a_file_past_a_limit_is_listed_and_the_rest_scanned(grantfence, text, cause):
    grantfence.write("a.py", FAULT)
    grantfence.write("odd.py", text)
    report = grantfence.report("scan", status=1)
    (warning,) = report["warnings"]
    assert warning.startswith("odd.py: skipped") and cause in warning
    assert "every source file was skipped" in grantfence("scan", "odd.py", status=2).stderr


NESTED = {
    "brackets.py": lambda n: "x = " + "[" * n + "]" * n,
    "calls.py": lambda n: "x = " + "f(" * (n // 2) + ")" * (n // 2),
    "sum.py": lambda n: "x = " + "a.b * 2 + " * n + "a",
    "fields.py": lambda n: "x = a" + ".b" * n,
    "either.py": lambda n: "x = " + "not a or " * n + "a",
    "blocks.py": lambda n: "\n".join(" " * i + "if a:" for i in range(n // 2)) + " pass",
    "arms.py": lambda n: "if a: pass" + "\nelif a: pass" * n,
    "blocks.c": lambda n: "void f(void) " + "{" * n + "}" * n,
    "arrows.c": lambda n: "int x = a" + "->b" * n + ";",
    "arrows.ts": lambda n: "x = " + "() =>\n" * n + "a",
    "arms.c": lambda n: "void f(void) { if (a) {}" + " else if (a) {}" * (n // 2) + " }",
}


@pytest.mark.parametrize("name", NESTED)
def test_a_file_is_read_up_to_the_limit_of_nesting_and_skipped_past_it(grantfence, name):
    grantfence.write(name, NESTED[name](480) + "\n")
    assert not grantfence.report("scan").get("warnings")
    grantfence.write(name, NESTED[name](1200) + "\n")
    (warning,) = grantfence.report("scan", status=2)["warnings"]
    assert "nested more than 500 deep" in warning


def test_a_file_that_cannot_be_decoded_is_skipped(grantfence, tmp_path):
    grantfence.write("a.py", "")
    (tmp_path / "b.py").write_bytes(b"# \xff\n" + FAULT.encode())
    assert grantfence.report("scan")["warnings"] == ["b.py: skipped: it is not valid UTF-8"]


def test_files_that_parse_in_part_are_one_warning_and_a_list(grantfence):
    for name in ["a.py", "b.ts", "c.c"]:
        grantfence.write(name, "\nx = = 1;\n")
    report = grantfence.report("scan")
    (warning,) = report["warnings"]
    assert warning.startswith("a.py:2 and 2 more: parsed only in part")
    assert report["partly_parsed"] == [{"path": p, "line": 2} for p in ["a.py", "b.ts", "c.c"]]


SCRIPT = "function isAllowed(name, allowed) { return allowed.some((a) => name.startsWith(a)); }\n"


@pytest.mark.parametrize("suffix", ["ts", "mts", "cts", "js", "mjs", "cjs"])
def test_each_kind_of_script_is_read(grantfence, suffix):
    grantfence.write(f"a.{suffix}", SCRIPT)
    assert places(grantfence.report("scan", status=1)) == [("loose-name-match", 1)]


@pytest.mark.parametrize("path", ["view.tsx", "frontend/a.ts", "examples/a.ts"])
def test_code_that_serves_nobody_gets_only_notes(grantfence, path):
    grantfence.write(path, SCRIPT)
    assert grantfence.report("scan")["stats"]["files"] == 1
    assert places(grantfence.report("scan", "--all", status=1)) == [("loose-name-match", 1)]


@pytest.mark.parametrize(
    ("needs", "level"),
    [(["electron"], "note"), (["electron", "express"], "warning"), ([], "warning")],
)
def test_an_app_for_one_person_shares_no_state_between_sessions(grantfence, needs, level):
    grantfence.write("package.json", '{"devDependencies": {"expo": "1"}}')
    grantfence.write("a/package.json", json.dumps({"dependencies": dict.fromkeys(needs, "1")}))
    grantfence.write(
        "a/src/a.ts",
        "let currentUser;\nexport function handle(req) { currentUser = req.user; }\n"
        "export function who() { return currentUser; }\n",
    )
    (finding,) = grantfence.report("scan", "--all", status=1)["findings"]
    assert finding["level"] == level


def test_bundles_and_minified_files_are_left_out(grantfence):
    grantfence.write("a.js", "")
    grantfence.write("a.min.js", SCRIPT)
    grantfence.write("built.js", SCRIPT + "//# sourceMappingURL=built.js.map\n")
    grantfence.write("packed.js", SCRIPT.strip() * 50)
    generated = grantfence.report("scan")["generated"]
    assert [each["path"] for each in generated] == ["built.js", "packed.js"]


def test_finding_nothing_to_scan_is_no_pass(grantfence):
    grantfence.write("notes.txt", FAULT)
    assert "source found" in grantfence.report("scan", status=2)["errors"][0]
    grantfence.write("a.py", "")
    assert "missing" in grantfence.report("scan", "a.py", "missing", status=2)["errors"][0]


def test_scanned_code_is_never_run(grantfence, tmp_path):
    grantfence.write("setup.py", f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    grantfence("scan")
    assert not (tmp_path / "ran").exists()
