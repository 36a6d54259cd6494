"""One `check` for each deep fault, beside plain libFuzzer, Atheris and Hypothesis.

A fault counts as found if most seeds find it. grantfence and plain libFuzzer are timed to a shrunk
and confirmed finding, and the two Python peers only to their first failure. No peer preempts a
step. --only takes faults, "correct" and languages.
"""

import importlib.util
import statistics
import sys

from peers import measure, policy, sets

OURS, PLAIN = "grantfence", "libFuzzer"
MODULES = {"Atheris": "peers.provider", "Hypothesis": "peers.machine"}
LEAST_FOUND = 11 / 12
MOST_SHARE = 1 / 5

Row = dict[str, list[sets.Attempt]]  # by rival, and sorted


def try_once(rival: str, target: str, seed: int, seconds: float) -> sets.Attempt:
    if rival == OURS:
        words = ["check", target, "--no-scan"]
        return sets.attempt(measure.GRANTFENCE, *words, seed=seed, seconds=seconds)
    if rival == PLAIN:
        program = measure.BUILD / "bench" / "bytes-peer"
        return sets.attempt(program, "fuzz", target, seed=seed, seconds=seconds)
    words = ["-m", MODULES[rival], "find", *target.rsplit(":", 1)]
    run = measure.run(sys.executable, *words, seed, limit=seconds, variables=measure.PEER_PATH)
    found = [line.split() for line in run.output.splitlines() if line.startswith("found ")]
    if run.status >= 0 and not found:
        raise SystemExit(f"the {rival} harness failed on {target} with status {run.status}")
    examples, what = (int(found[0][1]), found[0][2]) if found else (0, "")
    return sets.Attempt(not found, run.cpu, examples, run.wall, what)


def middle(attempts: list[sets.Attempt]) -> sets.Attempt:
    return attempts[len(attempts) // 2]


def cell(fault: sets.Fault, attempts: list[sets.Attempt] | None) -> str:
    if attempts is None:
        return ""
    found, median = sum(not attempt.missed for attempt in attempts), middle(attempts)
    if fault.name == sets.CORRECT:
        return f"FALSE ALARM: {attempts[0].rule}" if found else "clean"
    cost = "missed" if median.missed else f"{median.cpu:.2f} ({median.scenarios:,})"
    return f"{cost}, {found}/{len(attempts)}"


def compare(table: dict[sets.Fault, Row], seconds: float) -> list[tuple[str, bool]]:
    """Against the best peer for each fault. A miss counts as the limit."""
    lost, shares, contested = [], [], []
    for fault, row in table.items():
        ours, *peers = (middle(attempts) for attempts in row.values())
        if peers:
            best = min(peers)
            lost += [fault.name] * (ours.missed and not best.missed)
            own, other = (seconds if each.missed else each.cpu for each in (ours, best))
            shares.append(own / other)
            contested += shares[-1:] * (not best.missed)
    if not shares:
        return []
    if contested:
        share = statistics.geometric_mean(contested)
        print(f"On the {len(contested)} that a peer finds: {share:.2f} of the best one's time")
    share = statistics.geometric_mean(shares)
    return [
        (f"missed, though a peer finds it: {', '.join(lost) or 'none'}", not lost),
        (f"{share:.2f} of the best peer's time, of at most {MOST_SHARE}", share <= MOST_SHARE),
    ]


def main() -> int:
    known = [PLAIN, *MODULES]
    more = {"--peers": {"nargs": "*", "choices": known, "default": known, "help": "if not all"}}
    options = measure.options(__doc__, 60, "for each attempt", sets.OPTIONS | more)
    rivals = [OURS, *options.peers]
    if "Atheris" in rivals and not importlib.util.find_spec("atheris"):
        print("Atheris is not measured: this interpreter cannot import it\n")
        rivals.remove("Atheris")
    faults = sets.select(sets.read(options.set), options.only)

    def try_all(rival: str, fault: sets.Fault) -> list[sets.Attempt]:
        """A peer takes one seed for a correct target, and stops once most seeds have missed."""
        attempts: list[sets.Attempt] = []
        most = 0 if fault.name == sets.CORRECT else len(options.seeds) // 2
        for seed in options.seeds:
            if rival == OURS or sum(attempt.missed for attempt in attempts) <= most:
                attempts.append(try_once(rival, targets[fault], seed, options.seconds))
        return sorted(attempts)

    print("Median processor seconds (scenarios), and the seeds that found it\n")
    measure.header("target", "fault", "rule found", "by the clock", *rivals)
    table: dict[sets.Fault, Row] = {}
    with sets.built(options.set, faults, options.cc_flag) as targets:
        entrants = {
            f: [r for r in rivals if f.language == "python" or r not in MODULES] for f in faults
        }
        pairs = [(rival, fault) for fault in faults for rival in entrants[fault]]
        results = measure.each(lambda pair: try_all(*pair), pairs, options.jobs)
        for fault in faults:
            row = table[fault] = {rival: next(results) for rival in entrants[fault]}
            ours, cells = middle(row[OURS]), (cell(fault, row.get(rival)) for rival in rivals)
            measure.row(fault.language, fault.name, ours.rule, f"{ours.wall:.2f}", *cells)
        results.close()

    correct = [table.pop(fault) for fault in faults if fault.name == sets.CORRECT]
    print()
    for rival in rivals:
        tried = [middle(row[rival]) for row in table.values() if rival in row]
        print(f"{rival} finds {sum(not attempt.missed for attempt in tried)} of {len(tried)}")
    for fault, row in table.items():
        if row.keys() & MODULES and fault.rule not in policy.RULES:
            print(f"{fault.name}: the judge of Atheris and Hypothesis does not know {fault.rule}")
    claims = compare(table, options.seconds)
    if table:
        found = sum(not middle(row[OURS]).missed for row in table.values()) / len(table)
        claims.append(
            (f"{found:.0%} are found, of at least {LEAST_FOUND:.0%}", found >= LEAST_FOUND)
        )
    if correct:
        clean = all(attempts[0].missed for row in correct for attempts in row.values())
        claims.append(("the correct targets are clean", clean))
    return measure.conclude(claims)


if __name__ == "__main__":
    sys.exit(main())
