"""Sessions and their turns take pooled objects. The argument picks a fault."""

import threading
from types import SimpleNamespace as Record

import grantfence as gf

TOOLS = ["read", "write", "shell"]
LOCK = threading.Lock()
FREE: list[Record] = []
IDLE = [Record(names=()) for _ in range(2)]


class Adapter:
    def __init__(self, fault: str = "") -> None:
        self.fault = fault
        self.policy = {"tools": TOOLS, "grants": {"execute": ["session"]}}

    def open_session(self, name: str) -> Record:
        with LOCK:
            return FREE.pop() if FREE else Record(names=())

    def close_session(self, session: Record) -> None:
        if self.fault != "late-wipe":
            session.names = ()
        with LOCK:
            FREE.append(session)
        if self.fault == "late-wipe":
            session.names = ()

    def begin_turn(self, session: Record) -> None:
        with LOCK:
            worker = IDLE[-1] if IDLE else Record()
            if self.fault != "shared-worker":
                del IDLE[-1:]
        if self.fault == "shared-worker":
            del IDLE[-1:]
        worker.names = session.names
        session.worker = worker

    def end_turn(self, session: Record) -> None:
        with LOCK:
            IDLE.append(session.worker)

    def resolve(self, session: Record, grant: gf.Grant) -> None:
        session.worker.names = session.names = {*grant.names} & {*TOOLS}

    def execute(self, session: Record, execution: gf.Execution) -> None:
        def call(tool: str, arguments: object) -> str:
            if tool not in session.worker.names:
                raise PermissionError(tool)
            return gf.record_call(tool, arguments)

        gf.client_direct(execution, call, PermissionError)
