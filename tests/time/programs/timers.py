"""A revocation takes two hops of 20 s on the event loop. The argument picks a fault."""

import asyncio

import grantfence as gf

TOOLS = ["read", "write", "shell"]


class Session:
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.tasks: list[asyncio.Task[None]] = []


class Adapter:
    def __init__(self, fault: str = "") -> None:
        self.fault = fault
        time = {"revocation_delay": 40}
        self.policy = {"tools": TOOLS, "grants": {"execute": ["session"]}, "time": time}

    async def open_session(self, name: str) -> Session:
        return Session()

    async def close_session(self, session: Session) -> None:
        for task in session.tasks:
            task.cancel()

    async def resolve(self, session: Session, grant: gf.Grant) -> None:
        names = session.names = set(grant.names) & {*TOOLS}
        if self.fault == "refresh":  # from a copy that no revocation reaches
            asyncio.get_running_loop().call_later(500, names.update, {*names})

    async def revoke(self, session: Session, tools: gf.Grant) -> None:
        async def spread(names: set[str]) -> None:
            await asyncio.sleep(20)
            await asyncio.sleep(20)
            names -= set(tools.names)

        session.tasks.append(asyncio.create_task(spread(session.names)))

    async def execute(self, session: Session, execution: gf.Execution) -> None:
        def call(tool: str, arguments: object) -> str:
            if tool not in session.names:
                raise PermissionError(tool)
            return gf.record_call(tool, arguments)

        gf.client_direct(execution, call, PermissionError)
