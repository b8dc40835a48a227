"""What a run's weights are made from, in words that can be shared: never a local path."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import yaml
from transformers.utils import cached_file

from ..corpora import Source
from ..corpora.documents import corpora_of
from ..hub.card import RECIPE
from ..hub.names import HUB, is_hub_id
from ..tasks import NARRATIVE_SENTIMENT, TASKS

LOCAL = "(local)"
# As their cards state. These are the encoders of the recipes that ship with hf_sern.
ENCODER_LICENCES = {
    "FacebookAI/roberta-base": "MIT",
    "FacebookAI/roberta-large": "MIT",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": "Apache-2.0",
    "sentence-transformers/all-MiniLM-L6-v2": "Apache-2.0",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "Apache-2.0",
}

Settings = Mapping[str, Any]  # as from Recipe.settings()


def start_location(task: str, name: str) -> str:
    """The folder or Hub id that the value of `init_from`, `encoder` or `teacher` stands for."""
    if name == "bundled":
        name = str(TASKS[task].bundled or NARRATIVE_SENTIMENT.bundled)
    if not _is_local(name):
        return name.removeprefix(HUB)
    if not Path(name, "config.json").expanduser().is_file():
        raise FileNotFoundError(
            f"Cannot start from {name}: it is no folder with a config.json. A Hub id may start with {HUB}."
        )
    return str(Path(name).expanduser())


def shareable(settings: Settings) -> dict[str, Any]:
    """The settings, with a placeholder for each local path."""
    paths = [name for name in ("init_from", "encoder", "teacher") if _is_local(settings.get(name))]
    if settings["word_vectors"] not in (None, "word2vec"):
        paths.append("word_vectors")
    return {**settings, **dict.fromkeys(paths, LOCAL)}


def corpus_source(settings: Settings) -> Source:
    source = corpora_of(settings["task"])[settings["corpus"]].source
    return replace(source, title="its author's own data") if settings["corpus"] == "table" else source


def hub_start(settings: Settings) -> str | None:
    """The Hub model that the run started from."""
    name = settings["init_from"] or settings["encoder"]
    return None if name in (None, "bundled", LOCAL) or _is_local(name) else name.removeprefix(HUB)


def run_origins(settings: Settings) -> list[dict[str, Any]]:
    """The run's corpus, what it started from, and all that went into that. `config.origins` keeps this list."""
    sources, inherited = [corpus_source(settings)], []
    if name := hub_start(settings):
        licence = ENCODER_LICENCES.get(name, "those on its card")
        sources.append(Source(name, "see its card", licence, f"https://huggingface.co/{name}"))
    for checkpoint in (settings["init_from"], settings.get("teacher")):
        if checkpoint not in (None, LOCAL):
            inherited += saved_origins(start_location(settings["task"], checkpoint))
    local = [name for name, value in shareable(settings).items() if value == LOCAL]
    if local and not inherited:
        what = {"encoder": "a pretrained encoder", "word_vectors": "word vectors"}.get(local[0], "a checkpoint")
        sources.append(Source(f"{what} that its author supplied", "its makers", "its makers' terms", None))
    return list({origin["title"]: origin for origin in [*map(asdict, sources), *inherited]}.values())


def saved_origins(checkpoint: str) -> list[dict[str, Any]]:
    """Those in its config, or else those that its recipe implies."""
    if origins := json.loads(Path(cached_file(checkpoint, "config.json")).read_bytes()).get("origins"):
        return origins
    recipe = cached_file(checkpoint, RECIPE, _raise_exceptions_for_missing_entries=False)
    return run_origins(yaml.safe_load(Path(recipe).read_bytes())) if recipe else []


def _is_local(name: str | None) -> bool:
    return name is not None and name != "bundled" and not is_hub_id(name)
