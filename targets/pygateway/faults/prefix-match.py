"""grant-widened: a granted name also allows longer names that start with it."""

from gateway import rpc


def is_allowed(authority: rpc.Authority, tool: str) -> bool:
    return tool.startswith(tuple(authority.allowed))


rpc.is_allowed = is_allowed
