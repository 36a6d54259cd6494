"""profile-bleed: settings are copied again under a lock, but read after it is released."""

import os
import threading

from gateway import profiles

lock = threading.Lock()


def read() -> dict[str, str]:
    with lock:
        for key, value in profiles.current().values.items():
            os.environ[profiles.VARIABLES[key]] = value
    return {key: os.environ[name] for key, name in profiles.VARIABLES.items()}


profiles.read = read
