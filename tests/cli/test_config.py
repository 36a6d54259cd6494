"""grantfence.yml."""

import pytest
from cli_faults import EMPTY_GRANT, WIDENED


def test_paths_start_from_the_file_and_each_target_has_its_own_corpus(grantfence):
    grantfence.copy_gateway("project")
    grantfence.edit(f"project/{EMPTY_GRANT[0]}", *EMPTY_GRANT[1:])
    text = "no-scan: true\ncorpus: saved\ntargets:\n  c: gateway\n  py:\n    target: adapter.py\n"
    config = grantfence.write("project/grantfence.yml", text)
    for name in ("c", "py"):
        grantfence.scenario(f"project/saved/{name}/crashes/empty.json", WIDENED)
    report = grantfence.report("check", "--config", config, "--runs", 1, "--seed", 1, status=1)
    outcomes = {entry["target"]: entry["outcome"] for entry in report["replayed"]}
    assert outcomes == {"c": "fixed", "py": "fails"}
    assert all(finding["fingerprint"].startswith("py/") for finding in report["findings"])
    assert [p["name"] for p in report["phases"] if p["target"] == "py"] == [
        "replay",
        "fuzz",
        "race",
    ]


def test_an_adapter_is_not_blamed_for_playing_the_launcher(grantfence):
    grantfence.copy_gateway()
    grantfence.write("grantfence.yml", "target: adapter.py\n")
    assert grantfence.report("scan")["stats"]["files"] > 3


def test_a_file_from_windows_is_read(grantfence):
    grantfence.write("grantfence.yml", "\ufefftargets:\r\n  bad: gateway:empty-grant\r\n")
    grantfence("replay", "bad", grantfence.scenario("a.json", WIDENED), status=1)


def test_reproducers_that_the_time_does_not_cover_are_no_pass(grantfence):
    grantfence.copy_gateway()
    grantfence.edit("adapter.py", 'grants.search(session, "file")', '__import__("time").sleep(0.4)')
    for number in range(9):
        grantfence.scenario(f".grantfence/crashes/{number}.json", {"do": "lookup"})
    grantfence.write("grantfence.yml", "target: adapter.py\nno-scan: yes\ntime: 1.5\n")
    assert "time ran out" in grantfence("check", status=2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("target: gateway\nbasline: a", ':2: unknown key "basline"; did you mean "baseline"?'),
        ("targets:\n  a:\n    target: gateway\n    pyton: x", ':4: unknown key "pyton"; did you'),
        ("target: gateway\n\ntime: [60]", ":3: time: expected SECONDS, but found a list"),
        ("target: gateway\ntime: 5m", ':2: time: "5m" is not a number of seconds'),
        ("target: gateway\nall: maybe", ':2: all: "maybe" is neither true nor false'),
        ("time: 1\ntime: 2", ":2: "),
        ("targets: [gateway]", ":1: targets: give each a name"),
        ("target: gateway\ntargets: {a: gateway}", ':1: give "target" or "targets", not both'),
        ("format: 2", ':1: "format" is this file\'s version'),
        ("target:\n\tgateway", ":2: "),
    ],
)
def test_a_mistake_is_named_with_its_line(grantfence, text, message):
    grantfence.write("grantfence.yml", text)
    (error,) = grantfence.report("check", status=2)["errors"]
    assert error.startswith("grantfence.yml" + message)
