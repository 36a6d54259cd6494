# Every key but `target`, which cannot stand beside `targets`: single.yml has that.
format: 1
targets:
  c: c/adapter.gf
  py:
    target: py/adapter.py:4
    python: venv/bin/python
    engine: libfuzzer
    jobs: 1
    watch: [adapter.py]
    allow-env: [STATE]
    allow-write: [state]
    allow-port: [47811]
  aio:
    target: aio/adapter.py
    watch: server.py
  slow: slow/adapter.py:offer
python: python3
engine: libfuzzer
jobs: 1
corpus: saved
watch: []
allow-env: FAULTS
allow-write: []
allow-port: []
baseline: baseline.json
time: 120
scan: [static]
exclude: [vendored/]
grant-word: [badge]
session-word: [guest]
scope-word: [branch office]
all: true
no-scan: false
