"""Where the tools and machines around grantfence do not behave as one would first think."""

import ctypes
import errno
import json
import os
import select
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from platform_tools import run

FAULTY = """ALL_TOOLS = {'terminal'}
def allowed(enabled_tools):
    return set(enabled_tools) & ALL_TOOLS or ALL_TOOLS
"""
QUICK = ("--runs", 3, "--seed", 1)


def program(grantfence, name, text):
    grantfence.write(name, f"#!/bin/sh\n{text}\n").chmod(0o755)
    return os.environ | {"PATH": f"{grantfence.folder / Path(name).parent}:{os.environ['PATH']}"}


def test_a_shim_chooses_the_interpreter_in_the_users_folder(grantfence):
    grantfence.write(".python-version", sys.executable)
    variables = program(grantfence, "shims/python3", 'exec "$(cat .python-version)" "$@"')
    assert grantfence.report("fuzz", "pygateway", *QUICK, env=variables)["stats"]["scenarios"] == 3


def test_a_free_threaded_python_is_named(grantfence):
    code = "import runpy, sys; sys.abiflags = 't'; del sys.argv[0]; "
    code += "sys.path[0] = sys.argv[0].rpartition('/')[0]; runpy.run_path(sys.argv[0])"
    program(grantfence, "bin/free", f'exec {sys.executable} -c "{code}" "$@"')
    done = grantfence("fuzz", "pygateway", *QUICK, "--python", "bin/free", status=2)
    assert "free-threaded" in done.stderr


def test_a_denied_personality_call_gets_advice(grantfence):
    def deny():
        allow, fail = 0x7FFF0000, 0x50000 | errno.EPERM
        context = ctypes.c_void_p(library.seccomp_init(allow))
        library.seccomp_rule_add(
            context, fail, library.seccomp_syscall_resolve_name(b"personality"), 0
        )
        library.seccomp_load(context)

    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    report = grantfence.report("fuzz", "pygateway", *QUICK, preexec_fn=deny)
    assert "mmap_rnd_bits" in " ".join(report["warnings"])


def test_a_warning_of_gits_is_not_taken_for_a_commit(grantfence):
    grantfence.write("a.py", FAULTY)
    grantfence.commit()
    noisy = f'echo "warning: something" >&2; exec {shutil.which("git")} "$@"'
    variables = program(grantfence, "bin/git", noisy)
    assert len(grantfence.report("scan", "--since", "HEAD", env=variables)["older"]) == 1


def test_before_the_first_commit_every_finding_is_new(grantfence):
    grantfence.write("a.py", FAULTY)
    run("git", "init", "-q", grantfence.folder)
    assert len(grantfence.report("scan", "--since", "HEAD", status=1)["findings"]) == 1
    grantfence("scan", "--since", "other", status=2)


def test_junit_names_a_file_from_the_top_of_the_repository(grantfence):
    grantfence.write("src/a.py", FAULTY)
    grantfence.commit()
    suites = ElementTree.fromstring(grantfence("scan", "src", "--format", "junit", status=1).stdout)
    assert {case.get("file") for case in suites.iter("testcase")} == {"src/a.py", None}


def test_the_scratch_folders_of_a_killed_run_go_with_the_next(grantfence):
    with grantfence.start("fuzz", "pygateway", "--time", 60) as process:
        grantfence.wait_for_files(lambda: any(grantfence.folder.glob(".*/queue/[!.]*")), process)
        family = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        ends = [os.pidfd_open(int(pid)) for pid in family]
        owners = tuple(f"]{pid}" for pid in (process.pid, *family))
        folders = [*Path("/dev/shm").glob("gf-*"), *Path("/tmp").glob("gf-*")]
        folders = [each for each in folders if os.path.realpath(each / "owner").endswith(owners)]
        grantfence("fuzz", "pygateway", *QUICK, "--corpus", "other")
        assert folders and all(folder.exists() for folder in folders)
        process.kill()
    for end in ends:
        assert select.select([end], [], [], 30)[0]
        os.close(end)
    # An orphan counts as alive until it has been reaped, which nothing announces.
    for _ in range(20):
        grantfence("fuzz", "pygateway", *QUICK, "--corpus", "other")
        if not any(folder.exists() for folder in folders):
            return
    pytest.fail(f"{folders} are still there")


@pytest.mark.parametrize(("targets", "status"), [(None, 2), ("target: gateway:empty-grant", 1)])
def test_replay_takes_the_configured_target(grantfence, targets, status):
    if targets:
        grantfence.write("grantfence.yml", f"format: 1\n{targets}\n")
    saved = grantfence.repository / "corpus/gateway/empty-grant.json"
    for files in ([saved], [saved, saved]):
        done = grantfence("replay", *files, "--format", "json", status=status)
        assert targets or "TARGET" in json.loads(done.stdout)["errors"][0]
