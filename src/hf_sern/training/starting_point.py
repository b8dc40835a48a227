"""The model and tokenizer that a run starts with: new, on a pretrained encoder, or from a checkpoint."""

import copy
import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ..corpora.schema import Heads
from ..models.engine_legibility import common_scripts, inherited_detector
from ..tasks import TASKS, Task
from .chat_tokens import with_chat_tokens
from .hardware import uses_cpu
from .linear import Linear
from .origins import run_origins, start_location
from .recipe import Recipe
from .starting_weights import copy_weights, shared_rows
from .targets import config_fields, head_layers, heads_of
from .vocabulary import pruned, with_new_words
from .word_vectors import learn_word2vec, read_word_vectors

logger = logging.getLogger(__name__)

PRETRAINED_PIECE_TOKENS = 126  # 128 with the special tokens, which is what sentence encoders are trained on


class Start(NamedTuple):
    model: Any
    tokenizer: Any
    is_solvable: bool = False  # whether the heads read a pretrained encoder through layers that need no training
    known: Mapping[str, list[int]] = {}  # the outputs of each head that the starting model had
    old_heads: Mapping[str, Linear] = {}


def starting_point(recipe: Recipe, texts: Sequence[str], heads: Heads) -> Start:
    """`texts` are those of the train split, and nothing else."""
    start = (_from_checkpoint if recipe.init_from else _from_encoder if recipe.encoder else _from_nothing)(
        recipe, texts, heads
    )
    model = start.model
    model.config.scripts = sorted({*(model.config.scripts or []), *common_scripts(texts)})
    model.config.origins = run_origins(recipe.settings())
    reader = model.text_encoder.reader
    if reader.backbone is not None and uses_cpu():
        reader.backbone.set_attn_implementation("eager")  # the fused kernel's backward pass is slow on a CPU
    if recipe.freeze == "embeddings":
        (reader.embeddings if reader.backbone is None else reader.backbone.get_input_embeddings()).requires_grad_(False)
    elif recipe.freeze == "encoder":
        if not recipe.init_from and (not recipe.encoder or model.config.word_pooling == "attention"):
            raise ValueError("freeze: encoder would keep random weights. It needs init_from, or an encoder's mean.")
        if TASKS[recipe.task].reads_people and model.config.copies() != (1, 1):
            raise ValueError("freeze: encoder reads all positions alike, so it needs sharing: SEA.")
        model.text_encoder.requires_grad_(False)
    return start


def _build(recipe: Recipe, heads: Heads, defaults: dict[str, Any], **derived: Any) -> Any:
    model_class = TASKS[recipe.task].model_class
    config = model_class.config_class(**copy.deepcopy(defaults | recipe.model | derived | config_fields(heads)))
    if config.encoder_config is not None:
        config.encoder_config.name_or_path = ""  # it may be a local path
        if (recipe.encoder_layers or 0) > (layers := config.encoder_config.num_hidden_layers):
            raise ValueError(f"encoder_layers is {recipe.encoder_layers}, and the encoder has only {layers}.")
        if recipe.encoder_layers:
            config.encoder_config.num_hidden_layers = recipe.encoder_layers
    if recipe.encoder_dropout is not None and config.encoder_config is not None:
        settings = config.encoder_config.to_dict()
        dropouts = [name for name in settings if "dropout" in name and isinstance(settings[name], float)]
        config.encoder_config.update(dict.fromkeys(dropouts, recipe.encoder_dropout))
    return model_class(config)


def _from_nothing(recipe: Recipe, texts: Sequence[str], heads: Heads) -> Start:
    task = TASKS[recipe.task]
    tokenizer = task.tokenizer_class.from_texts(texts, recipe.min_word_frequency, **recipe.splitting)
    if not recipe.word_vectors:
        return Start(_build(recipe, heads, {}, vocab_size=len(tokenizer)), tokenizer)

    if recipe.word_vectors == "word2vec":
        size = recipe.model.get("embedding_size", task.model_class.config_class.embedding_size)
        vectors = learn_word2vec(texts, tokenizer, size, recipe.seed)
    else:
        vectors = read_word_vectors(Path(recipe.word_vectors).expanduser(), tokenizer)
    logger.info("%d of %d words start from word vectors.", len(vectors), len(tokenizer))
    matrix = torch.from_numpy(np.stack(list(vectors.values())))
    model = _build(recipe, heads, {}, vocab_size=len(tokenizer), embedding_size=matrix.shape[1])
    with torch.no_grad():
        model.text_encoder.reader.embeddings.weight[list(vectors)] = matrix
    return Start(model, tokenizer)


def _from_encoder(recipe: Recipe, texts: Sequence[str], heads: Heads) -> Start:
    source = start_location(recipe.task, str(recipe.encoder))
    original = AutoTokenizer.from_pretrained(source)
    backbone = AutoModel.from_pretrained(source, dtype=torch.float32)

    def wrap(backend: Any) -> Any:
        tokenizer_class = TASKS[recipe.task].tokenizer_class
        return tokenizer_class.from_backend(backend, original.pad_token, original.unk_token, **recipe.splitting)

    tokenizer = wrap(original.backend_tokenizer)
    rows = backbone.get_input_embeddings().weight.detach()
    if recipe.max_vocabulary:
        backend, old_ids = pruned(tokenizer, texts, recipe.max_vocabulary)
        tokenizer, rows = wrap(backend), rows[old_ids]
    if recipe.chat_tokens:
        backend, meanings = with_chat_tokens(tokenizer.backend_tokenizer)
        new_rows = torch.stack([rows[ids].sum(0) / len(ids) ** 0.5 for ids in meanings])
        tokenizer, rows = wrap(backend), torch.cat([rows[: len(tokenizer)], new_rows])
    if recipe.max_vocabulary or recipe.chat_tokens:
        backbone.set_input_embeddings(torch.nn.Embedding.from_pretrained(rows))
        backbone.config.update({"vocab_size": len(rows), "pad_token_id": tokenizer.pad_token_id})

    probe = original("a", return_special_tokens_mask=True)
    ids = tokenizer.convert_tokens_to_ids(original.convert_ids_to_tokens(probe["input_ids"]))
    content = np.flatnonzero(np.logical_not(probe["special_tokens_mask"]))
    plain = _plain_layers(TASKS[recipe.task], backbone.config.hidden_size) if recipe.solve_heads else {}
    model = _build(
        recipe,
        heads,
        plain | ({"dropout": 0.1} if plain else {}) | {"word_pooling": "mean", "piece_tokens": PRETRAINED_PIECE_TOKENS},
        encoder_config=backbone.config,
        vocab_size=len(tokenizer),
        prefix_ids=ids[: content[0]],
        suffix_ids=ids[content[-1] + 1 :],
    )
    ours, theirs = model.text_encoder.reader.backbone, backbone.state_dict()
    ours.load_state_dict({name: theirs[name] for name in ours.state_dict()})
    is_solvable = bool(plain) and all(getattr(model.config, name) == plain[name] for name in plain.keys() - {"window"})
    if is_solvable and not TASKS[recipe.task].reads_dialogs:
        for layer in model.narrative_encoder.encoders:  # where tanh is nearly straight
            torch.nn.init.eye_(layer.dense.weight).data *= 0.25
            torch.nn.init.zeros_(layer.dense.bias)
    return Start(model, tokenizer, is_solvable)


def _plain_layers(task: Task, size: int) -> dict[str, Any]:
    """Layers above an encoder that are of use without training: means of earlier turns, or of sentences."""
    layers = {"standardise": True, "word_pooling": "mean"}
    if task.reads_dialogs:
        context = {"dialog_encoder": "none", "attention_score": "distance", "speaker_aware": True, "window": 20}
        return layers | context | {"residual": True, "interaction_size": None}
    layers |= {"sentence_encoder": "fc", "sentence_hidden_size": size, "sentence_pooling": "mean"}
    return layers | ({"sequence_layer": False, "positions": None} if task.reads_people else {})


def _from_checkpoint(recipe: Recipe, texts: Sequence[str], heads: Heads) -> Start:
    """Keeps every weight that still fits, and a word vocabulary gains the new words."""
    task, source = TASKS[recipe.task], start_location(recipe.task, str(recipe.init_from))
    config = AutoConfig.from_pretrained(source)
    old_task = next((each for each in TASKS.values() if each.model_type == config.model_type), None)
    if old_task is None or old_task.reads_dialogs != task.reads_dialogs:
        raise ValueError(f"{source} is a {config.model_type} model, which cannot start {recipe.task}. Try `encoder`.")
    old, tokenizer = old_task.model_class.from_pretrained(source), old_task.tokenizer_class.from_pretrained(source)
    if damaged := [name for name, weight in old.state_dict().items() if not weight.sum().isfinite()]:
        raise ValueError(f"Cannot start from {source}: its weights are damaged. {damaged[0]} holds what is no number.")

    backend = tokenizer.backend_tokenizer
    if config.encoder_config is None and recipe.freeze == "nothing":
        vocabulary = tokenizer.from_texts(texts, recipe.min_word_frequency).get_vocab()
        backend = with_new_words(backend, sorted(vocabulary, key=vocabulary.get))
    splitting = {} if task.reads_dialogs else tokenizer.splitting._asdict() | recipe.splitting
    detector = inherited_detector(tokenizer.backend_tokenizer, tokenizer.init_kwargs, texts)
    tokenizer = tokenizer.from_backend(backend, tokenizer.pad_token, tokenizer.unk_token, **splitting, **detector)

    names = {field.name for field in fields(config)} & {field.name for field in fields(task.model_class.config_class)}
    settings = {name: getattr(old.config, name) for name in names - {"architectures", "format_version"}}
    kept = {name: head for name, head in config.named_heads.items() if name not in heads and recipe.keep_heads}
    model = _build(recipe, {**heads, **kept}, settings, vocab_size=len(tokenizer))
    fresh = copy_weights(old, model)
    is_intact = not (fresh or recipe.encoder_layers) and old_task is task
    if kept and not is_intact:
        logger.info("The heads %s are left out, since the layers below them have changed.", ", ".join(kept))
        model = _build(recipe, heads, settings, vocab_size=len(tokenizer))
        copy_weights(old, model)
    if recipe.freeze == "encoder" and (random := [name for name in fresh if name.startswith("text_encoder.")]):
        raise ValueError(f"freeze: encoder would keep random weights, since {source} has none that fit {random[0]}.")
    if learned := getattr(config, "learned", None):
        model.config.learned = learned
    logger.info("Starting from %s. New weights below the heads: %s.", recipe.init_from, ", ".join(fresh) or "none")
    if not is_intact:
        return Start(model, tokenizer)
    known = {name: shared_rows(heads[name], head)[0] for name, head in heads_of(config).items() if name in heads}
    is_solvable = config.encoder_config is not None and not getattr(model.config, "positions", None)
    return Start(
        model, tokenizer, is_solvable, known, {name: Linear.of(layer) for name, layer in head_layers(old).items()}
    )
