"""`cc --compile-commands` on the project in server/, and what coverage makes of a C target."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import pytest
from platform_tools import GRANTFENCE, run, write_files

SERVER = Path(__file__).parent / "server"
PLUGINS = ("--plugin", "gate.so=gate.dir", "--plugin", "audit.so=audit.c")


def line_of(name: str, text: str) -> int:
    lines = (SERVER / name).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return number


@pytest.fixture(scope="module")
def server(shared_grantfence: Any) -> Any:
    folder = shared_grantfence.folder / "a server"
    shutil.copytree(SERVER, folder)
    run("cmake", "-S", folder, "-B", folder / "build", "-DCMAKE_C_COMPILER=clang",
        "-DCMAKE_CXX_COMPILER=clang++", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")  # fmt: skip
    choice = ("--compile-commands", folder / "build", "--only", "server.dir", *PLUGINS)
    shared_grantfence("cc", "-o", "my.gf", "--root", folder, *choice, folder / "adapter.c")
    return shared_grantfence


@pytest.fixture(scope="module")
def searched(server: Any) -> Any:
    return server.report("fuzz", "my.gf", "--runs", 200, "--seed", 1)


def unreached(report: Any, name: str) -> list[int]:
    files = report["coverage"]["unreached"]
    return [line for file in files if file["path"] == name for line in file["lines"]]


def test_a_program_runs_its_main_and_its_plugins(searched: Any) -> None:
    assert searched["findings"] == []
    assert searched["checks"]["grant-widened"] > 0 and searched["checks"]["granted-refused"] > 0


def test_a_plugin_is_covered(searched: Any) -> None:
    assert line_of("audit.c", "void never_called") + 1 in unreached(searched, "audit.c")
    assert line_of("audit.c", "int plugin_allows") + 1 not in unreached(searched, "audit.c")


def test_a_line_that_always_runs_is_reached_whatever_the_sanitizers_check(searched: Any) -> None:
    assert unreached(searched, "tally.c") == [line_of("tally.c", "overflows++")]


def test_a_step_can_be_paused_inside_a_plugin(server: Any) -> None:
    report = server.report("race", "my.gf", "--runs", 60, "--seed", 1, status=1)
    assert {finding["path"] for finding in report["findings"]} == {"audit.c"}
    assert {"data-race", "session-bleed"} <= {finding["rule"] for finding in report["findings"]}


SOURCES = {
    "src/a.c": '#include "made.h"\nint a(void) { int x; return MADE + sizeof TEXT + FORCED; }\n',
    "src/b.c": "int b(void) { return 0; }\n",
    "src/forced.h": "#define FORCED 1\n",
    "src/one.c": "int main(void) { return 0; }\n",
    "src/two.c": "int main(void) { return 1; }\n",
    "out/gen erated/made.h": "#define MADE 1\n",
    "out/flags.rsp": "-I 'gen erated'\n",
    "out/circle.rsp": "@circle.rsp\n",
}


def entry(name: str, flags: str = "", **fields: Any) -> dict[str, Any]:
    source = f"../src/{name}"
    return {"directory": ".", "file": source, "command": f"cc {flags} -c {source}"} | fields


def cc(folder: Path, database: Any, options: str = "", status: int = 0) -> str:
    text = database if isinstance(database, str) else json.dumps(database)
    write_files(folder, SOURCES | {"out/compile_commands.json": text})
    words = ("-o", "my.gf", "--compile-commands", "out/compile_commands.json", *options.split())
    return str(run(GRANTFENCE, "cc", *words, cwd=folder, status=status).stderr)


def test_commands_for_another_compiler_build_and_write_nothing_in_the_project(
    tmp_path: Path,
) -> None:
    flags = ["-Wall", "-Werror", "-fconserve-stack", "-flto=auto", "--param", "x=1", "-MD", "-MF"]
    flags += ["a.d", "-include", "../src/forced.h", "-Igen erated", '-DTEXT="a b"']
    database = [
        entry("a.c", arguments=["ccache", "gcc", *flags, "-o", "a.o", "-c", "../src/a.c"]),
        entry("a.c", r'@flags.rsp -include ../src/forced.h "-DTEXT=\"a b\"" -fconserve-stack '
              "-fPIC -Da_EXPORTS -o shared/a.o"),
        entry("one.c"),
        entry("two.c"),
        entry("other.rs"),
    ]  # fmt: skip
    notes = cc(tmp_path, database, "--exclude src/t*.c")
    assert re.findall(r"left out (\S+),", notes) == ["src/other.rs", "-fconserve-stack"]
    assert "warning" not in notes
    symbols = run("nm", tmp_path / "my.gf/race.so").stdout
    assert " T a\n" in symbols and " T main\n" in symbols
    assert not list(tmp_path.rglob("*.[do]"))


@pytest.mark.parametrize(
    ("database", "options", "cause"),
    [
        ('[{"file": ', "", r"compile_commands.json.*line 1"),
        ({}, "", "must be a list"),
        ([], "", "compiles nothing"),
        ([entry("b.c"), 3], "", "entry 2: it must be an object"),
        ([entry("b.c", directory=None)], "", 'needs a string "directory"'),
        ([entry("b.c", command=["cc"])], "", 'needs a string "command"'),
        ([entry("b.c", arguments=["cc", 1])], "", 'item 2 of "arguments"'),
        ([entry("b.c", "-D'A")], "", "never closed"),
        ([entry("b.c", "@circle.rsp")], "", "response files"),
        ([entry("made.c")], "", "made.c: No such file.*build the project first"),
        ([entry("a.c")], "", "generated header"),
        ([entry("b.c", "-o x/b.o"), entry("b.c", "-DB -o y/b.o")], "", r"x/b.o and\s+out/y/b.o"),
        ([entry("one.c"), entry("two.c")], "", r"define main.*\n.*one.c\n.*two.c"),
        ([entry("b.c")], "--exclude tests", '"tests" matches no source'),
        ([entry("b.c")], "--exclude b.c", "no source is left"),
        ([entry("b.c")], "--plugin b.so", "write NAME=PATTERN"),
        ([entry("b.c")], "--only", "--only needs a value"),
    ],
)
def test_a_mistake_is_named(tmp_path: Path, database: Any, options: str, cause: str) -> None:
    assert re.search(cause, cc(tmp_path, database, options, status=2))
    assert not (tmp_path / "my.gf").exists()
