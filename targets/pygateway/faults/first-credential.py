"""data-leak: a client is built once, with the first caller's credential."""

from gateway import tools

client: dict[str, str] = {}


def backend_key(caller: tools.Caller) -> str:
    return client.setdefault("key", caller.credential)


tools.backend_key = backend_key
