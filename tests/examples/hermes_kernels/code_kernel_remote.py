"""The same for the remote backend: a detached process that takes each script from a file."""

import secrets
import threading
import time
from types import SimpleNamespace

from tools import code_kernel

_CELL_POLL_INTERVAL = 0.5
RUNNER = f"""{code_kernel.CELL}
import os, pathlib, time
while os.path.exists("runner.py"):
    if os.path.exists("cell"):
        code = pathlib.Path("cell").read_text()
        os.unlink("cell")
        pathlib.Path("draft").write_text(run(code))
        os.rename("draft", "result")
    time.sleep(0.02)
"""
kernels = {}


def start(sandbox, env, tools):
    folder, token = f"{env.get_temp_dir()}/kernel_{secrets.token_hex(4)}", secrets.token_hex(8)
    env.execute(f"mkdir -p {folder}/rpc")
    stubs = sandbox.generate_hermes_tools_module(list(tools), transport="file")
    sandbox._ship_file_to_remote(env, f"{folder}/hermes_tools.py", stubs)
    sandbox._ship_file_to_remote(env, f"{folder}/runner.py", RUNNER)
    started = env.execute(
        f"cd {folder} && export HERMES_RPC_DIR={folder}/rpc HERMES_RPC_TOKEN={token} && "
        "{ nohup python3 runner.py > log 2>&1 & echo $!; }"
    )
    return SimpleNamespace(env=env, folder=folder, token=token, tools=tools, pid=started["output"])


def execute_in_remote_kernel(code, env, owner, tools):
    from tools import code_execution_tool as sandbox

    key = code_kernel.key_of(owner, tools)
    kernel = kernels[key] = kernels.get(key) or start(sandbox, env, tools)
    folder, stop = kernel.folder, threading.Event()
    env.execute(f"rm -f {folder}/rpc/req_* {folder}/rpc/res_*")
    budget = sandbox._load_config()["max_tool_calls"]
    facts = (env, f"{folder}/rpc", owner, [], [0], budget, kernel.tools, stop, kernel.token)
    loop = threading.Thread(target=sandbox._rpc_poll_loop, args=facts, daemon=True)
    loop.start()
    sandbox._ship_file_to_remote(kernel.env, f"{folder}/next", code)
    kernel.env.execute(f"mv {folder}/next {folder}/cell")
    while (read := kernel.env.execute(f"cat {folder}/result && rm {folder}/result"))["returncode"]:
        time.sleep(_CELL_POLL_INTERVAL)
    stop.set()
    loop.join()
    return read["output"]


def shutdown_remote_kernels_for_owner(owner):
    for kernel in [kernels.pop(key) for key in list(kernels) if key[0] == owner]:
        kernel.env.execute(f"kill {int(kernel.pid)}; rm -rf {kernel.folder}")
