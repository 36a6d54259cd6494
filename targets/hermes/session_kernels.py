"""The interpreters that later versions of Hermes keep alive between a session's executions."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import grantfence as gf
from loaded_checkout import Checkout
from sandbox_stand_ins import CURRENT

MODULES = {"socket": "tools.code_kernel", "file": "tools.code_kernel_remote"}
SHUTDOWNS = {"socket": "shutdown_kernels_for_owner", "file": "shutdown_remote_kernels_for_owner"}


class Kernels:
    """They are Hermes's own, with real processes, during the search too."""

    def __init__(self, checkout: Checkout) -> None:
        def in_remote_kernel(*arguments: Any, **options: Any) -> Any:
            """Without a result, Hermes sends the script alone, as it does if no kernel starts."""
            if not CURRENT.get().execution.reuse_kernel:
                return None
            result = real(*arguments, **options)
            self.has_run_remotely |= result is not None
            return result

        self.has_run_remotely = False
        found = {transport: checkout.module(name) for transport, name in MODULES.items()}
        self.modules = {transport: module for transport, module in found.items() if module}
        if remote := found["file"]:
            real = remote.execute_in_remote_kernel
            checkout.patch(remote, "execute_in_remote_kernel", in_remote_kernel)
            if hasattr(remote, "_CELL_POLL_INTERVAL"):
                checkout.patch(remote, "_CELL_POLL_INTERVAL", 0.02)

    def serves(self, execution: gf.Execution) -> bool:
        """Whether the execution runs in a kernel. Every local one does."""
        wanted = execution.reuse_kernel or execution.transport == "socket"
        return wanted and execution.transport in self.modules

    @contextlib.contextmanager
    def around(self, session: str, execution: gf.Execution) -> Iterator[None]:
        """An execution that reuses no kernel gets a new one, and leaves none."""
        fresh = ["socket"] if self.serves(execution) and not execution.reuse_kernel else []
        self._shut_down(session, fresh)
        try:
            yield
        finally:
            self._shut_down(session, fresh)

    def close(self, session: str) -> None:
        self._shut_down(session, list(self.modules))

    def _shut_down(self, session: str, transports: list[str]) -> None:
        for transport in transports:
            # A delegated child's kernel has another owner than its session.
            owner = getattr(self.modules.get("socket"), "_resolve_owner", str)(session)
            getattr(self.modules[transport], SHUTDOWNS[transport])(owner)
