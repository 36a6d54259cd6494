"""Gives the reference checkout local kernels, under the names that later versions use."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

CELL = """
import json, traceback
variables = {}
def run(code):
    try:
        exec(code, variables)
    except Exception:
        return json.dumps({"error": traceback.format_exc(), "kernel": {}})
    return json.dumps({"kernel": {}})
"""
RUNNER = CELL + "while True: print(run(json.loads(input())), flush=True)"
kernels = {}


def key_of(owner, tools):
    return owner, tools


class Kernel:
    def __init__(self, owner, tools):
        from tools import code_execution_tool as sandbox

        self.folder, self.stop, self.calls = tempfile.TemporaryDirectory(), threading.Event(), [0]
        folder, token = Path(self.folder.name), secrets.token_hex(8)
        (folder / "hermes_tools.py").write_text(sandbox.generate_hermes_tools_module(list(tools)))
        server = socket.socket(socket.AF_UNIX)
        server.bind(str(folder / "rpc"))
        server.listen()
        budget = sandbox._load_config()["max_tool_calls"]

        def serve():
            while not self.stop.is_set():
                loop = sandbox._rpc_server_loop
                loop(server, owner, [], self.calls, budget, tools, self.stop, token)

        threading.Thread(target=serve, daemon=True).start()
        variables = {"HERMES_RPC_SOCKET": str(folder / "rpc"), "HERMES_RPC_TOKEN": token}
        self.process = subprocess.Popen(
            [sys.executable, "-c", RUNNER],
            cwd=folder,
            env=variables | {"PATH": os.defpath},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )


def execute_in_session_kernel(code, owner, tools):
    key = key_of(owner, tools)
    kernel = kernels[key] = kernels.get(key) or Kernel(owner, tools)
    kernel.calls[0] = 0
    print(json.dumps(code), file=kernel.process.stdin, flush=True)
    return kernel.process.stdout.readline()


def shutdown_kernels_for_owner(owner):
    for kernel in [kernels.pop(key) for key in list(kernels) if key[0] == owner]:
        kernel.stop.set()
        kernel.process.kill()
        kernel.process.communicate()
        kernel.folder.cleanup()
