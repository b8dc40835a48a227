import json
import os
import signal
import threading
from contextlib import contextmanager, suppress

import pytest
from server.serving import answer_on, begun, close_to, wait_until
from tiny import SENTENCES

from hf_sern.server import batcher, bodies

LONG = {"dialogs": [SENTENCES * 100]}


@pytest.fixture
def batches(client, monkeypatch):
    """The size of each batch of turns. A batch with the text "wait" goes on once `batches.gate` is set."""

    class Batches(list):
        gate = threading.Event()

    def advance(additions):
        texts = [turns[0]["text"] for _, turns in additions]
        sizes.append(len(texts))
        assert "wait" not in texts or sizes.gate.wait(60)
        if "my secret" in texts:
            raise KeyError(texts)
        return real(additions)

    sizes, real = Batches(), client.app.engines[0].advance
    monkeypatch.setattr(client.app.engines[0], "advance", advance)
    return sizes


def together(client, batches, turns):
    """The turns' last bytes arrive while the server is busy."""
    connections = [begun(client, "/v1/turns", turn, -1) for turn in turns]
    for _ in turns:  # each round of the server's loop accepts at least one connection
        client.get("/health")
    first = begun(client, "/v1/turns", {"text": "wait"})
    wait_until(lambda: batches)
    for connection in connections:
        connection.sendall(b"}")
    batches.gate.set()
    answer_on(first)
    return list(map(answer_on, connections))


@contextmanager
def stopped_worker(client):
    (pid,) = client.app.worker._pool._processes
    os.kill(pid, signal.SIGSTOP)
    try:
        yield pid
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def test_requests_that_arrive_together_are_one_batch_and_bad_ones_spoil_nothing(client, batches, emotions):
    bad = [{"text": "Hi", "state": "AAAA"}, {"text": "Hi", "speaker": 10**30}]
    answers = together(client, batches, [*bad, *({"text": text} for text in SENTENCES)])
    assert batches == [1, len(SENTENCES) + 1]
    assert [status for status, *_ in answers[:2]] == [422, 422]
    for (_, answer, _), text in zip(answers[2:], SENTENCES, strict=True):
        assert answer == close_to(emotions(text)[0]) | {"state": answer["state"]}


def test_a_fault_costs_only_its_own_request_and_is_logged_without_the_text(client, batches, caplog):
    answers = together(client, batches, [{"text": "Hi"}, {"text": "my secret"}])
    assert [status for status, *_ in answers] == [200, 500]
    assert "KeyError" in caplog.text and "in advance" in caplog.text and "my secret" not in caplog.text


def test_a_full_queue_of_short_requests_gets_503(client, batches, monkeypatch):
    monkeypatch.setattr(batcher, "MAX_WAITING", 3)
    monkeypatch.setattr(batcher, "BATCH_REQUESTS", 2)
    answers = together(client, batches, [{"text": "Hi"}] * 5)
    assert sorted(status for status, *_ in answers) == [200, 200, 200, 503, 503] and batches == [1, 2, 1]
    assert all("retry-after: 1" in head for status, _, head in answers if status == 503)


@pytest.mark.parametrize(("limit", "value"), [("MAX_LONG_REQUESTS", 1), ("MAX_HELD_BYTES", len(json.dumps(LONG)))])
def test_live_turns_go_on_while_long_requests_wait_and_fill_their_queue(client, monkeypatch, limit, value):
    monkeypatch.setattr(bodies, limit, value)
    with stopped_worker(client):
        waiting = begun(client, "/v1/dialogs", LONG)
        wait_until(lambda: client.app.long.held)
        refused = client.post("/v1/dialogs", json=LONG)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert client.post("/v1/turns", json={"text": "Hi"}).status_code == 200
    assert answer_on(waiting)[0] == client.post("/v1/dialogs", json=LONG).status_code == 200


def test_a_body_that_stops_or_breaks_off_frees_its_place(client, monkeypatch, caplog):
    with begun(client, "/v1/dialogs", LONG, -1):
        wait_until(lambda: client.app.long.held)
    wait_until(lambda: not client.app.long.held)
    monkeypatch.setattr(bodies, "PATIENCE", 0.05)
    assert answer_on(begun(client, "/v1/dialogs", LONG, -1))[0] == 408
    assert not client.app.long.held and not caplog.text


def test_a_worker_that_was_killed_is_replaced(client):
    with stopped_worker(client) as pid:
        waiting = begun(client, "/v1/dialogs", LONG)
        wait_until(lambda: client.app.worker._pool._pending_work_items)
        os.kill(pid, signal.SIGKILL)
        assert answer_on(waiting)[0] == 503
    assert client.post("/v1/dialogs", json=LONG).status_code == 200
