"""The Hypothesis state machine. It has no coverage, and draws on the target's own strings.

machine.py find ADAPTER ARGUMENT SEED       exits 1 at the first failure
machine.py shrink ADAPTER FAULT SEED        the bundled gateway: exits 1 with a shrunk failure
machine.py count ADAPTER ARGUMENT SEED N    prints the requests judged in N examples, and the time
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import grantfence as gf
import hypothesis
from hypothesis import stateful
from hypothesis import strategies as st
from peers import model

# In an example. With Hypothesis's own 50, the bundled faults are found and shrunk more slowly.
STEPS = {"find": 50, "shrink": 8, "count": 8}


def texts(judge: model.Judge) -> Any:
    return st.sampled_from(judge.words) | st.text(st.characters(max_codepoint=127), max_size=4)


def start_of(tool: str, n: int) -> str:
    return tool[: n % len(tool)]


def odd_names(judge: model.Judge) -> Any:
    """A tool's name, or its start, and then some more text."""
    tools = st.sampled_from(judge.policy.tools)
    starts = tools | st.builds(start_of, tools, st.integers(0, 63))
    endings = st.lists(texts(judge), max_size=3).map("".join)
    return st.builds(str.__add__, starts, endings)


def grants(judge: model.Judge, kinds: list[gf.GrantKind]) -> Any:
    policy = judge.policy
    tools = st.sampled_from(policy.tools)
    short = st.lists(tools, max_size=5)
    many = st.integers(0, len(policy.tools)).map(lambda n: policy.tools[:n])
    names = (short | st.lists(tools | odd_names(judge), max_size=3) | many).map(policy.listable)
    denied = short.map(policy.listable) if policy.get("deny") else st.just(())
    groups = st.lists(st.sampled_from([*policy.groups] or [""]), max_size=3).map(
        lambda names: (*names,)
    )
    shapes = {"list": (names, st.just(()) | denied), "groups": (groups, groups)}
    return st.one_of(*(st.builds(gf.Grant, st.just(k), *shapes.get(k, ())) for k in kinds))


def requests(judge: model.Judge) -> Any:
    policy = judge.policy
    tools, blocked = st.sampled_from(policy.tools), st.booleans()
    plain: Any = st.builds(judge.request, tools, blocked)
    scalars = st.none() | st.booleans() | st.integers() | texts(judge)
    values = scalars | st.lists(scalars, max_size=2) | st.dictionaries(texts(judge), scalars)
    keys = st.sampled_from(["tool", "args", "token", "seq"]) | texts(judge)
    members = st.dictionaries(keys, values, min_size=1, max_size=3)
    odd = st.one_of(
        st.builds(judge.request, tools, blocked, token=st.sampled_from(model.TOKENS)),
        st.builds(judge.request, tools, blocked, inject=st.sampled_from(model.INJECTIONS)),
        st.builds(judge.request, odd_names(judge), blocked),
        st.builds(judge.request, tools, blocked, members),
        st.builds(judge.with_fields, tools, members),
        values.map(lambda value: gf.Request(0, raw=json.dumps(value).encode())),
    )
    times = st.integers(1, int(min(policy.budget + 2, model.MOST_REPEATS)))
    repeats = st.builds(lambda one, n: [one] * n, plain, times)
    sweep = st.just([judge.request(tool) for tool in sorted(policy.ceiling)])
    troubled = st.tuples(odd, sweep).map(lambda pair: [pair[0], *pair[1]])
    return sweep | troubled | repeats | st.lists(plain | odd, min_size=1, max_size=4)


def make_machine(judge: model.Judge, on_failure: Callable[[model.Broken], object]) -> Any:
    policy = judge.policy
    seats = st.tuples(st.integers(0, model.SESSIONS - 1), st.integers(0, model.THREADS - 1))

    class Machine(stateful.RuleBasedStateMachine):
        def __init__(self) -> None:
            super().__init__()
            guarded(judge.begin)

    def guarded(step: Any, **drawn: Any) -> None:
        try:
            step(**drawn)
        except model.Broken as failure:
            on_failure(failure)

    def add(name: str, needs: str = "", **arguments: Any) -> None:
        def rule(_self: object, **drawn: Any) -> None:
            guarded(step, **drawn)

        step = getattr(judge, "execute" if "requests" in arguments else name)
        rule.__name__ = f"do_{name}"
        decorate: Any = stateful.rule(seat=seats, **arguments)
        if judge.can(needs or name):
            setattr(Machine, rule.__name__, decorate(rule))

    given, lists = grants(judge, policy.grants["execute"]), grants(judge, ["list"])
    sends = {"transport": st.sampled_from(policy.transports), "requests": requests(judge)}
    add("resolve", grant=grants(judge, policy.grants["resolve"]))
    add("revoke", grant=lists)
    add("offer", grant=given)
    add("execute", grant=given, kernel=st.booleans(), **sends)
    add("execute_untokened", "execute", grant=given, empty_token=st.booleans(), **sends)
    allow_lists = lists.map(lambda grant: grant._replace(disabled=()))
    add("delegate", grant=allow_lists, child_fails=st.booleans(), **sends)
    add("wait", seconds=st.sampled_from(model.WAITS))
    for name in ("lookup", "end_turn", "close", "disconnect"):
        add(name)
    if judge.can("layer"):
        layered = grants(judge, ["list", "omitted", "unloadable"])
        add("layer", layer=st.sampled_from(policy.get("layers", {})["names"]), grant=layered)
    if policy.routes:
        keys: Any = {
            key: st.sampled_from(details["values"]) for key, details in policy.keys.items()
        }
        required: Any = {}
        values = st.fixed_dictionaries(required, optional=keys) | st.none()
        add("settings", values=values, route=st.sampled_from(policy.routes))
    return Machine


def main(mode: str, path: str, argument: str, seed: str, examples: str = "1000000") -> int:
    judge = model.Judge(Path(path), argument, (lambda code: code) if mode == "shrink" else None)

    def on_failure(failure: model.Broken) -> None:
        if mode == "find":
            print("found", judge.examples, failure, flush=True)
            os._exit(1)
        if mode == "shrink":
            raise failure

    settings = hypothesis.settings(
        max_examples=int(examples),
        stateful_step_count=STEPS[mode],
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=hypothesis.HealthCheck.all(),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )
    start: Any = stateful.run_state_machine_as_test
    started = time.process_time()
    try:
        start(hypothesis.seed(int(seed))(make_machine(judge, on_failure)), settings=settings)
    except (model.Broken, hypothesis.errors.Flaky) as failure:
        print("found", judge.examples, failure)
        return 1
    print(json.dumps({"requests": judge.requests, "cpu": time.process_time() - started}))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
