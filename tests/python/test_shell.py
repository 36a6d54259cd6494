"""The stand-in for a remote machine, driven by a made-up gateway in several wordings."""

import base64
import errno
import importlib
import json
import sys
from pathlib import Path
from unittest import mock

import pytest

LIBRARY = str(Path(__file__).parents[2] / "harness/runtime/python")
with mock.patch.dict(sys.modules), mock.patch.object(sys, "path", [LIBRARY, *sys.path]):
    gf, sh = map(importlib.import_module, ("grantfence", "grantfence_shell"))

ARGUMENT = {
    "make": "mkdir -p {box}/mail",
    "write": "echo '{encoded}' | base64 -d > {path}",
    "start": "cd {box} && MAIL={box}/mail KEY='a b' python3 job.py",
    "list": "ls -1 {box}/mail/req_* 2>/dev/null || true",
}
INPUT = ARGUMENT | {
    "make": "umask 027 && mkdir -p {box}/mail && chmod 750 {box}",
    "write": "umask 027 && base64 -d > {path}.new && mv -f {path}.new {path}",
    "start": "( cd {box} && set -a && . ./job.env && set +a && exec python3 job.py )",
}
ODD = {
    "make": "install -d {box}/mail",
    "write": "base64 --decode | tee {path} >/dev/null",
    "start": "cd {box}; . ./job.env; export MAIL KEY; python job.py; s=$?; rm -r mail; exit $s",
    "list": "find {box}/mail -name 'req_*'",
}
WORDINGS = {
    "argument": (ARGUMENT, False),
    "input": (INPUT, False),
    "odd": (ODD, True),
    **{f"odd-{step}": (INPUT | {step: ODD[step]}, True) for step in ODD},
}


class Gateway:
    """Ships a job to its machine, starts it, and answers each request with its tool's name."""

    def __init__(self, root, wording):
        self.box, self.wording = f"{root}/box", wording
        self.shell = sh.Shell(str(root), "MAIL", self.play)
        self.launches, self.replies = [], []

    def send(self, step, stdin=None, **words):
        return self.shell.run(self.wording[step].format(box=self.box, **words), stdin)

    def write(self, path, text):
        encoded = base64.b64encode(text.encode()).decode()
        assert self.send("write", encoded, path=path, encoded=encoded) == (0, "")

    def run(self):
        self.send("make")
        self.write(f"{self.box}/job.py", "the job")
        self.write(f"{self.box}/job.env", f"MAIL={self.box}/mail\nKEY='a b'\n")
        result = self.send("start")
        self.shell.run(f"rm -rf {self.box}")
        return result

    def serve(self):
        for path in self.send("list").output.split():
            self.write(
                path.replace("req_", "res_"), json.loads(self.shell.run(f"cat {path}")[1])["tool"]
            )
            self.shell.run(f"rm -f {path}")

    def play(self, launch):
        job = self.shell.folder(launch.folder).get(launch.arguments[-1])
        self.launches.append((job, launch.environment["KEY"]))
        execution = gf.Execution(gf.Grant(), requests=[gf.Request(1, "a"), gf.Request(2, "b")])
        mail = self.shell.folder(launch.environment["MAIL"])
        for _ in gf.file_rounds(execution, gf.Endpoint(on_reply=self.replies.append), mail):
            self.serve()
        return sh.Result(3, "printed")


def idle(root):
    return sh.Shell(str(root), "MAIL", lambda _: pytest.fail("no script was started"))


def test_unknown_commands_find_the_files_of_known_ones(tmp_path):
    shell = idle(tmp_path)
    shell.run(f"mkdir -p {tmp_path}/box && base64 -d > {tmp_path}/box/a", "aGk=")
    assert not (tmp_path / "box").exists()
    assert shell.run("cat a -", "!", f"{tmp_path}/box") == (0, "hi!")


@pytest.mark.parametrize("name", WORDINGS)
def test_the_script_is_played_however_the_commands_are_worded(tmp_path, name):
    wording, needs_disk = WORDINGS[name]
    gateway = Gateway(tmp_path, wording)
    assert gateway.run() == (3, "printed")
    assert gateway.launches == [(b"the job", "a b")]
    assert gateway.replies == ["a", "b"]
    assert gateway.shell.on_disk == needs_disk
    assert list(tmp_path.iterdir()) == []


def test_python_without_the_variable_really_runs(tmp_path):
    assert idle(tmp_path).run("python3 -c 'print(input() * 2)'", "ab") == (0, "abab\n")


@pytest.mark.parametrize(
    "command",
    [
        "cat {0}/missing && echo reached",
        "base64 -d > {0}/missing/a",
        "mv {0}/missing {0}/b",
        "rm -f {0}/missing",
        "mkdir -p {0}/a/b && rm -f {0}/a",
        "mkdir -p {0}/a/b && rm -rf {0}/a && base64 -d > {0}/a/b/c",
        "base64 -d > {0}/a && mv {0}/a {0}/b && cat {0}/b",
    ],
)
def test_a_command_in_memory_succeeds_only_if_it_does_in_a_real_shell(tmp_path, command):
    shell, command = idle(tmp_path), command.format(tmp_path)
    ours, real = shell.run(command, "aGk="), sh.run(command, "aGk=")
    assert not shell.on_disk
    assert ours.status if real.status else ours == real


def test_a_file_outside_the_root_is_read_from_the_disk(tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "a").write_text("real")
    assert idle(tmp_path / "root").run(f"cat {tmp_path}/a") == (0, "real")


def test_a_command_has_a_size_limit_and_its_input_has_none(tmp_path):
    shell, encoded = idle(tmp_path), "aGho" * sh.ARGUMENT_MAX
    assert shell.run(f"base64 -d > {tmp_path}/a", encoded).status == 0
    with pytest.raises(OSError) as failure:
        shell.run(f"echo '{encoded}' | base64 -d > {tmp_path}/a")
    assert failure.value.errno == errno.E2BIG
