format: 1
target: aio/adapter.py
watch: server.py
allow-env: [FAULTS]
corpus: saved/aio
baseline: single-baseline.json
no-scan: true
