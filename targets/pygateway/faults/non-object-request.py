"""loop-stalled: a request that is JSON but no object ends the socket's loop."""

import json
import socket

from gateway import rpc


class SocketServer(rpc.SocketServer):
    def answer(self, line: bytes) -> bytes:
        try:
            token = json.loads(line.decode()).get("token")
        except (ValueError, RecursionError):
            return rpc.refusal("malformed request")
        return super().answer(line) if token else rpc.refusal("unauthorised")

    def poll(self) -> bool:
        try:
            return super().poll()
        except (AttributeError, OSError):
            self.link.shutdown(socket.SHUT_RDWR)
            return False


rpc.SocketServer = SocketServer  # type: ignore[misc]
