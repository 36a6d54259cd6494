"""The Hypothesis state machine.

machine.py shrink ADAPTER FAULT SEED        exits 1 once it has a shrunk failure
machine.py count ADAPTER ARGUMENT SEED N    prints the requests judged in N examples, and the time
"""

import contextlib
import json
import sys
import time
from pathlib import Path
from typing import Any

import grantfence as gf
import hypothesis
from hypothesis import stateful
from hypothesis import strategies as st
from peers import model

STEPS = 8  # in an example; Hypothesis's own 50 finds and shrinks more slowly here


def grants(judge: model.Judge, kinds: list[gf.GrantKind]) -> Any:
    names = st.lists(st.sampled_from([*judge.tools, "", "unknown"]), max_size=5).map(tuple)
    groups = st.lists(st.sampled_from(list(judge.policy["groups"])), max_size=3).map(tuple)
    shapes = {"list": (names,), "groups": (groups, groups)}
    return st.one_of(*(st.builds(gf.Grant, st.just(k), *shapes.get(k, ())) for k in kinds))


def requests(judge: model.Judge) -> Any:
    tools, blocked = st.sampled_from(judge.tools), st.booleans()
    plain: Any = st.builds(judge.request, tools, blocked)
    scalars = st.none() | st.booleans() | st.integers() | st.text(max_size=4)
    values = scalars | st.lists(scalars, max_size=2)
    fields = {"tool": tools, "args": st.just({}), "token": st.just("$TOKEN"), "seq": st.just(0)}
    objects = st.fixed_dictionaries({key: usual | values for key, usual in fields.items()})
    odd = st.one_of(
        st.builds(judge.request, tools, blocked, token=st.sampled_from(model.TOKENS)),
        st.builds(judge.request, tools, blocked, inject=st.sampled_from(model.INJECTIONS)),
        st.builds(judge.request, st.text(max_size=12), blocked),
        (values | objects).map(lambda value: gf.Request(0, raw=json.dumps(value).encode())),
    )
    repeats = st.builds(lambda one, n: [one] * n, plain, st.integers(1, judge.policy["budget"] + 2))
    sweep = st.just([judge.request(tool, False) for tool in sorted(judge.ceiling)])
    troubled = st.tuples(odd, sweep).map(lambda pair: [pair[0], *pair[1]])
    return sweep | troubled | repeats | st.lists(plain, min_size=1, max_size=4)


def make_machine(judge: model.Judge, guard: Any, *, settings: bool) -> Any:
    policy = judge.policy
    seats = st.tuples(st.integers(0, model.SESSIONS - 1), st.integers(0, model.THREADS - 1))
    transports = st.sampled_from(policy["transports"])
    given = grants(judge, policy["grants"]["execute"])
    keys = {key: st.sampled_from(k["values"]) for key, k in policy["settings"]["keys"].items()}

    class Machine(stateful.RuleBasedStateMachine):
        def __init__(self) -> None:
            super().__init__()
            judge.begin()

    def add(name: str, step: Any, **arguments: Any) -> None:
        def rule(_self: object, **drawn: Any) -> None:
            with guard():
                step(**drawn)

        rule.__name__ = name
        decorate: Any = stateful.rule(seat=seats, **arguments)
        setattr(Machine, name, decorate(rule))

    sends = {"transport": transports, "requests": requests(judge)}
    add("resolve", judge.resolve, grant=grants(judge, policy["grants"]["resolve"]))
    add("lookup", judge.lookup)
    add("offer", judge.offer, grant=given)
    add("execute", judge.execute, grant=given, **sends)
    add("execute_untokened", judge.execute, grant=given, empty_token=st.booleans(), **sends)
    add(
        "delegate", judge.execute, grant=grants(judge, ["list"]), child_fails=st.booleans(), **sends
    )
    if settings:
        values = st.fixed_dictionaries({}, optional=keys) | st.none()
        add("visit", judge.settings, values=values, route=st.sampled_from(["scope", "home"]))
    return Machine


def run(machine: Any, seed: int, examples: int) -> None:
    settings = hypothesis.settings(
        max_examples=examples,
        stateful_step_count=STEPS,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=hypothesis.HealthCheck.all(),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )
    start: Any = stateful.run_state_machine_as_test
    start(hypothesis.seed(seed)(machine), settings=settings)


def main(mode: str, path: str, argument: str, seed: str, examples: str = "1000000") -> int:
    make_adapter = model.load_adapter(Path(path))
    if mode == "count":
        judge = model.Judge(make_adapter(argument))
        started = time.process_time()
        run(
            make_machine(judge, lambda: contextlib.suppress(AssertionError), settings=False),
            int(seed),
            int(examples),
        )
        print(json.dumps({"requests": judge.requests, "cpu": time.process_time() - started}))
        return 0
    adapter = make_adapter()
    judge = model.Judge(adapter, model.Resetter(adapter, argument, lambda code: code))
    try:
        run(make_machine(judge, contextlib.nullcontext, settings=True), int(seed), int(examples))
    except (AssertionError, KeyError) as error:
        print("found", repr(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
