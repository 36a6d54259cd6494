"""scripts/ci, with the real command, on a project whose target is a faulty gateway."""

import json
import os
import shutil
import signal
import subprocess
import tarfile

import pytest


class Project:
    def __init__(self, grantfence, target):
        self.folder, self.work = grantfence.folder, grantfence.folder / "grantfence-ci"
        self.scripts = grantfence.repository / "scripts/ci"
        self.environment = {"PATH": os.environ["PATH"], "GRANTFENCE": str(grantfence.program)}
        grantfence.write("grantfence.yml", f"target: {target}\n")

    def start(self, script, *words, **variables):
        return subprocess.Popen(
            [self.scripts / script, *words],
            cwd=self.folder,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    @staticmethod
    def finish(process, status):
        log = process.communicate(timeout=120)[0]
        assert process.returncode == status, log
        return log

    def run(self, script, *words, status, **variables):
        return self.finish(self.start(script, *words, **variables), status)

    def archive(self, name):
        with tarfile.open(self.work / f"{name}.tar.gz") as archive:
            return {m.name[2:]: archive.extractfile(m).read() for m in archive if m.isfile()}


@pytest.fixture(scope="module")
def night(shared_grantfence):
    """Two shards that ran at once, then were gathered."""
    project = Project(shared_grantfence, "gateway:empty-grant")
    widened = {"do": "execute", "grant": [], "requests": ["read_file"]}
    shared_grantfence.scenario(".grantfence/crashes/committed.json", widened)
    shards = [project.start("shard", name, "--runs", "40", "--seed", name) for name in "12"]
    project.log = "".join(project.finish(shard, 1) for shard in shards)
    project.log += project.run("gather", "2", "--runs", "1", status=1)
    return project


@pytest.fixture
def next_night(night, grantfence):
    project = Project(grantfence, "gateway:empty-grant")
    shutil.copytree(night.work, project.work)
    return project


def test_a_merged_night_covers_what_each_shard_did_and_lists_each_finding_once(night, grantfence):
    files = night.archive("night/night")
    shards = [json.loads(files[f"shard-{name}.json"]) for name in "12"]
    listed = [finding["fingerprint"] for finding in json.loads(files["report.json"])["findings"]]
    assert len(listed) == len(set(listed))
    assert set(listed) >= {f["fingerprint"] for shard in shards for f in shard["findings"]}
    sarif = json.loads((night.work / "reports/report.sarif").read_text())
    assert len(sarif["runs"][0]["results"]) == len(listed) > 0

    def reached(archive):
        folder = grantfence.folder / archive
        shutil.unpack_archive(night.work / f"{archive}.tar.gz", folder)
        return grantfence.coverage("gateway:empty-grant", folder / "corpus")

    assert reached("night/night") >= max(reached("shards/1"), reached("shards/2")) > 0


def test_a_failed_night_keeps_its_reproducers_out_of_the_log(night):
    assert any(name.startswith("corpus/crashes/") for name in night.archive("night/night"))
    for secret in ("error[", "read_file", "crashes/"):
        assert secret not in night.log


def test_the_next_night_starts_from_the_last_and_may_show_its_findings(next_night):
    log = next_night.run("shard", "1", "--runs", "1", status=1, GRANTFENCE_SHOW_FINDINGS="true")
    assert "error[grant-widened]" in log
    kept = {name for name in next_night.archive("night/night") if name.startswith("corpus/")}
    assert kept <= set(next_night.archive("shards/1"))


def test_a_lost_or_damaged_shard_is_no_pass_and_costs_no_other(next_night):
    shutil.rmtree(next_night.work / "night")
    (next_night.work / "shards/2.tar.gz").write_text("cut off")
    log = next_night.run("gather", "3", "--runs", "1", status=2)
    assert "cannot read" in log and "expected 3 shards, but 1 arrived" in log
    assert any("crashes/" in name for name in next_night.archive("night/night"))


def test_a_shard_that_could_not_run_fails_the_night(grantfence):
    project = Project(grantfence, "gateway")
    project.run("shard", "a", "--baseline", "missing.json", status=2)
    assert "shard a could not be trusted" in project.run("gather", "1", "--runs", "1", status=2)


def test_a_passphrase_seals_the_archives(grantfence):
    project, secret = Project(grantfence, "gateway"), {"GRANTFENCE_PASSPHRASE": "two words"}
    project.run("shard", "1", "--runs", "1", status=0, **secret)
    project.run("gather", "1", "--runs", "1", status=0, **secret)
    (sealed,) = (project.work / "night").iterdir()
    assert sealed.name == "night.tar.gz.gpg" and not tarfile.is_tarfile(sealed)
    before = sealed.read_bytes()
    assert "needs the GRANTFENCE_PASSPHRASE" in project.run("gather", "1", status=2)
    assert sealed.read_bytes() == before


def test_a_cancelled_shard_keeps_what_it_found(grantfence):
    project = Project(grantfence, "gateway:empty-grant")
    scratch = grantfence.write("scratch/.keep", "").parent
    shard = project.start("shard", "1", "--time", "100", TMPDIR=str(scratch))
    crashes = "*/shard/corpus/crashes/*.json"
    grantfence.wait_for_files(lambda: len(list(scratch.glob(crashes))) >= 2, shard)
    shard.send_signal(signal.SIGTERM)
    project.finish(shard, 1)
    assert any("crashes/" in name for name in project.archive("shards/1"))


def test_the_action_checks_a_pull_request_and_leaves_every_report(grantfence):
    project = Project(grantfence, "gateway:empty-grant")
    inputs = {"INPUT_MODE": "check", "INPUT_ARGUMENTS": "--first\n--seed 1", "INPUT_TIME": "100"}
    assert "error[" in project.run("action", status=1, **inputs)
    reports = project.work / "reports"
    assert json.loads((reports / "report.json").read_text())["seed"] == 1
    assert {"report.sarif", "junit.xml", "report.html"} < {path.name for path in reports.iterdir()}
    assert list(reports.glob("corpus/crashes/*.json"))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"INPUT_MODE": "nightly"}, "mode must be check, shard or gather"),
        ({"INPUT_MODE": "shard", "INPUT_SHARD": "../up"}, "usage: shard NAME"),
        ({"INPUT_MODE": "gather"}, "::warning::Anyone can download"),
        ({"INPUT_MODE": "check", "INPUT_ARGUMENTS": "--runs 1 --corpus=c"}, "would be lost"),
    ],
)
def test_the_action_refuses_bad_inputs(grantfence, inputs, message):
    assert message in Project(grantfence, "gateway").run("action", status=2, **inputs)


def test_the_hook_scans_the_project(grantfence):
    project = Project(grantfence, "gateway")
    source = "def allowed(enabled_tools):\n    return set(enabled_tools) & ALL_TOOLS%s\n"
    grantfence.write("sandbox.py", "ALL_TOOLS = {'terminal'}\n" + source % "")
    project.run("pre-commit", status=0)
    grantfence.write("sandbox.py", "ALL_TOOLS = {'terminal'}\n" + source % " or ALL_TOOLS")
    assert "sandbox.py:3" in project.run("pre-commit", status=1)


def test_this_project_passes_its_own_check(grantfence):
    config = grantfence.repository / ".ci/grantfence.yml"
    report = grantfence.report("check", "--config", config, "--corpus", "c", "--runs", 5)
    assert len(report["targets"]) == 2 and report["stats"]["files"] > 100
