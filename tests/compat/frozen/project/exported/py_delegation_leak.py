"""delegation-leak: session A was refused "shell" once its child had ended

Written by `grantfence export`. It needs the folder grantfence_helpers beside it.
"""

import os
import subprocess
import sys
import traceback
from pathlib import Path

HERE = Path(__file__).resolve().parent


def scenario():
    sys.path.insert(0, str(HERE / "grantfence_helpers"))
    from grantfence_stage import Grant, Stage

    with Stage(HERE / "../py/adapter.py", "4", keep=["FAULTS", "STATE"]) as stage:
        stage.resolve("A", Grant("list", ("shell",)), thread=1)
        step2 = stage.delegate("A", Grant("list", ()), "socket", [], child_fails=True, thread=1)
        assert step2.ran == []
        step3 = stage.execute("A", Grant("session"), "socket", ["shell"], thread=1)
        assert step3.ran == ["shell"]


def test_py_delegation_leak():
    # In a process of its own: these faults live in state that outlasts a test.
    done = subprocess.run([sys.executable, "-B", __file__], capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")


if __name__ == "__main__":
    status = 0
    try:
        scenario()
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)  # The gateway's threads may never end.
