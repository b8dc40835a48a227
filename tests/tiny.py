"""Tiny models with random weights, built in memory."""

import string

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from hf_sern import (
    HanConfig,
    HanForSequenceClassification,
    HanForStateOfMind,
    HanStateOfMindConfig,
    HanTokenizer,
    SernConfig,
    SernForTokenClassification,
    SernTokenizer,
)

SENTENCES = [
    "I got the job!",
    "No way, really?",
    "That is awful, I'm so sorry.",
    "Thank you.",
    "We walked home and it was a good day.",
    "Don't be sad, you are my happy friend.",
    "Hello, hi, how are you? Fine, yes, ok.",
]
WORDS = sorted({word.strip("!?,.").lower() for sentence in SENTENCES for word in sentence.split()})
WORD_PIECES = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *string.ascii_lowercase],
    *(f"##{letter}" for letter in string.ascii_lowercase),
    *(word for word in WORDS if len(word) > 1 and word.isalpha()),
]
HEADS = {
    "valence": {"problem_type": "regression", "bounds": [-1, 1]},
    "Wait (min)": {"problem_type": "regression", "mean": 30, "deviation": 10},
    "type": {"problem_type": "single_label_classification", "labels": ["bug", "bill", "other"]},
    "feelings": {
        "problem_type": "multi_label_classification",
        "labels": list("abcd"),
        "thresholds": [0.1, 0.3, 0.6, 0.9],
    },
}
FADING = {  # the layers of the IEMOCAP recipes
    "standardise": True,
    "dialog_encoder": "fc",
    "attention_score": "distance",
    "speaker_aware": True,
    "turn_dropout": 0.4,
    "residual": True,
    "interaction_size": 5,
    "window": 3,
}


def bert_config():
    return BertConfig(
        vocab_size=len(WORD_PIECES),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
    )


def bert_tokenizer():
    return BertTokenizer(vocab={piece: index for index, piece in enumerate(WORD_PIECES)})


def write_encoder(folder):
    torch.manual_seed(0)
    BertModel(bert_config()).save_pretrained(folder)
    bert_tokenizer().save_pretrained(folder)
    return folder


def _tiny(model_class, config_class, tokenizer_class, labels, pretrained=False, seed=0, splitting=None, **settings):
    if pretrained:
        backend = bert_tokenizer().backend_tokenizer
        tokenizer = tokenizer_class.from_backend(backend, "[PAD]", "[UNK]", **(splitting or {}))
        encoder = {"encoder_config": bert_config(), "prefix_ids": [2], "suffix_ids": [3], "word_pooling": "mean"}
        settings = {**encoder, "piece_tokens": 16, **settings}
    else:
        tokenizer = tokenizer_class.from_texts(SENTENCES, min_frequency=1, **(splitting or {}))
    names = {"id2label": dict(enumerate(labels)), "label2id": {label: index for index, label in enumerate(labels)}}
    sizes = {"vocab_size": len(tokenizer), "embedding_size": 6, "word_hidden_size": 5, "scripts": ["LATIN"]}
    torch.manual_seed(seed)
    model = model_class(config_class(**{**names, **sizes, **settings}))
    with torch.no_grad():  # far from the initial values, so that every input and every weight shows in the result
        for name, weight in model.named_parameters():
            if "LayerNorm" not in name:
                weight.normal_(std=0.15 if "backbone" in name else 0.5)
        if settings.get("standardise"):
            standardiser = getattr(model, "context", model).standardiser
            standardiser.mean.normal_(std=0.5)
            standardiser.deviation.uniform_(0.5, 2)
    return model.eval(), tokenizer


def tiny_sern(**settings):
    labels = ["anger", "joy", "neutral", "sadness"]
    return _tiny(SernForTokenClassification, SernConfig, SernTokenizer, labels, dialog_hidden_size=7, **settings)


def tiny_han(**settings):
    labels = ["negative", "positive"]
    return _tiny(HanForSequenceClassification, HanConfig, HanTokenizer, labels, sentence_hidden_size=4, **settings)


def tiny_mind(**settings):
    sizes = {"sentence_hidden_size": 4, "sequence_hidden_size": 3}
    return _tiny(HanForStateOfMind, HanStateOfMindConfig, HanTokenizer, ["low", "medium", "high"], **sizes, **settings)


def labelled_examples(model, tokenizer):
    """Two of unequal length, for `collate`."""
    example = {
        "sern": lambda texts: tokenizer.encode_dialog([{"text": text, "label": 1} for text in texts]),
        "han": lambda texts: {**tokenizer.encode_narrative(" ".join(texts)), "labels": 1},
        "han-state-of-mind": lambda texts: {**tokenizer.encode_person(texts, 0), "labels": [1] * len(texts)},
    }[model.config.model_type]
    return [example(SENTENCES[:4]), example(SENTENCES[4:6])]


def numbers(results):
    """Every float in a result, however nested."""
    if isinstance(results, dict | list):
        return [x for value in (results.values() if isinstance(results, dict) else results) for x in numbers(value)]
    return [results] if isinstance(results, float) else []
