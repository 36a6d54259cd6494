"""A target whose steps record what the runtime tells them. probe.c does the same."""

import grantfence as gf


class Adapter:
    def __init__(self):
        assert not gf.is_confirming()
        self.policy = {"tools": ["a"]}

    def begin_turn(self, session):
        gf.record_value("begin_turn", gf.is_confirming())

    def lookup(self, session):
        gf.record_value("lookup", gf.is_confirming())

    def offer(self, session, grant):
        gf.record_value("offer", gf.is_confirming())
