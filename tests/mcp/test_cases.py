"""Two model-written servers, correct and with each of their faults."""

import csv
import sys
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
ROWS = list(csv.DictReader((CASES / "labels.tsv").read_text().splitlines(), delimiter="\t"))


def target(grantfence, file, fault):
    text = (CASES / file).read_text().replace("python3", sys.executable)
    grantfence.write(f"{fault}.yml", text.replace("FAULT", fault).replace("{here}", str(CASES)))
    return f"mcp:{fault}.yml"


@pytest.mark.parametrize("row", [r for r in ROWS if r["rule"] != "clean"], ids=lambda r: r["fault"])
def test_a_fault_is_found_and_its_reproducer_tells_it_from_the_fix(grantfence, row):
    faulty, correct = (target(grantfence, row["file"], each) for each in (row["fault"], "correct"))
    report = grantfence.report("fuzz", faulty, "--first", "--seed", 1, "--runs", 100, status=1)
    (finding,) = report["findings"]
    assert finding["rule"] == row["rule"] and "intermittent" not in finding
    assert grantfence("replay", correct, finding["reproducer"]).stdout.startswith("fixed")


@pytest.mark.parametrize("file", ["gateway.yml", "tools.yml"])
def test_a_correct_server_is_clean(grantfence, file):
    report = grantfence.report(
        "check", target(grantfence, file, "correct"), "--seed", 1, "--runs", 80
    )
    assert all(report["checks"][rule] for rule in ("grant-widened", "data-leak", "secret-exposed"))
    assert set(report["targets"][0]["callers"]["bob"].values()) == {"ran", "refused"}


def test_a_baseline_hides_a_known_fault_and_no_other(grantfence):
    words = ("fuzz", target(grantfence, "gateway.yml", "case-folded"), "--baseline", "b.json")
    grantfence(*words, "--seed", 1, "--runs", 25, "--update-baseline")
    grantfence(*words, "--seed", 2, "--runs", 25, "--jobs", 2)
    grantfence.edit("case-folded.yml", "case-folded", "list-only")
    grantfence(*words, "--seed", 2, "--runs", 25, "--first", status=1)
