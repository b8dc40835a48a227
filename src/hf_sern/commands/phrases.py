"""`hf-sern phrases`: the words and phrases that carry each class of a narrative model."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from hf_sern.corpora import load_narratives
from hf_sern.files import open_table
from hf_sern.report.phrases import carrying_phrases
from hf_sern.runtime.loading import load_engine

from .inputs import SENTIMENT, ItemReader, input_paths, reader_options
from .output import Sheet, check_output, to_json, write_sheet
from .terminal import Field, TablePrinter, progress


def run(args: Namespace) -> None:
    if args.corpus and len(args.files) > 1:
        raise ValueError("--corpus takes one folder.")
    paths = [Path(args.files[0])] if args.corpus else input_paths(args.files)
    output = None if args.output is None else check_output(args.output, paths)
    if output and output.suffix.lower() == ".html":
        raise ValueError("Phrases are written as .csv, .jsonl or .parquet.")
    pipe = load_engine(args.model, SENTIMENT)
    readable = (result for result in pipe(_texts(paths, args), explain=True) if result["sentences"])
    rows = carrying_phrases(readable, args.top, args.min_narratives)
    if not rows:
        raise ValueError(f"No phrase stands in {args.min_narratives} narratives of one label. Lower --min_narratives.")
    if output:
        write_sheet(output, Sheet(list(rows[0]), lambda: rows))
    elif sys.stdout.isatty():
        fields = {"label": Field("label", is_label=True), **{name: Field(name) for name in list(rows[0])[1:]}}
        TablePrinter(fields, pipe.labels).print({**row, "attention": f"{row['attention']:.5f}"} for row in rows)
    else:
        sys.stdout.writelines(to_json(row) + "\n" for row in rows)


def _texts(paths: list[Path], args: Namespace) -> Iterator[str]:
    def in_files() -> Iterator[str]:
        for path in paths:
            reader = ItemReader(open_table(path, narratives=True, **reader_options(args)), SENTIMENT, args)
            yield from (reader.read(row).text for row in reader.table)

    texts = (
        load_narratives(args.corpus, paths[0], splits=[args.split])[args.split]["text"] if args.corpus else in_files()
    )
    with progress("Reading") as bar:
        for text in texts:
            yield text
            bar.update()
