"""profile-bleed: profile 2 read backend=docker, where alone it reads ssh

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
    from grantfence_stage import Stage

    with Stage(HERE / "../py/adapter.py", "4", keep=["FAULTS", "STATE"]) as stage:
        stage.launch({}, {"backend": "docker"}, {"backend": "ssh"})
        step1 = stage.settings("A", profile=1, route="scope", thread=1)
        assert step1.value("backend") == "docker"
        step2 = stage.settings("B", profile=2, route="scope", thread=2)
        assert step2.value("backend") == "ssh"


def test_py_profile_bleed():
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
