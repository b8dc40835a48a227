import os
import pickle
import select
import signal
import threading
import time

import pytest
import torch
from tiny import SENTENCES, tiny_sern
from transformers import pipeline

from hf_sern.runtime import export, sessions

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def in_a_fork(work):
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.write(writing, pickle.dumps(work()))
        finally:
            os._exit(0)
    os.close(writing)
    try:
        assert select.select([reading], [], [], 120)[0], "The child hangs."
        return pickle.loads(os.read(reading, 2**16))
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(reading)


@pytest.fixture
def emotions(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    model, tokenizer = tiny_sern(pretrained=True)
    return pipeline("dialog-emotion", model=model, tokenizer=tokenizer)


@pytest.mark.parametrize("narrow", [0, sessions.NARROW], ids=["wide", "narrow"])
def test_a_child_uses_and_frees_a_pipeline_whose_threads_it_lacks(emotions, narrow, monkeypatch):
    monkeypatch.setattr(sessions, "NARROW", narrow)
    expected = emotions(SENTENCES), emotions("Hi")

    def work():
        answers = emotions(SENTENCES), emotions("Hi")
        emotions.engine.backend._built = None
        return answers

    assert in_a_fork(work) == expected


def test_a_fork_during_the_first_call_waits_for_the_export(emotions, monkeypatch):
    started, original = threading.Event(), export.traceable
    monkeypatch.setattr(export, "traceable", lambda model: (started.set(), time.sleep(0.2), original(model))[-1])
    warming = threading.Thread(target=emotions, args=["Hi"])
    warming.start()
    started.wait(60)
    answer = in_a_fork(lambda: emotions(SENTENCES))
    warming.join()
    assert answer == emotions(SENTENCES)
