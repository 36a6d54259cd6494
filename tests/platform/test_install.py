import os
import re

import pytest
from platform_tools import BUILD, GRANTFENCE, run, write_files


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installed tree that has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def commands():
    overview = run(GRANTFENCE, "--help").stdout
    return re.findall(
        r"(?m)^  ([a-z]+(?: [a-z]+)?) ", overview.split("Commands:")[1].split("\n\n")[0]
    )


def complete(prefix, *words):
    script = 'source "$0"; COMP_WORDS=(grantfence "$@"); COMP_CWORD=$#; _grantfence; '
    script += 'echo "${COMPREPLY[@]}"'
    completion = prefix / "share/bash-completion/completions/grantfence"
    return run("bash", "-c", script, completion, *words).stdout.split()


def test_whatever_could_be_run_in_the_build_tree_still_can(prefix):
    home = BUILD / "lib/grantfence"
    programs = [path for path in home.rglob("*") if path.is_file() and os.access(path, os.X_OK)]
    programs = [path.relative_to(BUILD) for path in programs if path.suffix != ".so"]
    assert programs
    assert [path for path in programs if not os.access(prefix / path, os.X_OK)] == []


def test_pkg_config_finds_the_moved_header(prefix):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = run("pkg-config", "--cflags", "grantfence", env=environment).stdout.split()
    run("clang", *flags, "-fsyntax-only", "-xc", "-", input="#include <grantfence.h>\n")


def test_cmake_builds_a_target_elsewhere_and_follows_its_headers(prefix, tmp_path):
    project = """
        cmake_minimum_required(VERSION 3.20)
        project(user NONE)
        find_package(Grantfence 0.1 REQUIRED)
        grantfence_add_objects(gateway SOURCES gateway.c INCLUDES include)
        grantfence_add_target(my SOURCES adapter.c OBJECTS gateway LIBRARIES m)
    """
    source, build = tmp_path / "a project", tmp_path / "its build"
    files = {
        "CMakeLists.txt": project,
        "gateway.c": '#include "name.h"\nint NAME;\n',
        "include/name.h": "#define NAME old_name\n",
        "adapter.c": "#include <grantfence.h>\nconst gf_target gf_adapter = {GF_ABI_VERSION};\n",
    }
    write_files(source, files)
    run("cmake", "-S", source, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("ninja", "-C", build)
    assert "no work to do" in run("ninja", "-C", build).stdout
    write_files(source, {"include/name.h": "#define NAME new_name\n"})
    run("ninja", "-C", build)
    symbols = run("nm", build / "my.gf/race.so").stdout
    assert "new_name" in symbols and "gf_adapter" in symbols


def test_the_manual_and_the_completion_have_every_command_and_option(prefix):
    manual = (prefix / "share/man/man1/grantfence.1").read_text().replace("\\-", "-")
    assert set(complete(prefix, "")) == {command.split()[0] for command in commands()}
    assert "merge" in complete(prefix, "corpus", "")
    for command in commands():
        assert f"\n.SS {command} " in manual
        options = re.findall(r"(?m)^  (--[a-z-]+)", run(GRANTFENCE, *command.split(), "-h").stdout)
        assert all(option in manual for option in options)
        if command != "cc":  # its flags are a compiler's
            assert set(complete(prefix, *command.split(), "--")) == {*options, "--help"}


def test_the_completion_offers_an_options_values(prefix):
    assert complete(prefix, "fuzz", "--engine", "") == ["libfuzzer", "afl"]
    assert complete(prefix, "scan", "--format", "=", "js") == ["json"]
    assert complete(prefix, "scan", "--output", "") == []


def test_no_link_in_the_installed_pages_is_dead(prefix):
    folder = prefix / "share/doc/grantfence"
    texts = (page.read_text() for page in folder.glob("*.md"))
    links = {link for text in texts for link in re.findall(r"\]\(([\w./-]*[./][\w./-]*)[#)]", text)}
    assert len(links) > 10
    assert [link for link in links if not (folder / link).exists()] == []
