"""The systems that people use today, from strings to labelled results. Their heads are untrained: only time counts."""

import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
import torch
from experiments import seconds
from huggingface_hub import cached_assets_path
from onnx.helper import get_node_attr_value, make_node
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from scipy.special import softmax
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from hf_sern.models.engine_batching import Budget, length_groups

LABELS = ["anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise"]
DISTILROBERTA, MINILM = "distilbert/distilroberta-base", "sentence-transformers/all-MiniLM-L6-v2"
SETTLING_SECONDS = 0.1  # until the threads of the system before have stopped spinning
TUNING_BYTES = 1000

Dialogs = list[list[dict[str, str]]]


def classifier(name: str, **options: Any) -> tuple[Any, Any]:
    model = AutoModelForSequenceClassification.from_pretrained(name, id2label=dict(enumerate(LABELS)), **options)
    return model.eval(), AutoTokenizer.from_pretrained(name)


class StockPipeline:
    """Peer A: distilroberta in the transformers pipeline; in bulk sorted by length, 32 at a time."""

    def __init__(self) -> None:
        model, tokenizer = classifier(DISTILROBERTA)
        self.pipe = pipeline("text-classification", model=model, tokenizer=tokenizer, top_k=None, truncation=True)

    def bulk(self, dialogs: Dialogs) -> Any:
        return self.pipe(sorted((turn["text"] for dialog in dialogs for turn in dialog), key=len), batch_size=32)

    def live(self) -> Any:
        return lambda turn: self.pipe(turn["text"])


class Setup(NamedTuple):
    """A way to run a peer. In bulk, one thread means one for each group of texts, on every core at once."""

    fused_layer_norm: bool
    threads: int


class FusedInt8:
    """Peer B, or with `MINILM` peer D: fused attention in stock int8 ONNX Runtime, grouped by length, no context.

    `tune` finds its fastest set-up for some text, live and in bulk.
    """

    def __init__(self, name: str = DISTILROBERTA) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
        self.tokenizer.enable_truncation(512)
        self.tokenizer.no_padding()
        graphs, cores = int8_graphs(name), torch.get_num_threads()
        setups = {Setup(fused, threads) for fused in graphs for threads in (1, cores)}
        self.sessions = {each: session(str(graphs[each.fused_layer_norm]), *each[::-1]) for each in sorted(setups)}
        self.live_setup, self.bulk_setup = Setup(False, cores), Setup(False, 1)
        self.pool = ThreadPoolExecutor(cores)

    def tune(self, dialogs: Dialogs) -> None:
        turns = list(chain.from_iterable(dialogs))
        count = int(np.searchsorted(np.cumsum([len(turn["text"].encode()) for turn in turns]), TUNING_BYTES)) + 1

        def fastest(setting: str, job: Callable[[], object]) -> None:
            times: dict[Setup, list[float]] = {setup: [] for setup in self.sessions}
            for setup in [*self.sessions] * 3:
                time.sleep(SETTLING_SECONDS)
                setattr(self, setting, setup)
                times[setup].append(seconds(job))
            setattr(self, setting, min(times, key=lambda setup: np.median(times[setup])))

        fastest("live_setup", lambda: list(map(self.live(), turns[:count])))
        fastest("bulk_setup", lambda: self.bulk([turns[: 4 * count]]))

    def bulk(self, dialogs: Dialogs) -> Any:
        texts = [turn["text"] for dialog in dialogs for turn in dialog]
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]
        results: dict[int, Any] = {}
        groups = list(length_groups(np.array(list(map(len, tokens))), Budget(1024, 32)))
        each = self.pool.map if self.bulk_setup.threads == 1 else map
        answers = each(lambda group: self._label([tokens[at] for at in group], self.bulk_setup), groups)
        for group, labelled in zip(groups, answers, strict=True):
            results.update(zip(group.tolist(), labelled, strict=True))
        return [results[index] for index in range(len(texts))]

    def live(self) -> Any:
        return lambda turn: self._label([self.tokenizer.encode(turn["text"]).ids], self.live_setup)

    def _label(self, tokens: list[list[int]], setup: Setup) -> list[dict[str, Any]]:
        ids = np.array([row + [-1] * (len(tokens[0]) - len(row)) for row in tokens])
        feed = {"input_ids": np.abs(ids), "attention_mask": (ids >= 0).astype(np.int64)}
        return [
            {"label": LABELS[row.index(max(row))], "scores": dict(zip(LABELS, row, strict=True))}
            for row in softmax(self.sessions[setup].run(None, feed)[0], 1).tolist()
        ]


def int8_graphs(name: str) -> dict[bool, Path]:
    """With and without fused layer norms. They are built once, and kept with the Hugging Face cache."""
    folder = cached_assets_path("hf_sern", "benchmark", f"{name}-{onnxruntime.__version__}")
    graphs = {True: folder / "fused.onnx", False: folder / "unfused.onnx"}
    if (folder / "whole").exists():
        return graphs
    model, names = classifier(name, attn_implementation="eager")[0], ["input_ids", "attention_mask"]
    example = torch.full((2, 5), 5), torch.tensor([[1] * 5, [1, 1, 1, 0, 0]])
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        plain, fused = (str(Path(scratch, f"{stage}.onnx")) for stage in ("plain", "fused"))
        axes = {name: {0: "texts", 1: "tokens"} for name in names}
        torch.onnx.export(model, example, plain, dynamo=False, opset_version=17, input_names=names, dynamic_axes=axes)
        optimised = optimize_model(plain, "bert", model.config.num_attention_heads, model.config.hidden_size)
        if optimised.get_fused_operator_statistics()["Attention"] != model.config.num_hidden_layers:
            raise RuntimeError(f"The attention of {name} was not fused, so it would be slower than it can be.")
        optimised.save_model_to_file(fused)
        defaults = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(fused, graphs[True], weight_type=QuantType.QInt8, reduce_range=True, extra_options=defaults)
    onnx.save(without_fused_layer_norms(onnx.load(graphs[True])), graphs[False])
    (folder / "whole").touch()
    return graphs


def without_fused_layer_norms(model: onnx.ModelProto) -> onnx.ModelProto:
    nodes = []
    for node in model.graph.node:
        if node.op_type != "SkipLayerNormalization":
            nodes.append(node)
            continue
        total, skip, scale, shift, *bias = node.input
        for term in [*bias, skip]:  # the bias first, which a session folds into the product before it
            nodes.append(make_node("Add", [total, term], [total := f"{node.output[0]}+{term}"]))
        epsilon = get_node_attr_value(node, "epsilon")
        nodes.append(make_node("LayerNormalization", [total, scale, shift], node.output[:1], epsilon=epsilon))
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return model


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


def session(model: str | bytes, threads: int, fused_layer_norm: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    disabled = [] if fused_layer_norm else ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], disabled_optimizers=disabled)
