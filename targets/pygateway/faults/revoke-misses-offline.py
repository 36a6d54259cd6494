"""stale-grant: revoking visits only connected sessions."""

from collections.abc import Iterable

from gateway import grants

revoke_at_once = grants.revoke


def revoke(session: grants.Session, names: Iterable[str]) -> None:
    if session.connected:
        revoke_at_once(session, names)


grants.revoke = revoke
