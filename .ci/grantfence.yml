# grantfence on itself: the two correct gateways, and the static rules on all code that is not
# faulty on purpose. Adapters play the launcher, so they write the environment on purpose too.
format: 1
targets:
  c: gateway
  python: pygateway
corpus: ../.grantfence/self
scan: ..
exclude: [faults/, tests/, examples/, build*/, adapter.*]
time: 120
