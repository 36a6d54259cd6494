"""The faults of the reference commit of Hermes, which docs/hermes.md names."""

import os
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


def reworded(folder, old, new):
    """The checkout, as links, with `old` replaced in the file that drives the remote backend."""
    source, changed = Path(CHECKOUT).resolve(), "code_execution_tool.py"
    (folder / "tools").mkdir(parents=True)
    for path in [*source.iterdir(), *source.glob("tools/*")]:
        if path.name not in ("tools", "__pycache__", changed):
            (folder / path.relative_to(source)).symlink_to(path)
    text = (source / "tools" / changed).read_text()
    assert old in text
    (folder / "tools" / changed).write_text(text.replace(old, new))
    return f"hermes:{folder}"


def test_a_script_is_found_however_it_is_started(grantfence, tmp_path):
    target = reworded(
        tmp_path / "copy", " python3 script.py", " env python3 -u ./script.py; exit $?"
    )
    step = {"do": "execute", "transport": "file", "grant": [], "requests": [{"tool": "patch"}]}
    done = grantfence("replay", target, grantfence.scenario("a.json", step), status=1)
    assert "grant-widened" in done.stdout


def test_a_transport_that_starts_no_script_is_left_out_with_a_warning(grantfence, tmp_path):
    target = reworded(tmp_path / "copy", " python3 script.py", " false")
    report = grantfence.report("fuzz", target, "--seed", 1, "--runs", 20, "--first", status=1)
    assert report["transports"] == ["socket"]
    assert any("the file transport is unchecked" in warning for warning in report["warnings"])
