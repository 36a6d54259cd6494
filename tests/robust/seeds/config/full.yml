format: 1
baseline: ~/baseline.json
time: 120
scan: &folders [gateway, "tools"]
exclude: *folders
all: true
grant-word: entitlement
targets:
  router: build/router.gf
  api:
    target: api/adapter.py:word
    python: api/.venv/bin/python
    engine: afl
    jobs: 2
    watch: [a.py]
    allow-env: [API_REGION]
    allow-port:
      - 5432
