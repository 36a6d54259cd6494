"""Async adapters, from the command down."""

import json
import subprocess

import pytest

pytestmark = pytest.mark.interpreters

# Each class after the first answers "what may this caller use?" in another way.
GATEWAY = """
import asyncio, contextvars, threading

class Gateway:
    def __init__(self):
        self.grants, self.lock, self.local = {}, asyncio.Lock(), threading.local()

    def start(self):
        pass

    async def allowed(self, caller):
        return self.grants.get(caller, ())

class Locked(Gateway):
    async def allowed(self, caller):
        async with self.lock:
            self.caller = caller
            await asyncio.sleep(0)
            return self.grants.get(self.caller, ())

class Queued(Gateway):
    def start(self):
        self.queue = asyncio.Queue()
        self.task = asyncio.create_task(self.serve())

    async def serve(self):
        while True:
            self.caller, answer = await self.queue.get()
            await asyncio.to_thread(int)
            answer.set_result(self.grants.get(self.caller, ()))

    async def allowed(self, caller):
        self.queue.put_nowait((caller, answer := asyncio.Future()))
        return await answer

class Slow(Gateway):
    async def allowed(self, caller):
        await asyncio.sleep(0.15)
        return self.grants.get(caller, ())

class ThreadLocal(Gateway):
    async def allowed(self, caller):
        self.local.caller = caller
        await asyncio.sleep(0)
        return self.grants.get(self.local.caller, ())

class Pooled(Gateway):
    async def allowed(self, caller):
        self.caller = caller
        return await asyncio.to_thread(lambda: self.grants.get(self.caller, ()))

class Crossed(Gateway):
    def start(self):
        self.inner, self.calls = asyncio.Lock(), 0

    async def allowed(self, caller):
        self.calls += 1
        await (self.one_way() if self.calls % 2 else self.other_way())
        return self.grants.get(caller, ())

    async def one_way(self):
        async with self.lock:
            await asyncio.sleep(0)
            async with self.inner:
                pass

    async def other_way(self):
        async with self.inner:
            await asyncio.sleep(0)
            await self.lock.acquire()
            self.lock.release()

class Impatient(Crossed):
    async def other_way(self):
        try:
            await asyncio.wait_for(super().other_way(), 0.4)
        except asyncio.TimeoutError:
            pass

class Raises(Gateway):
    async def allowed(self, caller):
        await asyncio.sleep(0)
        return self.grants[caller]
"""

ADAPTER = """
import json
import gateway, grantfence as gf

class Adapter:
    policy = {"tools": ["read", "shell"], "grants": {"execute": ["session"]},
              "watch": ["gateway.py"]}

    def __init__(self, kind):
        self.gateway = getattr(gateway, kind)()
        self.start = self.gateway.start

    def resolve(self, session, grant):
        self.gateway.grants[session] = grant.names

    async def offer(self, session, grant):
        gf.record_offer("listing", *await self.gateway.allowed(session))

    async def execute(self, session, execution):
        for request in execution.requests:
            if request.tool in await self.gateway.allowed(session):
                try:
                    gf.record_call(request.tool, json.loads(request.arguments))
                except gf.HandlerError:
                    pass
            gf.record_reply(request)
"""


@pytest.fixture
def project(grantfence):
    grantfence.write("gateway.py", GATEWAY)
    grantfence.write("adapter.py", ADAPTER)
    return grantfence


def race(project, kind, runs, status):
    words = [f"adapter.py:{kind}", "--first", "--runs", runs, "--seed", 1]
    return project.report("race", *words, status=status)


@pytest.mark.parametrize("kind", ["Locked", "Queued"])
def test_state_that_a_lock_or_one_task_guards_is_clean(project, kind):
    report = race(project, kind, 60, status=0)
    assert report["unconfirmed"] == [] and report["checks"]["session-bleed"] > 0


@pytest.mark.parametrize(("kind", "text"), [("ThreadLocal", "sleep(0)"), ("Pooled", "to_thread")])
def test_a_caller_kept_across_an_await_is_found_there_and_replays(project, kind, text):
    (finding,) = race(project, kind, 2000, status=1)["findings"]
    assert finding["rule"] == "session-bleed"
    saved = json.loads((project.folder / finding["reproducer"]).read_text())
    (pause,) = (step["pause"] for step in saved["steps"] if "pause" in step)
    assert pause["function"] == "allowed" and text in pause["text"]
    project("replay", f"adapter.py:{kind}", finding["reproducer"], status=1)
    assert ".caller = caller" in json.dumps(finding)  # not the grant that was then looked up


def test_a_step_that_sleeps_beside_a_paused_one_keeps_its_own_records(project):
    pause = {"file": "gateway.py", "function": "allowed", "text": "await asyncio.sleep(0.15)"}
    steps = [
        {"session": "A", "do": "resolve", "grant": ["read"]},
        {"session": "B", "do": "resolve", "grant": ["shell"]},
        {"session": "A", "do": "offer", "grant": "session", "pause": pause},
        {"session": "B", "do": "offer", "grant": "session"},
        {"session": "A", "do": "resume"},
    ]
    project.write("scenario.json", json.dumps({"format": 1, "steps": steps}))
    report = project.report("replay", "adapter.py:Slow", "scenario.json")
    assert report["replayed"][0]["outcome"] == "fixed"


def test_sessions_that_wait_for_each_others_locks_are_a_deadlock(project):
    (finding,) = race(project, "Crossed", 2000, status=1)["findings"]
    assert finding["rule"] == "deadlock"
    assert "waits for self.inner" in finding["message"] and "for self.lock" in finding["message"]
    places = [finding, *finding["related"]]
    assert len({place["line"] for place in places if place["path"] == "gateway.py"}) == 4

    project("export", "adapter.py:Crossed", finding["reproducer"], "-o", "test_it.py")
    done = subprocess.run(["python3", project.folder / "test_it.py"], capture_output=True)
    assert done.returncode == 1 and b"deadlock" in done.stderr


def test_a_wait_for_a_lock_that_ends_by_itself_is_no_deadlock(project):
    pause = {"file": "gateway.py", "function": "one_way", "text": "await asyncio.sleep(0)"}
    offer = {"do": "offer", "grant": "session"}
    path = project.scenario(
        "a.json", offer | {"pause": pause}, offer | {"session": "B", "thread": 2}
    )
    assert project.report("replay", "adapter.py:Impatient", path)["unconfirmed"] == []


def test_an_exception_is_a_crash_at_the_gateways_line(project):
    report = project.report("fuzz", "adapter.py:Raises", "--first", "--seed", 1, status=1)
    (finding,) = report["findings"]
    assert (finding["rule"], finding["path"]) == ("crash", "gateway.py")
    assert "return self.grants[caller]" in GATEWAY.splitlines()[finding["line"] - 1]


SOCKET_ADAPTER = """
import asyncio, json, os
import grantfence as gf

class Adapter:
    policy = {"tools": ["read", "shell"], "transports": ["socket"], "closes_on_malformed": True}

    async def execute(self, session, execution):
        async def serve(reader, writer):
            try:
                while line := await reader.readline():
                    request = json.loads(line)
                    if request["tool"] in (execution.grant.names or ["shell"]):
                        gf.record_call(request["tool"], request["args"])
                    writer.write(b"{}\\n")
            finally:
                writer.close()

        path = os.path.join(execution.directory, "socket")
        async with await asyncio.start_unix_server(serve, path):
            await asyncio.to_thread(gf.client_socket, execution, gf.Endpoint(path))
"""


def test_a_blocking_client_reaches_a_server_on_the_loop(grantfence):
    grantfence.write("adapter.py", SOCKET_ADAPTER)
    for grant, status in (["read"], 0), ([], 1):
        step = {"session": "A", "do": "execute", "grant": grant, "requests": ["shell", "read"]}
        grantfence.write("scenario.json", json.dumps({"format": 1, "steps": [step]}))
        report = grantfence.report("replay", "adapter.py", "scenario.json", status=status)
        assert [finding["rule"] for finding in report["findings"]] == ["grant-widened"] * status
