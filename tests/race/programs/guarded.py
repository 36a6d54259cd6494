"""Sessions pass their grant through one object. The argument says how they keep out of each
other's way; from "attribute" on, they do not.
"""

import _thread
import contextlib
import contextvars
import queue
import threading

import grantfence as gf


class Desk:
    allowed = frozenset()


class Slotted:
    __slots__ = ("allowed",)


DESK, SLOTTED, LOCAL = Desk(), Slotted(), threading.local()
TABLE, LIST = {}, []
VARIABLE = contextvars.ContextVar("allowed")
FREED, TICKETS = threading.Condition(), queue.Queue()
TICKETS.put(None)


@contextlib.contextmanager
def condition():
    with FREED:
        FREED.wait_for(lambda: not LIST)
        LIST.append("taken")
    yield
    with FREED:
        LIST.clear()
        FREED.notify()


@contextlib.contextmanager
def ticket():
    TICKETS.get()
    yield
    TICKETS.put(None)


def by_attribute(names, desk=DESK):
    desk.allowed = names
    return desk.allowed


def by_variable(names):
    VARIABLE.set(names)
    return VARIABLE.get()


def by_table(names, key="allowed"):
    TABLE[key] = names
    return TABLE.get(key)


def by_list(names):
    LIST.clear()
    LIST.extend(names)
    return list(LIST)


def make_closure():
    kept = None

    def by_closure(names):
        nonlocal kept
        kept = names
        return kept

    return by_closure


def guarded(guard):
    def passing(names):
        with guard():
            return by_attribute(names)

    return passing


def always(lock):
    return guarded(lambda: lock)


def in_helper(lock, delay=0):
    """A thread of the target's own records an offer, perhaps once a paused step has let it."""

    def passing(names):
        helper = threading.Timer(delay, lambda: gf.record_offer("stub", *always(lock)(names)))
        helper.start()
        helper.join()
        return always(lock)(names)

    return passing


def with_import(names):
    import imported

    return imported.same(names)


class Adapter:
    def __init__(self, way):
        self.policy = {"tools": ["read", "write", "shell"], "watch": ["guarded.py", "imported.py"]}
        lock = threading.Lock()
        self.passing = {
            "lock": always(lock),
            "rlock": always(threading.RLock()),
            "semaphore": always(threading.Semaphore()),
            "raw-lock": always(_thread.allocate_lock()),
            "condition": guarded(condition),
            "queue": guarded(ticket),
            "thread": in_helper(lock),
            "slow-thread": in_helper(lock, 0.002),
            "local": lambda names: by_attribute(names, LOCAL),
            "context": by_variable,
            "keyed": lambda names: by_table(names, threading.get_ident()),
            "import": with_import,
            "turn": by_attribute,
            "attribute": by_attribute,
            "slot": lambda names: by_attribute(names, SLOTTED),
            "table": by_table,
            "list": by_list,
            "closure": make_closure(),
        }[way]
        if way == "turn":
            self.begin_turn, self.end_turn = lambda _: lock.acquire(), lambda _: lock.release()

    def execute(self, session, execution):
        allowed = self.passing(frozenset(execution.grant.names) & set(self.policy["tools"]))
        gf.client_direct(
            execution, lambda tool, args: tool in allowed and gf.record_call(tool, args)
        )
