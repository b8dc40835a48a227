"""`hf-sern export`: the graphs that the pipeline runs, for a program that has ONNX Runtime and no PyTorch."""

from argparse import Namespace
from pathlib import Path

from hf_sern.runtime.export import export_model
from hf_sern.runtime.loading import find_checkpoint, load_pipeline
from hf_sern.stopping import scratch_folder

from .terminal import tell


def run(args: Namespace) -> None:
    target = Path(args.output_dir).expanduser().resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileExistsError(f"{args.output_dir} is not empty. Choose a new folder.")
    folder, task = find_checkpoint(args.model, args.task)
    pipe = load_pipeline(folder, task)
    export = export_model(pipe.model, quantised=not args.fp32)
    if not task.reads_dialogs:
        export.settings.update(pipe.tokenizer.splitting._asdict())

    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(beside=target.parent) as scratch:
        draft = Path(scratch, target.name)
        draft.mkdir()
        export.write(draft)
        pipe.tokenizer.backend_tokenizer.save(str(draft / "tokenizer.json"))
        draft.replace(target)
    tell(f"Exported to {args.output_dir}, in {export.precision}.")
