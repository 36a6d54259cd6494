# shellcheck shell=bash
# What scripts/test-install asks of the copy under the prefix $1, in an empty folder.

expect() {
    local wanted=$1 status=0
    shift
    "$@" >output 2>&1 </dev/null || status=$?
    ((status == wanted)) && return
    cat output
    echo "$*: exit status $status, not $wanted"
    return 1
}

[[ $(command -v grantfence) == "$1/bin/grantfence" ]]
expect 0 grantfence demo

mkdir python c
cd python || exit
expect 0 grantfence init python
expect 0 grantfence check --runs 300 --seed 1
sed -i 's/set(names)/set(names or self.handlers)/' grantfence_adapter.py
expect 1 grantfence check --runs 300 --seed 1
grep -q grant-widened output

cd ../c || exit
expect 0 grantfence init c
expect 0 grantfence cc -o boundary.gf grantfence_adapter.c
expect 0 grantfence check --runs 300 --seed 1

sed -i '/box->allowed = 0/d' grantfence_adapter.c
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(user NONE)
find_package(Grantfence REQUIRED)
grantfence_add_target(faulty SOURCES grantfence_adapter.c)
END
expect 0 cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$1"
expect 0 cmake --build build
expect 1 grantfence check build/faulty.gf --runs 300 --seed 1
grep -q stale-grant output
