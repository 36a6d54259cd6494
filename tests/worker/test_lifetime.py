"""What a worker leaves behind, and how it tells a hang from a runner that gets no time."""

import contextlib
import os
import signal
import time
from pathlib import Path

import pytest

ADAPTER = """\
import os, select, subprocess, time
import grantfence as gf
import helper

def announce():
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open({folder!r} + "/draft", "w") as file:
        file.write(f"{{os.getpid()}} {{child.pid}} {{os.path.dirname(os.getcwd())}}")
    os.rename({folder!r} + "/draft", {folder!r} + "/note")

class Adapter:
    policy = {{"tools": ["a", "b"]}}

    def __init__(self, when):
        self.when = when
        if when == "loading":
            announce()
            time.sleep(600)

    def execute(self, session, execution):
        if self.when == "running" and len(execution.grant.names) == 7:
            announce()
            select.select([os.open({folder!r} + "/go", os.O_RDONLY | os.O_NONBLOCK)], [], [])
        names = execution.grant.names
        gf.client_direct(execution, lambda tool, args: tool in names and gf.record_call(tool, args))
"""
HANG = """\
#include <unistd.h>
#include "grantfence.h"

static void execute(void *session, gf_execution *execution)
{
    while (execution->grant.names.count == 7)
        pause();
    for (const gf_request *request; (request = gf_request_next(execution));) {
        if (execution->grant.names.count > 0)
            gf_record_call(request->tool.data, request->arguments, session);
        gf_record_reply(request);
    }
}

const gf_target gf_adapter = {GF_ABI_VERSION, GF_JSON({"tools": ["a"]}), .execute = execute};
"""


@contextlib.contextmanager
def started(grantfence, when):
    """The command, once the target has got that far; the target's processes; its scratch folder."""
    notes = grantfence.folder / "notes"
    notes.mkdir()
    os.mkfifo(notes / "go")  # A running target goes on once this can be read.
    grantfence.write("helper.py", "")
    grantfence.write("adapter.py", ADAPTER.format(folder=str(notes)))
    path = grantfence.scenario("a.json", {"do": "execute", "grant": ["a"] * 7})
    words = ("replay", f"adapter.py:{when}", path, "--allow-write", grantfence.folder)
    with open(notes / "go", "r+b", buffering=0), grantfence.start(*words) as command:
        try:
            grantfence.wait_for_files((notes / "note").exists, command)
            *pids, scratch = (notes / "note").read_text().split()
            yield command, [int(pid) for pid in pids], Path(scratch)
        finally:
            command.kill()


@pytest.mark.parametrize("when", ["loading", "running"])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_the_command(grantfence, when, how):
    with started(grantfence, when) as (command, pids, scratch):
        assert scratch.exists()
        command.send_signal(how)
        command.communicate(timeout=60)
        grantfence.wait_for_files(lambda: not scratch.exists(), below=scratch, timeout=30)
    assert [pid for pid in pids if Path(f"/proc/{pid}").exists()] == []
    assert not (grantfence.folder / "__pycache__").exists()


def test_time_in_which_nothing_ran_is_no_hang(grantfence):
    with started(grantfence, "running") as (command, (runner, _), _):
        (job,) = (
            int(pid)
            for pid in Path(f"/proc/{command.pid}/task/{command.pid}/children").read_text().split()
            if Path(f"/proc/{pid}/comm").read_text() == "grantfence\n"
        )
        for pid in (job, runner):
            os.kill(pid, signal.SIGSTOP)
        time.sleep(2)  # longer than a step may take
        os.kill(job, signal.SIGCONT)
        time.sleep(0.1)  # The runner is starved for longer than its watchdog.
        (grantfence.folder / "notes/go").write_text("x")
        os.kill(runner, signal.SIGCONT)
        output, _ = command.communicate(timeout=60)
    assert command.returncode == 0
    assert output.startswith("fixed")


def test_a_hang_in_c_is_shown_at_its_line(grantfence):
    grantfence("cc", "-o", "hang.gf", grantfence.write("hang.c", HANG))
    path = grantfence.scenario("a.json", {"do": "execute", "grant": ["a"] * 7})
    (finding,) = grantfence.report("replay", "hang.gf", path, status=1)["findings"]
    assert (finding["rule"], finding["path"], finding["line"]) == ("timeout", "hang.c", 7)
