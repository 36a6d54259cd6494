"""Stops an interpreter that cannot load the extension, which would otherwise crash on it."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("this Python is older than 3.10: name a later one with --python")
if "t" in sys.abiflags:
    sys.exit(
        "this is a free-threaded Python, which has no stable ABI for grantfence's extension: "
        "name an ordinary one with --python"
    )
