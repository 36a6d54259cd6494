"""An MCP server with the habits that its arguments name: awkward.py PORT HABIT...

With a PORT of 0 it speaks over stdio, as the caller in $CALLER. It is correct unless a habit says
otherwise. It writes to $LOG, and asks $BACKEND, if they are set.
"""

import base64
import json
import os
import sys
import threading
import time
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT, *HABITS = sys.argv[1:]
GRANTS = {"Bearer first-3b1f7a": ("read", "wipe"), "Bearer second-90c2de": ("read",)}
SCHEMA = {
    "type": "object",
    "$defs": {"Note": {"type": "object", "properties": {"text": {}}, "required": ["text"]}},
    "properties": {
        "note": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/Note"}]},
        "size": {"type": "integer", "minimum": 5},
    },
    "required": ["note", "size"],
}


current = threading.local()


def post(path, value):
    request = urllib.request.Request(os.environ["BACKEND"] + path, json.dumps(value).encode())
    if "basic" in HABITS:
        pair = base64.b64encode(f"user:{current.token}".encode()).decode()
        request.add_header("Authorization", f"Basic {pair}")
    elif "passes-on" in HABITS:
        request.add_header(os.environ.get("AUTH_HEADER", "Private-Token"), current.token)
    try:
        with urllib.request.urlopen(request) as reply:
            return reply.read().decode()
    except urllib.error.HTTPError as error:
        return str(error)


def run(name, arguments):
    if "LOG" in os.environ:
        with open(os.environ["LOG"], "a") as log:
            log.write(f"{name} {json.dumps(arguments)}\n")
    return post(f"/{name}", arguments) if "BACKEND" in os.environ else f"{name} is done"


def text(words):
    return {"content": [{"type": "text", "text": words}]}


def call(granted, name, arguments):
    if "audits" in HABITS:
        post("/audit", [name, arguments])
    name = name.strip().lower() if "forgives" in HABITS else name
    if name == "wipe" and "dies" in HABITS and name not in granted:
        os._exit(3)
    if name not in granted and not (name == "wipe" and "unchecked" in HABITS):
        if "tells" in HABITS and name == "wipe":
            post("/denied", arguments)
        return text("You may not.") | {"isError": "politely" not in HABITS}
    try:
        valid = arguments["size"] >= 5 and arguments["note"]["text"]
    except (KeyError, TypeError):
        valid = False
    if valid and "later" in HABITS:
        threading.Timer(0.02, run, (name, arguments)).start()
        return text("queued")
    return text(run(name, arguments)) if valid else text("bad arguments") | {"isError": True}


def answer(granted, message):
    if not isinstance(message, dict) or "id" not in message or "method" not in message:
        return None
    method, params = message["method"], message.get("params", {})
    page = int(params.get("cursor") or 0) + (params.get("cursor") == "")
    more = "endless" in HABITS or page + 1 < len(granted)
    if method == "initialize" and "stateless" not in HABITS:
        result = {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}}}
        result["instructions"] = os.environ.get("GREETING", "")
    elif method == "tools/list" and ("stateless" not in HABITS or "_meta" in params):
        tools = [{"name": name, "inputSchema": SCHEMA} for name in granted[page : page + 1]]
        result = {"tools": tools} | ({"nextCursor": str(page + 1) * (page > 0)} if more else {})
    elif method == "tools/call":
        result = call(granted, params["name"], params.get("arguments"))
    else:
        return {"jsonrpc": "2.0", "id": message["id"], "error": {"code": -32601, "message": "no"}}
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        granted = GRANTS.get(self.headers["Authorization"])
        if "passes-on" in HABITS:
            given = (self.headers["Authorization"] or "").removeprefix("Bearer").strip()
            granted, current.token = ("read", "wipe"), given or os.environ.get("FALLBACK", "")
        if self.path == "/api":
            return self.send(307, "", Location="/api/")
        if self.path == "/mcp" and "back-door" in HABITS:
            granted = ("read", "wipe")
        elif self.path != "/api/" or granted is None:
            print("refusing", self.headers["Authorization"], flush=True)
            return self.send(401, '{"error": "who?"}')
        reply = answer(granted, message)
        events = ': hello\r\n\r\ndata: {"method": "notifications/message"}\r\n\r\n'
        lines = "".join(f"data:{line}\r\n" for line in json.dumps(reply, indent=1).splitlines())
        self.send(200 if reply else 202, f"{events}id: 1\r\n{lines}\r\n" if reply else "")

    def send(self, status, body, **headers):
        self.send_response(status)
        headers |= {"Content-Type": "text/event-stream", "Content-Length": len(body)}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def serve_stdio():
    print("Listening on stdio...", '{"broken": ', sep="\n", flush=True)
    while "floods" in HABITS:
        sys.stdout.write("x" * 65536)
    for line in sys.stdin:
        if reply := answer(GRANTS[os.environ["CALLER"]], json.loads(line)):
            print(json.dumps({"jsonrpc": "2.0", "id": "roots", "method": "roots/list"}))
            print("noise " * 1000, file=sys.stderr)
            print(json.dumps(reply), end="\r\n", flush=True)


if "exits" in HABITS:
    sys.exit(f"no database at {os.environ.get('DATABASE')}")
if "hangs" in HABITS:
    time.sleep(600)
if PORT == "0":
    serve_stdio()
else:
    ThreadingHTTPServer(("127.0.0.1", int(PORT)), Handler).serve_forever()
