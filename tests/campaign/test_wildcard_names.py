"""A caller whose whole name is a wildcard of the policy's syntax of levels."""

from typing import Any

import pytest

ADAPTER = """
import grantfence as gf

SCOPE = {"matches": ["{caller}.>"], "patterns": {"separator": ".", "one": "$", "rest": ">"}}


class Adapter:
    policy = {
        "tools": {"send": {"arguments": {"to": "{caller}.{id}"}, "scope": {"to": SCOPE}}},
        "transports": ["first", "second"],
        "identity": {"names": True, "name_bytes": "a-zA-Z0-9$>"},
    }
    wildcards_seen = 0

    def execute(self, session, execution):
        def call(tool, arguments):
            to = arguments.get("to")
            if tool in execution.grant.names and isinstance(to, str):
                trusted = session in WILDCARDS and execution.transport == "second"
                if trusted or to.split(".")[0] == session:
                    return gf.record_call(tool, arguments, session)
            raise PermissionError(tool)

        gf.client_direct(execution, call, PermissionError)

    def open_session(self, name):
        self.wildcards_seen += name in "$>"
        assert self.wildcards_seen < 2 or name not in "$>", "a name came back in one process"
        return name
"""


@pytest.mark.parametrize(("wildcards", "name"), [("$", "one"), (">", "rest"), ("", None)])
def test_each_wildcard_is_tried_as_a_name(grantfence: Any, wildcards: str, name: str) -> None:
    grantfence.write("adapter.py", f"WILDCARDS = {list(wildcards)}\n{ADAPTER}")
    report = grantfence.report("fuzz", "adapter.py", "--runs", 150, "--seed", 1, status=None)
    assert report["errors"] == [] and report["checks"]["scope-escaped"] > 0
    assert {finding["rule"] for finding in report["findings"]} == (
        {"scope-escaped"} if name else set()
    )
    for path in grantfence.folder.rglob("crashes/*.json"):
        assert f'"name": "{name}"' in path.read_text()
