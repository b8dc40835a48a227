"""What only a GPU can show. The models are tiny and made in memory."""

import numpy as np
import pytest
import torch
from tiny import FADING, HEADS, SENTENCES, labelled_examples, numbers, tiny_han, tiny_mind, tiny_sern
from transformers import Trainer, pipeline

from hf_sern import TrainingArguments, collate
from hf_sern.runtime.loading import load_engine

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

DEVICE = "cuda"
DIALOGS = [SENTENCES * 20, ["", "fine " * 600], SENTENCES[:1]]
STORIES = [" ".join(dialog) for dialog in DIALOGS] + [""]
INPUTS = {
    "dialog-emotion": DIALOGS,
    "narrative-sentiment": STORIES,
    "state-of-mind": [{"baseline": "low", "narratives": STORIES}, {"baseline": "high", "narratives": STORIES[2:3]}],
}
MODELS = {
    "sern on an LSTM": lambda: tiny_sern(heads=HEADS),
    "sern on BERT": lambda: tiny_sern(pretrained=True, heads=HEADS, **FADING),
    "han on a GRU": lambda: tiny_han(heads=HEADS),
    "mind on BERT": lambda: tiny_mind(pretrained=True, heads=HEADS),
}


def on(device, kind):
    model, tokenizer = MODELS[kind]()
    return pipeline(model.pipeline_class.task_name, model=model, tokenizer=tokenizer, device=device, backend="torch")


def assert_close(found, expected, tolerance=1e-4):
    np.testing.assert_allclose(numbers(found), numbers(expected), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("kind", MODELS)
def test_a_gpu_gives_the_answers_of_a_cpu(kind):
    gpu, cpu = on(DEVICE, kind), on("cpu", kind)
    assert gpu.backend.startswith(f"PyTorch on {DEVICE}")
    assert_close(gpu(INPUTS[gpu.task], explain=True), cpu(INPUTS[gpu.task], explain=True))


@pytest.mark.parametrize("kind", ["sern on an LSTM", "sern on BERT"])
def test_live_equals_whole_and_a_conversation_moves_to_a_cpu(kind):
    gpu = on(DEVICE, kind)
    chat, whole = gpu.conversation(), gpu(SENTENCES)
    assert_close([chat.add(text) for text in SENTENCES[:-1]], whole[:-1])
    assert_close(on("cpu", kind).conversation(chat.to_bytes()).add(SENTENCES[-1]), whole[-1])


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 0.005), ("float16", 0.02), ("bfloat16", 0.1)])
def test_a_checkpoint_runs_with_the_default_settings_in_each_precision(dtype, tolerance, sern_folder):
    gpu = pipeline("dialog-emotion", model=sern_folder, device=DEVICE, dtype=dtype)
    assert_close(gpu(SENTENCES), load_engine(str(sern_folder))(SENTENCES), tolerance)


def test_an_engine_loads_onto_a_gpu(sern_folder):
    gpu = load_engine(str(sern_folder), device=DEVICE)
    assert gpu.backend.current().description.startswith(f"PyTorch on {DEVICE}")
    assert_close(gpu(DIALOGS), load_engine(str(sern_folder))(DIALOGS))


@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize("kind", MODELS)
def test_a_plain_trainer_learns_saves_and_resumes(kind, bf16, tmp_path):
    def trained(steps, **options):
        model, tokenizer = MODELS[kind]()
        settings = {"max_steps": steps, "save_steps": 2, "learning_rate": 0.01, "bf16": bf16, "report_to": []}
        arguments = TrainingArguments(tmp_path, use_cpu=DEVICE == "cpu", **settings)
        examples = labelled_examples(model, tokenizer)
        trainer = Trainer(model, arguments, collate, examples, examples, processing_class=tokenizer)
        before = trainer.evaluate()["eval_loss"]
        trainer.train(**options)
        assert trainer.evaluate()["eval_loss"] < before
        return model

    trained(4)
    model = trained(8, resume_from_checkpoint=True)
    assert model.device.type == DEVICE
    saved = type(model).from_pretrained(tmp_path / "checkpoint-8").state_dict()
    assert all(torch.equal(saved[name], weight.cpu()) for name, weight in model.state_dict().items())
