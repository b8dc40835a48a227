import hashlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from safetensors.numpy import load, save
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


def signed(arrays):
    """The format as safetensors itself writes it, with a right checksum."""
    arrays = {name: array for name, array in sorted(arrays.items()) if name != "checksum" and array is not None}
    content = b"".join(f"{name} {each.dtype} {each.shape}".encode() + each.tobytes() for name, each in arrays.items())
    return save({**arrays, "checksum": np.frombuffer(hashlib.sha256(content).digest(), np.uint8)})


@pytest.mark.parametrize("turns", [0, 1, 5])
def test_the_saved_form_is_what_safetensors_writes(emotions, turns):
    chat = started(emotions, turns)
    saved = chat.to_bytes()
    assert signed(load(saved)) == saved == emotions.conversation(saved).to_bytes()
    assert not turns or np.array_equal(load(saved)["memory"], chat.history.memory)


def test_a_right_checksum_does_not_excuse_wrong_shapes_types_or_values(emotions):
    arrays = load(started(emotions).to_bytes())
    changes = [{"more": np.zeros(1)}, {"hidden": arrays["hidden"][1:], "memory": arrays["memory"][:, 1:].copy()}]
    changes += [dict.fromkeys(["hidden", "memory", "speaker_ids", "turn_numbers"]), {"salt": np.zeros(17, np.uint8)}]
    changes += [{"counts": np.array(counts)} for counts in ([5, 6], [5, 0], [5, 2], [4, 4], [-1, -1], [2**63 - 1, 5])]
    changes += [{"turn_numbers": np.array(numbers)} for numbers in ([4, 3, 2], [2, 2, 4], [-1, 3, 4])]
    changes += [{"speaker_ids": np.array([-1, 5, 5])}, {"format_version": np.array([0])}]
    for name in arrays.keys() - {"checksum"}:
        array = arrays[name]
        wrong = [None, array[None], array.astype(np.float64), array.astype(np.int8), np.array(array.flat[0])]
        wrong += [array[1:], np.concatenate([array, array])] * (name != "salt")
        if array.dtype == np.float32:
            wrong += [np.full_like(array, value) for value in (np.nan, np.inf, -3e38, 1e12)]
        changes += [{name: each} for each in wrong]
    for change in changes:
        with pytest.raises(ValueError, match=r"damaged|another model|format version"):
            emotions.conversation(signed(arrays | change))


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
