"""A comparison really runs the earlier code, checks no less than it, and ignores moves."""

import json
import subprocess
import sys

import pytest
from small_gateway import CHECK, fuzz, small_gateway

STATIC_FAULT = """ALL_TOOLS = ["read_file", "terminal"]
def resolve(allowed_tools):
    allowed = set(allowed_tools) & set(ALL_TOOLS)
    if not allowed:
        return ALL_TOOLS
    return allowed
"""


@pytest.mark.parametrize("way", ["pth", "link", "copy"])
def test_an_installed_gateway_is_loaded_from_the_commit_or_refused(grantfence, way):
    small_gateway(grantfence)
    (grantfence.folder / "src").mkdir()
    source = (grantfence.folder / "gw.py").rename(grantfence.folder / "src/gw.py")
    grantfence.edit("adapter.py", '"gw.py"', '"src/gw.py"')
    venv = grantfence.folder / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    grantfence.write(".gitignore", ".venv\n")
    grantfence.commit()
    grantfence.edit("src/gw.py", CHECK, "return True")
    (site,) = venv.glob("lib/*/site-packages")
    if way == "pth":
        (site / "gw.pth").write_text(f"{source.parent}\n")
    elif way == "link":
        (site / "gw.py").symlink_to(source)
    else:
        (site / "gw.py").write_text(source.read_text())
    words = ("--python", ".venv/bin/python", "--since", "HEAD")
    fuzz(grantfence, 30, *words, status=2 if way == "copy" else 1)


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ('["socket", "file"]', '["socket"]', "the transport file"),
        ('"token": "settable",', "", "unauthenticated-dispatch"),
    ],
)
def test_checking_less_than_the_commit_is_no_pass(grantfence, old, new, lost):
    grantfence.copy_gateway()
    grantfence.commit()
    grantfence.edit("adapter.py", old, new)
    assert lost in fuzz(grantfence, 5, "--since", "HEAD", status=2)["errors"][0]


@pytest.mark.parametrize("words", [("--since", "HEAD"), ("--baseline", "b.json")])
def test_moving_a_file_introduces_nothing_but_copying_it_does(grantfence, words):
    path = grantfence.write("src/a.py", STATIC_FAULT)
    grantfence("scan", "src", "--baseline", "b.json", "--update-baseline")
    grantfence.commit()
    path.rename(path.with_name("b.py"))
    report = grantfence.report("scan", "src", *words)
    assert report.get("known") or report["older"]
    grantfence.write("src/c.py", STATIC_FAULT.replace("resolve", "other"))
    grantfence("scan", "src", *words, status=1)


def test_renaming_a_function_introduces_nothing_but_copying_it_does(grantfence):
    grantfence.write("a.py", STATIC_FAULT)
    grantfence.commit()
    renamed = STATIC_FAULT.replace("resolve", "other")
    grantfence.write("a.py", renamed)
    assert "older[empty-grant-widened]" in grantfence("scan", "--since", "HEAD").stdout
    assert "a.py:4" in grantfence("scan", "--since", "HEAD").stdout
    for text in (STATIC_FAULT + renamed, renamed.replace("ALL_TOOLS", "ALL_ADMIN_TOOLS")):
        grantfence.write("a.py", text)
        grantfence("scan", "--since", "HEAD", status=1)


def test_a_silenced_finding_is_not_called_fixed(grantfence):
    grantfence.write("a.py", STATIC_FAULT)
    grantfence.commit()
    comment = "# grantfence: ignore[empty-grant-widened] it is meant"
    grantfence.edit("a.py", "not allowed:", f"not allowed:  {comment}")
    assert grantfence.report("scan", "--since", "HEAD")["fixed"] == []


def test_the_configuration_may_lie_above_the_repository(grantfence, tmp_path_factory):
    grantfence.write("a.py", STATIC_FAULT)
    grantfence.commit()
    config = tmp_path_factory.getbasetemp() / "above.yml"
    config.write_text("all: false\n")
    assert len(grantfence.report("scan", ".", "--config", config, "--since", "HEAD")["older"]) == 1


def test_a_baseline_of_format_1_hides_and_says_that_it_is_lenient(grantfence):
    small_gateway(grantfence, CHECK, "return tool.startswith(tuple(allowed))")
    fuzz(grantfence, 100, "--baseline", "b.json", "--update-baseline", status=0)
    baseline = json.loads((grantfence.folder / "b.json").read_text())
    assert baseline.pop("passed") and baseline["format"] == 2
    grantfence.write("b.json", json.dumps(baseline | {"format": 1}))
    assert "stricter" in fuzz(grantfence, 100, "--baseline", "b.json", status=0)["warnings"][0]


def test_a_fault_that_this_change_put_in_the_baseline_is_accepted(grantfence):
    small_gateway(grantfence)
    grantfence.commit()
    grantfence.edit("gw.py", CHECK, "return True")
    fuzz(grantfence, 30, "--baseline", "b.json", "--update-baseline", status=0)
    fuzz(grantfence, 30, "--baseline", "b.json", "--since", "HEAD", status=0)
