"""The systems that people use today, from strings to labelled results. Their heads are untrained: only time counts."""

import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from scipy.special import softmax
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from hf_sern.models.engine_batching import Budget, length_groups

LABELS = ["anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise"]
Dialogs = list[list[dict[str, str]]]


def classifier(name: str, **options: Any) -> tuple[Any, Any]:
    model = AutoModelForSequenceClassification.from_pretrained(name, id2label=dict(enumerate(LABELS)), **options)
    return model.eval(), AutoTokenizer.from_pretrained(name)


class StockPipeline:
    """Peer A: distilroberta in the transformers pipeline; in bulk sorted by length, 32 at a time."""

    def __init__(self) -> None:
        model, tokenizer = classifier("distilbert/distilroberta-base")
        self.pipe = pipeline("text-classification", model=model, tokenizer=tokenizer, top_k=None, truncation=True)

    def bulk(self, dialogs: Dialogs) -> Any:
        return self.pipe(sorted((turn["text"] for dialog in dialogs for turn in dialog), key=len), batch_size=32)

    def live(self) -> Any:
        return lambda turn: self.pipe(turn["text"])


class FusedInt8:
    """Peer B: distilroberta with fused attention in int8 ONNX Runtime, with groups and threads like ours."""

    def __init__(self) -> None:
        model, tokenizer = classifier("distilbert/distilroberta-base", attn_implementation="eager")
        self.tokenizer, names = tokenizer.backend_tokenizer, ["input_ids", "attention_mask"]
        self.tokenizer.enable_truncation(512)
        example = torch.full((2, 5), 5), torch.tensor([[1] * 5, [1, 1, 1, 0, 0]])
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            plain, fused, int8 = (str(Path(folder, f"{name}.onnx")) for name in ("plain", "fused", "int8"))
            axes = {name: {0: "texts", 1: "tokens"} for name in names}
            torch.onnx.export(
                model, example, plain, dynamo=False, opset_version=17, input_names=names, dynamic_axes=axes
            )
            optimised = optimize_model(plain, "bert", model.config.num_attention_heads, model.config.hidden_size)
            if optimised.get_fused_operator_statistics()["Attention"] != model.config.num_hidden_layers:
                raise RuntimeError("Peer B's attention was not fused, so it would be slower than it can be.")
            optimised.save_model_to_file(fused)
            defaults = {"DefaultTensorType": onnx.TensorProto.FLOAT}
            quantize_dynamic(fused, int8, weight_type=QuantType.QInt8, reduce_range=True, extra_options=defaults)
            self.session, self.lone_session = session(int8, torch.get_num_threads()), session(int8, threads=1)
        self.pool = ThreadPoolExecutor(torch.get_num_threads())

    def bulk(self, dialogs: Dialogs) -> Any:
        texts = [turn["text"] for dialog in dialogs for turn in dialog]
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]
        results: dict[int, Any] = {}
        groups = list(length_groups(np.array(list(map(len, tokens))), Budget(1024, 32)))
        answers = self.pool.map(lambda group: self._label([tokens[at] for at in group], self.lone_session), groups)
        for group, labelled in zip(groups, answers, strict=True):
            results.update(zip(group.tolist(), labelled, strict=True))
        return [results[index] for index in range(len(texts))]

    def live(self) -> Any:
        return lambda turn: self._label([self.tokenizer.encode(turn["text"]).ids], self.session)

    def _label(self, tokens: list[list[int]], runner: Any) -> list[dict[str, Any]]:
        ids = np.array([row + [1] * (len(tokens[0]) - len(row)) for row in tokens])
        logits = runner.run(None, {"input_ids": ids, "attention_mask": (ids != 1).astype(np.int64)})[0]
        return [
            {"label": LABELS[row.index(max(row))], "scores": dict(zip(LABELS, row, strict=True))}
            for row in softmax(logits, 1).tolist()
        ]


class Rereader:
    """Peer C: roberta-base, which reads up to 512 tokens of history again for every turn."""

    def __init__(self) -> None:
        model, tokenizer = classifier("FacebookAI/roberta-base")
        tokenizer.truncation_side = "left"
        self.pipe = pipeline("text-classification", model=model, tokenizer=tokenizer, top_k=None, truncation=True)

    def bulk(self, dialogs: Dialogs) -> Any:
        contexts = [self._context(dialog[: end + 1]) for dialog in dialogs for end in range(len(dialog))]
        return self.pipe(sorted(contexts, key=len), batch_size=8)

    def live(self) -> Any:
        history = []

        def add(turn: dict[str, str]) -> Any:
            history.append(turn)
            return self.pipe(self._context(history))

        return add

    def _context(self, turns: list[dict[str, str]]) -> str:
        return "</s>".join(f"{turn['speaker']}: {turn['text']}" for turn in turns[-100:])


def session(model: str | bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
