import pickle

import numpy as np
import onnx
import pytest
import torch
from tiny import FADING, SENTENCES, numbers, tiny_han, tiny_mind, tiny_sern
from transformers import pipeline

from hf_sern.models.modeling_digest import WeightsDigest
from hf_sern.runtime import export
from hf_sern.runtime.calibration import calibrate

DIALOGS = [SENTENCES * 3, ["", "fine " * 40], SENTENCES[:1]]


def build(parts, task="dialog-emotion", **options):
    return pipeline(task, model=parts[0], tokenizer=parts[1], **options)


def gap(first, second):
    return np.abs(np.subtract(numbers(first), numbers(second))).max()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"attention_score": "concat", "window": 0, "word_encoder": "bigru", "word_pooling": "attention"},
        {"dialog_encoder": "none", "attention_score": "none", "word_encoder": "fc"},
        {"pretrained": True, "speaker_aware": True, "residual": True, "attention_score": "general", "window": 4},
        FADING,
    ],
    ids=str,
)
def test_the_exported_dialog_model_is_the_pytorch_one(settings):
    parts = tiny_sern(**settings)
    exported, reference = build(parts, backend="onnx-fp32"), build(parts, backend="torch")
    assert exported.backend == "ONNX Runtime in fp32"
    assert gap(exported(DIALOGS, explain=True), reference(DIALOGS, explain=True)) < 1e-5


@pytest.mark.parametrize("pretrained", [False, True])
def test_the_exported_sentence_encoder_is_the_pytorch_one(pretrained):
    parts, texts = tiny_han(pretrained=pretrained, word_pooling="attention"), [" ".join(dialog) for dialog in DIALOGS]
    exported, reference = (build(parts, "narrative-sentiment", backend=name) for name in ("onnx-fp32", "torch"))
    assert exported.backend == "ONNX Runtime in fp32"
    assert gap(exported(texts, explain=True), reference(texts, explain=True)) < 1e-5


def test_the_default_is_int8_near_pytorch_and_a_conversation_moves_between_them():
    parts = tiny_sern(pretrained=True, window=4, speaker_aware=True)
    fast, reference = build(parts), build(parts, backend="torch")
    assert 1e-6 < gap(fast(DIALOGS), reference(DIALOGS)) < 0.05
    chat = fast.conversation()
    fast.advance([(chat, SENTENCES[:-1])])
    assert gap(reference.conversation(chat.to_bytes()).add(SENTENCES[-1]), reference(SENTENCES)[-1]) < 0.05


def test_int8_products_cannot_overflow_16_bits_on_a_cpu_without_vnni():
    graph = onnx.load_from_string(export.export_model(tiny_sern(pretrained=True)[0]).graphs["text_encoder"]).graph
    weights = [
        onnx.numpy_helper.to_array(each) for each in graph.initializer if each.data_type == onnx.TensorProto.INT8
    ]
    assert len(weights) == 8
    assert 255 * max(np.abs(each[::2].astype(int) + each[1::2]).max() for each in weights) <= 32767


def train_a_step(model, tokenizer):
    model(**tokenizer.encode_dialogs([[{"text": "Hello", "label": 1}]])).loss.backward()
    torch.optim.AdamW(model.parameters(), lr=0.1, fused=True).step()


def write_through_data(model, _):
    model.context.classifier.weight.data.neg_()


def write_one_value_through_data(model, _):
    model.context.classifier.weight.data[0, 0] += 5


def write_through_numpy(model, _):
    model.context.classifier.weight.detach().numpy()[0, 0] += 5


def take_another_models_data(model, _):
    other = tiny_sern(seed=1)[0]
    other.weights_digest()
    model.context.classifier.weight.data = other.context.classifier.weight.data


def transpose(model, _):
    model.context.gru.weight_hh_l0.data = model.context.gru.weight_hh_l0.data.view(7, 21).T


def load_other_weights(model, _):
    model.load_state_dict(tiny_sern(seed=1, standardise=True)[0].state_dict())


def replace_the_head(model, _):
    model.context.classifier = torch.nn.Linear(7, 4)


def standardise_anew(model, tokenizer):
    model.standardise_on(**tokenizer.encode_dialogs([SENTENCES]))


@pytest.mark.parametrize(
    "change",
    [
        train_a_step,
        write_through_data,
        write_one_value_through_data,
        write_through_numpy,
        take_another_models_data,
        transpose,
        load_other_weights,
        replace_the_head,
        standardise_anew,
    ],
)
def test_weights_are_never_stale(change):
    parts = tiny_sern(standardise=True)
    fast = build(parts)
    before = fast(SENTENCES)
    change(*parts)
    assert gap(fast(SENTENCES), before) > 1e-2
    assert gap(fast(SENTENCES), build(parts, backend="torch")(SENTENCES)) < 1e-5


@pytest.mark.parametrize("alias", [lambda weight: weight.data, lambda weight: weight.detach().numpy()])
def test_a_write_through_an_old_alias_reaches_every_pipeline(alias):
    parts = tiny_sern()
    held, pipes = alias(parts[0].context.classifier.bias), [build(parts), build(parts)]
    for _ in range(2):
        before = [pipe(SENTENCES) for pipe in pipes]
        held[0] += 1
        assert all(gap(pipe(SENTENCES), old) > 1e-2 for pipe, old in zip(pipes, before, strict=True))


def test_reading_the_weights_exports_nothing_anew(tmp_path):
    parts = model, tokenizer = tiny_sern(pretrained=True)
    fast = build(parts)
    built = fast.engine.backend.current()
    model(**tokenizer.encode_dialogs([SENTENCES]))
    fast.save_pretrained(tmp_path)
    assert fast.engine.backend.current() is built


@pytest.mark.parametrize(("bundled", "saved"), [(False, False), (False, True), (True, False)])
def test_a_live_turn_reads_no_weight_to_see_that_none_has_changed(bundled, saved, sern_folder, tmp_path):
    pipe = pipeline("dialog-emotion", model=None if bundled else sern_folder, device="cpu")
    chat = pipe.conversation()
    chat.add("Hi")
    if saved:
        pipe.save_pretrained(tmp_path)
    chat.to_bytes()
    before = WeightsDigest.rehashed
    chat.add("Hello")
    chat.to_bytes()
    assert WeightsDigest.rehashed == before


@pytest.mark.parametrize("mode", [torch.inference_mode, lambda: torch.autocast("cpu", torch.bfloat16)])
def test_the_callers_mode_changes_nothing(mode, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_sern.runtime.cache.cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr("hf_sern.runtime.tracing._traced", {})
    plain = build(tiny_sern(pretrained=True))
    plain.save_pretrained(tmp_path)
    with mode():
        pipe = pipeline("dialog-emotion", model=tmp_path)
        first = pipe(SENTENCES)
        pipe.conversation().to_bytes()
    assert pipe.backend == f"ONNX Runtime in {export.PER_TOKEN}"
    assert first == pipe(SENTENCES) == plain(SENTENCES)


def test_static_scales_are_used_until_the_encoder_changes(caplog):
    parts = model, tokenizer = tiny_sern(pretrained=True, window=4, speaker_aware=True)
    calibrate(model, [each.ids for each in tokenizer.encode_texts([text for dialog in DIALOGS for text in dialog])])
    fast, reference = build(parts), build(parts, backend="torch")
    assert fast.backend == f"ONNX Runtime in {export.STATIC}"
    assert 1e-6 < gap(fast(DIALOGS), reference(DIALOGS)) < 0.05
    assert gap(fast(DIALOGS)[0], list(map(fast.conversation().add, DIALOGS[0]))) < 1e-3
    model.context.classifier.weight.data.neg_()
    assert fast.backend == f"ONNX Runtime in {export.STATIC}" and not caplog.text
    model.get_input_embeddings().weight.data.neg_()
    assert fast.backend.startswith(f"ONNX Runtime in {export.PER_TOKEN}, since the encoder has changed")
    assert "the encoder has changed" in caplog.text


def test_an_encoder_that_int8_would_distort_stays_in_fp32_and_says_so(monkeypatch, caplog):
    monkeypatch.setitem(export.MAX_ERROR, export.PER_TOKEN, 1e-9)
    parts = tiny_sern(pretrained=True)
    assert gap(build(parts)(SENTENCES), build(parts, backend="torch")(SENTENCES)) < 1e-5
    assert "in fp32, since int8 with a scale for each token would move its vectors" in caplog.text


def test_int8_is_judged_on_what_is_left_after_standardising(monkeypatch):
    monkeypatch.setitem(export.MAX_ERROR, export.PER_TOKEN, 0.005)
    parts = model, _ = tiny_sern(pretrained=True, standardise=True)
    with torch.no_grad():
        model.text_encoder.reader.backbone.encoder.layer[-1].output.LayerNorm.bias.fill_(20)  # shared by all vectors
        assert export.export_model(model).precision == export.PER_TOKEN
        model.context.standardiser.fit(model.text_encoder.reader(*export.probe(model, seed=2))[0])
    assert gap(build(parts)(DIALOGS), build(parts, backend="torch")(DIALOGS)) < 1e-3


def test_what_cannot_be_exported_runs_on_pytorch_unless_onnx_was_asked_for(caplog):
    parts, person = tiny_mind(sharing="none", positions=2), {"baseline": "low", "narratives": SENTENCES[:2]}
    assert build(parts, "state-of-mind").backend == "PyTorch on cpu, since its positions do not share weights"
    assert "runs on PyTorch, since its positions" in caplog.text
    with pytest.raises(ValueError, match="share weights"):
        build(parts, "state-of-mind", backend="onnx")(person)
    with pytest.raises(ValueError, match="auto, torch, onnx"):
        build(parts, "state-of-mind", backend="tensorrt")


def test_a_used_pipeline_can_be_pickled():
    fast = build(tiny_sern(pretrained=True))
    expected = fast(SENTENCES)
    assert pickle.loads(pickle.dumps(fast))(SENTENCES) == expected
