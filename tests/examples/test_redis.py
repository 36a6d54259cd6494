"""targets/redis, against a real server on a Unix socket."""

import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(
    not shutil.which("redis-server") or subprocess.call(["pkg-config", "--exists", "hiredis"]),
    reason="Redis or hiredis is missing: run scripts/install-examples",
)


def build(grantfence, *flags):
    sources = (grantfence.repository / "targets/redis").glob("*.c")
    grantfence("cc", "-o", "redis.gf", *sources, "-lhiredis", *flags)


def test_the_acls_are_clean(grantfence):
    build(grantfence)
    report = grantfence.report("check", "redis.gf", "--runs", 200, "--seed", 1)
    assert report["unconfirmed"] == []
    assert report["checks"]["grant-widened"] > 0 and report["checks"]["session-bleed"] > 0


def test_a_user_whose_rules_were_not_reset_is_found(grantfence):
    build(grantfence, "-DNO_RESET")
    report = grantfence.report("fuzz", "redis.gf", "--first", "--runs", 2000, "--seed", 1, status=1)
    assert [finding["rule"] for finding in report["findings"]] == ["stale-grant"]
