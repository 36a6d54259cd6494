"""secret-exposed: a child gets the whole environment."""

import os

from gateway import tools


def child_environment() -> dict[str, str]:
    return dict(os.environ)


tools.child_environment = child_environment
