"""Today's build opens and honours what a user of the release has. See README.md."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from compat_surface import report_fields

HERE = Path(__file__).parent
FROZEN = HERE / "frozen"
PROJECT = FROZEN / "project"
DIGEST = "0f92852999752809093ee4d19c6ad77bb0c460a6108e7d75b1bccaf7821e9ded"
BRIEF = ("--runs", 1, "--seed", 1)
TARGETS = ("c", "py", "aio", "slow")
QUEUE = "saved/c/queue"


def load(path):
    return json.loads(path.read_text())


def stems(folder, pattern):
    return sorted(path.stem for path in (PROJECT / folder).glob(pattern))


def entries(folder=PROJECT, name="baseline.json"):
    return {entry["fingerprint"]: entry for entry in load(folder / name)["findings"]}


def rules(findings):
    return {finding["fingerprint"]: finding["rule"] for finding in findings}


def outcomes(report):
    return {Path(entry["path"]).name: entry["outcome"] for entry in report["replayed"]}


def having(faults, **more):
    """The options of a process in which the frozen targets have those faults."""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"  # A shim's python3 starts slowly.
    return {"env": os.environ | {"FAULTS": faults, "PATH": path} | more}


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, timeout=100, **options)


def build_c(project, *flags):
    project("cc", "-o", "c/adapter.gf", "c/adapter.c", *flags, "-Wall", "-Werror", "-ljansson")


class Projects:
    """Copies of the frozen project, and the runs that wait for a hang or serve several tests."""

    def __init__(self, shared):
        self.shared = shared
        self.runs = {}
        first = shared.folder / "first"
        shutil.copytree(PROJECT, first)
        (first / "state").mkdir()
        (first / "venv/bin").mkdir(parents=True)
        (first / "venv/bin/python").symlink_to(sys.executable)
        build_c(type(shared)(first), "-Ic/released")

    def copy(self, name):
        folder = self.shared.folder / name
        shutil.copytree(self.shared.folder / "first", folder, symlinks=True)
        return type(self.shared)(folder)

    def start(self, pool):
        def submit(name, project, work, *words):
            self.runs[name] = project, pool.submit(work, project, *words)

        common = self.copy("common")
        for step in stems("hangs", "*.json"):
            submit(f"hang-{step}", common, replay_hang, step)
        for target in TARGETS:
            submit(f"replay-{target}", common, replay_baseline, target)
        for work in (scan, stop_early):
            submit(work.__name__, common, work)
        for work in (update, check_correct, check_single, compare):
            submit(work.__name__, self.copy(work.__name__), work)

    def report(self, name):
        return self.runs[name][1].result()

    def folder(self, name):
        """As the run left it."""
        self.report(name)
        return self.runs[name][0].folder


def update(project):
    """The timeout is left to its entry's own reproducer, so that it is waited for only once."""
    next((project.folder / "saved/slow/crashes").glob("timeout-*")).unlink()
    shutil.rmtree(project.folder / QUEUE)
    return project.report("check", "--update-baseline", *BRIEF, status=0, **having("all"))


def replay_hang(project, step):
    words = (f"slow/adapter.py:{step}", f"hangs/{step}.json")
    return project.report("replay", *words, status=1, **having("all"))


def replay_baseline(project, target):
    """Replays the reproducers inside the baseline, each in a file named by its fingerprint."""
    for fingerprint, entry in entries().items():
        if fingerprint.startswith(f"{target}/"):
            project.write(f"known/{fingerprint}.json", json.dumps(entry["reproducer"]))
    words = (target, f"known/{target}", "--baseline", "baseline.json", "--corpus", "empty")
    return project.report("replay", *words, status=None, **having("all"))


def check_correct(project):
    return project.report("check", *BRIEF, status=0, **having("", STATE=project.folder / "state"))


def check_single(project):
    return project.report("check", "--config", "single.yml", *BRIEF, status=None, **having("all"))


def scan(project):
    return project.report("scan", "--all", status=None)


def compare(project):
    """One static finding comes, one goes, and the others stay."""
    (project.folder / "grantfence.yml").unlink()
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    added = ("add", "aio", "static", ":!static/fail_open.py")
    for words in (("init", "-q"), added, ("commit", "-qm", "old")):
        run("git", *identity, *words, cwd=project.folder, check=True)
    (project.folder / "static/missing_restore.py").unlink()
    words = ("aio/adapter.py", "--scan", "static", "--all", "--since", "HEAD", *BRIEF)
    return project.report("check", *words, status=1, **having(""))


def stop_early(project):
    paths = (project.write("damaged.json", "{"), "saved/aio/crashes")
    return project.report("replay", "aio", *paths, "--first", status=2, **having("all"))


@pytest.fixture(scope="module")
def projects(shared_grantfence):
    """A hang takes ten idle seconds to confirm, so those runs go on beside the other tests."""
    with ThreadPoolExecutor(32) as pool:
        made = Projects(shared_grantfence)
        made.start(pool)
        yield made


@pytest.fixture(scope="module")
def project(projects):
    """For the tests that change no frozen file."""
    return projects.copy("project")


def digest():
    total = hashlib.sha256()
    for path in sorted(FROZEN.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            total.update(f"{path.relative_to(FROZEN)} {path.stat().st_size}\n".encode())
            total.update(path.read_bytes())
    return total.hexdigest()


def test_the_frozen_files_are_as_the_release_left_them():
    assert digest() == DIGEST, "restore frozen/ from Git, and mend the code instead"


# Adapters


def test_the_c_adapter_builds_with_todays_header_and_gives_the_same_findings(projects):
    """Every other test builds it with the released header."""
    project = projects.copy("rebuilt")
    shutil.rmtree(project.folder / "c/released")
    shutil.rmtree(project.folder / "c/adapter.gf")
    build_c(project)
    words = ("replay", "c", "saved/c/crashes")
    expected = rules(e for e in entries().values() if e["fingerprint"].startswith("c/"))
    assert rules(project.report(*words, status=1, **having("all"))["findings"]) == expected
    assert set(outcomes(project.report(*words, **having(""))).values()) == {"fixed"}


def test_the_correct_adapters_pass_their_crashes_and_check_what_they_did(projects):
    report = projects.report("check_correct")
    for target in TARGETS:
        seen = {Path(e["path"]).stem for e in report["replayed"] if e["target"] == target}
        assert seen >= set(stems(f"saved/{target}/crashes", "*.json"))
    assert {entry["outcome"] for entry in report["replayed"]} == {"fixed"}
    assert report["unconfirmed"] == []


# The corpus


def read_as_steps(project, path):
    """The cmocka test for a scenario spells out all of it, under the name of its file."""
    project("export", "c", path, "-o", "test_it.c", **having(""))
    return (project.folder / "test_it.c").read_text()


@pytest.mark.parametrize("name", stems(QUEUE, "*"))
def test_a_queue_file_means_what_it_meant(project, name):
    meaning = project.write(name, (FROZEN / f"queue-meanings/{name}.json").read_text())
    assert read_as_steps(project, f"{QUEUE}/{name}") == read_as_steps(project, meaning)


def test_the_queue_fails_where_it_failed(project):
    for fault, failing in load(FROZEN / "queue-failures.json").items():
        report = project.report(
            "replay", "c", QUEUE, "--corpus", fault, status=None, **having(fault)
        )
        expected = {name: "fails" if name in failing else "fixed" for name in stems(QUEUE, "*")}
        assert outcomes(report) == expected, fault


def test_merging_the_corpus_keeps_every_file(project):
    project("corpus", "merge", "--corpus", "saved", "-o", "merged")
    for path in (PROJECT / "saved").glob("*/*/*"):
        merged = project.folder / "merged" / path.relative_to(PROJECT / "saved")
        assert merged.read_bytes() == path.read_bytes()


def replay_bundled(grantfence, target):
    path = FROZEN / "bundled" / f"{target.replace(':', '/')}.json"
    return rules(grantfence.report("replay", target, path, status=None, **having(""))["findings"])


def test_each_bundled_reproducer_gives_its_rule_and_fingerprint(grantfence):
    expected = load(FROZEN / "bundled/findings.json")
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda target: replay_bundled(grantfence, target), expected)
    assert dict(zip(expected, found, strict=True)) == expected


# Exported tests


def test_exported_pytest_tests_run_as_they_were_written(project):
    tests = sorted((project.folder / "exported").glob("*.py"))
    for faults, verdict in (("all", "failed"), ("", "passed")):
        options = having(faults, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        done = run(sys.executable, "-m", "pytest", "-q", *tests, cwd=project.folder, **options)
        assert done.stdout.splitlines()[-1].startswith(f"{len(tests)} {verdict} in"), done.stdout


@pytest.fixture(scope="module")
def upgraded(projects):
    """A later export replaces the helpers that the older tests beside it use."""
    project = projects.copy("upgraded")
    shutil.rmtree(project.folder / "exported/grantfence_helpers")
    scenario = min((project.folder / "saved/aio/crashes").iterdir())
    project("export", "aio", scenario, "-o", "exported/test_later.py", **having(""))
    return project.folder / "exported"


@pytest.mark.parametrize("name", stems("exported", "*.py"))
def test_an_exported_pytest_test_tells_fault_from_fix_with_todays_helpers(upgraded, name):
    faulty, fixed = (run(sys.executable, upgraded / f"{name}.py", **having(f)) for f in ("all", ""))
    assert fixed.returncode == 0, fixed.stderr
    assert faulty.returncode == 1 and "AssertionError" in faulty.stderr, faulty.stderr


@pytest.mark.parametrize(
    ("name", "headers"),
    [(name, "today") for name in stems("exported", "*.c")] + [("c_profile_bleed", "released")],
)
def test_an_exported_cmocka_test_tells_fault_from_fix(project, name, headers):
    home = project.build / "lib/grantfence"
    include = home / "include" if headers == "today" else "c/released"
    flags = (f"-I{include}", f"-L{home}", f"-Wl,-rpath,{home}", "-lgrantfence-stage", "-lcmocka")
    built = run("clang", "-Wall", "-Werror", f"exported/{name}.c", *flags, cwd=project.folder)
    assert built.returncode == 0, built.stderr
    faulty, fixed = (run("./a.out", cwd=project.folder, **having(f)) for f in ("all", ""))
    assert (faulty.returncode, fixed.returncode) == (1, 0), faulty.stderr + fixed.stderr


# Commands and Python names


def listed_flags(grantfence, command):
    text = grantfence(*command.split(), "--help").stdout
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


def test_each_command_keeps_its_flags(grantfence):
    for command, flags in load(FROZEN / "commands.json").items():
        assert set(flags) <= listed_flags(grantfence, command), command
    grantfence("--version")


def test_every_rule_is_still_explained(grantfence):
    for rule in set(rules(entries().values()).values()):
        grantfence("explain", rule)


def takes_the_same_calls(then, now):
    """Parameters may be added, if they have defaults and move none that a call gives by place."""

    def by_place(words):
        stars = [i for i, word in enumerate(words) if word.startswith("*")]
        return [word.rstrip("=") for word in words[: min(stars, default=None)]]

    kept = all(word in now or f"{word}=" in now for word in then if word != "*")
    optional = all(word in then or word.endswith("=") or word.startswith("*") for word in now)
    return kept and optional and by_place(now)[: len(by_place(then))] == by_place(then)


def python_names(build):
    done = run(sys.executable, "-B", HERE / "compat_surface.py", build / "lib/grantfence/python")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_python_modules_keep_their_public_names(grantfence):
    today = python_names(grantfence.build)
    for name, parameters in load(FROZEN / "python-names.json").items():
        assert name in today
        assert parameters is None or takes_the_same_calls(parameters, today[name] or []), name


# The configuration and the baseline


def test_the_configuration_is_honoured(projects):
    report, folder = projects.report("check_correct"), projects.folder("check_correct")
    assert [target["label"] for target in report["targets"]] == list(TARGETS)
    assert Path(report["baseline"]["path"]).name == "baseline.json"
    assert report["scan"]["all"] and [Path(p).name for p in report["scan"]["paths"]] == ["static"]
    assert not any("vendored" in finding["path"] for finding in report["known"])
    # Writing this takes the target's own `python`, `allow-env` and `allow-write`.
    assert (folder / "state/interpreter").read_text().endswith("venv/bin/python")
    assert not (folder / ".grantfence").exists()


def test_a_lone_target_keeps_its_fingerprints_without_a_label(projects):
    report, known = projects.report("check_single"), entries(name="single-baseline.json")
    assert report["errors"] == [] and "scan" not in report
    assert rules(report["known"]) == rules(known.values())


def test_the_baseline_hides_each_static_finding(projects):
    report = projects.report("scan")
    static = [entry for entry in entries().values() if "reproducer" not in entry]
    assert rules(report["known"]) == rules(static)
    assert report["status"] == 0


def test_the_baseline_still_notices_a_run_that_checks_less(projects):
    project = projects.copy("less")
    project.edit("aio/adapter.py", "def offer(", "def renamed(")
    report = project.report("check", "aio", "--no-scan", *BRIEF, status=2, **having(""))
    assert any("advertised-ungranted" in error for error in report["errors"])


@pytest.mark.parametrize("target", TARGETS)
def test_each_dynamic_entry_replays_to_its_fingerprint_and_is_hidden(projects, target):
    report = projects.report(f"replay-{target}")
    own = {f: entry for f, entry in entries().items() if f.startswith(f"{target}/")}
    replayed = {f"{target}/{Path(e['path']).stem}": e["fingerprints"] for e in report["replayed"]}
    assert [fingerprint for fingerprint in own if fingerprint not in replayed[fingerprint]] == []
    assert rules(report["known"]) == rules(own.values())
    for finding in report["known"]:
        assert finding.get("reason") == own[finding["fingerprint"]].get("reason")
    assert report["status"] == 0


@pytest.mark.parametrize("step", stems("hangs", "*.json"))
def test_a_hang_in_each_kind_of_step_keeps_its_fingerprint(projects, step):
    about = load(PROJECT / f"hangs/{step}.json")["about"]
    assert rules(projects.report(f"hang-{step}")["findings"]) == rules([about])


def test_an_update_loses_nothing_of_the_baseline(projects):
    folder = projects.folder("update")
    hidden = rules(projects.report("update")["known"])
    assert {f for f in entries() if not f.startswith("slow/")} <= hidden.keys()
    after = entries(folder)
    for fingerprint, entry in entries().items():
        for key in entry.keys() - {"message", "level"}:
            assert after[fingerprint][key] == entry[key]
    checked = {record["target"]: record for record in load(folder / "baseline.json")["checked"]}
    for record in load(PROJECT / "baseline.json")["checked"]:
        for key in ("rules", "transports"):
            assert set(checked[record["target"]][key]) >= set(record[key])


# The JSON report


def fields_of_reports(projects):
    names = ("update", "replay-c", "check_correct", "check_single", "scan", "compare", "stop_early")
    return set().union(*(report_fields(name, projects.report(name)) for name in names))


def test_the_json_report_keeps_each_field_and_its_type(projects):
    today = fields_of_reports(projects)
    today |= {field.replace(": integer", ": number") for field in today}
    assert set((FROZEN / "report-fields.txt").read_text().splitlines()) - today == set()
    assert projects.report("scan")["format"] == 1
