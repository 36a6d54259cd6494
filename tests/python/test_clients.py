"""The helpers that adapters import, with no extension and no harness."""

import importlib.util
import json
import socket
import sys
import threading
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "harness/runtime/python/grantfence.py"
spec = importlib.util.spec_from_file_location("grantfence_helpers", SOURCE)
gf = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(gf)


@pytest.fixture
def trace():
    with gf.recording() as recorded:
        yield recorded


def execution(*requests, patience_ms=5000):
    return gf.Execution(gf.Grant(), requests=requests, patience_ms=patience_ms)


def pieces(*requests):
    return list(gf.InlineSocket(execution(*requests), gf.Endpoint(token="key")).pieces)


def serve_lines(link):
    """A blocking server that answers each line but "mute" with the line itself."""
    buffer = b""
    while chunk := link.recv(4096):
        *lines, buffer = (buffer + chunk).split(b"\n")
        for line in lines:
            if line != b"mute":
                link.sendall(line + b"\n")


@pytest.mark.parametrize(
    ("kind", "sent"),
    [("right", "abcx"), ("wrong", "abcy"), ("empty", ""), ("missing", None),
     ("truncated", "ab"), ("extended", "abcxx")],
)  # fmt: skip
def test_each_kind_of_token_is_sent_as_declared(kind, sent):
    assert json.loads(gf.Request(1, "t", token=kind).encode("abcx")).get("token") == sent


def test_outside_grantfence_no_step_takes_a_short_cut():
    assert gf.is_confirming() is execution().confirming is True


def shared_vectors():
    lines = (Path(__file__).parents[1] / "worker/requests.txt").read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


@pytest.mark.parametrize("vector", shared_vectors())
def test_a_request_is_classed_and_encoded_as_the_c_client_does_it(vector):
    data = vector.encode().decode("unicode_escape").encode("latin-1")
    columns = data.decode(errors="surrogateescape").split("|")
    well_formed, form, body, token, real, inject, sent = columns
    fields = {form: body.encode(errors="surrogateescape") if form == "raw" else body}
    request = gf.Request(7, token=token, inject=inject, **fields)
    assert request.is_well_formed() == (well_formed == "yes")
    assert request.encode(None if real == "-" else real) == sent.encode(errors="surrogateescape")


def test_a_name_keeps_its_nul_and_its_bad_bytes():
    assert b'"a\\u0000\xff"' in gf.Request(1, "a\0\udcff").encode("key")


def test_a_raw_request_is_filled_in_and_stays_on_one_line():
    assert pieces(gf.Request(7, raw=b"$TOKEN\n$SEQ"), gf.Request(8, raw=b" \n")) == [b"key 7\n"]


def test_framing_decides_what_arrives_together():
    merged = gf.Request(1, raw=b"aa", framing="merged")
    split = gf.Request(2, raw=b"bbbb", framing="split")
    last = gf.Request(3, raw=b"cc", framing="merged")
    assert pieces(merged, split, last) == [b"aa\nb", b"bbb\n", b"cc\n"]


def test_an_unanswered_request_does_not_take_the_next_reply(trace):
    requests = [gf.Request(1, raw=b"mute"), gf.Request(2, raw=b"hello")]
    serve_lines(gf.InlineSocket(execution(*requests), gf.Endpoint()))
    assert trace.answered == [2]


def test_a_missing_reply_is_put_down_to_the_malformed_request(trace):
    requests = [gf.Request(1, raw=b"mute", framing="merged"), gf.Request(2, "t")]
    serve_lines(gf.InlineSocket(execution(*requests), gf.Endpoint()))
    assert trace.answered == [2]


def test_requests_larger_than_the_socket_buffer_do_not_jam(trace):
    ours, theirs = socket.socketpair()
    server = threading.Thread(target=serve_lines, args=(theirs,))
    server.start()
    big = [gf.Request(n, raw=b"x" * 500_000, framing="merged") for n in (1, 2, 3)]
    with ours, theirs:
        gf.client_socket(execution(*big), gf.Endpoint(ours))
        assert ours.gettimeout() is None
        ours.shutdown(socket.SHUT_WR)
        server.join()
    assert trace.answered == [1, 2, 3]


@pytest.mark.parametrize("hang_up", [False, True])
def test_every_request_is_sent_to_a_dead_server(trace, hang_up):
    ours, theirs = socket.socketpair()
    run = execution(gf.Request(1), gf.Request(2), patience_ms=1)
    with ours, theirs:
        if hang_up:
            theirs.close()
        gf.client_socket(run, gf.Endpoint(ours))
    assert (list(run.requests), trace.answered) == ([], [])


def test_a_socket_that_is_not_there_is_named(tmp_path):
    with pytest.raises(gf.AdapterError, match=r"cannot reach .*nowhere"):
        gf.client_socket(execution(patience_ms=1), gf.Endpoint(str(tmp_path / "nowhere")))


def test_a_reply_that_should_fail_cannot_be_written(trace, tmp_path):
    failures = []

    def pump():
        for request in tmp_path.glob("req_??????"):
            seq = json.loads(request.read_text())["seq"]
            request.unlink()
            try:
                (tmp_path / f"res_{seq:06d}").write_text("{}")
            except OSError:
                failures.append(seq)
        return False

    requests = [gf.Request(1, inject="reply_fails"), gf.Request(2, framing="split")]
    gf.client_files(execution(*requests), gf.Endpoint(str(tmp_path), "key", pump))
    assert (failures, trace.answered) == ([1], [2])


def test_a_server_that_is_always_busy_does_not_hold_the_client(trace, tmp_path):
    run = execution(gf.Request(1), gf.Request(2))
    gf.client_files(run, gf.Endpoint(str(tmp_path), "key", pump=lambda: True))
    assert (list(run.requests), trace.answered) == ([], [])


def test_nothing_is_left_for_the_next_execution_in_the_folder(tmp_path):
    run = execution(gf.Request(1), gf.Request(2, inject="reply_fails"))
    gf.client_files(run, gf.Endpoint(str(tmp_path), "key", pump=lambda: False))
    assert list(tmp_path.iterdir()) == []


def test_only_ordinary_requests_go_through_the_gateways_own_client(trace):
    requests = [gf.Request(1, "t"), gf.Request(2, "t", token="wrong")]
    client = gf.InlineSocket(execution(*requests), gf.Endpoint(call=lambda request: "{}"))
    assert len(list(client.pieces)) == 1
    assert trace.answered == [1]


def test_the_recorder_fails_as_the_request_says(trace):
    results = []
    kinds = ["handler_fails", "huge_result", "unencodable_result"]
    requests = [gf.Request(n, "t", inject=kind) for n, kind in enumerate(kinds, 1)]
    gf.client_direct(execution(*requests), lambda *call: results.append(gf.record_call(*call)))
    assert (len(trace.calls), trace.answered) == (3, [1, 2, 3])
    assert len(results[0]) > 128 * 1024
    with pytest.raises(UnicodeEncodeError):
        results[1].encode("utf-8", "surrogateescape")


def test_text_offers_only_whole_words():
    with gf.recording(gf.Trace(tools=["read", "read_file", "patch"])) as trace:
        gf.record_offer_text("hint", "use read_file, not dispatch")
    assert trace.offers == [("hint", "read_file")]


def test_a_server_that_takes_one_file_a_round_gets_through_a_long_batch(trace, tmp_path):
    def pump():
        for path in sorted(tmp_path.glob("req_*"))[:1]:
            path.rename(tmp_path / path.name.replace("req", "res"))
            return True
        return False

    batch = [gf.Request(number, "t", framing="merged") for number in range(1, 41)]
    gf.client_files(execution(*batch), gf.Endpoint(str(tmp_path), "key", pump))
    assert trace.answered == list(range(1, 41))


def test_patience_starts_anew_only_when_less_is_owed(monkeypatch):
    patience, left = gf._Patience(execution(patience_ms=1000)), []
    for now, owed in [(0, 9), (0.75, 9), (0.75, 2), (3, 2), (3, 3)]:
        monkeypatch.setattr(gf, "monotonic", lambda now=now: now)
        left.append(patience.left(owed))
    assert left == [4, 3.25, 2, -0.25, -0.25]
