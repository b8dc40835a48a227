import random

import numpy as np
import pytest
import torch
from bundled.batches import LABELS, Source, batches
from bundled.labeller import Labeller
from bundled.lines import Line, shares
from bundled.packing import WIDTH, packed, text_vectors
from bundled.rounding import Rounding
from bundled.teacher import relabelled
from bundled.variations import varied
from tokenizers import Tokenizer, processors
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM

from hf_sern.runtime.bundled import ENCODER

TEXTS = ["", "Fine.", "Das Paket ist schon wieder nicht da 😡", "and so on " * 30, "我今天很难过", "so " * 200]


@pytest.fixture(scope="module")
def tokenizer():
    """As the build has it. In the stored model, the network adds the special tokens."""
    tokenizer = Tokenizer.from_file(str(ENCODER / "tokenizer.json"))
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", None, [("[CLS]", 0), ("[SEP]", 2)])
    return tokenizer


def tiny(kind, tokenizer, auto=AutoModel):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=tokenizer.get_vocab_size(), initializer_range=0.3, **sizes)
    return auto.from_config(config).eval()


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
def test_a_packed_text_gets_the_vector_that_it_has_alone(kind, tokenizer):
    model, rows = tiny(kind, tokenizer), packed(tokenizer, TEXTS)
    cut = [[*each.ids[:-1][: WIDTH - 1], each.ids[-1]] for each in tokenizer.encode_batch(TEXTS)]
    alone = torch.cat([model(torch.tensor([ids]))[0].mean(1) for ids in cut])
    assert len(rows.ids) == 2
    assert (text_vectors(model, rows) - alone).abs().max() < 0.05  # bf16


def test_a_variation_keeps_its_place_its_words_in_number_and_its_emoji(tokenizer):
    lines = [Line("the parcel was late again and again 😡", "en"), Line("ja gut", "de"), Line("")] * 5
    found = varied(lines, tiny("xlm-roberta", tokenizer, AutoModelForMaskedLM), tokenizer, rounds=2)
    assert [(len(line.text.split()), line.language) for line in found] == [(8, "en"), (2, "de"), (0, "en")] * 10
    assert all(line.text.endswith("😡") for line in found[::3]) and len({line.text for line in found[::3]}) > 5


def test_a_teacher_fills_missing_labels_and_has_its_share_in_the_others():
    said = {name: np.full((1, size), 0.2) for name, size in LABELS.items()}
    (line,) = relabelled([Line("a", valence=-1.0)], said, trust=0.25)
    assert (line.valence, line.arousal, line.emotion[0]) == pytest.approx((-0.7, 0.2, 0.2))


def test_training_learns_the_labels_and_narrows_the_activations(tokenizer):
    model = Labeller(tiny("bert", tokenizer), tokenizer)
    lines = [
        Line("awful", emotion=shares(["anger"]), valence=-0.8),
        Line("lovely", emotion=shares(["joy"]), valence=0.8),
    ]
    rounding, excesses = Rounding(model.encoder), []
    rounding.slack = 0.3

    def excess(*_):
        excesses.append(rounding.excess().mean())
        return {"excess": excesses[-1]}

    stream = batches({"both": Source(lambda rng: random.Random(rng.random()).choice(lines), 1)}, tokenizer, 8, 40)
    with rounding.applied():
        model.fit(stream, 40, [{"params": list(model.parameters()), "lr": 0.03}], excess)
    said = model.read(["awful", "lovely"])
    assert said["emotion"].argmax(1).tolist() == [0, 3] and said["affect"][0, 0] < 0 < said["affect"][1, 0]
    assert excesses[-1] < excesses[0] / 3
