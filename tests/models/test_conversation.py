from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from tiny import SENTENCES, tiny_sern
from transformers import pipeline

from hf_sern.models import engine_conversation as conversation


def build(**settings):
    model, tokenizer = tiny_sern(window=3, speaker_aware=True, **settings)
    return pipeline("dialog-emotion", model=model, tokenizer=tokenizer)


@pytest.fixture(scope="module")
def emotions():
    return build()


def started(emotions, turns=5):
    chat = emotions.conversation()
    emotions.advance([(chat, [{"speaker": "Annabelle", "text": "That is awful"}] * turns)])
    return chat


def test_a_saved_conversation_holds_no_text_or_names_and_does_not_grow(emotions):
    saved = started(emotions).to_bytes()
    assert b"Annabelle" not in saved
    assert b"awful" not in saved
    assert len(started(emotions, 3000).to_bytes()) == len(saved)
    assert started(emotions).history.speaker_ids[0] != started(emotions).history.speaker_ids[0]


def test_any_flipped_or_missing_byte_is_noticed(emotions):
    saved = started(emotions).to_bytes()
    flipped = [saved[:at] + bytes([saved[at] ^ 1]) + saved[at + 1 :] for at in range(len(saved))]
    for damaged in [*flipped, saved[:-1], saved[:20], b""]:
        with pytest.raises(ValueError, match="damaged"):
            emotions.conversation(damaged)


def test_another_model_or_a_newer_format_is_refused(emotions, monkeypatch):
    saved = started(emotions).to_bytes()
    assert build().conversation(saved).history.messages == 5
    with pytest.raises(ValueError, match="another model"):
        build(seed=1).conversation(saved)
    with monkeypatch.context() as patch:
        patch.setattr(conversation, "CONVERSATION_FORMAT", 2)
        newer = started(emotions).to_bytes()
    with pytest.raises(ValueError, match="format version 2"):
        emotions.conversation(newer)


def test_further_training_makes_it_another_model():
    emotions = build()
    saved, model = started(emotions).to_bytes(), emotions.model.train()
    model(**emotions.tokenizer.encode_dialogs([[{"text": "Hello", "label": 1}]])).loss.backward()
    torch.optim.AdamW(model.parameters(), lr=0.1, fused=True).step()
    with pytest.raises(ValueError, match="another model"):
        emotions.conversation(saved)


def test_a_failed_addition_changes_no_conversation(emotions, monkeypatch):
    first, second = started(emotions), started(emotions)
    before = first.to_bytes(), second.to_bytes()
    with pytest.raises(TypeError, match="turn 5 of conversation 1"):
        emotions.advance([(first, ["Fine"]), (second, [None])])
    with pytest.raises(ValueError, match="twice"):
        emotions.advance([(first, ["Fine"]), (first, ["Fine"])])
    monkeypatch.setattr(emotions.engine, "results", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        first.add("Fine")
    assert (first.to_bytes(), second.to_bytes()) == before


def test_one_pipeline_serves_many_threads(emotions):
    dialogs, shared = [SENTENCES[start:] + SENTENCES[:start] for start in range(6)], emotions.conversation()

    def follow(dialog):
        chat = emotions.conversation()
        return [(chat.add(text)["score"], shared.add(text))[0] for text in dialog]

    with ThreadPoolExecutor(6) as pool:
        for live, whole in zip(pool.map(follow, dialogs), emotions(dialogs), strict=True):
            assert live == pytest.approx([result["score"] for result in whole], abs=1e-4)
    assert shared.history.messages == 6 * len(SENTENCES)
