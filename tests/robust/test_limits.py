"""Input past each limit of docs/limits.md is refused, by a message that gives the limit."""

import json
import re
import resource

import pytest

MIB = 1 << 20
ADAPTER = """
import json, pathlib
class Adapter:
    policy = json.loads(pathlib.Path(__file__).with_name("policy.json").read_text())
    def execute(self, session, execution): pass
    def settings(self, session, profile, route): pass
"""


@pytest.fixture
def refusal(grantfence):
    """All that a refused command prints. Quadratic work meets a cap on processor time."""

    def refusal(*words):
        cap = lambda: resource.setrlimit(resource.RLIMIT_CPU, (3, 3))  # noqa: E731
        done = grantfence(*words, status=2, preexec_fn=cap)
        return re.sub(r"\s+", " ", done.stdout + done.stderr)

    return refusal


def cases(table):
    """Each key is what the message must hold, and each value makes the input."""
    return pytest.mark.parametrize(("message", "make"), table.items(), ids=list(table))


def names(count):
    return [f"n{number}" for number in range(count)]


@cases(
    {
        "limit of 262144 bytes": lambda: "#" * (256 * 1024 + 1),
        "more than 16 deep": lambda: "scan: " + "[" * 250_000,
        "more than 4096 keys": lambda: f"scan: [{','.join(f'&{n} a' for n in names(20_000))}]",
        "more than 4096 bytes": lambda: "scan: " + "a" * 4097,
        "more than 256 aliases": lambda: "exclude: [&a a" + ", *a" * 257 + "]",
        "more than 64 targets": lambda: json.dumps({"targets": dict.fromkeys(names(65), "a.py")}),
    }
)
def test_configuration(grantfence, refusal, message, make):
    grantfence.write("grantfence.yml", make())
    assert message in refusal("check")


@cases(
    {
        "limit of 67108864 bytes": lambda: " " * (64 * MIB + 1),
        "maximum parsing depth": lambda: "[" * MIB + "]" * MIB,
        "line 2: not valid JSON": lambda: '{"format": 1,\n"findings": [' + "{}," * 20 * MIB,
    }
)
def test_baseline(grantfence, refusal, message, make):
    grantfence.write("baseline.json", make())
    assert message in refusal("scan", "--baseline", "baseline.json")


@cases(
    {
        "larger than 4 MiB": lambda: "#" * (4 * MIB + 1),
        "more than 500 deep": lambda: "x = " + "[" * 20_000 + "]" * 20_000,
    }
)
def test_source(grantfence, refusal, message, make):
    grantfence.write("gateway.py", make())
    assert message in refusal("scan")


def scenario(count=1, profiles=(), **step):
    step = {"session": "A", "do": "execute", "grant": []} | step
    return json.dumps({"format": 1, "profiles": dict(profiles), "steps": [step] * count})


@cases(
    {
        "limit of 8388608 bytes": lambda: " " * (8 * MIB + 1),
        "1048576 bytes": lambda: scenario(requests=[{"raw": "x" * (MIB // 2), "times": 2048}]),
        "maximum parsing depth": lambda: '{"about": ' + "[" * MIB,
        "1 to 256 steps": lambda: scenario(257),
        "at most 2048 requests": lambda: scenario(requests=["terminal"] * 2049),
        'from "A" to "Z"': lambda: scenario(session="AA"),
        "from 1 to 26": lambda: scenario(thread=27),
        "5 profiles": lambda: scenario(profiles={name: {} for name in names(6)}),
    }
)
def test_scenario(grantfence, refusal, message, make):
    grantfence.write("scenario.json", make())
    assert message in refusal("replay", "gateway", "scenario.json")


def keys(count, values):
    return {"settings": {"keys": {name: {"values": names(values)} for name in names(count)}}}


@cases(
    {
        "512": lambda: {"tools": names(513)},
        "1 to 8 names": lambda: {"transports": names(9)},
        "16 blocked": lambda: {"tools": {"a": {"blocked": dict.fromkeys(names(17), 1)}}},
        "1 to 16 keys": lambda: keys(17, 2),
        "2 to 16 strings": lambda: keys(1, 17),
    }
)
def test_policy(grantfence, refusal, message, make):
    grantfence.write("adapter.py", ADAPTER)
    grantfence.write("policy.json", json.dumps({"tools": ["a"]} | keys(1, 2) | make()))
    assert message in refusal("fuzz", "adapter.py", "--runs", 1)
