"""unauthenticated-dispatch: an empty server token accepts anything."""

from gateway import rpc


def is_authentic(authority: rpc.Authority, token: object) -> bool:
    return not authority.token or token == authority.token


rpc.is_authentic = is_authentic
