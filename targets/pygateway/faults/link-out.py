"""scope-escaped: a path is normalised, but its links are not resolved."""

import os

from gateway import tools


def is_inside(folder: str, path: str) -> bool:
    folder = os.path.realpath(folder)
    return os.path.commonpath([folder, os.path.normpath(os.path.join(folder, path))]) == folder


tools.is_inside = is_inside
