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
    grantfence("cc", "-o", "redis.gf", *sources, "-lhiredis", "-ljansson", *flags)


def test_the_acls_are_clean(grantfence):
    build(grantfence)
    report = grantfence.report("check", "redis.gf", "--runs", 200, "--seed", 1)
    assert report["unconfirmed"] == []
    assert all(report["checks"][r] for r in ("grant-widened", "session-bleed", "scope-escaped"))


@pytest.mark.parametrize(
    ("flag", "rule"), [("-DNO_RESET", "stale-grant"), ("-DNO_ESCAPE", "scope-escaped")]
)
def test_a_mistake_in_a_users_rules_is_found(grantfence, flag, rule):
    build(grantfence, flag)
    report = grantfence.report("fuzz", "redis.gf", "--first", "--runs", 2000, "--seed", 1, status=1)
    assert [finding["rule"] for finding in report["findings"]] == [rule]
