"""The adapter of the bundled Python gateway. Its argument names a file in faults/."""

import contextlib
import importlib
import json
import os
import threading
from pathlib import Path
from typing import Any

import grantfence as gf
from gateway import grants, profiles, rpc

HERE = Path(__file__).parent
BLOCKED = {"background": True, "pty": True}
# There is one home variable. Without this, the adapter itself would be the bleed.
HOME_LOCK = threading.Lock()


def unloadable() -> list[str]:
    raise OSError("the grant's file is gone")


def names_in(session: grants.Session, grant: gf.Grant) -> list[str] | None:
    if grant.kind == "groups":
        return grants.expand(grant.names, grant.disabled)
    if grant.kind == "unloadable":
        return grants.load(unloadable)
    if grant.kind == "session":
        return list(grants.recall(session))
    return None if grant.kind == "omitted" else list(grant.names)


class Adapter:
    def __init__(self, fault: str = "") -> None:
        self.policy: dict[str, Any] = {
            "tools": {tool: {} for tool in grants.TOOLS} | {"terminal": {"blocked": BLOCKED}},
            "groups": grants.GROUPS,
            "ceiling": grants.CEILING,
            "omitted_grant": "ceiling",
            "grants": {
                "resolve": ["list", "groups", "omitted", "unloadable"],
                "execute": ["list", "session", "omitted", "unloadable"],
            },
            "transports": ["socket", "file"],
            "token": "settable",
            "budget": rpc.BUDGET,
            "settings": {
                "keys": {
                    "backend": {"values": ["docker", "ssh"], "variable": "SANDBOX_BACKEND"},
                    "image": {"values": ["a", "b"], "variable": "SANDBOX_IMAGE", "exported": "c"},
                },
                "routes": ["scope", "unscoped", "home"],
            },
            "watch": ["gateway/grants.py", "gateway/rpc.py", "gateway/profiles.py"],
        }
        if fault:
            known = sorted(path.stem for path in HERE.glob("faults/*.py"))
            if fault not in known:
                raise gf.AdapterError(f'pygateway has no fault "{fault}" ({", ".join(known)})')
            importlib.import_module(f"faults.{fault}")
            self.policy["watch"].append(f"faults/{fault}.py")
        rpc.HANDLERS.update(dict.fromkeys(grants.TOOLS, gf.record_call))

    def open_session(self, name: str) -> grants.Session:
        return grants.Session(name)

    def resolve(self, session: grants.Session, grant: gf.Grant) -> None:
        grants.resolve(session, names_in(session, grant))

    def lookup(self, session: grants.Session) -> None:
        grants.search(session, "file")

    def offer(self, session: grants.Session, grant: gf.Grant) -> None:
        allowed = grants.allow_list(names_in(session, grant))
        gf.record_offer_text("stub", grants.stubs(allowed))
        gf.record_offer_text("hint", grants.hint(allowed))

    def execute(self, session: grants.Session, execution: gf.Execution) -> None:
        allowed = grants.allow_list(names_in(session, execution.grant))
        authority = rpc.Authority(session.id, allowed, execution.token)
        if execution.transport == "file":
            files = rpc.FileServer(authority, execution.directory)
            gf.client_files(execution, gf.Endpoint(files.folder, execution.token, files.poll))
            return
        with contextlib.closing(rpc.SocketServer(authority)) as server:
            gf.client_socket(execution, gf.Endpoint(server.client, execution.token, server.poll))

    def delegate(self, session: grants.Session, execution: gf.Execution) -> None:
        def work(child: grants.Session) -> None:
            execution.grant = gf.Grant("session")
            self.execute(child, execution)
            if execution.child_fails:
                raise ChildProcessError

        grants.delegate(session, execution.grant.names, work)

    def write_profile(self, profile: gf.Profile) -> None:
        text = json.dumps({"sandbox": profile.settings} if profile.settings else {})
        Path(profile.home, "config.json").write_text("{" if profile.unreadable else text)

    def launch(self, profile: gf.Profile) -> None:
        profiles.launch(profile.home)

    def copy_launch_keys(self, profile: gf.Profile) -> None:
        # grantfence: ignore[session-env-write] this plays the launcher
        os.environ.update({profiles.VARIABLES[k]: v for k, v in profile.settings.items()})

    def settings(self, session: grants.Session, profile: gf.Profile, route: gf.Route) -> None:
        with contextlib.ExitStack() as stack:
            if route == "scope":
                stack.enter_context(profiles.routed(profile.home))
            else:
                stack.enter_context(HOME_LOCK)
            if route == "home":
                stack.callback(os.environ.__setitem__, "GATEWAY_HOME", os.environ["GATEWAY_HOME"])
                # grantfence: ignore[session-env-write] the scenario asks for this route
                os.environ["GATEWAY_HOME"] = profile.home
            for key, value in profiles.read().items():
                gf.record_value(key, value)
