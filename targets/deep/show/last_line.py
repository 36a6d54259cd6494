"""Two sessions open at once. Exits 1 if the variant in argv[1] has the fault."""

import concurrent.futures
import importlib
import sys
import time

import switchboard as gateway

if sys.argv[1] != "correct":
    importlib.import_module(f"faults.{sys.argv[1]}")
others = [gateway.open_session(name) for name in "AB"]  # one line is left
with concurrent.futures.ThreadPoolExecutor(2) as threads, gateway.POOL_LOCK:
    openings = [threads.submit(gateway.open_session, name) for name in "CD"]
    time.sleep(0.5)  # both now wait for the lock
sys.exit(any(isinstance(opening.exception(), IndexError) for opening in openings))
