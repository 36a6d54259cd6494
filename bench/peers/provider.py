"""The Atheris harness: provider.py ADAPTER FAULT SEED [RUNS]. It exits 1 with a shrunk failure."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import atheris
import grantfence as gf
from peers import model

STEPS = 8
WORDS = ["[]", "{}", "null", "true", "1", '\\"tool\\":', '\\"token\\":\\"$TOKEN\\"', '\\"seq\\":']


class Script:
    """Reads steps from an input, and runs them."""

    def __init__(self, judge: model.Judge, data: bytes) -> None:
        self.judge, self.data = judge, atheris.FuzzedDataProvider(data)

    def below(self, limit: int) -> int:
        return int(self.data.ConsumeIntInRange(0, limit - 1))

    def pick(self, items: list[Any]) -> Any:
        return items[self.below(len(items))]

    def rare(self, items: list[Any]) -> Any:
        """The first, three times in four."""
        return self.pick(items[:1] * 3 * len(items) + items)

    def name(self) -> str:
        return self.pick([*self.judge.tools, ""]) or str(
            self.data.ConsumeUnicodeNoSurrogates(self.below(12))
        )

    def grant(self, kinds: list[gf.GrantKind]) -> gf.Grant:
        kind, groups = self.pick(kinds), list(self.judge.policy["groups"])
        if kind == "list":
            return gf.Grant(kind, tuple(self.name() for _ in range(self.below(6))))
        count = 3 if kind == "groups" else 1
        halves = [tuple(self.pick(groups) for _ in range(self.below(count))) for _ in "ab"]
        return gf.Grant(kind, *halves)

    def request(self) -> gf.Request:
        if self.rare([False, True]):
            return gf.Request(0, raw=self.data.ConsumeBytes(self.below(64)))
        odd = {"token": self.rare(model.TOKENS), "inject": self.rare(model.INJECTIONS)}
        return self.judge.request(self.name(), bool(self.below(2)), **odd)

    def step(self) -> None:
        judge, policy = self.judge, self.judge.policy
        kind = self.pick(
            ["execute"] * 3 + ["resolve"] * 2 + ["lookup", "offer", "delegate", "visit"]
        )
        seat = (self.below(model.SESSIONS), self.below(model.THREADS))
        if kind == "resolve":
            judge.resolve(seat, self.grant(policy["grants"]["resolve"]))
        elif kind == "lookup":
            judge.lookup(seat)
        elif kind == "offer":
            judge.offer(seat, self.grant(policy["grants"]["execute"]))
        elif kind == "visit":
            keys = policy["settings"]["keys"].items()
            values = {key: self.pick(k["values"]) for key, k in keys if self.below(2)}
            judge.settings(seat, self.rare([values, None]), self.pick(["scope", "home"]))
        else:
            judge.execute(
                seat,
                self.grant(policy["grants"]["execute"] if kind == "execute" else ["list"]),
                self.pick(policy["transports"]),
                [self.request() for _ in range(self.below(policy["budget"] + 4))],
                empty_token=self.rare([False, True]),
                child_fails=None if kind == "execute" else bool(self.below(2)),
            )


def shrunk(data: bytes, fails: Callable[[bytes], bool]) -> bytes:
    """Drops runs of bytes. libFuzzer's -minimize_crash would start a new process for each gain."""
    size = len(data)
    while size := size // 2:
        for at in reversed(range(0, len(data), size)):
            shorter = data[:at] + data[at + size :]
            data = shorter if fails(shorter) else data
    return data


def main(path: str, fault: str, seed: str, runs: str = "-1") -> None:
    with atheris.instrument_imports(include=["gateway"]):
        adapter = model.load_adapter(Path(path))()
    reset = model.Resetter(adapter, fault, lambda code: atheris.patch_code(code, True))
    judge = model.Judge(adapter, reset)

    def fails(data: bytes) -> bool:
        judge.begin()
        script = Script(judge, data)
        try:
            for _ in range(STEPS):
                if script.data.remaining_bytes() > 0:
                    script.step()
        except (AssertionError, KeyError):
            return True
        return False

    def run(data: bytes) -> None:
        if fails(data):
            print("found", shrunk(data, fails), flush=True)
            os._exit(1)

    Path("words").write_text("".join(f'"{word}"\n' for word in WORDS + judge.tools))
    flags = [f"-seed={seed}", f"-runs={runs}", "-dict=words", "-len_control=0", "-max_len=256"]
    atheris.Setup([sys.argv[0], *flags], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
