"""`hf-sern phrases`: the words and phrases that carry each class of a narrative model."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from hf_sern.files import open_tables
from hf_sern.files.items import ItemReader
from hf_sern.report.phrases import carrying_phrases
from hf_sern.runtime.loading import load_engine
from hf_sern.tasks import NARRATIVE_SENTIMENT

from .output import Output, check_output, to_json, write_output
from .predict import input_files
from .terminal import Progress, tell


def run(args: Namespace) -> None:
    if args.corpus and len(args.files) > 1:
        raise ValueError("--corpus takes one folder.")
    output = None if args.output is None else check_output(args.output, input_files(args.files))
    if output and output.suffix.lower() == ".html":
        raise ValueError("Phrases are written as .csv, .jsonl or .parquet.")
    engine = load_engine(args.model, NARRATIVE_SENTIMENT.name, args.device)
    if "label" not in engine.result_keys:
        raise ValueError(f"Phrases are listed for each label, and {args.model} gives a number.")
    readable = (result for result in engine(_counted(_texts(args)), explain=True) if result["sentences"])
    rows = carrying_phrases(readable, args.top, args.min_narratives)
    if not rows:
        raise ValueError(f"No phrase stands in {args.min_narratives} narratives of one label. Lower --min_narratives.")
    if output:
        write_output(output, Output(list(rows[0]), lambda: rows))
    elif sys.stdout.isatty():
        from .views import Field, TablePrinter

        fields = {name: Field(name, is_label=name == "label") for name in rows[0]}
        TablePrinter(fields, engine.labels).print({**row, "attention": f"{row['attention']:.5f}"} for row in rows)
    else:
        sys.stdout.writelines(to_json(row) + "\n" for row in rows)


def _texts(args: Namespace) -> Iterator[str]:
    if args.corpus:
        from hf_sern.corpora import load_narratives

        yield from load_narratives(args.corpus, args.files[0], splits=[args.split])[args.split]["text"]
        return
    for table in open_tables(args.files, vars(args), narratives=True, tell=tell):
        reader = ItemReader(table, NARRATIVE_SENTIMENT, vars(args))
        for note in (f"Reading {table.name} as {table.kind}.", *table.notes):
            tell(note)
        yield from (reader.read(row).text for row in table)


def _counted(texts: Iterator[str]) -> Iterator[str]:
    with Progress("Reading") as bar:
        for text in texts:
            yield text
            bar.update()
