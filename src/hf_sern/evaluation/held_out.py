"""The labelled documents that a model may be scored on."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from ..corpora.documents import Document, all_texts, corpora_of, load_documents
from ..corpora.schema import MAIN, Heads
from ..corpora.table_labels import named_columns
from ..files.columns import plain_name
from ..hub.card import RECIPE
from .metrics import with_other
from .seen import documents_digest, unseen

RUN_FILES = (RECIPE, "test_results.json")  # what this reads of a checkpoint, beside its config
_HOW_SAVED = {"format", "delimiter", "encoding", "as_split"}


def held_out(
    folder: Path,
    task: str,
    heads: Heads,
    data: Path,
    corpus: str | None,
    split: str | None,
    options: dict[str, Any],
    tell: Callable[[str], None],
) -> tuple[list[Document], Heads]:
    """Data is read as the model's own run read it, and nothing that it learned from is scored unless that is asked for.

    Args:
        folder, task, heads: The model's.
        data, corpus, split, options: What to read, as far as the user said.
        tell: Gets a sentence about what was left out.

    Returns:
        The documents, and the heads that the data has.
    """
    recipe = yaml.safe_load((folder / RECIPE).read_bytes()) if (folder / RECIPE).exists() else {}
    corpus = corpus or ("table" if data.is_file() and data.suffix != ".zip" else recipe.get("corpus", "table"))
    inherited = {}
    if corpus in corpora_of(task) and corpus == recipe.get("corpus"):
        choices = corpora_of(task)[corpus].choices.keys() - _HOW_SAVED
        inherited = {name: recipe[name] for name in choices if recipe.get(name) not in (None, "")}
    if corpus != "table":
        splits, found = load_documents(task, corpus, data, [split or "test"], **inherited | options)
        return splits[split or "test"], found

    table: Any = corpora_of(task)["table"]
    options = _table_options(table(data, splits=[split or "test"], **_reading(inherited | options)), inherited, options)
    named = (f"{name}:{heads[name].problem_type}" if name in heads else name for name in _head_columns(options))
    options = {"problem_type": heads[MAIN].problem_type} | options | {"head_columns": ",".join(named)}
    is_asked_for = options.get("as_split") or split in ("train", "validation")
    is_whole = not (is_asked_for or split or table(data, splits=["test"], **options).names_its_splits())
    whole = {"as_split": "test"} if is_whole else {}
    splits, found = load_documents(task, corpus, data, [split or "test"], **options | whole)
    documents = splits[split or "test"]
    if recipe.get("add_labels") and tuple(heads[MAIN].labels[-found[MAIN].size :]) == tuple(found[MAIN].labels):
        documents = with_other(documents)
    if is_asked_for:
        return documents, found
    fresh, unsure, doubt = unseen(folder, documents)
    if unsure and (own_test := _own_test_split(folder, task, data, options, documents if not is_whole else None)):
        names = {document.name for document in own_test}
        fresh += [document for document in unsure if document.name in names]
    if not fresh:
        cause = doubt or f"The model learned from all of {data}."
        raise ValueError(f"{cause} To score every row all the same, pass --as_split test.")
    rows, scored = len(all_texts(documents)), len(all_texts(fresh))
    tell(
        f"Scoring {scored:,} of {rows:,} rows." + f" {doubt or 'The model learned from the others.'}" * (scored < rows)
    )
    return fresh, found


def _reading(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in (*_HOW_SAVED, "sheet")}


def _head_columns(options: dict[str, Any]) -> list[str]:
    return list(named_columns(options.get("head_columns")))


def _table_options(builder: Any, inherited: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The run's options, but for those that name a column which this table lacks."""
    columns = set(map(plain_name, builder.open(builder.files(builder.splits[0])[0]).columns))
    kept = {
        name: value for name, value in inherited.items() if not name.endswith("_column") or plain_name(value) in columns
    }
    return (
        kept | {"head_columns": ",".join(name for name in _head_columns(kept) if plain_name(name) in columns)} | given
    )


def _own_test_split(
    folder: Path, task: str, data: Path, options: dict[str, Any], named_split: list[Document] | None
) -> list[Document]:
    """The table's test split, if it is the very one that the run held out."""
    results = folder / "test_results.json"
    builder: Any = corpora_of(task)["table"](data, splits=["test"], **options)
    if not results.exists() or not (named_split or builder.can_be_split()):
        return []
    test = named_split or load_documents(task, "table", data, ["test"], **options)[0]["test"]
    return test if documents_digest(test) == json.loads(results.read_bytes()).get("test_digest") else []
