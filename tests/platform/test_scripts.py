"""scripts/run, on a tiny project and with stand-ins for apt-get and sudo."""

import os
import shutil

import pytest
from platform_tools import REPOSITORY, run, write_files

FILES = {
    "project/CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(tiny NONE)
        configure_file(program bin/grantfence COPYONLY)
    """,
    "project/program": '#!/bin/sh\necho "$PWD $2"; cat; exit 1\n',
    "project/scripts/packages": "build cmake command:cmake\nbuild new command:gf-new\n"
    "test later command:gf-later\n",
    "path/sudo": '#!/bin/sh\nexec "$@"\n',
    "path/apt-get": '#!/bin/sh\ncat; echo noise; echo "$*" >> "$0.log"\n',
}


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(REPOSITORY / "scripts", tmp_path / "project/scripts")
    write_files(tmp_path, FILES)
    return tmp_path.resolve()


def start(folder, status, project="project"):
    environment = {"PATH": f"{folder}/path:{os.environ['PATH']}"}
    words = [f"{project}/scripts/run", "check", "two words"]
    return run(*words, cwd=folder, env=environment, input="input", status=status)


def test_it_installs_what_is_missing_once_and_leaves_the_streams_to_grantfence(folder):
    first, second = start(folder, status=1), start(folder, status=1)
    assert first.stdout == second.stdout == f"{folder} two words\ninput"
    assert "installing new\n" in first.stderr
    assert second.stderr == ""
    assert (folder / "path/apt-get.log").read_text().count(" install ") == 1


def test_a_failed_installation_is_status_2_and_names_the_packages(folder):
    write_files(folder, {"path/apt-get": "#!/bin/sh\nexit 100\n"})
    assert "apt-get install new\n" in start(folder, status=2).stderr


def test_a_failed_build_is_status_2_and_runs_no_old_program(folder):
    start(folder, status=1)
    write_files(folder, {"project/CMakeLists.txt": 'message(FATAL_ERROR "the cause")'})
    done = start(folder, status=2)
    assert "the cause" in done.stderr
    assert done.stdout == ""


def test_a_copied_checkout_builds_its_own_sources(folder):
    start(folder, status=1)
    shutil.copytree(folder / "project", folder / "copy")
    write_files(folder, {"copy/program": "#!/bin/sh\necho copied\n"})
    assert start(folder, status=0, project="copy").stdout == "copied\n"
