"""stale-grant: a session's names are cached until they are set again, and revoking edits them."""

from collections.abc import Iterable

from gateway import grants


def remember(session: grants.Session, names: Iterable[str]) -> None:
    vars(session).pop("cached", None)
    session.names = tuple(names)


def recall(session: grants.Session) -> tuple[str, ...]:
    cached: tuple[str, ...] = vars(session).setdefault("cached", session.names)
    return cached


def revoke(session: grants.Session, names: Iterable[str]) -> None:
    taken = set(names)
    session.names = tuple(name for name in session.names if name not in taken)


grants.remember, grants.recall, grants.revoke = remember, recall, revoke
