# grantfence on itself: the two correct gateways, and the static rules on all code that is not
# faulty on purpose.
format: 1
targets:
  c: gateway
  python: pygateway
corpus: ../.grantfence/self
scan: ..
exclude: [faults/, targets/deep/, tests/, examples/, build*/]
time: 120
