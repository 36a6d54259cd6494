"""From a fault in a bundled gateway to a named, shrunk finding that replays."""

import json

import pytest

RUNS = ("--runs", 600)


def kinds(report):
    return sorted((found["rule"], found.get("transport")) for found in report["findings"])


def fingerprints(report):
    return {found["fingerprint"] for found in report["findings"]}


def steps_of(grantfence, finding):
    return json.loads((grantfence.folder / finding["reproducer"]).read_text())["steps"]


def test_the_demo_shows_the_founding_faults_and_a_clean_gateway(grantfence):
    output = grantfence("demo").stdout
    rules = ["error[grant-widened]", "error[session-bleed]", "error[profile-bleed]", "is clean"]
    places = [output.index(rule) for rule in rules]
    assert places == sorted(places)


@pytest.mark.parametrize("target", ["gateway", "pygateway"])
def test_the_model_agrees_with_a_correct_gateway(grantfence, target):
    report = grantfence.report("check", target, "--no-scan", "--seed", 1, *RUNS)
    assert report["unconfirmed"] == []
    assert set(report["unchecked"]) <= {"static rules", "data-race"}
    assert report["transports"] == ["socket", "file"]


def test_a_lock_ends_the_race_and_leaves_the_bleed(grantfence):
    def rules(fault):
        report = grantfence.report(
            "check", f"gateway:{fault}", "--seed", 1, "--runs", 150, status=1
        )
        return {found["rule"]: found for found in report["findings"]}

    unlocked = rules("global-names")
    assert set(unlocked) == {"session-bleed", "data-race"}
    assert "resolved_names" in unlocked["data-race"]["message"]
    assert unlocked["data-race"]["detail"].count("global-names.c") >= 2
    assert set(rules("locked-global-names")) == {"session-bleed"}


@pytest.mark.parametrize(
    ("fault", "rule", "most_steps", "need"),
    [
        ("locked-global-names", "session-bleed", 3, "no explicit grant"),
        ("pooled-thread", "stale-grant", 3, "thread"),
        ("kernel-reuse", "stale-grant", 2, "a reused kernel"),
        ("revoke-misses-cache", "stale-grant", 4, "a revocation"),
        ("no-restore", "delegation-leak", 3, "a child that fails"),
        ("non-object-request", "loop-stalled", 1, "malformed"),
    ],
)
def test_shrinking_keeps_the_rule_on_every_seed(grantfence, fault, rule, most_steps, need):
    target = f"gateway:{fault}"
    reports = [
        grantfence.report(
            "fuzz", target, "--seed", seed, "--runs", 500, "--corpus", f"c{seed}", status=1
        )
        for seed in (1, 2)
    ]
    for report in reports:
        assert kinds(report) == [(rule, "file"), (rule, "socket")]
        assert fingerprints(report) == fingerprints(reports[0])
        for finding in report["findings"]:
            assert len(steps_of(grantfence, finding)) <= most_steps
            assert need in " ".join(finding["needs"])
    assert fingerprints(grantfence.report("replay", target, "c2/crashes", status=1)) == (
        fingerprints(reports[0])
    )


def test_a_seeded_run_repeats(grantfence):
    def run(corpus):
        words = ("gateway:empty-grant", "--seed", 7, "--runs", 600, "--corpus", corpus)
        report = grantfence.report("fuzz", *words, status=1)
        return report["checks"], [found["story"] for found in report["findings"]]

    assert run("one") == run("two")


def test_a_second_run_adds_no_second_reproducer(grantfence):
    def saved(seed):
        grantfence("fuzz", "gateway:stub-only", "--seed", seed, "--runs", 300, status=1)
        return {path: path.read_bytes() for path in grantfence.folder.rglob("crashes/*")}

    assert saved(1) == saved(2) != {}
