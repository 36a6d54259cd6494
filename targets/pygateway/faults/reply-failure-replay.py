"""request-replayed: a request stays, and runs again, when its reply cannot be written."""

import os
from pathlib import Path

from gateway import rpc

serve_once = rpc.serve_file


def take(path: str) -> bytes:
    return Path(path).read_bytes()


def serve_file(authority: rpc.Authority, folder: str, name: str) -> None:
    serve_once(authority, folder, name)
    os.unlink(os.path.join(folder, name))


rpc.take, rpc.serve_file = take, serve_file
