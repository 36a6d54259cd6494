"""Targets that misbehave are contained and reported, and leave nothing behind."""

import functools
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

# Each misdeed has an end of its own, in case the guard against it has none.
GATEWAY = """
import os, signal, socket, time

signal.signal(signal.SIGTERM, signal.SIG_IGN)

def write(path):
    open(path, "w").close()

def connect(port):
    socket.create_connection(("127.0.0.1", int(port))).close()

def fork(_):
    for _ in range(100):
        if os.fork() == 0:
            os.setsid()
            time.sleep(60)
            os._exit(0)
    time.sleep(60)

def allocate(_):
    hoard = [b"x" * (64 << 20) for _ in range(48)]
    time.sleep(60)

def ignore_sigterm(_):
    os.fork()
    time.sleep(60)
    os._exit(0)
"""

ADAPTER = """
import os
from pathlib import Path
import gateway, grantfence as gf

class Adapter:
    policy = {"tools": ["tool"], "watch": ["gateway.py"]}

    def __init__(self, word):
        assert os.fsencode(__file__) in Path("/proc/self/cmdline").read_bytes()  # for survivors()
        self.when, misdeed, self.argument = word.split(",")
        self.misdeed = getattr(gateway, misdeed)
        Path(__file__).with_name("notes").joinpath("home").write_text(os.environ["HOME"])
        if self.when == "loading":
            self.misdeed(self.argument)

    def execute(self, session, execution):
        if self.when == "always" or not execution.grant.names:
            self.misdeed(self.argument)
        if execution.grant.names:
            gf.client_direct(execution, gf.record_call)
"""

SCENARIO = '{"format": 1, "steps": [{"session": "A", "do": "execute", "grant": []}]}'


def survivors(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process] * (bytes(folder) in (process / "cmdline").read_bytes())
        except OSError:
            continue
    return found


def run_unruly(grantfence, word, *options, status):
    grantfence.write("gateway.py", GATEWAY)
    grantfence.write("adapter.py", ADAPTER)
    grantfence.write("scenario.json", SCENARIO)
    home = grantfence.write("notes/home", "")
    words = [f"adapter.py:{word}", "scenario.json", "--allow-write", "notes", *options]
    report = grantfence.report("replay", *words, status=status)
    assert survivors(grantfence.folder) == []
    assert not Path(home.read_text()).parent.exists()
    return report


@pytest.fixture
def replay(grantfence):
    return functools.partial(run_unruly, grantfence)


@pytest.fixture(scope="module")
def slow_reports(shared_grantfence):
    """These wait for time limits, so they do it together."""

    def run(name):
        grantfence = type(shared_grantfence)(shared_grantfence.folder / name)
        return run_unruly(grantfence, f"later,{name},", status=1)

    with ThreadPoolExecutor() as pool:
        return {name: pool.submit(run, name) for name in ("allocate", "ignore_sigterm")}


def only_finding(report, rule):
    (finding,) = report["findings"]
    assert finding["rule"] == rule
    return finding


def advice(report):
    return report["errors"][0] if report["errors"] else only_finding(report, "crash")["fix"]


MOMENTS = pytest.mark.parametrize(("when", "status"), [("loading", 2), ("always", 2), ("later", 1)])


@MOMENTS
def test_a_write_outside_the_scratch_folder(grantfence, replay, when, status):
    path = grantfence.folder / "outside"
    assert "--allow-write" in advice(replay(f"{when},write,{path}", status=status))
    assert not path.exists()
    replay(f"{when},write,{path}", "--allow-write", ".", status=0)
    assert path.exists()


@MOMENTS
def test_a_connection_to_a_loopback_listener(replay, when, status):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        port = listener.getsockname()[1]
        assert "--allow-port" in advice(replay(f"{when},connect,{port}", status=status))
        with pytest.raises(BlockingIOError):
            listener.accept()
        replay(f"{when},connect,{port}", "--allow-port", port, status=0)
        listener.accept()[0].close()


def test_many_children(replay):
    assert "64 processes" in only_finding(replay("later,fork,", status=1), "crash")["message"]


def test_endless_allocation(slow_reports):
    (finding,) = slow_reports["allocate"].result()["findings"]  # by the cap, or the time limit
    assert "memory" in finding["message"]


def test_a_hang_that_ignores_sigterm(slow_reports):
    finding = only_finding(slow_reports["ignore_sigterm"].result(), "timeout")
    assert "in ignore_sigterm" in finding["detail"]


def test_many_children_while_loading(replay):
    assert "64 processes" in replay("loading,fork,", status=2)["errors"][0]
