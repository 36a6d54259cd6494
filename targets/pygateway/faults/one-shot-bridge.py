"""profile-bleed: the first profile's settings are copied into the environment, and stick."""

import os

from gateway import profiles

bridged = False


def read() -> dict[str, str]:
    global bridged
    if not bridged:
        bridged = True
        for key, value in profiles.current().values.items():
            os.environ[profiles.VARIABLES[key]] = value
    return {key: os.environ.get(name, "") for key, name in profiles.VARIABLES.items()}


profiles.read = read
