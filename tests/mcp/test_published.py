"""Published servers before and after a publicly reported fault, and the conformance suite."""

import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def installed(grantfence):
    """Node, and the folder of the packages."""
    folder = grantfence.build / "mcp"
    if not (folder / "node_modules/.package-lock.json").exists():
        pytest.skip("the published servers are missing: run scripts/install-examples")
    return str(folder / "bin/node"), folder / "node_modules"


def rules(grantfence, file, status):
    grantfence.write("s.yml", json.dumps(file))
    report = grantfence.report(
        "check", "mcp:s.yml", "--first", "--seed", 1, "--runs", 40, status=status
    )
    return [finding["rule"] for finding in report["findings"]], report["checks"]


@pytest.mark.parametrize("version", ["faulty", "fixed"])
def test_the_filesystem_server(grantfence, installed, version):
    node, packages = installed
    scopes = {"read_file": {"path": {"under": "{scratch}/mine"}}}
    file = {
        "command": [node, f"{packages}/filesystem-{version}/dist/index.js", "{scratch}/mine"],
        "callers": {"me": {"allow": ["*"], "scopes": scopes}},
    }
    found, checks = rules(grantfence, file, int(version == "faulty"))
    assert found == ["scope-escaped"] * (version == "faulty") and checks["scope-escaped"] > 0


@pytest.mark.parametrize("version", ["faulty", "fixed"])
def test_the_sdks_task_store(grantfence, installed, version):
    node, packages = installed
    tokens = {"one": "Bearer first-3b1f7a", "two": "Bearer second-90c2de"}
    file = {
        "command": [node, f"{HERE}/tasks.mjs", f"{packages}/sdk-{version}", "{port}", "{log}"],
        "url": "http://127.0.0.1:{port}/mcp",
        "callers": {
            n: {"headers": {"Authorization": t}, "allow": ["*"]} for n, t in tokens.items()
        },
    }
    found, checks = rules(grantfence, file, int(version == "faulty"))
    assert found == ["session-hijack"] * (version == "faulty") and checks["session-hijack"] > 0


@pytest.mark.parametrize(
    ("scenario", "revision"),
    [
        ("initialize", "2025-11-25"),
        ("tools_call", "2025-11-25"),
        ("tools_call", "2026-07-28"),
        ("request-metadata", "2026-07-28"),
        ("http-standard-headers", "2026-07-28"),
        ("http-custom-headers", "2026-07-28"),
    ],
)
def test_the_client_conforms(grantfence, installed, scenario, revision):
    node, packages = installed
    client = grantfence.build / "tests/mcp/conformance-client"
    command = [node, packages / ".bin/conformance", "client", "--command", client]
    done = subprocess.run(
        [*command, "--scenario", scenario, "--spec-version", revision],
        cwd=grantfence.folder,
        env={"PATH": os.defpath, "HOME": grantfence.folder},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 0, done.stdout + done.stderr
