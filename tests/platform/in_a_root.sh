#!/usr/bin/env bash
# in_a_root.sh PYTHON: on a bare system, builds the checkout and tries both engines on both
# languages. PYTHON is another version than the one whose headers the system has.
set -eu
run=$(dirname "$(realpath "$0")")/../../scripts/run
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

expect() {
    local status=0
    rm -rf .grantfence
    "$run" "${@:2}" >output 2>&1 || status=$?
    ((status == $1)) && echo "status $1: ${*:2}" && return
    cat output
    echo "status $status, not $1: ${*:2}"
    return 1
}

expect 0 demo
for engine in libfuzzer afl; do
    for gateway in gateway pygateway; do
        expect 0 fuzz "$gateway" --engine "$engine" --seed 1 --runs 400
    done
    expect 1 fuzz gateway:duplicate-key --engine "$engine" --seed 1 --runs 4000 --first
done
expect 0 check pygateway --python "$1" --seed 1 --runs 300 --no-scan
expect 1 check pygateway:narrow-window --python "$1" --seed 1 --runs 300 --no-scan --first
expect 1 race gateway:global-names --seed 1 --runs 50 --first
