"""Judged calls a second on an MCP server, beside a bare client that only sends them."""

import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SERVER = [sys.executable, str(ROOT / "tests/mcp/awkward.py")]
PROGRAM = Path(os.environ.get("GRANTFENCE_BUILD", ROOT / "build"), "bin/grantfence")
TOKENS = {"one": "Bearer first-3b1f7a", "two": "Bearer second-90c2de"}
SECONDS, SEEDS, LEAST = 10, 5, 0.7


def bare(folder: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    params = {"name": "read", "arguments": {"note": {"text": "x"}, "size": 5}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    with subprocess.Popen([*SERVER, str(port)], env={"LOG": str(folder / "log")}) as server:
        time.sleep(1)
        link, calls = http.client.HTTPConnection("127.0.0.1", port), 0
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            link.request("POST", "/api/", body.encode(), {"Authorization": TOKENS["one"]})
            calls += b"is done" in link.getresponse().read()
        server.kill()
    return calls / SECONDS


def judged(folder: Path, seed: int) -> float:
    grants = {"one": ["*"], "two": ["read"]}
    file = {
        "command": [*SERVER, "{port}"],
        "url": "http://127.0.0.1:{port}/api/",
        "env": {"LOG": "{log}"},
        "callers": {
            n: {"headers": {"Authorization": TOKENS[n]}, "allow": grants[n]} for n in grants
        },
    }
    (folder / "server.yml").write_text(json.dumps(file))
    words = f"fuzz mcp:server.yml --time {SECONDS} --seed {seed} --corpus c{seed} --format json"
    output = subprocess.check_output([PROGRAM, *words.split()], cwd=folder, timeout=SECONDS + 60)
    (phase,) = json.loads(output)["phases"]
    return float(phase["requests"] / phase["seconds"])


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        rates = [(judged(Path(folder), seed), bare(Path(folder))) for seed in range(1, SEEDS + 1)]
    ours, theirs = (statistics.median(column) for column in zip(*rates, strict=True))
    print(f"grantfence {ours:.0f}, bare client {theirs:.0f}: {ours / theirs:.2f} (target {LEAST})")
    return int(ours < LEAST * theirs)


if __name__ == "__main__":
    sys.exit(main())
