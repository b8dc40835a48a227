"""`hf-sern export`: the graphs that the pipeline runs, for a program that has ONNX Runtime and no PyTorch."""

import json
import tempfile
from argparse import Namespace
from pathlib import Path

from hf_sern.runtime.graphs import context_graph, narrative_graph
from hf_sern.runtime.sessions import checked_reader

from .inputs import DIALOG, MIND
from .loading import load_pipeline


def run(args: Namespace) -> None:
    target = Path(args.output_dir).expanduser().resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileExistsError(f"{args.output_dir} is not empty. Choose a new folder.")
    pipe = load_pipeline(args.model, args.task)
    if pipe.task_name == MIND:
        raise ValueError("A state-of-mind model cannot be exported; dialog and sentiment models can.")
    model = pipe.model.cpu()
    graphs = {"text_encoder": checked_reader(model, quantised=not args.fp32)[1]}
    settings = {"task": pipe.task_name, "labels": pipe.labels, "piece_tokens": model.config.piece_tokens}
    if pipe.task_name == DIALOG:
        graphs["dialog"] = context_graph(model)
        settings["initial_hidden"] = model.context.initial_hidden.tolist()
    else:
        graphs["narrative"] = narrative_graph(model)
        settings |= pipe.tokenizer.splitting._asdict()

    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".hf-sern-") as scratch:
        draft = Path(scratch, target.name)
        draft.mkdir()
        for name, graph in graphs.items():
            (draft / f"{name}.onnx").write_bytes(graph.SerializeToString())
        pipe.tokenizer.backend_tokenizer.save(str(draft / "tokenizer.json"))
        (draft / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
        draft.replace(target)
