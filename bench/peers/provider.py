"""The Atheris harness, with coverage, traced comparisons, its string hooks and a dictionary.

provider.py find ADAPTER ARGUMENT SEED [RUNS]    exits 1 at the first failure
provider.py shrink ADAPTER FAULT SEED [RUNS]     the bundled gateway: exits 1 with a shrunk failure
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import atheris
import grantfence as gf
from peers import model

STEPS = 12
KINDS = [
    *["execute"] * 4,
    *["resolve"] * 2,
    *("lookup", "offer", "delegate", "settings", "revoke", "layer"),
    *("end_turn", "close", "disconnect", "wait"),
]
WORDS = ["[]", "{}", "null", "true", "1", '"tool":', '"token":"$TOKEN"', '"seq":']


class Script:
    """Reads steps from an input, and runs them."""

    def __init__(self, judge: model.Judge, data: bytes) -> None:
        self.judge, self.policy = judge, judge.policy
        self.data = atheris.FuzzedDataProvider(data)
        self.named: list[str] = []

    def below(self, limit: int) -> int:
        return int(self.data.ConsumeIntInRange(0, limit - 1))

    def pick(self, items: list[Any]) -> Any:
        return items[self.below(len(items))]

    def seldom(self) -> bool:
        return self.below(8) == 7

    def rare(self, items: list[Any]) -> Any:
        """Mostly the first."""
        return self.pick(items) if self.seldom() else items[0]

    def text(self) -> str:
        if self.below(2):
            return str(self.pick(self.judge.words))
        return str(self.data.ConsumeBytes(self.below(12)).decode(errors="replace"))

    def tool(self) -> str:
        """Often one that came up before."""
        self.named.append(
            self.pick(self.named if self.named and self.below(2) else self.policy.tools)
        )
        return self.named[-1]

    def name(self) -> str:
        tool = self.tool()
        if not self.seldom():
            return tool
        start = tool[: self.below(len(tool))] if self.below(2) else tool
        return start + "".join(self.text() for _ in range(self.below(4)))

    def value(self, depth: int) -> Any:
        kind = self.below(5 if depth else 3)
        if kind > 2:
            return self.members(depth - 1) if kind == 3 else [self.value(depth - 1)]
        return self.text() if kind else self.pick([None, True, False, 0, 1, -1, 1.5])

    def members(self, depth: int = 2) -> dict[str, Any]:
        return {self.text(): self.value(depth) for _ in range(1 + self.below(2))}

    def names(self) -> tuple[str, ...]:
        if self.seldom():
            return self.policy.listable(self.policy.tools[: self.below(len(self.policy.tools) + 1)])
        return self.policy.listable([self.name() for _ in range(self.below(6))])

    def grant(self, kinds: list[gf.GrantKind], *, denies: bool = True) -> gf.Grant:
        kind, groups = self.pick(kinds), list(self.policy.groups)
        if kind == "list":
            denies = denies and bool(self.policy.get("deny")) and self.seldom()
            return gf.Grant(kind, self.names(), self.names() if denies else ())
        count = 3 if kind == "groups" else 1
        halves = [tuple(self.pick(groups) for _ in range(self.below(count))) for _ in "ab"]
        return gf.Grant(kind, *halves)

    def request(self) -> gf.Request:
        form = self.below(16)
        if form == 15:
            return gf.Request(0, raw=self.data.ConsumeBytes(self.below(64)))
        if form > 12:
            return self.judge.with_fields(self.tool(), self.members())
        odd = {"token": self.rare(model.TOKENS), "inject": self.rare(model.INJECTIONS)}
        more = self.members() if form == 12 else None
        return self.judge.request(self.name(), bool(self.below(2)), more, **odd)

    def requests(self) -> list[gf.Request]:
        requests = [self.request() for _ in range(self.below(10))]
        if self.seldom():
            requests += requests[-1:] * self.below(model.MOST_REPEATS if self.seldom() else 12)
        return requests

    def step(self, kind: str) -> None:
        judge, policy = self.judge, self.policy
        seat = (self.below(model.SESSIONS), self.below(model.THREADS))
        if kind == "resolve":
            judge.resolve(seat, self.grant(policy.grants["resolve"]))
        elif kind == "revoke":
            judge.revoke(seat, self.grant(["list"]))
        elif kind == "layer":
            layer = self.pick(policy.get("layers", {})["names"])
            judge.layer(seat, layer, self.grant(["list", "omitted", "unloadable"]))
        elif kind == "offer":
            judge.offer(seat, self.grant(policy.grants["execute"]))
        elif kind == "wait":
            judge.wait(seat, self.pick(model.WAITS))
        elif kind == "settings":
            values = {
                key: self.pick(k["values"]) for key, k in policy.keys.items() if self.below(2)
            }
            judge.settings(seat, self.rare([values, None]), self.pick(policy.routes))
        elif kind in ("execute", "delegate"):
            own = kind == "execute"
            judge.execute(
                seat,
                self.grant(policy.grants["execute"] if own else ["list"], denies=own),
                self.pick(policy.transports),
                self.requests(),
                empty_token=self.seldom(),
                kernel=own and bool(self.below(2)),
                child_fails=None if own else bool(self.below(2)),
            )
        else:
            getattr(judge, kind)(seat)


def shrunk(data: bytes, fails: Callable[[bytes], object]) -> bytes:
    """Drops runs of bytes. libFuzzer's -minimize_crash would start a new process for each gain."""
    size = len(data)
    while size := size // 2:
        for at in reversed(range(0, len(data), size)):
            shorter = data[:at] + data[at + size :]
            data = shorter if fails(shorter) else data
    return data


def main(mode: str, path: str, argument: str, seed: str, runs: str = "-1") -> None:
    atheris.enabled_hooks.add("str")
    beside = [entry.stem for entry in Path(path).parent.iterdir()]
    instrument = (lambda code: atheris.patch_code(code, True)) if mode == "shrink" else None
    with atheris.instrument_imports(include=beside):
        judge = model.Judge(Path(path), argument, instrument)
    kinds = [kind for kind in KINDS if judge.can(kind)]

    def failure(data: bytes) -> model.Broken | None:
        script = Script(judge, data)
        try:
            judge.begin()
            for _ in range(STEPS):
                if script.data.remaining_bytes() > 0:
                    script.step(script.pick(kinds))
        except model.Broken as broken:
            return broken
        return None

    def run(data: bytes) -> None:
        if broken := failure(data):
            examples = judge.examples
            data = shrunk(data, failure) if mode == "shrink" else data
            print("found", examples, broken, data, flush=True)
            os._exit(1)

    words = [word.encode(errors="replace") for word in WORDS + judge.policy.tools + judge.words]
    entries = ("".join(f"\\x{byte:02x}" for byte in word) for word in words if 0 < len(word) < 64)
    Path("words").write_text("".join(f'"{entry}"\n' for entry in entries))
    flags = [f"-seed={seed}", f"-runs={runs}", "-dict=words", "-len_control=0", "-max_len=256"]
    # libFuzzer gives up if the empty input reaches no instrumented code.
    atheris.Setup([sys.argv[0], *flags], atheris.instrument_func(run))
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
