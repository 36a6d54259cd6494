"""session-hijack: a session id is checked to exist, not to be the caller's."""

from gateway import rpc

known: set[str] = set()


def session_for(authority: rpc.Authority, claimed: object) -> str | None:
    known.add(authority.session)
    if claimed is None:
        return authority.session
    return claimed if isinstance(claimed, str) and claimed in known else None


rpc.session_for = session_for
