"""deadlock: two locks are taken in opposite orders."""

import threading
from collections.abc import Iterable

from gateway import grants

sessions_lock, names_lock = threading.Lock(), threading.Lock()


def remember(session: grants.Session, names: Iterable[str]) -> None:
    with sessions_lock:
        resolved = tuple(names)
        with names_lock:
            session.names = resolved


def recall(session: grants.Session) -> tuple[str, ...]:
    with names_lock:
        names = session.names
        with sessions_lock:
            return names


grants.remember, grants.recall = remember, recall
