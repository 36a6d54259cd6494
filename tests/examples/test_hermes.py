"""The faults of the reference commit of Hermes, which docs/hermes.md names."""

import os
import shutil
from pathlib import Path

import pytest

CHECKOUT = os.environ.get("HERMES_CHECKOUT")
pytestmark = pytest.mark.skipif(not CHECKOUT, reason="HERMES_CHECKOUT is not set")


def test_its_faults_are_found_on_both_transports(grantfence):
    words = ("--seed", 1, "--runs", 400)
    target = f"hermes:{os.path.abspath(CHECKOUT)}"
    report = grantfence.report("fuzz", target, *words, status=1, timeout=600)
    found = {(finding["rule"], finding.get("transport")) for finding in report["findings"]}
    rules = ("grant-widened", "session-bleed", "loop-stalled")
    assert found >= {(rule, transport) for rule in rules for transport in ("socket", "file")}
    assert found >= {("request-replayed", "file"), ("profile-bleed", None)}
    assert report["errors"] == report["unconfirmed"] == []


def reworded(folder, changes):
    """The checkout, as links, with each of `changes` made in the file that starts scripts."""
    source, changed = Path(CHECKOUT).resolve(), "code_execution_tool.py"
    (folder / "tools").mkdir(parents=True)
    for path in [*source.iterdir(), *source.glob("tools/*")]:
        if path.name not in ("tools", "__pycache__", changed):
            (folder / path.relative_to(source)).symlink_to(path)
    text = (source / "tools" / changed).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    (folder / "tools" / changed).write_text(text)
    return f"hermes:{folder}"


def test_a_script_is_found_however_it_is_started(grantfence, tmp_path):
    target = reworded(
        tmp_path / "copy", {" python3 script.py": " env python3 -u ./script.py; exit $?"}
    )
    step = {"do": "execute", "transport": "file", "grant": [], "requests": [{"tool": "patch"}]}
    done = grantfence("replay", target, grantfence.scenario("a.json", step), status=1)
    assert "grant-widened" in done.stdout


@pytest.mark.parametrize(
    ("write", "start"),
    [
        (
            "umask 077 && base64 -d > PATH",
            "( set -a && . ./sandbox.env && set +a && exec python3 script.py )",
        ),
        (
            "base64 --decode | tee PATH >/dev/null",
            "export $(cat sandbox.env); env python3 ./script.py; exit $?",
        ),
    ],
    ids=["upstream", "odd"],
)
def test_files_and_variables_may_be_shipped_as_input(grantfence, write, start):
    def shipping(path):
        return write.replace("PATH", path)

    run = "        script_result = env.execute("
    changes = {
        "echo '{encoded}' | base64 -d > {quoted_remote_path}\",": (
            shipping("{quoted_remote_path}") + '", stdin_data=encoded,'
        ),
        "echo '{encoded_result}' | base64 -d > {quoted_res_file}.tmp": (
            shipping("{quoted_res_file}.tmp")
        ),
        '.tmp {quoted_res_file}",': '.tmp {quoted_res_file}", stdin_data=encoded_result,',
        run: '        lines = "\\n".join(env_prefix.split())\n'
        '        _ship_file_to_remote(env, f"{sandbox_dir}/sandbox.env", lines)\n' + run,
        "{env_prefix} python3 script.py": start,
    }
    target = reworded(grantfence.folder / "copy", changes)
    words = ("--no-scan", "--seed", 1, "--runs", 40)
    report = grantfence.report("check", target, *words, status=1, timeout=600)
    found = {(finding["rule"], finding.get("transport")) for finding in report["findings"]}
    assert ("grant-widened", "file") in found


def test_a_transport_that_starts_no_script_is_left_out_with_a_warning(grantfence, tmp_path):
    target = reworded(tmp_path / "copy", {" python3 script.py": " false"})
    report = grantfence.report("fuzz", target, "--seed", 1, "--runs", 20, "--first", status=1)
    assert report["transports"] == ["socket"]
    assert any("the file transport is unchecked" in warning for warning in report["warnings"])


LOCAL, REMOTE = "    # --- Set up temp directory with", "    sandbox_id = uuid"
INTO_KERNELS = {
    LOCAL: "    from tools.code_kernel import execute_in_session_kernel as run\n"
    f"    return run(code, task_id, sandbox_tools)\n{LOCAL}",
    REMOTE: "    from tools.code_kernel_remote import execute_in_remote_kernel as run\n"
    "    if result := run(code, env, effective_task_id, sandbox_tools):\n"
    f"        return result\n{REMOTE}",
}


def with_kernels(grantfence):
    target = reworded(grantfence.folder / "copy", INTO_KERNELS)
    for path in Path(__file__).with_name("hermes_kernels").glob("*.py"):
        shutil.copy(path, grantfence.folder / "copy/tools")
    return target


@pytest.mark.parametrize("transport", ["socket", "file"])
def test_a_kernel_that_keeps_its_first_grant_is_found(grantfence, transport):
    target = with_kernels(grantfence)
    step = {"do": "execute", "transport": transport, "reuse_kernel": True}
    steps = (step | {"grant": [tool], "requests": ["terminal"]} for tool in ("terminal", "patch"))
    scenario = grantfence.scenario("a.json", *steps)
    grantfence("replay", target, scenario)
    grantfence.edit("copy/tools/code_kernel.py", "return owner, tools", "return (owner,)")
    assert "stale-grant" in grantfence("replay", target, scenario, status=1).stdout


def test_a_remote_kernel_that_never_starts_is_not_taken_for_checked(grantfence):
    target = with_kernels(grantfence)
    grantfence.edit("copy/tools/code_kernel_remote.py", "    key = ", "    return None\n    key = ")
    report = grantfence.report("fuzz", target, "--seed", 1, "--runs", 20, "--first", status=1)
    assert (
        "the reuse of kernels is unchecked: Hermes started no remote kernel" in report["warnings"]
    )
