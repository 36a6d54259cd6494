"""What libFuzzer and AFL++ must both do, and what AFL++ must not leave behind."""

import contextlib
import os
import select
import shutil
import signal
import time
from pathlib import Path

import pytest

each_engine = pytest.mark.parametrize("engine", ["libfuzzer", "afl"])


def fuzz(grantfence, target, engine, runs, *more, **options):
    words = ("--engine", engine, "--seed", 1, "--runs", runs, *more)
    return grantfence.report("fuzz", target, *words, **options)


def queue_of(grantfence, corpus=".grantfence"):
    return {
        path.name: path.read_bytes() for path in (grantfence.folder / corpus / "queue").iterdir()
    }


@pytest.mark.parametrize(
    ("target", "rule"),
    [
        ("gateway:duplicate-key", "grant-widened"),
        ("gateway:long-name-overflow", "crash"),
        ("gateway:launcher-keys", "profile-bleed"),
        ("pygateway:no-restore", "delegation-leak"),
    ],
)
def test_afl_finds_faults_in_both_languages(grantfence, target, rule):
    report = fuzz(grantfence, target, "afl", 4000, "--first", status=1)
    assert {finding["rule"] for finding in report["findings"]} == {rule}
    assert report["phases"][0]["note"].startswith("AFL++")


@each_engine
def test_a_seeded_run_repeats_past_the_generators_opening(grantfence, engine):
    first, second = (fuzz(grantfence, "gateway", engine, 900, "--corpus", c) for c in "ab")
    assert first["stats"]["scenarios"] == 900
    assert first["checks"] == second["checks"]
    assert queue_of(grantfence, "a") == queue_of(grantfence, "b")


@pytest.mark.parametrize(("first", "second"), [("libfuzzer", "afl"), ("afl", "libfuzzer")])
def test_one_engine_goes_on_from_the_others_queue(grantfence, first, second):
    before = fuzz(grantfence, "gateway", first, 300)
    kept = queue_of(grantfence)
    after = fuzz(grantfence, "gateway", second, len(kept))
    assert after["coverage"]["reached"] == before["coverage"]["reached"]
    assert queue_of(grantfence) == kept


@each_engine
def test_two_jobs_share_the_runs_and_report_a_fault_once(grantfence, engine):
    report = fuzz(grantfence, "gateway:stub-only", engine, 80, "--jobs", 2, status=1)
    assert report["stats"]["scenarios"] == 80
    assert sorted(finding["transport"] for finding in report["findings"]) == ["file", "socket"]


@each_engine
def test_a_damaged_queue_is_left_alone_and_the_engine_prints_nothing(grantfence, engine):
    queue = grantfence.folder / "odd: name,\udcff" / "queue"
    queue.mkdir(parents=True)
    files = {"empty": b"", "newer": b"\x89GFS\x02", "noise": bytes(range(256)), "big": b"x" * 2**21}
    for name, contents in files.items():
        (queue / name).write_bytes(contents)
    words = ("--engine", engine, "--seed", 1, "--runs", 30, "--corpus", queue.parent)
    variables = os.environ | {"AFL_BENCH_JUST_ONE": "1", "ASAN_OPTIONS": "verbosity=2"}
    done = grantfence("fuzz", "gateway", *words, env=variables)
    assert "30 scenarios" in done.stdout
    assert done.stderr == ""
    assert {name: (queue / name).read_bytes() for name in files} == files


def test_a_missing_afl_names_its_package(grantfence):
    report = fuzz(grantfence, "gateway", "afl", 9, status=2, env={"PATH": str(grantfence.folder)})
    assert "apt install afl++" in report["errors"][0]


def test_an_afl_that_fails_is_an_error_with_its_words(grantfence):
    grantfence.write("bin/afl-fuzz", "#!/bin/sh\necho out of order\n").chmod(0o755)
    variables = {"PATH": f"{grantfence.folder}/bin:{os.environ['PATH']}"}
    report = fuzz(grantfence, "gateway", "afl", 99, status=2, env=variables)
    assert "afl-fuzz did not start" in report["errors"][0]
    assert "out of order" in report["errors"][0]


def children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def name_of(pid):
    return Path(f"/proc/{pid}/comm").read_text().strip()


def wait_for_end(pid):
    with contextlib.suppress(ProcessLookupError), open(os.pidfd_open(int(pid))) as process:
        assert select.select([process], [], [], 30)[0], f"process {pid} is still running"


def poll_for(condition):
    """For another process's forks and shared memory, of which the kernel gives no notice."""
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def segments_of(pid):
    lines = Path("/proc/sysvipc/shm").read_text().splitlines()
    return [line for line in lines if line.split()[4] == pid]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("moment", ["starting", "running"])
def test_a_stopped_command_leaves_no_afl_and_no_shared_memory(grantfence, moment, ending):
    variables = dict(os.environ)
    if moment == "starting":
        # In the relay's place, a target that never hands afl-fuzz's memory to the job.
        command = shutil.which("afl-fuzz") + ' "${@:1:$#-1}" /bin/sh -c "cat <&3"'
        grantfence.write("bin/afl-fuzz", f"#!/bin/bash\nexec {command}\n").chmod(0o755)
        variables["PATH"] = f"{grantfence.folder}/bin:{variables['PATH']}"
    words = ("fuzz", "gateway", "--engine", "afl", "--time", 60)
    with grantfence.start(*words, env=variables) as process:
        try:
            grantfence.wait_for_files(
                lambda: any(grantfence.folder.glob(".grantfence/queue/[!.]*"))
            )
            (job,) = (pid for pid in children(process.pid) if name_of(pid) == "grantfence")
            poll_for(lambda: any(map(children, children(job))))
            (afl,) = children(job)
            family = [job, afl, *children(afl)]
            scratch = os.readlink(f"/proc/{afl}/cwd")
            assert segments_of(afl)
            if moment == "running":
                poll_for(lambda: all(line.split()[6] == "2" for line in segments_of(afl)))
        finally:
            process.send_signal(ending)
    for pid in family:
        wait_for_end(pid)
    assert segments_of(afl) == []
    shutil.rmtree(scratch, ignore_errors=True)
