"""Grants last 15 minutes, and decisions are cached for one. The argument picks a fault."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from time import monotonic

import grantfence as gf

TOOLS = ["read", "write", "shell"]
LEASE, CACHE_SECONDS = timedelta(minutes=15), 60


def now() -> datetime:
    return datetime.now(timezone.utc)


@dataclass
class Session:
    names: set[str] = field(default_factory=set)
    opened: datetime = field(default_factory=now)
    leased: datetime = field(default_factory=now)
    cache: dict[str, float] = field(default_factory=dict)


class Adapter:
    clock = monotonic

    def __init__(self, fault: str = "") -> None:
        self.fault = fault
        time = {"revocation_delay": CACHE_SECONDS, "sessions_expire": fault == "meant-to-end"}
        self.policy = {"tools": TOOLS, "grants": {"execute": ["session"]}, "time": time}

    def open_session(self, name: str) -> Session:
        return Session()

    def resolve(self, session: Session, grant: gf.Grant) -> None:
        session.names, session.leased, session.cache = set(grant.names) & {*TOOLS}, now(), {}

    def revoke(self, session: Session, tools: gf.Grant) -> None:
        session.names -= set(tools.names)

    def allows(self, session: Session, tool: str) -> bool:
        if self.fault in ("ends", "meant-to-end") and now() - session.opened > LEASE:
            return False
        if now() - session.leased > LEASE:
            return self.fault == "lapses" and tool in TOOLS
        cached = self.clock() < session.cache.get(tool, 0)
        if tool in session.names or (cached and self.fault == "sliding"):
            session.cache[tool] = self.clock() + CACHE_SECONDS
        return cached or tool in session.names

    def execute(self, session: Session, execution: gf.Execution) -> None:
        def call(tool: str, arguments: object) -> str:
            if not self.allows(session, tool):
                raise PermissionError(tool)
            return gf.record_call(tool, arguments)

        gf.client_direct(execution, call, PermissionError)
