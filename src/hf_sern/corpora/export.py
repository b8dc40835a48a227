"""Writes a corpus as Parquet with a dataset card, which is the form that `datasets.load_dataset` opens."""

from pathlib import Path

from datasets import Dataset
from huggingface_hub import DatasetCard, DatasetCardData

from .builder import CorpusBuilder, DialogBuilder
from .schema import label_names

DIALOG_SCHEMA = "One row is a dialog: `id`, and `turns` of `id`, `speaker`, `text` and `label`."
NARRATIVE_SCHEMA = "One row is a narrative: `id`, `person`, `position`, `text`, `label` and the person's `baseline`."


def export(builder: CorpusBuilder, folder: Path) -> dict[str, int]:
    """Fills a new or empty folder, and returns the number of rows in each split."""
    if folder.exists() and any(folder.iterdir()):
        raise FileExistsError(f"{folder} is not empty. Choose a new folder.")
    splits = builder.load()
    (folder / "data").mkdir(parents=True)
    for split, rows in splits.items():
        rows.to_parquet(folder / "data" / f"{split}.parquet")
    _card(builder, splits).save(folder / "README.md")
    return splits.num_rows


def _card(builder: CorpusBuilder, splits: dict[str, Dataset]) -> DatasetCard:
    source, dialogs = builder.source, isinstance(builder, DialogBuilder)
    files = [{"split": split, "path": f"data/{split}.parquet"} for split in splits]
    metadata = DatasetCardData(
        pretty_name=source.title,
        task_categories=["text-classification"],
        configs=[{"config_name": "default", "data_files": files}],
    )
    options = ", ".join(_code(f"{name}={value}") for name, value in builder.options.items() if value is not None)
    counts = "\n".join(f"| {split} | {len(rows):,} |" for split, rows in splits.items())
    paragraphs = [
        f"---\n{metadata.to_yaml()}\n---",
        f"# {source.title}",
        f"{DIALOG_SCHEMA if dialogs else NARRATIVE_SCHEMA} The label -1 means that there is none.",
        f"Labels, from 0: {', '.join(map(_code, label_names(splits)))}.",
        f"| split | {'dialogs' if dialogs else 'narratives'} |\n|---|---:|\n{counts}",
        "\n".join(f"- {note}" for note in builder.info.description.splitlines()),
        f"Built by hf_sern with {options or 'no options'}.",
        f"## Source\n\n- Credit: {source.credit}\n- Licence: {source.licence}"
        + (f"\n- Publisher: <{source.url}>" if source.url else ""),
        "The licence of the source covers this copy too. Check it before you share the copy.",
    ]
    return DatasetCard("\n\n".join(filter(None, paragraphs)) + "\n")


def _code(value: str) -> str:
    """Keeps a user's label or column name from being read as Markdown."""
    return "`" + " ".join(value.replace("`", "'").split()) + "`"
