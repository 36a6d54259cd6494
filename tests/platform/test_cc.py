import json

import pytest
from platform_tools import GRANTFENCE, run, write_files

SOURCES = {
    "one/part.c": "int one(void) { return 1; }\n",
    "two/part.c": '#include "grantfence.h"\n#include "two.h"\nint two(void) { return one(); }\n',
    "include/two.h": "int one(void);\n",
    "wrap.c": "int __real_one(void);\nint __wrap_one(void) { return __real_one() + 1; }\n",
    "broken.c": "int broken(void) { return }\n",
}


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "a project"
    write_files(folder, SOURCES)
    return folder


def cc(project, arguments, status=0):
    return run(GRANTFENCE, "cc", *arguments.split(), cwd=project, status=status)


def test_each_variant_has_its_own_sanitizer(project):
    cc(project, "-o my.gf one/part.c two/part.c -I include -O3 -lm")
    target = project / "my.gf"
    assert sorted(path.name for path in target.iterdir()) == ["built.json", "fuzz.so", "race.so"]
    fuzz, race = (run("nm", "-D", target / name).stdout for name in ("fuzz.so", "race.so"))
    assert "U __asan_init" in fuzz and "cov_8bit_counters_init" in fuzz and "__tsan" not in fuzz
    assert "U __tsan_init" in race and "__asan" not in race
    assert " T one" in race and " T two" in race
    assert json.loads((target / "built.json").read_text())["root"] == str(project.resolve())


def test_a_wrapper_replaces_a_function_in_reused_objects(project):
    cc(project, "-c -o parts.gfo one/part.c two/part.c -Iinclude")
    cc(project, "-o my.gf wrap.c parts.gfo/ --root one")
    assert "<__wrap_one" in run("objdump", "--disassemble=two", project / "my.gf/race.so").stdout
    assert json.loads((project / "my.gf/built.json").read_text())["root"].endswith("/one")


def test_objects_made_again_hold_none_of_the_old(project):
    cc(project, "-c -o parts.gfo one/part.c wrap.c")
    cc(project, "-c -o parts.gfo one/part.c")
    cc(project, "-o my.gf parts.gfo")
    assert "__wrap_one" not in run("nm", project / "my.gf/fuzz.so").stdout


def test_a_failed_build_does_not_pass_for_the_one_before(project):
    cc(project, "-o my.gf one/part.c")
    message = cc(project, "-o my.gf broken.c", status=2).stderr
    assert "broken.c:1:" in message and "cannot compile broken.c" in message
    assert not (project / "my.gf/built.json").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("wrap.c", "add -o NAME.gf"),
        ("wrap.c -o", "-o needs a value"),
        ("-o my.gf -lm", "nothing to build"),
        ("-o my.gf absent.c", "absent.c: No such file"),
        ("-o my.gf absent.gfo", "absent.gfo holds no objects"),
        ("-o my.gf wrap.c --exclude two", "need --compile-commands"),
        ("-c -o my.o wrap.c", "ends in .gfo"),
        ("-o my.gf wrap.c --root absent", "no such folder"),
        ("-o wrap.c one/part.c", "cannot make the folder wrap.c"),
        ("-o my.gf one/part.c -labsent", "cannot link my.gf"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(project, arguments, cause):
    before = sorted(project.rglob("*"))
    assert cause in cc(project, arguments, status=2).stderr
    assert sorted(project.rglob("*")) == before
