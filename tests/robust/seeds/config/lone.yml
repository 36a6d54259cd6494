target: adapter.py
corpus: .grantfence
no-scan: no
allow-write: out
