"""The `grantfence` fixture, which runs the built command in the test's own folder.

grantfence("scan", "src", status=1).stdout      # asserts the exit status, which defaults to 0
grantfence.report("fuzz", "gateway", "--runs", 100, "--seed", 1)["findings"]
"""

import contextlib
import ctypes
import json
import os
import select
import shutil
import subprocess
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("GRANTFENCE_BUILD", REPOSITORY / "build")).resolve()
LIBC = ctypes.CDLL(None)
# Of inotify: IN_MOVED_TO, IN_CREATE, IN_DELETE and IN_DELETE_SELF.
NAMES_CHANGE = 0x80 | 0x100 | 0x200 | 0x400


class Grantfence:
    repository = REPOSITORY
    build = BUILD
    program = BUILD / "bin" / "grantfence"

    def __init__(self, folder):
        self.folder = folder

    def start(self, *words, **options):
        """The running process. `options` go to Popen."""
        usual = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([self.program, *map(str, words)], text=True, **usual | options)

    def __call__(self, *words, status=0, timeout=120, **options):
        """The finished process. A `status` of None accepts any."""
        with self.start(*words, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert status in (None, process.returncode), f"exit {process.returncode}\n{stdout}{stderr}"
        return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)

    def report(self, command, *words, **options):
        """The JSON report, once it is seen to agree with the exit status."""
        done = self(command, "--format", "json", *words, **options)
        report = json.loads(done.stdout)
        assert done.returncode == (2 if report["errors"] else 1 if report["findings"] else 0)
        return report

    def wait_for_files(self, condition, *processes, below=None, timeout=120):
        """Returns once `condition` holds or one of the processes has ended. It looks again whenever
        a file comes or goes in the test's folder, or `below` another.
        """
        deadline = time.monotonic() + timeout
        with contextlib.ExitStack() as stack:
            changes = LIBC.inotify_init1(os.O_CLOEXEC)
            assert changes >= 0
            ends = [os.pidfd_open(p.pid) for p in processes if p.returncode is None]
            for descriptor in (changes, *ends):
                stack.callback(os.close, descriptor)
            while True:
                # Each folder is watched before it is listed, so that no new one is missed.
                LIBC.inotify_add_watch(changes, os.fsencode(below or self.folder), NAMES_CHANGE)
                for parent, folders, _ in os.walk(os.fsencode(below or self.folder)):
                    for folder in folders:
                        LIBC.inotify_add_watch(changes, os.path.join(parent, folder), NAMES_CHANGE)
                if condition() or any(process.poll() is not None for process in processes):
                    return
                left = deadline - time.monotonic()
                assert left > 0, "it never happened"
                if changes in select.select([changes, *ends], [], [], left)[0]:
                    os.read(changes, 1 << 16)

    def write(self, name, text):
        """Writes a file in the test's folder, and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def coverage(self, target, corpus):
        """What the inputs in a corpus reach. A search takes them before it makes any of its own."""
        inputs = len(list((self.folder / corpus / "queue").iterdir()))
        words = (target, "--corpus", corpus, "--runs", inputs, "--seed", 1)
        return self.report("fuzz", *words, status=None)["coverage"]["reached"]

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def copy_gateway(self, name="."):
        """The correct Python gateway and its adapter, as a project of the test's own."""
        unwanted = shutil.ignore_patterns("faults", "CMakeLists.txt", "__pycache__")
        source = REPOSITORY / "targets/pygateway"
        shutil.copytree(source, self.folder / name, ignore=unwanted, dirs_exist_ok=True)

    def commit(self):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "old"]):
            subprocess.run(["git", *identity, *words], cwd=self.folder, check=True)

    def scenario(self, name, *steps, **fields):
        """Writes a reproducer. Steps are session A's, on thread 1, unless they say otherwise."""
        steps = [{"session": "A", "thread": 1} | step for step in steps]
        return self.write(name, json.dumps({"format": 1, **fields, "steps": steps}, indent=1))


@pytest.fixture
def grantfence(tmp_path):
    return Grantfence(tmp_path)


@pytest.fixture(scope="module")
def shared_grantfence(tmp_path_factory):
    """The same, with one folder for a whole module: for a run that several tests look at."""
    return Grantfence(tmp_path_factory.mktemp("shared"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "pygateway" in item.name:
            item.add_marker(pytest.mark.interpreters)
