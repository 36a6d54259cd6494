format: 1
target: adapter.py
scan: server.py
