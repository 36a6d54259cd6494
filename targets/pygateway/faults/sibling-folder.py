"""scope-escaped: a scope is tested by string prefix."""

import os

from gateway import tools


def is_inside(folder: str, path: str) -> bool:
    folder = os.path.realpath(folder)
    return os.path.realpath(os.path.join(folder, path)).startswith(folder)


tools.is_inside = is_inside
