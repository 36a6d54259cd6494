"""scripts/ci/build-fuzzer, under the variables that ClusterFuzzLite and OSS-Fuzz set."""

import os
import subprocess
import zipfile

from conftest import REPOSITORY

GATEWAY = REPOSITORY / "targets/gateway"
FLAGS = "-O0 -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -fsanitize=address,fuzzer-no-link"


def run(*words, folder, **variables):
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_binary_finds_a_fault_and_its_crash_file_replays(grantfence):
    out = grantfence.folder / "out"
    contract = {"CC": "clang", "CXX": "clang++", "CFLAGS": FLAGS, "CXXFLAGS": FLAGS, "OUT": out}
    sources = [GATEWAY / "adapter.c", GATEWAY / "faults/global-names.c", *GATEWAY.glob("src/*.c")]
    grantfence.write(".grantfence/queue/seed", "seed")
    words = (REPOSITORY / "scripts/ci/build-fuzzer", "boundary", *sources, "-D_GNU_SOURCE")
    done = run(*words, folder=grantfence.folder, LIB_FUZZING_ENGINE="-fsanitize=fuzzer", **contract)
    assert done.returncode == 0, done.stderr
    assert zipfile.ZipFile(out / "boundary_seed_corpus.zip").namelist() == ["seed"]
    assert "jansson" not in run("ldd", "boundary", folder=out).stdout

    done = run("./boundary", "-seed=1", "-runs=20000", "-dict=boundary.dict", folder=out)
    assert "Assertion" in done.stderr, done.stderr
    (crash,) = out.glob("crash-*")
    assert "Assertion" in run("./boundary", crash, folder=out).stderr
    report = grantfence.report("replay", "gateway:global-names", crash, status=1)
    assert report["replayed"][0]["outcome"] == "fails"
    grantfence("replay", "gateway", crash)


def test_it_says_what_it_lacks(tmp_path):
    done = run(REPOSITORY / "scripts/ci/build-fuzzer", "name", "a.c", folder=tmp_path)
    assert done.returncode == 2 and "sets $CC" in done.stderr
