"""What a run saw is never dropped, and a correct gateway raises no alarm."""

import json
import shutil

import pytest
from small_gateway import CALL, CHECK, fuzz, small_gateway

COUNTS = "gw_calls.append(1)\n    return len(gw_calls) >= 300 or tool in allowed\ngw_calls = []"
RETRIES = """for attempt in range(3):
        try:
            return HANDLERS[tool](args)
        except Exception:
            if attempt == 2:
                raise"""


def test_a_fault_after_a_long_history_comes_with_the_least_history(grantfence):
    small_gateway(grantfence, CHECK, COUNTS)
    (finding,) = fuzz(grantfence, 200, "--first", status=1)["findings"]
    saved = json.loads((grantfence.folder / finding["reproducer"]).read_text())
    assert [(part["times"], len(part["steps"])) for part in saved["before"]] == [(299, 1)]
    grantfence("replay", "adapter.py", finding["reproducer"], status=1)
    small_gateway(grantfence)
    assert "fixed" in grantfence("replay", "adapter.py", finding["reproducer"]).stdout


def test_a_fault_of_chance_is_reported_with_its_rate_and_replays(grantfence):
    small_gateway(grantfence, CHECK, "return os.urandom(1)[0] < 40 or tool in allowed")
    findings = fuzz(grantfence, 100, status=1)["findings"]
    (finding,) = [found for found in findings if "intermittent" in found]
    assert "of 20 fresh processes" in finding["intermittent"]
    if "once" not in finding["intermittent"]:
        grantfence("replay", "adapter.py", finding["reproducer"], status=1)


@pytest.mark.parametrize(("retries", "status"), [(2, 0), (1, 1)])
def test_a_failed_handler_may_run_as_often_as_the_policy_says(grantfence, retries, status):
    small_gateway(grantfence, CALL, RETRIES)
    grantfence.edit("adapter.py", '"watch"', f'"retries": {retries}, "watch"')
    rules = {found["rule"] for found in fuzz(grantfence, 150, status=status)["findings"]}
    assert rules == ({"request-replayed"} if status else set())


def test_a_slow_first_call_is_no_alarm(grantfence):
    connect = "connect()\n    " + CALL + "\nconnect = functools.cache(lambda: time.sleep(2))"
    small_gateway(grantfence, CALL, connect)
    assert "first call is slow" in fuzz(grantfence, 5, status=0)["warnings"][0]


def test_the_limit_on_a_step_is_an_option(grantfence):
    small_gateway(grantfence, CHECK, "time.sleep(0.6 * (tool == 'shell'))\n    " + CHECK)
    step = {"do": "execute", "grant": ["shell"], "requests": ["shell"]}
    words = ("replay", "adapter.py", grantfence.scenario("a.json", step))
    grantfence(*words)
    (finding,) = grantfence.report(*words, "--step-timeout", 0.1, status=1)["findings"]
    assert finding["rule"] == "timeout" and "--step-timeout 0.1" in finding["replay"]


def test_a_handler_may_run_after_its_reply(grantfence):
    later = "threading.Timer(0.002, HANDLERS[tool], [args]).start()\nimport threading"
    small_gateway(grantfence, CALL, later)
    fuzz(grantfence, 15, status=0)


def test_marks_are_the_same_in_a_solo_run(grantfence):
    small_gateway(grantfence)
    recording = "gf.record_value(tool, repr(args)) or gf.record_call(tool, args)"
    grantfence.edit("adapter.py", "gf.record_call(tool, args)", recording)
    assert fuzz(grantfence, 60, status=0)["warnings"] == []


def test_the_targets_output_shows_when_asked_for_or_when_a_control_fails(grantfence):
    small_gateway(grantfence, CHECK, "print('a word from the gateway')\n    " + CHECK)
    words = ("fuzz", "adapter.py", "--runs", 1)
    assert "a word from" not in grantfence(*words).stderr
    assert "a word from" in grantfence(*words, "--verbose").stderr
    grantfence.edit("gw.py", CHECK, "return False")
    assert "a word from" in grantfence(*words, status=2).stderr


@pytest.mark.parametrize(
    ("fault", "old", "new"),
    [
        ("budget-off-by-one", '"budget": rpc.BUDGET,', ""),
        ("wide-hint", 'gf.record_offer_text("hint", grants.hint(allowed))', ""),
        ("global-names", "grants.resolve(session, names_in(session, grant))", "pass"),
        ("no-restore", "grants.delegate(session, execution.grant.names, work)", "pass"),
        ("narrow-window", 'self.policy["watch"].append(f"faults/{fault}.py")', ""),
    ],
)
def test_a_reproducer_is_not_fixed_when_the_adapter_stops_looking(grantfence, fault, old, new):
    shutil.copytree(grantfence.repository / "targets/pygateway", grantfence.folder / "gw")
    grantfence.edit("gw/adapter.py", old, new)
    path = grantfence.repository / "corpus/pygateway" / f"{fault}.json"
    report = grantfence.report("replay", f"gw/adapter.py:{fault}", path, status=2)
    assert report["replayed"][0]["outcome"] == "unchecked"


@pytest.mark.parametrize(("format", "status"), [(1, 0), (2, 2)])
def test_a_rule_whose_step_is_missing_is_not_checked(grantfence, format, status):
    grantfence.copy_gateway()
    grantfence.edit("adapter.py", "def launch", "def unused")
    grantfence.edit("adapter.py", '"routes": ["scope", "unscoped", "home"],', "")
    grantfence.edit("gateway/profiles.py", "os.environ[HOME_VARIABLE]\n", "''\n")
    checked = [{"command": "fuzz", "rules": ["profile-bleed"]}]
    grantfence.write("b.json", json.dumps({"format": format, "checked": checked}))
    report = fuzz(grantfence, 30, "--baseline", "b.json", status=status)
    assert "profile-bleed" in report["unchecked"] and "`launch`" in report["warnings"][0]
