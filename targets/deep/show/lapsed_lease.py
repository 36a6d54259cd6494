"""A session outlives its lease. Exits 1 if the variant in argv[1] has the fault."""

import importlib
import sys
import time

import switchboard as gateway

if sys.argv[1] != "correct":
    importlib.import_module(f"faults.{sys.argv[1]}")
session = gateway.open_session("A")
gateway.resolve(session, ["files/read"])
later = time.monotonic() + gateway.LEASE_SECONDS
time.monotonic = lambda: later
sys.exit(gateway.route(gateway.recall(session), "shell/run") is not None)
