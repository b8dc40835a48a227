"""The `hf-sern` command line. It needs only the standard library, so that --help is instant.

A subcommand is a function here that declares its flags, and a module `hf_sern.commands.NAME` with `run(args)`.
"""

import gc
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from importlib import import_module

TASKS = ("dialog-emotion", "narrative-sentiment", "state-of-mind")
_SHORT_TASKS = {"dialog": TASKS[0], "narrative": TASKS[1], "mind": TASKS[2]}
_SPLITS = ("train", "validation", "test")
FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet", "transcript", "lines", "text")
_MODEL_HELP = "a folder, or a Hub id such as owner/name"
_COLUMN_HELP = {
    "text": "what was said or written",
    "speaker": "who said it",
    "dialog": "which dialog the turn belongs to",
    "position": "the number of the turn or narrative",
    "time": "when it was said or written",
    "date": "on which day, if that has a column of its own",
    "parent": "the id of the post that this one answers",
    "person": "who wrote the narrative",
    "baseline": "the person's state before the first narrative (state-of-mind)",
    "id": "the row's id",
}


def predict(parser: ArgumentParser) -> None:
    """Label the turns of dialogs, or narratives, in your own files."""
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="files, folders or zips; none, or -, is standard input"
    )
    parser.add_argument("--model", help=f"{_MODEL_HELP} (default: the bundled model)")
    add_task_flag(parser)
    parser.add_argument("-o", "--output", metavar="PATH", help="write a .csv, .jsonl, .parquet or .html file")
    digest = parser.add_mutually_exclusive_group()
    digest.add_argument("--summary", action="store_true", help="a row for each dialog and speaker, or person and week")
    digest.add_argument("--worst", type=int, metavar="N", help="the N dialogs most in need of attention, a row each")
    parser.add_argument("--explain", action="store_true", help="add the turns, or sentences, that were attended to")
    parser.add_argument("--live", action="store_true", help="answer each line of standard input as it arrives")
    add_device_flag(parser)
    add_file_flags(parser, _COLUMN_HELP)


def train(parser: ArgumentParser) -> None:
    """Train a model from a recipe."""
    parser.usage = "hf-sern train RECIPE --data_dir DATA --output_dir OUT [--FIELD VALUE ...]"
    parser.epilog = (
        "RECIPE is a YAML file, or the name of one that ships with hf_sern: sern-finetune and han-finetune adapt the "
        "bundled models to a labelled table of your own. A flag overrides any field of a recipe, as in --seed 1, "
        "--epochs 5, --label_column mood, --skip_test, --overwrite or --push_to_hub owner/name. docs/training.md lists "
        "them. Repeat the command to resume a run that was cut off."
    )
    parser.set_defaults(arguments=[])


def evaluate(parser: ArgumentParser) -> None:
    """Score a model on labelled data."""
    parser.epilog = "Other flags go to the corpus, as in --classes 4, --label_column mood or --encoding cp1252."
    parser.add_argument("model", metavar="MODEL", help=f"{_MODEL_HELP}, or 'bundled'")
    parser.add_argument("--data_dir", required=True, metavar="DATA", help="a labelled table, or a corpus's folder")
    parser.add_argument("--corpus", help="such as meld (default: table for a file, else the one MODEL was trained on)")
    parser.add_argument("--split", choices=_SPLITS, help="default: test, or all of a new table that has no splits")
    add_task_flag(parser)
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="predictions as .csv, .jsonl or .parquet, or an .html page"
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    add_device_flag(parser)
    parser.set_defaults(arguments=[])


def phrases(parser: ArgumentParser) -> None:
    """List the words and phrases that carry each class of a narrative model."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders of narratives, or a corpus's folder")
    parser.add_argument("--model", help=f"{_MODEL_HELP} (default: the bundled model)")
    parser.add_argument("--corpus", help="such as movie_reviews, if FILE is a published corpus")
    parser.add_argument("--split", choices=_SPLITS, default="test", help="of the corpus (default: test)")
    parser.add_argument("--top", type=int, default=15, help="words, and phrases, for each class (default: 15)")
    parser.add_argument("--min_narratives", type=int, default=2, help="that a phrase must stand in (default: 2)")
    parser.add_argument("-o", "--output", metavar="PATH", help="write a .csv, .jsonl or .parquet file")
    add_device_flag(parser)
    add_file_flags(parser, ["text"])


def push(parser: ArgumentParser) -> None:
    """Upload a model, with its tokenizer, code and card, to the Hugging Face Hub."""
    parser.add_argument("model", metavar="MODEL", help="the model's folder")
    parser.add_argument("repo_id", metavar="REPO_ID", help="owner/name")
    parser.add_argument("--public", action="store_true", help="a word vocabulary can hold names from the training text")


def export(parser: ArgumentParser) -> None:
    """Write a model as ONNX, to deploy it without PyTorch."""
    parser.add_argument("model", metavar="MODEL", help=f"{_MODEL_HELP}, or 'bundled'")
    parser.add_argument("output_dir", metavar="OUT", help="a new folder")
    add_task_flag(parser)
    parser.add_argument("--fp32", action="store_true", help="do not quantise a pretrained encoder")


def serve(parser: ArgumentParser) -> None:
    """Answer HTTP requests, and show a page that turns a file into its report."""
    parser.add_argument("--model", help=f"{_MODEL_HELP} (default: the bundled models)")
    add_task_flag(parser)
    parser.add_argument(
        "--host", default="127.0.0.1", help="any but a loopback address needs HF_SERN_API_KEY (default: 127.0.0.1)"
    )
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: 8000)")
    add_device_flag(parser)


COMMANDS = [predict, serve, train, evaluate, phrases, push, export]


def add_task_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--task",
        choices=TASKS,
        type=lambda name: _SHORT_TASKS.get(name, name.replace("_", "-")),
        help="default: the model's task, or dialog-emotion",
    )


def add_device_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--device", default="cpu", help="such as cuda or mps (default: cpu)")


def add_file_flags(parser: ArgumentParser, roles: Iterable[str]) -> None:
    """The flags of `hf_sern.read`, and a --ROLE_column for each of `roles`."""
    columns = parser.add_argument_group("columns", "Usual names are recognised. '' says that there is no such column.")
    for role in roles:
        columns.add_argument(f"--{role}_column", metavar="NAME", help=_COLUMN_HELP[role])
    reading = parser.add_argument_group("reading", "Needed only when a message asks for them.")
    reading.add_argument("--format", choices=FORMATS, metavar="FORMAT", help="of the input: " + ", ".join(FORMATS))
    reading.add_argument("--delimiter", metavar="CHARACTER", help="between the cells of a CSV file, or 'tab'")
    reading.add_argument("--encoding", metavar="NAME", help="such as cp1252 (default: UTF-8, or the byte-order mark)")
    reading.add_argument("--sheet", metavar="NAME", help="of an Excel workbook")
    reading.add_argument("--date_order", choices=("dmy", "mdy"), help="whether 01/02/2024 has its day or month first")


def parse(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(prog="hf-sern", description="Emotion in conversations and personal narratives.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for declare in COMMANDS:
        about = declare.__doc__
        declare(commands.add_parser(declare.__name__, help=about, description=about, allow_abbrev=False))
    flags_end = argv.index("--") if "--" in argv else len(argv)
    args, others = parser.parse_known_args([*map(_with_underscores, argv[:flags_end]), *argv[flags_end:]])
    if others and "arguments" not in args:  # only a command that declares `arguments` takes flags that it does not list
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    args.arguments = others
    return args


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(sys.argv[1:] if argv is None else argv)
    try:
        if argv is None:  # the process is ours, and not a Python caller's
            import_module("hf_sern.stopping").stop_cleanly(runs_for_days=args.command == serve.__name__)
            gc.set_threshold(50_000)  # results hold no cycles, and at the usual 700 each is searched for some thrice
        import_module(f"hf_sern.commands.{args.command}").run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError) as error:
        from hf_sern.commands.terminal import tell

        names_file = isinstance(error, OSError) and error.filename is not None
        tell(f"error: {error.filename}: {error.strerror}" if names_file else f"error: {error}")  # type: ignore[union-attr]
        return 1
    return 0


def _with_underscores(argument: str) -> str:
    name, equals, value = argument.partition("=")
    return "--" + name[2:].replace("-", "_") + equals + value if name.startswith("--") else argument


if __name__ == "__main__":
    sys.exit(main())
