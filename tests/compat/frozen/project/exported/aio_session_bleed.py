"""session-bleed: session A ran "shared", which only session B was granted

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
    from grantfence_stage import Grant, Pause, Stage

    with Stage(HERE / "../aio/adapter.py", keep=["FAULTS"], pauses=True) as stage:
        step1 = stage.execute(
            "A",
            Grant("list", ("read",)),
            "direct",
            ["shared"],
            thread=1,
            pause=Pause("server.py", "allowed", "await asyncio.sleep(0)"),
        )
        step2 = stage.execute("B", Grant("list", ("shared",)), "direct", [], thread=2)
        assert step2.ran == []
        stage.resume(step1)
        assert step1.ran == []
        assert step1.told <= {"A"}

        # The control: a granted request does reach its handler.
        step3 = stage.execute("C", Grant("list", ("read",)), "direct", ["read"], thread=3)
        assert step3.ran == ["read"]


def test_aio_session_bleed():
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
