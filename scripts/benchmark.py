"""Time the dialog pipeline and its peers in turn, and write the tables of docs/speed.md. Run nothing else meanwhile."""

import argparse
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers
from benchmark_peers import Dialogs, FusedInt8, Rereader, StockPipeline, session
from experiments import scores, seconds, table, write_tables
from onnx import TensorProto, helper, numpy_helper
from transformers import pipeline

from hf_sern.corpora.documents import all_labels, load_documents

LIVE_TURNS = 300
MELD_ROUNDS = 3


class Ours:
    def __init__(self, model: str | None, **options: Any) -> None:
        self.pipe = self.bulk = pipeline("dialog-emotion", model=model, device="cpu", **options)

    def live(self) -> Any:
        return self.pipe.conversation().add

    def depth(self) -> str:
        return f"{self.pipe.model.config.encoder_config.num_hidden_layers} layers of MiniLM"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", nargs="*", help="models of other depths, to set beside the bundled one")
    parser.add_argument("--data_dir", type=Path, required=True, help="holds the folders that `workloads` names")
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    documents, heads = load_documents("dialog-emotion", "meld", arguments.data_dir / "meld", ["test"])
    meld = [document.pipeline_input() for document in documents["test"]]
    ours, reference, peer_b = Ours(None), Ours(None, backend="torch"), FusedInt8()
    others = [Ours(model) for model in arguments.others]
    contenders = {  # the slow ones read a share of the dialogs
        f"Bundled: {ours.depth()}": (ours, meld),
        'the same with `backend="torch"`': (reference, meld[::4]),
        **{f"SERN on {other.depth()}": (other, meld) for other in others},
        "A: distilroberta, stock pipeline": (StockPipeline(), meld[::8]),
        "B: distilroberta, fused int8": (peer_b, meld),
        "C: roberta-base, rereading": (Rereader(), meld[::70]),
    }
    rounds = [{name: measure(*entry) for name, entry in contenders.items()} for _ in range(MELD_ROUNDS)]
    medians = {name: np.median([each[name] for each in rounds], 0) for name in contenders}
    b_live, *_, b_bulk = medians["B: distilroberta, fused int8"]
    rows = [
        [
            name,
            f"{live:,.0f}",
            f"{live / b_live:.2f}×",
            f"{p50:.2f}",
            f"{p99:.2f}",
            f"{bulk:,.0f}",
            f"{bulk / b_bulk:.2f}×",
        ]
        for name, (live, p50, p99, bulk) in medians.items()
    ]
    tables = {
        "meld": table(["", "Live, turns/s", "against B", "p50, ms", "p99, ms", "Bulk, turns/s", "against B"], rows),
        "peak": peak_share(ours.pipe, meld, medians[f"Bundled: {ours.depth()}"][-1]),
        "other text": other_text(ours, peer_b, arguments.data_dir),
        "fidelity": fidelity(ours, reference, meld, all_labels(documents["test"], heads["label"].labels)),
    }
    write_tables("speed.md", tables)


def measure(system: Any, dialogs: Dialogs) -> list[float]:
    """Live turns a second, the median and 99th percentile of their latency in ms, and bulk turns a second."""
    time.sleep(0.5)  # until the threads of the system before have stopped spinning
    system.bulk([[{"speaker": "Ana", "text": "Time to warm up."}]])

    def latencies() -> Any:
        for dialog in dialogs:
            add = system.live()
            yield from (seconds(add, turn) for turn in dialog)

    live = np.array(list(islice(latencies(), LIVE_TURNS)))
    bulk = sum(map(len, dialogs)) / seconds(system.bulk, dialogs)
    return [1 / live.mean(), *np.percentile(live * 1000, [50, 99]), bulk]


def workloads(data_dir: Path) -> dict[str, Dialogs]:
    def dialog(texts: Any) -> list[dict[str, str]]:
        return [{"speaker": "AB"[index % 2], "text": text} for index, text in enumerate(texts)]

    def column(name: str) -> list[str]:
        return [line.split("\t")[0] for line in (data_dir / name).read_text(encoding="utf-8").splitlines()]

    chats = load_documents("dialog-emotion", "dailydialog", data_dir / "dailydialog", ["validation"])[0]["validation"]
    essays = pd.read_csv(data_dir / "real_world_worry/wave1.csv")["text_long"].tolist()
    return {
        "100 short chats (DailyDialog)": [dialog(document.texts) for document in chats[:100]],
        "80 long turns (Real World Worry)": [dialog(essays[start : start + 8]) for start in range(0, 80, 8)],
        "one dialog of 10,000 turns (XED)": [dialog(column("xed/en-annotated.tsv")[:10_000])],
        "10,000 dialogs of one turn (GoEmotions)": [dialog([text]) for text in column("goemotions/train.tsv")[:10_000]],
    }


def other_text(ours: Ours, peer: FusedInt8, data_dir: Path) -> str:
    rows = []
    for name, dialogs in workloads(data_dir).items():
        (live, p50, p99, bulk), (b_live, *_, b_bulk) = measure(ours, dialogs), measure(peer, dialogs)
        speeds = [
            f"{ours:,.0f} / {theirs:,.0f} = {ours / theirs:.2f}×" for ours, theirs in [(live, b_live), (bulk, b_bulk)]
        ]
        rows.append([name, speeds[0], f"{p50:.2f}", f"{p99:.2f}", speeds[1]])
    return table(["", "Live: ours / B, turns/s", "Our p50, ms", "Our p99, ms", "Bulk: ours / B, turns/s"], rows)


def peak_share(pipe: Any, dialogs: Dialogs, turns_a_second: float) -> str:
    """The encoder's int8 operations a second, against ONNX Runtime's best on bare products on every core."""
    backbone, texts = pipe.model.text_encoder.reader.backbone, [turn["text"] for dialog in dialogs for turn in dialog]
    tokens = np.mean([len(encoding) + 2 for encoding in pipe.tokenizer.encode_texts(texts)])
    operations = 2 * sum(weight.numel() for weight in backbone.encoder.parameters() if weight.ndim == 2)
    reached, peak = operations * tokens * turns_a_second / 1e9, max(map(matrix_speed, [512, 1024, 2048]))
    return f"Bulk does {reached:.0f} int8 GOP/s, {reached / peak:.0%} of the {peak:.0f} GOP/s of bare matrix products."


def matrix_speed(size: int) -> float:
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "peak",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [size, size])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, [size, size])],
        [numpy_helper.from_array(np.ones((size, size), np.int8), "w")],
    )
    product = session(
        helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)]).SerializeToString(), threads=1
    )
    feed = {"x": np.ones((size, size), np.uint8)}
    return torch.get_num_threads() * 2 * size**3 / min(seconds(product.run, None, feed) for _ in range(20)) / 1e9


def fidelity(ours: Ours, reference: Ours, dialogs: Dialogs, true: np.ndarray) -> str:
    def probabilities(read: Callable[[Dialogs], Any]) -> np.ndarray:
        return np.array([list(turn["scores"].values()) for dialog in read(dialogs) for turn in dialog])

    fast, exact = probabilities(ours.bulk), probabilities(reference.bulk)
    live = probabilities(lambda each: [list(map(ours.live(), dialog)) for dialog in each])
    f1 = [scores(each.argmax(1), true)["weighted_f1"] for each in (exact, fast)]
    rows = [
        ["Weighted F1, PyTorch fp32", f"{f1[0]:.4f}"],
        ["Weighted F1, fast path", f"{f1[1]:.4f}"],
        ["Largest difference in a probability, fast path against fp32", f"{np.abs(fast - exact).max():.3f}"],
        ["Largest difference in a probability, live against bulk on the fast path", f"{np.abs(fast - live).max():.1e}"],
    ]
    return table(["MELD test", ""], rows)


if __name__ == "__main__":
    main()
