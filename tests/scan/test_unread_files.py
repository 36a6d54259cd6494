"""No source file goes unscanned without the report's saying so."""

import os
import subprocess

import pytest

FAULT = "def is_allowed(name, allowed):\n    return any(name.startswith(a) for a in allowed)\n"
# Root reads any file, unless it gives up the right to.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)


def test_a_file_that_git_tracks_is_scanned_whatever_gitignore_says(grantfence, tmp_path):
    grantfence.write("src/tracked.py", FAULT)
    for words in (["init", "-q"], ["add", "src"]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True)
    grantfence.write("src/untracked.py", FAULT)
    grantfence.write(".gitignore", "*.py\n")
    report = grantfence.report("scan", "src", status=1)
    assert report["stats"]["files"] == 1 and report["findings"][0]["path"] == "tracked.py"


@pytest.mark.parametrize("closed", ["src/deep/a.py", "src/deep"])
def test_unreadable_source_is_an_error_and_keeps_its_baseline_entries(grantfence, tmp_path, closed):
    grantfence.write("src/deep/a.py", FAULT)
    grantfence.write("src/b.py", "")
    words = ["scan", "src", "--baseline", "known.json", "--update-baseline"]
    grantfence(*words)
    before = (tmp_path / "known.json").read_text()
    (tmp_path / closed).chmod(0)
    command = [*AS_A_USER, grantfence.program, *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    (tmp_path / closed).chmod(0o700)
    assert done.returncode == 2 and closed in done.stdout + done.stderr
    assert "fingerprint" in before and (tmp_path / "known.json").read_text() == before


def test_source_in_another_language_is_counted_as_not_checked(grantfence):
    for name in ["a.py", "a.go", "b/c.go", "a.rs", "vendor/d.go"]:
        grantfence.write(name, "")
    report = grantfence.report("scan")
    assert report["unchecked"] == ["Go source (2 files)", "Rust source (1 file)"]
    assert report["scan"]["complete"]
