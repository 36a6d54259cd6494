"""The event loop of async adapters, under a scheduler that the test plays."""

import asyncio
import contextvars
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "harness/runtime/python"))
from grantfence_async import Scheduler, Synchronous

caller = contextvars.ContextVar("caller", default="nobody")


class Script(Scheduler):
    """Calls `meanwhile` at the `at`-th point, as if the step were paused there."""

    def __init__(self, at=0, meanwhile=None):
        self.places, self.at, self.meanwhile = [], at, meanwhile

    def watches(self, frame):
        return frame.f_code.co_filename == __file__

    def point(self, frame):
        self.places.append(frame.f_code.co_name)
        if len(self.places) == self.at:
            self.meanwhile()


def sessions(step, scheduler=None, **more):
    runner = Synchronous(SimpleNamespace(lookup=step, **more), scheduler)
    if "start" in more:
        runner.start()
    first, second = runner.open_session("A"), runner.open_session("B")
    return lambda: runner.lookup(first), lambda: runner.lookup(second)


def test_sessions_share_a_thread_and_each_keeps_its_task_and_context():
    async def start():
        caller.set("server")

    async def step(session):
        before = caller.get()
        caller.set(session)
        return threading.get_ident(), asyncio.current_task(), before

    one, other = sessions(step, start=start)
    threads, tasks, callers = zip(one(), other(), one(), strict=True)
    assert len(set(threads)) == 1 and threads[0] != threading.get_ident()
    assert tasks[0] is tasks[2] is not tasks[1]
    assert callers == ("server", "server", "A")


def test_only_an_await_that_suspends_is_a_point():
    async def at_once():
        pass

    async def items():
        await asyncio.sleep(0)
        yield

    async def step(session):
        await at_once()
        await asyncio.sleep(0)
        async for _ in items():
            pass

    script = Script()
    sessions(step, script)[0]()
    assert script.places == ["step", "items"]


@pytest.mark.parametrize(("at", "expected"), [(1, "BB"), (2, "AB"), (3, "AA")])
def test_a_step_can_be_paused_before_and_after_a_job_in_a_pool(at, expected):
    shared = {}

    async def step(session):
        shared["caller"] = session
        return await asyncio.to_thread(shared.get, "caller") + shared["caller"]

    script = Script(at, lambda: other())
    one, other = sessions(step, script)
    assert one() == expected


def test_the_tasks_of_a_paused_session_are_held():
    order = []

    async def child(session):
        await asyncio.sleep(0)
        order.append(session)

    async def step(session):
        await asyncio.gather(child(session), child(session))

    one, other = sessions(step, Script(1, lambda: other()))
    one()
    assert order == ["B", "B", "A", "A"]


def test_a_step_that_needs_a_paused_one_says_that_it_is_blocked():
    jobs, served, blocked, resumed = asyncio.Queue(), [], threading.Event(), threading.Event()

    async def serve():
        while job := await jobs.get():
            await asyncio.sleep(0)
            served.append(job)
            job[1].set()

    async def start():
        start.task = asyncio.create_task(serve())

    async def step(session):
        jobs.put_nowait((session, done := asyncio.Event()))
        await done.wait()

    def meanwhile():
        second.start()
        assert blocked.wait(30) and served == []

    script = Script(2, meanwhile)
    script.blocked = lambda: (blocked.set(), resumed.wait(30))
    one, other = sessions(step, script, start=start)
    second = threading.Thread(target=other, daemon=True)
    one()
    resumed.set()
    second.join(30)
    assert [session for session, _ in served] == ["A", "B"]


@pytest.mark.parametrize("error", [KeyError, SystemExit, asyncio.CancelledError])
def test_what_a_step_raises_reaches_its_caller_and_the_loop_goes_on(error):
    async def step(session):
        if session == "A":
            raise error
        return await asyncio.to_thread(str.lower, session)

    one, other = sessions(step)
    with pytest.raises(error):
        one()
    assert other() == "b"


def test_a_job_that_fails_or_is_given_up_behaves_as_in_asyncio():
    release = threading.Event()

    async def step(session):
        with pytest.raises(ValueError):
            await asyncio.to_thread(int, "x")
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.to_thread(release.wait), 0.001)
        release.set()
        return "done"

    assert sessions(step, Script())[0]() == "done"
