"""replay, corpus merge and corpus prune, and what can go wrong while a corpus is written."""

import json
import resource
import shutil
import signal
import xml.etree.ElementTree as ElementTree

from cli_faults import WIDENED


def contents(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()
    }


def test_replay_says_what_became_of_each_file_and_a_bad_one_stops_no_other(grantfence):
    failing = json.loads(grantfence.scenario("in/d-fails.json", WIDENED).read_text())
    edited = json.dumps(failing, sort_keys=True, indent="\t").replace("\n", "\r\n")
    grantfence.write("in/e-edited.json", "\ufeff" + edited)
    grantfence.write("in/a-damaged.json", edited[:40])
    grantfence.write("in/b-newer.json", json.dumps(failing | {"format": 99}))
    grantfence.scenario("in/c-gone.json", WIDENED | {"requests": ["telnet"]})
    grantfence.scenario("in/f-fixed.json", WIDENED | {"grant": ["read_file"]})

    report = grantfence.report("replay", "gateway:empty-grant", "in", status=2)
    outcomes = " ".join(entry["outcome"] for entry in report["replayed"])
    assert outcomes == "unreadable unreadable inapplicable fails fails fixed"
    assert [error.split(":")[0] for error in report["errors"]] == [
        "in/a-damaged.json",
        "in/b-newer.json",
    ]
    assert len(report["findings"]) == 1
    text = grantfence("replay", "gateway:empty-grant", "in", status=2).stdout
    for line in (
        "no longer applies  in/c-",
        "still fails        in/d-",
        "fixed              in/f-",
    ):
        assert line in text


def test_hostile_names_stay_text_in_every_format(grantfence):
    name = "<script>]]>\x1b[2J\u202e&{0}"
    grantfence.write("gateway.py", f"def look():\n    raise ValueError({name!r})  # {name}\n")
    adapter = """import gateway
class Adapter:
    policy = {"tools": ["plain"]}
    def offer(self, session, grant):
        gateway.look()
"""
    grantfence.write("adapter.py", adapter)
    path = grantfence.scenario("a.json", {"do": "offer", "grant": [{"undeclared": name}]})
    files = ["r.json", "r.sarif", "r.xml", "r.html"]
    done = grantfence("replay", "adapter.py", path, *(f"--output={f}" for f in files), status=1)
    texts = {file: (grantfence.folder / file).read_text() for file in files}
    for text in (done.stdout, *texts.values()):
        assert "script" in text and "\x1b" not in text and "\u202e" not in text
    assert "<script" not in texts["r.html"]
    assert "<script>]]>" in ElementTree.fromstring(texts["r.xml"]).find(".//failure").text


def test_merge_keeps_two_reproducers_of_one_name_but_not_two_copies(grantfence):
    grantfence.scenario("a/crashes/x.json", WIDENED, about={"seed": 1})
    grantfence.scenario("b/crashes/x.json", WIDENED, about={"seed": 2})
    grantfence.scenario("c/crashes/x.json", WIDENED | {"transport": "file"})
    grantfence.write("c/named/queue/1f", "input")
    grantfence.write("c/README.md", "notes")
    assert (
        "added 2 reproducers, 0 suspects, 1 input" in grantfence("corpus", "merge", *"abc").stdout
    )
    merged = contents(grantfence.folder / ".grantfence")
    assert len(merged) == 3
    grantfence("corpus", "merge", *"cba", ".grantfence")
    assert contents(grantfence.folder / ".grantfence") == merged
    assert "not a corpus" in grantfence("corpus", "merge", "a/crashes", status=2).stderr


def test_suspects_that_were_not_shrunk_outlast_a_merge_and_a_run_that_cannot_start(grantfence):
    grantfence.scenario("a/unshrunk/x.json", WIDENED)
    assert "1 unshrunk suspect" in grantfence("corpus", "merge", "a").stdout
    grantfence("fuzz", "pygateway", "--python", "/nonexistent", status=2)
    assert (grantfence.folder / ".grantfence/unshrunk/x.json").exists()


def test_merges_at_once_lose_nothing(grantfence):
    wanted = {f"{side} {number}".encode() for side in "abc" for number in range(150)}
    for entry in wanted:
        grantfence.write("{}/crashes/{}".format(*entry.decode().split()), entry.decode())
    merges = [grantfence.start("corpus", "merge", side) for side in "abc"]
    assert [(merge.communicate()[1], merge.returncode) for merge in merges] == [("", 0)] * 3
    assert sorted(contents(grantfence.folder / ".grantfence").values()) == sorted(wanted)


def limit_files(size):
    """A write past the limit fails half way, as on a full disk."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return {"preexec_fn": limit}


def test_a_full_disk_leaves_no_part_of_an_entry_and_harms_no_baseline(grantfence):
    grantfence.write("a/queue/large", "x" * 5000)
    grantfence.write("a/queue/small", "x")
    done = grantfence("corpus", "merge", "a", status=2, **limit_files(100))
    assert "cannot write .grantfence/queue/large" in done.stderr
    assert [p.name for p in (grantfence.folder / ".grantfence/queue").iterdir()] == ["small"]

    grantfence.copy_gateway("project")
    known = grantfence.write("known.json", '{"format": 1}')
    words = ("scan", "project", "--baseline", known, "--update-baseline")
    assert "cannot write" in grantfence(*words, status=2, **limit_files(20)).stderr
    assert known.read_text() == '{"format": 1}'


def test_two_runs_killed_on_one_corpus_leave_every_entry_whole(grantfence):
    corpus = grantfence.folder / ".grantfence"
    runs = [grantfence.start("fuzz", "gateway:empty-grant", "--seed", seed) for seed in (1, 2)]
    grantfence.wait_for_files(lambda: len(contents(corpus)) >= 20, *runs)
    for run in runs:
        run.kill()
        run.communicate()
    report = grantfence.report("replay", "gateway", corpus)
    assert len(report["replayed"]) >= 20


def test_prune_keeps_the_coverage_and_every_reproducer(grantfence):
    for seed in "12":
        grantfence("fuzz", "gateway", "--runs", 30, "--seed", seed, "--corpus", seed)
    grantfence("corpus", "merge", "1", "2")
    grantfence.scenario(".grantfence/crashes/a.json", WIDENED)
    corpus = grantfence.folder / ".grantfence"
    shutil.copy(next(corpus.glob("queue/*")), corpus / "queue/twin")
    reached = grantfence.coverage("gateway", corpus)
    damaged = grantfence.write(".grantfence/queue/damaged", "?")
    before = contents(corpus)
    grantfence("corpus", "prune", "gateway")
    assert {"crashes/a.json", "queue/damaged"} < contents(corpus).keys() < before.keys()
    damaged.unlink()
    assert grantfence.coverage("gateway", corpus) == reached


def test_prune_removes_nothing_for_an_adapter_that_reaches_no_handler(grantfence):
    grantfence.copy_gateway()
    grantfence.edit("adapter.py", "record))", "lambda *_: '{}'))")
    for name in "ab":
        grantfence.scenario(f".grantfence/queue/{name}", WIDENED)
    assert "positive control" in grantfence("corpus", "prune", "adapter.py", status=2).stderr
    assert len(contents(grantfence.folder / ".grantfence")) == 2
