"""advertised-ungranted: the hint offered "admin" to session A under the grant [read]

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
        step1 = stage.offer("A", Grant("list", ("read",)), thread=1)
        assert step1.offered <= {"read"}


def test_py_advertised_ungranted():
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
