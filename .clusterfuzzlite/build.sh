#!/bin/bash -eu
# Run from the project's folder. Another project calls the same script in its clone of grantfence.
scripts/ci/build-fuzzer gateway targets/gateway/adapter.c targets/gateway/src/*.c -D_GNU_SOURCE
