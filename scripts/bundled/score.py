"""Score a dialog model through the default pipeline, as the bundled one is."""

import argparse
from pathlib import Path

import numpy as np
from experiments import table, write_tables
from safetensors.numpy import load_file
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from transformers import Pipeline, pipeline

from hf_sern.models.engine_conversation import Migration
from hf_sern.runtime.bundled import MIGRATION
from hf_sern.tasks import PRETRAINED

from . import figures, published, written
from .behaviour import dialog_outcomes
from .dialog_card import language_table
from .figures import Results
from .lines import EMOTIONS, Chat, flat
from .teachers import released_folder


def measure(folder: Path, data_dir: Path, work_dir: Path, split: str) -> Results:
    pipe = pipeline("dialog-emotion", model=str(folder))
    read, scenes = figures.through(pipe), published.meld(data_dir, split)
    by_language = figures.brighter(read, data_dir, split)
    true, fast = [EMOTIONS.index(str(line.label)) for line in flat(scenes)], read(scenes).emotions
    exact = figures.through(pipeline("dialog-emotion", model=str(folder), backend="torch"))(scenes).emotions
    results = {
        "headline": figures.headline(read, data_dir, split, by_language),
        "brighter": by_language,
        "agreement": figures.agreement(read, data_dir),
        "written": figures.written_chats(read),
        "per_label": np.transpose(precision_recall_fscore_support(true, fast.argmax(1), average=None)).tolist(),
        "confusion": confusion_matrix(true, fast.argmax(1)).tolist(),
        "int8": float(np.abs(fast - exact).max()),
        "behaviour": {group: [sum(each), len(each)] for group, each in dialog_outcomes(pipe).items()},
    }
    if (folder / MIGRATION).exists():
        pipe.engine.migrations = lambda: [Migration(**load_file(folder / MIGRATION))]
        released = pipeline("dialog-emotion", model=str(released_folder(work_dir)), backend="torch")
        chats = [chat for chat in written.rated_chats(held_out=True) if chat[0].language == "en"]
        unseen = {"MELD": scenes, "held-out English chats": chats}
        results["migration"] = {name: migration_error(released, pipe, each) for name, each in unseen.items()}
    return results


def migration_error(released: Pipeline, new: Pipeline, chats: list[Chat]) -> float:
    """How far the scores of each chat's last turn lie from those with its true history, against an empty one's."""
    errors = []
    for chat in (chat for chat in chats if len(chat) > 1):
        *earlier, last = [{"speaker": line.speaker, "text": line.text} for line in chat]
        old = released.conversation()
        released.advance([(old, earlier)])
        results = new([*earlier, last])[-1], new.conversation(old.to_bytes()).add(last), new([last])[0]
        true, *guesses = np.array([list(result["scores"].values()) for result in results])
        errors.append(np.abs(guesses - true).sum(1))
    migrated, empty = np.sum(errors, 0)
    return float(migrated / empty)


def released_headline(data_dir: Path, work_dir: Path, split: str) -> dict[str, float]:
    read = figures.through(pipeline("dialog-emotion", model=str(released_folder(work_dir))))
    return figures.headline(read, data_dir, split, figures.brighter(read, data_dir, split))


def tables(results: Results, released: dict[str, float]) -> dict[str, str]:
    """Those of docs/bundled.md."""
    rows = [[name, f"{value:.3f}", f"{released[name]:.3f}"] for name, value in results["headline"].items()]
    return {
        "dialog": table(["", "this model", "release 0.2.0's, English only"], rows),
        "languages": language_table(results),
        "dialog behaviour": table(
            ["Cases", "Right"],
            [[group, f"{right} of {count}"] for group, (right, count) in results["behaviour"].items()],
        ),
        "migration": table(
            ["Dialogs", "Error, as a share of an empty conversation's"],
            [[name, f"{share:.2f}"] for name, share in results.get("migration", {}).items()],
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m bundled.score", description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, help="a folder; without it, the docs' tables are written")
    parser.add_argument("--data_dir", type=Path, required=True, help="holds the corpora that docs/data.md lists")
    parser.add_argument("--work_dir", type=Path, default=Path("runs/bundled"))
    parser.add_argument("--skip_test", action="store_true", help="print validation figures, and leave the docs alone")
    arguments = parser.parse_args()
    folder, split = arguments.model or PRETRAINED / "dialog-emotion", "validation" if arguments.skip_test else "test"
    where = arguments.data_dir, arguments.work_dir, split
    found = tables(measure(folder, *where), released_headline(*where))
    if arguments.model or arguments.skip_test:
        print(*found.values(), sep="\n\n")
    else:
        write_tables("bundled.md", found)


if __name__ == "__main__":
    main()
