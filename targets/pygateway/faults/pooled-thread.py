"""stale-grant: resolved names are thread-local, and never cleared."""

import threading
from collections.abc import Iterable

from gateway import grants

local = threading.local()


def remember(session: grants.Session, names: Iterable[str]) -> None:
    local.names = tuple(names)


def recall(session: grants.Session) -> tuple[str, ...]:
    return getattr(local, "names", ())


grants.remember, grants.recall = remember, recall
