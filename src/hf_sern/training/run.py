"""One training run, from a recipe to a folder that `pipeline` loads."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from accelerate import PartialState
from accelerate.utils import gather_object
from transformers import set_seed

from ..corpora.documents import Document, all_targets, all_texts, load_documents
from ..corpora.schema import MAIN, Heads
from ..evaluation.seen import learned_record, write_seen
from ..hub.checkpoints import check_push, push
from .caches import cache_folder, remove_unused
from .distillation import blended, own_logits, taught_documents
from .examples import Split, encode_documents, with_targets
from .finishing import Outcome, finalise_weights, outcome, save_run
from .flags import parse_flags
from .frozen import fit_standardiser, with_text_vectors
from .recipe import Recipe, load_recipe
from .run_folder import RunFolder
from .starting_point import starting_point
from .targets import fitted_heads, heads_of, training_targets, with_baseline_settings
from .trainer import RecipeTrainer, training_arguments

logger = logging.getLogger(__name__)


def main(arguments: Sequence[str]) -> None:
    if not arguments or arguments[0].startswith("-"):
        raise ValueError("Name a recipe first: RECIPE --data_dir DIR --output_dir OUT [--FIELD VALUE ...]")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hf_sern").setLevel(logging.INFO)
    transformers.logging.disable_progress_bar()  # for loading and saving; training has its own
    train(load_recipe(arguments[0], **parse_flags(arguments[1:])))
    PartialState().destroy_process_group()


def train(recipe: Recipe) -> dict[str, Outcome]:
    """Train, or resume, the run in `recipe.output_dir`.

    Args:
        recipe: As from `load_recipe`.

    Returns:
        The outcome on validation and, unless that is skipped, on test.

    >>> train(load_recipe("sern-finetune", data_dir="chats.csv", output_dir="my-model"))  # doctest: +SKIP
    """
    if not recipe.output_dir:
        raise ValueError("Say where the model goes with --output_dir.")
    folder = RunFolder(Path(recipe.output_dir).expanduser())
    arguments = training_arguments(recipe, folder)
    processes = arguments.distributed_state
    if not processes.is_main_process:
        logging.getLogger("hf_sern").setLevel(logging.ERROR)
    with folder.locked() if processes.is_main_process else nullcontext():
        folder.check_free(recipe.overwrite)
        outcomes = _run(recipe, folder, arguments)
    processes.wait_for_everyone()
    if recipe.push_to_hub and processes.is_main_process:
        try:
            logger.info(push(folder.path, recipe.push_to_hub, recipe.public))
        except (OSError, ValueError) as error:
            raise OSError(f"The model is safe in {folder.path}; try `hf-sern push`. The push failed: {error}") from None
    return outcomes


def _run(recipe: Recipe, folder: RunFolder, arguments: Any) -> dict[str, Outcome]:
    processes = arguments.distributed_state
    with processes.local_main_process_first():  # it fills the caches for the others
        remove_unused()
        documents, heads = _load(recipe)
        learned = documents["train"] + documents["validation"]
        # The boost is added after the last step, so a checkpoint is the same whatever it is.
        settings = {name: value for name, value in recipe.settings().items() if name != "rare_label_boost"}
        run_id = hashlib.sha256(ascii((settings, heads, len(documents["train"]), learned)).encode()).hexdigest()
        folder.check_same_run(run_id, recipe.overwrite)
        if recipe.push_to_hub and processes.is_main_process:
            check_push(recipe.push_to_hub, recipe.public)
        if recipe.teacher:
            documents["train"] = taught_documents(documents["train"], heads, recipe, arguments.device)
        recipe = with_baseline_settings(recipe, learned, heads)
        set_seed(recipe.seed)
        model, tokenizer = starting_point(recipe, all_texts(documents["train"]), heads)
        model.to(arguments.device)
        splits = {name: _encode(name, documents[name], model, tokenizer, recipe) for name in documents}
        fit_standardiser(model, splits["train"].examples)
        if processes.is_main_process:
            folder.claim(run_id)
    processes.wait_for_everyone()
    if not all(gather_object([folder.is_claimed_by(run_id)])):  # else only the first would load the best weights
        raise ValueError(f"Every machine needs the same recipe and data, and {folder.path} on a disk that all share.")

    model = _descend(recipe, folder, arguments, model, splits)
    outcomes = {name: outcome(model, splits[name]) for name in splits if name != "train"}
    if processes.is_main_process:
        if recipe.corpus == "table":
            model.config.learned = [*getattr(model.config, "learned", []), learned_record(learned)]
        save_run(folder.finished, recipe, model, tokenizer, outcomes)
        write_seen(folder.finished, learned)
        folder.publish()
        logger.info("Saved the model in %s.", folder.path)
    return outcomes


def _load(recipe: Recipe) -> tuple[dict[str, list[Document]], Heads]:
    names = ["train", "validation"] + ([] if recipe.skip_test else ["test"])
    documents, heads = load_documents(recipe.task, recipe.corpus, recipe.data_dir, names, **recipe.data)
    for split in names[1:]:
        if all(target is None for name in heads for target in all_targets(documents[split], name)):
            raise ValueError(f"The {split} split has no labelled example to score.")
    return documents, fitted_heads(heads, documents["train"], documents["validation"], recipe)


def _encode(name: str, documents: list[Document], model: Any, tokenizer: Any, recipe: Recipe) -> Split:
    examples, cut_tokens = encode_documents(documents, tokenizer, model.config.labels)
    if cut_tokens:
        logger.info("The recipe's length limits cut %d tokens of the %s split.", cut_tokens, name)
    if recipe.freeze == "encoder":  # what is scored is read as users will read it
        precision, cache = recipe.precision if name == "train" else "fp32", cache_folder("text_vectors", recipe)
        examples = with_text_vectors(examples, model, precision, recipe.progress, cache)
    return Split(documents, examples)


def _descend(recipe: Recipe, folder: RunFolder, arguments: Any, model: Any, splits: dict[str, Split]) -> Any:
    """Train every layer that is not frozen."""
    heads, documents = heads_of(model.config), splits["train"].documents
    if kept := [name for name in heads if name not in documents[0].targets]:
        logger.info("The data has no targets for %s, which keep to the starting model's answers.", ", ".join(kept))
        logits = own_logits(model, splits["train"], recipe.precision)
        documents = blended(documents, heads, {name: heads[name].predictions(logits[name]) for name in kept}, 1)
    targets = training_targets(documents, heads, recipe.class_weights)
    examples = with_targets(splits["train"].examples, targets)
    trainer = RecipeTrainer(recipe, folder, arguments, model, examples, splits["validation"])
    logger.info("Training on %s. Processes: %d.", arguments.device.type, arguments.world_size)
    if checkpoint := folder.last_checkpoint():
        logger.info("Resuming from %s.", checkpoint)
    trainer.train(resume_from_checkpoint=checkpoint)
    model = trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
    finalise_weights(model, recipe, splits["validation"], np.concatenate(targets[MAIN]))
    return model
