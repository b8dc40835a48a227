"""Label one split of a corpus, shared out over all processes: accelerate launch scripts/score_corpus.py MODEL ..."""

import argparse
import json
from pathlib import Path

from accelerate import PartialState
from accelerate.utils import gather_object

from hf_sern.corpora import SPLITS
from hf_sern.corpora.documents import load_documents
from hf_sern.runtime.loading import find_checkpoint, load_pipeline
from hf_sern.training.flags import parse_flags
from hf_sern.training.hardware import uses_cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags are options of the corpus.")
    parser.add_argument("model", help="a folder or a Hub id")
    parser.add_argument("--corpus", default="table")
    parser.add_argument("--data_dir", required=True)
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--output", type=Path, required=True, help="JSON Lines, a line for each turn or narrative")
    arguments, options = parser.parse_known_args()
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists.")

    processes = PartialState(cpu=uses_cpu())
    with processes.local_main_process_first():  # it fills the caches for the others
        pipe = load_pipeline(*find_checkpoint(arguments.model))
        splits, _ = load_documents(
            pipe.task_name, arguments.corpus, arguments.data_dir, [arguments.split], **parse_flags(options)
        )
    pipe.device = processes.device
    pipe.model.to(processes.device)

    # Whole dialogs are shared out, since a turn's result depends on the turns before it.
    documents = splits[arguments.split]
    share = range(processes.process_index, len(documents), processes.num_processes)
    answers = pipe([documents[index].pipeline_input() for index in share])
    by_document = dict(gather_object(list(zip(share, answers, strict=True))))
    if processes.is_main_process:
        with arguments.output.open("x", encoding="utf-8") as output:
            for index, document in enumerate(documents):
                results = by_document[index] if isinstance(by_document[index], list) else [by_document[index]]
                for name, result in zip(document.ids, results, strict=True):
                    print(json.dumps({"id": name, **result}), file=output)
        print(f"Wrote {arguments.output}. Processes: {processes.num_processes}.")
    processes.destroy_process_group()


if __name__ == "__main__":
    main()
