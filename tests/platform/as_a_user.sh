# shellcheck shell=bash
# What scripts/test-install asks of the copy under the prefix $1, in an empty folder.

expect() {
    local wanted=$1 status=0
    shift
    "$@" >output 2>&1 </dev/null || status=$?
    ((status == wanted)) && return
    cat output
    echo "$*: exit status $status, not $wanted"
    return 1
}

[[ $(command -v grantfence) == "$1/bin/grantfence" ]]
expect 0 grantfence demo

mkdir python c
cd python || exit
expect 0 grantfence init python
expect 0 grantfence check --runs 300 --seed 1
sed -i 's/set(names)/set(names or self.handlers)/' grantfence_adapter.py
expect 1 grantfence check --runs 300 --seed 1
grep -q grant-widened output

cd ../c || exit
expect 0 grantfence init c
expect 0 grantfence cc -o boundary.gf grantfence_adapter.c
expect 0 grantfence check --runs 300 --seed 1

sed -i '/box->allowed = 0/d' grantfence_adapter.c
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(user NONE)
find_package(Grantfence REQUIRED)
grantfence_add_target(faulty SOURCES grantfence_adapter.c)
END
expect 0 cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$1"
expect 0 cmake --build build
expect 1 grantfence check build/faulty.gf --runs 300 --seed 1
grep -q stale-grant output

mkdir ../mcp
cd ../mcp || exit
cat >server.py <<'END'
import json, sys

log, tools = sys.argv[1], sys.argv[2:]
schema = {"type": "object", "properties": {"note": {"type": "string"}}}
for line in sys.stdin:
    try:
        request = json.loads(line)
        reply, method = {"jsonrpc": "2.0", "id": request["id"]}, request["method"]
    except (ValueError, KeyError, TypeError):
        continue
    params = request.get("params", {})
    if method == "initialize":
        reply["result"] = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
    elif method == "tools/list":
        reply["result"] = {"tools": [{"name": name, "inputSchema": schema} for name in tools]}
    elif method == "tools/call" and params.get("name") in tools:
        with open(log, "a") as file:
            print(params["name"], json.dumps(params.get("arguments")), file=file)
        reply["result"] = {"content": []}
    else:
        reply["error"] = {"code": -32601, "message": "unknown"}
    print(json.dumps(reply), flush=True)
END
cat >server.yml <<'END'
format: 1
command: [python3, "{here}/server.py", "{log}"]
callers:
  writer: {args: [read, write], allow: ["*"]}
  reader: {args: [read], allow: [read]}
END
expect 0 grantfence check mcp:server.yml --runs 50 --seed 1
sed -i 's/get("name") in tools/get("name") in ("read", "write")/' server.py
expect 1 grantfence check mcp:server.yml --runs 50 --seed 1
grep -q grant-widened output
