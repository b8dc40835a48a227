import numpy as np
import numpy_reference
import pytest
import torch
from tiny import FADING, tiny_sern

from hf_sern import SernConfig, collate


def random_dialog(rng, turns, vocabulary):
    ids = [rng.integers(2, vocabulary, rng.integers(1, 12)).tolist() for _ in range(turns)]
    return ids, rng.integers(0, 3, turns).tolist()


def example(turns, speakers):
    return {"input_ids": np.concatenate(turns), "text_lengths": list(map(len, turns)), "speaker_ids": speakers}


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"attention_score": "general", "window": 3},
        {"attention_score": "concat", "window": 10},
        {"window": 0},
        {"dialog_encoder": "none"},
        {"dialog_encoder": "none", "attention_score": "none"},
        {"speaker_aware": True, "residual": True, "attention_score": "general", "window": 4},
        {"speaker_aware": True, "word_encoder": "bigru", "word_pooling": "attention"},
        FADING,
        {"attention_score": "distance"},
        {"dialog_encoder": "fc", "standardise": True, "interaction_size": 3},
    ],
    ids=str,
)
def test_matches_the_numpy_version_in_a_ragged_batch(settings):
    model, tokenizer = tiny_sern(**settings)
    rng = np.random.default_rng(0)
    dialogs = [random_dialog(rng, turns, len(tokenizer)) for turns in (1, 9, 140)]  # 140 spans two blocks
    with torch.no_grad():
        output = model(**collate([example(*dialog) for dialog in dialogs]), output_attentions=True)
    for row, (turns, speakers) in enumerate(dialogs):
        logits, attention = numpy_reference.sern(model, turns, speakers)
        np.testing.assert_allclose(output.logits[row, : len(turns)], logits, atol=2e-5)
        for t in range(len(turns)):
            by_lag = output.attentions[row, t, : t + 1]
            assert by_lag.sum() == pytest.approx(1, abs=1e-5)
            np.testing.assert_allclose(by_lag, attention[t, t::-1][: len(by_lag)], atol=2e-5)


@pytest.mark.parametrize("window", [None, 0, 2])
def test_the_state_continues_dialogs_that_were_cut_at_different_turns(window):
    model, tokenizer = tiny_sern(window=window, speaker_aware=True)
    rng = np.random.default_rng(1)
    dialogs, cuts = [random_dialog(rng, 8, len(tokenizer)) for _ in range(3)], [1, 4, 7]
    pairs = list(zip(dialogs, cuts, strict=True))
    with torch.no_grad():
        whole = model(**collate([example(*dialog) for dialog in dialogs])).logits
        state = model(**collate([example(turns[:cut], who[:cut]) for (turns, who), cut in pairs])).state
        rest = model(**collate([example(turns[cut:], who[cut:]) for (turns, who), cut in pairs]), state=state)
    for row, cut in enumerate(cuts):
        torch.testing.assert_close(rest.logits[row, : 8 - cut], whole[row, cut:])
    assert window is None or rest.state.memory.shape[1] == window


def test_turn_dropout_hides_its_share_of_earlier_turns_and_never_the_turn_itself():
    model, tokenizer = tiny_sern(turn_dropout=0.25, window=1, attention_score="distance")
    batch = tokenizer.encode_dialogs([["Hello"] * 100] * 20)
    seen = model.train()(**batch, output_attentions=True).attentions[:, 1:] > 0
    assert seen.float().mean((0, 1)).tolist() == [1, pytest.approx(0.75, abs=0.03)]
    assert model.eval()(**batch, output_attentions=True).attentions[:, 1:].all()


def test_standardising_by_hand_ignores_dropout_and_padding_and_leaves_the_model_trainable():
    model, tokenizer = tiny_sern(standardise=True)
    texts = ["I got the job!", "Thank you.", "That is awful"]
    alone = torch.cat(
        [model.text_encoder(torch.tensor(ids), np.array([len(ids)]))[0] for ids in tokenizer(texts).input_ids]
    )
    batch = tokenizer.encode_dialogs([texts[:2], texts[2:]])
    model.train().standardise_on(**batch)
    torch.testing.assert_close(model.context.standardiser.mean, alone.mean(0))
    assert model.training and not model.context.standardiser.mean.requires_grad
    with pytest.raises(ValueError, match="standardise=False"):
        tiny_sern()[0].standardise_on(**batch)


def test_unlabelled_turns_are_context_but_out_of_the_loss():
    model, tokenizer = tiny_sern()
    turns = [{"text": "Hello", "label": 2}, {"text": "That is awful", "label": -1}, {"text": "Thank you.", "label": 0}]
    output = model(**tokenizer.encode_dialogs([turns]))
    log_probabilities = output.logits[0].log_softmax(-1)
    torch.testing.assert_close(output.loss, -(log_probabilities[0, 2] + log_probabilities[2, 0]) / 2)


def test_a_long_turn_is_the_length_weighted_mean_of_pieces_that_the_encoder_read_with_its_special_tokens():
    model, _ = tiny_sern(pretrained=True, piece_tokens=4)
    ids, bert = list(range(10, 20)), model.text_encoder.reader.backbone
    with torch.no_grad():
        pieces = [bert(torch.tensor([[2, *ids[at : at + 4], 3]]))[0].mean(1)[0] for at in (0, 4, 8)]
        vectors, _ = model.text_encoder(torch.tensor(ids), np.array([0, 10]))
        torch.testing.assert_close(vectors[0], bert(torch.tensor([[2, 3]]))[0].mean(1)[0])
    torch.testing.assert_close(vectors[1], 0.4 * pieces[0] + 0.4 * pieces[1] + 0.2 * pieces[2])


def test_the_tokenizers_ordinary_call_gives_dialogs_of_one_turn():
    model, tokenizer = tiny_sern()
    texts = ["I got the job!", "Fine"]
    ordinary = model(**tokenizer(texts, padding=True, return_tensors="pt")).logits
    torch.testing.assert_close(ordinary, model(**tokenizer.encode_dialogs([[text] for text in texts])).logits)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"attention_score": "cosine"}, "dot, general, concat"),
        ({"turn_dropout": 2.0}, "turn_dropout is 2"),
        ({"window": -1}, "window is -1"),
        ({"speaker_aware": True, "attention_score": "none"}, "speaker_aware"),
    ],
)
def test_settings_that_make_no_model_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        SernConfig(**settings)
