"""The `grantfence` fixture, which runs the built command in the test's own folder.

grantfence("scan", "src", status=1).stdout      # asserts the exit status, which defaults to 0
grantfence.report("fuzz", "gateway", "--runs", 100, "--seed", 1)["findings"]
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("GRANTFENCE_BUILD", REPOSITORY / "build")).resolve()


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
