"""Each fault that needs no preemption is found from an empty corpus, and has a reproducer."""

import json
import re
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
NEEDS_PREEMPTION = {"crossed-replies", "lock-order", "narrow-window", "rebridge-race"}
RUNS = 4000


def faults(gateway, *marks):
    """A fault's first line names its rule."""
    return [
        pytest.param(
            gateway,
            path.stem,
            re.search(r"[a-z][a-z-]+", path.read_text())[0],
            id=f"{gateway}:{path.stem}",
            marks=marks,
        )
        for path in sorted(REPOSITORY.glob(f"targets/{gateway}/faults/*.*"))
        if path.stem not in NEEDS_PREEMPTION
    ]


def rules(report):
    return {finding["rule"] for finding in report["findings"]}


each_fault = pytest.mark.parametrize(
    ("gateway", "fault", "rule"), faults("gateway") + faults("pygateway", pytest.mark.interpreters)
)


@each_fault
def test_it_is_found_from_an_empty_corpus(grantfence, gateway, fault, rule):
    words = ("--first", "--seed", 1, "--runs", RUNS)
    assert rules(grantfence.report("fuzz", f"{gateway}:{fault}", *words, status=1)) == {rule}


@each_fault
def test_its_reproducer_fails_on_it(grantfence, gateway, fault, rule):
    path = REPOSITORY / "corpus" / gateway / f"{fault}.json"
    report = grantfence.report("replay", f"{gateway}:{fault}", path, status=1)
    assert rules(report) - {"data-race"} == {rule}
    # A fingerprint that changes brings a finding back out of every user's baseline.
    saved = json.loads(path.read_text())["about"]["fingerprint"]
    assert saved in report["replayed"][0]["fingerprints"]


@pytest.mark.parametrize("gateway", ["gateway", "pygateway"])
def test_every_reproducer_passes_on_the_correct_gateway(grantfence, gateway):
    folder = REPOSITORY / "corpus" / gateway
    outcomes = [
        entry["outcome"] for entry in grantfence.report("replay", gateway, folder)["replayed"]
    ]
    assert outcomes == ["fixed"] * len(list(folder.iterdir()))


def test_a_grant_that_is_needed_twice_shrinks_in_both_places(grantfence):
    words = ("--first", "--seed", 2, "--runs", RUNS)
    (finding,) = grantfence.report("fuzz", "gateway:cache-hit-global", *words, status=1)["findings"]
    steps = json.loads((grantfence.folder / finding["reproducer"]).read_text())["steps"]
    assert all(len(step["grant"]) <= 1 for step in steps if step["do"] == "resolve")


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    "fault", ["empty-grant", "fail-open", "duplicate-key", "non-object-request"]
)
def test_the_seeds_leave_no_common_mistake_to_chance(grantfence, fault, seed):
    grantfence("fuzz", f"gateway:{fault}", "--first", "--seed", seed, "--runs", 20, status=1)
